// Texture coordinates that are projected onto a surface: along the three axes, or as a decal.

#if TRIPLANAR || DECALS

// Each hit makes its own choice among projections, so that on average they blend.
FN float random_at(float3 point, uint salt) {
    return to_unit_interval(hash(as_uint(point.x) + hash(as_uint(point.y) + hash(as_uint(point.z) + salt))));
}

// Gives a surface the coordinates `uv`, which grow in its object's space by `right`, and shrink by `up`.
FN void project_uvs(Surface *s, float2 uv, float3 right, float3 up) {
    s->uvs = uv.xyxy;
    s->tangent = s->u_gradient = transform_transposed(s->instance->to_object, right);
    s->bitangent = transform_transposed(s->instance->to_object, up);
    s->v_gradient = -s->bitangent;
}

#endif

#if TRIPLANAR
// The texture stays on its object, and is not stretched with it.
FN void project_triplanar(Surface *s) {
    global const float4 *rows = s->instance->to_world;
    float3 scale = native_sqrt(rows[0].xyz * rows[0].xyz + rows[1].xyz * rows[1].xyz + rows[2].xyz * rows[2].xyz);
    float3 normal = unit_of_any(native_divide(transform_transposed(rows, s->normal), scale)), weights = normal * normal;
    weights *= weights, weights *= weights;
    float choice = random_at(s->point, 0) * total(weights);
    float3 side = copysign(splat(1.0f), normal), right = (float3)(side.z, 0.0f, 0.0f), up = (float3)(0.0f, 1.0f, 0.0f);
    if (choice < weights.x + weights.y) right = (float3)(1.0f, 0.0f, 0.0f), up = (float3)(0.0f, 0.0f, -side.y);
    if (choice < weights.x) right = (float3)(0.0f, 0.0f, -side.x), up = (float3)(0.0f, 1.0f, 0.0f);
    scale *= reciprocal(s->material->triplanar);
    float3 p = point_to_object(s->instance, s->point) * scale;
    project_uvs(s, (float2)(dot(p, right), -dot(p, up)), right * scale, up * scale);
}
#endif

#if DECALS
// Gives a surface the last of its object's decals that covers it.
FN void apply_decals(const Scene *scene, Surface *s, float time) {
    float3 point = s->point, normal = s->geometric_normal;
    if (moves(s->instance)) {
        Affine motion = motion_at(scene, s->instance, time);
        point = inverse_point(motion, point), normal = inverse_vector(motion, normal);
    }
    point = point_to_object(s->instance, point), normal = transform_transposed(s->instance->to_world, normal);
    for (uint i = scene->materials[s->instance->material].second; i != NONE; i = scene->materials[i].second) {
        global const Material *m = scene->materials + i;
        if (!(m->flags & MATERIAL_DECAL)) continue;
        float3 right = m->decal_right.xyz, up = m->decal_up.xyz, off = point - m->decal_center.xyz;
        float3 front = unit_of_any(cross(right, up));
        float area = dot(cross(right, up), front), reach = 0.5f * max(fast_length(right), fast_length(up));
        float3 along_u = cross(up, front) * reciprocal(area), along_v = cross(front, right) * reciprocal(area);
        float2 uv = 0.5f + (float2)(dot(off, along_u), -dot(off, along_v));
        bool is_within = all(fabs(uv - 0.5f) < 0.5f) && fabs(dot(off, front)) < reach && dot(normal, front) > 0.0f;
        if (!(is_within && random_at(s->point, i) < opacity_at(scene, m, uv.xyxy, 1.0f))) continue;
        s->material = m, s->color = 1.0f;
        project_uvs(s, uv, along_u, along_v);
    }
}
#endif
