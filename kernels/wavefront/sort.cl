// Hands each traced ray to the stage for its hit. Rays end out of order, so doing this as they end
// would scatter the shading stages' reads.

WAVEFRONT_KERNEL(sort_by_stage) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    count_kernel(counters);
    const uint end = queue_length(&w, STAGE_INTERSECT), lanes = get_local_size(0);
    const uint first = get_group_id(0) * lanes * SORTED_A_LANE + get_local_id(0);
    // A driver may end a kernel early, and report success.
    if (get_global_id(0) == 0 && lengths[RAYS_TAKEN] < end + queue_length(&w, STAGE_SHADOW)) count(counters + COUNT_UNFINISHED, 1);
    local uint counts[STAGE_DONE];
    uint stages[SORTED_A_LANE], places[SORTED_A_LANE];
#pragma unroll
    for (uint i = 0; i < SORTED_A_LANE; i++) {
        Hit traced;
        load_hit(&w, first + i * lanes < end ? first + i * lanes : 0, &traced);
        stages[i] = first + i * lanes < end ? stage_after(&scene, traced) : STAGE_DONE;
    }
    group_clear(counts);
    // With a branch for each counter, a compiler can make one atomic of a warp's.
#define COUNT(name, number) if (stages[i] == number) places[i] = atomic_inc(counts + number);
#pragma unroll
    for (uint i = 0; i < SORTED_A_LANE; i++) {
        SHADING_STAGES(COUNT)
    }
    group_append(lengths, counts);
#pragma unroll
    for (uint i = 0; i < SORTED_A_LANE; i++)
        if (stages[i] != STAGE_DONE) queue_of(&w, stages[i])[counts[stages[i]] + places[i]] = first + i * lanes;
}
