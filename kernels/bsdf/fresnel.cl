// How much an interface reflects. `eta` is the index behind it over the index in front.

// Schlick's weight of the reflectance at grazing angles.
FN float schlick_weight(float cosine) {
    float m = saturate(1.0f - cosine);
    return square(m * m) * m;
}

FN float ior_to_f0(float eta) { return square(ratio(eta - 1.0f, eta + 1.0f)); }

// The cosine of the refracted ray; 0 past the critical angle.
FN float refracted_cosine(float cosine, float eta) { return safe_sqrt(1.0f - ratio(1.0f - cosine * cosine, eta * eta)); }

// The exact term, for unpolarised light.
FN float fresnel_dielectric(float cosine, float eta) {
    float behind = refracted_cosine(cosine, eta);
    if (behind == 0.0f) return 1.0f;
    return 0.5f * (square(ratio(cosine - eta * behind, cosine + eta * behind)) +
                   square(ratio(eta * cosine - behind, eta * cosine + behind)));
}

// The same, for the complex index eta + ik.
FN float3 fresnel_conductor(float cosine, float3 eta, float3 k) {
    float c2 = saturate(cosine * cosine), s2 = 1.0f - c2;
    float3 real = eta * eta - k * k - s2, modulus = native_sqrt(real * real + 4.0f * eta * eta * k * k);
    float3 mixed = fabs(cosine) * native_sqrt(max(2.0f * (modulus + real), 0.0f));
    float3 across = modulus + c2 + 1e-12f, along = c2 * modulus + s2 * s2 + 1e-12f;
    return 0.5f * native_divide(across - mixed, across + mixed) * (1.0f + native_divide(along - s2 * mixed, along + s2 * mixed));
}

// How far the exact term has come from its value head on to 1. Cycles has it in place of Schlick's weight.
FN float exact_weight(float cosine, float eta) {
    return saturate(ratio(fresnel_dielectric(cosine, eta) - ior_to_f0(eta), max(1.0f - ior_to_f0(eta), 1e-6f)));
}
