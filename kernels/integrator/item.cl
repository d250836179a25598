// How the lanes of a megakernel take items, and the steps of a sample that each goes through in turn.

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

// A ray cannot meet the triangle that it leaves, except in another instance, or where a shading normal bends it back.
// With volumes or walks under the surface, the next ray may begin elsewhere.
FN uint primitive_left(Hit hit) {
    bool is_flat = !(SMOOTH | TEXTURES | VOLUMES | SUBSURFACE) && hit.kind == PRIMITIVE_TRIANGLE;
    return is_flat && hit.instance == NONE ? hit.primitive : NONE;
}

// Runs each shading stage that a hit calls for, and says whether the path goes on.
FN bool shade_in_turn(const Scene *scene, const LaunchParams *params, global Aovs *aovs, global uint *counters, PixelSample work,
                      PathState *path, Hit hit, ShadowRay *shadow) {
    uint stage = stage_after(scene, hit, path->media);
#define IN_TURN(name, number) if (stage == number) stage = shade(number, scene, params, aovs, counters, work, path, hit, shadow);
    SHADING_STAGES(IN_TURN)
    return stage != STAGE_DONE;
}

FN void add_direct_light(const Scene *scene, const LaunchParams *params, PathState *path, ShadowRay *shadow, Hit passed) {
    float3 radiance = arriving_light(scene, shadow, passed);
    if (!record_direct_light(scene, params, shadow, radiance)) path->radiance += radiance;
}

// Adds a path to the film, and moves on to its item's next sample.
FN void finish_sample(write_only image2d_t screen, const LaunchParams *params, global Sum *sums, global Aovs *aovs, global uint *counters,
                      PixelSample *work, PathState *path) {
    uint slot = slot_of(params, *work);
    Sum sum = sums[slot] = end_sample(params, aovs, slot, counters, path, sums[slot]);
    work->sample += params->partials;
    if (!is_in_launch(params, *work)) show_sum(screen, params, work->pixel, sum);
}
