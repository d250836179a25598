// The stage of a path that goes under a surface: a random walk through a homogeneous medium, with a diffuse way in and
// a diffuse way out. The whole of it is one bounce.

#if SUBSURFACE

#define MOST_WALK_STEPS 256u

// The albedo of one collision for which a deep medium reflects `color` (van de Hulst 1980, inverted by Kulla and Conty 2017).
FN float3 single_scattering_albedo(float3 color) {
    float3 s = 4.09712f + 4.20863f * color - native_sqrt(9.59217f + color * (41.6808f + 17.7126f * color));
    return select(clamp(1.0f - s * s, 0.0f, 1.0f), splat(0.0f), color == 0.0f);
}

// About a smooth normal, and mirrored where that leads behind the true one.
FN float3 diffuse_direction(float3 normal, float3 geometric_normal, float2 u) {
    float3 direction = frame_to_world(frame_from_normal(normal), sample_cosine_hemisphere(u));
    return unit(direction - 2.0f * min(dot(direction, geometric_normal), 0.0f) * geometric_normal);
}

SHADE(subsurface) {
    const Surface entry = surface_of_path(scene, path, work, hit, path->vertex);
    const float3 albedo = single_scattering_albedo(base_color_at(scene, &entry));
    const float3 radius = entry.material->subsurface_radius.xyz * entry.material->subsurface_scale;
    const float3 extinction = native_recip(max(radius, max(1e-3f * max_component(radius), 16.0f * entry.error + FLT_MIN)));
    float2 u = sample_2d(sobol_point(scene, sampler_of(path, work.sample), path->vertex), 0);
    Ray ray = {.direction = diffuse_direction(-entry.normal, -entry.geometric_normal, u), .time = path->time};
    ray.origin = offset_ray_origin(&entry, -path->direction, ray.direction, true);
    path->pdf = 0.0f;
    path->photon_share = 0.0f;

    Surface s;
    float3 view;
    // The objects that it is inside, where several overlap.
    uint depth = 1, random = hash(key_for_rays(path));
#define RANDOM to_unit_interval(hash(random += 0x9e3779b9u))
#pragma unroll 1
    for (uint step = 0; depth > 0 && step < MOST_WALK_STEPS; step++) {
        float3 pmf = channel_pmf(path->throughput), unused;
        ray.t_max = sample_free_flight(extinction, pmf, RANDOM);
        RayFlags ray_flags = {false, false, random, 0};
        Hit met = intersect(scene, ray, NONE, ray_flags, &unused);
        bool collides = met.primitive == NONE;
        path->throughput *= free_flight_weight(extinction, pmf, collides ? ray.t_max : met.t, collides);
        u.x = RANDOM;
        u.y = RANDOM;
        if (collides) {
            path->throughput *= extinction * albedo;
            ray.origin += ray.t_max * ray.direction;
            ray.direction = sample_spherical_cap(u, 2.0f);
        } else {
            s = surface_at(scene, met, ray.origin, ray.direction, ray.time);
            view = -ray.direction;
            uint flags = s.material->flags;
            // Whatever else lies inside, such as a wick or the floor that it stands on, is matte.
            bool through = flags & (MATERIAL_SUBSURFACE | MATERIAL_NULL | MATERIAL_BOUNDS_MEDIUM | MATERIAL_THIN);
            if (flags & MATERIAL_SUBSURFACE) depth += s.front ? 1 : -1;
            if (depth > 0) add_emission(scene, params, path, &s, ray.direction);
            if (!through) {
                path->throughput *= base_color_at(scene, &s);
                ray.direction = diffuse_direction(s.normal, s.geometric_normal, u);
            }
            ray.origin = offset_ray_origin(&s, view, ray.direction, through);
        }
        Guide unguided = no_guide(scene);
        if (!russian_roulette(scene, &unguided, path, 1.0f, RANDOM)) return STAGE_DONE;
    }
#undef RANDOM
    if (depth > 0) {
        // It leaves where it came in, with what diffusion theory says would get back from its depth.
        float below = max(dot(entry.point - ray.origin, entry.geometric_normal), 0.0f);
        path->throughput *= native_exp(-below * extinction * native_sqrt(3.0f * (1.0f - albedo)));
        s = entry, view = -path->direction;
    } else {
        s.geometric_normal = -s.geometric_normal, s.normal = -s.normal, s.bulge = -s.bulge;
        view = s.tie > 0.0f ? -view : s.geometric_normal;
        s.distance = FLT_MAX;
        s.material = entry.material;
    }
    Bsdf exit = white_lambert(view, s.normal);
    *aov = aov_sample(instance_of(scene, hit), s.point, exit.albedo, s.normal);
    return scatter_at_surface(scene, params, counters, work, path, &s, &exit, path->media, shadow, record);
}

#endif
