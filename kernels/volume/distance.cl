// Sampling distances in a homogeneous medium whose channels differ.

// How often each channel leads a choice. With the balance heuristic over all three, the throughput's sum never grows
// (Chiang et al. 2016, "Practical and controllable subsurface scattering").
FN float3 channel_pmf(float3 throughput) {
    return total(throughput) > 0.0f ? throughput * reciprocal(total(throughput)) : splat(1.0f / 3.0f);
}

// One of the values, in proportion to its weight. `u` is left fit to choose again.
FN float choose_channel(float3 values, float3 weights, float *u) {
    if (!falls_in_second(u, weights.x, weights.y + weights.z)) return values.x;
    return falls_in_second(u, weights.y, weights.z) ? values.z : values.y;
}

FN float exponential(float u) { return max(-native_log(1.0f - u), 0.0f); }

// How far light gets before it collides; FLT_MAX if it never does.
FN float sample_free_flight(float3 extinction, float3 pmf, float u) {
    float own = choose_channel(extinction, pmf, &u);
    return own > 0.0f ? min(ratio(exponential(u), own), FLT_MAX) : FLT_MAX;
}

// The transmittance over `t`, over the pdf of a flight that `collides` there or gets further.
FN float3 free_flight_weight(float3 extinction, float3 pmf, float t, bool collides) {
    float3 left = native_exp(-min(extinction * t, 100.0f));
    float pdf = dot(pmf, collides ? extinction * left : left);
    return pdf > 0.0f ? left * reciprocal(pdf) : splat(0.0f);
}
