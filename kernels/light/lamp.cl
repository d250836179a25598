// Sampling one lamp: a triangle, a parallelogram, a sphere, a point, a spot or a distant lamp.

#if LAMPS

// An emitter's radiance towards a light sample, which unlike a ray is not thinned out by the opacity.
FN float3 lamp_radiance(const Scene *scene, global const Lamp *lamp, float2 at, float3 on_sphere) {
#if TEXTURES || CUTOUTS
    if (lamp->flags & LAMP_PATTERNED) {
        global const Instance *instance = scene->instances + lamp->instance;
        global const Material *material = scene->materials + instance->material;
        Blend blend = blend_at(scene, instance, lamp->triangle, at);
        float4 uvs = SPHERES && lamp->flags & LAMP_SPHERE ? globe_uvs(on_sphere) : blended_uvs(scene, instance, blend);
        return color_at(scene, material->emission, uvs) * opacity_at(scene, material, uvs, blended_color(scene, instance, blend).w);
    }
#endif
    return lamp->light.xyz;
}

// A flat lamp's density at a point that lies `to` away; its area is in `origin.w`.
FN float flat_density(global const Lamp *lamp, float3 to, float cosine) {
    return ratio(dot(to, to), lamp->origin.w * fabs(cosine));
}

FN Arrival flat_sample(const Scene *scene, global const Lamp *lamp, float3 from, float2 u) {
    float2 at = lamp->flags & LAMP_PARALLELOGRAM ? u : in_triangle(u);
    float3 point = lamp->origin.xyz + (at.x * lamp->u.xyz + at.y * lamp->v.xyz);
    float3 to = point - from, normal = lamp->normal.xyz;
    Arrival arrival = no_arrival();
    arrival.direction = unit(to);
    float cosine = -dot(arrival.direction, normal);
    if (!(lamp->flags & LAMP_DOUBLE_SIDED ? fabs(cosine) > 0.0f : cosine > 0.0f)) return arrival;
    // The lamp's own error is in `normal.w`; the shadow ray's grows with its length.
    float clearance = lamp->normal.w + 16.0f * ROUNDING * total(fabs(to));
    arrival.end = point + copysign(clearance, cosine) * normal;
    arrival.finite = true;
    arrival.light = lamp_radiance(scene, lamp, at, normal);
    arrival.density = flat_density(lamp, to, cosine);
    return arrival;
}

#if SPHERES
// In the lamp's own space it is the unit sphere. This is the depth of the cap of directions that meet it.
FN float sphere_cap(float3 from) {
    float sine_squared = inverse(dot(from, from));
    return sine_squared >= 1.0f ? 2.0f : ratio(sine_squared, 1.0f + root(1.0f - sine_squared));
}

// On the sphere, rounding decides which side a point is on. Scattered rays find so near a lamp well, and have it to themselves.
FN bool touches_sphere(float3 from) { return fabs(dot(from, from) - 1.0f) < 0.01f; }

// The density of a direction in the world. The instance's transform stretches solid angle; `origin.w` is its determinant.
FN float sphere_density(const Scene *scene, global const Lamp *lamp, float3 from, float3 direction) {
    global const Instance *instance = scene->instances + lamp->instance;
    float3 own = times(instance->to_object, direction);
    float stretch = native_rsqrt(dot(own, own));
    from = point_to_object(instance, from);
    return touches_sphere(from) ? 0.0f : ratio(ratio(stretch, lamp->origin.w) * stretch * stretch, 2.0f * PI * sphere_cap(from));
}

FN Arrival sphere_sample(const Scene *scene, global const Lamp *lamp, float3 from, float2 u) {
    Surface s;
    s.instance = scene->instances + lamp->instance;
    Ray ray = {point_to_object(s.instance, from), splat(0.0f), 0.0f};
    float cap = sphere_cap(ray.origin);
    bool inside = cap == 2.0f;
    Arrival arrival = no_arrival();
    if (inside && !(lamp->flags & LAMP_DOUBLE_SIDED)) return arrival;
    ray.direction = out_of(axes_about(inside ? (float3)(0.0f, 0.0f, 1.0f) : -unit(ray.origin)), in_cap(u, cap));
    float2 t = meet_sphere(splat(0.0f), 1.0f, &ray);
    if (!(t.y > 0.0f)) return arrival;
    float3 own = ray.origin + (inside ? t.y : t.x) * ray.direction;
    sphere_surface(&s, point_to_world(s.instance, own));
    float clearance = s.error + 16.0f * ROUNDING * total(fabs(s.point - from));
    arrival.direction = unit_of_any(times(s.instance->to_world, ray.direction));
    arrival.end = s.point + (inside ? -clearance : clearance) * s.face;
    arrival.finite = true;
    arrival.light = lamp_radiance(scene, lamp, u, own);
    arrival.density = sphere_density(scene, lamp, from, arrival.direction);
    return arrival;
}
#endif

// A spot's cone is in `u`, as glTF's scale and offset on the cosine. A point's makes every direction full.
FN Arrival point_sample(global const Lamp *lamp, float3 from) {
    float3 to = lamp->origin.xyz - from, direction = unit(to);
    float cone = square(saturate(lamp->u.y - lamp->u.x * dot(direction, lamp->normal.xyz)));
    // A lamp that lies on a surface is not behind it.
    float clearance = 16.0f * ROUNDING * total(fabs(to) + fabs(lamp->origin.xyz));
    Arrival arrival = {direction, lamp->origin.xyz - clearance * direction, true, lamp->light.xyz * ratio(cone, dot(to, to)), 1.0f, true};
    return arrival;
}

FN Arrival lamp_sample(const Scene *scene, global const Lamp *lamp, float3 from, float2 u) {
#if SPHERES
    if (lamp->flags & LAMP_SPHERE) return sphere_sample(scene, lamp, from, u);
#endif
    if (lamp->flags & LAMP_POINT) return point_sample(lamp, from);
    return flat_sample(scene, lamp, from, u);
}

// The density with which `lamp_sample` finds the point where a ray met the lamp.
FN float lamp_density(const Scene *scene, global const Lamp *lamp, float3 from, float3 direction, float3 point) {
#if SPHERES
    if (lamp->flags & LAMP_SPHERE) return sphere_density(scene, lamp, from, direction);
#endif
    return flat_density(lamp, point - from, dot(direction, lamp->normal.xyz));
}

#endif

// One of the distant lamps, which follow the others in the table. `u.x` and `u.y` bound each one's share of [0, 1).
FN Arrival distant_sample(const Scene *scene, float choice) {
    global const Lamp *lamp = scene->lamps + scene->lighting.lamps;
    for (uint i = 1; i < scene->lighting.distant_lamps && choice >= lamp->u.y; i++) lamp++;
    Arrival arrival = {-lamp->normal.xyz, splat(0.0f), false, lamp->light.xyz, lamp->u.y - lamp->u.x, true};
    return arrival;
}
