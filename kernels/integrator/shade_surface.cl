// The stage of a ray that ends on a surface: the path gathers emission, samples a light, and scatters or ends.

// A path that carries less than this share of the light may end early.
#define ROULETTE 0.2f

// Russian roulette: a path that carries little goes on only sometimes, and then carries more.
FN bool russian_roulette(const Scene *scene, const Guide *guide, PathState *path, float u) {
    float carried = max_component(path->throughput);
#if GLASS
    // What a path loses on its way into a dense medium, it gets back on its way out.
    carried *= square(media_ior(scene, path->media));
#endif
    float survival = guide->survival > 0.0f && carried > 0.0f ? guide->survival : min(carried * (1.0f / ROULETTE), 1.0f);
    path->throughput *= reciprocal(survival);
    return u < survival;
}

SHADE(surface) {
    Surface s = surface_at(scene, hit, path->origin, path->direction);
    const Surface emitter = s;
#if BLENDS
    s.material = choose_material(scene, &s, sample_2d(sobol_point(scene, sampler_of(path, work.sample), path->vertex + 1), 3).y);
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
    const bool is_photon = emits_photons(params);
    if (!is_photon) add_emission(scene, params, path, &emitter);
    Bsdf bsdf = bsdf_at(scene, &s, -path->direction, eta);
    AovSample seen = {instance_of(scene, hit), s.point, bsdf.albedo, bsdf.normal, !bsdf_is_non_delta(&bsdf),
                      flags & MATERIAL_SHADOW_CATCHER};
    *aov = seen;
    if (flags & MATERIAL_UNLIT) {
        path->radiance += path->throughput * base_color_at(scene, &s);
        return STAGE_DONE;
    }
    if (ONE_SIDED && flags & MATERIAL_ONE_SIDED && !s.front) return STAGE_DONE;
#if CAUSTICS
    if (is_photon) deposit_photon(scene, path, &s, &bsdf, emitter.material);
    if (gathers_photons(params)) gather_photons(scene, params, path, &s, &bsdf);
#endif
    bool thin = THIN_GLASS && flags & MATERIAL_THIN;
    bool spent = path->bounces == params->max_bounces;
    if (spent && !thin) return STAGE_DONE;

    SobolPoint point = sobol_point(scene, sampler_of(path, work.sample), ++path->vertex);
    float2 choices = sample_2d(point, 2);
    LightSampleContext here = {s.point, bsdf_transmits(&bsdf) ? splat(0.0f) : bsdf.normal};
    Guide guide = is_photon ? no_guide(scene) : guide_at(scene, path, &s, &bsdf);
    if (is_training(params)) record_surface(record, path, &s, &bsdf);
    if ((LIGHTS || INFINITE_LIGHTS) && !spent && !is_photon && bsdf_is_non_delta(&bsdf)) {
        LightNumbers numbers = guided_light_numbers(scene, &guide, here, sample_2d(point, 1), choices.x);
        if (is_training(params)) record_light_numbers(record, scene, here, numbers);
        if (numbers.pdf > 0.0f) sample_direct_light(scene, params, work, path, &s, &bsdf, &guide, behind, here, numbers, shadow);
    }

    BsdfSample sample = guided_sample(&guide, &bsdf, sample_2d(point, 0), choices.y);
    if (is_opaque_classic(s.material) && dot(sample.direction, s.geometric_normal) <= 0.0f) return STAGE_DONE;
    float pdf = 0.0f;
    if (!sample.is_delta) {
        if (is_photon) return STAGE_DONE;
        float4 f = guided_evaluate(scene, &guide, &bsdf, sample.direction);
        if (!(f.w > 0.0f && dot(sample.direction, sample.direction) > 0.0f)) return STAGE_DONE;
        pdf = f.w;
        sample.weight = SPECULAR || guide.is_known ? f.xyz * reciprocal(f.w) : bsdf.diffuse;
        if (is_training(params) && rough_pmf(&bsdf) > 0.0f) record_direction(record, sample.direction, pdf);
#if CAUSTICS
        path->photon_share = diffuse_share(scene, &bsdf, sample.direction, f.xyz);
    } else if (is_photon) {
        // Paths find the caustics of what no photon is aimed at.
        if (path->bounces == 0 && !is_in_a_target(scene->photons, s.point)) return STAGE_DONE;
        sample.weight *= adjoint_factor(&s, &bsdf, sample.direction);
#endif
    }
    bool through = crosses_surface(&s, &bsdf, sample.direction);
    // Shadow rays go through a thin-walled glass too, so the path keeps the vertex that they are weighed against.
    if (thin && through && sample.is_delta) {
        if (path->vertex - path->bounces > MOST_THIN_PASSES) return cut_short(counters + COUNT_TOO_MANY_PASSES);
    } else {
        if (spent) return STAGE_DONE;
        path->bounces++;
        path->last_point = here.point;
        path->last_normal = here.normal;
        path->pdf = pdf_for_mis(resamples(params, work, path), pdf);
        path->direction = unit(sample.direction);
    }
    if (through) path->media = behind;
    path->origin = offset_ray_origin(&s, bsdf.view, path->direction, through);
    path->throughput *= sample.weight;
    return russian_roulette(scene, &guide, path, sample_2d(point, 3).x) ? STAGE_INTERSECT : STAGE_DONE;
}
