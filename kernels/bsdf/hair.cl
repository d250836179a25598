// A fibre (Chiang et al. 2016, "A practical and controllable hair and fur model"). Light is reflected by it, passes through,
// is reflected once inside, or more often: four terms, each a product of a longitudinal and an azimuthal distribution.
// X runs from the root to the tip, and the viewer lies in the plane of X and +Z.

#if HAIR

typedef struct {
    // Of the view, from the plane across the fibre.
    float sine;
    // The angles to the normal across the fibre, outside and inside it.
    float gamma, refracted_gamma;
    // The reflection's longitudinal variance, the azimuthal scale, and the cuticle's tilt.
    float variance, scale, tilt;
    // What the first term carries, and each of the others.
    float reflected;
    float3 through, once, rest;
} Hair;

// `offset` is where the view meets it, from -1 to 1 along Y. `absorption` is for each radius.
FN Hair hair_for(float sine, float offset, float eta, float3 absorption, float2 roughness, float tilt) {
    float cosine = safe_sqrt(1.0f - sine * sine), inside = safe_sqrt(eta * eta - sine * sine);
    float refracted_offset = offset * ratio(cosine, max(inside, 1e-6f));
    float f = min(fresnel_dielectric(cosine * safe_sqrt(1.0f - offset * offset), eta), BELOW_ONE);
    float3 left = native_exp(-absorption * ratio(2.0f * eta * safe_sqrt(1.0f - square(refracted_offset)), max(inside, 1e-6f)));
    float2 r = roughness, r4 = r * r * r * r, r20 = r4 * r4 * r4 * r4 * r4;
    Hair hair = {.sine = sine, .gamma = asin(offset), .refracted_gamma = asin(clamp(refracted_offset, -1.0f, 1.0f)), .tilt = tilt, .reflected = f};
    hair.variance = square(r.x * (0.726f + 0.812f * r.x) + 3.7f * r20.x);
    hair.scale = 0.626657f * (r.y * (0.265f + 1.194f * r.y) + 5.372f * r20.y * r.y * r.y);
    hair.through = square(1.0f - f) * left;
    hair.once = hair.through * left * f;
    hair.rest = native_divide(hair.once * left * f, 1.0f - left * f);
    return hair;
}

// The absorption that gives a head of hair this colour.
FN float3 hair_absorption(float3 color, float r) {
    float3 root = native_log(max(color, 1e-4f)) * reciprocal(5.969f + r * (-0.215f + r * (2.532f + r * (-10.73f + r * (5.574f + 0.245f * r)))));
    return root * root;
}

FN float3 hair_albedo(const Hair *hair) { return hair->reflected + hair->through + hair->once + hair->rest; }

FN float4 hair_pmf(const Hair *hair) {
    float4 each = (float4)(3.0f * hair->reflected, total(hair->through), total(hair->once), total(hair->rest));
    return each * reciprocal(max(sum_of(each), FLT_MIN));
}

FN float4 hair_variances(const Hair *hair) { return hair->variance * (float4)(1.0f, 0.25f, 4.0f, 4.0f); }

// The view's sine and cosine for each term, turned by the cuticle's scales.
FN void hair_tilted(const Hair *hair, float4 *sine, float4 *cosine) {
    float4 turn = hair->tilt * (float4)(-2.0f, 1.0f, 4.0f, 0.0f), s = native_sin(turn), c = native_cos(turn);
    float own = safe_sqrt(1.0f - square(hair->sine));
    *sine = hair->sine * c + own * s;
    *cosine = fabs(own * c - hair->sine * s);
}

FN float3 hair_azimuths(const Hair *hair) { return 2.0f * hair->gamma + (float3)(0.0f, 1.0f, 2.0f) * (PI - 2.0f * hair->refracted_gamma); }

// exp(-x) times the modified Bessel function I0 (Abramowitz and Stegun, 9.8.1 and 9.8.2).
FN float4 scaled_bessel(float4 x) {
    float4 t = x * x * (1.0f / 14.0625f), s = 3.75f * native_recip(max(x, 3.75f));
    float4 near = 1.0f + t * (3.5156229f + t * (3.0899424f + t * (1.2067492f + t * (0.2659732f + t * (0.0360768f + t * 0.0045813f)))));
    float4 far = -0.00157565f + s * (0.00916281f + s * (-0.02057706f + s * (0.02635537f + s * (-0.01647633f + s * 0.00392377f))));
    far = 0.39894228f + s * (0.01328592f + s * (0.00225319f + s * far));
    return select(far * native_rsqrt(max(x, 3.75f)), near * native_exp(-x), x < 3.75f);
}

// With the pdf in W. There is no cosine.
FN float4 hair_evaluate(const Hair *hair, float3 wi) {
    float4 sine, cosine, sharpness = native_recip(hair_variances(hair));
    hair_tilted(hair, &sine, &cosine);
    float4 across = cosine * safe_sqrt(1.0f - wi.x * wi.x);
    float4 each = scaled_bessel(across * sharpness) * native_exp(min(across - sine * wi.x - 1.0f, 0.0f) * sharpness) *
                  native_divide(sharpness, 1.0f - native_exp(-2.0f * sharpness));
    // The logistic distribution, trimmed to a turn.
    float3 away = (atan2(wi.y, wi.z) - hair_azimuths(hair)) * (0.5f * INV_PI);
    float3 fall = native_exp(-fabs(away - rint(away)) * ratio(2.0f * PI, hair->scale));
    float edge = native_exp(-ratio(PI, hair->scale));
    each *= (float4)(native_divide(fall, (1.0f + fall) * (1.0f + fall)) * ratio(1.0f + edge, hair->scale * (1.0f - edge)), 0.5f * INV_PI);
    return (float4)(each.x * hair->reflected + each.y * hair->through + each.z * hair->once + each.w * hair->rest, dot(each, hair_pmf(hair)));
}

FN float3 hair_sample(const Hair *hair, float2 u, float choice) {
    float4 pmf = hair_pmf(hair), sines, cosines;
    hair_tilted(hair, &sines, &cosines);
    bool is_late = falls_in_second(&choice, pmf.x + pmf.y, pmf.z + pmf.w);
    bool is_odd = falls_in_second(&choice, is_late ? pmf.z : pmf.x, is_late ? pmf.w : pmf.y);
    float4 term = convert_float4((int4)(!is_late && !is_odd, !is_late && is_odd, is_late && !is_odd, is_late && is_odd));
    float variance = dot(term, hair_variances(hair));
    float along = max(1.0f + variance * native_log(mix(1.0f, native_exp(-ratio(2.0f, variance)), u.x)), -1.0f);
    float sine = safe_sqrt(1.0f - along * along) * on_circle(0.5f * u.y).x * dot(term, cosines) - along * dot(term, sines);
    float edge = native_exp(-ratio(PI, hair->scale)), below = ratio(mix(edge, 1.0f, choice), 1.0f + edge);
    float aside = clamp(hair->scale * native_log(ratio(max(below, FLT_MIN), max(1.0f - below, FLT_MIN))), -PI, PI);
    float turns = term.w > 0.0f ? choice : (dot(term.xyz, hair_azimuths(hair)) + aside) * (0.5f * INV_PI);
    return (float3)(sine, safe_sqrt(1.0f - sine * sine) * on_circle(turns - floor(turns)).yx);
}

#endif
