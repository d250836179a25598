// Kernels that put one question to the path tracer's parts for each lane. `probe.rs` says what goes in and out.

#define PROBE(name) kernel void name(global float4 *answers, global const float4 *questions, float4 given, SCENE_PARAMETERS)
#define QUESTION(i) questions[2 * get_global_id(0) + i]
#define ANSWER(i) answers[2 * get_global_id(0) + i]

FN Hit cast(const Scene *scene, float3 origin, float3 direction, float t_max, bool shadow) {
    Ray ray = {origin, direction, t_max, 0.0f};
    RayFlags ray_flags = {shadow, false, 0, 0};
    float3 transmittance = 1.0f;
    return intersect(scene, ray, NONE, ray_flags, &transmittance);
}

PROBE(meet) {
    const Scene scene = {SCENE_VALUES};
    Hit hit = cast(&scene, QUESTION(0).xyz, QUESTION(1).xyz, QUESTION(0).w, given.x > 0.0f);
    ANSWER(0) = (float4)(0.0f, 0.0f, 0.0f, -1.0f);
    if (hit.primitive != NONE)
        ANSWER(0) = (float4)(surface_at(&scene, hit, QUESTION(0).xyz, QUESTION(1).xyz, 0.0f).point, (float)instance_of(&scene, hit));
}

PROBE(sample_bsdf) {
    const Scene scene = {SCENE_VALUES};
    Surface s;
    s.instance = scene.instances;
    s.material = scene.materials + s.instance->material;
    s.geometric_normal = s.normal = (float3)(0.0f, 0.0f, 1.0f);
    s.front = true;
    s.offset = 0.4f;
    s.uvs = 0.0f;
    s.color = 1.0f;
    s.tangent = (float3)(1.0f, 0.0f, 0.0f);
    s.bitangent = (float3)(0.0f, 1.0f, 0.0f);
    Bsdf bsdf = bsdf_at(&scene, &s, given.xyz, given.w);
    if (s.material->abbe > 0.0f) bsdf.glass.relative_eta = relative_ior(s.material, (float3)(650.0f, 550.0f, 450.0f));
    BsdfSample sample = bsdf_sample(&bsdf, QUESTION(0).xy, QUESTION(0).z);
    ANSWER(0) = (float4)(sample.direction, 0.0f);
    ANSWER(1) = bsdf_evaluate(&scene, &bsdf, QUESTION(1).xyz);
}

PROBE(illuminate) {
    const Scene scene = {SCENE_VALUES};
    LightSampleContext to = {splat(0.0f), given.xyz, 0.0f};
    LightSample sample = sample_lights(&scene, to, QUESTION(0).xy, QUESTION(0).z);
    ANSWER(0) = sample.pdf > 0.0f ? (float4)(sample.direction, sample.pdf) : (float4)(0.0f);
    float3 direction = QUESTION(1).xyz;
    float pdf = environment_evaluate(&scene, direction).w * environment_pmf(&scene, to);
    Hit hit = cast(&scene, to.point, direction, FLT_MAX, false);
    if (hit.primitive != NONE) {
        Surface s = surface_at(&scene, hit, to.point, direction, 0.0f);
        if (s.front || s.material->flags & MATERIAL_DOUBLE_SIDED) pdf += lights_pdf(&scene, to, direction, &s);
    }
    ANSWER(1) = (float4)(0.0f, 0.0f, 0.0f, pdf);
}

PROBE(sample_phase) {
    ANSWER(0) = (float4)(phase_sample(given.w, given.xyz, QUESTION(0).xy), 0.0f);
    ANSWER(1) = phase_evaluate(given.w, dot(given.xyz, QUESTION(1).xyz));
}
