// What happens to a path at the end of a ray: it gathers light, samples a light, and scatters or ends.

// A path that carries less than this share of the light may end early.
#define ROULETTE 0.2f

typedef struct {
    float3 origin, direction;
    float3 throughput;
    // The sample so far.
    float3 radiance;
    // Where the path last scattered, and the pdf of its direction; 0 if no light sample could have found it.
    LightSampleContext last;
    float pdf;
    // Rays so far, and those among them that scattered.
    uint vertex, bounces;
    Sampler sampler;
#if GLASS
    MediumStack media;
#endif
} Path;

// Light that the sample gains if a ray is not stopped.
typedef struct {
    Ray ray;
    float3 radiance;
} Shadow;

// What a ray met, for the film's AOVs.
typedef struct {
    // NONE for the environment.
    uint instance;
    float3 point, albedo, normal;
    // A mirror or clear glass, in which the eye sees something else.
    bool clear;
    bool catches_shadows;
} AovSample;

FN void path_begin(Path *path, Ray ray, Sampler sampler) {
    path->origin = ray.origin;
    path->direction = ray.direction;
    path->throughput = 1.0f;
    path->radiance = 0.0f;
    path->last.point = path->last.normal = 0.0f;
    path->pdf = 0.0f;
    path->vertex = path->bounces = 0;
    path->sampler = sampler;
#if GLASS
    path->media = 0;
#endif
}

// Without thin-walled glass, the ray starts where the path last scattered, and no register need say so again.
FN LightSampleContext last_context(const Path *path) {
    LightSampleContext last = {GLASS && CUTOUTS ? path->last.point : path->origin, path->last.normal};
    return last;
}

// What the path would gather if its ray escaped.
FN float3 environment_contribution(const Scene *scene, const Path *path) {
    float4 environment = environment_and_pdf(scene, last_context(path), path->direction);
    return path->throughput * environment.xyz * (ENVIRONMENT_MAP && path->pdf > 0.0f ? mis_weight(path->pdf, environment.w) : 1.0f);
}

FN void add_emission(const Scene *scene, Path *path, const Surface *s) {
    uint flags = s->material->flags;
    if (!(flags & MATERIAL_EMITS && (s->front || flags & MATERIAL_DOUBLE_SIDED))) return;
    float weight = 1.0f;
    if (path->pdf > 0.0f) weight = mis_weight(path->pdf, lights_pdf(scene, last_context(path), path->direction, s));
    path->radiance += weight * path->throughput * color_at(scene, s->material->emission, s->uvs);
}

FN void sample_direct_light(const Scene *scene, const Path *path, const Surface *s, const Bsdf *bsdf, LightSampleContext here, float2 u,
                       float choice, Shadow *shadow) {
    LightSample sample = sample_lights(scene, here, u, choice);
    if (!(sample.pdf > 0.0f)) return;
    float4 f = bsdf_evaluate(bsdf, sample.direction);
    float weight = sample.is_delta ? 1.0f : mis_weight(sample.pdf, f.w);
    shadow->radiance = path->throughput * f.xyz * sample.radiance * ratio(weight, sample.pdf);
    bool through = bsdf_crosses(bsdf, sample.direction);
    Ray ray = {offset_ray_origin(s, sample.direction, through), sample.direction, FLT_MAX};
    if (LIGHTS && sample.finite) {
        float3 to = sample.end - ray.origin;
        ray.t_max = safe_sqrt(dot(to, to));
        ray.direction = to * reciprocal(ray.t_max);
#if GLASS
        bool solid = through && s->material->flags & MATERIAL_BOUNDS_MEDIUM;
        shadow->radiance *= media_transmittance(scene, solid ? media_behind(path->media, s) : path->media, ray.t_max);
#endif
    }
    shadow->ray = ray;
}

// Russian roulette: a path that carries little goes on only sometimes, and then carries more.
FN bool russian_roulette(const Scene *scene, Path *path, float u) {
    float carried = max_component(path->throughput);
#if GLASS
    // What a path loses on its way into a dense medium, it gets back on its way out.
    carried *= square(media_ior(scene, path->media));
#endif
    float survival = min(carried * (1.0f / ROULETTE), 1.0f);
    path->throughput *= reciprocal(survival);
    return u < survival;
}

// Takes the path on from where its ray ended. False when it has no next ray.
// `shadow->radiance` is zero unless there is a shadow ray to trace.
FN bool path_advance(const Scene *scene, Path *path, Hit hit, uint max_bounces, Shadow *shadow, AovSample *aov) {
    if (hit.primitive == NONE) {
        path->radiance += environment_contribution(scene, path);
        aov->instance = NONE;
        return false;
    }
    Surface s = surface_at(scene, hit, path->origin, path->direction);
    uint flags = s.material->flags;
    float eta = 1.0f;
#if GLASS
    path->media = media_before(path->media, &s);
    if (path->media) path->throughput *= media_transmittance(scene, path->media, fast_length(s.point - path->origin));
    if (flags & MATERIAL_BOUNDS_MEDIUM) eta = ratio(media_ior(scene, media_behind(path->media, &s)), media_ior(scene, path->media));
#endif
    add_emission(scene, path, &s);
    Bsdf bsdf = bsdf_at(scene, &s, -path->direction, eta);
    AovSample seen = {instance_of(scene, hit), s.point, bsdf.albedo, bsdf.normal, !bsdf_is_non_delta(&bsdf), flags & MATERIAL_SHADOW_CATCHER};
    *aov = seen;
    if (flags & MATERIAL_UNLIT) {
        path->radiance += path->throughput * base_color_at(scene, &s);
        return false;
    }
    bool thin = GLASS && CUTOUTS && flags & MATERIAL_THIN;
    bool spent = path->bounces == max_bounces;
    if (spent && !thin) return false;

    SobolPoint point = sobol_point(scene, path->sampler, ++path->vertex);
    float2 choices = sample_2d(point, 2);
    LightSampleContext here = {s.point, bsdf_transmits(&bsdf) ? splat(0.0f) : bsdf.normal};
    if ((LIGHTS || INFINITE_LIGHTS) && !spent && bsdf_is_non_delta(&bsdf))
        sample_direct_light(scene, path, &s, &bsdf, here, sample_2d(point, 1), choices.x, shadow);

    BsdfSample sample = bsdf_sample(&bsdf, sample_2d(point, 0), choices.y);
    float pdf = 0.0f;
    if (!sample.is_delta) {
        float4 f = bsdf_evaluate(&bsdf, sample.direction);
        if (!(f.w > 0.0f && dot(sample.direction, sample.direction) > 0.0f)) return false;
        pdf = f.w;
        sample.weight = SPECULAR ? f.xyz * reciprocal(f.w) : bsdf.diffuse;
    }
    bool through = bsdf_crosses(&bsdf, sample.direction);
    // Shadow rays go through a thin-walled glass too, so the path keeps the vertex that they are weighed against.
    if (thin && through && sample.is_delta) {
        if (path->vertex - path->bounces > MOST_THIN_PASSES) return false;
    } else {
        if (spent) return false;
        path->bounces++;
        path->last = here;
        path->pdf = pdf;
        path->direction = unit(sample.direction);
    }
#if GLASS
    if (through && flags & MATERIAL_BOUNDS_MEDIUM) path->media = media_behind(path->media, &s);
#endif
    path->origin = offset_ray_origin(&s, path->direction, through);
    path->throughput *= sample.weight;
    return russian_roulette(scene, path, sample_2d(point, 3).x);
}
