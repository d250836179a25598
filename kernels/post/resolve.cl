// From the film's sums to means: the start of the post chain.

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
kernel void resolve(RESOLVE_PARAMETERS) {
    if (!inside(HERE, SIZE)) return;
    uint pixel = index_of(HERE, SIZE), pixels = SIZE.x * SIZE.y;
    Estimate e = estimate(sums + pixel, pixels, partials);
    if (params.flags & POST_AOVS) {
        if (partials > 1) merge_partials(merged + pixel, aovs + pixel, pixels, partials);
        global const Aovs *own = (partials > 1 ? merged : aovs) + pixel;
        e.mean += FOUR(own, behind).xyz * (1.0f - shadow_in(own));
    }
    means[pixel] = (float4)(e.mean, e.variance);
}
