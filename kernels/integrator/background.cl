// What the camera sees where nothing is in its way, if that is not the environment. `pack/background.rs` fills its record.

FN bool has_background(const Scene *scene) { return BACKGROUND && scene->light_params.background != NONE; }

// Whether the camera does not see the environment.
FN bool hides_environment(const Scene *scene, const LaunchParams *params) { return params->flags & LAUNCH_TRANSPARENT || has_background(scene); }

// Behind a pixel of the region, for a ray in this direction.
FN float3 background_at(const Scene *scene, const LaunchParams *params, uint2 pixel, float3 direction) {
#if BACKGROUND
    global const Texture *record = scene->textures + scene->light_params.background;
    const float2 pixel_size = (float2)(params->pixel_size[0], params->pixel_size[1]);
    float2 uv = (convert_float2(pixel + (uint2)(params->origin[0], params->origin[1])) + 0.5f) * pixel_size;
    if (record->flags & TEXTURE_GRADIENT) return mix(record->transform[0].xyz, record->transform[1].xyz, uv.y);
#if TEXTURES
    float3 factor = record->transform[0].w;
    float2 fit = (float2)((float)record->size[0], (float)record->size[1]) * pixel_size;
    uv = 0.5f + (uv - 0.5f) * native_divide((float2)(min(fit.x, fit.y)), fit);
#if ENVIRONMENT_MAP
    if (record->flags & TEXTURE_BY_DIRECTION) {
        uv = sphere_uv(frame_to_local(environment_frame(scene), direction)) + (float2)(scene->light_params.environment_rotation, 0.0f);
        factor = scene->light_params.environment_color.xyz;
    }
#endif
    return factor * texture_lookup(record, texels_of(scene), uv.xyxy).xyz;
#endif
#endif
    return splat(0.0f);
}

#if CATCHER_REFLECTIONS
// Sends a camera's ray on from a shadow catcher as a mirror would, as often as that reflects.
FN bool reflect_off_catcher(const Scene *scene, const LaunchParams *params, PixelSample work, PathState *path, const Surface *s) {
    if (path->bounces > 0 || path->pending_aovs || params->max_bounces == 0 || emits_photons(params) || is_training(params)) return false;
    SobolPoint point = sobol_point(scene, sampler_of(path, work.sample), path->vertex + 1);
    if (!(sample_2d(point, 3).y < s->material->reflection)) return false;
    float2 u = sample_2d(point, 0), slope = square(s->material->reflection_roughness) * safe_sqrt(ratio(u.x, 1.0f - u.x)) * on_circle(u.y);
    float3 view = -path->direction, direction = reflect(view, frame_to_world(frame_from_normal(s->normal), unit((float3)(slope, 1.0f))));
    path->direction = unit(direction - 2.0f * min(dot(direction, s->geometric_normal), 0.0f) * s->geometric_normal);
    path->origin = path->last_point = offset_ray_origin(s, view, path->direction, false);
    path->last_normal = s->normal;
    path->vertex++, path->bounces++;
    return true;
}
#endif
