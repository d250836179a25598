// The stage of a ray that leaves the scene.

// What the path would gather if its ray escaped.
FN float3 environment_contribution(const Scene *scene, const LaunchParams *params, const PathState *path) {
    float4 environment = environment_evaluate(scene, path->direction);
    float3 light = path->throughput * environment.xyz;
#if CAUSTICS
    light *= share_without_photons(scene, params, path, photon_share_of_environment(environment.w));
#endif
    return light * (ENVIRONMENT_MAP && path->pdf > 0.0f ? mis_weight(path->pdf, environment.w * environment_pmf(scene, last_context(path))) : 1.0f);
}

SHADE(miss) {
    path->radiance += environment_contribution(scene, params, path);
    return STAGE_DONE;
}
