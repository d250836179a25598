// Path guiding: what has been learned of the light at a vertex, and sampling by it.
//
// A tree over positions and normals finds the vertex's cell. A cell knows how bright and how noisy its light is, and
// has three quadtrees: over directions, over the number that chooses a light, and over the pair that samples the
// environment. Whatever they hold, every path stays possible and is weighed by its true pdf.

// The least chance that a path goes on, or that a light is sampled, since a cell may have missed rare light.
#define LEAST_SURVIVAL 0.3f
// A ray is always traced if its deviation is this share of that of a whole sample.
#define WORTH_A_BOUNCE 0.3f
#define WORTH_A_SHADOW_RAY 0.15f
// A gloss this wide is guided like a diffuse lobe. A narrower one samples itself better.
#define ROUGH_ALPHA 0.25f

// A split's lowest bits are its axis: the position's three, and then the normal's.
FN uint guide_cell(global const float *splits, uint depth, float3 point, float3 normal) {
    uint node = 1;
    for (uint level = 0; level < depth; level++) {
        float split = splits[node];
        uint axis = as_uint(split);
        float3 v = axis & 4 ? normal : point;
        node = 2 * node + ((axis & 2 ? v.z : axis & 1 ? v.y : v.x) > split);
    }
    return node - (1u << depth);
}

typedef struct {
    // If not, the rest changes nothing.
    bool is_known;
    global const ushort4 *quadtrees;
    // The share that it takes of the samples of the rough lobes, and how often those are sampled.
    float share, rough_pmf;
    // For Russian roulette; 0 where the throughput must decide.
    float survival;
    float light_survival;
} Guide;

FN Guide no_guide(const Scene *scene) { return (Guide){.quadtrees = scene->guide_quadtrees, .light_survival = 1.0f}; }

// What a path would bring to its pixel of a white light that lit the vertex evenly.
FN float reflected_throughput(const PathState *path, const Bsdf *bsdf) { return total(path->throughput * bsdf->albedo); }

#if SPECULAR
FN bool has_rough_gloss(const Bsdf *bsdf) { return min(bsdf->gloss.facets.alpha.x, bsdf->gloss.facets.alpha.y) >= ROUGH_ALPHA; }
FN float rough_pmf(const Bsdf *bsdf) { return bsdf->diffuse_pmf + (has_rough_gloss(bsdf) ? bsdf->gloss_pmf : 0.0f); }
#else
FN float rough_pmf(const Bsdf *bsdf) { return 1.0f; }
#endif

// Whether a vertex looks much the same from all directions.
FN bool is_rough(float rough_pmf) { return rough_pmf > 0.5f; }

// Also tells the path, at its first rough vertex, what a sample of its pixel comes to. Roulette goes by the
// deviation that a ray would add to that pixel (Rath et al. 2022, "EARS").
FN Guide guide_for(const Scene *scene, PathState *path, float3 point, float3 normal, float throughput, float rough_pmf) {
    Guide guide = no_guide(scene);
    if (!GUIDING || scene->guide_depth == 0) return guide;
    uint index = guide_cell(scene->guide_splits, scene->guide_depth, point, normal);
    GuideCell cell = scene->guide_cells[index];
    guide.is_known = cell.mean > 0.0f;
    if (!guide.is_known) return guide;
    guide.quadtrees += index * CELL_NODES;
    guide.share = cell.share;
    guide.rough_pmf = rough_pmf;
    bool is_first = path->sample_rms == 0.0f;
    if (is_first && is_rough(rough_pmf)) path->sample_rms = throughput * hypot(cell.direct_rms, cell.indirect_rms);
    if (path->sample_rms > 0.0f) {
        float scale = ratio(throughput, path->sample_rms);
        guide.survival = fmin(fmax(scale * cell.indirect_rms * (1.0f / WORTH_A_BOUNCE), LEAST_SURVIVAL), 1.0f);
        guide.light_survival = fmin(fmax(scale * cell.direct_rms * (1.0f / WORTH_A_SHADOW_RAY), LEAST_SURVIVAL), 1.0f);
        if (is_first) guide.survival = 1.0f;
    }
    return guide;
}

FN Guide guide_at(const Scene *scene, PathState *path, const Surface *s, const Bsdf *bsdf) {
    // A shadow is the ratio of two sums, which is quiet only while both take the same samples.
    if (!GUIDING || s->material->flags & MATERIAL_SHADOW_CATCHER) return no_guide(scene);
    return guide_for(scene, path, s->point, s->normal, reflected_throughput(path, bsdf), rough_pmf(bsdf));
}

FN float guide_pdf(const Guide *guide, float3 direction) {
    float3 point = octahedral_point(direction);
    return quadtree_pdf(guide->quadtrees + DIRECTION_NODES, DIRECTION_LEVELS, bin_of_point(DIRECTION_LEVELS, point.xy)) * point.z;
}

// Whether this sample is in the guide's share, and then its direction. If not, `u` is left fit to sample again.
// The rough lobes are the first in the range of `choice`.
FN bool follows_guide(const Guide *guide, float choice, float2 *u, float3 *direction) {
    if (!GUIDING || choice >= guide->rough_pmf) return false;
    float x = (*u).x, y = (*u).y;
    if (falls_in_second(&x, guide->share, 1.0f - guide->share)) {
        *u = (float2)(x, y);
        return false;
    }
    uint bin = quadtree_sample(guide->quadtrees + DIRECTION_NODES, DIRECTION_LEVELS, &x, &y);
    *direction = unit(octahedral_direction(point_in_bin(DIRECTION_LEVELS, bin, x, y)));
    return true;
}

// `bsdf_evaluate`, with the pdf of `guided_sample`.
FN float4 guided_evaluate(const Scene *scene, const Guide *guide, const Bsdf *bsdf, float3 direction) {
    if (!GUIDING) return bsdf_evaluate(scene, bsdf, direction);
    Bsdf rest = *bsdf;
#if SPECULAR
    rest.diffuse_pmf *= 1.0f - guide->share;
    if (has_rough_gloss(bsdf)) rest.gloss_pmf *= 1.0f - guide->share;
#endif
    float4 f = bsdf_evaluate(scene, &rest, direction);
    if (!SPECULAR) f.w *= 1.0f - guide->share;
    // Where the BSDF takes no light, the path ends.
    if (guide->rough_pmf > 0.0f && f.w > 0.0f) f.w += guide->share * guide->rough_pmf * guide_pdf(guide, direction);
    return f;
}

// `bsdf_sample`, but for the guide's share.
FN BsdfSample guided_sample(const Guide *guide, const Bsdf *bsdf, float2 u, float choice) {
    float3 direction;
    return follows_guide(guide, choice, &u, &direction) ? non_delta_sample(direction) : bsdf_sample(bsdf, u, choice);
}
