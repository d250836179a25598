// A pixel's sums. Each is a pair of floats, which together keep some 48 bits (Knuth's two-sum).

FN uint samples_in(Sum sum) { return as_uint(sum.high.w); }

FN float3 mean_of(Sum sum) { return sum.high.xyz * reciprocal((float)max(samples_in(sum), 1u)); }

FN Sum with_sample(Sum sum, float3 radiance) {
    float3 high = sum.high.xyz + radiance;
    float3 added = high - sum.high.xyz;
    float3 low = sum.low.xyz + ((sum.high.xyz - (high - added)) + (radiance - added));
    float3 rounded = high + low;
    Sum next = {(float4)(rounded, as_float(samples_in(sum) + 1)),
                (float4)(low - (rounded - high), sum.low.w + square(min(luminance(radiance), 1e15f)))};
    return next;
}

// Four floats of a pixel's AOVs, from this field on.
#define FOUR(aovs, field) (*(global float4 *)(aovs)->field)

// The share of a shadow catcher's light that other things keep from it.
FN float caught_shadow(global const Aovs *aovs) {
    return aovs->unshadowed > 0.0f ? saturate(1.0f - aovs->lit / aovs->unshadowed) : 0.0f;
}

// Light that scattered once or never, with what shows through a shadow catcher.
FN float3 direct_light(global const Aovs *aovs) {
    return FOUR(aovs, direct).xyz + FOUR(aovs, behind).xyz * (1.0f - caught_shadow(aovs));
}
