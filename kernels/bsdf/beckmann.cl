// Beckmann's distribution of microfacets, whose slopes are Gaussian.

#define INV_SQRT_PI 0.564189584f

FN float beckmann_distribution(float2 alpha, float3 h) {
    float2 slope = h.xy * native_recip(alpha);
    float cosine_squared = max(h.z * h.z, 1e-12f);
    return ratio(native_exp(-ratio(dot(slope, slope), cosine_squared)), PI * alpha.x * alpha.y * square(cosine_squared));
}

FN float beckmann_projected_area(float2 alpha, float3 w) {
    float aside = max(safe_sqrt(square(alpha.x * w.x) + square(alpha.y * w.y)), 1e-12f), cotangent = ratio(fabs(w.z), aside);
    return fabs(w.z) * erf(cotangent) + aside * INV_SQRT_PI * native_exp(-square(cotangent));
}

// Giles 2010, "Approximating the erfinv function".
FN float erfinv(float x) {
    x = clamp(x, -0.999999f, 0.999999f);
    float w = -native_log((1.0f - x) * (1.0f + x));
    if (w < 5.0f) {
        w -= 2.5f;
        return x * (1.50140941f + w * (0.246640727f + w * (-4.17768164e-3f + w * (-1.25372503e-3f + w * (2.1858087e-4f +
               w * (-4.39150654e-6f + w * (-3.5233877e-6f + w * (3.43273939e-7f + w * 2.81022636e-8f))))))));
    }
    w = safe_sqrt(w) - 3.0f;
    return x * (2.83297682f + w * (1.00167406f + w * (9.43887047e-3f + w * (-7.6224613e-3f + w * (5.73950773e-3f +
           w * (-3.67342844e-3f + w * (1.34934322e-3f + w * (1.00950558e-4f - w * 2.00214257e-4f))))))));
}

// The slope towards the viewer is found by Newton's method, in its error function, where its distribution
// is nearly straight (Jakob 2014, "An improved visible normal sampling routine for the Beckmann distribution").
FN float3 beckmann_sample(float2 alpha, float3 wo, float2 u) {
    float3 view = unit((float3)(alpha * wo.xy, wo.z));
    float sine = safe_sqrt(dot(view.xy, view.xy)), cotangent = ratio(view.z, max(sine, 1e-6f));
    float top = erf(cotangent);
    float wanted = u.x * (view.z * (1.0f + top) + sine * INV_SQRT_PI * native_exp(-square(cotangent)));
    float x = top - (1.0f + top) * erf(safe_sqrt(-native_log(max(u.x, 1e-7f))));
    for (int step = 0; step < 3; step++) {
        float slope = erfinv(x), below = view.z * (1.0f + x) + sine * INV_SQRT_PI * native_exp(-square(slope));
        x = clamp(x - ratio(below - wanted, max(view.z - slope * sine, 1e-6f)), -1.0f, top);
    }
    float2 towards = sine > 1e-6f ? view.xy * reciprocal(sine) : (float2)(1.0f, 0.0f);
    float2 slopes = erfinv(x) * towards + erfinv(2.0f * u.y - 1.0f) * (float2)(-towards.y, towards.x);
    return unit((float3)(-alpha * slopes, 1.0f));
}
