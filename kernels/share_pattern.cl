// The pattern that proves a GL texture is shared. `src/display/link.rs` reads it back through GL.

kernel void share_pattern(write_only image2d_t target) {
    int x = get_global_id(0), y = get_global_id(1);
    float4 bytes = (float4)(1 + 16 * x, 2 + 32 * y, 3 + x * y, 255);
    write_imagef(target, (int2)(x, y), bytes / 255.0f);
}
