// The light that a vertex emits, and the light sample that it takes. MIS weighs each against the other.

FN void add_emission(const Scene *scene, const LaunchParams *params, PathState *path, const Surface *s) {
    uint flags = s->material->flags;
    if (!(flags & MATERIAL_EMITS && (s->front || flags & MATERIAL_DOUBLE_SIDED))) return;
    float weight = 1.0f;
    if (path->pdf > 0.0f) weight = mis_weight(path->pdf, lights_pdf(scene, last_context(path), path->direction, s));
#if COATS
    if (s->material->clearcoat.factor > 0.0f) {
        // A light sample knows only the true normal, and both ways of finding a light must agree.
        float3 normal = path->pdf > 0.0f ? s->geometric_normal : mapped_normal(scene, s, s->material->clearcoat_normal);
        weight *= coat_transmittance(scene, s->material, s->uvs, dot(normal, path->direction));
    }
#endif
    float3 share = share_without_photons(scene, params, path, light_of(scene, s) != NONE);
    path->radiance += weight * share * path->throughput * color_at(scene, s->material->emission, s->uvs);
}

// Fills in the shadow ray. `behind` is the media on the surface's far side.
FN void sample_direct_light(const Scene *scene, const LaunchParams *params, PixelSample work, const PathState *path, const Surface *s,
                            const Bsdf *bsdf, const Guide *guide, MediumStack behind, LightSampleContext here, LightNumbers numbers,
                            ShadowRay *shadow) {
    LightSample sample;
#if RESTIR
    if (resamples(params, work, path))
        sample = resample_lights(scene, params, work, s, bsdf, here, &numbers.pdf);
    else
#endif
        sample = sample_lights(scene, here, numbers.u, numbers.choice);
    if (!(sample.pdf > 0.0f) || (is_opaque_classic(s->material) && dot(sample.direction, s->geometric_normal) <= 0.0f)) return;
    float4 f = guided_evaluate(scene, guide, bsdf, sample.direction);
    float weight = sample.is_delta ? 1.0f : mis_weight(sample.pdf, pdf_for_mis(resamples(params, work, path), f.w));
    shadow->radiance = path->throughput * f.xyz * sample.radiance * ratio(weight, sample.pdf * numbers.pdf);
    bool through = crosses_surface(s, bsdf, sample.direction);
    shadow->origin = offset_ray_origin(s, bsdf->view, sample.direction, through);
    shadow->direction = sample.direction;
    shadow->t_max = FLT_MAX;
    shadow->time = path->time;
    shadow->key = key_for_rays(path);
    if (LIGHTS && sample.finite) {
        float3 to = sample.end - shadow->origin;
        shadow->t_max = safe_sqrt(dot(to, to));
        shadow->direction = to * reciprocal(shadow->t_max);
#if GLASS
        shadow->radiance *= media_transmittance(scene, through ? behind : path->media, shadow->t_max);
#endif
    }
}
