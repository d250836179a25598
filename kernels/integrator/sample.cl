// A sample, from the camera to the film. The megakernel and the wavefront arrange these steps in two ways.

FN PathState begin_sample(const Scene *scene, const LaunchParams *params, global const float *filter, PixelSample work) {
    uint2 pixel = work.pixel + (uint2)(params->origin[0], params->origin[1]);
    Sampler sampler = sampler_for((uint2)(params->seed[0], params->seed[1]), pixel.x + pixel.y * 0x10001u, work.sample);
#if CAUSTICS
    if (emits_photons(params)) {
        Photon photon = emit_photon(scene, sobol_point(scene, sampler, 0));
        PathState path = path_from(photon.ray, sampler, 0);
        path.flux = max_component(photon.flux);
        path.throughput = photon.flux * reciprocal(max(path.flux, FLT_MIN));
        return path;
    }
#endif
    MediumStack media = MEDIA ? upsample(params->camera_media[1], params->camera_media[0]) : 0;
    Ray ray = camera_ray(params, filter, pixel, sobol_point(scene, sampler, 0));
    PathState path = path_from(ray, sampler, media);
    if (LENSES && ray.t_max == 0.0f) path.throughput = 0.0f;
    return path;
}

// Runs one shading stage, and gives the next.
FN uint shade(uint stage, const Scene *scene, const LaunchParams *params, global Aovs *aovs, global uint *counters, PixelSample work,
              PathState *path, Hit hit, ShadowRay *shadow) {
    AovSample aov = {.instance = NONE};
    uint next = STAGE_DONE;
    bool is_clipped = CLIPPING && path->vertex == 0 && depth_along(params, hit.t * path->direction) > params->far_clip - params->near_clip;
    if (is_clipped || (LENSES && path->vertex == 0 && total(path->throughput) == 0.0f)) {
        hit.primitive = NONE;
        if (stage != STAGE_VOLUME) stage = STAGE_MISS;
    }
    const ShadowRay earlier = *shadow;
    if (VOLUMES | SUBSURFACE) shadow->radiance = 0.0f;
#if AOVS
    PathBefore before = path_before(scene, params, path);
#endif
#if COMPOSITING
    compositing_add_shadow_light(params, aovs, slot_of(params, work), path);
    const uint arrival = path->split;
    const float3 caustics = path->caustics;
    const bool is_first = !path->pending_aovs;
#endif
    global TrainingVertex *record = scene->training_vertices;
    if (is_training(params)) {
        if (path->vertex >= TRAINING_DEPTH) return STAGE_DONE;
        record += shadow->id = training_index(params, work, path->vertex);
        *record = (TrainingVertex){.found = VERTEX_IS_REACHED};
        path->radiance = 0.0f;
    }
#define RUN(name, number) if (stage == number) next = shade_##name(scene, params, counters, work, path, hit, shadow, &aov, record);
    SHADING_STAGES(RUN)
    if (is_training(params)) record->emitted = total(path->radiance);
#if AOVS
    // A volume that hands the path on has shown nothing, and a null surface never does.
    if (!aov.is_null && (next >= STAGE_INTERSECT || stage != STAGE_VOLUME))
        aovs_add_event(scene, params, aovs + slot_of(params, work), work.pixel, path, &before, &aov, shadow, next != STAGE_DONE);
#endif
    if (VOLUMES | SUBSURFACE) keep_one_shadow(shadow, &earlier, key_for_rays(path) + 0x632be5abu * (stage + 1));
#if COMPOSITING
    if (is_first && path->pending_aovs) compositing_add_first_hit(params, aovs, slot_of(params, work), &aov);
    compositing_add_stage(scene, params, aovs, slot_of(params, work), path, stage, arrival, path->caustics - caustics);
    path->shadow_split = shadow->split;
#endif
    return next;
}

FN Sum end_sample(const LaunchParams *params, global Aovs *aovs, uint slot, global uint *counters, PathState *path, Sum sum) {
#if COMPOSITING
    compositing_add_shadow_light(params, aovs, slot, path);
#endif
    if (max_component(path->radiance) > params->clamp) path->radiance *= ratio(params->clamp, max_component(path->radiance));
#if AOVS
    path->radiance = aovs_end_sample(params, aovs + slot, path);
#endif
    if (total(fabs(path->radiance)) < 1e30f) return with_sample(sum, path->radiance);
    add_to_long(counters + COUNT_DROPPED, 1);
    return sum;
}

FN void show_sum(write_only image2d_t screen, const LaunchParams *params, uint2 pixel, Sum sum) {
    if (params->flags & LAUNCH_WRITES_SCREEN)
        write_imagef(screen, convert_int2(pixel), (float4)(to_screen(params->gain * mean_of(sum), params->tone_map), 1.0f));
}
