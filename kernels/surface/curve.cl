// The geometry around a hit on a curve.

#if CURVES

// The tangent runs along it. A flat one faces the ray, from its axis.
FN void curve_surface(const Scene *scene, Surface *s, Primitive p, Hit hit, float3 origin, float3 direction) {
    bool instanced = INSTANCES && hit.instance != NONE;
    if (instanced) origin = point_to_object(s->instance, origin), direction = transform_vector(s->instance->to_object, direction);
    float3 axis = p.b.xyz - p.a.xyz, from_a = (origin - p.a.xyz) + hit.t * direction;
    float along = ratio(dot(from_a, axis), dot(axis, axis)), within = saturate(along), radius = mix(p.c.x, p.c.y, within);
    float3 out = unit_of_any(from_a - within * axis);
    if (!(dot(out, out) > 0.5f)) out = -unit(direction);
    float3 normal = along == within ? unit(out - ratio(p.c.y - p.c.x, dot(axis, axis)) * axis) : out;
    float3 facing = unit_of_any(ratio(dot(direction, axis), dot(axis, axis)) * axis - direction);
    s->offset = dot(out, cross(facing, unit(axis)));
    if (curve_word(p) & CURVE_FLAT && dot(facing, facing) > 0.5f) {
        out -= dot(out, facing) * facing;
        normal = facing;
    }
    s->point = p.a.xyz + (within * axis + radius * out);
    s->error = min(16.0f * ROUNDING * max_component(fabs(p.a.xyz) + fabs(axis) + radius), 0.25f * radius);
    s->tangent = axis;
    if (instanced) {
        s->error = max_component(transform_error(s->instance, 2.0f * (fabs(s->point) + fabs(axis) + radius)));
        s->point = point_to_world(s->instance, s->point);
        s->error += 8.0f * ROUNDING * max_component(fabs(s->point));
        s->tangent = transform_vector(s->instance->to_world, axis);
        normal = unit_of_any(transform_transposed(s->instance->to_object, normal));
    }
    s->normal = s->geometric_normal = normal;
    s->bitangent = cross(normal, s->tangent);
#if SMOOTH || TEXTURES
    Barycentrics barycentrics = barycentrics_at(scene, s->instance, s->triangle, (float2)(within, 0.0f));
    s->color = interpolate_color(scene, s->instance, barycentrics);
    s->uvs = interpolate_uvs(scene, s->instance, barycentrics);
#endif
}

#endif
