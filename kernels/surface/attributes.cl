// What a mesh's vertices carry besides their positions, blended across a triangle.

// A point of a mesh: three vertices and their weights.
typedef struct {
    uint3 vertices;
    float3 weights;
} Barycentrics;

FN Barycentrics barycentrics_at(const Scene *scene, global const Instance *instance, uint triangle, float2 at) {
    Barycentrics barycentrics = {(uint3)(0, 0, 0), (float3)(1.0f - at.x - at.y, at)};
    if (instance->indices != NONE) barycentrics.vertices = vload3(triangle, scene->attributes + instance->indices);
    return barycentrics;
}

FN float2 vertex_uv(const Scene *scene, uint table, uint vertex) {
    return table == NONE ? (float2)(0.0f) : as_float2(vload2(vertex, scene->attributes + table));
}

FN float2 interpolate_uv(const Scene *scene, uint table, Barycentrics barycentrics) {
    return barycentrics.weights.x * vertex_uv(scene, table, barycentrics.vertices.x) +
           barycentrics.weights.y * vertex_uv(scene, table, barycentrics.vertices.y) +
           barycentrics.weights.z * vertex_uv(scene, table, barycentrics.vertices.z);
}

// Both sets of texture coordinates.
FN float4 interpolate_uvs(const Scene *scene, global const Instance *instance, Barycentrics barycentrics) {
    return (float4)(interpolate_uv(scene, instance->uvs[0], barycentrics), interpolate_uv(scene, instance->uvs[1], barycentrics));
}

FN float4 interpolate_color(const Scene *scene, global const Instance *instance, Barycentrics barycentrics) {
    if (instance->colors == NONE) return (float4)(1.0f);
    global const half *colors = (global const half *)(scene->attributes + instance->colors);
    return barycentrics.weights.x * vload_half4(barycentrics.vertices.x, colors) +
           barycentrics.weights.y * vload_half4(barycentrics.vertices.y, colors) +
           barycentrics.weights.z * vload_half4(barycentrics.vertices.z, colors);
}

// Longitude and latitude, laid out as on an environment map.
FN float2 sphere_uv(float3 p) {
    return (float2)(0.5f + 0.5f * atan2pi(p.z, p.x), atan2pi(safe_sqrt(p.x * p.x + p.z * p.z), p.y));
}

// A globe is seen from outside, so its longitude runs the other way.
FN float4 globe_uvs(float3 p) { return sphere_uv(p * (float3)(1.0f, 1.0f, -1.0f)).xyxy; }
