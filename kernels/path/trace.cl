// The path-tracing kernel. Its lanes stay for the whole launch, and take turns at two things: those whose
// rays have ended shade and, if the path is over, begin another; then all walk the BVH until few are left.

// A warp goes back to shading when no more than this many lanes are still walking.
#ifndef FEW_WALKING
#define FEW_WALKING 12
#endif
// Primitives wait until this many lanes have some to test, or no lane has anything else to do.
#ifndef MANY_TESTING
#define MANY_TESTING 8
#endif
#ifndef MANY_FIRST
#define MANY_FIRST 1
#endif
#ifndef SWITCH
#define SWITCH 0
#endif
// Marks the last sample of an item.
#define LAST_OF_ITEM 0x80000000u

typedef enum { IDLE, SHADOWING, SHADOWED, EXTENDING } Phase;

typedef struct {
    Work work;
    Path path;
    // Whether the path has a ray that has not been shaded.
    bool alive;
    // The slot of a sample that lacks only its last shadow ray, or NONE. The next path begins meanwhile.
    uint unsummed;
    Phase phase;
    Walk walk;
    // What the shadow ray brings if nothing stops it.
    float3 light;
    // For the choices at see-through surfaces.
    uint key;
#if LAYERS
    Ledger ledger;
#endif
} Lane;

typedef struct {
    global Sum *sums;
    global Layers *layers;
    global uint *counters;
} Film;

// Adds to a counter of two words.
FN void count(global uint *counter, uint more) {
    if (more > 0 && atomic_add(counter, more) > ~more) atomic_inc(counter + 1);
}

FN void sum_sample(write_only image2d_t screen, const Shot *shot, Film film, Lane *lane) {
    uint slot = lane->unsummed & ~LAST_OF_ITEM;
    float3 radiance = lane->path.radiance;
    if (largest(radiance) > shot->clamp) radiance *= ratio(shot->clamp, largest(radiance));
#if LAYERS
    radiance = note_sample(shot, film.layers + slot, &lane->ledger, radiance);
#endif
    Sum sum = film.sums[slot];
    if (total(fabs(radiance)) < 1e30f)
        film.sums[slot] = sum = with_sample(sum, radiance);
    else
        count(film.counters + COUNT_DROPPED, 1);
    if (shot->flags & SHOT_SHOWN && lane->unsummed & LAST_OF_ITEM) {
        int2 pixel = (int2)((int)(slot % shot->size[0]), (int)(slot / shot->size[0]));
        write_imagef(screen, pixel, (float4)(to_screen(shot->gain * mean_of(sum), shot->tone_map), 1.0f));
    }
    lane->path.radiance = 0.0f;
    lane->unsummed = NONE;
}

FN uint key_for_ray(const Path *path) { return hash(path->sampler.key + hash(path->sampler.index)) + 2 * path->vertex; }

// Takes the path on from the end of its ray, and gives the shadow ray.
FN Shadow shade(const Scene *scene, const Shot *shot, Film film, Lane *lane) {
    Path *path = &lane->path;
    Shadow shadow = {{splat(0.0f), splat(0.0f), 0.0f}, splat(0.0f)};
    if (!lane->alive) return shadow;
    Sight sight = {NONE, splat(0.0f), splat(0.0f), splat(0.0f), false, false};
    uint slot = slot_of(shot, lane->work, path->sampler.index);
#if LAYERS
    Before before = before_end(scene, shot, path);
#endif
    lane->alive = path_advance(scene, path, lane->walk.hit, shot->max_bounces, &shadow, &sight);
#if LAYERS
    note_end(shot, film.layers + slot, &lane->ledger, path, &before, &sight, &shadow, lane->alive);
#endif
    if (!lane->alive) lane->unsummed = slot | (ends_item(shot, path->sampler.index) ? LAST_OF_ITEM : 0);
    lane->key = key_for_ray(path) + 1;
    return shadow;
}

FN void begin_path(const Scene *scene, const Shot *shot, global const float *filter, Lane *lane) {
    uint2 pixel = pixel_of(lane->work) + (uint2)(shot->origin[0], shot->origin[1]);
    Sampler sampler = sampler_for((uint2)(shot->seed[0], shot->seed[1]), pixel.x + pixel.y * 0x10001u, lane->path.sampler.index);
    path_begin(&lane->path, camera_ray(shot, filter, pixel, draw_at(scene, sampler, 0)), sampler);
    lane->alive = true;
}

FN void extend(Lane *lane) {
    Ray ray = {lane->path.origin, lane->path.direction, FLT_MAX};
    walk_begin(&lane->walk, ray);
    lane->key = key_for_ray(&lane->path);
    lane->phase = lane->alive ? EXTENDING : IDLE;
}

FN bool walking(const Lane *lane) { return lane->phase == SHADOWING || lane->phase == EXTENDING; }

#if PROFILE
#define TALLY(i, yes) tally[i] += (yes), tally[i + 1] += lanes_where(yes) > 0
#define TALLY_ARG , tally
#define TALLY_PARAM , uint *tally
#else
#define TALLY(i, yes)
#define TALLY_ARG
#define TALLY_PARAM
#endif

// One node for each lane that wants one, then the primitives if it is worth it.
FN void walk_a_step(const Scene *scene, const Shot *shot, Lane *lane, Stack stack TALLY_PARAM) {
    Walk *walk = &lane->walk;
    Errand errand = {lane->phase == SHADOWING, lane->phase == EXTENDING && shot->flags & SHOT_CULL && lane->path.bounces == 0, lane->key};
    TALLY(0, walking(lane) && !walk->untested);
    if (walking(lane) && !walk->untested) walk_node(scene, walk, stack);
    uint testing = lanes_where(walk->untested);
    if ((testing >= min((uint)LANES, (uint)MANY_FIRST)) | (MANY_FIRST > 1 ? testing > 0 && 2 * testing >= lanes_where(walking(lane)) : 0)) do {
        TALLY(2, walk->untested != 0);
        if (walk->untested) walk_primitive(scene, walk, errand, &lane->light);
    } while (lanes_where(walk->untested) >= min((uint)LANES, (uint)MANY_TESTING));
    if (!walking(lane) || walk_onward(walk, stack)) return;
    if (errand.shadow && walk->hit.primitive == NONE) lane->path.radiance += lane->light;
    lane->phase = errand.shadow ? SHADOWED : IDLE;
}

kernel void trace(write_only image2d_t screen, global Sum *sums, global Layers *layers, global uint *counters,
                  global uint *items_taken, global const uint *tiles, global const float *filter, Shot shot, SCENE_PARAMETERS) {
    const Scene scene = SCENE;
    const Film film = {sums, layers, counters};
    DECLARE_STACK;
    Lane lane = {{NONE, 0}};
    lane.unsummed = NONE;
    bool has_work = true;
    uint rays = 0;
#if PROFILE
    uint tally[6] = {0, 0, 0, 0, 0, 0};
#endif
    for (;;) {
#if SWITCH == 0
        if (lane.phase == SHADOWED) {
            extend(&lane);
            rays += lane.alive;
        }
#endif
        TALLY(4, lane.phase == IDLE && lane.alive);
#if SHADE_LANES
        if (lanes_where(lane.phase == IDLE) >= min(SHADE_LANES, LANES))
#endif
        if (lane.phase == IDLE) {
            if (lane.unsummed != NONE) sum_sample(screen, &shot, film, &lane);
            Shadow shadow = shade(&scene, &shot, film, &lane);
            if (!lane.alive && has_work) {
                has_work = next_sample(&shot, items_taken, tiles, &lane.work, &lane.path.sampler.index);
                if (has_work) begin_path(&scene, &shot, filter, &lane);
            }
            lane.light = shadow.light;
            if (total(shadow.light) != 0.0f) {
                walk_begin(&lane.walk, shadow.ray);
                lane.phase = SHADOWING;
            } else {
                extend(&lane);
            }
            rays += walking(&lane);
        }
        if (lanes_where(lane.phase != IDLE || lane.alive || lane.unsummed != NONE) == 0) break;
        walk_aim(&lane.walk);
#if SWITCH == 2
        for (uint round = 0; round < 2; round++) {
#endif
        do {
            walk_a_step(&scene, &shot, &lane, stack TALLY_ARG);
#if SWITCH == 1
            if (lane.phase == SHADOWED) {
                extend(&lane);
                rays += lane.alive;
            }
#endif
        } while (lanes_where(walking(&lane)) > min((uint)LANES - 1, (uint)FEW_WALKING));
#if SWITCH == 2
            if (lanes_where(lane.phase == SHADOWED) == 0) break;
            if (lane.phase == SHADOWED) {
                extend(&lane);
                rays += lane.alive;
                walk_aim(&lane.walk);
            }
        }
#endif
    }
    count(counters + COUNT_RAYS, rays);
#if PROFILE
    for (uint i = 0; i < 6; i++) count(counters + 4 + 2 * i, tally[i]);
#endif
}
