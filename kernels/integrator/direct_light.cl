// The light that a vertex emits, and the light sample that it takes. MIS weighs each against the other.

FN void add_emission(const Scene *scene, const LaunchParams *params, PathState *path, const Surface *s, float3 direction) {
    uint flags = s->material->flags;
    if (!(flags & MATERIAL_EMITS && (s->front || flags & MATERIAL_DOUBLE_SIDED))) return;
    // The camera does not see a light that has no surface.
    if (NULL_SURFACES && flags & MATERIAL_NULL && path->bounces == 0) return;
    float weight = spread_factor(s->material, dot(s->geometric_normal, direction));
    if (path->pdf > 0.0f) weight *= mis_weight(path->pdf, lights_pdf(scene, last_context(path), direction, s));
#if COATS
    if (s->material->clearcoat.factor > 0.0f) {
        // A light sample knows only the true normal, and both ways of finding a light must agree.
        float3 normal = path->pdf > 0.0f ? s->geometric_normal : mapped_normal(scene, s, s->material->clearcoat_normal);
        weight *= coat_transmittance(scene, s->material, s->uvs, dot(normal, direction));
    }
#endif
    float3 share = share_without_photons(scene, params, path, light_of(scene, s) != NONE);
    note_emitter(path, s->material);
    path->radiance += weight * share * path->throughput * color_at(scene, s->material->emission, s->uvs);
}

// All of a shadow ray but its radiance, which loses here what a tinted solid takes.
FN void aim_shadow_ray(const Scene *scene, ShadowRay *shadow, const PathState *path, MediumStack media, float3 origin, const LightSample *sample) {
    shadow->origin = origin;
    shadow->direction = sample->direction;
    shadow->t_max = FLT_MAX;
    shadow->time = path->time;
    shadow->key = key_for_rays(path);
    shadow->media = media;
    if (LIGHTS && sample->finite) {
        float3 to = sample->end - origin;
        shadow->t_max = safe_sqrt(dot(to, to));
        shadow->direction = to * reciprocal(shadow->t_max);
#if GLASS && !VOLUMES
        shadow->radiance *= media_transmittance(scene, media, shadow->t_max);
#endif
    }
}

// Most light samples miss a fibre's narrow lobes, and their shadow rays cost as much as any. One whose weight is under this share
// of what white, isotropic scattering gives is traced only sometimes.
#define WORTH_A_FIBRES_SHADOW (0.2f * 0.25f * INV_PI)

// Fills in the shadow ray, and a fibre's lobe around it. `behind` is the media on the surface's far side.
FN void sample_direct_light(const Scene *scene, const LaunchParams *params, PixelSample work, const PathState *path, const Surface *s,
                            const Bsdf *bsdf, const Guide *guide, MediumStack behind, LightSampleContext here, LightNumbers numbers,
                            ShadowRay *shadow, ForwardLobe *forward) {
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
    if (HAIR && s->material->flags & MATERIAL_HAIR) {
        *forward = forward_lobe_for(bsdf, &sample);
        float survival = min(max_component(path->throughput * f.xyz) * (1.0f / WORTH_A_FIBRES_SHADOW), 1.0f);
        if (!(to_unit_interval(hash(hash(path->sampler_key + path->vertex) + work.sample)) < survival)) return;
        numbers.pdf *= survival;
    }
    shadow->radiance = path->throughput * f.xyz * sample.radiance * ratio(weight, sample.pdf * numbers.pdf);
    bool through = crosses_surface(s, bsdf, sample.direction);
    if (COMPOSITING) shadow->split = surface_split(scene, path, bsdf, sample.direction, f.xyz, through) | sample.group;
    aim_shadow_ray(scene, shadow, path, through ? behind : path->media, offset_ray_origin(s, bsdf->view, sample.direction, through), &sample);
}
