// From exposed radiance to the values that a screen shows.

FN float3 through(float3 r, float3 g, float3 b, float3 color) { return (float3)(dot(r, color), dot(g, color), dot(b, color)); }
FN float3 raised(float3 x, float power) { return native_exp2(power * native_log2(max(x, 1e-20f))); }

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
FN float3 agx(float3 color) {
    color = through((float3)(0.8424791f, 0.0784336f, 0.0792237f), (float3)(0.0423282f, 0.8784686f, 0.0791661f),
                    (float3)(0.0423757f, 0.0784336f, 0.8791430f), color);
    float3 x = clamp((native_log2(max(color, 1e-10f)) + 12.47393f) * (1.0f / 16.5f), 0.0f, 1.0f);
    x = ((((((15.5f * x - 40.14f) * x + 31.96f) * x - 6.868f) * x + 0.4298f) * x + 0.1191f) * x) - 0.00232f;
    return raised(through((float3)(1.1968790f, -0.0980209f, -0.0990297f), (float3)(-0.0528969f, 1.1519031f, -0.0989612f),
                          (float3)(-0.0529716f, -0.0980435f, 1.1510737f), x),
                  2.2f);
}

// Khronos PBR Neutral.
FN float3 neutral(float3 color) {
    const float knee = 0.76f, room = 1.0f - knee;
    float least = min(min(color.x, color.y), color.z);
    color -= least < 0.08f ? least - 6.25f * least * least : 0.04f;
    float peak = max_component(color);
    if (peak < knee) return color;
    float pressed = 1.0f - ratio(room * room, peak + room - knee);
    return mix(splat(pressed), color * ratio(pressed, peak), reciprocal(0.15f * (peak - pressed) + 1.0f));
}

// Stephen Hill's fit of the ACES rendering and output transforms. The gain keeps middle grey where it was.
FN float3 aces(float3 color) {
    float3 x = through((float3)(0.59719f, 0.35458f, 0.04823f), (float3)(0.07600f, 0.90834f, 0.01566f),
                       (float3)(0.02840f, 0.13383f, 0.83777f), color * (1.0f / 0.6f));
    x = (x * (x + 0.0245786f) - 0.000090537f) / (x * (0.983729f * x + 0.4329510f) + 0.238081f);
    return through((float3)(1.60475f, -0.53108f, -0.07367f), (float3)(-0.10208f, 1.10813f, -0.00605f),
                   (float3)(-0.00327f, -0.07276f, 1.07602f), x);
}

FN float3 to_srgb(float3 color) {
    color = clamp(color, 0.0f, 1.0f);
    return select(1.055f * raised(color, 1.0f / 2.4f) - 0.055f, 12.92f * color, color <= 0.0031308f);
}

FN float3 to_screen(float3 exposed, uint tone_map) {
    float3 color = fmin(fmax(exposed, 0.0f), 1e6f);
    if (tone_map == TONE_AGX) color = agx(color);
    if (tone_map == TONE_NEUTRAL) color = neutral(color);
    if (tone_map == TONE_ACES) color = aces(color);
    return to_srgb(color);
}
