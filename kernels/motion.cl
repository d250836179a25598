// What moves while the shutter is open. An instance rests where it is as that opens, and rays are taken there.

// A 3x3 matrix by its columns, and a translation.
typedef struct {
    float3 x, y, z, offset;
} Affine;

FN float3 affine_vector(Affine a, float3 v) { return v.x * a.x + v.y * a.y + v.z * a.z; }
FN float3 affine_point(Affine a, float3 p) { return affine_vector(a, p) + a.offset; }
FN float affine_determinant(Affine a) { return dot(cross(a.x, a.y), a.z); }

FN float3 affine_normal(Affine a, float3 n) {
    return unit_of_any(n.x * cross(a.y, a.z) + n.y * cross(a.z, a.x) + n.z * cross(a.x, a.y)) * copysign(1.0f, affine_determinant(a));
}

FN float3 inverse_vector(Affine a, float3 v) {
    return (float3)(dot(cross(a.y, a.z), v), dot(cross(a.z, a.x), v), dot(cross(a.x, a.y), v)) * reciprocal(affine_determinant(a));
}

FN float3 inverse_point(Affine a, float3 p) { return inverse_vector(a, p - a.offset); }

FN bool moves(global const Instance *instance) { return MOVING && instance->motion != NONE; }

// From where it rests to where it is. Its keys are four columns each, and the first W is the number of steps between them.
FN Affine motion_at(const Scene *scene, global const Instance *instance, float time) {
    global const float4 *key = scene->motions + instance->motion;
    float at = min(time, BELOW_ONE) * key->w, f = at - floor(at);
    key += 4 * (uint)at;
    return (Affine){mix(key[0].xyz, key[4].xyz, f), mix(key[1].xyz, key[5].xyz, f), mix(key[2].xyz, key[6].xyz, f), mix(key[3].xyz, key[7].xyz, f)};
}

// It keeps its t, and so not its unit length.
FN Ray ray_at_rest(const Scene *scene, global const Instance *instance, Ray ray) {
    if (!moves(instance)) return ray;
    Affine motion = motion_at(scene, instance, ray.time);
    return (Ray){inverse_point(motion, ray.origin), inverse_vector(motion, ray.direction), ray.t_max, ray.time};
}

// Both triangles of an edge must put its ends in the same place.
FN float3 vertex_at(global const uint *positions, uint vertex, float time) {
#pragma OPENCL FP_CONTRACT OFF
    return as_float3(vload3(2 * vertex, positions)) + time * as_float3(vload3(2 * vertex + 1, positions));
}

// The BVH holds only the box that a deforming triangle sweeps. Its corners are among the attributes, each with its travel.
FN Primitive primitive_at_time(const Scene *scene, Primitive p, uint instance_index, float time) {
    if (!DEFORMING || p.c.w != DEFORMING_MARK) return p;
    global const Instance *instance = scene->instances + instance_index;
    global const uint *positions = scene->attributes + instance->positions;
    uint3 corners = vload3(as_uint(p.b.w), scene->attributes + instance->indices);
    return (Primitive){(float4)(vertex_at(positions, corners.x, time), p.a.w), (float4)(vertex_at(positions, corners.y, time), p.b.w),
                       (float4)(vertex_at(positions, corners.z, time), 0.0f)};
}
