// Choosing among many lamps by their power, distance and direction: a four-way tree, after
// Estevez and Kulla 2018, with boxes in place of cones for the bounds on both cosines.

#if LAMPS

// About how much light each of a node's four children sends to the receiver. Zero only where none can.
FN float4 lamp_importance(global const LampNode *node, Receiver to) {
    float4 x = node->center[0] - to.point.x, y = node->center[1] - to.point.y, z = node->center[2] - to.point.z;
    float4 dx = node->reach[0], dy = node->reach[1], dz = node->reach[2];
    float4 ax = node->axis[0], ay = node->axis[1], az = node->axis[2];
    float4 nearness = native_rsqrt(x * x + y * y + z * z + LAMP_SOFTENING * (dx * dx + dy * dy + dz * dz) + FLT_MIN);
    float4 ahead = fabs(ax) * dx + fabs(ay) * dy + fabs(az) * dz - ax * x - ay * y - az * z;
    float3 n = to.normal;
    float4 above = fabs(n.x) * dx + fabs(n.y) * dy + fabs(n.z) * dz + n.x * x + n.y * y + n.z * z;
    float4 sent = clamp(ahead * nearness + node->spread, 0.0f, 1.0f);
    float4 received = clamp(above * nearness + (dot(n, n) == 0.0f ? 1.0f : 0.0f), 0.0f, 1.0f);
    return node->power * sent * received * nearness * nearness;
}

FN float sum_of(float4 v) { return (v.x + v.y) + v.z + v.w; }
FN float one_of(float4 v, uint i) { return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w; }

// A lamp's index, or NONE. `chance` is multiplied by that of the choice.
FN uint choose_lamp(const Scene *scene, Receiver to, float u, float *chance) {
    if (scene->lighting.lamps == 1) return 0;
    uint next = 0;
    do {
        global const LampNode *node = scene->lamp_nodes + next;
        float4 w = lamp_importance(node, to);
        float4 below = (float4)(0.0f, w.x, w.x + w.y, (w.x + w.y) + w.z);
        float sum = sum_of(w), at = u * sum;
        uint child = (uint)(at >= below.y) + (uint)(at >= below.z) + (uint)(at >= below.w);
        float weight = one_of(w, child);
        if (!(weight > 0.0f)) return NONE;
        u = reuse(at, one_of(below, child), weight);
        *chance *= ratio(weight, sum);
        next = node->children[child];
    } while (!(next & LAMP_LEAF));
    return next ^ LAMP_LEAF;
}

// The chance that `choose_lamp` gives this lamp. A parent link is four times a node's index, plus the child's.
FN float lamp_chance(const Scene *scene, Receiver to, global const Lamp *lamp) {
    float chance = 1.0f;
    if (scene->lighting.lamps == 1) return chance;
    for (uint link = lamp->parent; link != NONE;) {
        global const LampNode *node = scene->lamp_nodes + (link >> 2);
        float4 w = lamp_importance(node, to);
        chance *= ratio(one_of(w, link & 3), max(sum_of(w), FLT_MIN));
        link = node->parent;
    }
    return chance;
}

#endif
