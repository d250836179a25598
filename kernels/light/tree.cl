// Choosing among many lights by their power, distance and direction: a four-way tree, after
// Estevez and Kulla 2018, with boxes in place of cones for the bounds on both cosines.

#if LIGHTS

// About how much light each of a node's four children sends to the receiver. Zero only where none can.
FN float4 light_importance(global const LightNode *node, LightSampleContext context) {
    float4 x = node->center[0] - context.point.x, y = node->center[1] - context.point.y, z = node->center[2] - context.point.z;
    float4 dx = node->half_size[0], dy = node->half_size[1], dz = node->half_size[2];
    float4 ax = node->axis[0], ay = node->axis[1], az = node->axis[2];
    float4 nearness = native_rsqrt(x * x + y * y + z * z + LIGHT_SOFTENING * (dx * dx + dy * dy + dz * dz) + FLT_MIN);
    float4 ahead = fabs(ax) * dx + fabs(ay) * dy + fabs(az) * dz - ax * x - ay * y - az * z;
    float3 n = context.normal;
    float4 above = fabs(n.x) * dx + fabs(n.y) * dy + fabs(n.z) * dz + n.x * x + n.y * y + n.z * z;
    float4 sent = clamp(ahead * nearness + node->spread, 0.0f, 1.0f);
    float4 received = clamp(above * nearness + (dot(n, n) == 0.0f ? 1.0f : 0.0f), 0.0f, 1.0f);
    return node->power * sent * received * nearness * nearness;
}

#if CPU
FN float one_of(float4 v, uint i) { return ((float[4]){v.x, v.y, v.z, v.w})[i]; }
#else
FN float one_of(float4 v, uint i) { return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w; }
#endif

// A child, in proportion to its weight; or NONE, which is a leaf. `pmf` is multiplied by that of the choice.
FN uint choose_child(global const LightNode *node, float4 w, float *u, float *pmf) {
    float4 below = (float4)(0.0f, w.x, w.x + w.y, (w.x + w.y) + w.z);
    float sum = sum_of(w), at = *u * sum;
    uint child = (uint)(at >= below.y) + (uint)(at >= below.z) + (uint)(at >= below.w);
    float weight = one_of(w, child);
    if (!(weight > 0.0f)) return NONE;
    *u = remap(at, one_of(below, child), weight);
    *pmf *= ratio(weight, sum);
    return node->children[child];
}

// A light's index, or NONE.
FN uint light_tree_sample(const Scene *scene, LightSampleContext context, float u, float *pmf) {
    if (scene->light_params.lights == 1) return 0;
    uint next = 0;
    do next = choose_child(scene->light_nodes + next, light_importance(scene->light_nodes + next, context), &u, pmf);
    while (!(next & LIGHT_LEAF));
    return next == NONE ? NONE : next ^ LIGHT_LEAF;
}

// The chance that `light_tree_sample` gives this light. A parent link is four times a node's index, plus the child's.
FN float light_tree_leaf_pmf(const Scene *scene, LightSampleContext context, global const Light *light) {
    float pmf = 1.0f;
    if (scene->light_params.lights == 1) return pmf;
    for (uint link = light->parent; link != NONE;) {
        global const LightNode *node = scene->light_nodes + (link >> 2);
        float4 w = light_importance(node, context);
        pmf *= ratio(one_of(w, link & 3), max(sum_of(w), FLT_MIN));
        link = node->parent;
    }
    return pmf;
}

#endif
