// Turns a material's parameters into lobes, from the top layer down. Each layer hands on what it
// does not reflect, so no material gains energy.

// What a clear coat reflects head on.
#define COAT_F0 0.04f

#if SPECULAR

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
    b->coat = no_gloss();
    b->sheen.color = 0.0f;
    b->coat_normal = b->frame.z;
    b->sheen.roughness = 1.0f;
    b->sheen.scale = b->sheen.shear = 0.0f;
#if CYCLES_LOBES
    if (has_cycles_lobes(m)) return add_cycles_coats(scene, s, b);
#endif
    if (m->clearcoat.factor > 0.0f) {
        float weight = saturate(scalar_at(scene, m->clearcoat, s->uvs));
        float roughness = saturate(scalar_at(scene, m->clearcoat_roughness, s->uvs));
        b->coat_normal = facing_normal(mapped_normal(scene, s, m->clearcoat_normal), s->geometric_normal, b->view);
        b->coat.facets = microfacets(roughness, 0.0f);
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

// Shares out the light that gets to them.
FN void add_diffuse_lobes(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float left) {
    b->diffuse = base * left;
#if OREN_NAYAR
    b->oren_nayar = oren_nayar_weights(scalar_at(scene, s->material->diffuse_roughness, s->uvs));
#endif
#if DIFFUSE_TRANSMISSION
    float share = saturate(scalar_at(scene, s->material->diffuse_transmission, s->uvs));
    b->diffuse *= 1.0f - share;
    b->translucent = left * share * min(color_at(scene, s->material->diffuse_transmission_color, s->uvs), 1.0f);
    b->translucent_pmf = max_component(b->translucent);
    b->albedo += b->translucent;
    left *= 1.0f - share;
#endif
#if SUBSURFACE
    // From inside an object, or behind an open one, there is no surface to go under.
    float under = s->front ? saturate(scalar_at(scene, s->material->subsurface, s->uvs)) : 0.0f;
    b->subsurface = left * under;
    b->subsurface_pmf = b->subsurface * max_component(base);
    b->albedo += b->diffuse * under;
    b->diffuse *= 1.0f - under;
#endif
}

// Leaves a BSDF that scatters nothing.
FN void clear_base(Bsdf *b) {
    b->albedo = b->diffuse = 0.0f;
    b->gloss = no_gloss();
    b->gloss_pmf = 0.0f;
#if OREN_NAYAR
    b->oren_nayar = oren_nayar_weights(0.0f);
#endif
#if CYCLES_LOBES
    b->smooth_normal = b->bumps = 0.0f;
#endif
#if COATED_DIFFUSE
    Layer none = {NONE, 1.0f, 0.0f, 0.0f};
    b->layer = none;
#endif
#if DIFFUSE_TRANSMISSION
    b->translucent = b->translucent_pmf = 0.0f;
#endif
#if GLASS
    b->glass = clear_glass(b->gloss.facets, 1.0f, false);
    b->glass_pmf = 0.0f;
#endif
#if SUBSURFACE
    b->subsurface = b->subsurface_pmf = 0.0f;
#endif
#if HAIR
    b->is_hair = false;
#endif
}

// Lambert's lobe and no other.
FN Bsdf white_lambert(float3 view, float3 normal) {
    Bsdf b = {.view = view, .normal = normal, .frame = frame_from_normal(normal), .wo = (float3)(0.0f, 0.0f, 1.0f)};
    clear_base(&b);
    b.albedo = b.diffuse = b.diffuse_pmf = 1.0f;
    return b;
}

#if HAIR
// Melanin's absorption is d'Eon et al.'s (2011). On a mesh or a sphere the fibre runs along U.
FN Bsdf hair_at(const Scene *scene, const Surface *s, float3 view, float3 color) {
    global const Material *m = s->material;
    Bsdf b = white_lambert(view, s->geometric_normal);
    float3 x = unit_of_any(s->tangent);
    if (!(dot(x, x) > 0.5f)) x = b.frame.x;
    float sine = clamp(dot(view, x), -1.0f, 1.0f);
    float3 z = unit_of_any(view - sine * x);
    if (!(dot(z, z) > 0.5f && fabs(dot(z, x)) < 1e-2f)) z = frame_from_normal(x).x;
    b.frame = (Frame){x, cross(z, x), z};
    float offset = s->offset == NOT_A_CURVE ? dot(s->normal, b.frame.y) : s->offset * s->instance->handedness;
    float2 roughness = clamp((float2)(scalar_at(scene, m->roughness, s->uvs), m->azimuthal_roughness), SMOOTH_ROUGHNESS, 1.0f);
    float melanin = scalar_at(scene, m->melanin, s->uvs);
    float3 absorption = m->melanin.factor > 0.0f ? melanin * mix((float3)(0.419f, 0.697f, 1.37f), (float3)(0.187f, 0.4f, 1.05f), m->melanin_redness)
                                                 : hair_absorption(color, roughness.y);
    b.hair = hair_for(sine, clamp(offset, -1.0f, 1.0f), m->ior, absorption, roughness, m->cuticle_tilt);
    b.is_hair = true;
    b.albedo = hair_albedo(&b.hair);
    b.diffuse = b.diffuse_pmf = 0.0f;
    return b;
}
#endif

FN void add_base(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float left, float anisotropy, float eta) {
    clear_base(b);
#if CLASSIC
    if (add_classic(scene, s, b, base, left, anisotropy, eta)) return;
#endif
#if PRINCIPLED && CYCLES_LOBES
    if (has_cycles_lobes(s->material)) {
        float3 tint = 1.0f;
#if COATS
        if (s->material->clearcoat.factor > 0.0f) tint = coat_tint(scene, s, b);
#endif
        left = add_cycles_base(scene, s, b, base, tint, left, anisotropy, eta);
        base *= tint;
    } else
#endif
#if PRINCIPLED
    left = add_principled(scene, s, b, base, left, anisotropy, eta);
#endif
    add_diffuse_lobes(scene, s, b, base, left);
}

// Makes the lobes' shares, which begin as their albedos, add up to 1.
FN void normalize_lobe_pmf(Bsdf *b) {
    float sum = b->diffuse_pmf + b->gloss_pmf;
#if DIFFUSE_TRANSMISSION
    sum += b->translucent_pmf;
#endif
#if GLASS
    sum += b->glass_pmf;
#endif
#if COATS
    sum += b->sheen_pmf + b->coat_pmf;
#endif
#if SUBSURFACE
    sum += b->subsurface_pmf;
#endif
    float scale = sum > 1e-20f ? reciprocal(sum) : 0.0f;
    b->diffuse_pmf *= scale;
    b->gloss_pmf *= scale;
#if SUBSURFACE
    b->subsurface_pmf *= scale;
#endif
#if DIFFUSE_TRANSMISSION
    b->translucent_pmf *= scale;
#endif
#if GLASS
    b->glass_pmf *= scale;
#endif
#if COATS
    b->sheen_pmf *= scale;
    b->coat_pmf *= scale;
#endif
}

FN void add_layers(const Scene *scene, const Surface *s, Bsdf *b, float3 base, float eta) {
    bool keeps_normal = is_opaque_classic(s->material) && dot(b->view, b->normal) > 0.0f;
    float3 normal = keeps_normal ? b->normal : facing_normal(b->normal, s->geometric_normal, b->view);
    if (is_classic_interface(s->material)) normal = dot(b->view, b->normal) < 0.0f ? -b->normal : b->normal;
    b->frame = frame_from_normal(normal);
    float anisotropy = 0.0f, left = 1.0f;
#if COATS
    anisotropy = align_anisotropy(scene, s, &b->frame);
#endif
    b->wo = frame_to_local(b->frame, b->view);
    b->wo.z = max(b->wo.z, 1e-6f);
#if COATS
    left = add_coats(scene, s, b);
#endif
    add_base(scene, s, b, base, left, anisotropy, eta);
    b->diffuse_pmf = max_component(b->diffuse);
    b->albedo = min(b->diffuse + b->albedo + (1.0f - left), 1.0f);
    // One plane parts reflection from transmission for all lobes.
    if (bsdf_transmits(b)) b->normal = b->frame.z;
    normalize_lobe_pmf(b);
}

#endif

#if BLENDS
// The one among a blend's materials that scatters this time. Chosen in proportion, they add up to the blend.
FN global const Material *choose_material(const Scene *scene, const Surface *s, float u) {
    global const Material *m = s->material;
    while (m->second != NONE) {
        if (DECALS && scene->materials[m->second].flags & MATERIAL_DECAL) break;
        float share = m->flags & MATERIAL_SECOND_ON_BACK ? (float)!s->front : saturate(scalar_at(scene, m->blend, s->uvs));
        if (!(u < share)) break;
        u = remap(u, 0.0f, share);
        m = scene->materials + m->second;
    }
    return m;
}
#endif

// The share of a material's emission that gets through its clear coat, at this cosine.
FN float coat_transmittance(const Scene *scene, global const Material *m, float4 uvs, float cosine) {
    if (!COATS || m->clearcoat.factor == 0.0f) return 1.0f;
    return 1.0f - saturate(scalar_at(scene, m->clearcoat, uvs)) * mix(COAT_F0, 1.0f, schlick_weight(fabs(cosine)));
}

FN float3 base_color_at(const Scene *scene, const Surface *s) {
    float4 color = s->material->base_color;
    return min(color.xyz * common_texture_at(scene, as_uint(color.w), s->uvs).xyz * s->color.xyz, 1.0f);
}

// `eta` is the index behind the surface of a solid over the index in front.
FN Bsdf bsdf_at(const Scene *scene, const Surface *s, float3 view, float eta) {
#if HAIR
    if (s->material->flags & MATERIAL_HAIR) return hair_at(scene, s, view, base_color_at(scene, s));
#endif
    Bsdf b;
    b.view = view;
    b.normal = mapped_normal(scene, s, s->material->normal);
#if HEIGHT_MAPS && ALL_TEXTURES
    b.normal = unit(b.normal + bumped_normal(scene, s, s->material->height) - s->normal);
#endif
    b.albedo = b.diffuse = base_color_at(scene, s);
#if SPECULAR
    add_layers(scene, s, &b, b.diffuse, eta);
#endif
    return b;
}
