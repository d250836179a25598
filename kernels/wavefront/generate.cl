// The first stage: camera rays fill the room that is left in the queue of rays.

WAVEFRONT_KERNEL(generate_rays) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    count_kernel(counters);
    local uint counts[STAGE_DONE];
    uint id = lengths[SAMPLES_BEGUN] + get_global_id(0);
    bool is_due = get_global_id(0) < samples_beginning(&w, &params);
    PixelSample work = pixel_sample_at(&params, blocks, is_due ? id : 0);
    is_due = is_due && is_in_launch(&params, work);
    group_clear(counts);
    uint position = is_due ? atomic_inc(counts) : 0;
    group_append(lengths + RAYS_GENERATED, counts);
    if (!is_due) return;
    PathState path = begin_sample(&scene, &params, filter, work);
    path.id = id;
    position += lengths[RAYS_QUEUED] + counts[0];
    store_ray(&w, position, &path);
    store_scattering(&w, position, &path);
    store_radiance(&w, id, &path);
    store_aov_state(&w, id, &path);
}
