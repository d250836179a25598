// The wavefront design, for GPUs (after Laine et al. 2013, "Megakernels considered harmful").
//
// A wave is `samples_per_item` samples of each of some items. Its paths begin together, take each bounce
// together, and are summed together. A path's state stays in arrays, at the path's id. Each stage is a kernel
// that drains a queue of ids and appends to the queues of other stages, so it finds work for all its lanes.

#define WAVEFRONT_KERNEL(name) kernel void name(LAUNCH_PARAMETERS, SCENE_PARAMETERS, QUEUE_PARAMETERS, STATE_PARAMETERS)

// After the queues' lengths comes the number of rays that `intersect_rays` has taken from its two.
#define RAYS_TAKEN (QUEUES * COUNTER_STRIDE)

FN uint queue_length(const Wavefront *w, uint stage) { return w->lengths[stage * COUNTER_STRIDE]; }
FN uint queued(const Wavefront *w, uint stage, uint index) { return w->queues[stage * w->capacity + index]; }

// Rays are traced in the next bounce, and all else is shaded in this one.
FN void append(const Wavefront *w, uint stage, uint id) {
    global uint *lengths = stage == STAGE_INTERSECT || stage == STAGE_SHADOW ? w->next_lengths : w->lengths;
    w->queues[stage * w->capacity + atomic_inc(lengths + stage * COUNTER_STRIDE)] = id;
}

// Hands a path to a stage. With a branch for each counter, a compiler can make one atomic of a warp's.
FN void enqueue(const Wavefront *w, uint stage, uint id) {
#define APPEND(name, number) if (stage == number) append(w, number, id);
    APPEND(intersect, STAGE_INTERSECT)
    SHADING_STAGES(APPEND)
}

FN PixelSample pixel_sample_at(const LaunchParams *params, global const uint *blocks, uint id) {
    return pixel_sample_of(params, blocks, params->first_item + id / params->samples_per_item, id % params->samples_per_item);
}

// The compiler drops the loads that a stage has no use for.
FN PathState load_path(const Wavefront *w, uint id) {
    PathState path;
    load_ray(w, id, &path);
    load_scattering(w, id, &path);
    load_radiance(w, id, &path);
    load_aov_state(w, id, &path);
    return path;
}

FN void add_radiance(const Wavefront *w, uint id, float3 more) {
    PathState path = load_path(w, id);
    path.radiance += more;
    store_radiance(w, id, &path);
}
