// The layers of Cycles' Principled BSDF: sheen over a tinted coat, over a base whose non-metals have the exact Fresnel term.
// In each function, `left` is the share of light that gets to the layer.

#if CYCLES_LOBES

FN bool has_cycles_lobes(global const Material *m) { return m->flags & MATERIAL_CYCLES_LOBES; }

// The factor that gives a rough lobe of this albedo its further bounces, each of which is tinted again (Kulla and Conty 2017).
FN float3 with_further_bounces(float albedo, float mean_albedo, float3 tint) {
    return 1.0f + native_divide(tint * mean_albedo, 1.0f - tint * (1.0f - mean_albedo)) * (reciprocal(albedo) - 1.0f);
}

// A mean over the hemisphere, weighted by the cosine, is that of these two cosines in this mix (Gauss).
#define MEAN_COSINES ((float2)(0.355051f, 0.844949f))
#define MEAN_MIX 0.636083f

FN float3 gloss_with_further_bounces(const Scene *scene, float2 albedo, float roughness, float3 tint) {
    float2 mean = mix(albedo_in(scene, ALBEDO_GLOSS, MEAN_COSINES.x, roughness), albedo_in(scene, ALBEDO_GLOSS, MEAN_COSINES.y, roughness), MEAN_MIX);
    return with_further_bounces(albedo.x + albedo.y, mean.x + mean.y, tint);
}

// Adds a non-metal's gloss of this weight to a lobe, and gives what it reflects. `albedo` is the lobe's under Schlick's term.
FN float3 add_exact_gloss(const Scene *scene, Gloss *lobe, float weight, float3 f0, float eta, float cosine, float roughness, float2 albedo) {
    float2 shares = albedo_among(scene, ALBEDO_EXACT_GLOSS, ALBEDO_INDICES, ior_to_depth(eta), cosine, roughness);
    float rise = roughness < SMOOTH_ROUGHNESS ? exact_weight(cosine, eta) : ratio(shares.y, shares.x + shares.y);
    float mean_rise = mix(exact_weight(MEAN_COSINES.x, eta), exact_weight(MEAN_COSINES.y, eta), MEAN_MIX);
    float3 regained = gloss_with_further_bounces(scene, albedo, roughness, mix(f0, 1.0f, mean_rise));
    lobe->f0 += weight * regained * f0;
    lobe->f90 += weight * regained * f0;
    lobe->exact = weight * regained * (1.0f - f0);
    lobe->eta = eta;
    return regained * (albedo.x + albedo.y) * mix(f0, 1.0f, rise);
}

#if COATS
// Gives the share of light that the sheen reflects for each unit of its colour. The fits are MaterialX's, to Zeltner et al.'s tables.
FN float set_up_microflakes(Sheen *sheen, float x) {
    float y = max(sheen->roughness, 0.01f), y2 = y * y;
    sheen->scale = ratio(y * (2.58126f * x + 0.813703f * y), 1.0f + x * (0.310327f * x + 2.60994f * y));
    sheen->shear = ratio(safe_sqrt(1.0f - x) * (y - 1.0f) * y * y2, 2.54053e-5f + x * (1.71228f - 1.71506f * y) + 1.34174f * y2);
    float width = ratio(0.0206607f * y + 1.58491f * y2, 0.0379424f + 1.32227f * y + y2);
    float middle = ratio(-0.193854f * y + y2 * (-1.14885f + y * (1.7932f - 0.95943f * y2)), 0.046391f + y);
    float least = ratio(0.000654023f * y + y2 * (0.119681f * y - 0.0207818f), 1.26264f - 1.92021f * y + y2);
    return saturate(least + ratio(0.398942f, width) * native_exp(-0.5f * square(ratio(x - middle, width))));
}

// Sets up the sheen and the clear coat, and gives the share of light that reaches the base.
FN float add_cycles_coats(const Scene *scene, const Surface *s, Bsdf *b) {
    global const Material *m = s->material;
    if (max_component(m->sheen_color.xyz) > 0.0f) {
        b->sheen.roughness = saturate(scalar_at(scene, m->sheen_roughness, s->uvs));
        b->sheen.color = min(color_at(scene, m->sheen_color, s->uvs), 1.0f) * set_up_microflakes(&b->sheen, b->wo.z);
        b->sheen_pmf = max_component(b->sheen.color);
    }
    float left = 1.0f - b->sheen_pmf;
    if (m->clearcoat.factor > 0.0f) {
        float weight = left * saturate(scalar_at(scene, m->clearcoat, s->uvs));
        float roughness = saturate(scalar_at(scene, m->clearcoat_roughness, s->uvs));
        b->coat_normal = facing_normal(mapped_normal(scene, s, m->clearcoat_normal), s->geometric_normal, b->view);
        b->coat.facets = microfacets(roughness, 0.0f);
        float cosine = dot(b->view, b->coat_normal);
        float2 albedo = gloss_albedo(scene, (float3)(0.0f, 0.0f, cosine), roughness, 0.0f);
        b->coat_pmf = weight * add_exact_gloss(scene, &b->coat, weight, splat(ior_to_f0(m->clearcoat_ior)), m->clearcoat_ior, cosine, roughness, albedo).x;
    }
    return max(left - b->coat_pmf, 0.0f);
}

// What the coat leaves of the base's light: its tint, over the length of the refracted view.
FN float3 coat_tint(const Scene *scene, const Surface *s, const Bsdf *b) {
    global const Material *m = s->material;
    float length = reciprocal(max(refracted_cosine(dot(b->view, b->coat_normal), m->clearcoat_ior), 1e-3f));
    return mix(splat(1.0f), native_exp(length * native_log(max(m->clearcoat_tint.xyz, 1e-12f))), saturate(scalar_at(scene, m->clearcoat, s->uvs)));
}
#endif

#if GLASS
// Gives rough, solid glass its further bounces.
FN void regain_glass(const Scene *scene, Bsdf *b, float roughness) {
    Glass *glass = &b->glass;
    if (glass->thin || is_smooth(glass->facets)) return;
    float mean = mix(glass_albedo(scene, MEAN_COSINES.x, roughness, glass->eta).y, glass_albedo(scene, MEAN_COSINES.y, roughness, glass->eta).y, MEAN_MIX);
    float3 regained = with_further_bounces(glass_albedo(scene, b->wo.z, roughness, glass->eta).y, mean, glass->tint);
    glass->tint *= regained;
    glass->reflection_tint *= regained;
}
#endif

#if PRINCIPLED
// The twin of `add_principled`. `tint` is the coat's.
FN float add_cycles_base(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float3 tint, float left, float anisotropy, float eta) {
    global const Material *m = s->material;
    float roughness = saturate(scalar_at(scene, m->roughness, s->uvs));
    float metal = left * saturate(scalar_at(scene, m->metallic, s->uvs));
    float glass = GLASS ? (left - metal) * saturate(scalar_at(scene, m->transmission, s->uvs)) : 0.0f, opaque = left - metal - glass;
    float3 specular = color_at(scene, m->specular_color, s->uvs);
    float level = min(2.0f * saturate(scalar_at(scene, m->specular, s->uvs)) * ior_to_f0(m->ior), 0.99f), root = safe_sqrt(level);
    float3 f0 = min(level * specular, 1.0f), metal_f0 = base;
#if COATS
    if (m->iridescence.factor > 0.0f) {
        float thickness = m->iridescence_thickness.factor * saturate(texture_at(scene, m->iridescence_thickness.texture, s->uvs).w);
        f0 = thin_film_f0(f0, b->wo.z, m->iridescence_ior, thickness);
        metal_f0 = thin_film_f0(base, b->wo.z, m->iridescence_ior, thickness);
    }
#endif
    float cosine_squared = max(square(dot(b->normal, s->normal)), 0.1f), bumps = min(0.125f * (reciprocal(cosine_squared) - 1.0f), 1.0f);
    b->smooth_normal = s->normal, b->bumps = bumps > 1e-6f ? bumps : 0.0f;
    b->gloss.facets = microfacets(roughness, anisotropy);
    float2 albedo = gloss_albedo(scene, b->wo, roughness, anisotropy);

    // At a cosine of 1/7 a metal reflects Schlick's term times the specular colour (Kutz et al. 2021).
    float3 dip = mix(metal_f0, 1.0f, schlick_weight(1.0f / 7.0f)) * (1.0f - min(specular, 1.0f)) * ratio(49.0f / 6.0f, schlick_weight(1.0f / 7.0f));
    float3 regained = metal * gloss_with_further_bounces(scene, albedo, roughness, max(mix(metal_f0, 1.0f, 1.0f / 21.0f) - dip * (1.0f / 126.0f), 0.0f));
    b->gloss.f0 = regained * metal_f0, b->gloss.f90 = regained, b->gloss.dip = regained * dip;

    float3 shine = add_exact_gloss(scene, &b->gloss, opaque, f0, ratio(1.0f + root, 1.0f - root), b->wo.z, roughness, albedo);
    b->albedo = regained * (metal_f0 * albedo.x + albedo.y) + opaque * shine;
    b->gloss_pmf = max_component(b->albedo);
    b->albedo = tint * (b->albedo + glass * base);
    b->gloss.f0 *= tint, b->gloss.f90 *= tint, b->gloss.dip *= tint, b->gloss.exact *= tint;
#if GLASS
    // Each of a solid's two faces takes the root of its colour.
    add_glass(scene, s, b, glass, m->flags & MATERIAL_BOUNDS_MEDIUM ? native_sqrt(base) : base, roughness, (float4)(specular, 1.0f), eta);
    if (!b->glass.thin) b->glass.weight = glass;
    regain_glass(scene, b, roughness);
    b->glass.tint *= tint, b->glass.reflection_tint *= tint;
#endif
    return opaque * max(1.0f - max_component(shine), 0.0f);
}
#endif

// Makes a conductor Cycles' Glossy BSDF, and a dielectric its Glass BSDF.
FN void regain_classic(const Scene *scene, const Surface *s, Bsdf *b, float roughness, float anisotropy) {
    if (BECKMANN && s->material->flags & MATERIAL_BECKMANN) return;
    b->gloss.f0 *= gloss_with_further_bounces(scene, gloss_albedo(scene, b->wo, roughness, anisotropy), roughness, gloss_reflectance(&b->gloss, 2.0f / 3.0f));
#if GLASS
    if (s->material->flags & MATERIAL_DIELECTRIC) regain_glass(scene, b, roughness);
#endif
}

#endif
