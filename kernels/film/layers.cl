// What a sample adds to a pixel's layers. They are running means, written as soon as each is known.

// What a sample has still to add.
#define OWES_GUIDES 1u
#define OWES_DIRECT 2u
#define OWES_CATCH 4u

typedef struct {
    uint owes;
    // The light that a shadow catcher would have had with nothing in the way.
    float unshadowed;
} Ledger;

#if LAYERS

// A path as it was before its ray ended.
typedef struct {
    float3 radiance, throughput, sky;
    uint vertex, bounces;
} Before;

FN Before before_end(const Scene *scene, const Shot *shot, const Path *path) {
    bool wants_sky = shot->flags & SHOT_CATCHERS && path->bounces < 2;
    Before before = {path->radiance, path->throughput, wants_sky ? sky_along(scene, path) : splat(0.0f), path->vertex, path->bounces};
    return before;
}

FN float3 toward(float3 mean, float3 value, float weight) { return all(isfinite(value)) ? mix(mean, value, weight) : mean; }

FN void blend_into(global float4 *mean, float3 value, uint samples) {
    float4 old = *mean;
    *mean = (float4)(toward(old.xyz, value, inverse((float)samples)), old.w);
}

// What the camera's ray met.
FN void note_first(const Shot *shot, global Layers *layers, Ledger *ledger, Path *path, const Before *before, const Sight *sight) {
    uint samples = ++layers->samples;
    float weight = inverse((float)samples);
    bool met = sight->instance != NONE, clear_sky = shot->flags & SHOT_TRANSPARENT;
    bool caught = met && sight->catches_shadows;
    float depth = met ? dot(sight->point - shot->views[0].eye.xyz, shot->views[0].ahead.xyz) : SKY_DEPTH;
    if (samples == 1 || depth < layers->depth) {
        layers->depth = depth;
        layers->id = sight->instance + 1;
    }
    layers->alpha += weight * ((float)(!clear_sky || (met && !caught)) - layers->alpha);
    if (clear_sky && !met) path->radiance = 0.0f;
    if (shot->flags & SHOT_CATCHERS) {
        float4 behind = !caught ? (float4)(0.0f) : clear_sky ? (float4)(0.0f, 0.0f, 0.0f, 1.0f) : (float4)(before->sky, 0.0f);
        FOUR(layers, behind) = mix(FOUR(layers, behind), behind, weight);
    }
    ledger->owes = OWES_GUIDES | OWES_DIRECT | (caught ? OWES_CATCH : 0);
    ledger->unshadowed = 0.0f;
}

FN void note_direct(global Layers *layers, Ledger *ledger, float3 radiance) {
    if (ledger->owes & OWES_DIRECT) blend_into(&FOUR(layers, direct), ledger->owes & OWES_CATCH ? splat(0.0f) : radiance, layers->samples);
    ledger->owes &= ~OWES_DIRECT;
}

// After each of a path's rays.
FN void note_end(const Shot *shot, global Layers *layers, Ledger *ledger, Path *path, const Before *before, const Sight *sight,
                 const Shadow *shadow, bool goes_on) {
    if (before->vertex == 0) note_first(shot, layers, ledger, path, before, sight);
    bool met = sight->instance != NONE;
    // The guides show what the eye sees in a mirror or through glass.
    if (ledger->owes & OWES_GUIDES && !(met && sight->clear && goes_on)) {
        blend_into(&FOUR(layers, albedo), min(met ? before->throughput * sight->albedo : path->radiance, 1.0f), layers->samples);
        blend_into(&FOUR(layers, normal), met ? sight->normal : splat(0.0f), layers->samples);
        ledger->owes &= ~OWES_GUIDES;
    }
    if (ledger->owes & OWES_CATCH && before->vertex == 0) ledger->unshadowed = luminance(shadow->light);
    if (ledger->owes & OWES_CATCH && before->vertex == 1) {
        float gathered = luminance(path->radiance - before->radiance);
        ledger->unshadowed += gathered > 0.0f ? gathered : luminance(before->sky);
    }
    if (path->bounces > 1) note_direct(layers, ledger, path->radiance);
}

// When the sample is whole. Gives what is left for the colour: a shadow catcher has none of its own.
FN float3 note_sample(const Shot *shot, global Layers *layers, Ledger *ledger, float3 radiance) {
    note_direct(layers, ledger, radiance);
    if (!(shot->flags & SHOT_CATCHERS)) return radiance;
    bool caught = ledger->owes & OWES_CATCH;
    float3 light = caught ? (float3)(luminance(radiance), ledger->unshadowed, 0.0f) : splat(0.0f);
    light = toward((float3)(layers->lit, layers->unshadowed, 0.0f), light, inverse((float)layers->samples));
    layers->lit = light.x;
    layers->unshadowed = light.y;
    return caught ? splat(0.0f) : radiance;
}

#endif
