// What the media around a path do to light. Volumes that overlap add up, and a solid displaces those outside it.

#if VOLUMES

#define FOR_EACH_MEDIUM(m, media)                                                       \
    for (MediumStack rest = media; rest && (m = innermost(scene, rest), true); \
         rest = m->flags & MATERIAL_SOLID ? 0 : rest >> scene->medium_bits)

// For each unit of length.
typedef struct {
    float3 extinction, emission;
    // That of one of the media, over the chance of choosing it; and that medium.
    float3 scattering;
    global const Material *medium;
} Coefficients;

FN bool are_homogeneous(const Scene *scene, MediumStack media) {
    global const Material *m;
    if (GRIDS) FOR_EACH_MEDIUM(m, media) if (m->grids != NONE) return false;
    return true;
}

// A medium's grids move with its instance.
FN Ray ray_in_medium(const Scene *scene, global const Material *m, Ray ray) {
    return MOVING ? ray_at_rest(scene, scene->instances + m->instance, ray) : ray;
}

// At `t` along the ray. `u` chooses the medium that scatters.
FN Coefficients coefficients_at(const Scene *scene, MediumStack media, Ray ray, float t, float u) {
    Coefficients sum = {splat(0.0f), splat(0.0f), splat(0.0f), innermost(scene, media)};
    float all = 0.0f;
    global const Material *m;
    FOR_EACH_MEDIUM(m, media) {
        float3 density = m->density.xyz, albedo = m->albedo.xyz, emission = m->medium_emission.xyz;
#if GRIDS
        if (m->grids != NONE) {
            global const Grid *grids = scene->grids + m->grids;
            Ray own = ray_in_medium(scene, m, ray);
            float3 point = own.origin + t * own.direction, share = 1.0f;
            if (grids[DENSITY_GRID].channels) share = grid_at(scene, grids + DENSITY_GRID, point, false);
            if (grids[ALBEDO_GRID].channels) albedo = min(albedo * grid_at(scene, grids + ALBEDO_GRID, point, true), 1.0f);
            density *= share;
            emission *= grids[EMISSION_GRID].channels ? grid_at(scene, grids + EMISSION_GRID, point, false) : share;
        }
#endif
        sum.extinction += density + m->absorption.xyz;
        sum.emission += emission;
        float before = all, own = total(density * albedo);
        all += own;
        if (own > 0.0f && falls_in_second(&u, before, own)) sum.scattering = density * albedo * reciprocal(own), sum.medium = m;
    }
    sum.scattering *= all;
    return sum;
}

// What is left after `distance`, which may be FLT_MAX.
FN float3 beer(float3 extinction, float distance) { return native_exp(-min(extinction * distance, 100.0f)); }

// Its integral up to there.
FN float3 beer_integral(float3 extinction, float distance) {
    float3 depth = min(extinction * distance, 100.0f);
    return select(native_divide(1.0f - native_exp(-depth), extinction), distance * (1.0f - depth * (0.5f - depth * (1.0f / 6.0f))), depth < 0.02f);
}

#endif
