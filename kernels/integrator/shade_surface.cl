// The stage of a ray that ends on a surface: the path gathers emission, samples a light, and scatters or ends.

// A path that carries less than this share of the light may end early.
#define ROULETTE 0.2f

FN void add_emission(const Scene *scene, PathState *path, const Surface *s) {
    uint flags = s->material->flags;
    if (!(flags & MATERIAL_EMITS && (s->front || flags & MATERIAL_DOUBLE_SIDED))) return;
    float weight = 1.0f;
    if (path->pdf > 0.0f) weight = mis_weight(path->pdf, lights_pdf(scene, last_context(path), path->direction, s));
#if COATS
    if (s->material->clearcoat.factor > 0.0f) {
        // A light sample knows only the true normal, and both ways of finding a light must agree.
        float3 normal = path->pdf > 0.0f ? s->geometric_normal : mapped_normal(scene, s, s->material->clearcoat_normal);
        weight *= coat_transmittance(scene, s->material, s->uvs, dot(normal, path->direction));
    }
#endif
    path->radiance += weight * path->throughput * color_at(scene, s->material->emission, s->uvs);
}

FN void sample_direct_light(const Scene *scene, const PathState *path, const Surface *s, const Bsdf *bsdf, MediumStack behind,
                            LightSampleContext here, float2 u, float choice, ShadowRay *shadow) {
    LightSample sample = sample_lights(scene, here, u, choice);
    if (!(sample.pdf > 0.0f) || (is_opaque_classic(s->material) && dot(sample.direction, s->geometric_normal) <= 0.0f)) return;
    float4 f = bsdf_evaluate(scene, bsdf, sample.direction);
    float weight = sample.is_delta ? 1.0f : mis_weight(sample.pdf, f.w);
    shadow->radiance = path->throughput * f.xyz * sample.radiance * ratio(weight, sample.pdf);
    bool through = bsdf_crosses(bsdf, sample.direction);
    shadow->origin = offset_ray_origin(s, bsdf->view, sample.direction, through);
    shadow->direction = sample.direction;
    shadow->t_max = FLT_MAX;
    shadow->time = path->time;
    shadow->key = key_for_rays(path);
    if (LIGHTS && sample.finite) {
        float3 to = sample.end - shadow->origin;
        shadow->t_max = safe_sqrt(dot(to, to));
        shadow->direction = to * reciprocal(shadow->t_max);
#if GLASS
        shadow->radiance *= media_transmittance(scene, through ? behind : path->media, shadow->t_max);
#endif
    }
}

// Russian roulette: a path that carries little goes on only sometimes, and then carries more.
FN bool russian_roulette(const Scene *scene, PathState *path, float u) {
    float carried = max_component(path->throughput);
#if GLASS
    // What a path loses on its way into a dense medium, it gets back on its way out.
    carried *= square(media_ior(scene, path->media));
#endif
    float survival = min(carried * (1.0f / ROULETTE), 1.0f);
    path->throughput *= reciprocal(survival);
    return u < survival;
}

SHADE(surface) {
    Surface s = surface_at(scene, hit, path->origin, path->direction);
    const Surface emitter = s;
#if BLENDS
    s.material = choose_material(scene, &s, sample_2d(sobol_point(scene, sampler_of(path, sample_index), path->vertex + 1), 3).y);
#endif
    uint flags = s.material->flags;
    float eta = 1.0f;
    MediumStack behind = path->media;
#if GLASS
    if (flags & MATERIAL_BOUNDS_MEDIUM) {
        MediumStack before = media_before(scene, path->media, &s);
        behind = media_behind(scene, before, &s, hit.partner);
        if (behind != MEDIA_TOO_DEEP) {
            path->media = before;
            eta = ratio(media_ior(scene, behind), media_ior(scene, before));
        }
    }
    if (path->media) path->throughput *= media_transmittance(scene, path->media, fast_length(s.point - path->origin));
    if (behind == MEDIA_TOO_DEEP) return cut_short(counters + COUNT_TOO_DEEP);
#endif
    add_emission(scene, path, &emitter);
    Bsdf bsdf = bsdf_at(scene, &s, -path->direction, eta);
    AovSample seen = {instance_of(scene, hit), s.point, bsdf.albedo, bsdf.normal, !bsdf_is_non_delta(&bsdf),
                      flags & MATERIAL_SHADOW_CATCHER};
    *aov = seen;
    if (flags & MATERIAL_UNLIT) {
        path->radiance += path->throughput * base_color_at(scene, &s);
        return STAGE_DONE;
    }
    if (ONE_SIDED && flags & MATERIAL_ONE_SIDED && !s.front) return STAGE_DONE;
    bool thin = THIN_GLASS && flags & MATERIAL_THIN;
    bool spent = path->bounces == params->max_bounces;
    if (spent && !thin) return STAGE_DONE;

    SobolPoint point = sobol_point(scene, sampler_of(path, sample_index), ++path->vertex);
    float2 choices = sample_2d(point, 2);
    LightSampleContext here = {s.point, bsdf_transmits(&bsdf) ? splat(0.0f) : bsdf.normal};
    if ((LIGHTS || INFINITE_LIGHTS) && !spent && bsdf_is_non_delta(&bsdf))
        sample_direct_light(scene, path, &s, &bsdf, behind, here, sample_2d(point, 1), choices.x, shadow);

    BsdfSample sample = bsdf_sample(&bsdf, sample_2d(point, 0), choices.y);
    if (is_opaque_classic(s.material) && dot(sample.direction, s.geometric_normal) <= 0.0f) return STAGE_DONE;
    float pdf = 0.0f;
    if (!sample.is_delta) {
        float4 f = bsdf_evaluate(scene, &bsdf, sample.direction);
        if (!(f.w > 0.0f && dot(sample.direction, sample.direction) > 0.0f)) return STAGE_DONE;
        pdf = f.w;
        sample.weight = SPECULAR ? f.xyz * reciprocal(f.w) : bsdf.diffuse;
    }
    bool through = bsdf_crosses(&bsdf, sample.direction);
    // Shadow rays go through a thin-walled glass too, so the path keeps the vertex that they are weighed against.
    if (thin && through && sample.is_delta) {
        if (path->vertex - path->bounces > MOST_THIN_PASSES) return cut_short(counters + COUNT_TOO_MANY_PASSES);
    } else {
        if (spent) return STAGE_DONE;
        path->bounces++;
        path->last_point = here.point;
        path->last_normal = here.normal;
        path->pdf = pdf;
        path->direction = unit(sample.direction);
    }
    if (through) path->media = behind;
    path->origin = offset_ray_origin(&s, bsdf.view, path->direction, through);
    path->throughput *= sample.weight;
    return russian_roulette(scene, path, sample_2d(point, 3).x) ? STAGE_INTERSECT : STAGE_DONE;
}
