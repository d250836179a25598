// Shows an AOV that is not light, in place of the graded colour.

POST_KERNEL(show_aov) {
    if (!inside(HERE, SIZE)) return;
    global const Aovs *own = aovs + index_of(HERE, SIZE);
    uint tint = hash(own->id);
    float3 color = splat((float)own->samples / max(params.most_samples, 1u));
    if (params.aov == AOV_ALPHA) color = splat(own->alpha + own->coverage * shadow_in(own));
    if (params.aov == AOV_ALBEDO) color = to_srgb(FOUR(own, albedo).xyz);
    if (params.aov == AOV_NORMAL) color = 0.5f + 0.5f * FOUR(own, normal).xyz;
    // Near is white, and the plane of focus is half way to black.
    if (params.aov == AOV_DEPTH) color = splat(params.view.ahead.w / (params.view.ahead.w + own->depth));
    if (params.aov == AOV_ID) color = convert_float3((uint3)(tint, tint >> 8, tint >> 16) & 255u) / 255.0f;
    write_imagef(out, HERE, (float4)(color, 1.0f));
}
