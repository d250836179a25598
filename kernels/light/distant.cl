// Directional lights, and suns, which have a size. They follow the other lights in the table.
// `u.x` and `u.y` bound each one's share of [0, 1), and `v.x` is the depth of a sun's cap on the unit sphere.

FN float distant_pmf(global const Light *light) { return light->u.y - light->u.x; }

// Its emission is the irradiance of a surface that faces it.
FN float3 sun_radiance(global const Light *light) { return light->emission.xyz * reciprocal(PI * light->v.x * (2.0f - light->v.x)); }
FN float sun_pdf(global const Light *light) { return ratio(distant_pmf(light), 2.0f * PI * light->v.x); }

FN bool is_in_sun(global const Light *light, float3 direction) {
    float3 off = direction + light->normal.xyz;
    return dot(off, off) < 2.0f * light->v.x;
}

FN LightSample distant_sample(const Scene *scene, float2 u, float choice) {
    global const Light *light = scene->lights + scene->light_params.lights;
    for (uint i = 1; i < scene->light_params.distant_lights && choice >= light->u.y; i++) light++;
    LightSample sample = {-light->normal.xyz, splat(0.0f), false, light->emission.xyz, distant_pmf(light), true, light->flags & LIGHT_GROUP_BITS};
    if (SUNS && light->v.x > 0.0f) {
        sample.direction = frame_to_world(frame_from_normal(sample.direction), sample_spherical_cap(u, light->v.x));
        sample.radiance = sun_radiance(light), sample.pdf = sun_pdf(light), sample.is_delta = false;
    }
    return sample;
}
