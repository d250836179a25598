// The path tracer in waves, for GPUs (after Laine et al. 2013, "Megakernels considered harmful").
//
// A wave is `samples_per_item` samples of each of some items. They begin together, take their bounces together, and are
// summed together. Rays wait in queues without gaps, so both walking and shading keep their lanes full.

// A warp fetches new rays when no more than this many lanes are still walking.
#define FEW_TRAVERSING 24
// After the first primitive of a step, the rest wait unless this many lanes have some.
#define MANY_TESTING 8u
// Lanes that cannot vote fetch after this many steps.
#define STEPS_AT_ONCE 4

// `rays` and `lengths` are this bounce's, and `next_rays` and `next_lengths` the next one's.
#define WAVE_PARAMETERS                                                                                               \
    LAUNCH_PARAMETERS, SCENE_PARAMETERS, global Queued *restrict rays, global Queued *restrict next_rays, global uint *restrict lengths, \
        global uint *restrict next_lengths, global Queued *restrict shadows, global float4 *restrict shadow_lights,   \
        global uint4 *restrict hits, global Carried *restrict carried, global Extra *restrict extras,                \
        global float4 *restrict radiances

FN PixelSample pixel_sample_at(const LaunchParams *params, global const uint *blocks, uint id) {
    return pixel_sample_of(params, blocks, params->first_item + id / params->samples_per_item, id % params->samples_per_item);
}

FN Queued queued(float3 origin, float3 direction, uint word, uint id) {
    Queued ray = {(float4)(origin, as_float(word)), (float4)(direction, as_float(id))};
    return ray;
}

// A path's word has its bounces, above a byte with the thin-walled glass that it has passed.
FN uint bounces_of(Queued ray) { return as_uint(ray.origin.w) >> 8; }
FN uint id_of(Queued ray) { return as_uint(ray.direction.w); }

FN Queued put_away(const Path *path, uint id, global Carried *carried) {
    Carried kept = {(float4)(path->throughput, path->pdf), (float4)(path->last.normal, as_float(path->sampler.key))};
    carried[id] = kept;
    return queued(path->origin, path->direction, path->bounces << 8 | (path->vertex - path->bounces), id);
}

FN Extra extra_of(const Path *path, AovState aov_state) {
    Extra extra = {(float4)(path->last.point, as_float(key_for_rays(path))), (uint4)(0, 0, aov_state.pending, as_uint(aov_state.unshadowed))};
#if GLASS
    extra.more.xy = as_uint2(path->media);
#endif
    return extra;
}

FN AovState ledger_in(Extra extra) {
    AovState aov_state = {extra.more.z, as_float(extra.more.w)};
    return aov_state;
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
    path.pdf = kept.throughput.w;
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
    const Scene scene = {SCENE_VALUES};
    uint id = get_global_id(0);
    if (id >= (params.end_item - params.first_item) * params.samples_per_item) return;
    PixelSample work = pixel_sample_at(&params, blocks, id);
    if (!is_in_launch(&params, work)) return;
    Path path;
    AovState aov_state = {0, 0.0f};
    begin_sample(&scene, &params, filter, work, &path);
    rays[atomic_inc(lengths + QUEUE_RAYS)] = put_away(&path, id, carried);
    if (EXTRAS) extras[id] = extra_of(&path, aov_state);
    radiances[id] = 0.0f;
}

// One node for each lane that wants one, and then the primitives that are worth testing now.
FN bool traversal_step(const Scene *scene, Traversal *traversal, bool traversing, RayFlags ray_flags, float3 *light, Stack stack) {
    if (traversing && !traversal->untested) traverse_node(scene, traversal, stack);
    do {
        if (traversal->untested) traverse_primitive(scene, traversal, ray_flags, light);
    } while (warp_count(traversal->untested) >= min(WARP_SIZE, MANY_TESTING));
    return traversing && traversal_continue(traversal, stack);
}

// Finds the paths' hits, and then adds the light of the shadow rays that nothing stops.
// Lanes fetch a ray whenever enough of them have finished theirs (Aila and Laine 2009).
kernel void wave_walk(WAVE_PARAMETERS) {
    const Scene scene = {SCENE_VALUES};
    const uint paths = lengths[QUEUE_RAYS], all = paths + lengths[QUEUE_SHADOWS];
    if (get_global_id(0) == 0) {
        next_lengths[QUEUE_RAYS] = next_lengths[QUEUE_SHADOWS] = next_lengths[QUEUE_TAKEN] = 0;
        count(counters + COUNT_RAYS, all);
    }
    if (get_global_id(0) / WARP_SIZE * WARP_SIZE >= all) return;
    NodeGroup stack[STACK_SIZE];
    Traversal traversal;
    traversal.untested = 0;
    RayFlags ray_flags = {false, false, 0};
    // The share of each channel that tinted sheets let through.
    float3 passing = 1.0f;
    bool traversing = false;
    for (uint index = NONE;;) {
        if (!traversing) {
            uint done = index;
            index = atomic_inc(lengths + QUEUE_TAKEN);
            if (done < paths) {
                hits[done] = (uint4)(traversal.hit.primitive, traversal.hit.instance, as_uint2(traversal.hit.at));
            } else if (done < all && traversal.hit.primitive == NONE) {
                float4 light = shadow_lights[done - paths];
                radiances[as_uint(light.w)] += (float4)(light.xyz * passing, 0.0f);
            }
            traversing = index < all;
            if (traversing) {
                bool shadow = index >= paths;
                Queued next = *(shadow ? shadows + (index - paths) : rays + index);
                Ray ray = {next.origin.xyz, next.direction.xyz, shadow ? next.origin.w : FLT_MAX};
                ray_flags = ray_flags_for(&params, shadow, bounces_of(next), CUTOUTS ? as_uint(extras[id_of(next)].last_point.w) : 0);
                passing = 1.0f;
                traversal_begin(&traversal, ray);
            }
        }
        uint busy = warp_count(traversing), few = busy == WARP_SIZE ? FEW_TRAVERSING : 0, steps = 0;
        if (busy == 0) break;
        do {
            traversing = traversal_step(&scene, &traversal, traversing, ray_flags, &passing, stack);
        } while (WARP_SIZE > 1 ? warp_count(traversing) > few : traversing && ++steps < STEPS_AT_ONCE);
    }
}

kernel void wave_shade(WAVE_PARAMETERS) {
    const Scene scene = {SCENE_VALUES};
    uint index = get_global_id(0);
    if (index >= lengths[QUEUE_RAYS]) return;
    Queued ray = rays[index];
    uint id = id_of(ray);
    PixelSample work = pixel_sample_at(&params, blocks, id);
    Extra extra = {(float4)(0.0f), (uint4)(0)};
    if (EXTRAS) extra = extras[id];
    AovState aov_state = ledger_in(extra);
    Path path = taken_out(ray, work.sample, carried[id], extra);
    if (AOVS) path.radiance = radiances[id].xyz;
    Hit hit = {hits[index].x, hits[index].y, as_float2(hits[index].zw)};
    Shadow shadow;
    if (shade(&scene, &params, aovs + slot_of(&params, work), &aov_state, &path, hit, &shadow))
        next_rays[atomic_inc(next_lengths + QUEUE_RAYS)] = put_away(&path, id, carried);
    if (EXTRAS) extras[id] = extra_of(&path, aov_state);
    if (AOVS)
        radiances[id] = (float4)(path.radiance, 0.0f);
    else if (total(path.radiance) != 0.0f)
        radiances[id] += (float4)(path.radiance, 0.0f);
    if (is_lit(&shadow)) {
        uint place = atomic_inc(next_lengths + QUEUE_SHADOWS);
        shadows[place] = queued(shadow.ray.origin, shadow.ray.direction, as_uint(shadow.ray.t_max), id);
        shadow_lights[place] = (float4)(shadow.radiance, as_float(id));
    }
}

kernel void wave_end(WAVE_PARAMETERS) {
    uint item = get_global_id(0);
    if (item >= params.end_item - params.first_item) return;
    PixelSample work = pixel_sample_of(&params, blocks, params.first_item + item, 0);
    if (!is_in_launch(&params, work)) return;
    uint slot = slot_of(&params, work);
    Sum sum = sums[slot];
    for (uint id = item * params.samples_per_item; id < (item + 1) * params.samples_per_item && is_in_launch(&params, work); id++, work.sample += params.partials) {
        AovState aov_state = {0, 0.0f};
        if (AOVS) aov_state = ledger_in(extras[id]);
        sum = end_sample(&params, aovs + slot, counters, &aov_state, sum, radiances[id].xyz);
    }
    sums[slot] = sum;
    show_sum(screen, &params, work.pixel, sum);
}
