// The first stage: a camera ray for each sample of the wave.

WAVEFRONT_KERNEL(generate_rays) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    count_kernel(counters);
    local uint counts[STAGE_DONE];
    uint id = get_global_id(0);
    bool is_due = id < (params.end_item - params.first_item) * params.samples_per_item;
    PixelSample work = pixel_sample_at(&params, blocks, is_due ? id : 0);
    is_due = is_due && is_in_launch(&params, work);
    group_clear(counts);
    uint place = is_due ? atomic_inc(counts + STAGE_INTERSECT) : 0;
    group_append(lengths, counts);
    if (!is_due) return;
    PathState path = begin_sample(&scene, &params, filter, work);
    path.id = id;
    store_ray(&w, counts[STAGE_INTERSECT] + place, &path);
    store_scattering(&w, id, &path);
    store_radiance(&w, id, &path);
    store_aov_state(&w, id, &path);
}
