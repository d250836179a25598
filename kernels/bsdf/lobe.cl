// What the lobes have in common.
//
// Each has three calls, in its own axes, with `wo` towards the viewer and above the surface:
//   evaluate   the BSDF times the cosine of `wi`
//   sample     a `BsdfSample`, from two numbers
//   pdf        of `sample`, for each unit of solid angle
// A perfectly smooth lobe evaluates to zero and has no pdf; its `BsdfSample` is a delta, and carries the weight.

typedef struct {
    // All zeros when the sample failed.
    float3 direction;
    bool is_delta;
    float3 weight;
    // The path goes under the surface, with that weight and no direction yet.
    bool is_subsurface;
} BsdfSample;

FN BsdfSample non_delta_sample(float3 direction) {
    BsdfSample sample = {direction, false, splat(0.0f), false};
    return sample;
}

FN BsdfSample delta_sample(float3 direction, float3 weight) {
    BsdfSample sample = {direction, true, weight, false};
    return sample;
}

FN float3 reflect_about_z(float3 wo) { return (float3)(-wo.xy, wo.z); }
