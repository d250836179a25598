// In hair, most of the noise is light that has passed through one fibre on its way to the next. It comes from around the
// light's own direction, where the next fibre's lobes seldom send a path. So some paths are sent there: detector directional
// importance sampling (Buras and Mayer 2011), with the vertex's light sample as the detector.

typedef struct {
    // Of the vertex's directions; 0 but on a fibre.
    float share;
    // Those of two logistic distributions: of a direction's sine along the fibre, and of its azimuth.
    float2 center, scale;
} ForwardLobe;

FN ForwardLobe no_forward_lobe(void) { return (ForwardLobe){.share = 0.0f, .scale = 1.0f}; }

#if HAIR

#define FORWARD_SHARE 0.1f
// What refraction adds to the azimuthal scale, over the width of a fibre.
#define FORWARD_SPREAD 0.15f
// For Russian roulette: what a path is worth for each unit of `forward_lobe_pdf`, beside one that goes elsewhere.
#define FORWARD_WORTH 50.0f

FN ForwardLobe forward_lobe_for(const Bsdf *bsdf, const LightSample *light) {
    float3 wi = frame_to_local(bsdf->frame, light->direction);
    float longitudinal = 0.4f * safe_sqrt(bsdf->hair.variance * max(1.0f - wi.x * wi.x, 0.1f));
    // Light that comes from all over is no brighter around one sample of it.
    return (ForwardLobe){FORWARD_SHARE * min(light->pdf, 1.0f), (float2)(wi.x, atan2(wi.y, wi.z)),
                         (float2)(min(longitudinal, 0.5f), min(bsdf->hair.scale + FORWARD_SPREAD, 1.0f))};
}

// Its share times its pdf.
FN float forward_lobe_pdf(const ForwardLobe *lobe, const Bsdf *bsdf, float3 direction) {
    if (lobe->share == 0.0f) return 0.0f;
    float3 wi = frame_to_local(bsdf->frame, direction);
    float turns = (atan2(wi.y, wi.z) - lobe->center.y) * (0.5f * INV_PI);
    float2 away = (float2)(wi.x - lobe->center.x, 2.0f * PI * (turns - rint(turns)));
    float2 fall = native_exp(-native_divide(fabs(away), lobe->scale));
    float2 each = native_divide(fall, lobe->scale * (1.0f + fall) * (1.0f + fall));
    return lobe->share * each.x * each.y;
}

// Whether this sample is in the lobe's share, and then its direction, which is zero past the sphere's ends. If not, `choice` is
// left fit to choose again.
FN bool follows_forward_lobe(const ForwardLobe *lobe, const Bsdf *bsdf, float *choice, float2 u, float3 *direction) {
    if (lobe->share == 0.0f || falls_in_second(choice, lobe->share, 1.0f - lobe->share)) return false;
    float2 away = lobe->scale * native_log(native_divide(max(u, FLT_MIN), 1.0f - u));
    float sine = lobe->center.x + away.x, turns = (lobe->center.y + away.y) * (0.5f * INV_PI);
    float3 wi = (float3)(sine, safe_sqrt(1.0f - sine * sine) * on_circle(turns - floor(turns)).yx);
    *direction = fabs(sine) <= 1.0f && fabs(away.y) <= PI ? frame_to_world(bsdf->frame, wi) : splat(0.0f);
    return true;
}

#else

#define FORWARD_WORTH 0.0f
FN ForwardLobe forward_lobe_for(const Bsdf *bsdf, const LightSample *light) { return no_forward_lobe(); }
FN float forward_lobe_pdf(const ForwardLobe *lobe, const Bsdf *bsdf, float3 direction) { return 0.0f; }
FN bool follows_forward_lobe(const ForwardLobe *lobe, const Bsdf *bsdf, float *choice, float2 u, float3 *direction) { return false; }

#endif
