// From the film's sums to means: the start of the post chain.

// Moves the means of `own` towards those of `other`.
FN void mix_aovs(global Aovs *own, global const Aovs *other, float weight) {
    FOUR(own, albedo) = mix(FOUR(own, albedo), FOUR(other, albedo), weight);
    FOUR(own, normal) = (float4)(mix(FOUR(own, normal).xyz, FOUR(other, normal).xyz, weight), own->depth);
    FOUR(own, direct) = mix(FOUR(own, direct), FOUR(other, direct), weight);
    FOUR(own, behind) = mix(FOUR(own, behind), FOUR(other, behind), weight);
    own->lit = mix(own->lit, other->lit, weight);
    own->unshadowed = mix(own->unshadowed, other->unshadowed, weight);
}

// As `Aovs::merge` on the host.
FN void merge_partials(global Aovs *merged, global const Aovs *aovs, uint pixels, uint partials) {
    *merged = *aovs;
    for (uint partial = 1; partial < partials; partial++) {
        global const Aovs *more = aovs + partial * pixels;
        if (more->samples == 0) continue;
        bool nearer = merged->samples == 0 || more->depth < merged->depth;
        if (nearer) merged->depth = more->depth, merged->id = more->id;
        merged->samples += more->samples;
        mix_aovs(merged, more, (float)more->samples / merged->samples);
    }
}

// As `Picture::mix_lights` on the host. `groups` are the pixel's in the first partial sum, and the next lie `step` further.
FN void mix_lights(Estimate *e, global Aovs *own, global const float4 *groups, size_t step, uint partials, global const float4 *gains, uint count) {
    float3 traced = 0.0f, mixed = 0.0f;
    for (uint partial = 0; partial < partials; partial++) {
        for (uint i = 0; i < count; i++) {
            float3 light = groups[partial * step + i].xyz;
            traced += light, mixed += light * gains[i].xyz;
        }
    }
    float3 factor = select(gains[0].xyz, mixed / traced, traced > 0.0f);
    e->variance *= square(luminance(factor * e->mean) / max(luminance(e->mean), FLT_MIN));
    e->mean *= factor;
    FOUR(own, direct) *= (float4)(factor, 1.0f);
    FOUR(own, behind) *= (float4)(gains[0].xyz, 1.0f);
}

// Each pixel's colour, and in W the variance of one sample. With one partial sum and no mix, `merged` is not used.
kernel void resolve(RESOLVE_PARAMETERS) {
    if (!inside(HERE, SIZE)) return;
    uint pixel = index_of(HERE, SIZE), pixels = SIZE.x * SIZE.y;
    Estimate e = estimate(sums + pixel, pixels, partials);
    if (params.flags & POST_AOVS) {
        const bool merges = partials > 1 || params.light_groups > 0;
        if (merges) merge_partials(merged + pixel, aovs + pixel, pixels, partials);
        global const float4 *groups = (global const float4 *)(aovs + partials * pixels);
        const size_t stride = params.compositing_stride;
        if (params.light_groups > 0) mix_lights(&e, merged + pixel, groups + pixel * stride, pixels * stride, partials, gains, params.light_groups);
        global const Aovs *own = (merges ? merged : aovs) + pixel;
        const float3 behind = FOUR(own, behind).xyz;
        e.mean += behind * (1.0f - shadow_in(own));
        e.variance += sample_variance(0.0f, shadow_variance(shadow_in(own), luminance(behind)), (float)e.samples);
    }
    means[pixel] = (float4)(e.mean, e.variance);
}
