// Photons leave the lights aimed at the targets, which are spheres around the smooth surfaces (Jensen 1996, "Global illumination using photon maps").

#if CAUSTICS

// Photons carry the light of a map's directions whose pdf is well above this, as a sun's is. Paths find the rest well.
#define PHOTON_ENVIRONMENT_PDF 10.0f

typedef struct {
    Ray ray;
    // Its power, were it the only one.
    float3 flux;
} Photon;

FN float photon_share_of_environment(float pdf) { return pdf > 0.0f ? mis_weight(pdf, PHOTON_ENVIRONMENT_PDF) : 0.0f; }

FN bool is_in_a_target(global const PhotonParams *photons, float3 point) {
    for (uint i = 0; i < photons->target_count; i++)
        if (fast_distance(point, photons->targets[i].xyz) <= photons->targets[i].w) return true;
    return false;
}

FN bool meets(float4 target, float3 origin, float3 direction) {
    float3 to = target.xyz - origin;
    return fast_length(to - max(dot(to, direction), 0.0f) * direction) <= target.w;
}

// A ray belongs to the first target that it meets in their order, which is by size.
FN bool meets_an_earlier_target(global const PhotonParams *photons, uint own, Ray ray) {
    for (uint i = 0; i < own; i++)
        if (meets(photons->targets[i], ray.origin, ray.direction)) return true;
    return false;
}

// About the irradiance that each of a node's children gives a target. Unlike `light_importance`, it is never zero for a light.
FN float4 irradiance_on(global const LightNode *node, float4 target) {
    float4 squared = square(target.w) + FLT_MIN;
    for (uint axis = 0; axis < 3; axis++) {
        float4 apart = node->center[axis] - (axis == 0 ? target.x : axis == 1 ? target.y : target.z);
        squared += apart * apart + node->half_size[axis] * node->half_size[axis];
    }
    return node->power / squared;
}

FN float near_irradiance_on(const Scene *scene, float4 target) {
    return LIGHTS && scene->light_params.lights > 0 ? sum_of(irradiance_on(scene->light_nodes, target)) : 0.0f;
}

#if LIGHTS
FN Photon emit_from_light(const Scene *scene, float4 target, float choice, float2 on_light, float2 u, float time) {
    Photon photon = {.flux = splat(0.0f)};
    float pmf = 1.0f;
    uint next = scene->light_params.lights == 1 ? LIGHT_LEAF : 0;
    while (!(next & LIGHT_LEAF)) next = choose_child(scene->light_nodes + next, irradiance_on(scene->light_nodes + next, target), &choice, &pmf);
    if (next == NONE) return photon;
    global const Light *light = scene->lights + (next ^ LIGHT_LEAF);

    float2 at = light->flags & LIGHT_PARALLELOGRAM ? on_light : sample_triangle(on_light);
    float3 point = light->origin.xyz, normal = light->normal.xyz, on_sphere = sample_spherical_cap(on_light, 2.0f);
    float area = light->origin.w, error = light->normal.w;
    if (!(light->flags & (LIGHT_POINT | LIGHT_SPHERE))) point += at.x * light->u.xyz + at.y * light->v.xyz;
#if SPHERES
    if (light->flags & LIGHT_SPHERE) {
        Surface s = {.instance = scene->instances + light->instance};
        sphere_surface(&s, point_to_world(s.instance, on_sphere));
        point = s.point, normal = s.geometric_normal, error = s.error;
        area *= 4.0f * PI * length(transform_transposed(s.instance->to_object, on_sphere));
    }
#endif
    if (light_moves(light)) {
        Affine motion = motion_at(scene, scene->instances + light->instance, time);
        float3 moved = affine_normal(motion, normal);
        area *= fabs(ratio(affine_determinant(motion), dot(moved, affine_vector(motion, normal))));
        point = affine_point(motion, point), normal = moved;
        error += 64.0f * ROUNDING * total(fabs(point) + fabs(motion.offset));
    }
    float3 from = (point - target.xyz) * reciprocal(target.w);
    float cap = sphere_cap(from);
    float3 direction = sample_towards_sphere(from, cap, u);
    // Where a light's spread is narrower than the target, that is what is sampled.
    float slats = light_slats(scene, light), secant = safe_sqrt(1.0f + slats * slats), spread_cap = reciprocal(secant * (secant + slats));
    if (slats > 0.0f && spread_cap < cap && !(light->flags & LIGHT_DOUBLE_SIDED)) {
        direction = frame_to_world(frame_from_normal(normal), sample_spherical_cap(u, cap = spread_cap));
        if (!meets(target, point, direction)) return photon;
    }
    float cosine = dot(direction, normal);
    if (light->flags & LIGHT_POINT) {
        photon.flux = point_intensity(scene, light, direction);
        // As for a shadow ray, a light that lies on a surface is not behind it.
        point += 16.0f * ROUNDING * total(fabs(point)) * direction;
    } else if (cosine > 0.0f || light->flags & LIGHT_DOUBLE_SIDED) {
        photon.flux = light_radiance(scene, light, at, on_sphere, cosine) * (area * fabs(cosine));
        point += copysign(error, cosine) * normal;
    }
    photon.flux *= ratio(2.0f * PI * cap, pmf);
    photon.ray = (Ray){point, unit(direction), FLT_MAX, 0.0f};
    return photon;
}
#endif

FN Photon emit_from_afar(const Scene *scene, float4 target, float choice, float2 on_disk, float2 u) {
    LightSample sample = sample_infinite_lights(scene, u, choice);
    Photon photon = {.flux = splat(0.0f)};
    if (!(sample.pdf > 0.0f)) return photon;
    float share = choice >= scene->light_params.environment_pmf ? 1.0f : photon_share_of_environment(ratio(sample.pdf, scene->light_params.environment_pmf));
    float3 offset = (float3)(target.w * sample_disk(on_disk), scene->photons->scene_size);
    float3 point = target.xyz + frame_to_world(frame_from_normal(sample.direction), offset);
    photon.ray = (Ray){point, -sample.direction, FLT_MAX, 0.0f};
    photon.flux = sample.radiance * ratio(share * PI * square(target.w), sample.pdf);
    return photon;
}

// Its flux is zero where it failed.
FN Photon emit_photon(const Scene *scene, SobolPoint point) {
    global const PhotonParams *photons = scene->photons;
    float target_choice = sample_2d(point, 2).x, choice = sample_2d(point, 2).y;
    uint index = 0;
    while (index + 1 < photons->target_count && !falls_in(&target_choice, photons->target_pmf[index])) index++;
    float4 target = photons->targets[index];
    float near = near_irradiance_on(scene, target), far = INFINITE_LIGHTS ? scene->light_params.infinite_irradiance : 0.0f;
    near = near == 0.0f ? 0.0f : far == 0.0f ? 1.0f : clamp(ratio(near, near + far), 0.1f, 0.9f);
    Photon photon = {.flux = splat(0.0f)};
    float time = MOTION ? sample_2d(point, 3).y : 0.0f;
    bool is_far = falls_in_second(&choice, near, 1.0f - near);
#if LIGHTS
    if (!is_far) photon = emit_from_light(scene, target, choice, sample_2d(point, 1), sample_2d(point, 0), time);
#endif
    if (is_far && far > 0.0f) photon = emit_from_afar(scene, target, choice, sample_2d(point, 1), sample_2d(point, 0));
    photon.flux *= reciprocal(photons->target_pmf[index] * (is_far ? 1.0f - near : near));
    // A ray that is sure to be wasted leaves the scene from outside it.
    if (!(total(photon.flux) > 0.0f) || meets_an_earlier_target(photons, index, photon.ray))
        photon = (Photon){{target.xyz + (float3)(0.0f, photons->scene_size, 0.0f), (float3)(0.0f, 1.0f, 0.0f), FLT_MAX, 0.0f}, splat(0.0f)};
    photon.ray.time = time;
    return photon;
}

#endif
