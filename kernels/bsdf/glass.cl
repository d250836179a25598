// Reflection and refraction at a smooth or rough interface (Walter et al. 2007), or at a thin wall,
// which passes light on as the mirror image of what it reflects.

typedef struct {
    Microfacets facets;
    float eta;
    bool thin;
    // glTF's specular strength and colour. Where both are 1, the Fresnel term is exact.
    float specular;
    float3 specular_color;
    // Factors on all that the lobe scatters, and on what it lets through.
    float weight;
    float3 tint;
    // A classic dielectric's: a factor on what it reflects, and whether a thin wall has two faces that do.
    float3 reflection_tint;
    bool two_faces;
    // Where it disperses: each channel's index over `eta`, and how often that channel is the hero.
    float3 relative_eta, hero_pmf;
} Glass;

FN Glass clear_glass(Microfacets facets, float eta, bool thin) {
    Glass lobe = {facets, eta, thin, 1.0f, splat(1.0f), 1.0f, splat(1.0f), splat(1.0f), false, splat(1.0f), splat(1.0f / 3.0f)};
    return lobe;
}

// A thin film acts through the specular colour, also on a soap bubble, whose index is 1.
#define LEAST_F0 1e-6f

FN float3 glass_reflectance(const Glass *lobe, float cosine) {
    float exact = fresnel_dielectric(cosine, lobe->eta), f0 = ior_to_f0(lobe->eta);
    if (exact >= 1.0f) return splat(1.0f);
    if (DIELECTRICS && lobe->two_faces) return splat(ratio(2.0f * exact, 1.0f + exact));
    if (!PRINCIPLED) return splat(exact);
    float3 tinted = min(max(f0, LEAST_F0) * lobe->specular_color, 1.0f);
    // Not `mix`, which is undefined below 0: at a high index, the exact term dips under `f0`.
    return lobe->specular * (tinted + (1.0f - tinted) * ratio(exact - f0, 1.0f - f0));
}

FN float3 glass_reflection_tint(const Glass *lobe) { return DIELECTRICS || CYCLES_LOBES ? lobe->weight * lobe->reflection_tint : splat(lobe->weight); }

// Radiance is denser by eta squared behind a refracting surface.
FN float3 glass_transmittance(const Glass *lobe) {
    return lobe->tint * (lobe->thin ? lobe->weight : ratio(lobe->weight, square(lobe->eta)));
}

FN float3 glass_transmit(const Glass *lobe, float3 wo, float3 h) {
    if (lobe->thin) return reflect(wo, h) * (float3)(1.0f, 1.0f, -1.0f);
    float cosine = dot(wo, h), back = reciprocal(lobe->eta);
    return (cosine * back - refracted_cosine(cosine, lobe->eta)) * h - back * wo;
}

// The pdf with which facets send `wo` to `wi`, before Fresnel chooses, and the cosine at those facets.
FN float glass_microfacet_pdf(const Glass *lobe, float3 wo, float3 wi, float *cosine) {
    bool refracts = wi.z < 0.0f && !lobe->thin;
    float3 sum = refracts ? wo + lobe->eta * wi : wo + (float3)(wi.xy, fabs(wi.z));
    float3 h = copysign(1.0f, sum.z) * unit(sum);
    *cosine = dot(wo, h);
    if (is_smooth(lobe->facets) || !(*cosine > 0.0f)) return 0.0f;
    float stretch = refracts ? ratio(*cosine * square(lobe->eta) * max(-dot(wi, h), 0.0f), dot(sum, sum)) : 0.25f;
    return stretch * microfacet_vndf(lobe->facets, wo, h);
}

FN float glass_pdf(const Glass *lobe, float3 wo, float3 wi) {
    float cosine, pdf = glass_microfacet_pdf(lobe, wo, wi, &cosine);
    if (pdf == 0.0f) return 0.0f;
    float reflected = max_component(glass_reflectance(lobe, cosine));
    return pdf * (wi.z < 0.0f ? 1.0f - reflected : reflected);
}

FN float3 glass_evaluate(const Glass *lobe, float3 wo, float3 wi) {
    float cosine, pdf = glass_microfacet_pdf(lobe, wo, wi, &cosine);
    if (pdf == 0.0f) return splat(0.0f);
    float3 reflected = glass_reflectance(lobe, cosine);
    float3 share = wi.z < 0.0f ? (1.0f - max_component(reflected)) * glass_transmittance(lobe) : glass_reflection_tint(lobe) * reflected;
    return share * (pdf * microfacet_g2_over_g1(lobe->facets, wo, wi));
}

// `choice` decides between reflection and transmission.
FN BsdfSample glass_sample(const Glass *lobe, float3 wo, float2 u, float choice) {
    bool smooth = is_smooth(lobe->facets);
    float3 h = smooth ? (float3)(0.0f, 0.0f, 1.0f) : microfacet_sample(lobe->facets, wo, u);
    float3 reflected = glass_reflectance(lobe, dot(wo, h));
    bool reflects = choice < max_component(reflected);
    float3 wi = reflects ? reflect(wo, h) : lobe->thin && smooth ? -wo : glass_transmit(lobe, wo, h);
    if (!smooth) return non_delta_sample(reflects == (wi.z > 0.0f) ? wi : splat(0.0f));
    return delta_sample(wi, reflects ? reflected * glass_reflection_tint(lobe) * reciprocal(max_component(reflected)) : glass_transmittance(lobe));
}
