// Tops a pixel's few samples up with those that its surface had in the last frame, before the neural denoiser. It blurs less with
// more samples, and no blend of its results can undo that blur. Whole pixels are taken: between pixels the noise would be
// smoothed, and pass for detail.

// What a pixel is topped up to. Each frame replaces one of these, so a highlight lags by three frames.
#define REUSED_UNTIL 4u

// A frame's planes: each pixel's colour and variance; the mean place of its samples from its centre, and their nearest and farthest depth.
#define PLACES(memory) ((memory) + SIZE.x * SIZE.y)

// The mean and the variance of two sets of samples together.
FN float4 pooled(float4 a, float count_a, float4 b, float count_b) {
    const float count = count_a + count_b, between = square(luminance(a.xyz - b.xyz)) * count_a * count_b / count;
    return (float4)(mix(a.xyz, b.xyz, count_b / count), (a.w * (count_a - 1.0f) + b.w * (count_b - 1.0f) + between) / (count - 1.0f));
}

kernel void reuse_samples(REUSE_PARAMETERS) {
    if (!inside(HERE, SIZE)) return;
    const int pixel = index_of(HERE, SIZE);
    const uint samples = aovs[pixel].samples;
    const float depth = depth_at(aovs, HERE, SIZE);
    now_aovs[pixel] = aovs[pixel];
    now[pixel] = means[pixel];
    PLACES(now)[pixel] = (float4)(0.0f, 0.0f, depth, depth);
    if (!(params.flags & POST_PAST) || samples == 0 || samples >= REUSED_UNTIL) return;

    const float3 then = place_in_past(&params, (convert_float2(HERE) + 0.5f) / convert_float2(SIZE), depth);
    if (then.z == 0.0f) return;
    // Rounding alone would never follow a motion of under half a pixel.
    const int2 from = convert_int2_rte(then.xy - PLACES(past)[index_of(convert_int2_rte(then.xy), SIZE)].xy);
    if (!inside(from, SIZE)) return;
    const int source = index_of(from, SIZE);
    const float4 place = PLACES(past)[source];

    // Every surface in that pixel must still be seen around this one, or it would leave a trail.
    const float2 depths = place.zw * (depth / then.z);
    const uint more = min(past_aovs[source].samples, REUSED_UNTIL - samples);
    if (!is_among(depths, depths_around(aovs, HERE, SIZE)) || more == 0 || !all(isfinite(past[source]))) return;

    const float weight = (float)more / (samples + more);
    now[pixel] = means[pixel] = pooled(means[pixel], (float)samples, past[source], (float)more);
    PLACES(now)[pixel] = (float4)(weight * (convert_float2(from) + place.xy - then.xy), min(depths.x, depth), max(depths.y, depth));
    mix_aovs(now_aovs + pixel, past_aovs + source, weight);
    now_aovs[pixel].samples += more;
}
