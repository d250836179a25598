// What happens to a path at the end of a ray: it gathers light, samples a light, and scatters or ends.

// A path that carries less than this share of the light may end early.
#define ROULETTE 0.2f

typedef struct {
    float3 origin, direction;
    float3 throughput;
    // The sample so far.
    float3 radiance;
    // Where the path last scattered, and the density of its direction; 0 if no light sample could have found it.
    Receiver last;
    float density;
    // Rays so far, and those among them that scattered.
    uint vertex, bounces;
    Sampler sampler;
#if GLASS
    Media media;
#endif
} Path;

// Light that the sample gains if a ray is not stopped.
typedef struct {
    Ray ray;
    float3 light;
} Shadow;

// What a ray met, for the film's layers.
typedef struct {
    // NONE for the sky.
    uint instance;
    float3 point, albedo, normal;
    // A mirror or clear glass, in which the eye sees something else.
    bool clear;
    bool catches_shadows;
} Sight;

FN void path_begin(Path *path, Ray ray, Sampler sampler) {
    path->origin = ray.origin;
    path->direction = ray.direction;
    path->throughput = 1.0f;
    path->radiance = 0.0f;
    path->last.point = path->last.normal = 0.0f;
    path->density = 0.0f;
    path->vertex = path->bounces = 0;
    path->sampler = sampler;
#if GLASS
    path->media = 0;
#endif
}

// Without clear sheets, the ray starts where the path last scattered, and no register need say so again.
FN Receiver last_receiver(const Path *path) {
    Receiver last = {GLASS && CUTOUTS ? path->last.point : path->origin, path->last.normal};
    return last;
}

// What the path would gather if its ray escaped.
FN float3 sky_along(const Scene *scene, const Path *path) {
    float4 sky = light_from_sky(scene, last_receiver(path), path->direction);
    return path->throughput * sky.xyz * (SKY_MAP && path->density > 0.0f ? sample_weight(path->density, sky.w) : 1.0f);
}

FN void gather_emission(const Scene *scene, Path *path, const Surface *s) {
    uint flags = s->material->flags;
    if (!(flags & MATERIAL_EMITS && (s->front || flags & MATERIAL_DOUBLE_SIDED))) return;
    float weight = 1.0f;
    if (path->density > 0.0f) weight = sample_weight(path->density, light_density(scene, last_receiver(path), path->direction, s));
    path->radiance += weight * path->throughput * color_at(scene, s->material->emission, s->uvs);
}

FN void sample_a_light(const Scene *scene, const Path *path, const Surface *s, const Bsdf *bsdf, Receiver here, float2 u,
                       float choice, Shadow *shadow) {
    Arrival arrival = light_sample(scene, here, u, choice);
    if (!(arrival.density > 0.0f)) return;
    float4 f = bsdf_evaluate(bsdf, arrival.direction);
    float weight = arrival.sharp ? 1.0f : sample_weight(arrival.density, f.w);
    shadow->light = path->throughput * f.xyz * arrival.light * ratio(weight, arrival.density);
    bool through = bsdf_crosses(bsdf, arrival.direction);
    Ray ray = {ray_origin(s, arrival.direction, through), arrival.direction, FLT_MAX};
    if (LAMPS && arrival.finite) {
        float3 to = arrival.end - ray.origin;
        ray.reach = root(dot(to, to));
        ray.direction = to * inverse(ray.reach);
#if GLASS
        bool solid = through && s->material->flags & MATERIAL_SOLID;
        shadow->light *= media_transmittance(scene, solid ? media_behind(path->media, s) : path->media, ray.reach);
#endif
    }
    shadow->ray = ray;
}

// Russian roulette: a path that carries little goes on only sometimes, and then carries more.
FN bool survives(const Scene *scene, Path *path, float u) {
    float carried = largest(path->throughput);
#if GLASS
    // What a path loses on its way into a dense medium, it gets back on its way out.
    carried *= square(media_ior(scene, path->media));
#endif
    float chance = min(carried * (1.0f / ROULETTE), 1.0f);
    path->throughput *= inverse(chance);
    return u < chance;
}

// Takes the path on from where its ray ended. False when it has no next ray.
// `shadow->light` is zero unless there is a shadow ray to trace.
FN bool path_advance(const Scene *scene, Path *path, Hit hit, uint max_bounces, Shadow *shadow, Sight *sight) {
    if (hit.primitive == NONE) {
        path->radiance += sky_along(scene, path);
        sight->instance = NONE;
        return false;
    }
    Surface s = surface_at(scene, hit, path->origin, path->direction);
    uint flags = s.material->flags;
    float eta = 1.0f;
#if GLASS
    path->media = media_before(path->media, &s);
    if (path->media) path->throughput *= media_transmittance(scene, path->media, fast_length(s.point - path->origin));
    if (flags & MATERIAL_SOLID) eta = ratio(media_ior(scene, media_behind(path->media, &s)), media_ior(scene, path->media));
#endif
    gather_emission(scene, path, &s);
    Bsdf bsdf = bsdf_at(scene, &s, -path->direction, eta);
    Sight seen = {instance_of(scene, hit), s.point, bsdf.albedo, bsdf.normal, !bsdf_spreads(&bsdf), flags & MATERIAL_CATCHER};
    *sight = seen;
    if (flags & MATERIAL_UNLIT) {
        path->radiance += path->throughput * base_color_at(scene, &s);
        return false;
    }
    bool sheet = GLASS && CUTOUTS && flags & MATERIAL_SHEET;
    bool spent = path->bounces == max_bounces;
    if (spent && !sheet) return false;

    Draw draw = draw_at(scene, path->sampler, ++path->vertex);
    float2 choices = pair(draw, 2);
    Receiver here = {s.point, bsdf_transmits(&bsdf) ? splat(0.0f) : bsdf.normal};
    if ((LAMPS || FAR_LIGHTS) && !spent && bsdf_spreads(&bsdf))
        sample_a_light(scene, path, &s, &bsdf, here, pair(draw, 1), choices.x, shadow);

    Scatter scatter = bsdf_sample(&bsdf, pair(draw, 0), choices.y);
    float density = 0.0f;
    if (!scatter.sharp) {
        float4 f = bsdf_evaluate(&bsdf, scatter.direction);
        if (!(f.w > 0.0f && dot(scatter.direction, scatter.direction) > 0.0f)) return false;
        density = f.w;
        scatter.weight = SPECULAR ? f.xyz * inverse(f.w) : bsdf.diffuse;
    }
    bool through = bsdf_crosses(&bsdf, scatter.direction);
    // Shadow rays go through a clear sheet too, so the path keeps the vertex that they are weighed against.
    if (sheet && through && scatter.sharp) {
        if (path->vertex - path->bounces > MOST_SHEETS) return false;
    } else {
        if (spent) return false;
        path->bounces++;
        path->last = here;
        path->density = density;
        path->direction = unit(scatter.direction);
    }
#if GLASS
    if (through && flags & MATERIAL_SOLID) path->media = media_behind(path->media, &s);
#endif
    path->origin = ray_origin(&s, path->direction, through);
    path->throughput *= scatter.weight;
    return survives(scene, path, pair(draw, 3).x);
}
