// What the lobes have in common.
//
// Each has three calls, in its own axes, with `wo` towards the viewer and above the surface:
//   evaluate   the BSDF times the cosine of `wi`
//   sample     a `Scatter`, from two numbers
//   density    of `sample`, for each unit of solid angle
// A perfectly smooth lobe evaluates to zero and has no density; its `Scatter` is sharp, and carries the weight.

typedef struct {
    // All zeros when the sample failed.
    float3 direction;
    bool sharp;
    float3 weight;
} Scatter;

FN Scatter spread_to(float3 direction) {
    Scatter scatter = {direction, false, splat(0.0f)};
    return scatter;
}

FN Scatter sharply_to(float3 direction, float3 weight) {
    Scatter scatter = {direction, true, weight};
    return scatter;
}

FN float3 straight_back(float3 wo) { return (float3)(-wo.xy, wo.z); }
