// The path tracer as one kernel, for processors, and for scenes so plain that all lanes do much the same.
// Its lanes stay for the whole launch, and each begins a new path as soon as its last is over.

// A processor's core takes a few items at a time, to keep off the others' cache lines.
#define ITEMS_AT_ONCE (CPU ? 16 : 1)

// Moves on to the first sample of another item. False when the launch has none left.
FN bool next_item(const Shot *shot, global uint *items_taken, global const uint *tiles, uint *taken, Job *job) {
    do {
        if (*taken % ITEMS_AT_ONCE == 0) *taken = atomic_add(items_taken, ITEMS_AT_ONCE);
        uint item = shot->first_item + (*taken)++;
        if (item >= shot->end_item) return false;
        *job = job_of(shot, tiles, item, 0);
    } while (!is_due(shot, *job));
    return true;
}

#if CPU
// Keeps Intel's compiler from spreading work-items over vector lanes, which takes it minutes.
__attribute__((vec_type_hint(float8)))
#endif
kernel void trace(LAUNCH_PARAMETERS, global uint *items_taken) {
    const Scene scene = SCENE;
    Job job = {(uint2)(NONE), 0};
    Path path;
    Ledger ledger = {0, 0.0f};
    bool has_work = true, alive = false;
    uint taken = 0, rays = 0;
    for (;;) {
        if (has_work && !alive) {
            alive = has_work = is_due(&shot, job) || next_item(&shot, items_taken, tiles, &taken, &job);
            if (alive) begin_sample(&scene, &shot, filter, job, &path);
        }
        // The vote also keeps a warp's lanes in step.
        if (lanes_where(alive) == 0) break;
        if (!alive) continue;

        uint slot = slot_of(&shot, job);
        Ray ray = {path.origin, path.direction, FLT_MAX};
        Shadow shadow = {ray, splat(0.0f)};
        Hit hit = first_hit(&scene, ray, errand_for(&shot, false, path.bounces, key_for_rays(&path)), &shadow.light);
        alive = shade(&scene, &shot, layers + slot, &ledger, &path, hit, &shadow);
        rays += 1 + is_lit(&shadow);
        if (is_lit(&shadow)) {
            hit = first_hit(&scene, shadow.ray, errand_for(&shot, true, 0, key_for_rays(&path)), &shadow.light);
            if (hit.primitive == NONE) path.radiance += shadow.light;
        }
        if (alive) continue;

        Sum sum = sums[slot] = end_sample(&shot, layers + slot, counters, &ledger, sums[slot], path.radiance);
        job.sample += shot.strands;
        if (!is_due(&shot, job)) show_sum(screen, &shot, job.pixel, sum);
    }
    count(counters + COUNT_RAYS, rays);
}
