// The last effect: it scales the image to fill the target, and dithers it.

FN float4 for_target(const PostParams *params, float4 color) {
    uint2 p = convert_uint2(HERE) + (uint2)(params->origin[0], params->origin[1]);
    if (params->flags & POST_SCREEN) color = (float4)(mix(splat((p.x ^ p.y) & 16 ? 0.6f : 0.8f), color.xyz, color.w), 1.0f);
    if (params->flags & POST_DITHER) {
        // Triangular noise makes the rounding's error independent of the value.
        uint bits = hash(p.x + (p.y << 16));
        color.xyz += ((float)(bits & 0xffffu) - (float)(bits >> 16)) / (65536.0f * 255.0f);
    }
    return color;
}

POST_KERNEL(show) {
    int2 size = get_image_dim(out);
    if (!inside(HERE, size)) return;
    float4 color = READ(HERE);
    if (any(size != SIZE)) {
        float2 at = (convert_float2(HERE) + 0.5f) * convert_float2(SIZE) / convert_float2(size) - 0.5f;
        float2 corner = floor(at), f = at - corner;
        int2 p = convert_int2(corner);
        color = mix(mix(READ(p), READ(p + (int2)(1, 0)), f.x), mix(READ(p + (int2)(0, 1)), READ(p + 1), f.x), f.y);
    }
    write_imagef(out, HERE, for_target(&params, color));
}
