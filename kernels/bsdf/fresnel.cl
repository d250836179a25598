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
