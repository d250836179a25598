// The stage of a ray that leaves the scene.

// The radiance that a path takes of one distant light.
FN float3 sun_contribution(const Scene *scene, const PathState *path, global const Light *light) {
    if (!is_in_sun(light, path->direction) || (path->bounces == 0 && !(light->flags & LIGHT_VISIBLE))) return splat(0.0f);
    float pmf = (1.0f - light_tree_pmf(scene, last_context(path))) * (1.0f - scene->light_params.environment_pmf);
    return sun_radiance(light) * (path->pdf > 0.0f ? mis_weight(path->pdf, pmf * sun_pdf(light)) : 1.0f);
}

FN float3 suns_contribution(const Scene *scene, const LaunchParams *params, const PathState *path) {
    float3 sum = 0.0f;
    for (uint i = 0; i < scene->light_params.distant_lights; i++) sum += sun_contribution(scene, path, scene->lights + scene->light_params.lights + i);
    return path->throughput * sum * share_without_photons(scene, params, path, 1.0f);
}

// What the path would gather if its ray escaped.
FN float3 environment_contribution(const Scene *scene, const LaunchParams *params, const PathState *path) {
    float4 environment = environment_evaluate(scene, path->direction);
    float3 light = path->throughput * environment.xyz;
#if CAUSTICS
    light *= share_without_photons(scene, params, path, photon_share_of_environment(environment.w));
#endif
    if (ENVIRONMENT_MAP && path->pdf > 0.0f) light *= mis_weight(path->pdf, environment.w * environment_pmf(scene, last_context(path)));
    return SUNS ? light + suns_contribution(scene, params, path) : light;
}

SHADE(miss) {
    path->radiance += environment_contribution(scene, params, path);
    return STAGE_DONE;
}
