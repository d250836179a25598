// A kernel for each shading stage, named `shade_NAME_queue`.

FN void shade_queued(uint stage, const Scene *scene, const LaunchParams *params, const Wavefront *w, global Aovs *aovs,
                     global const uint *blocks, uint id) {
    PathState path = load_path(w, id);
    // Only the AOVs ask for the radiance so far, so most paths leave it unread.
    if (!AOVS) path.radiance = 0.0f;
    Hit hit;
    load_hit(w, id, &hit);
    ShadowRay shadow = {.radiance = splat(0.0f)};
    uint next = shade(stage, scene, params, aovs, pixel_sample_at(params, blocks, id), &path, hit, &shadow);
    if (next != STAGE_DONE) {
        store_ray(w, id, &path);
        store_scattering(w, id, &path);
        enqueue(w, next, id);
    }
    store_aov_state(w, id, &path);
    if (AOVS)
        store_radiance(w, id, &path);
    else if (total(path.radiance) != 0.0f)
        add_radiance(w, id, path.radiance);
    if (is_lit(&shadow)) {
        store_shadow_ray(w, id, &shadow);
        store_shadow_radiance(w, id, &shadow);
        append(w, STAGE_SHADOW, id);
    }
}

// Only the device knows a queue's length, so the host launches enough lanes to fill it, and they stride over the queue.
#define SHADING_KERNEL(name, number)                                                                     \
    WAVEFRONT_KERNEL(shade_##name##_queue) {                                                             \
        const Scene scene = {SCENE_VALUES};                                                              \
        const Wavefront w = {QUEUE_VALUES, STATE_VALUES};                                                \
        for (uint i = get_global_id(0), end = queue_length(&w, number); i < end; i += get_global_size(0)) \
            shade_queued(number, &scene, &params, &w, aovs, blocks, queued(&w, number, i));              \
    }
SHADING_STAGES(SHADING_KERNEL)
