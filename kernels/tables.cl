// The scene as the device holds it. `render/device_scene.rs` lists its tables.

typedef struct {
    SCENE_FIELDS
} Scene;

// A table that may not fit one allocation lies in banks, each of two to the power of its shift entries.
#if BANKS
#define BANK(table, b)                                                                                              \
    (b < 4 ? (b < 2 ? (b < 1 ? scene->table##_0 : scene->table##_1) : (b < 3 ? scene->table##_2 : scene->table##_3)) \
           : (b < 6 ? (b < 5 ? scene->table##_4 : scene->table##_5) : (b < 7 ? scene->table##_6 : scene->table##_7)))
#define ENTRY(table, index) (BANK(table, (index >> scene->table##_shift)) + (index & ((1u << scene->table##_shift) - 1)))
#else
#define ENTRY(table, index) (scene->table##_0 + index)
#endif

FN global const Node *node_at(const Scene *scene, uint index) { return ENTRY(nodes, index); }
FN global const Primitive *primitive_at(const Scene *scene, uint index) { return ENTRY(primitives, index); }

// A 3x3 matrix is the XYZ of three rows; W is left for a translation.
FN float3 transform_vector(global const float4 *rows, float3 v) {
    return (float3)(dot(rows[0].xyz, v), dot(rows[1].xyz, v), dot(rows[2].xyz, v));
}

FN float3 transform_transposed(global const float4 *rows, float3 v) {
    return v.x * rows[0].xyz + v.y * rows[1].xyz + v.z * rows[2].xyz;
}

FN float3 translation(global const float4 *rows) { return (float3)(rows[0].w, rows[1].w, rows[2].w); }

FN float3 point_to_world(global const Instance *instance, float3 p) {
    return transform_vector(instance->to_world, p) + translation(instance->to_world);
}

// The translation comes off first, so that an object far from the origin keeps its digits.
FN float3 point_to_object(global const Instance *instance, float3 p) {
    return transform_vector(instance->to_object, p - translation(instance->to_world));
}
