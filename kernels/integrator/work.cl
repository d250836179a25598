// A launch's work. An item is one pixel's samples in one partial sum of the film, and they are summed in turn.
// So no two lanes add to one sum, and each sum's order is the same however the work is split.

// Which sample of which pixel of the region.
typedef struct {
    uint2 pixel;
    uint sample;
} PixelSample;

FN PixelSample pixel_sample_of(const LaunchParams *params, global const uint *blocks, uint item, uint turn) {
    uint place = item / params->items_per_pixel, block = place / (BLOCK * BLOCK), across = (params->size[0] + BLOCK - 1) / BLOCK;
    if (params->flags & LAUNCH_ACTIVE_BLOCKS) block = blocks[block];
    PixelSample work = {(uint2)(block % across, block / across) * BLOCK + (uint2)(place, place / BLOCK) % BLOCK,
               params->first_sample + item % params->items_per_pixel + turn * params->partials};
    return work;
}

// False where a block overhangs the region, and past an item's last sample.
FN bool is_in_launch(const LaunchParams *params, PixelSample work) {
    return work.pixel.x < params->size[0] && work.pixel.y < params->size[1] &&
           work.sample - params->first_sample < params->end_sample - params->first_sample;
}

// Its place in the film.
FN uint slot_of(const LaunchParams *params, PixelSample work) {
    return ((work.sample & (params->partials - 1)) * params->size[1] + work.pixel.y) * params->size[0] + work.pixel.x;
}
