// The twin of `convolution.cl` for NVIDIA's matrix instructions, which multiply half floats and sum in floats.
//
// A warp makes 16 channels of a tile that is 16 pixels wide and `ROWS` high. Each lane holds one of four planes, in
// two pixels that are 8 apart. That is the layout of PTX's `mma.m16n8k16`, once the weights are ordered to suit it.

#define LANE ((int)get_local_id(0))

FN int2 pixel_of(int side, int row) { return (int2)((int)get_group_id(0) * 16 + LANE / 4 + 8 * side, HERE.y * ROWS + row); }

FN uint2 load_halves(global const float4 *tensor, int plane, int2 p, int2 size) {
    return inside(p, size) ? ((global const uint2 *)tensor)[place(plane, p, size)] : (uint2)(0);
}

// Adds to two channels of both pixels.
FN float4 multiply_add(uint2 left, uint2 right, uint2 weights, float4 sum) {
    float a = sum.x, b = sum.y, c = sum.z, d = sum.w;
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(a), "+f"(b), "+f"(c), "+f"(d)
                     : "r"(left.x), "r"(right.x), "r"(left.y), "r"(right.y), "r"(weights.x), "r"(weights.y));
    return (float4)(a, b, c, d);
}

// For each 16 outputs, the weights hold the bias in floats; then, by 16 inputs, column and row, eight halves for each lane.
FN void convolve(float4 (*sums)[2], global const float4 *input, int2 size, int planes, global const float16 *all, const int side) {
    const int stride = side == 2 ? 2 : 1;
    global const uint4 *weights = (global const uint4 *)all + get_global_id(2) * (4 + 8 * planes * side * side);
#pragma unroll
    for (int row = 0; row < ROWS; row++) sums[row][0] = sums[row][1] = as_float4(weights[LANE % 4]);
    weights += 4 + LANE;
    for (int plane = LANE % 4, left = planes; left > 0; plane += 4, left -= 4)
#pragma unroll
        for (int x = 0; x < side; x++) {
            uint2 column[2 * ROWS + 2][2];
#pragma unroll
            for (int i = 0; i < 2 * (stride * (ROWS - 1) + side); i++)
                column[i / 2][i % 2] = load_halves(input, plane, stride * pixel_of(i % 2, 0) + (int2)(x, i / 2) - side / 3, size);
#pragma unroll
            for (int y = 0; y < side; y++, weights += 32) {
                const uint4 own = *weights;
#pragma unroll
                for (int row = 0; row < ROWS; row++) {
                    const uint2 *in = column[stride * row + y];
                    const float4 low = multiply_add(in[0], in[1], own.lo, (float4)(sums[row][0].lo, sums[row][1].lo));
                    const float4 high = multiply_add(in[0], in[1], own.hi, (float4)(sums[row][0].hi, sums[row][1].hi));
                    sums[row][0] = (float4)(low.lo, high.lo);
                    sums[row][1] = (float4)(low.hi, high.hi);
                }
            }
        }
}

// A head's logits stay floats.
FN void layer(LAYER_PARAMETERS, const int side, const bool is_head) {
    float4 sums[ROWS][2];
    convolve(sums, input, input_size, planes, weights, side);
    const int plane = 4 * (int)get_global_id(2) + LANE % 4;
#pragma unroll
    for (int i = 0; i < 2 * ROWS; i++) {
        const int2 p = pixel_of(i % 2, i / 2);
        if (!inside(p, output_size)) continue;
        if (is_head)
            output[place(plane, p, output_size)] = sums[i / 2][i % 2];
        else
            store_activation(output, plane, p, output_size, max(sums[i / 2][i % 2], 0.0f));
    }
}

kernel void convolve_3x3(LAYER_PARAMETERS) { layer(LAYER_VALUES, 3, false); }
kernel void convolve_down(LAYER_PARAMETERS) { layer(LAYER_VALUES, 2, false); }
kernel void convolve_head(LAYER_PARAMETERS) { layer(LAYER_VALUES, 1, true); }

kernel void convolve_up(LAYER_PARAMETERS) {
    float4 sums[ROWS][2];
    convolve(sums, input, input_size, planes, weights, 1);
    const int groups = get_global_size(2) / 4, plane = 4 * (get_global_id(2) % groups) + LANE % 4, child = get_global_id(2) / groups;
#pragma unroll
    for (int i = 0; i < 2 * ROWS; i++) {
        const int2 p = 2 * pixel_of(i % 2, i / 2) + (int2)(child & 1, child >> 1);
        if (!inside(p, output_size)) continue;
        const float4 encoded = vloada_half4(place(plane, p, output_size), (global const half *)output);
        store_activation(output, plane, p, output_size, max(sums[i / 2][i % 2] + encoded, 0.0f));
    }
}
