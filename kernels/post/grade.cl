// From radiance to the screen's values: exposure, white balance, and a tone map or false colour.
// From here on W is alpha, and the colour is not multiplied by it.

// Blue at six stops under middle grey, through cyan, green at grey and yellow, to red at six over.
FN float3 false_color(float3 exposed) {
    float at = clamp(log2(fmax(luminance(exposed), 1e-20f) / 0.18f) / 3.0f, -2.0f, 2.0f);
    return clamp((float3)(at, 2.0f - fabs(at), -at), 0.0f, 1.0f);
}

STAGE(grade_color) {
    if (!inside(HERE, SIZE)) return;
    float3 color = READ(HERE).xyz;
    float alpha = 1.0f;
    if (grade.flags & GRADE_LAYERS) {
        global const Layers *own = layers + index_of(HERE, SIZE);
        if (own->samples > 0) alpha = saturate(own->alpha + own->coverage * caught_shadow(own));
        float3 direct = direct_light(own);
        color = grade.layer == VIEW_DIRECT ? direct : grade.layer == VIEW_INDIRECT ? color - direct : color;
    }
    color *= grade.gain.xyz * ((grade.flags & GRADE_METERED ? scratch[0].x : 1.0f) / (alpha > 0.0f ? alpha : 1.0f));
    write_imagef(out, HERE, (float4)(grade.flags & GRADE_FALSE_COLOR ? false_color(color) : to_screen(color, grade.tone_map), alpha));
}
