// The wavefront design, for GPUs (after Laine et al. 2013, "Megakernels considered harmful").
//
// A wave is `samples_per_item` samples of each of some items. A pool of its paths is in flight, and they take
// each bounce together. New ones take the places of those that end, and all are summed at the wave's end.
// Each stage is a kernel that drains its own queue and appends to those of others, so it finds work for all its
// lanes. The queues of rays hold the paths themselves, and the queue of a shading stage holds positions in one.

#define WAVEFRONT_KERNEL(name) kernel void name(LAUNCH_PARAMETERS, SCENE_PARAMETERS, QUEUE_PARAMETERS, STATE_PARAMETERS)

// A driver may drop a kernel and report success, so each counts itself, and the host checks the sum.
FN void count_kernel(global uint *counters) {
    if (get_global_id(0) == 0) add_to_long(counters + COUNT_KERNELS, 1);
}

// `render/wave.rs` lays out the counters.
FN uint queue_length(const Wavefront *w, uint stage) {
    return w->lengths[stage * COUNTER_STRIDE] + (stage == STAGE_INTERSECT ? w->lengths[RAYS_GENERATED] : 0);
}

// The samples that begin in this bounce.
FN uint samples_beginning(const Wavefront *w, const LaunchParams *params) {
    uint waiting = (params->end_item - params->first_item) * params->samples_per_item - w->lengths[SAMPLES_BEGUN];
    return min(waiting, w->capacity - w->lengths[RAYS_QUEUED]);
}

FN global uint *queue_of(const Wavefront *w, uint stage) { return w->queues + stage * w->capacity; }

// A position in a stage's queue. Rays are traced in the next bounce, and shaded in this one.
FN uint append(const Wavefront *w, uint stage) {
    return atomic_inc((stage < STAGE_INTERSECT ? w->lengths : w->next_lengths) + stage * COUNTER_STRIDE);
}

// Atomics on one address take turns, which bounds a short kernel. So its work-group counts its entries
// for each queue in local memory, and appends them all at once. The whole group must call both of these,
// and not in a loop or after a return, where PoCL 3.1 fails to compile a barrier.
FN void group_clear(local uint *counts) {
    for (uint stage = get_local_id(0); stage < STAGE_DONE; stage += get_local_size(0)) counts[stage] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Each count becomes the position of the group's first entry.
FN void group_append(global uint *lengths, local uint *counts) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stage = get_local_id(0); stage < STAGE_DONE; stage += get_local_size(0))
        if (counts[stage] > 0) counts[stage] = atomic_add(lengths + stage * COUNTER_STRIDE, counts[stage]);
    barrier(CLK_LOCAL_MEM_FENCE);
}

FN PixelSample pixel_sample_at(const LaunchParams *params, global const uint *blocks, uint id) {
    return pixel_sample_of(params, blocks, params->first_item + id / params->samples_per_item, id % params->samples_per_item);
}

FN void add_radiance(const Wavefront *w, uint id, float3 more) {
    PathState path;
    load_radiance(w, id, &path);
    path.radiance += more;
    store_radiance(w, id, &path);
}
