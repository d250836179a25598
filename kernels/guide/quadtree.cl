// A distribution over the unit square, as a complete quadtree of counts that add up to QUADTREE_TOTAL.
// A node holds its four children's counts, the levels follow one another, and the bins are in Morton order.

FN uint quadtree_level(uint level) { return 0x55555555u & ((1u << 2 * level) - 1); }
FN uint quadtree_bins(uint levels) { return 1u << 2 * levels; }

FN uint spread_bits(uint x) {
    x = (x | x << 4) & 0x0f0fu;
    x = (x | x << 2) & 0x3333u;
    return (x | x << 1) & 0x5555u;
}

FN uint gather_bits(uint x) {
    x = (x & 0x1111u) | (x >> 1 & 0x2222u);
    x = (x & 0x0303u) | (x >> 2 & 0x0c0cu);
    return (x & 0x000fu) | (x >> 4 & 0x00f0u);
}

FN uint bin_at(uint2 place) { return spread_bits(place.x) | spread_bits(place.y) << 1; }
FN uint2 place_of_bin(uint bin) { return (uint2)(gather_bits(bin), gather_bits(bin >> 1)); }

FN float quadtree_pdf(global const ushort4 *tree, uint levels, uint bin) {
    uint count = ((global const ushort *)(tree + quadtree_level(levels - 1)))[bin];
    return (float)count * ((float)quadtree_bins(levels) / QUADTREE_TOTAL);
}

// Draws a bin, and leaves in `x` and `y` a place within it. They may be one number. Points that
// were spread evenly stay so (Clarberg et al. 2005, "Wavelet importance sampling").
FN uint quadtree_sample(global const ushort4 *tree, uint levels, float *x, float *y) {
    uint bin = 0;
#pragma unroll
    for (uint level = 0; level < levels; level++) {
        float4 counts = convert_float4(tree[quadtree_level(level) + bin]);
        bool high = falls_in_second(y, counts.x + counts.y, counts.z + counts.w);
        bin = 4 * bin + 2 * high + falls_in_second(x, high ? counts.z : counts.x, high ? counts.w : counts.y);
    }
    return bin;
}

FN uint bin_of_point(uint levels, float2 point) {
    return bin_at(min(convert_uint2(fmax(point, 0.0f) * (float)(1u << levels)), (1u << levels) - 1));
}

FN float2 point_in_bin(uint levels, uint bin, float x, float y) {
    return min((convert_float2(place_of_bin(bin)) + (float2)(x, y)) * (1.0f / (float)(1u << levels)), BELOW_ONE);
}
