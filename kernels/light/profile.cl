// How a light's strength goes with the direction: a measured profile, a spot's cone, or the spread of a surface.

// Where `x` lies among `count` rising numbers, as an index with a fraction.
FN float place_among(global const float *numbers, uint count, float x) {
    uint low = 0, high = count - 1;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (numbers[middle] <= x)
            low = middle;
        else
            high = middle;
    }
    return (float)low + min(max(ratio(x - numbers[low], numbers[high] - numbers[low]), 0.0f), 0.9999f);
}

// The table has the counts of the angles from the axis and of those around it, both lists, and then the candelas of each plane.
FN float profile_intensity(global const float *table, float3 axis, float3 across, float3 direction) {
    uint polar_count = (uint)table[0], plane_count = (uint)table[1];
    global const float *polar = table + 2, *planes = polar + polar_count;
    float2 aside = (float2)(dot(direction, across), dot(direction, cross(across, axis)));
    float theta = 180.0f * atan2pi(fast_length(aside), dot(direction, axis)), phi = 180.0f + 180.0f * atan2pi(-aside.y, -aside.x);
    if (theta < polar[0] || theta > polar[polar_count - 1]) return 0.0f;
    float2 at = (float2)(place_among(polar, polar_count, theta), place_among(planes, plane_count, phi)), f = at - floor(at);
    global const float *corner = planes + plane_count + (uint)at.y * polar_count + (uint)at.x;
    return mix(mix(corner[0], corner[1], f.x), mix(corner[polar_count], corner[polar_count + 1], f.x), f.y);
}

// A spot's cone is in `u`, as glTF's scale and offset on the cosine, or on the negated angle. A point's makes every direction full.
FN float spot_falloff(global const Light *light, float cosine) {
    uint flags = SPOT_FALLOFFS ? light->flags : 0;
    float t = saturate(light->u.y + light->u.x * (flags & LIGHT_LINEAR ? -acos(clamp(cosine, -1.0f, 1.0f)) : cosine));
    return flags & LIGHT_LINEAR ? t : t * t * (flags & LIGHT_QUARTIC ? t * t : flags & LIGHT_SMOOTHSTEP ? 3.0f - 2.0f * t : 1.0f);
}

// Of a light without a size, along the way that its light goes. A profile begins at `triangle`, and its first plane is along `v`.
FN float3 point_intensity(const Scene *scene, global const Light *light, float3 direction) {
    if (PROFILES && light->flags & LIGHT_PROFILE)
        return light->emission.xyz * profile_intensity(scene->profiles + light->triangle, light->normal.xyz, light->v.xyz, direction);
    return light->emission.xyz * spot_falloff(light, dot(direction, light->normal.xyz));
}

// A surface with a spread shines as through a grid of slats, and keeps its flux. `slats` is the cotangent of half the spread, and the gain.
FN float spread_factor(global const Material *m, float cosine) {
    if (!SPREAD || m->slats.x == 0.0f) return 1.0f;
    return m->slats.y * max(1.0f - m->slats.x * ratio(safe_sqrt(1.0f - cosine * cosine), max(fabs(cosine), 1e-9f)), 0.0f);
}

// That cotangent, or 0 for a light without a spread.
FN float light_slats(const Scene *scene, global const Light *light) {
    return SPREAD && !(light->flags & LIGHT_POINT) ? scene->materials[scene->instances[light->instance].material].slats.x : 0.0f;
}
