// Caustics: light that reaches a diffuse lobe by way of mirrors and smooth glass alone. Photons bring it,
// and a path from the camera leaves it out. A photon is a path too, which ends at its first rough bounce.

FN bool emits_photons(const LaunchParams *params) { return CAUSTICS && params->flags & LAUNCH_EMITS_PHOTONS; }
FN bool gathers_photons(const LaunchParams *params) { return CAUSTICS && params->flags & LAUNCH_GATHERS_PHOTONS; }

#if CAUSTICS || COMPOSITING

// The part of the diffuse lobe that depends on the light's direction alone, over its colour and Lambert's cosine.
FN float diffuse_acceptance(const Scene *scene, const Bsdf *b, float cosine) {
    float share = cosine > 0.0f;
#if OREN_NAYAR
    share *= b->oren_nayar.x;
#endif
#if COATED_DIFFUSE
    if (b->layer.slice != NONE && cosine > 0.0f) share *= layer_shares(scene, &b->layer, cosine).x;
#endif
    return share;
}

// The share of `f`, the BSDF in a direction, that is the diffuse lobe's and that photons serve.
FN float3 diffuse_share(const Scene *scene, const Bsdf *b, float3 direction, float3 f) {
    float cosine = dot(direction, b->normal);
    return fmin(native_divide(b->diffuse * (INV_PI * cosine * diffuse_acceptance(scene, b, cosine)), fmax(f, FLT_MIN)), 1.0f);
}

#endif

#if CAUSTICS

// The factors that shading normals put on a photon's flux have no bound at the horizon.
#define MOST_NORMAL_CORRECTION 8.0f

// `whole` is the surface's material before a blend chose among its parts.
FN void deposit_photon(const Scene *scene, const PathState *path, const Surface *s, const Bsdf *b, global const Material *whole) {
    if (path->bounces == 0 || (whole->second == NONE && !bsdf_is_non_delta(b))) return;
    // A path stops here with the same chance as the photon did.
    float opacity = CUTOUTS ? opacity_at(scene, whole, s->uvs, s->color.w) : 1.0f;
    float cosine = dot(b->view, b->normal);
    float correction = fmin(ratio(cosine, dot(b->view, s->geometric_normal)), MOST_NORMAL_CORRECTION);
    store_photon(scene, s, path->flux * path->throughput * ratio(diffuse_acceptance(scene, b, cosine) * correction, opacity), path->bounces);
}

// What turns the weight of a smooth bounce of radiance into that of flux (Veach 1997, chapter 5).
FN float adjoint_factor(const Surface *s, const Bsdf *b, float3 direction) {
    float factor = fmin(fabs(ratio(b->wo.z * dot(direction, s->geometric_normal), dot(b->view, s->geometric_normal) * dot(direction, b->frame.z))),
                        MOST_NORMAL_CORRECTION);
#if GLASS
    if (b->glass_pmf > 0.0f && !b->glass.thin && bsdf_crosses(b, direction)) factor *= square(b->glass.eta);
#endif
    return factor;
}

FN void gather_photons(const Scene *scene, const LaunchParams *params, PathState *path, const Surface *s, const Bsdf *b) {
    if (!(b->diffuse_pmf > 0.0f) || path->bounces + 1 >= params->max_bounces) return;
    float3 light = path->throughput * b->diffuse * INV_PI * photon_irradiance(scene, s, params->max_bounces - path->bounces - 1);
    path->radiance += light;
    path->caustics += light;
}

#endif

// The share of a light that a path may take when it finds it. Photons carry `emitted` of that light.
FN float3 share_without_photons(const Scene *scene, const LaunchParams *params, const PathState *path, float emitted) {
#if CAUSTICS
    if (gathers_photons(params) && path->pdf == 0.0f && total(path->photon_share) > 0.0f && is_in_a_target(scene->photons, last_context(path).point))
        return 1.0f - emitted * path->photon_share;
#endif
    return splat(1.0f);
}
