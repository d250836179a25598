// Rays against the segments of curves. A segment is the side of a cone between two discs, and of the ball at its first
// end, the wedge that the segment before leaves open. Only fronts count, so a ray that enters a fibre leaves it unseen.

#if CURVES

// A segment's `c` holds its two radii, and a word of two flags and the direction of the segment before.
FN uint curve_word(Primitive p) { return as_uint(p.c.z); }

// Whether a ray's line comes near enough. `x` and `y` are across it.
FN bool passes_near(Primitive p, float3 origin, float3 x, float3 y) {
    float2 a = project(p.a.xyz - origin, x, y), along = project(p.b.xyz - p.a.xyz, x, y);
    float2 nearest = a + fmin(fmax(-ratio(dot(a, along), dot(along, along)), 0.0f), 1.0f) * along;
    return dot(nearest, nearest) <= square(1.01f * max(p.c.x, p.c.y));
}

// The first root of a t² + 2 b t + c at which that falls; NaN if there is none.
FN float entering_root(float a, float b, float c) {
    float root = native_sqrt(b * b - a * c);
    return b > 0.0f ? ratio(-b - root, a) : ratio(c, root - b);
}

// The t at which the ray goes in, or 0.
FN float intersect_curve(Primitive p, const Ray *ray) {
    float3 d = ray->direction, axis = p.b.xyz - p.a.xyz, o = ray->origin - p.a.xyz;
    float length = fast_length(axis), dd = dot(d, d), slope = ratio(p.c.y - p.c.x, length);
    axis *= reciprocal(length);
    float climb = dot(d, axis);
    float3 d_across = d - climb * axis;
    // The origin moves to beside the segment, so that a thin one keeps its digits.
    float at_a = -ratio(dot(o, d), dd), at_b = at_a + ratio(length * climb, dd);
    float start = fmin(fmax(-ratio(dot(o, d_across), dot(d_across, d_across)), min(at_a, at_b)), max(at_a, at_b));
    o += start * d;
    float height = dot(o, axis), radius = p.c.x + slope * height;
    float3 o_across = o - height * axis;
    float t = entering_root(dot(d_across, d_across) - square(slope * climb), dot(o_across, d_across) - slope * climb * radius,
                            dot(o_across, o_across) - radius * radius);
    float reached = height + t * climb;
    if (reached >= 0.0f && reached <= length) return start + t;

    t = entering_root(dd, dot(o, d), dot(o, o) - square(p.c.x));
    float3 point = o + t * d, before = octahedral_decode(curve_word(p) & ~(CURVE_FLAT | CURVE_LAST));
    if (dot(point, axis) <= 0.0f && dot(point, before) >= -1e-3f * p.c.x) return start + t;
    if (!(curve_word(p) & CURVE_LAST)) return 0.0f;
    o -= length * axis;
    t = entering_root(dd, dot(o, d), dot(o, o) - square(p.c.y));
    return dot(o + t * d, axis) >= 0.0f ? start + t : 0.0f;
}

#endif
