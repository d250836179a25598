// The stages that trace: the paths' rays, and then their shadow rays. One kernel drains both queues,
// because every launch ends with a wait for its longest ray.

// A warp fetches new rays when no more than this many lanes are still traversing.
#define FEW_TRAVERSING (WARP_SIZE * 3 / 4)
// After the first primitive of a step, the rest wait unless this many lanes have some.
#define MANY_TESTING ((WARP_SIZE + 3) / 4)
// Lanes that cannot vote stay together by loops of a fixed length: they fetch after this many steps, of so many tests each.
#define STEPS_AT_ONCE 4
#define TESTS_A_STEP 2

// One node for each lane that wants one, and then the primitives that are worth testing now.
FN bool traversal_step(const Scene *scene, Traversal *traversal, bool traversing, RayFlags ray_flags, float3 *transmittance, Stack stack) {
    if (traversing && !traversal->untested) traverse_node(scene, traversal, stack);
    uint tests = 0;
#pragma unroll 1
    do {
        if (traversal->untested) traverse_primitive(scene, traversal, ray_flags, transmittance);
    } while (WARP_SIZE > 1 ? warp_count(traversal->untested) >= MANY_TESTING : ++tests < TESTS_A_STEP);
    return traversing && traversal_continue(traversal, stack);
}

// `index` counts through the paths' rays, of which there are `paths`, and on through the shadow rays.
FN Ray fetch_ray(const Wavefront *w, const LaunchParams *params, uint index, uint paths, RayFlags *ray_flags) {
    if (index < paths) {
        PathState path;
        load_ray(w, index, &path);
        return path_ray(params, &path, ray_flags);
    }
    ShadowRay shadow;
    load_shadow_ray(w, index - paths, &shadow);
    return shadow_ray(&shadow, ray_flags);
}

FN void add_shadow_light(const Scene *scene, const LaunchParams *params, const Wavefront *w, const ShadowRay *shadow, float3 radiance) {
    if (!record_direct_light(scene, params, shadow, radiance)) add_radiance(w, shadow->id, radiance);
}

// A shadow ray that nothing stopped adds its light. With volumes that waits for `attenuate_shadows`.
FN void finish_ray(const Scene *scene, const LaunchParams *params, const Wavefront *w, uint index, uint paths, Hit hit, float3 transmittance) {
    if (index < paths) {
        store_hit(w, index, &hit);
    } else if (VOLUMES) {
        ShadowRay shadow;
        load_shadow_radiance(w, index - paths, &shadow);
        shadow.radiance *= hit.primitive == NONE ? transmittance : splat(0.0f);
        shadow.crossing = hit.partner, shadow.crossing_t = hit.t;
        store_shadow_radiance(w, index - paths, &shadow);
    } else if (hit.primitive == NONE) {
        ShadowRay shadow;
        load_shadow_radiance(w, index - paths, &shadow);
        add_shadow_light(scene, params, w, &shadow, shadow.radiance * transmittance);
    }
}

// Lanes fetch a ray whenever enough of them have finished theirs (Aila and Laine 2009).
VOTING_GROUPS WAVEFRONT_KERNEL(intersect_rays) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    count_kernel(counters);
    const uint paths = queue_length(&w, STAGE_INTERSECT), all = paths + queue_length(&w, STAGE_SHADOW);
    if (get_global_id(0) == 0) {
        for (uint counter = 0; counter < SAMPLES_BEGUN; counter += COUNTER_STRIDE) next_lengths[counter] = 0;
        next_lengths[SAMPLES_BEGUN] = lengths[SAMPLES_BEGUN] + samples_beginning(&w, &params);
        add_to_long(counters + COUNT_RAYS, all);
    }
    // Few rays are spread over many warps, so that none waits for the others in its own.
    const uint lanes = clamp(4 * WARP_SIZE * min(all, 1u << 20) / (uint)get_global_size(0) + 1, 1u, WARP_SIZE);
    if (warp_index() * lanes >= all) return;
    NodeGroup stack[STACK_SIZE];
    Traversal traversal;
    traversal.untested = 0;
    RayFlags ray_flags = {false, false, 0, 0};
    // The share of each channel that thin-walled glass lets through.
    float3 transmittance = 1.0f;
    bool traversing = false;
    for (uint index = NONE;;) {
        if (!traversing && warp_lane() < lanes) {
            uint done = index;
            index = atomic_inc(lengths + RAYS_TAKEN);
            if (done < all) finish_ray(&scene, &params, &w, done, paths, traversal_result(&traversal), transmittance);
            traversing = index < all;
            if (traversing) {
                transmittance = 1.0f;
                traversal_begin(&traversal, fetch_ray(&w, &params, index, paths, &ray_flags));
            }
        }
        uint busy = warp_count(traversing), few = busy == WARP_SIZE ? FEW_TRAVERSING : 0, steps = 0;
        if (busy == 0) break;
        do {
            traversing = traversal_step(&scene, &traversal, traversing, ray_flags, &transmittance, stack);
        } while (WARP_SIZE > 1 ? warp_count(traversing) > few : ++steps < STEPS_AT_ONCE);
    }
}

#if VOLUMES
WAVEFRONT_KERNEL(attenuate_shadows) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    count_kernel(counters);
    for (uint i = get_global_id(0), end = queue_length(&w, STAGE_SHADOW); i < end; i += get_global_size(0)) {
        ShadowRay shadow;
        load_shadow_radiance(&w, i, &shadow);
        if (!is_lit(&shadow)) continue;
        load_shadow_ray(&w, i, &shadow);
        shadow.radiance *= shadow_transmittance(&scene, &shadow);
        if (is_lit(&shadow)) add_shadow_light(&scene, &params, &w, &shadow, shadow.radiance);
    }
}
#endif
