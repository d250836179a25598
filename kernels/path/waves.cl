// The path tracer in waves, for GPUs (after Laine et al. 2013, "Megakernels considered harmful").
//
// A wave is `turns` samples of each of some items. They begin together, take their bounces together, and are
// summed together. Rays wait in queues without gaps, so both walking and shading keep their lanes full.

// A warp fetches new rays when no more than this many lanes are still walking.
#define FEW_WALKING 24
// After the first primitive of a step, the rest wait unless this many lanes have some.
#define MANY_TESTING 8u
// Lanes that cannot vote fetch after this many steps.
#define STEPS_AT_ONCE 4

// `rays` and `lengths` are this bounce's, and `next_rays` and `next_lengths` the next one's.
#define WAVE_PARAMETERS                                                                                               \
    LAUNCH_PARAMETERS, global Queued *restrict rays, global Queued *restrict next_rays, global uint *restrict lengths, \
        global uint *restrict next_lengths, global Queued *restrict shadows, global float4 *restrict shadow_lights,   \
        global uint4 *restrict hits, global Carried *restrict carried, global Extra *restrict extras,                \
        global float4 *restrict radiances

FN Job job_at(const Shot *shot, global const uint *tiles, uint id) {
    return job_of(shot, tiles, shot->first_item + id / shot->turns, id % shot->turns);
}

FN Queued queued(float3 origin, float3 direction, uint word, uint id) {
    Queued ray = {(float4)(origin, as_float(word)), (float4)(direction, as_float(id))};
    return ray;
}

// A path's word has its bounces, above a byte with the clear sheets that it has passed.
FN uint bounces_of(Queued ray) { return as_uint(ray.origin.w) >> 8; }
FN uint id_of(Queued ray) { return as_uint(ray.direction.w); }

FN Queued put_away(const Path *path, uint id, global Carried *carried) {
    Carried kept = {(float4)(path->throughput, path->density), (float4)(path->last.normal, as_float(path->sampler.key))};
    carried[id] = kept;
    return queued(path->origin, path->direction, path->bounces << 8 | (path->vertex - path->bounces), id);
}

FN Extra extra_of(const Path *path, Ledger ledger) {
    Extra extra = {(float4)(path->last.point, as_float(key_for_rays(path))), (uint4)(0, 0, ledger.owes, as_uint(ledger.unshadowed))};
#if GLASS
    extra.more.xy = as_uint2(path->media);
#endif
    return extra;
}

FN Ledger ledger_in(Extra extra) {
    Ledger ledger = {extra.more.z, as_float(extra.more.w)};
    return ledger;
}

// The path as it was put away, without its radiance.
FN Path taken_out(Queued ray, uint sample, Carried kept, Extra extra) {
    Path path;
    path.origin = ray.origin.xyz;
    path.direction = ray.direction.xyz;
    path.throughput = kept.throughput.xyz;
    path.radiance = 0.0f;
    path.last.point = extra.last_point.xyz;
    path.last.normal = kept.last_normal.xyz;
    path.density = kept.throughput.w;
    path.bounces = bounces_of(ray);
    path.vertex = path.bounces + (as_uint(ray.origin.w) & 255u);
    path.sampler.key = as_uint(kept.last_normal.w);
    path.sampler.index = sample;
#if GLASS
    path.media = as_ulong(extra.more.xy);
#endif
    return path;
}

kernel void wave_begin(WAVE_PARAMETERS) {
    const Scene scene = SCENE;
    uint id = get_global_id(0);
    if (id >= (shot.end_item - shot.first_item) * shot.turns) return;
    Job job = job_at(&shot, tiles, id);
    if (!is_due(&shot, job)) return;
    Path path;
    Ledger ledger = {0, 0.0f};
    begin_sample(&scene, &shot, filter, job, &path);
    rays[atomic_inc(lengths + QUEUE_RAYS)] = put_away(&path, id, carried);
    if (EXTRAS) extras[id] = extra_of(&path, ledger);
    radiances[id] = 0.0f;
}

// One node for each lane that wants one, and then the primitives that are worth testing now.
FN bool walk_a_step(const Scene *scene, Walk *walk, bool walking, Errand errand, float3 *light, Stack stack) {
    if (walking && !walk->untested) walk_node(scene, walk, stack);
    do {
        if (walk->untested) walk_primitive(scene, walk, errand, light);
    } while (lanes_where(walk->untested) >= min(LANES, MANY_TESTING));
    return walking && walk_onward(walk, stack);
}

// Finds the paths' hits, and then adds the light of the shadow rays that nothing stops.
// Lanes fetch a ray whenever enough of them have finished theirs (Aila and Laine 2009).
kernel void wave_walk(WAVE_PARAMETERS) {
    const Scene scene = SCENE;
    const uint paths = lengths[QUEUE_RAYS], all = paths + lengths[QUEUE_SHADOWS];
    if (get_global_id(0) == 0) {
        next_lengths[QUEUE_RAYS] = next_lengths[QUEUE_SHADOWS] = next_lengths[QUEUE_TAKEN] = 0;
        count(counters + COUNT_RAYS, all);
    }
    if (get_global_id(0) / LANES * LANES >= all) return;
    Siblings stack[STACK_SIZE];
    Walk walk;
    walk.untested = 0;
    Errand errand = {false, false, 0};
    // The share of each channel that tinted sheets let through.
    float3 passing = 1.0f;
    bool walking = false;
    for (uint index = NONE;;) {
        if (!walking) {
            uint done = index;
            index = atomic_inc(lengths + QUEUE_TAKEN);
            if (done < paths) {
                hits[done] = (uint4)(walk.hit.primitive, walk.hit.instance, as_uint2(walk.hit.at));
            } else if (done < all && walk.hit.primitive == NONE) {
                float4 light = shadow_lights[done - paths];
                radiances[as_uint(light.w)] += (float4)(light.xyz * passing, 0.0f);
            }
            walking = index < all;
            if (walking) {
                bool shadow = index >= paths;
                Queued next = *(shadow ? shadows + (index - paths) : rays + index);
                Ray ray = {next.origin.xyz, next.direction.xyz, shadow ? next.origin.w : FLT_MAX};
                errand = errand_for(&shot, shadow, bounces_of(next), CUTOUTS ? as_uint(extras[id_of(next)].last_point.w) : 0);
                passing = 1.0f;
                walk_begin(&walk, ray);
            }
        }
        uint busy = lanes_where(walking), few = busy == LANES ? FEW_WALKING : 0, steps = 0;
        if (busy == 0) break;
        do {
            walking = walk_a_step(&scene, &walk, walking, errand, &passing, stack);
        } while (LANES > 1 ? lanes_where(walking) > few : walking && ++steps < STEPS_AT_ONCE);
    }
}

kernel void wave_shade(WAVE_PARAMETERS) {
    const Scene scene = SCENE;
    uint index = get_global_id(0);
    if (index >= lengths[QUEUE_RAYS]) return;
    Queued ray = rays[index];
    uint id = id_of(ray);
    Job job = job_at(&shot, tiles, id);
    Extra extra = {(float4)(0.0f), (uint4)(0)};
    if (EXTRAS) extra = extras[id];
    Ledger ledger = ledger_in(extra);
    Path path = taken_out(ray, job.sample, carried[id], extra);
    if (LAYERS) path.radiance = radiances[id].xyz;
    Hit hit = {hits[index].x, hits[index].y, as_float2(hits[index].zw)};
    Shadow shadow;
    if (shade(&scene, &shot, layers + slot_of(&shot, job), &ledger, &path, hit, &shadow))
        next_rays[atomic_inc(next_lengths + QUEUE_RAYS)] = put_away(&path, id, carried);
    if (EXTRAS) extras[id] = extra_of(&path, ledger);
    if (LAYERS)
        radiances[id] = (float4)(path.radiance, 0.0f);
    else if (total(path.radiance) != 0.0f)
        radiances[id] += (float4)(path.radiance, 0.0f);
    if (is_lit(&shadow)) {
        uint place = atomic_inc(next_lengths + QUEUE_SHADOWS);
        shadows[place] = queued(shadow.ray.origin, shadow.ray.direction, as_uint(shadow.ray.reach), id);
        shadow_lights[place] = (float4)(shadow.light, as_float(id));
    }
}

kernel void wave_end(WAVE_PARAMETERS) {
    uint item = get_global_id(0);
    if (item >= shot.end_item - shot.first_item) return;
    Job job = job_of(&shot, tiles, shot.first_item + item, 0);
    if (!is_due(&shot, job)) return;
    uint slot = slot_of(&shot, job);
    Sum sum = sums[slot];
    for (uint id = item * shot.turns; id < (item + 1) * shot.turns && is_due(&shot, job); id++, job.sample += shot.strands) {
        Ledger ledger = {0, 0.0f};
        if (LAYERS) ledger = ledger_in(extras[id]);
        sum = end_sample(&shot, layers + slot, counters, &ledger, sum, radiances[id].xyz);
    }
    sums[slot] = sum;
    show_sum(screen, &shot, job.pixel, sum);
}
