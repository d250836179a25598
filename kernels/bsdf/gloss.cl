// Reflection off microfacets, with Schlick's term: metal, the shine on a non-metal, and the clear coat.

typedef struct {
    float2 alpha;
    // The reflectance head on, and at the horizon.
    float3 f0, f90;
} Gloss;

FN float gloss_pdf(const Gloss *lobe, float3 wo, float3 wi) {
    if (lobe->alpha.x == 0.0f || wi.z <= 0.0f) return 0.0f;
    return 0.25f * ggx_vndf(lobe->alpha, wo, unit(wo + wi));
}

FN float3 gloss_evaluate(const Gloss *lobe, float3 wo, float3 wi) {
    if (lobe->alpha.x == 0.0f || wi.z <= 0.0f) return splat(0.0f);
    float3 reflectance = mix(lobe->f0, lobe->f90, schlick_weight(dot(wo, unit(wo + wi))));
    return reflectance * (gloss_pdf(lobe, wo, wi) * ggx_g2_over_g1(lobe->alpha, wo, wi));
}

FN BsdfSample gloss_sample(const Gloss *lobe, float3 wo, float2 u) {
    if (lobe->alpha.x == 0.0f) return delta_sample(reflect_about_z(wo), mix(lobe->f0, lobe->f90, schlick_weight(wo.z)));
    float3 wi = reflect(wo, ggx_sample(lobe->alpha, wo, u));
    return non_delta_sample(wi.z > 0.0f ? wi : splat(0.0f));
}
