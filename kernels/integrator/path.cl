// What the stages of a path share. `PathState` and `ShadowRay` are declared in `render/path_state.rs`,
// and the stages in `render/stages.rs`.

// What a ray met, for the AOVs.
typedef struct {
    // NONE for the environment.
    uint instance;
    float3 point, albedo, normal;
    // A mirror or clear glass, in which the eye sees something else.
    bool clear;
    bool catches_shadows;
    // A surface that nobody sees.
    bool is_null;
    // The path went on through smooth glass, or off a shadow catcher that reflects.
    bool is_passed, is_reflection;
    // Whether the pixel has met nothing nearer.
    bool is_nearest;
    uint triangle;
} AovSample;

FN AovSample aov_sample(uint instance, float3 point, float3 albedo, float3 normal) {
    return (AovSample){.instance = instance, .point = point, .albedo = albedo, .normal = normal};
}

// A shading stage takes the path on from where its ray ended, and gives the next stage: STAGE_INTERSECT
// for a new ray, a later shading stage, or STAGE_DONE. It may fill in a shadow ray, what the AOVs see,
// and in training its vertex's record.
#define SHADE(name)                                                                                                      \
    FN uint shade_##name(const Scene *scene, const LaunchParams *params, global uint *counters, PixelSample work, PathState *path, \
                         Hit hit, ShadowRay *shadow, AovSample *aov, global TrainingVertex *record)

// Ends a path that has met a limit, and counts it, so that the user is told.
FN uint cut_short(global uint *counter) {
    add_to_long(counter, 1);
    return STAGE_DONE;
}

// Passes are not bounces, so this bounds the time that a path takes.
FN bool has_passed_too_many(const PathState *path) { return path->vertex - path->bounces > MOST_THIN_PASSES + SUBSURFACE * path->bounces; }

// The stage that takes a path on from the end of its ray.
FN uint stage_at_end(const Scene *scene, Hit hit) {
    if (hit.primitive != NONE) return STAGE_SURFACE;
    return (AOVS | SUNS) || total(scene->light_params.environment_color.xyz) > 0.0f ? STAGE_MISS : STAGE_DONE;
}

// The first stage after a ray through these media.
FN uint stage_after(const Scene *scene, Hit hit, MediumStack media) { return participate(scene, media) ? STAGE_VOLUME : stage_at_end(scene, hit); }

FN PathState path_from(Ray ray, Sampler sampler, MediumStack media) {
    PathState path = {.origin = ray.origin, .direction = ray.direction, .time = ray.time, .throughput = splat(1.0f), .media = media,
                      .sampler_key = sampler.key, .ray_key = hash(sampler.key + hash(sampler.index))};
    return path;
}

FN Sampler sampler_of(const PathState *path, uint sample_index) {
    Sampler sampler = {path->sampler_key, sample_index};
    return sampler;
}

FN LightSampleContext last_context(const PathState *path) {
    LightSampleContext last = {PASSES ? path->last_point : path->origin, path->last_normal, path->time};
    return last;
}

// The wavefront keeps it only with cut-outs, volumes or subsurface scattering.
FN uint key_for_rays(const PathState *path) { return path->ray_key + 2 * path->vertex; }

FN Ray path_ray(const LaunchParams *params, const PathState *path, RayFlags *ray_flags) {
    RayFlags flags = {false, path->bounces == 0 && params->flags & LAUNCH_CULL, key_for_rays(path), 0};
    Ray ray = {path->origin, path->direction, FLT_MAX, path->time};
    *ray_flags = flags;
    return ray;
}

FN Ray shadow_ray(const ShadowRay *shadow, RayFlags *ray_flags) {
    RayFlags flags = {true, false, shadow->key + 1, 0};
    Ray ray = {shadow->origin, shadow->direction, shadow->t_max, shadow->time};
    *ray_flags = flags;
    return ray;
}

// Whether there is a shadow ray to trace.
FN bool is_lit(const ShadowRay *shadow) { return total(shadow->radiance) != 0.0f; }
