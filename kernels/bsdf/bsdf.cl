// A material at one point, seen from one direction: a sum of lobes, with the same three calls as each.

typedef struct {
    // Towards the viewer.
    float3 view;
    // The diffuse lobe's normal, and what it reflects.
    float3 normal, diffuse;
    // Roughly what the whole surface reflects and lets through.
    float3 albedo;
#if SPECULAR
    // For gloss, glass and sheen. `wo` is the view in these axes.
    Axes axes;
    float3 wo;
    Gloss gloss;
    // How often each lobe is sampled.
    float diffuse_share, gloss_share;
#endif
#if GLASS
    Glass glass;
    float glass_share;
#endif
#if COATS
    Sheen sheen;
    Gloss coat;
    float3 coat_normal;
    float sheen_share, coat_share;
#endif
} Bsdf;

FN bool bsdf_transmits(const Bsdf *b) {
#if GLASS
    return b->glass_share > 0.0f;
#else
    return false;
#endif
}

// Whether light along `direction` comes through the surface.
FN bool bsdf_crosses(const Bsdf *b, float3 direction) {
#if GLASS
    return b->glass_share > 0.0f && dot(direction, b->axes.z) < 0.0f;
#else
    return false;
#endif
}

// Whether any lobe is more than a mirror, so that sampling a light can find something.
FN bool bsdf_spreads(const Bsdf *b) {
#if COATS
    if (b->sheen_share > 0.0f || (b->coat_share > 0.0f && b->coat.alpha.x > 0.0f)) return true;
#endif
#if SPECULAR
    return b->diffuse_share > 0.0f || b->gloss.alpha.x > 0.0f;
#else
    return true;
#endif
}

#if GLASS
// What goes straight through a smooth sheet.
FN float3 bsdf_passing(const Bsdf *b) {
    if (!(b->glass_share > 0.0f && b->glass.thin && b->glass.alpha.x == 0.0f)) return splat(0.0f);
    return (1.0f - largest(glass_reflectance(&b->glass, b->wo.z))) * glass_transmittance(&b->glass);
}
#endif

// The BSDF times the cosine, and in W the density of `bsdf_sample`. They share most of their work.
FN float4 bsdf_evaluate(const Bsdf *b, float3 direction) {
    float3 up = (float3)(0.0f, 0.0f, dot(direction, b->normal));
    float4 sum = (float4)(diffuse_evaluate(b->diffuse, up), diffuse_density(up));
#if SPECULAR
    sum.w *= b->diffuse_share;
    float3 wi = into(b->axes, direction);
    if (b->gloss_share > 0.0f)
        sum += (float4)(gloss_evaluate(&b->gloss, b->wo, wi), b->gloss_share * gloss_density(&b->gloss, b->wo, wi));
#endif
#if GLASS
    if (b->glass_share > 0.0f)
        sum += (float4)(glass_evaluate(&b->glass, b->wo, wi), b->glass_share * glass_density(&b->glass, b->wo, wi));
#endif
#if COATS
    if (b->sheen_share > 0.0f) sum += (float4)(sheen_evaluate(&b->sheen, b->wo, wi), b->sheen_share * sheen_density(wi));
    if (b->coat_share > 0.0f && !bsdf_crosses(b, direction)) {
        Axes axes = axes_about(b->coat_normal);
        float3 wo = into(axes, b->view);
        wi = into(axes, direction);
        sum += (float4)(gloss_evaluate(&b->coat, wo, wi), b->coat_share * gloss_density(&b->coat, wo, wi));
    }
#endif
    return sum;
}

// Whether `choice` falls in the next `share` of its range. If not, that share is taken off it.
FN bool falls_in(float *choice, float share) {
    if (*choice < share) return true;
    *choice -= share;
    return false;
}

// A direction in the world. `choice` picks the lobe.
FN Scatter bsdf_sample(const Bsdf *b, float2 u, float choice) {
#if SPECULAR
    Axes axes = b->axes;
    Scatter scatter = spread_to(splat(0.0f));
    float share = 1.0f;
    bool coated = false;
    if (falls_in(&choice, b->diffuse_share)) {
        axes = axes_about(b->normal);
        scatter = diffuse_sample(u);
    } else if (falls_in(&choice, share = b->gloss_share)) {
        scatter = gloss_sample(&b->gloss, b->wo, u);
#if GLASS
    } else if (falls_in(&choice, share = b->glass_share)) {
        scatter = glass_sample(&b->glass, b->wo, u, reuse(choice, 0.0f, share));
#endif
#if COATS
    } else if (falls_in(&choice, b->sheen_share)) {
        scatter = sheen_sample(u);
    } else if (falls_in(&choice, share = b->coat_share)) {
        axes = axes_about(b->coat_normal);
        scatter = gloss_sample(&b->coat, into(axes, b->view), u);
        coated = true;
#endif
    }
    scatter.direction = out_of(axes, scatter.direction);
    if (coated && bsdf_crosses(b, scatter.direction)) return spread_to(splat(0.0f));
    if (scatter.sharp) scatter.weight *= inverse(share);
    return scatter;
#else
    return spread_to(out_of(axes_about(b->normal), diffuse_sample(u).direction));
#endif
}
