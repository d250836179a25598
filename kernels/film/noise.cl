// The noise that adaptive sampling goes by.

// For each block, the means of its pixels' variance and luminance, and the most samples that any has.
kernel void measure_blocks(NOISE_PARAMETERS) {
    uint block = get_global_id(0), across = (size.x + BLOCK - 1) / BLOCK;
    uint2 first = (uint2)(block % across, block / across) * BLOCK, end = min(first + BLOCK, size);
    if (first.y >= size.y) return;
    float2 sum = 0.0f;
    uint samples = 0;
    for (uint y = first.y; y < end.y; y++)
        for (uint x = first.x; x < end.x; x++) {
            Estimate e = estimate(sums + y * size.x + x, size.x * size.y, partials);
            sum += (float2)(e.variance, luminance(e.mean));
            samples = max(samples, e.samples);
        }
    noise[block] = (float4)(sum / (float)((end.x - first.x) * (end.y - first.y)), (float)samples, 0.0f);
}
