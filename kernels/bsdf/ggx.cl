// The GGX distribution of microfacets (Trowbridge and Reitz 1975).

FN float ggx_distribution(float2 alpha, float3 h) {
    float3 stretched = (float3)(h.xy * native_recip(alpha), h.z);
    return reciprocal(PI * alpha.x * alpha.y * square(dot(stretched, stretched)));
}

FN float ggx_projected_area(float2 alpha, float3 w) {
    float3 stretched = (float3)(alpha * w.xy, w.z);
    return safe_sqrt(dot(stretched, stretched));
}

// Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
FN float3 ggx_sample(float2 alpha, float3 wo, float2 u) {
    float3 view = unit((float3)(alpha * wo.xy, wo.z));
    float3 h = view + sample_spherical_cap(u, 1.0f + view.z);
    return unit((float3)(alpha * h.xy, max(h.z, 1e-7f)));
}
