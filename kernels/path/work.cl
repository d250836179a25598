// A launch's work. An item is one pixel's samples in one strand of the film, and they are summed in turn.
// So no two lanes add to one sum, and each sum's order is the same however the work is split.

// Which sample of which pixel of the region.
typedef struct {
    uint2 pixel;
    uint sample;
} Job;

FN Job job_of(const Shot *shot, global const uint *tiles, uint item, uint turn) {
    uint place = item / shot->runs, tile = place / (TILE * TILE), across = (shot->size[0] + TILE - 1) / TILE;
    if (shot->flags & SHOT_CHOSEN_TILES) tile = tiles[tile];
    Job job = {(uint2)(tile % across, tile / across) * TILE + (uint2)(place, place / TILE) % TILE,
               shot->first_sample + item % shot->runs + turn * shot->strands};
    return job;
}

// False where a tile overhangs the region, and past an item's last sample.
FN bool is_due(const Shot *shot, Job job) {
    return job.pixel.x < shot->size[0] && job.pixel.y < shot->size[1] &&
           job.sample - shot->first_sample < shot->end_sample - shot->first_sample;
}

// Its place in the film.
FN uint slot_of(const Shot *shot, Job job) {
    return ((job.sample & (shot->strands - 1)) * shot->size[1] + job.pixel.y) * shot->size[0] + job.pixel.x;
}
