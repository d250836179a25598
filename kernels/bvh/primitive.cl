// Rays against triangles and spheres.

typedef struct {
    float3 origin, direction;
    // Hits count when 0 < t < t_max.
    float t_max;
    // From 0 as the shutter opens to 1 as it closes.
    float time;
} Ray;

// A `Hit` is declared with the path's state, in `render/path_state.rs`.
FN Hit no_hit(void) {
    Hit hit = {.primitive = NONE, .instance = NONE};
    return hit;
}

FN uint kind_of(Primitive p) {
    return SPHERES && p.c.w > 0.0f ? PRIMITIVE_SPHERE : CURVES && p.c.w == CURVE_MARK ? PRIMITIVE_CURVE : PRIMITIVE_TRIANGLE;
}

// The bound on a hit's distance from where a modeller meant it, as a share of the coordinates that went into it.
#define HIT_ERROR (8.0f * ROUNDING)

#if FAST_FMA

// a b - c d, to the last digit (Kahan).
FN float difference_of_products(float a, float b, float c, float d) {
    float cd = c * d;
    return fma(a, b, -cd) + fma(-c, d, cd);
}

// Spelled out, so that a vertex lands on the same spot whichever triangle asks.
FN float fixed_dot(float3 a, float3 b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }

#else

// Where `fma` is emulated it costs a hundred instructions. Halves of 12 bits multiply without rounding (Dekker 1971).
FN float product_error(float a, float b, float product) {
#pragma OPENCL FP_CONTRACT OFF
    float2 high = as_float2((as_uint2((float2)(a, b)) + 0x800u) & 0xfffff000u), low = (float2)(a, b) - high;
    return high.x * high.y - product + high.x * low.y + low.x * high.y + low.x * low.y;
}

FN float difference_of_products(float a, float b, float c, float d) {
#pragma OPENCL FP_CONTRACT OFF
    float ab = a * b, cd = c * d;
    return (ab - cd) + (product_error(a, b, ab) - product_error(c, d, cd));
}

FN float fixed_dot(float3 a, float3 b) {
#pragma OPENCL FP_CONTRACT OFF
    return a.x * b.x + (a.y * b.y + a.z * b.z);
}

#endif

// The plain cross product loses the plane of a thin triangle to cancellation.
FN float3 exact_cross(float3 a, float3 b) {
    return (float3)(difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
                    difference_of_products(a.x, b.y, a.y, b.x));
}

FN float2 project(float3 p, float3 x, float3 y) { return (float2)(fixed_dot(p, x), fixed_dot(p, y)); }

// Watertight, after Woop et al. 2013: the corners are projected along the ray, on `x` and `y`, and
// the edges are tested in that plane. Each test compares two products, so no compiler can fuse it into
// something that differs between the two triangles of an edge.
FN bool passes_inside(Primitive triangle, float3 origin, float3 x, float3 y) {
    float2 p = project(triangle.a.xyz - origin, x, y);
    float2 q = project(triangle.b.xyz - origin, x, y);
    float2 r = project(triangle.c.xyz - origin, x, y);
    float3 left = (float3)(q.x * r.y, r.x * p.y, p.x * q.y);
    float3 right = (float3)(q.y * r.x, r.y * p.x, p.y * q.x);
    bool front = (left.x >= right.x) & (left.y >= right.y) & (left.z >= right.z);
    bool back = (left.x <= right.x) & (left.y <= right.y) & (left.z <= right.z);
    return front != back;
}

// The t of a triangle's plane. `error` bounds its error, for an origin whose coordinates had this `magnitude`, and
// is negative on the front.
FN float intersect_plane(Primitive triangle, const Ray *ray, float magnitude, float *error) {
    float3 a = triangle.a.xyz, to_a = a - ray->origin;
    float3 normal = exact_cross(triangle.b.xyz - a, triangle.c.xyz - a);
    float slope = reciprocal(dot(ray->direction, normal));
    *error = HIT_ERROR * dot(fabs(to_a) + magnitude, fabs(normal)) * slope;
    return dot(to_a, normal) * slope;
}

// Both values of t, in order, or zeros (Haines et al. 2019, "Precision improvements for ray/sphere intersection").
FN float2 intersect_sphere(float3 center, float radius, const Ray *ray) {
    float3 to_center = center - ray->origin;
    float scale = reciprocal(dot(ray->direction, ray->direction));
    float middle = dot(to_center, ray->direction) * scale;
    float3 aside = to_center - middle * ray->direction;
    float inside = radius * radius - dot(aside, aside);
    if (inside < 0.0f) return (float2)(0.0f, 0.0f);
    float farther = middle + copysign(safe_sqrt(inside * scale), middle);
    float nearer = ratio((dot(to_center, to_center) - radius * radius) * scale, farther);
    return (float2)(min(nearer, farther), max(nearer, farther));
}

// The error of either of those.
FN float sphere_error(float3 center, float radius, const Ray *ray, float2 t, float magnitude) {
    float across = HIT_ERROR * (max_component(fabs(center - ray->origin)) + radius + magnitude);
    return across * ratio(2.0f * radius, (t.y - t.x) * dot(ray->direction, ray->direction));
}

FN uint instance_of(const Scene *scene, Hit hit) {
    return INSTANCES && hit.instance != NONE ? hit.instance : as_uint(primitive_at(scene, hit.primitive)->a.w);
}
