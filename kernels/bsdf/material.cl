// Turns a material's parameters into lobes, from the top layer down. Each layer hands on what it
// does not reflect, so no material gains energy.

// What a clear coat reflects head on.
#define COAT_F0 0.04f

// The smooth normal, bent by a normal map whose scale is `map.factor`.
FN float3 mapped_normal(const Scene *scene, const Surface *s, Scalar map) {
#if TEXTURES
    if (map.texture != NONE) {
        float3 m = 2.0f * texture_at(scene, map.texture, s->uvs).xyz - 1.0f;
        float3 x = unit_of_any(s->tangent - dot(s->tangent, s->normal) * s->normal);
        float3 y = cross(s->normal, x);
        y *= copysign(1.0f, dot(y, s->bitangent));
        float3 bent = unit((s->front ? map.factor : -map.factor) * (m.x * x + m.y * y) + max(m.z, 1e-3f) * s->normal);
        // A triangle without an area in UV space has no tangent.
        if (dot(bent, bent) > 0.5f) return bent;
    }
#endif
    return s->normal;
}

// The nearest normal that faces the viewer and mirrors the view to above the true surface
// (Keller et al. 2017, "The Iray light transport simulation and rendering system").
FN float3 facing_normal(float3 normal, float3 geometric_normal, float3 view) {
#if SMOOTH || TEXTURES
    float3 reflected = reflect(view, normal);
    float lack = min(0.01f, 0.5f * dot(view, geometric_normal)) - dot(reflected, geometric_normal);
    if (lack > 0.0f || dot(view, normal) <= 0.0f) return unit(view + unit(reflected + max(lack, 0.0f) * geometric_normal));
#endif
    return normal;
}

#if SPECULAR

// Adds a gloss of this weight to a lobe, with the light that its facets would lose, and gives what it reflects.
FN float3 add_gloss(Gloss *lobe, float weight, float3 f0, float f90, float2 albedo) {
    float3 regained = 1.0f + f0 * (reciprocal(albedo.x + albedo.y) - 1.0f);
    lobe->f0 += weight * regained * f0;
    lobe->f90 += weight * regained * f90;
    return regained * (f0 * albedo.x + f90 * albedo.y);
}

#if COATS
// Turns the axes along the grain, and gives its strength.
FN float align_anisotropy(const Scene *scene, const Surface *s, Frame *frame) {
    Scalar anisotropy = s->material->anisotropy;
    if (anisotropy.factor == 0.0f) return 0.0f;
    float3 anisotropy_direction = (float3)(1.0f, 0.5f, 1.0f);
    if (anisotropy.texture != NONE) anisotropy_direction = texture_at(scene, anisotropy.texture, s->uvs).xyz;
    float2 d = 2.0f * anisotropy_direction.xy - 1.0f, turn = s->material->anisotropy_direction;
    float3 x = unit_of_any(s->tangent - dot(s->tangent, frame->z) * frame->z);
    if (!(dot(x, x) > 0.5f)) x = frame->x;
    float3 y = cross(frame->z, x);
    y *= copysign(1.0f, dot(y, s->bitangent));
    x = unit((turn.x * d.x - turn.y * d.y) * x + (turn.y * d.x + turn.x * d.y) * y);
    if (!(dot(x, x) > 0.5f)) return 0.0f;
    frame->x = x;
    frame->y = cross(frame->z, x);
    return saturate(anisotropy.factor * anisotropy_direction.z);
}

// Sets up the clear coat and the sheen, and gives the share of light that reaches the base.
FN float add_coats(const Scene *scene, const Surface *s, Bsdf *b) {
    global const Material *m = s->material;
    float left = 1.0f;
    b->coat_pmf = b->sheen_pmf = 0.0f;
    b->coat.alpha = 0.0f;
    b->coat.f0 = b->coat.f90 = b->sheen.color = 0.0f;
    b->coat_normal = b->frame.z;
    b->sheen.roughness = 1.0f;
    if (m->clearcoat.factor > 0.0f) {
        float weight = saturate(scalar_at(scene, m->clearcoat, s->uvs));
        float roughness = saturate(scalar_at(scene, m->clearcoat_roughness, s->uvs));
        b->coat_normal = facing_normal(mapped_normal(scene, s, m->clearcoat_normal), s->geometric_normal, b->view);
        b->coat.alpha = ggx_alpha(roughness, 0.0f);
        float2 albedo = gloss_albedo(scene, (float3)(0.0f, 0.0f, dot(b->view, b->coat_normal)), roughness, 0.0f);
        b->coat_pmf = weight * add_gloss(&b->coat, weight, splat(COAT_F0), 1.0f, albedo).x;
        left -= b->coat_pmf;
    }
    if (max_component(m->sheen_color.xyz) > 0.0f) {
        b->sheen.roughness = saturate(scalar_at(scene, m->sheen_roughness, s->uvs));
        float albedo = sheen_albedo(scene, b->wo.z, b->sheen.roughness);
        b->sheen.color = min(color_at(scene, m->sheen_color, s->uvs), 1.0f) * ratio(left, max(albedo, 1.0f));
        b->sheen_pmf = max_component(b->sheen.color) * albedo;
        left -= b->sheen_pmf;
    }
    return max(left, 0.0f);
}
#endif

#if GLASS
// `specular` is glTF's colour and strength. `eta` counts only for a solid.
FN void add_glass(const Scene *scene, const Surface *s, Bsdf *b, float weight, float3 tint, float roughness, float4 specular, float eta) {
    Glass *glass = &b->glass;
    glass->thin = !(s->material->flags & MATERIAL_BOUNDS_MEDIUM);
    glass->eta = glass->thin ? s->material->ior : eta;
    // Between equal indices there is no interface, rough or not.
    bool vanishes = !glass->thin && fabs(eta - 1.0f) < 1e-3f;
    glass->alpha = ggx_alpha(vanishes ? 0.0f : roughness, 0.0f);
    glass->specular = specular.w;
    glass->specular_color = specular.xyz;
    glass->tint = vanishes ? splat(1.0f) : tint;
    glass->weight = weight;
    b->glass_pmf = weight * max(max_component(glass->tint), 0.25f);
    if (weight == 0.0f || glass->alpha.x == 0.0f) return;
    if (glass->thin) {
        float2 albedo = gloss_albedo(scene, b->wo, roughness, 0.0f);
        glass->weight *= reciprocal(albedo.x + albedo.y);
    } else {
        float2 albedo = glass_albedo(scene, b->wo.z, roughness, eta);
        glass->weight *= reciprocal(mix(albedo.x, albedo.y, specular.w * saturate(max_component(specular.xyz))));
    }
}
#endif

// Makes the lobes' shares, which begin as their albedos, add up to 1.
FN void normalize_lobe_pmf(Bsdf *b) {
    float sum = b->diffuse_pmf + b->gloss_pmf;
#if GLASS
    sum += b->glass_pmf;
#endif
#if COATS
    sum += b->sheen_pmf + b->coat_pmf;
#endif
    float scale = sum > 1e-20f ? reciprocal(sum) : 0.0f;
    b->diffuse_pmf *= scale;
    b->gloss_pmf *= scale;
#if GLASS
    b->glass_pmf *= scale;
#endif
#if COATS
    b->sheen_pmf *= scale;
    b->coat_pmf *= scale;
#endif
}

FN void add_layers(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float eta) {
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

    b->frame = frame_from_normal(facing_normal(b->normal, s->geometric_normal, b->view));
    float anisotropy = 0.0f, left = 1.0f;
#if COATS
    anisotropy = align_anisotropy(scene, s, &b->frame);
#endif
    b->wo = frame_to_local(b->frame, b->view);
    b->wo.z = max(b->wo.z, 1e-6f);
#if COATS
    left = add_coats(scene, s, b);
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
    b->gloss.alpha = ggx_alpha(roughness, anisotropy);
    b->gloss.f0 = b->gloss.f90 = 0.0f;
    float2 albedo = (float2)(1.0f, 0.0f);
    if (metal > 0.0f || opaque * specular.w > 0.0f) albedo = gloss_albedo(scene, b->wo, roughness, anisotropy);
    float3 metal_albedo = add_gloss(&b->gloss, metal, metal_f0, 1.0f, albedo);
    float3 shine = add_gloss(&b->gloss, opaque, specular.w * f0, specular.w, albedo);
    b->diffuse = base * (opaque * max(1.0f - max_component(shine), 0.0f));
    b->diffuse_pmf = max_component(b->diffuse);
    b->gloss_pmf = max_component(metal * metal_albedo + opaque * shine);
    b->albedo = min(b->diffuse + metal * metal_albedo + opaque * shine + (left - metal - opaque) * base + (1.0f - left), 1.0f);
#if GLASS
    add_glass(scene, s, b, (left - metal) * transmission, base, roughness, specular, eta);
    // One plane parts reflection from transmission for all lobes.
    if (b->glass_pmf > 0.0f) b->normal = b->frame.z;
#endif
    normalize_lobe_pmf(b);
}

#endif

// The share of a material's emission that gets through its clear coat, at this cosine.
FN float coat_transmittance(const Scene *scene, global const Material *m, float4 uvs, float cosine) {
    if (!COATS || m->clearcoat.factor == 0.0f) return 1.0f;
    return 1.0f - saturate(scalar_at(scene, m->clearcoat, uvs)) * mix(COAT_F0, 1.0f, schlick_weight(fabs(cosine)));
}

FN float3 base_color_at(const Scene *scene, const Surface *s) {
    return min(color_at(scene, s->material->base_color, s->uvs) * s->color.xyz, 1.0f);
}

// `eta` is the index behind the surface of a solid over the index in front.
FN Bsdf bsdf_at(const Scene *scene, const Surface *s, float3 view, float eta) {
    Bsdf b;
    b.view = view;
    b.normal = mapped_normal(scene, s, s->material->normal);
    b.albedo = b.diffuse = base_color_at(scene, s);
#if SPECULAR
    add_layers(scene, s, &b, b.diffuse, eta);
#endif
    return b;
}
