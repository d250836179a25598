// Many rays through the BVH on one core. A lone ray waits for memory at each step, and takes branches that no processor
// can guess. Here each step is a short loop over all the rays that need it, with next to no branch in it, and fetches
// what a later loop will read.

// A set of a stream's rays, one bit for each. A list would need stores whose places depend on earlier results, and a
// processor that may not guess at those holds up every load behind them.
typedef ulong RaySet;
#define STREAM_RAYS 64u

#define FOR_EACH_IN(set, i) for (ulong rest = set, i; i = popcount(~rest & (rest - 1)), rest; rest &= rest - 1)

// PoCL's `prefetch` does nothing.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address) prefetch((global const uint *)(address), 1)
#endif

typedef struct {
    Traversal traversal;
    RayFlags flags;
    // As for `intersect`.
    uint leaving;
    float3 transmittance;
    NodeGroup stack[STACK_SIZE + 1];
} StreamRay;

FN void stream_ray_begin(StreamRay *begun, Ray ray, uint leaving, RayFlags flags) {
    traversal_begin(&begun->traversal, ray);
    begun->flags = flags;
    begun->leaving = leaving;
    begun->transmittance = 1.0f;
}

// `next_node`. A needless store costs less than a branch.
FN global const Node *stream_next_node(const Scene *scene, StreamRay *ray) {
    uint first = ray->traversal.group.x, children = ray->traversal.group.y, child = nearest_child(children, ray->traversal.order);
    ray->stack[ray->traversal.depth] = as_uint2(upsample(children ^ child, first));
    ray->traversal.depth += ((children ^ child) & 255u) != 0;
    return node_at(scene, first + popcount(children >> 8 & (child - 1)));
}

// Takes each ray to its next node, and gives those that find primitives there.
FN RaySet stream_traverse_nodes(const Scene *scene, StreamRay *rays, RaySet active) {
    global const Node *nodes[STREAM_RAYS];
    Crossings crossings[STREAM_RAYS];
    RaySet entering = 0, testing = 0;
    FOR_EACH_IN(active, i) {
        global const Node *node = nodes[i] = stream_next_node(scene, rays + i);
        PREFETCH(&node->corner);
        PREFETCH(&node->planes[2]);
    }
    if (INSTANCES) FOR_EACH_IN(active, i) entering |= (RaySet)((nodes[i]->links.w == INSTANCE_NODE) | rays[i].traversal.is_stale) << i;
    FOR_EACH_IN(entering, i) nodes[i] = enter_node(scene, &rays[i].traversal, rays[i].stack, nodes[i]);
    FOR_EACH_IN(active, i) crossings[i] = crossings_of(nodes[i], rays[i].traversal.ray.origin, rays[i].traversal.inverse_direction);
    FOR_EACH_IN(active, i) {
        test_children(&rays[i].traversal, nodes[i], crossings + i);
        testing |= (RaySet)(rays[i].traversal.untested != 0) << i;
    }
    return testing;
}

FN void stream_traverse_primitives(const Scene *scene, StreamRay *rays, RaySet testing) {
    // A ray, and one of the 24 primitives that its node can have.
    uint owners[24 * STREAM_RAYS], primitives[24 * STREAM_RAYS], count = 0;
    for (RaySet done = 0; testing; testing &= ~done)
        FOR_EACH_IN(testing, i) {
            uint index = primitives[count] = next_untested(&rays[i].traversal);
            owners[count++] = i;
            done |= (RaySet)(rays[i].traversal.untested == 0) << i;
            PREFETCH(&primitive_at(scene, index)->a);
            PREFETCH(&primitive_at(scene, index)->c);
        }
    for (uint first = 0; first < count; first += 64) {
        ulong met = 0;
        for (uint i = first; i < min(first + 64, count); i++) {
            const StreamRay *ray = rays + owners[i];
            met |= (ulong)(may_hit(&ray->traversal, *primitive_at(scene, primitives[i])) & (primitives[i] != ray->leaving)) << (i - first);
        }
        FOR_EACH_IN(met, i) {
            StreamRay *ray = rays + owners[first + i];
            uint index = primitives[first + i];
            intersect_primitive(scene, &ray->traversal, index, *primitive_at(scene, index), ray->flags, &ray->transmittance);
        }
    }
}

// `traversal_continue` for each ray. Only the way out of an instance needs its branches.
FN RaySet stream_continue(StreamRay *rays, RaySet active) {
    RaySet going_on = 0, leaving = 0;
    FOR_EACH_IN(active, i) {
        Traversal *traversal = &rays[i].traversal;
        uint depth = traversal->depth;
        ulong group = as_ulong(traversal->group), top = as_ulong(rays[i].stack[depth - (depth > 0)]);
        ulong pops = !(group >> 32 & 255u) & (depth > 0), leaves = INSTANCES & pops & (top >> 32 == 0);
        group ^= (group ^ top) & (leaves - pops);
        traversal->group = as_uint2(group);
        traversal->depth = depth + leaves - pops;
        going_on |= (RaySet)((group >> 32 & 255u) != 0) << i;
        leaving |= leaves << i;
    }
    FOR_EACH_IN(leaving, i) going_on |= (RaySet)traversal_continue(&rays[i].traversal, rays[i].stack) << i;
    return going_on;
}

// Afterwards each ray's `traversal_result` is its hit.
FN void intersect_stream(const Scene *scene, StreamRay *rays, RaySet active) {
    for (; active; active = stream_continue(rays, active))
        stream_traverse_primitives(scene, rays, stream_traverse_nodes(scene, rays, active));
}
