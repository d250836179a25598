// Dispersion. Each of a path's three channels stands for a wavelength, drawn from that channel's own response, so white stays
// white. One of them, the hero, leads each choice, and MIS weighs all three (Wilkie et al. 2014, "Hero wavelength spectral sampling").

#if DISPERSION

// In nanometres. `pack/wavelengths.rs` makes the table.
FN float3 sample_wavelengths(float u) {
    float at = u * WAVELENGTH_STEPS;
    uint i = (uint)at;
    float3 step = at - (float)i;
    return mix(vload3(2 * i, WAVELENGTHS), vload3(2 * i + 1, WAVELENGTHS), step);
}

// A solid's index at each, over that at 587.6 nm: Cauchy's law, as in glTF's KHR_materials_dispersion.
FN float3 relative_ior(global const Material *m, float3 wavelengths) {
    if (m->abbe == 0.0f) return splat(1.0f);
    float3 more = ratio(m->ior - 1.0f, m->abbe) * (523655.0f * native_recip(wavelengths * wavelengths) - 1.5168f);
    return max(m->ior + more, 1.0f) * reciprocal(m->ior);
}

FN bool disperses(const Glass *lobe) { return lobe->relative_eta.x != 1.0f || lobe->relative_eta.z != 1.0f; }

FN Glass glass_in_channel(const Glass *lobe, float relative_eta) {
    Glass own = *lobe;
    own.eta *= relative_eta;
    return own;
}

// With the pdf in W.
FN float4 dispersive_evaluate(const Glass *lobe, float3 wo, float3 wi) {
    float4 sum = 0.0f;
#pragma unroll 1
    for (int i = 0; i < 3; i++) {
        float3 channel = convert_float3((int3)(i == 0, i == 1, i == 2));
        Glass own = glass_in_channel(lobe, dot(channel, lobe->relative_eta));
        sum += (float4)(channel * glass_evaluate(&own, wo, wi), dot(channel, lobe->hero_pmf) * glass_pdf(&own, wo, wi));
    }
    return sum;
}

// All channels share a smooth reflection. A smooth refraction is the hero's alone.
FN BsdfSample dispersive_sample(const Glass *lobe, float3 wo, float2 u, float choice) {
    float number = choose_channel((float3)(0.0f, 1.0f, 2.0f), lobe->hero_pmf, &choice);
    float3 hero = convert_float3((int3)(number == 0.0f, number == 1.0f, number == 2.0f));
    Glass own = glass_in_channel(lobe, dot(hero, lobe->relative_eta));
    BsdfSample sample = glass_sample(&own, wo, u, choice);
    if (!sample.is_delta) return sample;
    if (sample.direction.z < 0.0f) return delta_sample(sample.direction, sample.weight * hero * reciprocal(dot(hero, lobe->hero_pmf)));
    Glass red = glass_in_channel(lobe, lobe->relative_eta.x), green = glass_in_channel(lobe, lobe->relative_eta.y),
          blue = glass_in_channel(lobe, lobe->relative_eta.z);
    float3 r = glass_reflectance(&red, wo.z), g = glass_reflectance(&green, wo.z), b = glass_reflectance(&blue, wo.z);
    float chance = dot(lobe->hero_pmf, (float3)(max_component(r), max_component(g), max_component(b)));
    return delta_sample(sample.direction, (float3)(r.x, g.y, b.z) * glass_reflection_tint(lobe) * reciprocal(chance));
}

#endif
