// Shows a layer that is not light, in place of the graded colour.

STAGE(show_layer) {
    if (!inside(HERE, SIZE)) return;
    global const Layers *own = layers + index_of(HERE, SIZE);
    uint tint = hash(own->id);
    float3 color = splat((float)own->samples / max(grade.most_samples, 1u));
    if (grade.layer == VIEW_ALPHA) color = splat(own->alpha + own->coverage * caught_shadow(own));
    if (grade.layer == VIEW_ALBEDO) color = to_srgb(FOUR(own, albedo).xyz);
    if (grade.layer == VIEW_NORMAL) color = 0.5f + 0.5f * FOUR(own, normal).xyz;
    // Near is white, and the plane of focus is half way to black.
    if (grade.layer == VIEW_DEPTH) color = splat(grade.view.ahead.w / (grade.view.ahead.w + own->depth));
    if (grade.layer == VIEW_ID) color = convert_float3((uint3)(tint, tint >> 8, tint >> 16) & 255u) / 255.0f;
    write_imagef(out, HERE, (float4)(color, 1.0f));
}
