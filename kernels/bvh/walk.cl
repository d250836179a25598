// A ray's way through the two-level BVH, in steps, so that a warp can pause it to fetch more rays.

// What is still to be visited: a node's first child, and which of its children were met (bits 0 to 7)
// out of which it has (bits 8 to 15).
typedef uint2 Siblings;

// A ray's own array of STACK_SIZE entries.
typedef Siblings *Stack;

typedef struct {
    // In the space of `instance`. Its reach shrinks to the nearest hit.
    Ray ray;
    uint instance;
    Hit hit;
    Siblings siblings;
    uint depth;
    // The last node's first primitive, which primitives it has, and which of them are still to be tested.
    uint first_primitive, primitives, untested;
    // For each axis, a byte with the children that lie on the side that the ray comes from.
    uint order;
    // What follows from the ray; `turned` says that it is out of date.
    bool turned;
    float3 slope, x, y;
} Walk;

// What a ray is for, which decides what stops it.
typedef struct {
    // Any hit will do.
    bool shadow;
    // Backs of single-sided surfaces do not count.
    bool cull;
    // Makes the choices at see-through surfaces.
    uint key;
} Errand;

#if CUTOUTS
FN bool stops_ray(const Scene *scene, Hit hit, const Ray *ray, Errand errand, float3 *light);
#endif

FN void walk_aim(Walk *walk) {
    float3 d = walk->ray.direction;
    // A slope is finite, because an infinite one would turn the box test's zeros into NaNs.
#if INSTANCES
    float3 ahead = unit(d);
    float least = 0x1p-40f * largest(fabs(d));
#else
    float3 ahead = d;
    float least = 0x1p-40f;
#endif
    walk->slope = native_recip(copysign(max(fabs(d), least), d));
    walk->order = (d.x < 0.0f ? 0xf0u : 0x0fu) | (d.y < 0.0f ? 0xcc00u : 0x3300u) | (d.z < 0.0f ? 0xaa0000u : 0x550000u);
    Axes axes = axes_about(ahead);
    walk->x = axes.x;
    walk->y = axes.y;
    walk->turned = false;
}

FN void walk_begin(Walk *walk, Ray ray) {
    walk->ray = ray;
    walk->instance = NONE;
    Hit none = {NONE, NONE, (float2)(0.0f)};
    walk->hit = none;
    walk->siblings = (Siblings)(0, 0x101);
    walk->depth = 0;
    walk->untested = 0;
    walk_aim(walk);
}

FN uint prefer(uint children, uint side) { return children & side ? children & side : children; }

#if INSTANCES
// Takes the ray into an instance's space. The world's ray waits on the stack, under an entry without children.
FN void walk_enter(Walk *walk, Stack stack, global const Node *portal) {
    Ray *ray = &walk->ray;
    stack[walk->depth] = as_uint2(ray->origin.xy);
    stack[walk->depth + 1] = as_uint2(ray->direction.xy);
    stack[walk->depth + 2] = as_uint2((float2)(ray->origin.z, ray->direction.z));
    stack[walk->depth + 3] = (Siblings)(walk->order, 0);
    walk->depth += 4;
    global const float4 *rows = (global const float4 *)portal->planes;
    ray->origin = times(rows, ray->origin - portal->corner.xyz);
    ray->direction = times(rows, ray->direction);
    walk->instance = portal->links.y;
    walk->turned = true;
}

FN void walk_leave(Walk *walk, Stack stack) {
    walk->order = walk->siblings.x;
    walk->depth -= 3;
    float2 z = as_float2(stack[walk->depth + 2]);
    walk->ray.origin = (float3)(as_float2(stack[walk->depth]), z.x);
    walk->ray.direction = (float3)(as_float2(stack[walk->depth + 1]), z.y);
    walk->instance = NONE;
    walk->turned = true;
}
#endif

// Visits the nearest node that is waiting.
FN void walk_node(const Scene *scene, Walk *walk, Stack stack) {
    Siblings siblings = walk->siblings;
    uint child = prefer(prefer(prefer(siblings.y & 255u, walk->order), walk->order >> 8), walk->order >> 16);
    siblings.y ^= child;
    if (siblings.y & 255u) stack[walk->depth++] = siblings;
    global const Node *node = scene->nodes + siblings.x + popcount(siblings.y >> 8 & (child - 1));
#if INSTANCES
    if (node->links.w == PORTAL) {
        walk_enter(walk, stack, node);
        node = scene->nodes + node->links.x;
    }
#endif
    if (INSTANCES && walk->turned) walk_aim(walk);
    uint met = meet_node(node, &walk->ray, walk->slope);
    uint4 links = node->links;
    walk->siblings = (Siblings)(links.x, (met & 255u) | (links.z & 255u) << 8);
    walk->first_primitive = links.y;
    walk->primitives = links.z >> 8;
    walk->untested = met >> 8;
}

FN void walk_offer(const Scene *scene, Walk *walk, Hit hit, float t, Errand errand, float3 *light) {
    if (!(t > 0.0f && t < walk->ray.reach)) return;
#if CUTOUTS
    if (!stops_ray(scene, hit, &walk->ray, errand, light)) return;
#endif
    walk->hit = hit;
    walk->ray.reach = t;
    if (errand.shadow) walk->untested = walk->siblings.y = walk->depth = 0;
}

// Tests one of the waiting primitives. A shadow ray's `light` loses what tinted sheets take from it.
FN void walk_primitive(const Scene *scene, Walk *walk, Errand errand, float3 *light) {
    uint before = (walk->untested - 1) & ~walk->untested;
    walk->untested &= walk->untested - 1;
    Hit hit = {walk->first_primitive + popcount(walk->primitives & before), INSTANCES ? walk->instance : NONE, 0.0f};
    Primitive p = scene->primitives[hit.primitive];
    bool sphere = SPHERES && p.c.w > 0.0f;
    float2 t = 0.0f;
    if (sphere)
        t = meet_sphere(p.a.xyz, p.c.w, &walk->ray);
    else
        t.x = meet_triangle(p.a.xyz, p.b.xyz, p.c.xyz, &walk->ray, walk->x, walk->y, &hit.at);
    // One call for both shapes and both sides, because cut-outs make it long to compile.
#pragma unroll 1
    for (uint side = 0; side <= sphere; side++, t.x = t.y) {
        if (sphere) hit.at.x = t.x;
        walk_offer(scene, walk, hit, t.x, errand, light);
    }
}

// Finds the next node once the last one is done with. False when there is none.
FN bool walk_onward(Walk *walk, Stack stack) {
    if (walk->untested || walk->siblings.y & 255u) return true;
    if (walk->depth == 0) return false;
    walk->siblings = stack[--walk->depth];
#if INSTANCES
    if (walk->siblings.y == 0) {
        if (walk->depth == 3) return false;
        walk_leave(walk, stack);
        walk->siblings = stack[--walk->depth];
    }
#endif
    return true;
}

// The whole walk at once. A shadow ray's hit need not be the nearest.
FN Hit first_hit(const Scene *scene, Ray ray, Errand errand, float3 *light) {
    Siblings stack[STACK_SIZE];
    Walk walk;
    walk_begin(&walk, ray);
    do {
        walk_node(scene, &walk, stack);
        while (walk.untested) walk_primitive(scene, &walk, errand, light);
    } while (walk_onward(&walk, stack));
    return walk.hit;
}
