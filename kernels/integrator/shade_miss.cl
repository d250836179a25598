// The stage of a ray that leaves the scene.

// What the path would gather if its ray escaped.
FN float3 environment_contribution(const Scene *scene, const PathState *path) {
    float4 environment = environment_and_pdf(scene, last_context(path), path->direction);
    return path->throughput * environment.xyz * (ENVIRONMENT_MAP && path->pdf > 0.0f ? mis_weight(path->pdf, environment.w) : 1.0f);
}

SHADE(miss) {
    path->radiance += environment_contribution(scene, path);
    return STAGE_DONE;
}
