// A kernel for each shading stage, named `shade_NAME_queue`.

// In a queue's entry: an earlier stage has left a shadow ray at this position.
#define HOLDS_SHADOW 0x80000000u

// `entry` is the position of the path's ray.
FN void shade_queued(uint stage, const Scene *scene, const LaunchParams *params, const Wavefront *w, global Aovs *aovs,
                     global uint *counters, global const uint *blocks, uint entry) {
    uint position = VOLUMES | SUBSURFACE ? entry & ~HOLDS_SHADOW : entry;
    Hit hit;
    PathState path;
    load_hit(w, position, &hit);
    load_ray(w, position, &path);
    load_scattering(w, position, &path);
    load_aov_state(w, path.id, &path);
    // Only the AOVs ask for the radiance so far, so most paths leave it unread.
    path.radiance = 0.0f;
    if (AOVS) load_radiance(w, path.id, &path);

    ShadowRay shadow = {.id = path.id};
    if (position != entry) load_held_shadow(w, position, &shadow);
    uint next = shade(stage, scene, params, aovs, counters, pixel_sample_at(params, blocks, path.id), &path, hit, &shadow);

    if (next == STAGE_INTERSECT) {
        position = append(w, STAGE_INTERSECT);
        store_next_ray(w, position, &path);
        store_next_scattering(w, position, &path);
    } else if (next < STAGE_INTERSECT) {
        store_ray(w, position, &path);
        store_scattering(w, position, &path);
        if (is_lit(&shadow)) store_held_shadow(w, position, &shadow);
        queue_of(w, next)[append(w, next)] = position | (is_lit(&shadow) ? HOLDS_SHADOW : 0);
        shadow.radiance = 0.0f;
    }
    store_aov_state(w, path.id, &path);
    if (AOVS) store_radiance(w, path.id, &path);
    if (!AOVS && total(path.radiance) != 0.0f) add_radiance(w, path.id, path.radiance);
    if (is_lit(&shadow)) {
        position = append(w, STAGE_SHADOW);
        store_shadow_ray(w, position, &shadow);
        store_shadow_radiance(w, position, &shadow);
    }
}

// Large groups pay where shading is long. Short shading is faster in small ones.
#if TEXTURES || CLASSIC
#define SHADING_GROUPS LARGE_GROUPS
#else
#define SHADING_GROUPS
#endif

// Only the device knows a queue's length, so the lanes stride over it.
#define SHADING_KERNEL(name, number)                                                                     \
    SHADING_GROUPS WAVEFRONT_KERNEL(shade_##name##_queue) {                                              \
        const Scene scene = {SCENE_VALUES};                                                              \
        const Wavefront w = {QUEUE_VALUES, STATE_VALUES};                                                \
        count_kernel(counters);                                                                          \
        for (uint i = get_global_id(0), end = queue_length(&w, number); i < end; i += get_global_size(0)) \
            shade_queued(number, &scene, &params, &w, aovs, counters, blocks, queue_of(&w, number)[i]);  \
    }
SHADING_STAGES(SHADING_KERNEL)
