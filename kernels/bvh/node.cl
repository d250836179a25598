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

// Where a ray crosses the planes of a node's grid, for each axis: the first plane, early and late by what may be
// rounded away, and the step from one to the next.
typedef struct {
    float3 step, near, far;
} Crossings;

// `inverse_direction` is one over the ray's direction.
FN Crossings crossings_of(global const Node *node, float3 origin, float3 inverse_direction) {
    float4 corner = node->corner;
    uint cell_xy = as_uint(corner.w);
    float3 cell = (float3)(as_float(cell_xy << 16), as_float(cell_xy & 0xffff0000u), as_float(node->links.w));
    float3 offset = corner.xyz - origin;
    // Boxes grow by all that this test and the triangle test can round away.
    float3 slack = cell * CELL_SLACK + 8.0f * ROUNDING * total(fabs(offset));
    float3 start = offset * inverse_direction, margin = slack * fabs(inverse_direction);
    Crossings crossings = {cell * inverse_direction, start - margin, start + margin};
    return crossings;
}

#if CPU

// The bits of `Node::contents` whose boxes the ray may pass through. All eight are tested at once, in vector registers.
FN uint intersect_children(global const Node *node, const Crossings *at, float t_max, float3 inverse_direction) {
    global const uchar8 *planes = (global const uchar8 *)node->planes;
    const float *step = (const float *)&at->step, *near = (const float *)&at->near, *far = (const float *)&at->far;
    uint x = as_uint(inverse_direction.x) >> 31, y = as_uint(inverse_direction.y) >> 31, z = as_uint(inverse_direction.z) >> 31;
#define CROSSING(plane, axis, start) (convert_float8(planes[2 * axis + (plane)]) * step[axis] + start[axis])
    float8 enter = max(max(CROSSING(x, 0, near), CROSSING(y, 1, near)), max(CROSSING(z, 2, near), 0.0f));
    float8 leave = min(min(CROSSING(1 - x, 0, far), CROSSING(1 - y, 1, far)), min(CROSSING(1 - z, 2, far), t_max));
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

FN uint intersect_children(global const Node *node, const Crossings *at, float t_max, float3 inverse_direction) {
    int3 backwards = inverse_direction < 0.0f;
    uint4 x = node->planes[0], y = node->planes[1], z = node->planes[2];
    x = backwards.x ? x.zwxy : x;
    y = backwards.y ? y.zwxy : y;
    z = backwards.z ? z.zwxy : z;
    float3 step = at->step, near = at->near - BYTE_BIAS * step, far = at->far - BYTE_BIAS * step;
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
