// The first stage: a camera ray for each sample of the wave.

WAVEFRONT_KERNEL(generate_rays) {
    const Scene scene = {SCENE_VALUES};
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    uint id = get_global_id(0);
    if (id >= (params.end_item - params.first_item) * params.samples_per_item) return;
    PixelSample work = pixel_sample_at(&params, blocks, id);
    if (!is_in_launch(&params, work)) return;
    PathState path = begin_sample(&scene, &params, filter, work);
    store_ray(&w, id, &path);
    store_scattering(&w, id, &path);
    store_radiance(&w, id, &path);
    store_aov_state(&w, id, &path);
    enqueue(&w, STAGE_INTERSECT, id);
}
