// The scene as the device holds it. `SceneArguments` in `render/device_scene.rs` lists its tables.

typedef struct {
    SCENE_FIELDS
} Scene;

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
