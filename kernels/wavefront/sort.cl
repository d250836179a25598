// Hands each traced ray to the stage for its hit. Rays end out of order, so doing this as they end
// would scatter the shading stages' reads. Each work-group also sorts its hits by material, so that a warp takes one way through the shading.

// The first bins are the shading stages', and the rest share out the surfaces.
#define MATERIAL_BINS (SPECULAR || TEXTURES ? 64u : 1u)
#define BINS (STAGE_INTERSECT + MATERIAL_BINS)

// NONE for a path that is over.
FN uint bin_of(const Scene *scene, Hit hit, MediumStack media) {
    uint stage = stage_after(scene, hit, media);
    if (stage != STAGE_SURFACE) return stage == STAGE_DONE ? NONE : stage;
    return STAGE_INTERSECT + (MATERIAL_BINS > 1 ? scene->instances[instance_of(scene, hit)].material % MATERIAL_BINS : 0);
}

LARGE_GROUPS WAVEFRONT_KERNEL(sort_by_stage) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    count_kernel(counters);
    const uint end = queue_length(&w, STAGE_INTERSECT), lanes = get_local_size(0);
    const uint first = get_group_id(0) * lanes * SORTED_A_LANE + get_local_id(0);
    // A driver may end a kernel early, and report success.
    if (get_global_id(0) == 0 && lengths[RAYS_TAKEN] < end + queue_length(&w, STAGE_SHADOW)) add_to_long(counters + COUNT_UNFINISHED, 1);
    local uint counts[STAGE_DONE], in_bin[BINS];
    uint bins[SORTED_A_LANE], places[SORTED_A_LANE];
#pragma unroll
    for (uint i = 0; i < SORTED_A_LANE; i++) {
        Hit traced;
        PathState path = {.media = 0};
        load_hit(&w, first + i * lanes < end ? first + i * lanes : 0, &traced);
        if (VOLUMES) load_scattering(&w, first + i * lanes < end ? first + i * lanes : 0, &path);
        bins[i] = first + i * lanes < end ? bin_of(&scene, traced, path.media) : NONE;
    }
    for (uint bin = get_local_id(0); bin < BINS; bin += lanes) in_bin[bin] = 0;
    group_clear(counts);
#pragma unroll
    for (uint i = 0; i < SORTED_A_LANE; i++) {
        // With a branch for a counter, a compiler can make one atomic of a warp's.
        if (MATERIAL_BINS == 1 && bins[i] == STAGE_INTERSECT)
            places[i] = atomic_inc(in_bin + STAGE_INTERSECT);
        else if (bins[i] != NONE)
            places[i] = atomic_inc(in_bin + bins[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Each bin's count becomes its start within its stage's.
    if (get_local_id(0) == 0 && first < end) {
        uint surfaces = 0;
        for (uint bin = 0; bin < BINS; bin++) {
            uint held = in_bin[bin];
            in_bin[bin] = surfaces;
            if (bin < STAGE_INTERSECT) counts[bin] = held;
            if (bin >= STAGE_INTERSECT) surfaces += held;
        }
        counts[STAGE_SURFACE] = surfaces;
    }
    group_append(lengths, counts);
#pragma unroll
    for (uint i = 0; i < SORTED_A_LANE; i++) {
        uint stage = bins[i] < STAGE_INTERSECT ? bins[i] : STAGE_SURFACE;
        if (bins[i] != NONE) queue_of(&w, stage)[counts[stage] + in_bin[bins[i]] + places[i]] = first + i * lanes;
    }
}
