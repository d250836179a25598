// The GGX distribution of microfacets, with Smith's height-correlated masking (Heitz 2014).

// Below this width a lobe is a mirror.
#define SMOOTH_ALPHA (SMOOTH_ROUGHNESS * SMOOTH_ROUGHNESS)

// The widths along the tangent and across it, as glTF defines them; zeros for a mirror.
FN float2 ggx_alpha(float roughness, float anisotropy) {
    float2 alpha = (float2)(mix(square(roughness), 1.0f, square(anisotropy)), square(roughness));
    return alpha.x < SMOOTH_ALPHA ? (float2)(0.0f) : max(alpha, SMOOTH_ALPHA);
}

FN float ggx_distribution(float2 alpha, float3 h) {
    float3 stretched = (float3)(h.xy * native_recip(alpha), h.z);
    return reciprocal(PI * alpha.x * alpha.y * square(dot(stretched, stretched)));
}

// |w.z| (1 + 2 Lambda(w)), which stays finite at the horizon.
FN float ggx_projected_area(float2 alpha, float3 w) {
    float3 stretched = (float3)(alpha * w.xy, w.z);
    return safe_sqrt(dot(stretched, stretched));
}

// The pdf of the facets that `wo` sees, over the cosine between them.
FN float ggx_vndf(float2 alpha, float3 wo, float3 h) {
    return ratio(2.0f * ggx_distribution(alpha, h), wo.z + ggx_projected_area(alpha, wo));
}

// The share of those facets that `wi` sees too.
FN float ggx_g2_over_g1(float2 alpha, float3 wo, float3 wi) {
    float out = ggx_projected_area(alpha, wo), rise = fabs(wi.z);
    return ratio(rise * (wo.z + out), rise * out + wo.z * ggx_projected_area(alpha, wi));
}

// Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
FN float3 ggx_sample(float2 alpha, float3 wo, float2 u) {
    float3 view = unit((float3)(alpha * wo.xy, wo.z));
    float3 h = view + sample_spherical_cap(u, 1.0f + view.z);
    return unit((float3)(alpha * h.xy, max(h.z, 1e-7f)));
}
