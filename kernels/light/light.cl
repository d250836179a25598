// What the kinds of light have in common.

// Light that may arrive at a point, if nothing is in the way.
typedef struct {
    float3 direction;
    // For a light at a finite distance, a point just short of it.
    float3 end;
    bool finite;
    // Radiance; or irradiance, where `sharp`.
    float3 light;
    // For each unit of solid angle; or a probability, where `sharp`. 0 when the sample failed.
    float density;
    // No ray can find this light by chance.
    bool sharp;
} Arrival;

// A point to be lit. Light counts from above `normal`, or from everywhere if that is zero.
typedef struct {
    float3 point, normal;
} Receiver;

FN Arrival no_arrival(void) {
    Arrival arrival = {splat(0.0f), splat(0.0f), false, splat(0.0f), 0.0f, false};
    return arrival;
}

// The power heuristic (Veach 1997): the weight of a sample drawn with density `own`.
FN float sample_weight(float own, float other) { return inverse(1.0f + square(fmin(ratio(other, own), 1e18f))); }
