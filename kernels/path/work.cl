// Handing out samples. An item is one pixel's samples in one strand of the film, and a lane traces them
// in turn. So no two lanes add to one sum, and each sum's order is the same however the work is split.

// A processor's core takes a few items at a time, to keep off the others' cache lines.
#define ITEMS_AT_ONCE (CPU ? 16 : 1)

typedef struct {
    // X in the low half and Y in the high, within the region; NONE before the first item.
    uint pixel;
    uint next_item;
} Work;

FN uint2 pixel_of(Work work) { return (uint2)(work.pixel & 0xffffu, work.pixel >> 16); }

FN uint slot_of(const Shot *shot, Work work, uint sample) {
    return ((sample & (shot->strands - 1)) * shot->size[1] + pixel_of(work).y) * shot->size[0] + pixel_of(work).x;
}

FN bool ends_item(const Shot *shot, uint sample) { return shot->end_sample - sample <= shot->strands; }

// Moves on to the next sample, of this item or another. False when the launch has none left.
FN bool next_sample(const Shot *shot, global uint *counter, global const uint *tiles, Work *work, uint *sample) {
    if (work->pixel != NONE && !ends_item(shot, *sample)) {
        *sample += shot->strands;
        return true;
    }
    for (;;) {
        if (work->next_item % ITEMS_AT_ONCE == 0) work->next_item = atomic_add(counter, ITEMS_AT_ONCE);
        uint item = shot->first_item + work->next_item++;
        work->pixel = NONE;
        if (item >= shot->end_item) return false;
        uint place = item / shot->runs, tile = place / (TILE * TILE), across = (shot->size[0] + TILE - 1) / TILE;
        if (shot->flags & SHOT_CHOSEN_TILES) tile = tiles[tile];
        uint2 pixel = (uint2)(tile % across, tile / across) * TILE + (uint2)(place, place / TILE) % TILE;
        if (pixel.x >= shot->size[0] || pixel.y >= shot->size[1]) continue;
        work->pixel = pixel.x | pixel.y << 16;
        *sample = shot->first_sample + item % shot->runs;
        return true;
    }
}
