// The stage of a ray through a volume: the path scatters on the way, or is handed on to the stage of the ray's end.

#if VOLUMES

// A phase function that is no narrower than this is guided.
#define WIDE_PHASE 0.5f
// So many steps of tracking count as one pass through a thin wall, which bounds them for a whole path.
#define STEPS_A_PASS 64u

// Where a path scatters: `t` is the ray's `t_max` if it does not.
typedef struct {
    float t;
    // The share of the extinction there that is scattering.
    float3 albedo;
    global const Material *medium;
} Collision;

// Each of these two gathers emission, and puts its weight on the throughput.
FN Collision collide_in_homogeneous(PathState *path, Ray ray, const Coefficients *c, float u) {
    if (total(c->emission) > 0.0f) {
        note_emitter(path, c->medium);
        path->radiance += path->throughput * c->emission * min(beer_integral(c->extinction, ray.t_max), 1e15f);
    }
    // A channel that only absorbs is attenuated without noise.
    float3 sampled = select(splat(0.0f), c->extinction, c->scattering > 0.0f), pmf = channel_pmf(path->throughput);
    float t = min(sample_free_flight(sampled, pmf, u), ray.t_max);
    bool collides = t < ray.t_max;
    path->throughput *= free_flight_weight(sampled, pmf, t, collides) * (collides ? sampled : beer(c->extinction - sampled, t));
    return (Collision){t, native_divide(c->scattering, max(c->extinction, FLT_MIN)), c->medium};
}

#if GRIDS
// Spectral tracking (Kutz et al. 2017): a collision is real as often as it is for the channels that the path still carries.
FN Collision collide_in_grids(const Scene *scene, PathState *path, MediumStack media, Ray ray, Tracker *tracker, float2 u) {
    for (float depth = exponential(u.x), real = u.y; next_collision(scene, tracker, media, ray, true, depth);
         depth = exponential(next_random(tracker)), real = next_random(tracker)) {
        Coefficients c = coefficients_at(scene, media, ray, tracker->t, next_random(tracker));
        float3 share = min(c.extinction * reciprocal(tracker->majorant), 1.0f), pmf = channel_pmf(path->throughput);
        if (total(c.emission) > 0.0f) note_emitter(path, c.medium);
        path->radiance += path->throughput * c.emission * reciprocal(tracker->majorant);
        float chance = dot(pmf, share), null = dot(pmf, 1.0f - share);
        if (real < chance || null == 0.0f) {
            path->throughput *= share * reciprocal(chance);
            return (Collision){tracker->t, native_divide(c.scattering, max(c.extinction, FLT_MIN)), c.medium};
        }
        path->throughput *= (1.0f - share) * reciprocal(null);
    }
    return (Collision){.t = ray.t_max};
}
#endif

SHADE(volume) {
    Ray ray = {path->origin, path->direction, hit.primitive == NONE ? FLT_MAX : hit.t - hit.tie, path->time};
    MediumStack media = media_along(scene, path->media, ray.t_max);
    if (!media) return stage_at_end(scene, hit);
    // The surface at the ray's end draws the numbers of this same vertex.
    Sampler sampler = sampler_of(path, work.sample);
    sampler.key += 0x3c6ef372u;
    const SobolPoint flight = sobol_point(scene, sampler, 2 * path->vertex + 1), turn = sobol_point(scene, sampler, 2 * path->vertex + 2);
    const float2 u = sample_2d(flight, 0);
    const bool spent = path->bounces == params->max_bounces, has_lights = (LIGHTS || INFINITE_LIGHTS) && !spent;
    bool is_lit_along = false;
    Collision collision;
#if GRIDS
    if (!are_homogeneous(scene, media)) {
        Tracker tracker = {.random = hash(key_for_rays(path))};
        collision = collide_in_grids(scene, path, media, ray, &tracker, u);
        path->vertex += tracker.steps / STEPS_A_PASS;
        if (tracker.steps >= MOST_TRACKING_STEPS || has_passed_too_many(path)) return cut_short(counters + COUNT_TOO_DENSE);
    } else
#endif
    {
        Coefficients c = coefficients_at(scene, media, ray, 0.0f, u.y);
        // Training credits each vertex with its own light.
        is_lit_along = has_lights && !is_training(params);
        if (is_lit_along && total(c.scattering) > 0.0f) light_along_ray(scene, path, media, ray, &c, flight, shadow);
        collision = collide_in_homogeneous(path, ray, &c, u.x);
    }
    if (collision.t >= ray.t_max) return stage_at_end(scene, hit);

    // Rounding must not carry the point through the surface ahead.
    float t = max(min(collision.t, ray.t_max - 32.0f * ROUNDING * (ray.t_max + max_component(fabs(ray.origin)))), 0.0f);
    LightSampleContext here = {ray.origin + t * ray.direction, splat(0.0f), ray.time};
    *aov = aov_sample(collision.medium->instance, here.point, collision.albedo, -ray.direction);
    if (spent) return STAGE_DONE;
    path->vertex++;
    const float g = collision.medium->phase_anisotropy, is_wide = fabs(g) <= WIDE_PHASE;
    const float2 choices = sample_2d(turn, 2);
    path->throughput *= collision.albedo;
    Guide guide = guide_for(scene, path, here.point, here.normal, total(path->throughput), is_wide);
    if (is_training(params)) record_vertex(record, here.point, here.normal, total(path->throughput), is_wide > 0.0f);
    if (has_lights && !is_lit_along) {
        LightNumbers numbers = guided_light_numbers(scene, &guide, here, sample_2d(turn, 1), choices.x);
        if (is_training(params)) record_light_numbers(record, scene, here, numbers);
        if (numbers.pdf > 0.0f) light_in_volume(scene, path, media, here, g, path->throughput, numbers, shadow);
    }

    float2 v = sample_2d(turn, 0);
    float3 direction;
    if (!follows_guide(&guide, choices.y, &v, &direction)) direction = unit(phase_sample(g, ray.direction, v));
    float phase = phase_evaluate(g, dot(ray.direction, direction)), pdf = phase;
    if (GUIDING && guide.rough_pmf > 0.0f) pdf = mix(phase, guide_pdf(&guide, direction), guide.share);
    if (is_training(params) && is_wide > 0.0f) record_direction(record, direction, pdf);
    if (GUIDING) path->throughput *= ratio(phase, pdf);
    path->origin = path->last_point = here.point;
    path->last_normal = here.normal;
    path->direction = direction;
    path->media = media;
    path->pdf = phase;
    path->bounces++;
    note_scattering(path, SPLIT_DIFFUSE);
    return russian_roulette(scene, &guide, path, 1.0f, sample_2d(turn, 3).x) ? STAGE_INTERSECT : STAGE_DONE;
}

#endif
