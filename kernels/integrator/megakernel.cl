// The path tracer as one kernel, for processors, and for scenes so plain that all lanes do much the same.
// Its lanes stay for the whole launch, and each begins a new path as soon as its last is over.

// A processor's core takes a few items at a time, to keep off the others' cache lines.
#define ITEMS_AT_ONCE (CPU ? 16 : 1)

// Moves on to the first sample of another item. False when the launch has none left.
FN bool next_item(const LaunchParams *params, global uint *items_taken, global const uint *blocks, uint *taken, PixelSample *work) {
    do {
        if (*taken % ITEMS_AT_ONCE == 0) *taken = atomic_add(items_taken, ITEMS_AT_ONCE);
        uint item = params->first_item + (*taken)++;
        if (item >= params->end_item) return false;
        *work = pixel_sample_of(params, blocks, item, 0);
    } while (!is_in_launch(params, *work));
    return true;
}

#if CPU
// Keeps Intel's compiler from spreading work-items over vector lanes, which takes it minutes.
__attribute__((vec_type_hint(float8)))
#endif
kernel void megakernel(LAUNCH_PARAMETERS, SCENE_PARAMETERS, MEGAKERNEL_PARAMETERS) {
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
        // A ray cannot meet the triangle that it leaves, except in another instance, or where a shading normal bends it back.
        bool is_flat = !(SMOOTH || TEXTURES) && hit.kind == PRIMITIVE_TRIANGLE;
        leaving = is_flat && hit.instance == NONE ? hit.primitive : NONE;
        uint stage = stage_after(&scene, hit);
#define IN_TURN(name, number) if (stage == number) stage = shade(number, &scene, &params, aovs, counters, work, &path, hit, &shadow);
        SHADING_STAGES(IN_TURN)
        rays += 1 + is_lit(&shadow);
        if (is_lit(&shadow)) {
            ray = shadow_ray(&shadow, &ray_flags);
            if (intersect(&scene, ray, leaving, ray_flags, &shadow.radiance).primitive == NONE) path.radiance += shadow.radiance;
        }
        alive = stage != STAGE_DONE;
        if (alive) continue;

        uint slot = slot_of(&params, work);
        Sum sum = sums[slot] = end_sample(&params, aovs + slot, counters, &path, sums[slot]);
        work.sample += params.partials;
        if (!is_in_launch(&params, work)) show_sum(screen, &params, work.pixel, sum);
    }
    count(counters + COUNT_RAYS, rays);
}
