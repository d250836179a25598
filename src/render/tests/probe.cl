// Kernels that put one question to the path tracer's parts for each lane. `probe.rs` says what goes in and out.

#define PROBE(name) kernel void name(global float4 *answers, global const float4 *questions, float4 given, SCENE_PARAMETERS)
#define QUESTION(i) questions[2 * get_global_id(0) + i]
#define ANSWER(i) answers[2 * get_global_id(0) + i]

FN Hit cast(const Scene *scene, float3 origin, float3 direction, float reach, bool shadow) {
    Ray ray = {origin, direction, reach};
    Errand errand = {shadow, false, 0};
    float3 light = 1.0f;
    return first_hit(scene, ray, errand, &light);
}

PROBE(meet) {
    const Scene scene = SCENE;
    Hit hit = cast(&scene, QUESTION(0).xyz, QUESTION(1).xyz, QUESTION(0).w, given.x > 0.0f);
    ANSWER(0) = (float4)(0.0f, 0.0f, 0.0f, -1.0f);
    if (hit.primitive != NONE)
        ANSWER(0) = (float4)(surface_at(&scene, hit, QUESTION(0).xyz, QUESTION(1).xyz).point, (float)instance_of(&scene, hit));
}

PROBE(scatter) {
    const Scene scene = SCENE;
    Surface s;
    s.instance = scene.instances;
    s.material = scene.materials + s.instance->material;
    s.face = s.normal = (float3)(0.0f, 0.0f, 1.0f);
    s.front = true;
    s.uvs = 0.0f;
    s.color = 1.0f;
    s.tangent = (float3)(1.0f, 0.0f, 0.0f);
    s.bitangent = (float3)(0.0f, 1.0f, 0.0f);
    Bsdf bsdf = bsdf_at(&scene, &s, given.xyz, given.w);
    Scatter scatter = bsdf_sample(&bsdf, QUESTION(0).xy, QUESTION(0).z);
    ANSWER(0) = (float4)(scatter.direction, 0.0f);
    ANSWER(1) = bsdf_evaluate(&bsdf, QUESTION(1).xyz);
}

PROBE(illuminate) {
    const Scene scene = SCENE;
    Receiver to = {splat(0.0f), given.xyz};
    Arrival arrival = light_sample(&scene, to, QUESTION(0).xy, QUESTION(0).z);
    ANSWER(0) = arrival.density > 0.0f ? (float4)(arrival.direction, arrival.density) : (float4)(0.0f);
    float3 direction = QUESTION(1).xyz;
    float density = light_from_sky(&scene, to, direction).w;
    Hit hit = cast(&scene, to.point, direction, FLT_MAX, false);
    if (hit.primitive != NONE) {
        Surface s = surface_at(&scene, hit, to.point, direction);
        if (s.front || s.material->flags & MATERIAL_DOUBLE_SIDED) density += light_density(&scene, to, direction, &s);
    }
    ANSWER(1) = (float4)(0.0f, 0.0f, 0.0f, density);
}
