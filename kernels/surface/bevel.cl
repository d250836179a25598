// Rounded edges. Short rays along the surface, just under it and just over it, find the faces that it meets.

#if BEVEL

// Faces that turn by less than this cosine are parts of one curve.
#define SHARP_EDGE 0.93f

// The normal that a fillet of the material's radius would have. The geometry stays as it is.
FN float3 beveled_normal(const Scene *scene, const Surface *s, float time) {
    const float radius = s->material->bevel, depth = max(0.02f * radius, 4.0f * s->error);
    const Frame frame = frame_from_normal(s->geometric_normal);
    float3 lean = 0.0f, unused;
#pragma unroll 1
    for (uint i = 0; i < 8; i++) {
        float side = i & 4 ? 1.0f : -1.0f;
        Ray ray = {s->point + side * depth * frame.z, (i & 1 ? frame.x : frame.y) * (i & 2 ? 1.0f : -1.0f), 3.0f * radius, time};
        RayFlags ray_flags = {false, false, i, 0};
        Hit hit = intersect(scene, ray, NONE, ray_flags, &unused);
        if (hit.primitive == NONE || scene->instances + instance_of(scene, hit) != s->instance) continue;
        float3 other = side * surface_at(scene, hit, ray.origin, ray.direction, time).normal;
        float cosine = dot(other, s->normal);
        if (!(fabs(cosine) < SHARP_EDGE)) continue;
        float3 across = unit(other - cosine * s->normal);
        // The tangent of half the turn. The squared cosines of two rays that find one edge add up to 1.
        float slope = safe_sqrt(ratio(1.0f - cosine, 1.0f + cosine)), square_on = fabs(dot(ray.direction, across));
        lean += across * square(square_on) * slope * saturate(1.0f - ratio(hit.t * square_on, radius * min(slope, 2.0f)));
    }
    return unit(s->normal + lean);
}

#endif
