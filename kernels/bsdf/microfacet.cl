// Microfacets of either distribution, with Smith's masking (Heitz 2014).

// Below this width a lobe is a mirror.
#define SMOOTH_ALPHA (SMOOTH_ROUGHNESS * SMOOTH_ROUGHNESS)
#define CLASSIC (CONDUCTORS || DIELECTRICS || COATED_DIFFUSE)

typedef struct {
    // The widths along the tangent and across it; zeros for a mirror.
    float2 alpha;
    // Without these, they are GGX, and height-correlated.
    bool beckmann, separable;
} Microfacets;

// As glTF defines them.
FN Microfacets microfacets(float roughness, float anisotropy) {
    float2 alpha = (float2)(mix(square(roughness), 1.0f, square(anisotropy)), square(roughness));
    Microfacets facets = {alpha.x < SMOOTH_ALPHA ? (float2)(0.0f) : max(alpha, SMOOTH_ALPHA), false, false};
    return facets;
}

FN bool is_smooth(Microfacets facets) { return facets.alpha.x == 0.0f; }

// |w.z| (1 + 2 Lambda(w)), which stays finite at the horizon.
FN float projected_area(Microfacets facets, float3 w) {
    return BECKMANN && facets.beckmann ? beckmann_projected_area(facets.alpha, w) : ggx_projected_area(facets.alpha, w);
}

// The pdf of the facets that `wo` sees, over the cosine between them.
FN float microfacet_vndf(Microfacets facets, float3 wo, float3 h) {
    float d = BECKMANN && facets.beckmann ? beckmann_distribution(facets.alpha, h) : ggx_distribution(facets.alpha, h);
    return ratio(2.0f * d, wo.z + projected_area(facets, wo));
}

// The share of those facets that `wi` sees too.
FN float microfacet_g2_over_g1(Microfacets facets, float3 wo, float3 wi) {
    float rise = fabs(wi.z), in = projected_area(facets, wi);
    if (CLASSIC && facets.separable) return ratio(2.0f * rise, rise + in);
    float out = projected_area(facets, wo);
    return ratio(rise * (wo.z + out), rise * out + wo.z * in);
}

// The normal of one of them.
FN float3 microfacet_sample(Microfacets facets, float3 wo, float2 u) {
    return BECKMANN && facets.beckmann ? beckmann_sample(facets.alpha, wo, u) : ggx_sample(facets.alpha, wo, u);
}
