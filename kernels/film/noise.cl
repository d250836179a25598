// The noise that adaptive sampling goes by.

// For each block, the means of its pixels' relative variance and of their luminance, and the most samples that any has.
// A variance is relative to the pixel's luminance or, if that is more, the block's geometric mean. So neither a
// lamp in the block hides the noise beside it, nor does a pixel that has yet to find its light seem noisy.
kernel void measure_blocks(NOISE_PARAMETERS) {
    uint block = get_global_id(0), across = (size.x + BLOCK - 1) / BLOCK;
    uint2 first = (uint2)(block % across, block / across) * BLOCK, extent = min(first + BLOCK, size) - first;
    if (first.y >= size.y) return;
    // Each pixel's variance and luminance.
    float2 pixels[BLOCK * BLOCK];
    float luminances = 0.0f, logarithms = 0.0f, relative = 0.0f;
    uint samples = 0, count = extent.x * extent.y;
    for (uint i = 0; i < count; i++) {
        Estimate e = estimate(sums + (first.y + i / extent.x) * size.x + first.x + i % extent.x, size.x * size.y, partials);
        pixels[i] = (float2)(e.variance, luminance(e.mean));
        luminances += pixels[i].y;
        logarithms += log2(hypot(pixels[i].y, darkest));
        samples = max(samples, e.samples);
    }
    float typical = exp2(logarithms / (float)count);
    for (uint i = 0; i < count; i++) relative += pixels[i].x / square(max(hypot(pixels[i].y, darkest), typical));
    noise[block] = (float4)((float2)(relative, luminances) / (float)count, (float)samples, 0.0f);
}
