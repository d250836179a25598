// The network's layers. A work-item makes 16 channels of `ROWS` pixels, one above the other, so that each weight that it loads is used often.

// For each 16 outputs, the weights hold the bias; then, by plane of the input, column and row, the four of that plane's channels.
FN void convolve(float16 *sums, global const float4 *input, int2 size, int planes, global const float16 *weights, const int side) {
    const int stride = side == 2 ? 2 : 1;
    const int2 corner = stride * HERE * (int2)(1, ROWS) - side / 3;
    weights += get_global_id(2) * (1 + 4 * planes * side * side);
#pragma unroll
    for (int row = 0; row < ROWS; row++) sums[row] = *weights;
    weights++;
    for (int plane = 0; plane < planes; plane++)
        for (int x = 0; x < side; x++) {
            float4 column[2 * ROWS + 2];
#pragma unroll
            for (int y = 0; y < stride * (ROWS - 1) + side; y++) column[y] = load(input, plane, corner + (int2)(x, y), size);
#pragma unroll
            for (int y = 0; y < side; y++, weights += 4) {
#pragma unroll
                for (int row = 0; row < ROWS; row++) {
                    const float4 in = column[stride * row + y];
                    sums[row] = sums[row] + in.x * weights[0] + in.y * weights[1] + in.z * weights[2] + in.w * weights[3];
                }
            }
        }
}

// Swizzles would do, but Oclgrind 21.10 takes some of those of a float16 for uninitialised.
typedef union {
    float16 all;
    float4 planes[4];
} Channels;

FN float16 load_16(global const float4 *tensor, int group, int2 p, int2 size) {
    Channels channels;
#pragma unroll
    for (int i = 0; i < 4; i++) channels.planes[i] = tensor[place(4 * group + i, p, size)];
    return channels.all;
}

FN void store_16(global float4 *tensor, int group, int2 p, int2 size, float16 values) {
    const Channels channels = {values};
#pragma unroll
    for (int i = 0; i < 4; i++) tensor[place(4 * group + i, p, size)] = channels.planes[i];
}

// Whatever is under `least` becomes that.
FN void layer(LAYER_PARAMETERS, const int side, float least) {
    if (!inside(HERE * (int2)(1, ROWS), output_size)) return;
    float16 sums[ROWS];
    convolve(sums, input, input_size, planes, weights, side);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const int2 p = HERE * (int2)(1, ROWS) + (int2)(0, row);
        if (p.y < output_size.y) store_16(output, get_global_id(2), p, output_size, max(sums[row], least));
    }
}

kernel void convolve_3x3(LAYER_PARAMETERS) { layer(LAYER_VALUES, 3, 0.0f); }
kernel void convolve_down(LAYER_PARAMETERS) { layer(LAYER_VALUES, 2, 0.0f); }
kernel void convolve_head(LAYER_PARAMETERS) { layer(LAYER_VALUES, 1, -FLT_MAX); }

// Each pixel of the input adds to four of the output. The outputs of the weights go by those four, and then by channel.
kernel void convolve_up(LAYER_PARAMETERS) {
    if (!inside(HERE * (int2)(1, ROWS), input_size)) return;
    float16 sums[ROWS];
    convolve(sums, input, input_size, planes, weights, 1);
    const int groups = get_global_size(2) / 4, group = get_global_id(2) % groups, child = get_global_id(2) / groups;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const int2 p = 2 * (HERE * (int2)(1, ROWS) + (int2)(0, row)) + (int2)(child & 1, child >> 1);
        if (inside(p, output_size)) store_16(output, group, p, output_size, max(sums[row] + load_16(output, group, p, output_size), 0.0f));
    }
}
