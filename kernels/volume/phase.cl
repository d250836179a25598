// Henyey and Greenstein's phase function (1941). `g` is the mean cosine of the turn that light takes.

// It is its own pdf.
FN float phase_evaluate(float g, float cosine) {
    float spread = square(1.0f - fabs(g)) + 2.0f * max(fabs(g) - g * cosine, 0.0f);
    return ratio(0.25f * INV_PI * (1.0f - g * g), spread * safe_sqrt(spread));
}

// The inverse of its distribution, in a form that holds at g = 0.
FN float3 phase_sample(float g, float3 direction, float2 u) {
    float x = 2.0f * u.x - 1.0f;
    float cosine = g + 0.5f * (1.0f - g * g) * ratio(2.0f * x + g * (x * x + 1.0f), square(1.0f + g * x));
    return frame_to_world(frame_from_normal(direction), (float3)(safe_sqrt(1.0f - cosine * cosine) * on_circle(u.y), cosine));
}
