// The steps of a sample, from the camera to the film. `trace.cl` and `waves.cl` arrange them in two ways.

// What every kernel of a launch is given. `Launch::arguments` on the host follows the same order.
#define LAUNCH_PARAMETERS                                                                                               \
    write_only image2d_t screen, global Sum *restrict sums, global Layers *restrict layers, global uint *restrict counters, \
        global const uint *restrict tiles, global const float *restrict filter, Shot shot, SCENE_PARAMETERS

// Adds to a counter of two words.
FN void count(global uint *counter, uint more) {
    if (more > 0 && atomic_add(counter, more) > ~more) atomic_inc(counter + 1);
}

FN void begin_sample(const Scene *scene, const Shot *shot, global const float *filter, Job job, Path *path) {
    uint2 pixel = job.pixel + (uint2)(shot->origin[0], shot->origin[1]);
    Sampler sampler = sampler_for((uint2)(shot->seed[0], shot->seed[1]), pixel.x + pixel.y * 0x10001u, job.sample);
    path_begin(path, camera_ray(shot, filter, pixel, draw_at(scene, sampler, 0)), sampler);
}

// Makes the choices of the path's next ray and shadow ray at see-through surfaces.
FN uint key_for_rays(const Path *path) { return hash(path->sampler.key + hash(path->sampler.index)) + 2 * path->vertex; }

FN Errand errand_for(const Shot *shot, bool shadow, uint bounces, uint key) {
    Errand errand = {shadow, !shadow && bounces == 0 && shot->flags & SHOT_CULL, key + shadow};
    return errand;
}

// Takes the path on from the end of its ray. False when it has no next ray; it may still have a shadow ray.
FN bool shade(const Scene *scene, const Shot *shot, global Layers *layers, Ledger *ledger, Path *path, Hit hit, Shadow *shadow) {
    Shadow none = {{splat(0.0f), splat(0.0f), 0.0f}, splat(0.0f)};
    *shadow = none;
    Sight sight = {NONE, splat(0.0f), splat(0.0f), splat(0.0f), false, false};
#if LAYERS
    Before before = before_end(scene, shot, path);
#endif
    bool goes_on = path_advance(scene, path, hit, shot->max_bounces, shadow, &sight);
#if LAYERS
    note_end(shot, layers, ledger, path, &before, &sight, shadow, goes_on);
#endif
    return goes_on;
}

FN bool is_lit(const Shadow *shadow) { return total(shadow->light) != 0.0f; }

FN Sum end_sample(const Shot *shot, global Layers *layers, global uint *counters, Ledger *ledger, Sum sum, float3 radiance) {
    if (largest(radiance) > shot->clamp) radiance *= ratio(shot->clamp, largest(radiance));
#if LAYERS
    radiance = note_sample(shot, layers, ledger, radiance);
#endif
    if (total(fabs(radiance)) < 1e30f) return with_sample(sum, radiance);
    count(counters + COUNT_DROPPED, 1);
    return sum;
}

FN void show_sum(write_only image2d_t screen, const Shot *shot, uint2 pixel, Sum sum) {
    if (shot->flags & SHOT_SHOWN)
        write_imagef(screen, convert_int2(pixel), (float4)(to_screen(shot->gain * mean_of(sum), shot->tone_map), 1.0f));
}
