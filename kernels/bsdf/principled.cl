// glTF's base: metal, or glass or diffuse under a specular layer. It keeps the light that its facets would lose.

#if SPECULAR

// Adds a gloss of this weight to a lobe, with the light that its facets would lose, and gives what it reflects.
FN float3 add_gloss(Gloss *lobe, float weight, float3 f0, float f90, float2 albedo) {
    float3 regained = 1.0f + f0 * (reciprocal(albedo.x + albedo.y) - 1.0f);
    lobe->f0 += weight * regained * f0;
    lobe->f90 += weight * regained * f90;
    return regained * (f0 * albedo.x + f90 * albedo.y);
}

#if GLASS && PRINCIPLED
// `specular` is glTF's colour and strength. `eta` counts only for a solid.
FN void add_glass(const Scene *scene, const Surface *s, Bsdf *b, float weight, float3 tint, float roughness, float4 specular, float eta) {
    Glass *glass = &b->glass;
    bool thin = !(s->material->flags & MATERIAL_BOUNDS_MEDIUM);
    // Between equal indices there is no interface, rough or not.
    bool vanishes = !thin && fabs(eta - 1.0f) < 1e-3f;
    *glass = clear_glass(microfacets(vanishes ? 0.0f : roughness, 0.0f), thin ? s->material->ior : eta, thin);
    glass->specular = specular.w;
    glass->specular_color = specular.xyz;
    glass->tint = vanishes ? splat(1.0f) : tint;
    glass->weight = weight;
    b->glass_pmf = weight * max(max_component(glass->tint), 0.25f);
    if (weight == 0.0f || is_smooth(glass->facets)) return;
    if (thin) {
        float2 albedo = gloss_albedo(scene, b->wo, roughness, 0.0f);
        glass->weight *= reciprocal(albedo.x + albedo.y);
    } else {
        float2 albedo = glass_albedo(scene, b->wo.z, roughness, eta);
        glass->weight *= reciprocal(mix(albedo.x, albedo.y, specular.w * saturate(max_component(specular.xyz))));
    }
}
#endif

#if PRINCIPLED
// `left` is the share of light that gets to it. Gives the share that gets on to the diffuse lobes.
FN float add_principled(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float left, float anisotropy, float eta) {
    global const Material *m = s->material;
    float metallic = saturate(scalar_at(scene, m->metallic, s->uvs));
    float roughness = saturate(scalar_at(scene, m->roughness, s->uvs));
    float transmission = GLASS ? saturate(scalar_at(scene, m->transmission, s->uvs)) : 0.0f;
    float4 specular = (float4)(color_at(scene, m->specular_color, s->uvs), saturate(scalar_at(scene, m->specular, s->uvs)));
    float3 f0 = min(ior_to_f0(m->ior) * specular.xyz, 1.0f), metal_f0 = base;
    if (m->flags & MATERIAL_GLOSSINESS) {
        roughness = 1.0f - roughness;
        f0 = min(specular.xyz, 1.0f);
    }
#if COATS
    if (m->iridescence.factor > 0.0f) {
        float share = saturate(scalar_at(scene, m->iridescence, s->uvs));
        float depth = texture_at(scene, m->iridescence_thickness.texture, s->uvs).w;
        float thickness = mix(m->iridescence_least_thickness, m->iridescence_thickness.factor, saturate(depth));
        // The specular strength scales what lies under the film, and not the film.
        f0 *= specular.w;
        specular.w = mix(specular.w, 1.0f, share);
        f0 = mix(f0, thin_film_f0(f0, b->wo.z, m->iridescence_ior, thickness), share) * reciprocal(max(specular.w, 1e-6f));
        metal_f0 = mix(base, thin_film_f0(base, b->wo.z, m->iridescence_ior, thickness), share);
        specular.xyz = f0 * reciprocal(max(ior_to_f0(m->ior), LEAST_F0));
    }
#endif

    float metal = left * metallic, opaque = (left - metal) * (1.0f - transmission);
    b->gloss.facets = microfacets(roughness, anisotropy);
    float2 albedo = (float2)(1.0f, 0.0f);
    if (metal > 0.0f || opaque * specular.w > 0.0f) albedo = gloss_albedo(scene, b->wo, roughness, anisotropy);
    float3 metal_albedo = add_gloss(&b->gloss, metal, metal_f0, 1.0f, albedo);
    float3 shine = add_gloss(&b->gloss, opaque, specular.w * f0, specular.w, albedo);
    b->gloss_pmf = max_component(metal * metal_albedo + opaque * shine);
    b->albedo = metal * metal_albedo + opaque * shine + (left - metal - opaque) * base;
#if GLASS
    add_glass(scene, s, b, (left - metal) * transmission, base, roughness, specular, eta);
#endif
    return opaque * max(1.0f - max_component(shine), 0.0f);
}
#endif

#endif
