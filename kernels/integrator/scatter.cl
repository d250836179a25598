// Scattering at a surface: the path samples a light, and takes a new direction or ends.

// A path that carries less than this share of the light may end early.
#define ROULETTE 0.2f

// Russian roulette: a path that carries little goes on only sometimes, and then carries more. `worth` is 1, or more in a bright direction.
FN bool russian_roulette(const Scene *scene, const Guide *guide, PathState *path, float worth, float u) {
    float carried = worth * max_component(path->throughput);
#if GLASS
    // What a path loses on its way into a dense medium, it gets back on its way out.
    carried *= square(media_ior(scene, path->media));
#endif
    float survival = guide->survival > 0.0f && carried > 0.0f ? guide->survival : min(carried * (1.0f / ROULETTE), 1.0f);
    path->throughput *= reciprocal(survival);
    return u < survival;
}

// Gives the next stage. `behind` is the media on the surface's far side.
FN uint scatter_at_surface(const Scene *scene, const LaunchParams *params, global uint *counters, PixelSample work, PathState *path,
                           const Surface *s, const Bsdf *bsdf, MediumStack behind, ShadowRay *shadow, global TrainingVertex *record) {
    const bool is_photon = emits_photons(params);
    bool thin = THIN_GLASS && s->material->flags & MATERIAL_THIN;
    bool spent = path->bounces == params->max_bounces;
    if (spent && !thin) return STAGE_DONE;

    SobolPoint point = sobol_point(scene, sampler_of(path, work.sample), ++path->vertex);
    float2 choices = sample_2d(point, 2);
    LightSampleContext here = {s->point, bsdf_transmits(bsdf) ? splat(0.0f) : bsdf->normal, path->time};
    Guide guide = is_photon ? no_guide(scene) : guide_at(scene, path, s, bsdf);
    if (is_training(params)) record_vertex(record, s->point, s->normal, reflected_throughput(path, bsdf), is_rough(rough_pmf(bsdf)));
    ForwardLobe forward = no_forward_lobe();
    if ((LIGHTS || INFINITE_LIGHTS) && !spent && !is_photon && bsdf_is_non_delta(bsdf)) {
        LightNumbers numbers = guided_light_numbers(scene, &guide, here, sample_2d(point, 1), choices.x);
        if (is_training(params)) record_light_numbers(record, scene, here, numbers);
        if (numbers.pdf > 0.0f) sample_direct_light(scene, params, work, path, s, bsdf, &guide, behind, here, numbers, shadow, &forward);
    }

    float choice = choices.y;
    float3 forwards;
    BsdfSample sample = follows_forward_lobe(&forward, bsdf, &choice, sample_2d(point, 0), &forwards)
                            ? non_delta_sample(forwards)
                            : guided_sample(&guide, bsdf, sample_2d(point, 0), choice);
    if (SUBSURFACE && sample.is_subsurface) {
        path->throughput *= sample.weight;
        note_scattering(path, SPLIT_DIFFUSE);
        return spent || is_photon ? STAGE_DONE : STAGE_SUBSURFACE;
    }
    if (is_opaque_classic(s->material) && dot(sample.direction, s->geometric_normal) <= 0.0f) return STAGE_DONE;
    // MIS weights leave the forward lobe out, and still add up to 1.
    float pdf = 0.0f, forward_pdf = 0.0f;
    if (!sample.is_delta) {
        if (is_photon) return STAGE_DONE;
        float4 f = guided_evaluate(scene, &guide, bsdf, sample.direction);
        if (!(f.w > 0.0f && dot(sample.direction, sample.direction) > 0.0f)) return STAGE_DONE;
        pdf = f.w;
        forward_pdf = forward_lobe_pdf(&forward, bsdf, sample.direction);
        if (HAIR) f.w = (1.0f - forward.share) * f.w + forward_pdf;
        sample.weight = SPECULAR || guide.is_known ? f.xyz * reciprocal(f.w) : bsdf->diffuse;
        if (is_training(params) && rough_pmf(bsdf) > 0.0f) record_direction(record, sample.direction, pdf);
#if CAUSTICS
        path->photon_share = diffuse_share(scene, bsdf, sample.direction, f.xyz);
    } else if (is_photon) {
        // Paths find the caustics of what no photon is aimed at.
        if (path->bounces == 0 && !is_in_a_target(scene->photons, s->point)) return STAGE_DONE;
        sample.weight *= adjoint_factor(s, bsdf, sample.direction);
#endif
    }
    bool through = crosses_surface(s, bsdf, sample.direction);
    if (COMPOSITING) note_scattering(path, surface_split(scene, path, bsdf, sample.direction, pdf * sample.weight, through));
    // Shadow rays go through a thin-walled glass too, so the path keeps the vertex that they are weighed against.
    if (thin && through && sample.is_delta) {
        if (has_passed_too_many(path)) return cut_short(counters + COUNT_TOO_MANY_PASSES);
    } else {
        if (spent) return STAGE_DONE;
        path->bounces++;
        path->last_point = here.point;
        path->last_normal = here.normal;
        path->pdf = pdf_for_mis(resamples(params, work, path), pdf);
        path->direction = unit(sample.direction);
    }
    if (through) path->media = behind;
    path->origin = offset_ray_origin(s, bsdf->view, path->direction, through);
    path->throughput *= sample.weight;
    return russian_roulette(scene, &guide, path, 1.0f + FORWARD_WORTH * forward_pdf, sample_2d(point, 3).x) ? STAGE_INTERSECT : STAGE_DONE;
}
