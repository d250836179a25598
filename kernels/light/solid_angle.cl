// Sampling a near, flat light evenly over its solid angle.

// A light is near where its area is this share of its squared distance. Further off, sampling its area does as well.
#define NEAR_LIGHT 0.05f
// A light that is seen edge on leaves too few digits.
#define LEAST_SOLID_ANGLE 0.01f

FN float spanned_volume(float3 a, float3 b, float3 c) { return fabs(dot(a, cross(b - a, c - a))); }

// Of a triangle of unit vectors (Van Oosterom and Strackee 1983).
FN float solid_angle_of(float3 a, float3 b, float3 c) { return 2.0f * atan2(spanned_volume(a, b, c), 1.0f + dot(a, b) + dot(b, c) + dot(c, a)); }

// Evenly over such a triangle. `part` runs up to its solid angle
// (Arvo 1995, in the form of Peters 2021, "BRDF importance sampling for polygonal lights").
FN float3 sample_spherical_triangle(float3 a, float3 b, float3 c, float part, float u) {
    float2 half_part = on_circle(part * (0.25f * INV_PI));
    float3 axis = (spanned_volume(a, b, c) * half_part.x - (dot(a, c) + dot(b, c)) * half_part.y) * a + (1.0f + dot(a, b)) * half_part.y * c;
    float3 corner = reflect(a, unit(axis));
    float cosine = dot(b, corner), along = mix(1.0f, cosine, u), across = safe_sqrt(ratio(1.0f - square(along), 1.0f - square(cosine)));
    return (along - across * cosine) * b + across * corner;
}

// A light as a point sees it.
typedef struct {
    // Its corners. Only a parallelogram has the last.
    float3 a, b, c, d;
    // That of the first three, and that of all; 0 where its area is to be sampled.
    float first, solid_angle;
} FlatView;

// Unguided samples are those of easy or short renders, which would gain less than this costs.
FN FlatView flat_view(const Scene *scene, global const Light *light, float3 from) {
    float3 to = light->origin.xyz - from, u = light->u.xyz, v = light->v.xyz, middle = to + 0.5f * (u + v);
    FlatView view = {.solid_angle = 0.0f};
    if (!GUIDING || scene->guide_depth == 0 || light->origin.w < NEAR_LIGHT * dot(middle, middle)) return view;
    view.a = unit(to), view.b = unit(to + u), view.c = unit(to + v), view.d = unit(to + u + v);
    view.first = solid_angle_of(view.a, view.b, view.c);
    float all = view.first + (light->flags & LIGHT_PARALLELOGRAM ? solid_angle_of(view.d, view.b, view.c) : 0.0f);
    view.solid_angle = all > LEAST_SOLID_ANGLE ? all : 0.0f;
    return view;
}

// A point of the light, as shares of its two edges.
FN float2 sample_flat_view(global const Light *light, const FlatView *view, float3 from, float2 u) {
    float part = u.x * view->solid_angle;
    bool is_first = part <= view->first;
    float3 direction = sample_spherical_triangle(is_first ? view->a : view->d, view->b, view->c, is_first ? part : view->solid_angle - part, u.y);
    float3 off = from - light->origin.xyz, across = cross(direction, light->v.xyz);
    float2 at = (float2)(dot(off, across), dot(direction, cross(off, light->u.xyz))) * reciprocal(dot(light->u.xyz, across));
    return fmin(fmax(at, 0.0f), 1.0f);
}
