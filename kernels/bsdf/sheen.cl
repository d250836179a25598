// The sheen of cloth: Estevez and Kulla's distribution (2017) with Neubelt and Pettineo's visibility (2013).

typedef struct {
    float3 color;
    float roughness;
    // Above 0 it is Cycles' instead, a linearly transformed cosine (Zeltner et al. 2022), with this scale and this shear.
    float scale, shear;
} Sheen;

// Any narrower, and the lobe is a spike on the horizon.
#define LEAST_SHEEN_ROUGHNESS 0.1f

FN float sheen_pdf(float3 wi) { return wi.z > 0.0f ? 0.5f * INV_PI : 0.0f; }

FN float3 sheen_evaluate(const Sheen *lobe, float3 wo, float3 wi) {
    if (wi.z <= 0.0f) return splat(0.0f);
    if (CYCLES_LOBES && lobe->scale > 0.0f) {
        float3 w = (float3)(lobe->scale * wi.xy + wo.xy * (lobe->shear * wi.z * native_rsqrt(max(dot(wo.xy, wo.xy), 1e-12f))), wi.z);
        return lobe->color * (wi.z * INV_PI * square(ratio(lobe->scale, dot(w, w))));
    }
    float power = reciprocal(square(max(lobe->roughness, LEAST_SHEEN_ROUGHNESS)));
    float sine_squared = max(1.0f - square(unit(wo + wi).z), 1e-12f);
    float fibres = (2.0f + power) * native_exp2(0.5f * power * native_log2(sine_squared)) * (0.5f * INV_PI);
    return lobe->color * ratio(fibres * wi.z, 4.0f * (wo.z + wi.z - wo.z * wi.z));
}

FN BsdfSample sheen_sample(float2 u) { return non_delta_sample(sample_spherical_cap(u, 1.0f)); }
