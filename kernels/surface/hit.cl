// From a hit of any kind to its surface in the world, and from there to the origin of the next ray.

// From where its instance rests.
FN void move_surface(Surface *s, Affine motion) {
    Affine size = {fabs(motion.x), fabs(motion.y), fabs(motion.z), fabs(motion.offset)};
    s->error = s->error * max_component(affine_vector(size, splat(1.0f))) + 32.0f * ROUNDING * max_component(affine_point(size, fabs(s->point)));
    s->point = affine_point(motion, s->point);
    s->geometric_normal = affine_normal(motion, s->geometric_normal);
    s->normal = affine_normal(motion, s->normal);
    s->tangent = affine_vector(motion, s->tangent), s->bitangent = affine_vector(motion, s->bitangent);
    s->u_gradient = affine_vector(motion, s->u_gradient), s->v_gradient = affine_vector(motion, s->v_gradient);
}

// `origin` and `direction` are the ray's, in the world.
FN Surface surface_at(const Scene *scene, Hit hit, float3 origin, float3 direction, float time) {
    Primitive p = primitive_at_time(scene, *primitive_at(scene, hit.primitive), hit.instance, time);
    Surface s;
    s.instance = scene->instances + instance_of(scene, hit);
    s.material = scene->materials + s.instance->material;
    s.triangle = as_uint(p.b.w);
    s.bulge = 0.0f;
    s.uvs = 0.0f;
    s.color = 1.0f;
    s.tangent = s.bitangent = s.u_gradient = s.v_gradient = 0.0f;
    s.offset = NOT_A_CURVE;
    Ray ray = ray_at_rest(scene, s.instance, (Ray){origin, direction, hit.t, time});
    if (SPHERES && hit.kind == PRIMITIVE_SPHERE)
        sphere_surface(&s, ray.origin + hit.t * ray.direction);
#if CURVES
    else if (hit.kind == PRIMITIVE_CURVE)
        curve_surface(scene, &s, p, hit, ray.origin, ray.direction);
#endif
    else
        triangle_surface(scene, &s, p, hit, ray.origin, ray.direction);
#if TRIPLANAR
    if (s.material->triplanar > 0.0f) project_triplanar(&s);
#endif
    if (moves(s.instance)) move_surface(&s, motion_at(scene, s.instance, time));
    s.distance = hit.t;
    s.tie = hit.tie;
    if (hit.tie > 0.0f) {
        // It may be in a corner, where only the way along the ray is known to be clear.
        s.point = origin + hit.t * direction;
        s.tie += fmin(ratio(s.error, fabs(dot(s.geometric_normal, direction))), 0.25f * hit.t);
        s.error = 0.0f;
    }
    s.front = dot(s.geometric_normal, direction) < 0.0f;
    float side = s.front ? 1.0f : -1.0f;
    s.geometric_normal *= side;
    s.normal *= side;
    s.bulge *= side;
    return s;
}

// Where a ray starts that leaves along `direction`, on the side of the `view` or `through` the surface.
// Rays that graze a smooth mesh start from the height of the curved surface, so that its facets cast no shadows.
// They get there along the ray that came, which is known to be clear, and so never jump through anything.
FN float3 offset_ray_origin(const Surface *s, float3 view, float3 direction, bool through) {
    float back = s->tie;
#if SMOOTH
    if (!through && s->bulge > 0.0f) {
        // The steeper the ray against the normals' own tilt, the less it needs the lift.
        float tilt = safe_sqrt(1.0f - square(dot(s->normal, s->geometric_normal)));
        float lift = s->bulge * saturate(2.0f - ratio(dot(direction, s->normal), min(tilt, 0.25f) + 0.05f));
        back = max(back, min(ratio(lift, max(dot(view, s->geometric_normal), 0.25f)), 0.5f * s->distance));
    }
#endif
    float3 offset = s->error * s->geometric_normal + back * view;
    return through ? s->point - offset : s->point + offset;
}
