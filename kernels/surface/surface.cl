// The geometry around a hit on a triangle or a sphere.

typedef struct {
    global const Instance *instance;
    global const Material *material;
    // The triangle's number in its mesh.
    uint triangle;
    float3 point;
    // The true normal and the smooth one, both on the side that the ray came from.
    float3 geometric_normal, normal;
    bool front;
    // How far the point may lie from the true surface, along `geometric_normal`.
    float error;
    // The length of the ray that met it; and if other surfaces touch it, how far along that ray they reach either way.
    float distance, tie;
    // How far above the point the smooth surface would pass.
    float bulge;
    float4 uvs, color;
    // Towards rising U, and up the image, on the front. Neither is of unit length.
    float3 tangent, bitangent;
    // How the coordinates of a height map change with the point.
    float3 u_gradient, v_gradient;
    // Where the ray met a curve, from -1 to 1 across it.
    float offset;
} Surface;

#define NOT_A_CURVE 2.0f

// Bounds, for each world axis, what an instance's two transforms round away from a point within `extent` of its origin.
FN float3 transform_error(global const Instance *instance, float3 extent) {
    global const float4 *rows = instance->to_world;
    return 8.0f * ROUNDING * (float3)(dot(fabs(rows[0].xyz), extent), dot(fabs(rows[1].xyz), extent), dot(fabs(rows[2].xyz), extent));
}

FN void sphere_surface(Surface *s, float3 near_point) {
    float3 p = unit(point_to_object(s->instance, near_point));
    s->point = point_to_world(s->instance, p);
    s->normal = s->geometric_normal = unit_of_any(transform_transposed(s->instance->to_object, p));
    s->error = dot(fabs(s->geometric_normal), 4.0f * ROUNDING * fabs(s->point) + 3.0f * transform_error(s->instance, splat(1.0f)));
#if TEXTURES || COATS || HAIR
    s->uvs = globe_uvs(p);
    float3 east = (float3)(p.z, 0.0f, -p.x);
    s->tangent = transform_vector(s->instance->to_world, east);
    s->bitangent = transform_vector(s->instance->to_world, cross(p, east));
    if (HEIGHT_MAPS) {
        float sine_squared = max(dot(east, east), 1e-12f);
        s->u_gradient = transform_transposed(s->instance->to_object, east) * reciprocal(2.0f * PI * sine_squared);
        s->v_gradient = transform_transposed(s->instance->to_object, cross(east, p)) * (INV_PI * native_rsqrt(sine_squared));
    }
#endif
}

#if SMOOTH
// Blends the vertex normals, and finds the height of the surface that they describe
// (Hanika 2021, "Hacking the shadow terminator").
FN void interpolate_normal(const Scene *scene, Surface *s, Barycentrics barycentrics, float3 ab, float3 ac) {
    global const uint *normals = scene->attributes + s->instance->normals;
    global const float4 *rows = s->instance->to_object;
    float3 na = unit_of_any(transform_transposed(rows, octahedral_decode(normals[barycentrics.vertices.x])));
    float3 nb = unit_of_any(transform_transposed(rows, octahedral_decode(normals[barycentrics.vertices.y])));
    float3 nc = unit_of_any(transform_transposed(rows, octahedral_decode(normals[barycentrics.vertices.z])));
    float3 w = barycentrics.weights;
    float3 normal = w.x * na + w.y * nb + w.z * nc;
    float agreement = dot(normal, s->geometric_normal);
    if (!(fabs(agreement) > 1e-4f)) return;
    s->normal = copysign(1.0f, agreement) * unit(normal);
    float3 from_a = w.y * ab + w.z * ac;
    float bulge = -w.x * dot(from_a, na) - w.y * dot(from_a - ab, nb) - w.z * dot(from_a - ac, nc);
    // Normals that lean by 45 degrees were smoothed over a hard edge, and describe no curved surface.
    float3 g = s->geometric_normal;
    float least = min(min(fabs(dot(na, g)), fabs(dot(nb, g))), fabs(dot(nc, g)));
    s->bulge = copysign(1.0f, agreement) * bulge * saturate(10.0f * (least - 0.7f));
}
#endif

#if TEXTURES || COATS || HAIR
FN float3 vertex_tangent(uint packed) { return unit(octahedral_decode(packed & ~1u)); }

FN void find_tangents(const Scene *scene, Surface *s, Barycentrics barycentrics, float3 ab, float3 ac) {
    global const Instance *instance = s->instance;
    if (instance->tangents != NONE) {
        global const uint *tangents = scene->attributes + instance->tangents;
        uint first = tangents[barycentrics.vertices.x];
        float3 tangent = barycentrics.weights.x * vertex_tangent(first) +
                         barycentrics.weights.y * vertex_tangent(tangents[barycentrics.vertices.y]) +
                         barycentrics.weights.z * vertex_tangent(tangents[barycentrics.vertices.z]);
        s->tangent = transform_vector(instance->to_world, tangent);
        s->bitangent = cross(s->normal, s->tangent) * (first & 1u ? -instance->handedness : instance->handedness);
        return;
    }
    uint table = instance->uvs[s->material->flags & MATERIAL_SECOND_UV_TANGENTS ? 1 : 0];
    float2 a = vertex_uv(scene, table, barycentrics.vertices.x);
    float2 b = vertex_uv(scene, table, barycentrics.vertices.y) - a, c = vertex_uv(scene, table, barycentrics.vertices.z) - a;
    float winding = copysign(1.0f, b.x * c.y - b.y * c.x);
    s->tangent = winding * (c.y * ab - b.y * ac);
    s->bitangent = winding * (c.x * ab - b.x * ac);
}

FN void find_gradients(const Scene *scene, Surface *s, Barycentrics barycentrics, float3 ab, float3 ac) {
    uint map = s->material->height.texture;
    uint table = s->instance->uvs[map != NONE && scene->textures[map].flags & TEXTURE_SECOND_UV ? 1 : 0];
    float2 a = vertex_uv(scene, table, barycentrics.vertices.x);
    float2 b = vertex_uv(scene, table, barycentrics.vertices.y) - a, c = vertex_uv(scene, table, barycentrics.vertices.z) - a;
    float3 normal = s->geometric_normal * reciprocal(dot(cross(ab, ac), s->geometric_normal));
    s->u_gradient = cross(b.x * ac - c.x * ab, normal);
    s->v_gradient = cross(b.y * ac - c.y * ab, normal);
}
#endif

// On a triangle far larger than the ray, barycentrics lose the digits that the ray has.
// The point stays on the plane, and comes to within a fraction of a pixel of the ray.
FN float3 near_the_ray(float3 point, float3 normal, float size, float3 origin, float3 direction, float t) {
    float magnitude = max_component(fabs(origin));
    if (size < 32.0f * t + 8.0f * magnitude) return point;
    float3 to_ray = origin + t * direction - point;
    to_ray -= dot(to_ray, normal) * normal;
    float away = max_component(fabs(to_ray)), allowed = 0x1p-14f * t + 16.0f * ROUNDING * magnitude;
    return away > allowed ? point + to_ray * (1.0f - ratio(allowed, away)) : point;
}

// The weights of a triangle's second and third corners at `from_a`. Finding them here, once, leaves traversal two more registers.
FN float2 weights_at(float3 from_a, float3 ab, float3 ac, float3 normal, float size) {
    float3 across = cross(normal, from_a) * reciprocal(dot(normal, normal));
    float2 uv = (float2)(dot(across, ac), -dot(across, ab)) * reciprocal(size);
    uv = fmax(uv, 0.0f);
    return fmin(uv * reciprocal(max(uv.x + uv.y, 1.0f)), 1.0f);
}

FN void triangle_surface(const Scene *scene, Surface *s, Primitive p, Hit hit, float3 origin, float3 direction) {
    bool instanced = INSTANCES && hit.instance != NONE;
    float3 ab = p.b.xyz - p.a.xyz, ac = p.c.xyz - p.a.xyz;
    float3 span = fabs(ab) + fabs(ac);
    float3 geometric_normal = exact_cross(ab, ac);

    // The point keeps clear of the edges, where rounding could put it behind the wall next door.
    float distance = max_component(fabs(p.a.xyz) + span);
    if (instanced) distance += max_component(fabs(transform_vector(s->instance->to_object, translation(s->instance->to_world))));
    float size = max_component(fabs(geometric_normal));
    float rim = fmin(ratio(12.0f * ROUNDING * distance * max_component(span), size), 0.25f);
    geometric_normal *= reciprocal(size);
    float3 from_a = instanced ? (point_to_object(s->instance, origin) - p.a.xyz) + hit.t * transform_vector(s->instance->to_object, direction)
                              : (origin - p.a.xyz) + hit.t * direction;
    float2 uv = weights_at(from_a, ab, ac, geometric_normal, size);
    float3 weights = max((float3)(1.0f - uv.x - uv.y, uv), rim);
    float2 at = weights.yz * reciprocal(total(weights));
    s->point = p.a.xyz + (at.x * ab + at.y * ac);

    // The second term lifts rays off a plane that is exactly representable.
    float3 error = 8.0f * ROUNDING * span + 0x1p-36f * max_component(span);
    if (instanced) {
        error = transform_error(s->instance, fabs(s->point) + span + 0x1p-12f * max_component(span));
        s->point = point_to_world(s->instance, s->point);
        s->geometric_normal = unit_of_any(transform_transposed(s->instance->to_object, geometric_normal));
        ab = transform_vector(s->instance->to_world, ab);
        ac = transform_vector(s->instance->to_world, ac);
    } else {
        s->geometric_normal = unit(geometric_normal) * s->instance->handedness;
    }
    s->point = near_the_ray(s->point, s->geometric_normal, max_component(fabs(ab) + fabs(ac)), origin, direction, hit.t);
    s->error = dot(fabs(s->geometric_normal), error + 3.0f * ROUNDING * fabs(s->point));
    s->normal = s->geometric_normal;

#if SMOOTH || TEXTURES || COATS || HAIR
    Barycentrics barycentrics = barycentrics_at(scene, s->instance, s->triangle, uv);
#endif
#if SMOOTH
    if (s->instance->normals != NONE) interpolate_normal(scene, s, barycentrics, ab, ac);
    s->color = interpolate_color(scene, s->instance, barycentrics);
#endif
#if TEXTURES || COATS || HAIR
    s->uvs = interpolate_uvs(scene, s->instance, barycentrics);
    if ((ALL_TEXTURES | COATS | HAIR) && s->material->flags & MATERIAL_TANGENTS) find_tangents(scene, s, barycentrics, ab, ac);
    if (HEIGHT_MAPS && s->material->flags & MATERIAL_BUMPED) find_gradients(scene, s, barycentrics, ab, ac);
#endif
}
