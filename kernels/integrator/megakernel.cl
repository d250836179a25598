// The path tracer as one kernel, for scenes so plain that all of a GPU's lanes do much the same.
// Its lanes stay for the whole launch, and each begins a new path as soon as its last is over.

VOTING_GROUPS kernel void megakernel(LAUNCH_PARAMETERS, SCENE_PARAMETERS, MEGAKERNEL_PARAMETERS) {
    const Scene scene = {SCENE_VALUES};
    PixelSample work = {(uint2)(NONE), 0};
    PathState path;
    bool has_work = true, alive = false;
    uint taken = 0, rays = 0, leaving = NONE;
    for (;;) {
        if (has_work && !alive) {
            alive = has_work = is_in_launch(&params, work) || next_item(&params, items_taken, blocks, &taken, &work);
            if (alive) path = begin_sample(&scene, &params, filter, work);
            leaving = NONE;
        }
        // The vote also keeps a warp's lanes in step.
        if (warp_count(alive) == 0) break;
        if (!alive) continue;

        RayFlags ray_flags;
        ShadowRay shadow = {.radiance = splat(0.0f)};
        Ray ray = path_ray(&params, &path, &ray_flags);
        Hit hit = intersect(&scene, ray, leaving, ray_flags, &shadow.radiance);
        leaving = primitive_left(hit);
        alive = shade_in_turn(&scene, &params, aovs, counters, work, &path, hit, &shadow);
        rays += 1 + is_lit(&shadow);
        if (is_lit(&shadow)) {
            ray = shadow_ray(&shadow, &ray_flags);
            hit = intersect(&scene, ray, leaving, ray_flags, &shadow.radiance);
            if (hit.primitive == NONE) add_direct_light(&scene, &params, &path, &shadow, hit);
        }
        if (!alive) finish_sample(screen, &params, sums, aovs, counters, &work, &path);
    }
    add_to_long(counters + COUNT_RAYS, rays);
}
