// The last stage: each item's samples are added to the film, in order.

WAVEFRONT_KERNEL(accumulate) {
    const Wavefront w = {QUEUE_VALUES, STATE_VALUES};
    count_kernel(counters);
    uint item = get_global_id(0);
    if (item >= params.end_item - params.first_item) return;
    PixelSample work = pixel_sample_of(&params, blocks, params.first_item + item, 0);
    if (!is_in_launch(&params, work)) return;
    uint slot = slot_of(&params, work), first = item * params.samples_per_item;
    Sum sum = sums[slot];
    for (uint id = first; id < first + params.samples_per_item && is_in_launch(&params, work); id++, work.sample += params.partials) {
        PathState path;
        load_radiance(&w, id, &path);
        load_aov_state(&w, id, &path);
        sum = end_sample(&params, aovs, slot, counters, &path, sum);
    }
    sums[slot] = sum;
    show_sum(screen, &params, work.pixel, sum);
}
