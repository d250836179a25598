// The stages that trace: the paths' rays, and then their shadow rays. One kernel drains both queues,
// because every launch ends with a wait for its longest ray.

// A warp fetches new rays when no more than this many lanes are still traversing.
#define FEW_TRAVERSING 24
// After the first primitive of a step, the rest wait unless this many lanes have some.
#define MANY_TESTING 8u
// Lanes that cannot vote fetch after this many steps.
#define STEPS_AT_ONCE 4

// One node for each lane that wants one, and then the primitives that are worth testing now.
FN bool traversal_step(const Scene *scene, Traversal *traversal, bool traversing, RayFlags ray_flags, float3 *transmittance, Stack stack) {
    if (traversing && !traversal->untested) traverse_node(scene, traversal, stack);
    do {
        if (traversal->untested) traverse_primitive(scene, traversal, ray_flags, transmittance);
    } while (warp_count(traversal->untested) >= min(WARP_SIZE, MANY_TESTING));
    return traversing && traversal_continue(traversal, stack);
}

FN Ray fetch_ray(const Wavefront *w, const LaunchParams *params, uint id, bool is_shadow, RayFlags *ray_flags) {
    if (is_shadow) {
        ShadowRay shadow;
        load_shadow_ray(w, id, &shadow);
        return shadow_ray(&shadow, ray_flags);
    }
    PathState path = load_path(w, id);
    return path_ray(params, &path, ray_flags);
}

// A path goes to the stage for its hit. A shadow ray that nothing stopped adds its light.
FN void finish_ray(const Wavefront *w, uint id, bool is_shadow, Hit hit, float3 transmittance) {
    if (!is_shadow) {
        store_hit(w, id, &hit);
        enqueue(w, stage_after(hit), id);
    } else if (hit.primitive == NONE) {
        ShadowRay shadow;
        load_shadow_radiance(w, id, &shadow);
        add_radiance(w, id, shadow.radiance * transmittance);
    }
}

// Lanes fetch a ray whenever enough of them have finished theirs (Aila and Laine 2009).
WAVEFRONT_KERNEL(intersect_rays) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    const uint paths = queue_length(&w, STAGE_INTERSECT), all = paths + queue_length(&w, STAGE_SHADOW);
    if (get_global_id(0) == 0) {
        for (uint counter = 0; counter <= QUEUES; counter++) next_lengths[counter * COUNTER_STRIDE] = 0;
        count(counters + COUNT_RAYS, all);
    }
    if (get_global_id(0) / WARP_SIZE * WARP_SIZE >= all) return;
    NodeGroup stack[STACK_SIZE];
    Traversal traversal;
    traversal.untested = 0;
    RayFlags ray_flags = {false, false, 0};
    // The share of each channel that thin-walled glass lets through.
    float3 transmittance = 1.0f;
    bool traversing = false;
    for (uint id = NONE;;) {
        if (!traversing) {
            uint index = atomic_inc(lengths + RAYS_TAKEN), done = id;
            bool is_shadow = index >= paths;
            traversing = index < all;
            id = traversing ? queued(&w, is_shadow ? STAGE_SHADOW : STAGE_INTERSECT, is_shadow ? index - paths : index) : NONE;
            if (done != NONE) finish_ray(&w, done, ray_flags.shadow, traversal_result(&traversal), transmittance);
            transmittance = 1.0f;
            if (traversing) traversal_begin(&traversal, fetch_ray(&w, &params, id, is_shadow, &ray_flags));
        }
        uint busy = warp_count(traversing), few = busy == WARP_SIZE ? FEW_TRAVERSING : 0, steps = 0;
        if (busy == 0) break;
        do {
            traversing = traversal_step(&scene, &traversal, traversing, ray_flags, &transmittance, stack);
        } while (WARP_SIZE > 1 ? warp_count(traversing) > few : traversing && ++steps < STEPS_AT_ONCE);
    }
}
