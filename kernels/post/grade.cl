// From radiance to the screen's values: exposure, white balance, and a tone map or false colour.
// From here on W is alpha, and the colour is not multiplied by it.

// Blue at six stops under middle grey, through cyan, green at grey and yellow, to red at six over.
FN float3 false_color(float3 exposed) {
    float at = clamp(log2(fmax(luminance(exposed), 1e-20f) / 0.18f) / 3.0f, -2.0f, 2.0f);
    return clamp((float3)(at, 2.0f - fabs(at), -at), 0.0f, 1.0f);
}

POST_KERNEL(grade_color) {
    if (!inside(HERE, SIZE)) return;
    float3 color = READ(HERE).xyz;
    float alpha = 1.0f;
    if (params.flags & POST_AOVS) {
        global const Aovs *own = aovs + index_of(HERE, SIZE);
        if (own->samples > 0) alpha = saturate(own->alpha + own->coverage * shadow_in(own));
        float3 direct = direct_light(own);
        color = params.aov == AOV_DIRECT ? direct : params.aov == AOV_INDIRECT ? color - direct : color;
    }
    color *= params.gain.xyz * ((params.flags & POST_METERED ? scratch[0].x : 1.0f) / (alpha > 0.0f ? alpha : 1.0f));
    write_imagef(out, HERE, (float4)(params.flags & POST_FALSE_COLOR ? false_color(color) : to_screen(color, params.tone_map), alpha));
}
