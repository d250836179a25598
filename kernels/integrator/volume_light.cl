// Direct light in a volume. MIS weighs a light's pdf against the phase function's alone, whether or not a guide has a share.

#if VOLUMES

// Fills in the shadow ray. `weight` is the path's throughput at the point, with the scattering there.
FN void light_in_volume(const Scene *scene, const PathState *path, MediumStack media, LightSampleContext here, float g, float3 weight,
                        LightNumbers numbers, ShadowRay *shadow) {
    LightSample sample = sample_lights(scene, here, numbers.u, numbers.choice);
    if (!(sample.pdf > 0.0f)) return;
    float phase = phase_evaluate(g, dot(path->direction, sample.direction));
    float share = sample.is_delta ? 1.0f : mis_weight(sample.pdf, phase);
    shadow->radiance = weight * sample.radiance * ratio(phase * share, sample.pdf * numbers.pdf);
    if (COMPOSITING) shadow->split = first_split(path->split, SPLIT_DIFFUSE) | sample.group;
    aim_shadow_ray(scene, shadow, path, media, here.point, &sample);
}

// Evenly over the angle that a ray spans as seen from a light (Kulla and Fajardo 2012).
typedef struct {
    // The ray's nearest point to the light, and how far that is from it.
    float t, distance;
    float angle;
    // How often it is used.
    float share;
} Equiangular;

// About a light that `choice` picks. Where much of the medium lies before the light, transmittance matters more than its nearness.
FN Equiangular equiangular_for(const Scene *scene, Ray ray, float somewhere, float extinction, float choice) {
    Equiangular it = {0.0f, 1.0f, 1.0f, 0.0f};
#if LIGHTS
    LightSampleContext context = {ray.origin + somewhere * ray.direction, splat(0.0f), ray.time};
    float pmf = 1.0f;
    uint index = scene->light_params.lights > 0 ? light_tree_sample(scene, context, choice, &pmf) : NONE;
    if (index == NONE) return it;
    float4 ball = light_ball(scene, scene->lights + index);
    float3 to = ball.xyz - ray.origin;
    it.t = dot(to, ray.direction);
    float3 aside = to - it.t * ray.direction;
    it.distance = safe_sqrt(dot(aside, aside) + square(0.5f * ball.w) + 0x1p-36f * dot(to, to));
    it.angle = atan2(it.distance, ratio(square(it.t) + square(it.distance), min(ray.t_max, 1e30f)) - it.t);
    float depth = extinction * min(ray.t_max, max(it.t, 0.0f) + it.distance);
    if (it.angle > 1e-3f && it.distance > 0.0f) it.share = 0.75f * native_exp(-0.5f * depth) * light_tree_pmf(scene, context);
#endif
    return it;
}

// Lights one point of a ray through homogeneous media, wherever the path itself goes on from.
FN void light_along_ray(const Scene *scene, const PathState *path, MediumStack media, Ray ray, const Coefficients *c, SobolPoint point,
                        ShadowRay *shadow) {
    float3 pmf = channel_pmf(path->throughput * c->scattering), reach = beer_integral(c->extinction, ray.t_max);
    // Of each channel's collisions that lie on the ray.
    float3 colliding = select(splat(0.0f), c->extinction * reach, pmf > 0.0f);
    float all = dot(pmf, colliding);
    if (!(all > 0.0f)) return;
    float2 choices = sample_2d(point, 2), pivot = sample_2d(point, 3);
    float u = choices.y, mean_extinction = dot(pmf, c->extinction);
    Equiangular angles = equiangular_for(scene, ray, pivot.y * min(ray.t_max, ratio(2.0f, mean_extinction)), mean_extinction, pivot.x);
    float t;
    if (falls_in_second(&u, 1.0f - angles.share, angles.share)) {
        // By the law of sines, in the triangle of the ray's origin, the light and the point.
        float2 turned = on_circle(u * angles.angle * (0.5f * INV_PI));
        t = ratio((square(angles.t) + square(angles.distance)) * turned.y, max(angles.distance * turned.x + angles.t * turned.y, FLT_MIN));
    } else {
        float own = choose_channel(c->extinction, pmf * colliding, &u);
        // Where the logarithm would lose its digits, its series.
        float reached = u * beer_integral(splat(own), ray.t_max).x, share = own * reached;
        t = share < 0.02f ? reached * (1.0f + share * (0.5f + share * (1.0f / 3.0f))) : ratio(exponential(min(share, BELOW_ONE)), own);
    }
    t = fmin(fmax(t, 0.0f), ray.t_max);
    float3 left = beer(c->extinction, t);
    float pdf = mix(ratio(dot(pmf, c->extinction * left), all),
                    ratio(angles.distance, angles.angle * (square(angles.distance) + square(t - angles.t))), angles.share);
    if (!(pdf > 0.0f)) return;
    LightSampleContext here = {ray.origin + t * ray.direction, splat(0.0f), ray.time};
    LightNumbers numbers = {sample_2d(point, 1), choices.x, 1.0f, 1.0f, 1.0f};
    light_in_volume(scene, path, media, here, c->medium->phase_anisotropy, path->throughput * c->scattering * left * reciprocal(pdf), numbers, shadow);
}

#endif
