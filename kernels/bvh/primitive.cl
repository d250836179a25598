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

FN uint kind_of(Primitive p) { return SPHERES && p.c.w > 0.0f ? PRIMITIVE_SPHERE : PRIMITIVE_TRIANGLE; }

// a b - c d, to the last digit (Kahan).
FN float difference_of_products(float a, float b, float c, float d) {
    float cd = c * d;
    return fma(a, b, -cd) + fma(-c, d, cd);
}

// The plain cross product loses the plane of a thin triangle to cancellation.
FN float3 exact_cross(float3 a, float3 b) {
    return (float3)(difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
                    difference_of_products(a.x, b.y, a.y, b.x));
}

// Spelled out, so that a vertex lands on the same spot whichever triangle asks.
FN float2 project(float3 p, float3 x, float3 y) {
    return (float2)(fma(p.x, x.x, fma(p.y, x.y, p.z * x.z)), fma(p.x, y.x, fma(p.y, y.y, p.z * y.z)));
}

// Watertight, after Woop et al. 2013: the corners are projected along the ray, on `x` and `y`, and
// the edges are tested in that plane. Each test compares two products, so no compiler can fuse it into
// something that differs between the two triangles of an edge. Gives t, or 0 for a miss.
FN float intersect_triangle(float3 a, float3 b, float3 c, const Ray *ray, float3 x, float3 y, float2 *at) {
    float3 to_a = a - ray->origin;
    float2 p = project(to_a, x, y);
    float2 q = project(b - ray->origin, x, y);
    float2 r = project(c - ray->origin, x, y);
    float3 left = (float3)(q.x * r.y, r.x * p.y, p.x * q.y);
    float3 right = (float3)(q.y * r.x, r.y * p.x, p.y * q.x);
    bool front = (left.x >= right.x) & (left.y >= right.y) & (left.z >= right.z);
    bool back = (left.x <= right.x) & (left.y <= right.y) & (left.z <= right.z);
    if (front == back) return 0.0f;
    float3 weights = fabs(left - right);
    *at = weights.yz * reciprocal(max(total(weights), FLT_MIN));
    float3 normal = exact_cross(b - a, c - a);
    return ratio(dot(to_a, normal), dot(ray->direction, normal));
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
