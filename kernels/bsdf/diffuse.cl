// Lambert's lobe, and the factor that makes it rough.

FN float diffuse_pdf(float3 wi) { return max(wi.z, 0.0f) * INV_PI; }
FN float3 diffuse_evaluate(float3 color, float3 wi) { return color * diffuse_pdf(wi); }
FN BsdfSample diffuse_sample(float2 u) { return non_delta_sample(sample_cosine_hemisphere(u)); }

// The weights A and B of the qualitative model (Oren and Nayar 1994), for facets whose angles deviate by `sigma`.
FN float2 oren_nayar_weights(float sigma) {
    float variance = square(min(sigma, 0.5f * PI));
    return (float2)(1.0f - ratio(0.5f * variance, variance + 0.33f), ratio(0.45f * variance, variance + 0.09f));
}

// `between` is the cosine between the two directions.
FN float oren_nayar(float2 weights, float cosine_o, float cosine_i, float between) {
    return weights.x + weights.y * ratio(max(between - cosine_o * cosine_i, 0.0f), max(max(cosine_o, cosine_i), 1e-6f));
}
