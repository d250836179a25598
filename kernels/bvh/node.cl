// A ray against the eight quantised boxes of a node (after Ylitie et al. 2017).

// The bits of `Node::contents` that belong to one child.
#define CHILD_BITS(i) (1u << (i) | 7u << (8 + 3 * (i)))

// Without `fma` a product is rounded too, so boxes grow by a larger share of a cell.
#if FAST_FMA
#define MULTIPLY_ADD fma
#define CELL_SLACK 0x1p-7f
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define CELL_SLACK 0x1p-6f
#endif

#if CPU

// All eight at once, in vector registers.
FN uint intersect_children(float3 step, float3 near, float3 far, float t_max, int3 backwards, global const Node *node) {
    global const uchar8 *planes = (global const uchar8 *)node->planes;
    int3 first = backwards & 1;
#define CROSSING(plane, axis, start) (convert_float8(planes[plane]) * step.axis + start.axis)
    float8 enter = max(max(CROSSING(first.x, x, near), CROSSING(2 + first.y, y, near)),
                       max(CROSSING(4 + first.z, z, near), 0.0f));
    float8 leave = min(min(CROSSING(1 - first.x, x, far), CROSSING(3 - first.y, y, far)),
                       min(CROSSING(5 - first.z, z, far), t_max));
    uint8 bits = as_uint8(enter <= leave) & (uint8)(CHILD_BITS(0), CHILD_BITS(1), CHILD_BITS(2), CHILD_BITS(3),
                                                    CHILD_BITS(4), CHILD_BITS(5), CHILD_BITS(6), CHILD_BITS(7));
    uint4 four = bits.lo | bits.hi;
    uint2 two = four.lo | four.hi;
    return two.x | two.y;
}

#else

// GPUs convert integers slowly. A byte dropped into the mantissa of 2^16 is a float already.
#define BYTE_BIAS 65536.0f

FN float biased_byte(uint word, uint i) {
#if NVIDIA
    // A dot product picks the byte on the multipliers, which leaves the busier integer units free.
    uint bits;
    __asm__("dp4a.u32.u32 %0, %1, %2, 0x47800000;" : "=r"(bits) : "r"(word), "r"(128u << 8 * i));
    return as_float(bits);
#else
    return as_float(0x47800000u | (word >> 8 * i & 255u) << 7);
#endif
}

FN uint intersect_children(float3 step, float3 near, float3 far, float t_max, int3 backwards, global const Node *node) {
    uint4 x = node->planes[0], y = node->planes[1], z = node->planes[2];
    x = backwards.x ? x.zwxy : x;
    y = backwards.y ? y.zwxy : y;
    z = backwards.z ? z.zwxy : z;
    near -= BYTE_BIAS * step;
    far -= BYTE_BIAS * step;
    uint met = 0;
#pragma unroll
    for (uint i = 0; i < 8; i++) {
        // Floats that are not negative are ordered as their bits are, and integers have a three-way maximum.
#define ENTER(axis) as_int(MULTIPLY_ADD(biased_byte(i < 4 ? axis.s0 : axis.s1, i & 3), step.axis, near.axis))
#define LEAVE(axis) as_int(MULTIPLY_ADD(biased_byte(i < 4 ? axis.s2 : axis.s3, i & 3), step.axis, far.axis))
        int enter = max(max(max(ENTER(x), ENTER(y)), ENTER(z)), 0);
        int leave = min(min(min(LEAVE(x), LEAVE(y)), LEAVE(z)), as_int(t_max));
        if (enter <= leave) met |= CHILD_BITS(i);
    }
    return met;
}

#endif

// The bits of `Node::contents` whose boxes the ray may pass through. `inverse_direction` is one over its direction.
FN uint intersect_node(global const Node *node, const Ray *ray, float3 inverse_direction) {
    float4 corner = node->corner;
    uint4 links = node->links;
    uint cell_xy = as_uint(corner.w);
    float3 cell = (float3)(as_float(cell_xy << 16), as_float(cell_xy & 0xffff0000u), as_float(links.w));
    float3 offset = corner.xyz - ray->origin;
    // Boxes grow by all that this test and the triangle test can round away.
    float3 slack = cell * CELL_SLACK + 8.0f * ROUNDING * total(fabs(offset));
    float3 start = offset * inverse_direction, margin = slack * fabs(inverse_direction);
    return links.z & intersect_children(cell * inverse_direction, start - margin, start + margin,
                                        ray->t_max, inverse_direction < 0.0f, node);
}
