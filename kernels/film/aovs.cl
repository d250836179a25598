// What a sample adds to a pixel's AOVs. They are running means, written as soon as each is known.

// What a sample has still to add.
#define PENDING_GUIDES 1u
#define PENDING_DIRECT 2u
#define PENDING_CATCHER 4u

typedef struct {
    uint pending;
    // The light that a shadow catcher would have had with nothing in the way.
    float unshadowed;
} AovState;

#if AOVS

// A path as it was before its ray ended.
typedef struct {
    float3 radiance, throughput, environment;
    uint vertex, bounces;
} Before;

FN Before before_end(const Scene *scene, const LaunchParams *params, const Path *path) {
    bool wants_environment = params->flags & LAUNCH_CATCHERS && path->bounces < 2;
    Before before = {path->radiance, path->throughput, wants_environment ? environment_contribution(scene, path) : splat(0.0f), path->vertex, path->bounces};
    return before;
}

FN float3 toward(float3 mean, float3 value, float weight) { return all(isfinite(value)) ? mix(mean, value, weight) : mean; }

FN void blend_into(global float4 *mean, float3 value, uint samples) {
    float4 old = *mean;
    *mean = (float4)(toward(old.xyz, value, reciprocal((float)samples)), old.w);
}

// What the camera's ray met.
FN void aovs_add_first_hit(const LaunchParams *params, global Aovs *aovs, AovState *aov_state, Path *path, const Before *before, const AovSample *aov) {
    uint samples = ++aovs->samples;
    float weight = reciprocal((float)samples);
    bool met = aov->instance != NONE, transparent = params->flags & LAUNCH_TRANSPARENT;
    bool caught = met && aov->catches_shadows;
    float depth = met ? dot(aov->point - params->views[0].eye.xyz, params->views[0].ahead.xyz) : MISS_DEPTH;
    if (samples == 1 || depth < aovs->depth) {
        aovs->depth = depth;
        aovs->id = aov->instance + 1;
    }
    aovs->alpha += weight * ((float)(!transparent || (met && !caught)) - aovs->alpha);
    if (transparent && !met) path->radiance = 0.0f;
    if (params->flags & LAUNCH_CATCHERS) {
        float4 behind = !caught ? (float4)(0.0f) : transparent ? (float4)(0.0f, 0.0f, 0.0f, 1.0f) : (float4)(before->environment, 0.0f);
        FOUR(aovs, behind) = mix(FOUR(aovs, behind), behind, weight);
    }
    aov_state->pending = PENDING_GUIDES | PENDING_DIRECT | (caught ? PENDING_CATCHER : 0);
    aov_state->unshadowed = 0.0f;
}

FN void aovs_add_direct(global Aovs *aovs, AovState *aov_state, float3 radiance) {
    if (aov_state->pending & PENDING_DIRECT) blend_into(&FOUR(aovs, direct), aov_state->pending & PENDING_CATCHER ? splat(0.0f) : radiance, aovs->samples);
    aov_state->pending &= ~PENDING_DIRECT;
}

// After each of a path's rays.
FN void aovs_add_event(const LaunchParams *params, global Aovs *aovs, AovState *aov_state, Path *path, const Before *before, const AovSample *aov,
                 const Shadow *shadow, bool goes_on) {
    if (before->vertex == 0) aovs_add_first_hit(params, aovs, aov_state, path, before, aov);
    bool met = aov->instance != NONE;
    // The guides show what the eye sees in a mirror or through glass.
    if (aov_state->pending & PENDING_GUIDES && !(met && aov->clear && goes_on)) {
        blend_into(&FOUR(aovs, albedo), min(met ? before->throughput * aov->albedo : path->radiance, 1.0f), aovs->samples);
        blend_into(&FOUR(aovs, normal), met ? aov->normal : splat(0.0f), aovs->samples);
        aov_state->pending &= ~PENDING_GUIDES;
    }
    if (aov_state->pending & PENDING_CATCHER && before->vertex == 0) aov_state->unshadowed = luminance(shadow->radiance);
    if (aov_state->pending & PENDING_CATCHER && before->vertex == 1) {
        float gathered = luminance(path->radiance - before->radiance);
        aov_state->unshadowed += gathered > 0.0f ? gathered : luminance(before->environment);
    }
    if (path->bounces > 1) aovs_add_direct(aovs, aov_state, path->radiance);
}

// When the sample is whole. Gives what is left for the colour: a shadow catcher has none of its own.
FN float3 aovs_end_sample(const LaunchParams *params, global Aovs *aovs, AovState *aov_state, float3 radiance) {
    aovs_add_direct(aovs, aov_state, radiance);
    if (!(params->flags & LAUNCH_CATCHERS)) return radiance;
    bool caught = aov_state->pending & PENDING_CATCHER;
    float3 caught_light = caught ? (float3)(luminance(radiance), aov_state->unshadowed, 0.0f) : splat(0.0f);
    caught_light = toward((float3)(aovs->lit, aovs->unshadowed, 0.0f), caught_light, reciprocal((float)aovs->samples));
    aovs->lit = caught_light.x;
    aovs->unshadowed = caught_light.y;
    return caught ? splat(0.0f) : radiance;
}

#endif
