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
    Frame frame;
    float3 wo;
    Gloss gloss;
    // How often each lobe is sampled.
    float diffuse_pmf, gloss_pmf;
#endif
#if OREN_NAYAR
    float2 oren_nayar;
#endif
#if CYCLES_LOBES
    // The normal without its map, and the squared roughness of the bumps that shadow the diffuse lobe; or 0.
    float3 smooth_normal;
    float bumps;
#endif
#if COATED_DIFFUSE
    Layer layer;
#endif
#if DIFFUSE_TRANSMISSION
    // What a diffuse lobe on the far side lets through.
    float3 translucent;
    float translucent_pmf;
#endif
#if GLASS
    Glass glass;
    float glass_pmf;
#endif
#if COATS
    Sheen sheen;
    Gloss coat;
    float3 coat_normal;
    float sheen_pmf, coat_pmf;
#endif
#if SUBSURFACE
    // The share of the light that goes under the surface.
    float subsurface, subsurface_pmf;
#endif
#if HAIR
    // A fibre has no other lobe.
    bool is_hair;
    Hair hair;
#endif
} Bsdf;

FN bool bsdf_transmits(const Bsdf *b) {
#if HAIR
    if (b->is_hair) return true;
#endif
#if DIFFUSE_TRANSMISSION
    if (b->translucent_pmf > 0.0f) return true;
#endif
#if GLASS
    return b->glass_pmf > 0.0f;
#else
    return false;
#endif
}

// Whether light along `direction` comes through the surface.
FN bool bsdf_crosses(const Bsdf *b, float3 direction) {
#if SPECULAR
    return bsdf_transmits(b) && dot(direction, b->frame.z) < 0.0f;
#else
    return false;
#endif
}

// Whether any lobe is more than a mirror, so that sampling a light can find something.
FN bool bsdf_is_non_delta(const Bsdf *b) {
#if HAIR
    if (b->is_hair) return true;
#endif
#if COATS
    if (b->sheen_pmf > 0.0f || (b->coat_pmf > 0.0f && !is_smooth(b->coat.facets))) return true;
#endif
#if DIFFUSE_TRANSMISSION
    if (b->translucent_pmf > 0.0f) return true;
#endif
#if SPECULAR
    return b->diffuse_pmf > 0.0f || !is_smooth(b->gloss.facets);
#else
    return true;
#endif
}

// A mirror or clear glass, in which the eye sees something else.
FN bool bsdf_is_clear(const Bsdf *b) {
#if SUBSURFACE
    if (b->subsurface_pmf > 0.0f) return false;
#endif
    return !bsdf_is_non_delta(b);
}

#if THIN_GLASS
// What goes straight through smooth, thin-walled glass.
FN float3 bsdf_thin_transmittance(const Bsdf *b) {
    if (!(b->glass_pmf > 0.0f && b->glass.thin && is_smooth(b->glass.facets))) return splat(0.0f);
    return (1.0f - max_component(glass_reflectance(&b->glass, b->wo.z))) * glass_transmittance(&b->glass);
}
#endif

// The BSDF times the cosine, and in W the pdf of `bsdf_sample`. They share most of their work.
FN float4 bsdf_evaluate(const Scene *scene, const Bsdf *b, float3 direction) {
#if HAIR
    if (b->is_hair) return hair_evaluate(&b->hair, frame_to_local(b->frame, direction));
#endif
    float3 up = (float3)(0.0f, 0.0f, dot(direction, b->normal));
    float4 sum = (float4)(diffuse_evaluate(b->diffuse, up), diffuse_pdf(up));
#if OREN_NAYAR
    sum.xyz *= oren_nayar(b->oren_nayar, dot(b->view, b->normal), up.z, dot(b->view, direction));
#endif
#if CYCLES_LOBES
    // Conty Estevez et al. 2019, "A microfacet-based shadowing function to solve the bump terminator problem".
    if (b->bumps > 0.0f) {
        float cosine = max(dot(direction, b->smooth_normal), 0.0f);
        sum.xyz *= ratio(2.0f * cosine, cosine + safe_sqrt(mix(cosine * cosine, 1.0f, b->bumps)));
    }
#endif
#if COATED_DIFFUSE
    if (b->layer.slice != NONE && up.z > 0.0f) sum.xyz *= layer_shares(scene, &b->layer, up.z).x;
#endif
#if SPECULAR
    sum.w *= b->diffuse_pmf;
    float3 wi = frame_to_local(b->frame, direction);
    if (b->gloss_pmf > 0.0f)
        sum += (float4)(gloss_evaluate(&b->gloss, b->wo, wi), b->gloss_pmf * gloss_pdf(&b->gloss, b->wo, wi));
#endif
#if DIFFUSE_TRANSMISSION
    sum += (float4)(diffuse_evaluate(b->translucent, -up), b->translucent_pmf * diffuse_pdf(-up));
#endif
#if DISPERSION
    if (b->glass_pmf > 0.0f && disperses(&b->glass))
        sum += dispersive_evaluate(&b->glass, b->wo, wi) * (float4)(splat(1.0f), b->glass_pmf);
    else
#endif
#if GLASS
    if (b->glass_pmf > 0.0f)
        sum += (float4)(glass_evaluate(&b->glass, b->wo, wi), b->glass_pmf * glass_pdf(&b->glass, b->wo, wi));
#endif
#if COATS
    if (b->sheen_pmf > 0.0f) sum += (float4)(sheen_evaluate(&b->sheen, b->wo, wi), b->sheen_pmf * sheen_pdf(wi));
    if (b->coat_pmf > 0.0f && !bsdf_crosses(b, direction)) {
        Frame frame = frame_from_normal(b->coat_normal);
        float3 wo = frame_to_local(frame, b->view);
        wi = frame_to_local(frame, direction);
        sum += (float4)(gloss_evaluate(&b->coat, wo, wi), b->coat_pmf * gloss_pdf(&b->coat, wo, wi));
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
FN BsdfSample bsdf_sample(const Bsdf *b, float2 u, float choice) {
#if HAIR
    if (b->is_hair) return non_delta_sample(frame_to_world(b->frame, hair_sample(&b->hair, u, choice)));
#endif
#if SPECULAR
    Frame frame = b->frame;
    BsdfSample sample = non_delta_sample(splat(0.0f));
    float share = 1.0f;
    bool coated = false;
    if (falls_in(&choice, b->diffuse_pmf)) {
        frame = frame_from_normal(b->normal);
        sample = diffuse_sample(u);
    } else if (falls_in(&choice, share = b->gloss_pmf)) {
        sample = gloss_sample(&b->gloss, b->wo, u);
#if DIFFUSE_TRANSMISSION
    } else if (falls_in(&choice, b->translucent_pmf)) {
        sample = non_delta_sample(-diffuse_sample(u).direction);
#endif
#if GLASS
    } else if (falls_in(&choice, share = b->glass_pmf)) {
#if DISPERSION
        if (disperses(&b->glass))
            sample = dispersive_sample(&b->glass, b->wo, u, remap(choice, 0.0f, share));
        else
#endif
            sample = glass_sample(&b->glass, b->wo, u, remap(choice, 0.0f, share));
#endif
#if SUBSURFACE
    } else if (falls_in(&choice, share = b->subsurface_pmf)) {
        sample = delta_sample(splat(0.0f), splat(b->subsurface));
        sample.is_subsurface = true;
#endif
#if COATS
    } else if (falls_in(&choice, b->sheen_pmf)) {
        sample = sheen_sample(u);
    } else if (falls_in(&choice, share = b->coat_pmf)) {
        frame = frame_from_normal(b->coat_normal);
        sample = gloss_sample(&b->coat, frame_to_local(frame, b->view), u);
        coated = true;
#endif
    }
    sample.direction = frame_to_world(frame, sample.direction);
    if (coated && bsdf_crosses(b, sample.direction)) return non_delta_sample(splat(0.0f));
    if (sample.is_delta) sample.weight *= reciprocal(share);
    return sample;
#else
    return non_delta_sample(frame_to_world(frame_from_normal(b->normal), diffuse_sample(u).direction));
#endif
}
