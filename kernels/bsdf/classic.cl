// The bases that Mitsuba and pbrt have: a conductor, a dielectric and a coated diffuse.
// In each, `left` is the share of light that gets to it.

// As in those renderers, its shading normal is not bent towards the viewer, and what that sends into the surface is lost.
FN bool is_opaque_classic(global const Material *m) {
    return (CONDUCTORS || COATED_DIFFUSE) && m->flags & (MATERIAL_CONDUCTOR | MATERIAL_COATED_DIFFUSE);
}

// Nor is that of a solid with an outer index of its own, whose shading normal alone says which side light is on.
FN bool is_classic_interface(global const Material *m) {
#if DIELECTRICS && (SMOOTH || ALL_TEXTURES)
    return m->flags & MATERIAL_DIELECTRIC && m->flags & MATERIAL_BOUNDS_MEDIUM && m->outer_ior > 0.0f;
#else
    return false;
#endif
}

// Whether light along `direction` comes through the true surface.
FN bool crosses_surface(const Surface *s, const Bsdf *b, float3 direction) {
    bool is_hair = HAIR && s->material->flags & MATERIAL_HAIR;
    return is_hair || is_classic_interface(s->material) ? dot(direction, s->geometric_normal) < 0.0f : bsdf_crosses(b, direction);
}

#if CLASSIC

// Its square must fit a float twice over.
#define MOST_INDEX 1e4f

FN Microfacets classic_microfacets(global const Material *m, float roughness, float anisotropy) {
    Microfacets facets = microfacets(roughness, anisotropy);
    facets.beckmann = m->flags & MATERIAL_BECKMANN;
    facets.separable = m->flags & MATERIAL_SEPARABLE_MASKING;
    return facets;
}

#if CONDUCTORS
FN void add_conductor(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float left) {
    b->gloss.fresnel = FRESNEL_CONDUCTOR;
    b->gloss.f0 = left * base;
    b->gloss.eta = min(color_at(scene, s->material->eta, s->uvs), MOST_INDEX);
    b->gloss.k = min(color_at(scene, s->material->k, s->uvs), MOST_INDEX);
    b->albedo = gloss_reflectance(&b->gloss, b->wo.z);
    b->gloss_pmf = max(max_component(b->albedo), 0.01f * max_component(b->gloss.f0));
}
#endif

#if DIELECTRICS
FN void add_dielectric(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float left, float eta) {
    global const Material *m = s->material;
    bool thin = !(m->flags & MATERIAL_BOUNDS_MEDIUM);
    bool is_outside = s->front != (is_classic_interface(m) && dot(b->view, b->normal) < 0.0f);
    if (m->outer_ior > 0.0f) eta = is_outside ? ratio(m->ior, m->outer_ior) : ratio(m->outer_ior, m->ior);
    // Between equal indices there is no interface to be rough.
    if (!thin && fabs(eta - 1.0f) < 1e-3f) b->gloss.facets.alpha = 0.0f;
    b->glass = clear_glass(b->gloss.facets, thin ? m->ior : eta, thin);
    b->glass.two_faces = thin;
    b->glass.weight = b->glass_pmf = left;
    b->glass.tint = base;
    b->glass.reflection_tint = min(color_at(scene, m->specular_color, s->uvs), 1.0f);
    b->albedo = left * base;
}
#endif

#if COATED_DIFFUSE
FN void add_coated_diffuse(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float left) {
    global const Material *m = s->material;
    Microfacets facets = b->gloss.facets;
    Layer layer = {BECKMANN && facets.beckmann ? ALBEDO_BECKMANN_LAYER : ALBEDO_GGX_LAYER, m->ior,
                   safe_sqrt(0.5f * (facets.alpha.x + facets.alpha.y)), m->layer_thickness};
    float2 shares = layer_shares(scene, &layer, b->wo.z);
    float returned = m->internal_scattering * layer_internal_reflectance(scene, &layer);
    float3 series = 1.0f - returned * (m->flags & MATERIAL_NONLINEAR ? base : splat(1.0f));
    b->layer = layer;
    b->normal = b->frame.z;
    b->diffuse = native_divide(base, series) * ratio(left * shares.x, square(layer.eta));
    b->gloss.fresnel = FRESNEL_DIELECTRIC;
    b->gloss.eta = layer.eta;
    b->gloss.f0 = left * min(color_at(scene, m->specular_color, s->uvs), 1.0f);
    b->gloss_pmf = shares.y * max_component(b->gloss.f0);
    b->albedo = shares.y * b->gloss.f0;
}
#endif

// Says whether the material has one of them.
FN bool add_classic(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float left, float anisotropy, float eta) {
    global const Material *m = s->material;
    if (!(m->flags & (MATERIAL_CONDUCTOR | MATERIAL_DIELECTRIC | MATERIAL_COATED_DIFFUSE))) return false;
    float roughness = saturate(scalar_at(scene, m->roughness, s->uvs));
    b->gloss.facets = classic_microfacets(m, m->flags & MATERIAL_GLOSSINESS ? 1.0f - roughness : roughness, anisotropy);
#if CONDUCTORS
    if (m->flags & MATERIAL_CONDUCTOR) add_conductor(scene, s, b, base, left);
#endif
#if DIELECTRICS
    if (m->flags & MATERIAL_DIELECTRIC) add_dielectric(scene, s, b, base, left, eta);
#endif
#if COATED_DIFFUSE
    if (m->flags & MATERIAL_COATED_DIFFUSE) add_coated_diffuse(scene, s, b, base, left);
#endif
#if CYCLES_LOBES
    if (has_cycles_lobes(m) && !(m->flags & MATERIAL_COATED_DIFFUSE)) regain_classic(scene, s, b, roughness, anisotropy);
#endif
    return true;
}

#endif
