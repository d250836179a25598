// What the kinds of light have in common.

// Light that may arrive at a point, if nothing is in the way.
typedef struct {
    float3 direction;
    // For a light at a finite distance, a point just short of it.
    float3 end;
    bool finite;
    // Radiance; or irradiance, where `is_delta`.
    float3 radiance;
    // For each unit of solid angle; or a probability, where `is_delta`. 0 when the sample failed.
    float pdf;
    // No ray can find this light by chance.
    bool is_delta;
    // Its light group, in the bits that a light's flags have it in.
    uint group;
} LightSample;

// A point to be lit. Light counts from above `normal`, or from everywhere if that is zero.
typedef struct {
    float3 point, normal;
    float time;
} LightSampleContext;

FN LightSample no_light_sample(void) {
    LightSample sample = {splat(0.0f), splat(0.0f), false, splat(0.0f), 0.0f, false, 0};
    return sample;
}

// The power heuristic (Veach 1997): the weight of a sample drawn with pdf `own`.
FN float mis_weight(float own, float other) { return reciprocal(1.0f + square(fmin(ratio(other, own), 1e18f))); }
