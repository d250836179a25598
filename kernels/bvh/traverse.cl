// A ray's way through the two-level BVH, in steps, so that a warp can pause it to fetch more rays.

// What is still to be visited: a node's first child, and which of its children were met (bits 0 to 7)
// out of which it has (bits 8 to 15).
typedef uint2 NodeGroup;

// A ray's own array of STACK_SIZE entries.
typedef NodeGroup *Stack;

typedef struct {
    // In the space of `instance`. Its `t_max` shrinks to just beyond the nearest hit.
    Ray ray;
    uint instance;
    // That instance's distance from the world's origin, in its own units.
    float instance_magnitude;
    Nearest nearest;
    NodeGroup group;
    uint depth;
    // The last node's first primitive, which primitives it has, and which of them are still to be tested.
    uint first_primitive, primitives, untested;
    // For each axis, a byte with the children that lie on the side that the ray comes from.
    uint order;
    // What follows from the ray; `is_stale` says that it is out of date.
    bool is_stale;
    float3 inverse_direction, x, y;
} Traversal;

// What a ray is for, which decides what stops it.
typedef struct {
    // Any hit will do.
    bool shadow;
    // Backs of single-sided surfaces do not count.
    bool cull;
    // Makes the choices at see-through surfaces.
    uint key;
    // Unless it is 0, only materials with one of these flags count.
    uint only;
} RayFlags;

#if CUTOUTS
FN bool any_hit(const Scene *scene, Hit hit, const Ray *ray, RayFlags ray_flags, float3 *transmittance);
#endif

FN void traversal_set_direction(Traversal *traversal) {
    float3 d = traversal->ray.direction;
    // A slope is finite, because an infinite one would turn the box test's zeros into NaNs.
#if INSTANCES
    float3 ahead = unit(d);
    float least = 0x1p-40f * max_component(fabs(d));
#else
    float3 ahead = d;
    float least = 0x1p-40f;
#endif
    traversal->inverse_direction = native_recip(copysign(max(fabs(d), least), d));
    traversal->order = (d.x < 0.0f ? 0xf0u : 0x0fu) | (d.y < 0.0f ? 0xcc00u : 0x3300u) | (d.z < 0.0f ? 0xaa0000u : 0x550000u);
    Frame frame = frame_from_normal(ahead);
    traversal->x = frame.x;
    traversal->y = frame.y;
    traversal->is_stale = false;
}

FN void traversal_begin(Traversal *traversal, Ray ray) {
    traversal->ray = ray;
    traversal->instance = NONE;
    traversal->instance_magnitude = 0.0f;
    traversal->nearest.hit = no_hit();
    traversal->nearest.side = 0;
    traversal->nearest.t_min = ray.t_max;
    traversal->group = (NodeGroup)(0, 0x101);
    traversal->depth = 0;
    traversal->untested = 0;
    traversal_set_direction(traversal);
}

FN uint prefer(uint children, uint side) { return children & side ? children & side : children; }

// The bit of the child that a ray should visit first, or 0.
FN uint nearest_child(uint children, uint order) { return prefer(prefer(prefer(children & 255u, order), order >> 8), order >> 16); }

#if INSTANCES
// Takes the ray into an instance's space. The world's ray waits on the stack, under an entry without children.
FN void enter_instance(const Scene *scene, Traversal *traversal, Stack stack, global const Node *instance_node) {
    Ray *ray = &traversal->ray;
    stack[traversal->depth] = as_uint2(ray->origin.xy);
    stack[traversal->depth + 1] = as_uint2(ray->direction.xy);
    stack[traversal->depth + 2] = as_uint2((float2)(ray->origin.z, ray->direction.z));
    stack[traversal->depth + 3] = (NodeGroup)(traversal->order, 0);
    traversal->depth += 4;
    if (MOVING) *ray = ray_at_rest(scene, scene->instances + instance_node->links.y, *ray);
    global const float4 *rows = (global const float4 *)instance_node->planes;
    ray->origin = transform_vector(rows, ray->origin - instance_node->corner.xyz);
    ray->direction = transform_vector(rows, ray->direction);
    traversal->instance = instance_node->links.y;
    traversal->instance_magnitude = instance_node->corner.w;
    traversal->is_stale = true;
}

FN void leave_instance(Traversal *traversal, Stack stack) {
    traversal->order = traversal->group.x;
    traversal->depth -= 3;
    float2 z = as_float2(stack[traversal->depth + 2]);
    traversal->ray.origin = (float3)(as_float2(stack[traversal->depth]), z.x);
    traversal->ray.direction = (float3)(as_float2(stack[traversal->depth + 1]), z.y);
    traversal->instance = NONE;
    traversal->instance_magnitude = 0.0f;
    traversal->is_stale = true;
}
#endif

// Takes the nearest node that is waiting.
FN global const Node *next_node(const Scene *scene, Traversal *traversal, Stack stack) {
    NodeGroup group = traversal->group;
    uint child = nearest_child(group.y, traversal->order);
    group.y ^= child;
    if (group.y & 255u) stack[traversal->depth++] = group;
    return node_at(scene, group.x + popcount(group.y >> 8 & (child - 1)));
}

// Gives the node whose boxes are to be tested: this one, or the root of the instance that it leads to.
FN global const Node *enter_node(const Scene *scene, Traversal *traversal, Stack stack, global const Node *node) {
#if INSTANCES
    if (node->links.w == INSTANCE_NODE) {
        enter_instance(scene, traversal, stack, node);
        node = node_at(scene, node->links.x);
    }
#endif
    if (INSTANCES && traversal->is_stale) traversal_set_direction(traversal);
    return node;
}

FN void test_children(Traversal *traversal, global const Node *node, const Crossings *crossings) {
    uint met = node->links.z & intersect_children(node, crossings, traversal->ray.t_max, traversal->inverse_direction);
    uint4 links = node->links;
    traversal->group = (NodeGroup)(links.x, (met & 255u) | (links.z & 255u) << 8);
    traversal->first_primitive = links.y;
    traversal->primitives = links.z >> 8;
    traversal->untested = met >> 8;
}

FN void traverse_node(const Scene *scene, Traversal *traversal, Stack stack) {
    global const Node *node = enter_node(scene, traversal, stack, next_node(scene, traversal, stack));
    Crossings crossings = crossings_of(node, traversal->ray.origin, traversal->inverse_direction);
    test_children(traversal, node, &crossings);
}

FN uint lowest_bit(uint bits) { return bits & -bits; }

// One of the last node's primitives, by its bit.
FN uint primitive_of(const Traversal *traversal, uint bit) { return traversal->first_primitive + popcount(traversal->primitives & (bit - 1)); }

FN uint next_untested(Traversal *traversal) {
    uint bit = lowest_bit(traversal->untested);
    traversal->untested ^= bit;
    return primitive_of(traversal, bit);
}

// Whether the ray's line passes through a triangle, or near a curve. Any sphere may be hit, and any triangle that deforms.
FN bool may_hit(const Traversal *traversal, Primitive p) {
#if CURVES
    if (kind_of(p) == PRIMITIVE_CURVE) return passes_near(p, traversal->ray.origin, traversal->x, traversal->y);
#endif
    if (DEFORMING && p.c.w == DEFORMING_MARK) return true;
    return kind_of(p) == PRIMITIVE_SPHERE || passes_inside(p, traversal->ray.origin, traversal->x, traversal->y);
}

// A shadow ray that finds no hit has in its `partner` the side of the one boundary of a medium that it crossed, at `t`; or 0 for
// none, or NONE for several. The copies of a split triangle are one crossing.
FN void note_crossing(Hit *noted, uint side, float t, float spread) {
    bool is_copy = noted->partner == side && fabs(noted->t - t) <= 2.0f * spread;
    noted->partner = noted->partner == 0 || is_copy ? side : NONE;
    noted->t = t;
}

// `error` is negative for a hit on the front. One that ties with the ray's end, as a ceiling does with its light, does not count.
FN void accept_hit(const Scene *scene, Traversal *traversal, Hit hit, uint instance, float error, RayFlags ray_flags, float3 *transmittance) {
    Nearest *nearest = &traversal->nearest;
    float spread = fmin(fabs(error), 0.25f * hit.t), from = hit.t - spread, to = hit.t + spread;
    if (!(hit.t > 0.0f && (ray_flags.shadow ? to : from) < traversal->ray.t_max)) return;
    uint side = side_of(instance, error < 0.0f);
#if NULL_SURFACES || VOLUMES
    uint flags = scene->materials[scene->instances[instance].material].flags;
    if (ray_flags.only && !(flags & ray_flags.only)) return;
    if (VOLUMES && ray_flags.shadow && flags & MATERIAL_BOUNDARY) note_crossing(&nearest->hit, true_side(scene, hit, side), hit.t, spread);
    if (ray_flags.shadow && flags & MATERIAL_NULL) return;
#endif
    bool ties = !ray_flags.shadow && to > fabs(nearest->t_min);
    // The BVH holds copies of a triangle that it has split.
    bool is_copy = side == nearest->side && to == traversal->ray.t_max;
    if (STABLE_TIES && ties && is_copy) is_copy = number_in_mesh(scene, hit) == number_in_mesh(scene, nearest->hit);
    if (ties && (nearest->hit.primitive == NONE || is_copy)) return;
#if CUTOUTS
    if (!any_hit(scene, hit, &traversal->ray, ray_flags, transmittance)) return;
#endif
    if (ties) {
        break_tie(scene, nearest, hit, side);
        from = -min(from, fabs(nearest->t_min));
        to = max(to, traversal->ray.t_max);
    } else {
        nearest->hit = hit;
        nearest->side = side;
    }
    nearest->t_min = from;
    traversal->ray.t_max = to;
    if (ray_flags.shadow) traversal->untested = traversal->group.y = traversal->depth = 0;
}

// Finds where the ray meets a primitive that it may hit. A shadow ray's `transmittance` loses what tinted thin-walled
// surfaces take from it.
FN void intersect_primitive(const Scene *scene, Traversal *traversal, uint index, Primitive p, RayFlags ray_flags, float3 *transmittance) {
    if (DEFORMING && p.c.w == DEFORMING_MARK) {
        p = primitive_at_time(scene, p, traversal->instance, traversal->ray.time);
        if (!may_hit(traversal, p)) return;
    }
    Hit hit = no_hit();
    hit.primitive = index;
    if (INSTANCES) hit.instance = traversal->instance;
    hit.kind = kind_of(p);
    bool sphere = hit.kind == PRIMITIVE_SPHERE;
    float2 t = 0.0f;
    float error = 0.0f, magnitude = max_component(fabs(traversal->ray.origin));
    if (INSTANCES) magnitude += traversal->instance_magnitude;
    if (sphere) {
        t = intersect_sphere(p.a.xyz, p.c.w, &traversal->ray);
        error = -sphere_error(p.a.xyz, p.c.w, &traversal->ray, t, magnitude);
        // A ray that grazes it meets it once.
        if (t.x > 0.0f && t.y - t.x <= -2.0f * error) t.y = 0.0f;
#if CURVES
    } else if (hit.kind == PRIMITIVE_CURVE) {
        t.x = intersect_curve(p, &traversal->ray);
        error = -HIT_ERROR * (t.x + ratio(magnitude, max_component(fabs(traversal->ray.direction))));
#endif
    } else {
        t.x = intersect_plane(p, &traversal->ray, magnitude, &error);
    }
    uint instance = hit.instance != NONE ? hit.instance : as_uint(p.a.w);
    // One call for both shapes and both sides, because cut-outs make it long to compile.
#pragma unroll 1
    for (uint side = 0; side <= sphere; side++) {
        hit.t = side ? t.y : t.x;
        accept_hit(scene, traversal, hit, instance, side ? -error : error, ray_flags, transmittance);
    }
}

// Tests one of the waiting primitives.
FN void traverse_primitive(const Scene *scene, Traversal *traversal, RayFlags ray_flags, float3 *transmittance) {
    uint index = next_untested(traversal);
    Primitive p = *primitive_at(scene, index);
    if (may_hit(traversal, p)) intersect_primitive(scene, traversal, index, p, ray_flags, transmittance);
}

// Tests them all, but for the triangle that the ray leaves. The misses are sifted out first: a warp would otherwise
// find a distance at each step, for the sake of some lane.
FN void traverse_primitives(const Scene *scene, Traversal *traversal, uint leaving, RayFlags ray_flags, float3 *transmittance) {
    for (uint rest = traversal->untested; rest; rest ^= lowest_bit(rest)) {
        uint index = primitive_of(traversal, lowest_bit(rest));
        if (!may_hit(traversal, *primitive_at(scene, index)) | (index == leaving)) traversal->untested ^= lowest_bit(rest);
    }
    while (traversal->untested) {
        uint index = next_untested(traversal);
        intersect_primitive(scene, traversal, index, *primitive_at(scene, index), ray_flags, transmittance);
    }
}

// The hit's distance is the middle of its stretch, so no register need hold it.
FN Hit traversal_result(const Traversal *traversal) {
    Hit hit = traversal->nearest.hit;
    if (VOLUMES && hit.primitive == NONE) return hit;
    hit.t = 0.5f * fabs(traversal->nearest.t_min) + 0.5f * traversal->ray.t_max;
    hit.tie = traversal->nearest.t_min < 0.0f ? traversal->ray.t_max - hit.t : 0.0f;
    return hit;
}

// Finds the next node once the last one is done with. False when there is none.
FN bool traversal_continue(Traversal *traversal, Stack stack) {
    if (traversal->untested || traversal->group.y & 255u) return true;
    if (traversal->depth == 0) return false;
    traversal->group = stack[--traversal->depth];
#if INSTANCES
    if (traversal->group.y == 0) {
        if (traversal->depth == 3) return false;
        leave_instance(traversal, stack);
        traversal->group = stack[--traversal->depth];
    }
#endif
    return true;
}

// The whole traversal at once. A shadow ray's hit need not be the nearest. `leaving` is NONE, or a primitive that
// the ray is known to miss.
FN Hit intersect(const Scene *scene, Ray ray, uint leaving, RayFlags ray_flags, float3 *transmittance) {
    NodeGroup stack[STACK_SIZE];
    Traversal traversal;
    traversal_begin(&traversal, ray);
    do {
        traverse_node(scene, &traversal, stack);
        traverse_primitives(scene, &traversal, leaving, ray_flags, transmittance);
    } while (traversal_continue(&traversal, stack));
    return traversal_result(&traversal);
}
