// Bloom: some of each pixel's light is spread as the mean of ever wider blurs, from a pyramid in `scratch`.
// Level 1 is half the size of the image.

FN int2 level_size(int2 size, uint level) { return (size + (1 << level) - 1) >> (int)level; }

FN global float4 *level_at(global float4 *scratch, int2 size, uint level) {
    // The meter's reading comes first.
    scratch++;
    for (uint i = 1; i < level; i++) scratch += level_size(size, i).x * level_size(size, i).y;
    return scratch;
}

// A level, blended at the centre of a pixel of the next finer one.
FN float3 enlarged(global float4 *scratch, int2 size, uint level, int2 fine) {
    global const float4 *pixels = level_at(scratch, size, level);
    int2 near = fine >> 1, far = near + 2 * (fine & 1) - 1;
    size = level_size(size, level);
    return (0.5625f * pixels[index_of(near, size)] + 0.0625f * pixels[index_of(far, size)] +
            0.1875f * (pixels[index_of((int2)(near.x, far.y), size)] + pixels[index_of((int2)(far.x, near.y), size)])).xyz;
}

// Makes level `step` from the one before, with the weights 1, 3, 3, 1 each way.
POST_KERNEL(bloom_down) {
    int2 size = level_size(SIZE, params.step), finer = level_size(SIZE, params.step - 1);
    if (!inside(HERE, size)) return;
    global const float4 *before = level_at(scratch, SIZE, params.step - 1);
    float4 sum = 0.0f;
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++) {
            int2 p = 2 * HERE + (int2)(x, y) - 1;
            float weight = (x % 3 ? 0.375f : 0.125f) * (y % 3 ? 0.375f : 0.125f);
            sum += weight * (params.step == 1 ? READ(p) : before[index_of(p, finer)]);
        }
    level_at(scratch, SIZE, params.step)[index_of(HERE, size)] = sum;
}

// Adds to level `step` all that are coarser.
POST_KERNEL(bloom_up) {
    int2 size = level_size(SIZE, params.step);
    if (!inside(HERE, size)) return;
    level_at(scratch, SIZE, params.step)[index_of(HERE, size)] += (float4)(enlarged(scratch, SIZE, params.step + 1, HERE), 0.0f);
}

POST_KERNEL(bloom_mix) {
    if (!inside(HERE, SIZE)) return;
    float4 color = READ(HERE);
    write_imagef(out, HERE, (float4)(mix(color.xyz, enlarged(scratch, SIZE, 1, HERE) / params.bloom_levels, params.bloom), color.w));
}
