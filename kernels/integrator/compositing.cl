// What a sample adds to a pixel's light groups, light passes and mattes. They are sums, which `render/compositing.rs` lays out.

#if COMPOSITING

// They follow the AOVs of all slots.
FN global float4 *compositing_of(const LaunchParams *params, global Aovs *aovs, uint slot) {
    return (global float4 *)(aovs + params->partials * params->size[0] * params->size[1]) + (size_t)slot * params->compositing_stride;
}

FN bool composites(const LaunchParams *params) { return params->flags & LAUNCH_COMPOSITES; }
FN bool keeps_passes(const LaunchParams *params) { return params->compositing_stride > params->light_groups; }

FN void add_to_passes(const LaunchParams *params, global float4 *own, uint split, float3 light) {
    if (!keeps_passes(params)) return;
    global float4 *passes = own + params->light_groups;
    float3 diffuse = light * convert_float3((uint3)(split, split >> 8, split >> 16) & 255u) * (1.0f / 255.0f);
    passes[PASS_DIFFUSE] += (float4)(diffuse, 0.0f);
    passes[split & SPLIT_REFLECTED ? PASS_SPECULAR : split & SPLIT_TRANSMITTED ? PASS_TRANSMISSION : PASS_EMISSION] +=
        (float4)(split == SPLIT_DIFFUSE ? splat(0.0f) : fmax(light - diffuse, 0.0f), 0.0f);
}

// A shadow catcher's light is not the picture's.
FN void add_split_light(const LaunchParams *params, global float4 *own, const PathState *path, uint split, float3 light) {
    if (!(total(light) > 0.0f && total(light) < 1e30f) || path->pending_aovs & PENDING_CATCHER) return;
    if (params->light_groups > 0) own[split >> LIGHT_GROUP_SHIFT] += (float4)(light, 0.0f);
    add_to_passes(params, own, split & SPLIT_OF_PATH, light);
}

// All that a path has gained since its last stage came by that stage's shadow ray.
FN void compositing_add_shadow_light(const LaunchParams *params, global Aovs *aovs, uint slot, PathState *path) {
    if (composites(params)) add_split_light(params, compositing_of(params, aovs, slot), path, path->shadow_split, path->radiance - path->split_radiance);
    path->split_radiance = path->radiance;
}

// Counts what the camera's ray met. An instance that finds no room is left out.
FN void compositing_add_first_hit(const LaunchParams *params, global Aovs *aovs, uint slot, const AovSample *aov) {
    if (!composites(params) || !keeps_passes(params) || aov->instance == NONE) return;
    global float4 *passes = compositing_of(params, aovs, slot) + params->light_groups;
    if (aov->is_nearest) passes[PASS_POSITION] = (float4)(aov->point, as_float(aov->triangle));
    global float2 *ranks = (global float2 *)(passes + PASS_MATTES);
    const float id = (float)(aov->instance + 1);
    uint rank = 0;
    while (rank < 2 * MATTE_RANKS && ranks[rank].x != id && ranks[rank].y > 0.0f) rank++;
    if (rank < 2 * MATTE_RANKS) ranks[rank] = (float2)(id, ranks[rank].y + 1.0f);
}

// After each stage. `arrival` is the path's split before it, and `caustics` what photons have brought in it.
FN void compositing_add_stage(const Scene *scene, const LaunchParams *params, global Aovs *aovs, uint slot, PathState *path, uint stage,
                              uint arrival, float3 caustics) {
    float3 light = path->radiance - path->split_radiance - caustics;
    path->split_radiance = path->radiance;
    if (!composites(params)) return;
    global float4 *own = compositing_of(params, aovs, slot);
    arrival &= SPLIT_OF_PATH;
    // Photons do not know their light, so the groups share theirs out later.
    if (CAUSTICS && total(caustics) > 0.0f && !(path->pending_aovs & PENDING_CATCHER))
        add_to_passes(params, own, first_split(arrival, SPLIT_DIFFUSE), caustics);
    for (uint i = 0; SUNS & (stage == STAGE_MISS) & (i < scene->light_params.distant_lights); i++) {
        global const Light *sun = scene->lights + scene->light_params.lights + i;
        float3 part = min(path->throughput * sun_contribution(scene, path, sun), light);
        add_split_light(params, own, path, arrival | (sun->flags & LIGHT_GROUP_BITS), part);
        light -= part;
    }
    add_split_light(params, own, path, stage == STAGE_MISS ? arrival : arrival | (path->split & LIGHT_GROUP_BITS), light);
}

#endif
