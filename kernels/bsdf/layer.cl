// The clear layer of a coated diffuse material. The base forgets where its light came from, so the
// bounces between the two are a geometric series (Weidlich and Wilkie 2007; Jakob et al. 2014).

#if COATED_DIFFUSE

typedef struct {
    // The first of its slices of albedos; NONE where there is no layer.
    uint slice;
    float eta, roughness, thickness;
} Layer;

// The shares of the light at this cosine that reach the base, and that the top reflects.
FN float2 layer_shares(const Scene *scene, const Layer *layer, float cosine) {
    float reflected = fresnel_dielectric(cosine, layer->eta);
    float2 shares = (float2)(1.0f - reflected, reflected);
    if (layer->roughness >= SMOOTH_ROUGHNESS)
        shares = albedo_among(scene, layer->slice, ALBEDO_INDICES, ior_to_depth(layer->eta), cosine, layer->roughness);
    if (layer->thickness > 0.0f) shares.x *= native_exp(-ratio(layer->thickness, max(refracted_cosine(cosine, layer->eta), 1e-6f)));
    return shares;
}

// The share of the base's light that the underside reflects.
FN float layer_internal_reflectance(const Scene *scene, const Layer *layer) {
    return albedo_in(scene, layer->slice + ALBEDO_INDICES, square(ior_to_depth(layer->eta)), layer->roughness).y;
}

#endif
