// Reflection off microfacets, with Schlick's term: metal, the shine on a non-metal, and the clear coat.

typedef struct {
    float2 alpha;
    // The reflectance head on, and at the horizon.
    float3 f0, f90;
} Gloss;

FN float gloss_density(const Gloss *lobe, float3 wo, float3 wi) {
    if (lobe->alpha.x == 0.0f || wi.z <= 0.0f) return 0.0f;
    return 0.25f * ggx_visible(lobe->alpha, wo, unit(wo + wi));
}

FN float3 gloss_evaluate(const Gloss *lobe, float3 wo, float3 wi) {
    if (lobe->alpha.x == 0.0f || wi.z <= 0.0f) return splat(0.0f);
    float3 reflectance = mix(lobe->f0, lobe->f90, grazing(dot(wo, unit(wo + wi))));
    return reflectance * (gloss_density(lobe, wo, wi) * ggx_unshadowed(lobe->alpha, wo, wi));
}

FN Scatter gloss_sample(const Gloss *lobe, float3 wo, float2 u) {
    if (lobe->alpha.x == 0.0f) return sharply_to(straight_back(wo), mix(lobe->f0, lobe->f90, grazing(wo.z)));
    float3 wi = mirror(wo, ggx_sample(lobe->alpha, wo, u));
    return spread_to(wi.z > 0.0f ? wi : splat(0.0f));
}
