// The stage of a ray that ends on a surface: the path gathers emission, enters or leaves media, and scatters.

// With the material that scatters at the path's vertex of this number.
FN Surface surface_of_path(const Scene *scene, const PathState *path, PixelSample work, Hit hit, uint vertex) {
    Surface s = surface_at(scene, hit, path->origin, path->direction, path->time);
#if BLENDS
    s.material = choose_material(scene, &s, sample_2d(sobol_point(scene, sampler_of(path, work.sample), vertex), 3).y);
#endif
#if DECALS
    apply_decals(scene, &s, path->time);
#endif
    return s;
}

#if DISPERSION
FN float3 media_relative_ior(const Scene *scene, MediumStack media, float3 wavelengths) {
    media = refracting(scene, media);
    return media ? relative_ior(innermost(scene, media), wavelengths) : splat(1.0f);
}

// A path has the same wavelengths at all its vertices, and a photon those of its own.
FN void disperse(const Scene *scene, const PathState *path, PixelSample work, MediumStack behind, Glass *glass) {
    float3 wavelengths = sample_wavelengths(sample_2d(sobol_point(scene, sampler_of(path, work.sample), 0), 3).x);
    float3 inside = media_relative_ior(scene, behind, wavelengths), outside = media_relative_ior(scene, path->media, wavelengths);
    if (any(inside != outside)) glass->relative_eta = native_divide(inside, outside);
    glass->hero_pmf = channel_pmf(path->throughput);
}
#endif

SHADE(surface) {
    Surface s = surface_of_path(scene, path, work, hit, path->vertex + 1);
    Surface emitter = s;
#if DECALS
    if (s.material->flags & MATERIAL_DECAL) emitter = surface_at(scene, hit, path->origin, path->direction, path->time);
#endif
    emitter.material = scene->materials + s.instance->material;
    uint flags = s.material->flags;
    float eta = 1.0f;
    MediumStack behind = path->media;
#if MEDIA
    // The stage of volumes has seen to the way here, if it ran.
    const bool is_attenuated = participate(scene, path->media);
    if (VOLUMES ? s.material->medium : flags & MATERIAL_BOUNDS_MEDIUM) {
        MediumStack before = media_before(scene, path->media, &s);
        behind = media_behind(scene, before, &s, hit.partner);
        if (behind != MEDIA_TOO_DEEP) {
            path->media = before;
            eta = ratio(media_ior(scene, behind), media_ior(scene, before));
        }
    }
    if (path->media && !is_attenuated) path->throughput *= media_transmittance(scene, path->media, fast_length(s.point - path->origin));
    if (behind == MEDIA_TOO_DEEP) return cut_short(counters + COUNT_TOO_DEEP);
#endif
    const bool is_photon = emits_photons(params);
    if (!is_photon) add_emission(scene, params, path, &emitter, path->direction);
    if (NULL_SURFACES && flags & MATERIAL_NULL) {
        path->vertex++;
        if (has_passed_too_many(path)) return cut_short(counters + COUNT_TOO_MANY_PASSES);
        aov->is_null = true;
        path->media = behind;
        path->origin = offset_ray_origin(&s, -path->direction, path->direction, true);
        return STAGE_INTERSECT;
    }
#if BEVEL
    if (emitter.material->bevel > 0.0f) s.normal = beveled_normal(scene, &emitter, path->time);
#endif
    Bsdf bsdf = bsdf_at(scene, &s, -path->direction, eta);
#if DISPERSION
    if (flags & MATERIAL_BOUNDS_MEDIUM) disperse(scene, path, work, behind, &bsdf.glass);
#endif
    *aov = aov_sample(instance_of(scene, hit), s.point, bsdf.albedo, bsdf.normal);
    aov->clear = bsdf_is_clear(&bsdf), aov->catches_shadows = flags & MATERIAL_SHADOW_CATCHER, aov->triangle = s.triangle;
#if CATCHER_REFLECTIONS && AOVS
    if (aov->catches_shadows && reflect_off_catcher(scene, params, work, path, &s)) {
        aov->is_reflection = aov->clear = true, aov->catches_shadows = false;
        note_scattering(path, SPLIT_REFLECTED);
        return STAGE_INTERSECT;
    }
#endif
    if (flags & MATERIAL_UNLIT) {
        note_emitter(path, s.material);
        path->radiance += path->throughput * base_color_at(scene, &s);
        return STAGE_DONE;
    }
    if (ONE_SIDED && flags & MATERIAL_ONE_SIDED && !s.front) return STAGE_DONE;
#if CAUSTICS
    if (is_photon) deposit_photon(scene, path, &s, &bsdf, emitter.material);
    if (gathers_photons(params)) gather_photons(scene, params, path, &s, &bsdf);
#endif
    uint next = scatter_at_surface(scene, params, counters, work, path, &s, &bsdf, behind, shadow, record);
    aov->is_passed = GLASS && next == STAGE_INTERSECT && path->pdf == 0.0f && dot(path->direction, s.geometric_normal) < 0.0f;
    // Cycles' glass shows the environment even on a transparent film.
    if (CYCLES_LOBES && flags & MATERIAL_CYCLES_LOBES) aov->is_passed = false;
    return next;
}
