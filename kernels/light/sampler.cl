// One light sample from the whole scene: a light from the tree, a distant light, or the environment.

// How often a receiver samples the tree. Shadows are unknown here, so neither side is ever starved.
FN float light_tree_pmf(const Scene *scene, LightSampleContext context) {
#if LIGHTS && INFINITE_LIGHTS
    if (scene->light_params.lights == 0) return 0.0f;
    if (scene->light_params.infinite_irradiance == 0.0f) return 1.0f;
    float near = sum_of(light_importance(scene->light_nodes, context));
    return near > 0.0f ? clamp(ratio(near, near + scene->light_params.infinite_irradiance), 0.1f, 0.9f) : 0.0f;
#else
    return LIGHTS && scene->light_params.lights > 0;
#endif
}

// From the environment's map or a distant light.
FN LightSample sample_infinite_lights(const Scene *scene, float2 u, float choice) {
    LightSample sample = no_light_sample();
    float environment = scene->light_params.environment_pmf;
#if ENVIRONMENT_MAP
    if (choice < environment) sample = environment_sample(scene, u);
#endif
    if (INFINITE_LIGHTS && choice >= environment && scene->light_params.distant_lights > 0)
        sample = distant_sample(scene, u, remap(choice, environment, 1.0f - environment));
    sample.pdf *= choice < environment ? environment : 1.0f - environment;
    return sample;
}

FN LightSample sample_lights(const Scene *scene, LightSampleContext context, float2 u, float choice) {
    LightSample sample = no_light_sample();
    float near = light_tree_pmf(scene, context), pmf = near;
#if LIGHTS
    if (choice < near) {
        uint light = light_tree_sample(scene, context, INFINITE_LIGHTS ? remap(choice, 0.0f, near) : choice, &pmf);
        if (light != NONE) sample = light_sample(scene, scene->lights + light, context.point, context.time, u);
    }
#endif
    if (INFINITE_LIGHTS && choice >= near) {
        pmf = 1.0f - near;
        sample = sample_infinite_lights(scene, u, LIGHTS ? remap(choice, near, pmf) : choice);
    }
    sample.pdf *= pmf;
    return sample;
}

// How often `sample_lights` goes to the environment's map.
FN float environment_pmf(const Scene *scene, LightSampleContext context) {
    return ENVIRONMENT_MAP ? (1.0f - light_tree_pmf(scene, context)) * scene->light_params.environment_pmf : 0.0f;
}

// Whether it does with this choice.
FN bool chooses_environment(const Scene *scene, LightSampleContext context, float choice) {
    float beyond = choice - light_tree_pmf(scene, context);
    return beyond >= 0.0f && beyond < environment_pmf(scene, context);
}

// An emitter's index among the lights; NONE if it is not sampled.
FN uint light_of(const Scene *scene, const Surface *s) {
    return s->instance->lights == NONE ? NONE : scene->light_of_primitive[s->instance->lights + s->triangle];
}

// The pdf of `sample_lights` for the point where a ray met an emitter.
FN float lights_pdf(const Scene *scene, LightSampleContext context, float3 direction, const Surface *s) {
#if LIGHTS
    uint index = light_of(scene, s);
    if (index != NONE) {
        global const Light *light = scene->lights + index;
        float pmf = light_tree_pmf(scene, context) * light_tree_leaf_pmf(scene, context, light);
        if (pmf > 0.0f) return pmf * light_pdf(scene, light, context.point, context.time, direction, s->point);
    }
#endif
    return 0.0f;
}
