// Reflection off microfacets: metal, the shine on a non-metal, and the clear coat.

typedef enum { FRESNEL_SCHLICK, FRESNEL_DIELECTRIC, FRESNEL_CONDUCTOR } Fresnel;

typedef struct {
    Microfacets facets;
    Fresnel fresnel;
    // For Schlick's term, the reflectance head on, and at the horizon. `f0` tints the exact terms.
    float3 f0, f90;
    // Their index.
    float3 eta, k;
    // Cycles' terms beside Schlick's: the factors on `exact_weight`, and on a metal's dip near 82 degrees.
    float3 exact, dip;
} Gloss;

FN Gloss no_gloss(void) {
    Gloss lobe = {microfacets(0.0f, 0.0f), FRESNEL_SCHLICK, splat(0.0f), splat(0.0f), splat(1.0f), splat(0.0f), splat(0.0f), splat(0.0f)};
    return lobe;
}

FN float3 gloss_reflectance(const Gloss *lobe, float cosine) {
    if (CONDUCTORS && lobe->fresnel == FRESNEL_CONDUCTOR) return lobe->f0 * fresnel_conductor(cosine, lobe->eta, lobe->k);
    if (COATED_DIFFUSE && lobe->fresnel == FRESNEL_DIELECTRIC) return lobe->f0 * fresnel_dielectric(cosine, lobe->eta.x);
    float3 schlick = mix(lobe->f0, lobe->f90, schlick_weight(cosine));
    if (!CYCLES_LOBES) return schlick;
    return max(schlick - lobe->dip * (cosine * (1.0f - cosine) * schlick_weight(cosine)), 0.0f) + lobe->exact * exact_weight(cosine, lobe->eta.x);
}

FN float gloss_pdf(const Gloss *lobe, float3 wo, float3 wi) {
    if (is_smooth(lobe->facets) || wi.z <= 0.0f) return 0.0f;
    return 0.25f * microfacet_vndf(lobe->facets, wo, unit(wo + wi));
}

FN float3 gloss_evaluate(const Gloss *lobe, float3 wo, float3 wi) {
    if (is_smooth(lobe->facets) || wi.z <= 0.0f) return splat(0.0f);
    float3 reflectance = gloss_reflectance(lobe, dot(wo, unit(wo + wi)));
    return reflectance * (gloss_pdf(lobe, wo, wi) * microfacet_g2_over_g1(lobe->facets, wo, wi));
}

FN BsdfSample gloss_sample(const Gloss *lobe, float3 wo, float2 u) {
    if (is_smooth(lobe->facets)) return delta_sample(reflect_about_z(wo), gloss_reflectance(lobe, wo.z));
    float3 wi = reflect(wo, microfacet_sample(lobe->facets, wo, u));
    return non_delta_sample(wi.z > 0.0f ? wi : splat(0.0f));
}
