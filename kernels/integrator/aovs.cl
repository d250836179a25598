// What a sample adds to a pixel's AOVs. They are running means, written as soon as each is known.

// What a sample has still to add.
#define PENDING_GUIDES 1u
#define PENDING_DIRECT 2u
#define PENDING_CATCHER 4u
// The end of the ray that leaves a shadow catcher.
#define PENDING_CATCHER_RAY 8u
// All the rest, once its first hit is added.
#define PENDING_REST 16u
// It may yet see the background: it has passed only smooth glass, or has been reflected by a shadow catcher.
#define PENDING_BACKGROUND 32u
#define PENDING_REFLECTION 64u

#if AOVS

// A path as it was before its ray ended.
typedef struct {
    float3 radiance, throughput, direction, environment;
} PathBefore;

FN PathBefore path_before(const Scene *scene, const LaunchParams *params, const PathState *path) {
    bool wants_environment = params->flags & LAUNCH_CATCHERS && (path->bounces == 0 || path->pending_aovs & PENDING_CATCHER_RAY);
    PathBefore before = {path->radiance, path->throughput, path->direction, wants_environment ? environment_contribution(scene, params, path) : splat(0.0f)};
    return before;
}

FN float3 toward(float3 mean, float3 value, float weight) { return all(isfinite(value)) ? mix(mean, value, weight) : mean; }

FN void blend_into(global float4 *mean, float3 value, uint samples) {
    float4 old = *mean;
    *mean = (float4)(toward(old.xyz, value, reciprocal((float)samples)), old.w);
}

// What the camera's ray met. It counts as opaque until `aovs_add_background` says otherwise.
FN void aovs_add_first_hit(const LaunchParams *params, global Aovs *aovs, PathState *path, AovSample *aov) {
    uint samples = ++aovs->samples;
    float weight = reciprocal((float)samples);
    float depth = aov->instance != NONE ? depth_along(params, aov->point - params->views[0].eye.xyz) : MISS_DEPTH;
    aov->is_nearest = samples == 1 || depth < aovs->depth;
    if (aov->is_nearest) {
        aovs->depth = depth;
        aovs->id = aov->instance + 1;
    }
    aovs->alpha += weight * (1.0f - aovs->alpha);
    if (params->flags & LAUNCH_CATCHERS) FOUR(aovs, behind) *= 1.0f - weight;
    path->pending_aovs = PENDING_REST | PENDING_GUIDES | PENDING_DIRECT | PENDING_BACKGROUND;
}

// For a ray that may still see the background. Says whether a shadow catcher has caught it.
FN bool aovs_add_background(const Scene *scene, const LaunchParams *params, global Aovs *aovs, uint2 pixel, PathState *path,
                            const PathBefore *before, AovSample *aov, bool is_first) {
    const bool met = aov->instance != NONE, transparent = params->flags & LAUNCH_TRANSPARENT, hides = hides_environment(scene, params);
    const bool is_reflected = CATCHER_REFLECTIONS && path->pending_aovs & PENDING_REFLECTION;
    // A caught sample has no colour, so one that has found light on its way stays opaque.
    const bool caught = met && aov->catches_shadows && (is_first || total(before->radiance) == 0.0f);
    if (!(aov->is_passed && hides)) path->pending_aovs &= ~PENDING_BACKGROUND;
    if (CATCHER_REFLECTIONS && aov->is_reflection) path->pending_aovs |= PENDING_BACKGROUND | PENDING_REFLECTION;
    if (met && !caught) return false;

    // A volume or tinted glass covers what is behind it by all that it has absorbed.
    const float clear = (VOLUMES | !is_first) ? min(total(before->throughput) * (1.0f / 3.0f), 1.0f) : 1.0f;
    const float weight = reciprocal((float)aovs->samples);
    float3 seen = before->environment;
    // What a floor's reflection lies over is behind the floor.
    const float3 direction = is_reflected ? -reflect(before->direction, path->last_normal) : before->direction;
    if (is_reflected && !hides) seen = before->throughput * environment_evaluate(scene, direction).xyz;
    if (hides) seen = transparent ? splat(0.0f) : before->throughput * background_at(scene, params, pixel, direction);
    if (transparent) aovs->alpha = max(aovs->alpha - weight * clear, 0.0f);
    if (caught || is_reflected) FOUR(aovs, behind) += weight * (float4)(seen, transparent ? clear : 0.0f);
    if (!met && (hides || is_reflected)) path->radiance = before->radiance + (is_reflected ? splat(0.0f) : seen);
    if (caught) path->pending_aovs |= PENDING_CATCHER | PENDING_CATCHER_RAY;
    // What shows through a catcher is detail that denoisers must keep.
    if (caught && !transparent) aov->albedo = seen;
    return caught;
}

FN void aovs_add_direct(global Aovs *aovs, PathState *path) {
    if (path->pending_aovs & PENDING_DIRECT)
        blend_into(&FOUR(aovs, direct), path->pending_aovs & PENDING_CATCHER ? splat(0.0f) : path->radiance - path->caustics, aovs->samples);
    path->pending_aovs &= ~PENDING_DIRECT;
}

// After each of a path's rays.
FN void aovs_add_event(const Scene *scene, const LaunchParams *params, global Aovs *aovs, uint2 pixel, PathState *path,
                       const PathBefore *before, AovSample *aov, const ShadowRay *shadow, bool goes_on) {
    const bool is_first = !(path->pending_aovs & PENDING_REST);
    if (is_first) aovs_add_first_hit(params, aovs, path, aov);
    const bool caught = path->pending_aovs & PENDING_BACKGROUND && aovs_add_background(scene, params, aovs, pixel, path, before, aov, is_first);
    bool met = aov->instance != NONE;
    // The guides show what the eye sees in a mirror or through glass.
    if (path->pending_aovs & PENDING_GUIDES && !(met && aov->clear && goes_on)) {
        blend_into(&FOUR(aovs, albedo), min(met ? before->throughput * aov->albedo : path->radiance, 1.0f), aovs->samples);
        blend_into(&FOUR(aovs, normal), met ? aov->normal : splat(0.0f), aovs->samples);
        path->pending_aovs &= ~PENDING_GUIDES;
    }
    if (caught) path->unshadowed = luminance(shadow->radiance);
    if (!caught && path->pending_aovs & PENDING_CATCHER_RAY) {
        path->pending_aovs &= ~PENDING_CATCHER_RAY;
        float gathered = luminance(path->radiance - before->radiance);
        path->unshadowed += gathered > 0.0f ? gathered : luminance(before->environment);
    }
    if (path->bounces > 1) aovs_add_direct(aovs, path);
}

// When the sample is whole. Gives what is left for the colour: a shadow catcher has none of its own.
FN float3 aovs_end_sample(const LaunchParams *params, global Aovs *aovs, PathState *path) {
    float3 radiance = path->radiance;
    aovs_add_direct(aovs, path);
    if (!(params->flags & LAUNCH_CATCHERS)) return radiance;
    bool caught = path->pending_aovs & PENDING_CATCHER;
    float3 caught_light = caught ? (float3)(luminance(radiance), path->unshadowed, 0.0f) : splat(0.0f);
    caught_light = toward((float3)(aovs->lit, aovs->unshadowed, 0.0f), caught_light, reciprocal((float)aovs->samples));
    aovs->lit = caught_light.x;
    aovs->unshadowed = caught_light.y;
    return caught ? splat(0.0f) : radiance;
}

#endif
