// The steps of a sample, from the camera to the film. `trace.cl` and `waves.cl` arrange them in two ways.

// Adds to a counter of two words.
FN void count(global uint *counter, uint more) {
    if (more > 0 && atomic_add(counter, more) > ~more) atomic_inc(counter + 1);
}

FN void begin_sample(const Scene *scene, const LaunchParams *params, global const float *filter, PixelSample work, Path *path) {
    uint2 pixel = work.pixel + (uint2)(params->origin[0], params->origin[1]);
    Sampler sampler = sampler_for((uint2)(params->seed[0], params->seed[1]), pixel.x + pixel.y * 0x10001u, work.sample);
    path_begin(path, camera_ray(params, filter, pixel, sobol_point(scene, sampler, 0)), sampler);
}

// Makes the choices of the path's next ray and shadow ray at see-through surfaces.
FN uint key_for_rays(const Path *path) { return hash(path->sampler.key + hash(path->sampler.index)) + 2 * path->vertex; }

FN RayFlags ray_flags_for(const LaunchParams *params, bool shadow, uint bounces, uint key) {
    RayFlags ray_flags = {shadow, !shadow && bounces == 0 && params->flags & LAUNCH_CULL, key + shadow};
    return ray_flags;
}

// Takes the path on from the end of its ray. False when it has no next ray; it may still have a shadow ray.
FN bool shade(const Scene *scene, const LaunchParams *params, global Aovs *aovs, AovState *aov_state, Path *path, Hit hit, Shadow *shadow) {
    Shadow none = {{splat(0.0f), splat(0.0f), 0.0f}, splat(0.0f)};
    *shadow = none;
    AovSample aov = {NONE, splat(0.0f), splat(0.0f), splat(0.0f), false, false};
#if AOVS
    Before before = before_end(scene, params, path);
#endif
    bool goes_on = path_advance(scene, path, hit, params->max_bounces, shadow, &aov);
#if AOVS
    aovs_add_event(params, aovs, aov_state, path, &before, &aov, shadow, goes_on);
#endif
    return goes_on;
}

FN bool is_lit(const Shadow *shadow) { return total(shadow->radiance) != 0.0f; }

FN Sum end_sample(const LaunchParams *params, global Aovs *aovs, global uint *counters, AovState *aov_state, Sum sum, float3 radiance) {
    if (max_component(radiance) > params->clamp) radiance *= ratio(params->clamp, max_component(radiance));
#if AOVS
    radiance = aovs_end_sample(params, aovs, aov_state, radiance);
#endif
    if (total(fabs(radiance)) < 1e30f) return with_sample(sum, radiance);
    count(counters + COUNT_DROPPED, 1);
    return sum;
}

FN void show_sum(write_only image2d_t screen, const LaunchParams *params, uint2 pixel, Sum sum) {
    if (params->flags & LAUNCH_WRITES_SCREEN)
        write_imagef(screen, convert_int2(pixel), (float4)(to_screen(params->gain * mean_of(sum), params->tone_map), 1.0f));
}
