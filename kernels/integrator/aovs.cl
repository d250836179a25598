// What a sample adds to a pixel's AOVs. They are running means, written as soon as each is known.

// What a sample has still to add.
#define PENDING_GUIDES 1u
#define PENDING_DIRECT 2u
#define PENDING_CATCHER 4u
// The end of the ray that leaves a shadow catcher.
#define PENDING_CATCHER_RAY 8u
// All the rest, once its first hit is added.
#define PENDING_REST 16u

#if AOVS

// A path as it was before its ray ended.
typedef struct {
    float3 radiance, throughput, environment;
} PathBefore;

FN PathBefore path_before(const Scene *scene, const LaunchParams *params, const PathState *path) {
    bool wants_environment = params->flags & LAUNCH_CATCHERS && path->bounces < 2;
    PathBefore before = {path->radiance, path->throughput, wants_environment ? environment_contribution(scene, params, path) : splat(0.0f)};
    return before;
}

FN float3 toward(float3 mean, float3 value, float weight) { return all(isfinite(value)) ? mix(mean, value, weight) : mean; }

FN void blend_into(global float4 *mean, float3 value, uint samples) {
    float4 old = *mean;
    *mean = (float4)(toward(old.xyz, value, reciprocal((float)samples)), old.w);
}

// What the camera's ray met.
FN void aovs_add_first_hit(const LaunchParams *params, global Aovs *aovs, PathState *path, const PathBefore *before, const AovSample *aov) {
    uint samples = ++aovs->samples;
    float weight = reciprocal((float)samples);
    bool met = aov->instance != NONE, transparent = params->flags & LAUNCH_TRANSPARENT;
    bool caught = met && aov->catches_shadows;
    float depth = met ? depth_along(params, aov->point - params->views[0].eye.xyz) : MISS_DEPTH;
    if (samples == 1 || depth < aovs->depth) {
        aovs->depth = depth;
        aovs->id = aov->instance + 1;
    }
    // A volume covers what is behind it by all that it has absorbed.
    float clear = VOLUMES ? min(total(before->throughput) * (1.0f / 3.0f), 1.0f) : 1.0f;
    aovs->alpha += weight * ((!transparent || (met && !caught) ? 1.0f : 1.0f - clear) - aovs->alpha);
    if (transparent && !met) path->radiance = before->radiance;
    if (params->flags & LAUNCH_CATCHERS) {
        float4 behind = !caught ? (float4)(0.0f) : transparent ? (float4)(0.0f, 0.0f, 0.0f, clear) : (float4)(before->environment, 0.0f);
        FOUR(aovs, behind) = mix(FOUR(aovs, behind), behind, weight);
    }
    path->pending_aovs = PENDING_REST | PENDING_GUIDES | PENDING_DIRECT | (caught ? PENDING_CATCHER | PENDING_CATCHER_RAY : 0);
}

FN void aovs_add_direct(global Aovs *aovs, PathState *path) {
    if (path->pending_aovs & PENDING_DIRECT)
        blend_into(&FOUR(aovs, direct), path->pending_aovs & PENDING_CATCHER ? splat(0.0f) : path->radiance - path->caustics, aovs->samples);
    path->pending_aovs &= ~PENDING_DIRECT;
}

// After each of a path's rays.
FN void aovs_add_event(const LaunchParams *params, global Aovs *aovs, PathState *path, const PathBefore *before, const AovSample *aov,
                 const ShadowRay *shadow, bool goes_on) {
    const bool is_first = !(path->pending_aovs & PENDING_REST);
    if (is_first) aovs_add_first_hit(params, aovs, path, before, aov);
    bool met = aov->instance != NONE;
    // The guides show what the eye sees in a mirror or through glass.
    if (path->pending_aovs & PENDING_GUIDES && !(met && aov->clear && goes_on)) {
        blend_into(&FOUR(aovs, albedo), min(met ? before->throughput * aov->albedo : path->radiance, 1.0f), aovs->samples);
        blend_into(&FOUR(aovs, normal), met ? aov->normal : splat(0.0f), aovs->samples);
        path->pending_aovs &= ~PENDING_GUIDES;
    }
    if (is_first) path->unshadowed = luminance(shadow->radiance);
    if (!is_first && path->pending_aovs & PENDING_CATCHER_RAY) {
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
