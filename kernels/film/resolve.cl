// From the film's sums to means: the start of the post chain, and the noise that adaptive sampling goes by.

typedef struct {
    float3 mean;
    // Of one sample's luminance.
    float variance;
    uint samples;
} Estimate;

FN Estimate estimate(global const Sum *sums, uint pixels, uint partials) {
    float4 total = 0.0f;
    uint samples = 0;
    for (uint partial = 0; partial < partials; partial++) {
        Sum sum = sums[partial * pixels];
        total += (float4)(sum.high.xyz, sum.low.w);
        samples += samples_in(sum);
    }
    total /= (float)max(samples, 1u);
    float variance = max(total.w - square(luminance(total.xyz)), 0.0f) * samples / (float)(max(samples, 2u) - 1);
    Estimate e = {total.xyz, variance, samples};
    return e;
}

// As `Aovs::merge` on the host.
FN void merge_partials(global Aovs *merged, global const Aovs *aovs, uint pixels, uint partials) {
    *merged = *aovs;
    for (uint partial = 1; partial < partials; partial++) {
        global const Aovs *more = aovs + partial * pixels;
        if (more->samples == 0) continue;
        bool nearer = merged->samples == 0 || more->depth < merged->depth;
        float depth = nearer ? more->depth : merged->depth;
        merged->id = nearer ? more->id : merged->id;
        merged->samples += more->samples;
        float weight = (float)more->samples / merged->samples;
        FOUR(merged, albedo) = mix(FOUR(merged, albedo), FOUR(more, albedo), weight);
        FOUR(merged, normal) = (float4)(mix(FOUR(merged, normal).xyz, FOUR(more, normal).xyz, weight), depth);
        FOUR(merged, direct) = mix(FOUR(merged, direct), FOUR(more, direct), weight);
        FOUR(merged, behind) = mix(FOUR(merged, behind), FOUR(more, behind), weight);
        merged->lit = mix(merged->lit, more->lit, weight);
        merged->unshadowed = mix(merged->unshadowed, more->unshadowed, weight);
    }
}

// Each pixel's colour, and in W the variance of one sample. With one partial sum, `merged` is not used.
kernel void resolve(global float4 *means, global Aovs *merged, global const Sum *sums, global const Aovs *aovs, uint partials,
                    PostParams params) {
    if (!inside(HERE, SIZE)) return;
    uint pixel = index_of(HERE, SIZE), pixels = SIZE.x * SIZE.y;
    Estimate e = estimate(sums + pixel, pixels, partials);
    if (params.flags & POST_AOVS) {
        if (partials > 1) merge_partials(merged + pixel, aovs + pixel, pixels, partials);
        global const Aovs *own = (partials > 1 ? merged : aovs) + pixel;
        e.mean += FOUR(own, behind).xyz * (1.0f - caught_shadow(own));
    }
    means[pixel] = (float4)(e.mean, e.variance);
}

// For each block, the means of its pixels' variance and luminance, and the most samples that any has.
kernel void measure_blocks(global float4 *blocks, global const Sum *sums, uint partials, PostParams params) {
    int2 grid = (SIZE + (int)BLOCK - 1) / (int)BLOCK, first = HERE * (int)BLOCK, end = min(first + (int)BLOCK, SIZE);
    if (!inside(HERE, grid)) return;
    float2 sum = 0.0f;
    uint samples = 0;
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++) {
            Estimate e = estimate(sums + y * SIZE.x + x, SIZE.x * SIZE.y, partials);
            sum += (float2)(e.variance, luminance(e.mean));
            samples = max(samples, e.samples);
        }
    blocks[index_of(HERE, grid)] = (float4)(sum / (float)((end.x - first.x) * (end.y - first.y)), (float)samples, 0.0f);
}
