// Iridescence: Belcour and Barla 2017, "A practical extension to microfacet theory for the modeling
// of varying iridescence", with their Gaussian fit of the eye's response.

// The Fourier transform of the colour matching functions, in linear RGB. `path` is in nanometres.
FN float3 thin_film_sensitivity(float path, float3 shift) {
    float phase = 2.0f * PI * 1e-3f * path;
    float4 height = (float4)(5.4856f, 4.4201f, 5.2481f, 0.97470f);
    float4 center = (float4)(1.6810f, 1.7953f, 2.2084f, 2.2399f);
    float4 variance = (float4)(4.3278e-3f, 9.3046e-3f, 6.6121e-3f, 4.5282e-3f);
    float4 lobes = height * sqrt(2.0f * PI * variance) * native_exp(-variance * phase * phase) *
                   native_cos(center * phase + shift.xyzx) * (1.0f / 1.0685f);
    float3 xyz = (float3)(lobes.x + lobes.w, lobes.y, lobes.z);
    return (float3)(dot(xyz, (float3)(3.2404542f, -1.5371385f, -0.4985314f)),
                    dot(xyz, (float3)(-0.9692660f, 1.8760108f, 0.0415560f)),
                    dot(xyz, (float3)(0.0556434f, -0.2040259f, 1.0572252f)));
}

// The head-on reflectance with which Schlick's term gives, at this cosine, what a film over `f0` reflects.
FN float3 thin_film_f0(float3 f0, float cosine, float ior, float thickness) {
    // A film of no thickness is no film.
    ior = mix(1.0f, ior, smoothstep(0.0f, 0.03f, thickness));
    float inside = refracted_cosine(cosine, ior);
    float top = mix(ior_to_f0(ior), 1.0f, schlick_weight(cosine));
    float3 amplitude = sqrt(min(f0, 0.9999f));
    float3 base_ior = (1.0f + amplitude) / (1.0f - amplitude);
    float3 step = (base_ior - ior) / (base_ior + ior);
    float3 bottom = mix(step * step, splat(1.0f), schlick_weight(inside));
    float3 shift = PI + select(splat(0.0f), splat(PI), base_ior < ior);
    float3 round_trip = min(top * bottom, 0.9999f);
    float3 returned = square(1.0f - top) * bottom / (1.0f - round_trip);
    float3 reflected = top + returned, term = returned - (1.0f - top);
    for (float order = 1.0f; order < 3.0f; order += 1.0f) {
        term *= sqrt(round_trip);
        reflected += 2.0f * term * thin_film_sensitivity(order * 2.0f * ior * thickness * inside, order * shift);
    }
    float edge = min(schlick_weight(cosine), 0.999f);
    return clamp((reflected - edge) / (1.0f - edge), 0.0f, 1.0f);
}
