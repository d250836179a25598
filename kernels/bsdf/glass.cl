// Reflection and refraction at a smooth or rough interface (Walter et al. 2007), or at a thin sheet,
// which passes light on as the mirror image of what it reflects.

typedef struct {
    float2 alpha;
    float eta;
    bool thin;
    // glTF's specular strength and colour. Where both are 1, the Fresnel term is exact.
    float specular;
    float3 specular_color;
    // Factors on all that the lobe scatters, and on what it lets through.
    float weight;
    float3 tint;
} Glass;

// A thin film acts through the specular colour, also on a soap bubble, whose index is 1.
#define LEAST_HEAD_ON 1e-6f

FN float3 glass_reflectance(const Glass *lobe, float cosine) {
    float exact = fresnel(cosine, lobe->eta), f0 = head_on(lobe->eta);
    if (exact >= 1.0f) return splat(1.0f);
    float3 tinted = min(max(f0, LEAST_HEAD_ON) * lobe->specular_color, 1.0f);
    // Not `mix`, which is undefined below 0: at a high index, the exact term dips under `f0`.
    return lobe->specular * (tinted + (1.0f - tinted) * ratio(exact - f0, 1.0f - f0));
}

// Radiance is denser by eta squared behind a refracting surface.
FN float3 glass_transmittance(const Glass *lobe) {
    return lobe->tint * (lobe->thin ? lobe->weight : ratio(lobe->weight, square(lobe->eta)));
}

FN float3 glass_pass(const Glass *lobe, float3 wo, float3 h) {
    if (lobe->thin) return mirror(wo, h) * (float3)(1.0f, 1.0f, -1.0f);
    float cosine = dot(wo, h), back = inverse(lobe->eta);
    return (cosine * back - refracted_cosine(cosine, lobe->eta)) * h - back * wo;
}

// The density with which facets send `wo` to `wi`, before Fresnel chooses, and the cosine at those facets.
FN float glass_facets(const Glass *lobe, float3 wo, float3 wi, float *cosine) {
    bool refracts = wi.z < 0.0f && !lobe->thin;
    float3 sum = refracts ? wo + lobe->eta * wi : wo + (float3)(wi.xy, fabs(wi.z));
    float3 h = copysign(1.0f, sum.z) * unit(sum);
    *cosine = dot(wo, h);
    if (lobe->alpha.x == 0.0f || !(*cosine > 0.0f)) return 0.0f;
    float stretch = refracts ? ratio(*cosine * square(lobe->eta) * max(-dot(wi, h), 0.0f), dot(sum, sum)) : 0.25f;
    return stretch * ggx_visible(lobe->alpha, wo, h);
}

FN float glass_density(const Glass *lobe, float3 wo, float3 wi) {
    float cosine, facets = glass_facets(lobe, wo, wi, &cosine);
    if (facets == 0.0f) return 0.0f;
    float reflected = largest(glass_reflectance(lobe, cosine));
    return facets * (wi.z < 0.0f ? 1.0f - reflected : reflected);
}

FN float3 glass_evaluate(const Glass *lobe, float3 wo, float3 wi) {
    float cosine, facets = glass_facets(lobe, wo, wi, &cosine);
    if (facets == 0.0f) return splat(0.0f);
    float3 reflected = glass_reflectance(lobe, cosine);
    float3 share = wi.z < 0.0f ? (1.0f - largest(reflected)) * glass_transmittance(lobe) : lobe->weight * reflected;
    return share * (facets * ggx_unshadowed(lobe->alpha, wo, wi));
}

// `choice` decides between reflection and transmission.
FN Scatter glass_sample(const Glass *lobe, float3 wo, float2 u, float choice) {
    bool smooth = lobe->alpha.x == 0.0f;
    float3 h = smooth ? (float3)(0.0f, 0.0f, 1.0f) : ggx_sample(lobe->alpha, wo, u);
    float3 reflected = glass_reflectance(lobe, dot(wo, h));
    bool reflects = choice < largest(reflected);
    float3 wi = reflects ? mirror(wo, h) : lobe->thin && smooth ? -wo : glass_pass(lobe, wo, h);
    if (!smooth) return spread_to(reflects == (wi.z > 0.0f) ? wi : splat(0.0f));
    return sharply_to(wi, reflects ? reflected * ratio(lobe->weight, largest(reflected)) : glass_transmittance(lobe));
}
