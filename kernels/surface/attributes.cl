// What a mesh's vertices carry besides their positions, blended across a triangle.

// A point of a mesh: three vertices and their weights.
typedef struct {
    uint3 vertices;
    float3 weights;
} Blend;

FN Blend blend_at(const Scene *scene, global const Instance *instance, uint triangle, float2 at) {
    Blend blend = {(uint3)(0, 0, 0), (float3)(1.0f - at.x - at.y, at)};
    if (instance->indices != NONE) blend.vertices = vload3(triangle, scene->attributes + instance->indices);
    return blend;
}

// Two 16-bit coordinates on an octahedron. Not of unit length.
FN float3 unfold_direction(uint packed) {
    float2 p = (float2)((float)(packed & 0xffffu), (float)(packed >> 16)) * (1.0f / 32766.0f) - 1.0f;
    float z = 1.0f - fabs(p.x) - fabs(p.y);
    return (float3)(p - copysign((float2)(max(-z, 0.0f)), p), z);
}

FN float2 vertex_uv(const Scene *scene, uint table, uint vertex) {
    return table == NONE ? (float2)(0.0f) : as_float2(vload2(vertex, scene->attributes + table));
}

FN float2 blended_uv(const Scene *scene, uint table, Blend blend) {
    return blend.weights.x * vertex_uv(scene, table, blend.vertices.x) +
           blend.weights.y * vertex_uv(scene, table, blend.vertices.y) +
           blend.weights.z * vertex_uv(scene, table, blend.vertices.z);
}

// Both sets of texture coordinates.
FN float4 blended_uvs(const Scene *scene, global const Instance *instance, Blend blend) {
    return (float4)(blended_uv(scene, instance->uvs[0], blend), blended_uv(scene, instance->uvs[1], blend));
}

FN float4 blended_color(const Scene *scene, global const Instance *instance, Blend blend) {
    if (instance->colors == NONE) return (float4)(1.0f);
    global const half *colors = (global const half *)(scene->attributes + instance->colors);
    return blend.weights.x * vload_half4(blend.vertices.x, colors) + blend.weights.y * vload_half4(blend.vertices.y, colors) +
           blend.weights.z * vload_half4(blend.vertices.z, colors);
}

// Longitude and latitude, laid out as on an environment map.
FN float2 sphere_uv(float3 p) {
    return (float2)(0.5f + 0.5f * atan2pi(p.z, p.x), atan2pi(root(p.x * p.x + p.z * p.z), p.y));
}

// A globe is seen from outside, so its longitude runs the other way.
FN float4 globe_uvs(float3 p) { return sphere_uv(p * (float3)(1.0f, 1.0f, -1.0f)).xyxy; }
