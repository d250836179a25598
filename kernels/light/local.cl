// Sampling one light: a triangle, a parallelogram, a sphere, a point or a spot.

#if LIGHTS

// An emitter's radiance towards a light sample, which unlike a ray is not thinned out by the opacity.
FN float3 light_radiance(const Scene *scene, global const Light *light, float2 at, float3 on_sphere, float cosine) {
    float spread = SPREAD ? spread_factor(scene->materials + scene->instances[light->instance].material, cosine) : 1.0f;
#if TEXTURES || CUTOUTS || COATS
    if (light->flags & LIGHT_PATTERNED) {
        global const Instance *instance = scene->instances + light->instance;
        global const Material *material = scene->materials + instance->material;
        Barycentrics barycentrics = barycentrics_at(scene, instance, light->triangle, at);
        float4 uvs = SPHERES && light->flags & LIGHT_SPHERE ? globe_uvs(on_sphere) : interpolate_uvs(scene, instance, barycentrics);
        return spread * color_at(scene, material->emission, uvs) * coat_transmittance(scene, material, uvs, cosine) *
               opacity_at(scene, material, uvs, interpolate_color(scene, instance, barycentrics).w);
    }
#endif
    return spread * light->emission.xyz;
}

// The part of a flat light that is sampled by area. Its `low` corner and its `size` are shares of the light's two edges.
typedef struct {
    float2 low, size;
    float area;
    bool is_whole;
} FlatPart;

// A narrow spread reaches a point only from the disc that is straight over it, so a box around that will do.
FN FlatPart flat_part(const Scene *scene, global const Light *light, float3 from) {
    FlatPart whole = {0.0f, 1.0f, light->origin.w, true};
    float slats = light_slats(scene, light);
    if (slats == 0.0f) return whole;
    float3 off = from - light->origin.xyz, normal = light->normal.xyz;
    float3 along_u = cross(light->v.xyz, normal), along_v = cross(normal, light->u.xyz);
    float span = dot(light->u.xyz, along_u);
    float2 middle = (float2)(dot(off, along_u), dot(off, along_v)) * reciprocal(span);
    float2 reach = (float2)(fast_length(along_u), fast_length(along_v)) * fabs(ratio(dot(off, normal), slats * span));
    float2 low = max(middle - reach, 0.0f), size = max(min(middle + reach, 1.0f) - low, 0.0f);
    FlatPart part = {low, size, fabs(span) * size.x * size.y, false};
    return part.area < 0.5f * whole.area ? part : whole;
}

// A flat light's pdf at a point that lies `to` away.
FN float flat_pdf(FlatPart part, float solid_angle, float3 to, float cosine) {
    return solid_angle > 0.0f && part.is_whole ? reciprocal(solid_angle) : ratio(dot(to, to), part.area * fabs(cosine));
}

FN LightSample flat_sample(const Scene *scene, global const Light *light, float3 from, float2 u) {
    float2 at = light->flags & LIGHT_PARALLELOGRAM ? u : sample_triangle(u);
    FlatView view = flat_view(scene, light, from);
    FlatPart part = flat_part(scene, light, from);
    if (!part.is_whole) {
        at = part.low + u * part.size;
        if (part.area == 0.0f || !(light->flags & LIGHT_PARALLELOGRAM || at.x + at.y <= 1.0f)) return no_light_sample();
    } else if (view.solid_angle > 0.0f) {
        at = sample_flat_view(light, &view, from, u);
    }
    float3 point = light->origin.xyz + (at.x * light->u.xyz + at.y * light->v.xyz);
    float3 to = point - from, normal = light->normal.xyz;
    LightSample sample = no_light_sample();
    sample.direction = unit(to);
    float cosine = -dot(sample.direction, normal);
    if (!(light->flags & LIGHT_DOUBLE_SIDED ? fabs(cosine) > 0.0f : cosine > 0.0f)) return sample;
    // The light's own error is in `normal.w`; the shadow ray's grows with its length.
    float clearance = light->normal.w + 16.0f * ROUNDING * total(fabs(to));
    sample.end = point + copysign(clearance, cosine) * normal;
    sample.finite = true;
    sample.radiance = light_radiance(scene, light, at, normal, cosine);
    sample.pdf = flat_pdf(part, view.solid_angle, to, cosine);
    return sample;
}

// The depth of the cap of directions that meet the unit sphere.
FN float sphere_cap(float3 from) {
    float sine_squared = reciprocal(dot(from, from));
    return sine_squared >= 1.0f ? 2.0f : ratio(sine_squared, 1.0f + safe_sqrt(1.0f - sine_squared));
}

// Evenly over that cap.
FN float3 sample_towards_sphere(float3 from, float cap, float2 u) {
    return frame_to_world(frame_from_normal(cap == 2.0f ? (float3)(0.0f, 0.0f, 1.0f) : -unit(from)), sample_spherical_cap(u, cap));
}

#if SPHERES
// In its own space a light is the unit sphere. On it, rounding decides which side a point is on.
// Scattered rays find so near a light well, and have it to themselves.
FN bool touches_sphere(float3 from) { return fabs(dot(from, from) - 1.0f) < 0.01f; }

// The pdf of a direction in the world. The instance's transform stretches solid angle; `origin.w` is its determinant.
FN float sphere_pdf(const Scene *scene, global const Light *light, float3 from, float3 direction) {
    global const Instance *instance = scene->instances + light->instance;
    float3 own = transform_vector(instance->to_object, direction);
    float stretch = native_rsqrt(dot(own, own));
    from = point_to_object(instance, from);
    return touches_sphere(from) ? 0.0f : ratio(ratio(stretch, light->origin.w) * stretch * stretch, 2.0f * PI * sphere_cap(from));
}

FN LightSample sphere_sample(const Scene *scene, global const Light *light, float3 from, float2 u) {
    Surface s;
    s.instance = scene->instances + light->instance;
    Ray ray = {point_to_object(s.instance, from), splat(0.0f), 0.0f, 0.0f};
    float cap = sphere_cap(ray.origin);
    bool inside = cap == 2.0f;
    LightSample sample = no_light_sample();
    if (inside && !(light->flags & LIGHT_DOUBLE_SIDED)) return sample;
    ray.direction = sample_towards_sphere(ray.origin, cap, u);
    float2 t = intersect_sphere(splat(0.0f), 1.0f, &ray);
    if (!(t.y > 0.0f)) return sample;
    float3 own = ray.origin + (inside ? t.y : t.x) * ray.direction;
    sphere_surface(&s, point_to_world(s.instance, own));
    float clearance = s.error + 16.0f * ROUNDING * total(fabs(s.point - from));
    sample.direction = unit_of_any(transform_vector(s.instance->to_world, ray.direction));
    sample.end = s.point + (inside ? -clearance : clearance) * s.geometric_normal;
    sample.finite = true;
    sample.radiance = light_radiance(scene, light, u, own, dot(sample.direction, s.geometric_normal));
    sample.pdf = sphere_pdf(scene, light, from, sample.direction);
    return sample;
}
#endif

FN LightSample point_sample(const Scene *scene, global const Light *light, float3 from) {
    float3 to = light->origin.xyz - from, direction = unit(to);
    // A light that lies on a surface is not behind it.
    float clearance = 16.0f * ROUNDING * total(fabs(to) + fabs(light->origin.xyz));
    LightSample sample = {direction, light->origin.xyz - clearance * direction, true,
                          point_intensity(scene, light, -direction) * reciprocal(dot(to, to)), 1.0f, true, 0};
    return sample;
}

FN LightSample resting_sample(const Scene *scene, global const Light *light, float3 from, float2 u) {
#if SPHERES
    if (light->flags & LIGHT_SPHERE) return sphere_sample(scene, light, from, u);
#endif
    if (light->flags & LIGHT_POINT) return point_sample(scene, light, from);
    return flat_sample(scene, light, from, u);
}

FN bool light_moves(global const Light *light) { return MOVING && light->flags & LIGHT_MOVES; }

// The factor that a motion puts on the pdf of a unit direction, which it takes to `moved`.
FN float solid_angle_factor(Affine motion, float3 moved) { return ratio(dot(moved, moved) * fast_length(moved), fabs(affine_determinant(motion))); }

// A light that moves is sampled where it rests.
FN LightSample light_sample(const Scene *scene, global const Light *light, float3 from, float time, float2 u) {
    Affine motion;
    if (light_moves(light)) from = inverse_point(motion = motion_at(scene, scene->instances + light->instance, time), from);
    LightSample sample = resting_sample(scene, light, from, u);
    sample.group = light->flags & LIGHT_GROUP_BITS;
    if (light_moves(light) && sample.pdf > 0.0f) {
        float3 direction = affine_vector(motion, sample.direction);
        sample.pdf *= solid_angle_factor(motion, direction);
        sample.direction = unit(direction);
        sample.end = affine_point(motion, sample.end);
        sample.end -= 64.0f * ROUNDING * total(fabs(sample.end) + fabs(motion.offset)) * sample.direction;
    }
    return sample;
}

// The pdf with which `light_sample` finds the point where a ray met the light.
FN float light_pdf(const Scene *scene, global const Light *light, float3 from, float time, float3 direction, float3 point) {
    float factor = 1.0f;
    if (light_moves(light)) {
        Affine motion = motion_at(scene, scene->instances + light->instance, time);
        from = inverse_point(motion, from), point = inverse_point(motion, point), direction = unit(inverse_vector(motion, direction));
        factor = solid_angle_factor(motion, affine_vector(motion, direction));
    }
#if SPHERES
    if (light->flags & LIGHT_SPHERE) return factor * sphere_pdf(scene, light, from, direction);
#endif
    FlatPart part = flat_part(scene, light, from);
    if (!part.is_whole && part.area == 0.0f) return 0.0f;
    return factor * flat_pdf(part, flat_view(scene, light, from).solid_angle, point - from, dot(direction, light->normal.xyz));
}

// Roughly, its centre and its radius.
FN float4 light_ball(const Scene *scene, global const Light *light) {
    if (light->flags & LIGHT_POINT) return (float4)(light->origin.xyz, 0.0f);
    global const float4 *rows = scene->instances[light->instance].to_world;
    if (light->flags & LIGHT_SPHERE) return (float4)(translation(rows), fast_length(rows[0].xyz));
    float3 middle = (light->u.xyz + light->v.xyz) * (light->flags & LIGHT_PARALLELOGRAM ? 0.5f : 1.0f / 3.0f);
    return (float4)(light->origin.xyz + middle, fast_length(middle));
}

#endif
