// Tables of how much each lobe scatters in all. They tell a layer what is left for those under it,
// and give rough lobes back what their facets shadow (Turquin 2019, "Practical multiple scattering
// compensation for microfacet models").
//
// Each is a stack of slices over the square root of the view's cosine and the roughness.

#if SPECULAR

// The glass slices reach this relative index, and its inverse.
#define MAX_TABULATED_IOR 3.0f

FN float2 albedo_in(const Scene *scene, uint slice, float cosine, float roughness) {
    float2 at = (float2)(safe_sqrt(saturate(cosine)), saturate(roughness)) * (ALBEDO_SIDE - 1);
    uint2 i = min(convert_uint2(at), (uint)(ALBEDO_SIDE - 2));
    float2 f = at - convert_float2(i);
    global const float2 *p = scene->albedos + (slice * ALBEDO_SIDE + i.y) * ALBEDO_SIDE + i.x;
    return mix(mix(p[0], p[1], f.x), mix(p[ALBEDO_SIDE], p[ALBEDO_SIDE + 1], f.x), f.y);
}

// Between the slices of a stack of `count`, at `depth` from 0 to 1.
FN float2 albedo_among(const Scene *scene, uint first, uint count, float depth, float cosine, float roughness) {
    float at = saturate(depth) * (count - 1);
    uint i = min((uint)at, count - 2);
    return mix(albedo_in(scene, first + i, cosine, roughness), albedo_in(scene, first + i + 1, cosine, roughness), at - i);
}

// What a gloss lobe reflects for each unit of `f0`, and of `f90`.
FN float2 gloss_albedo(const Scene *scene, float3 wo, float roughness, float anisotropy) {
#if COATS
    if (anisotropy > 0.0f) {
        // The view's bearing, from along the tangent to across it.
        float at = saturate(2.0f * atan2pi(fabs(wo.y), fabs(wo.x))) * (ALBEDO_BEARINGS - 1);
        uint i = min((uint)at, (uint)(ALBEDO_BEARINGS - 2));
        uint first = ALBEDO_BRUSHED + i * ALBEDO_STRENGTHS;
        return mix(albedo_among(scene, first, ALBEDO_STRENGTHS, anisotropy, wo.z, roughness),
                   albedo_among(scene, first + ALBEDO_STRENGTHS, ALBEDO_STRENGTHS, anisotropy, wo.z, roughness), at - i);
    }
#endif
    if (roughness < SMOOTH_ROUGHNESS) return (float2)(1.0f - schlick_weight(wo.z), schlick_weight(wo.z));
    return albedo_in(scene, ALBEDO_GLOSS, wo.z, roughness);
}

// Where a relative index of at least 1 lies in a stack.
FN float ior_to_depth(float eta) { return safe_sqrt(ratio(eta - 1.0f, MAX_TABULATED_IOR - 1.0f)); }

// The share of light that rough glass scatters, with no specular reflection and with all of it.
FN float2 glass_albedo(const Scene *scene, float cosine, float roughness, float eta) {
    float depth = ior_to_depth(max(eta, reciprocal(eta)));
    return albedo_among(scene, ALBEDO_GLASS + (eta < 1.0f ? ALBEDO_INDICES : 0), ALBEDO_INDICES, depth, cosine, roughness);
}

FN float sheen_albedo(const Scene *scene, float cosine, float roughness) {
    return albedo_in(scene, ALBEDO_SHEEN, cosine, roughness).x;
}

// The shares that one facet of an interface lets through and reflects, less what the others hide.
FN float2 interface_sample(Microfacets facets, float eta, float3 wo, float3 h) {
    Glass glass = clear_glass(facets, eta, false);
    float3 back = reflect(wo, h), through = glass_transmit(&glass, wo, h);
    float share = fresnel_dielectric(dot(wo, h), eta);
    return (float2)(share < 1.0f && through.z < 0.0f ? (1.0f - share) * microfacet_g2_over_g1(facets, wo, through) : 0.0f,
                    back.z > 0.0f ? share * microfacet_g2_over_g1(facets, wo, back) : 0.0f);
}

#if COATED_DIFFUSE
// The last slice has the index in place of the cosine, and is the mean over all light from below.
FN float2 layer_sample(uint slice, float cosine, float roughness, float3 u) {
    const uint strata = 16;
    Microfacets facets = microfacets(max(roughness, 1.01f * SMOOTH_ROUGHNESS), 0.0f);
    facets.beckmann = slice >= ALBEDO_BECKMANN_LAYER;
    facets.separable = true;
    uint index = slice - (facets.beckmann ? ALBEDO_BECKMANN_LAYER : ALBEDO_GGX_LAYER);
    bool below = index == ALBEDO_INDICES;
    float depth = below ? safe_sqrt(cosine) : (float)index / (ALBEDO_INDICES - 1);
    float eta = 1.0f + (MAX_TABULATED_IOR - 1.0f) * max(square(depth), 1e-3f);
    float2 sum = 0.0f;
    for (uint i = 0; i < (below ? strata : 1); i++) {
        float c = below ? safe_sqrt((i + u.z) / strata) : cosine;
        float3 wo = (float3)(safe_sqrt(1.0f - c * c), 0.0f, c);
        float3 h = microfacet_sample(facets, wo, (float2)(1.0f - u.x * u.x, u.y));
        sum += 2.0f * u.x * interface_sample(facets, below ? reciprocal(eta) : eta, wo, h);
    }
    return below ? sum / strata : sum;
}
#endif

// One sample of one entry.
FN float2 albedo_sample(uint slice, float cosine, float roughness, float3 u) {
#if COATED_DIFFUSE
    if (slice >= ALBEDO_GGX_LAYER && slice < ALBEDO_EXACT_GLOSS) return layer_sample(slice, cosine, roughness, u);
#endif
    float anisotropy = 0.0f, bearing = 0.0f;
    if (slice >= ALBEDO_BRUSHED && slice < ALBEDO_GLASS) {
        anisotropy = (float)((slice - ALBEDO_BRUSHED) % ALBEDO_STRENGTHS) / (ALBEDO_STRENGTHS - 1);
        bearing = 0.25f * (float)((slice - ALBEDO_BRUSHED) / ALBEDO_STRENGTHS) / (ALBEDO_BEARINGS - 1);
    }
    float3 wo = (float3)(safe_sqrt(1.0f - cosine * cosine) * on_circle(bearing), cosine);
    if (slice == ALBEDO_SHEEN) {
        // Sheen gathers at the horizon, so the samples do too.
        Sheen sheen = {splat(1.0f), roughness, 0.0f, 0.0f};
        float3 wi = sample_spherical_cap((float2)(1.0f - u.x * u.x, u.y), 1.0f);
        return (float2)(sheen_evaluate(&sheen, wo, wi).x * 4.0f * PI * u.x, 0.0f);
    }
    // The facets that lose light are the few steep ones, at the far end of u.x.
    float weight = 2.0f * u.x;
    Microfacets facets = microfacets(max(roughness, 1.01f * SMOOTH_ROUGHNESS), anisotropy);
    float3 h = microfacet_sample(facets, wo, (float2)(1.0f - u.x * u.x, u.y));
    float3 back = reflect(wo, h);
    float reflected = back.z > 0.0f ? weight * microfacet_g2_over_g1(facets, wo, back) : 0.0f;
    if (slice < ALBEDO_GLASS) return reflected * (float2)(1.0f - schlick_weight(dot(wo, h)), schlick_weight(dot(wo, h)));
    if (CYCLES_LOBES && slice >= ALBEDO_EXACT_GLOSS) {
        float share = exact_weight(dot(wo, h), 1.0f + (MAX_TABULATED_IOR - 1.0f) * square((float)(slice - ALBEDO_EXACT_GLOSS) / (ALBEDO_INDICES - 1)));
        return reflected * (float2)(1.0f - share, share);
    }

    uint index = slice - ALBEDO_GLASS;
    float eta = 1.002f + (MAX_TABULATED_IOR - 1.0f) * square((float)(index % ALBEDO_INDICES) / (ALBEDO_INDICES - 1));
    Glass glass = clear_glass(facets, index < ALBEDO_INDICES ? eta : reciprocal(eta), false);
    float share = fresnel_dielectric(dot(wo, h), glass.eta);
    if (share >= 1.0f) return (float2)(reflected);
    float3 through = glass_transmit(&glass, wo, h);
    float passed = through.z < 0.0f ? weight * microfacet_g2_over_g1(facets, wo, through) : 0.0f;
    return (float2)(passed, mix(passed, reflected, share));
}

// Fills the slices from `first_slice` on, one entry for each work-item, from a Fibonacci lattice.
kernel void tabulate_albedos(global float2 *albedos, uint first_slice) {
    const uint points = 233, stride = 144, third_stride = 62;
    uint entry = first_slice * ALBEDO_SIDE * ALBEDO_SIDE + (uint)get_global_id(0);
    float cosine = max(square((float)(entry % ALBEDO_SIDE) / (ALBEDO_SIDE - 1)), 1e-4f);
    float roughness = (float)(entry / ALBEDO_SIDE % ALBEDO_SIDE) / (ALBEDO_SIDE - 1);
    float2 sum = 0.0f;
    for (uint i = 0; i < points; i++) {
        float3 u = ((float3)((float)i, (float)(i * stride % points), (float)(i * third_stride % points)) + 0.5f) / points;
        sum += albedo_sample(entry / (ALBEDO_SIDE * ALBEDO_SIDE), cosine, roughness, u);
    }
    albedos[entry] = sum / points;
}

#endif
