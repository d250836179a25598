// Shadow rays: choosing one of two, and what media take from one that nothing stopped.

// A path traces one for each of its rays. Where two stages make one each, it keeps either, in proportion to its light.
FN void keep_one_shadow(ShadowRay *shadow, const ShadowRay *other, uint key) {
    float own = total(shadow->radiance), more = total(other->radiance);
    if (!(more > 0.0f)) return;
    if (to_unit_interval(hash(key)) * (own + more) >= own) *shadow = *other;
    shadow->radiance *= ratio(own + more, total(shadow->radiance));
}

#if VOLUMES

// A shadow ray that meets more boundaries of media finds no light.
#define MOST_BOUNDARIES 256u

// A ray that leaves the scene is in no object, whatever it has passed.
FN MediumStack media_along(const Scene *scene, MediumStack media, float length) { return length < FLT_MAX ? media : scene->fog; }

// `crossing` and `crossing_t` are what `note_crossing` has found. Two or more boundaries must be taken in their order.
FN float3 shadow_transmittance(const Scene *scene, const ShadowRay *shadow) {
    Ray ray = {shadow->origin, shadow->direction, shadow->t_max, shadow->time};
    MediumStack media = shadow->media;
    uint crossing = shadow->crossing;
    float3 left = 1.0f;
#if GRIDS
    Tracker tracker = {.random = hash(shadow->key)};
#endif
#pragma unroll 1
    for (uint i = 0; i < MOST_BOUNDARIES; i++) {
        Ray stretch = ray;
        MediumStack behind = media;
        bool is_last = crossing == 0;
        if (crossing == NONE) {
            RayFlags boundaries = {false, false, shadow->key + 1, MATERIAL_BOUNDARY};
            Hit hit = intersect(scene, ray, NONE, boundaries, &left);
            is_last = hit.primitive == NONE;
            if (!is_last) {
                Surface s = surface_at(scene, hit, ray.origin, ray.direction, ray.time);
                behind = media_behind(scene, media, &s, hit.partner);
                stretch.t_max = hit.t;
                ray.origin = offset_ray_origin(&s, -ray.direction, ray.direction, true);
                if (ray.t_max < FLT_MAX) ray.t_max = max(shadow->t_max - dot(ray.origin - shadow->origin, ray.direction), 0.0f);
            }
        } else if (!is_last) {
            uint medium = scene->materials[side_instance(scene, crossing)->material].medium;
            behind = side_is_front(crossing) ? media_enter(scene, media, medium) : media_leave(scene, media, medium);
            stretch.t_max = shadow->crossing_t;
            ray.origin += stretch.t_max * ray.direction;
            if (ray.t_max < FLT_MAX) ray.t_max = max(ray.t_max - stretch.t_max, 0.0f);
            crossing = 0;
        }
        media = media_along(scene, media, stretch.t_max);
#if GRIDS
        if (!are_homogeneous(scene, media))
            left *= track_transmittance(scene, media, stretch, &tracker);
        else
#endif
            if (media)
            left *= beer(coefficients_at(scene, media, stretch, 0.0f, 0.0f).extinction, stretch.t_max);
        if (is_last) return left;
        if (behind == MEDIA_TOO_DEEP || max_component(left) == 0.0f) break;
        media = behind;
    }
    return splat(0.0f);
}

#endif

// The light of a shadow ray that nothing stopped. `passed` is what its traversal gave.
FN float3 arriving_light(const Scene *scene, ShadowRay *shadow, Hit passed) {
#if VOLUMES
    shadow->crossing = passed.partner, shadow->crossing_t = passed.t;
    return shadow->radiance * shadow_transmittance(scene, shadow);
#else
    return shadow->radiance;
#endif
}
