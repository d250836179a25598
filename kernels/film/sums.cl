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

FN float shadow_in(global const Aovs *aovs) { return caught_shadow(aovs->lit, aovs->unshadowed); }

// Light that scattered once or never, with what shows through a shadow catcher.
FN float3 direct_light(global const Aovs *aovs) {
    return FOUR(aovs, direct).xyz + FOUR(aovs, behind).xyz * (1.0f - shadow_in(aovs));
}

// A pixel, from all its partial sums.
typedef struct {
    float3 mean;
    // Of one sample's luminance.
    float variance;
    uint samples;
} Estimate;

FN Estimate estimate(global const Sum *sums, uint pixels, uint partials) {
    float4 total = 0.0f;
    uint samples = 0;
    for (uint partial = 0; partial < partials; partial++) {
        Sum sum = sums[partial * pixels];
        total += (float4)(sum.high.xyz, sum.low.w);
        samples += samples_in(sum);
    }
    total /= (float)max(samples, 1u);
    float variance = sample_variance(luminance(total.xyz), total.w, (float)samples);
    Estimate e = {total.xyz, variance, samples};
    return e;
}
