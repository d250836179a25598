// While the camera moves, a path's first light sample is chosen among new ones and those that the last frame chose
// nearby (Bitterli et al. 2020, "Spatiotemporal reservoir resampling"). A sample is a light and the pair that samples it.
// Shadows play no part in the choice. A neighbour is taken to find any light that shines on its place, which is slightly biased.

// Later samples are those of a camera that has stopped.
#define RESAMPLED_SAMPLES 8u
// To MIS, a resampled light sample is worth this many plain ones.
#define RESAMPLED_WORTH 32.0f

// Once the path has counted its vertex.
FN bool resamples(const LaunchParams *params, PixelSample work, const PathState *path) {
    return RESTIR && params->flags & LAUNCH_RESAMPLES && work.sample < RESAMPLED_SAMPLES && path->vertex == 1;
}

// A BSDF's pdf, as MIS sets it against a light's.
FN float pdf_for_mis(bool is_resampled, float pdf) { return is_resampled ? pdf * (1.0f / RESAMPLED_WORTH) : pdf; }

#if RESTIR

#define NEW_CANDIDATES 4u
#define REUSED_CANDIDATES 4u
// In pixels.
#define REUSE_RADIUS 12.0f
// A reused sample counts for no more than this many new ones, so that it is replaced in time.
#define LONGEST_HISTORY 24.0f

// `light` is an index; or, with LIGHT_LEAF, the choice among the infinite lights in 24 bits. The pdf leaves out the choice of an index.
FN LightSample sample_of_candidate(const Scene *scene, float3 from, float time, uint light, uint pair) {
    float2 u = (convert_float2((uint2)(pair & 0xffffu, pair >> 16)) + 0.5f) * 0x1p-16f;
    if (light & LIGHT_LEAF) return sample_infinite_lights(scene, u, to_unit_interval(light << 8));
    return light_sample(scene, scene->lights + light, from, time, u);
}

FN Reservoir new_reservoir(const Surface *s, float count) {
    return (Reservoir){{s->point.x, s->point.y, s->point.z}, as_uint(convert_char4_rte((float4)(127.0f * s->normal, 0.0f))), 0, 0, 0.0f, count};
}

FN float3 reservoir_point(const Reservoir *r) { return (float3)(r->point[0], r->point[1], r->point[2]); }
FN float3 reservoir_normal(const Reservoir *r) { return convert_float3(as_char4(r->normal).xyz) * (1.0f / 127.0f); }

// What the last frame kept at a point's place in it, or for any but neighbour 0 some pixels off. Its count is 0 where that is of another surface.
FN Reservoir last_reservoir(const Scene *scene, const Surface *s, uint key, uint neighbour) {
    global const LastFrame *last = scene->last_frame;
    uint random = hash(key - 1 - neighbour);
    float2 offset = neighbour == 0 ? 0.0f : REUSE_RADIUS * sample_disk((float2)(to_unit_interval(random), to_unit_interval(random << 16)));
    float3 to = s->point - last->view.eye.xyz;
    float depth = dot(to, last->view.ahead.xyz);
    float2 size = (float2)((float)last->size[0], (float)last->size[1]);
    float2 at = (float2)(ratio(dot(to, last->view.right.xyz), last->view.right.w), -ratio(dot(to, last->view.up.xyz), last->view.up.w));
    at = (0.5f + 0.5f * at * (last->is_orthographic ? 1.0f : reciprocal(depth))) * size + offset;
    Reservoir none = {.count = 0.0f};
    if (!(depth > 0.0f && all(at >= 0.0f) && all(at < size))) return none;
    Reservoir kept = scene->last_reservoirs[(uint)at.y * last->size[0] + (uint)at.x];
    bool is_alike = dot(reservoir_normal(&kept), s->normal) > 0.9f && fabs(dot(reservoir_point(&kept) - s->point, s->normal)) < 0.02f * depth;
    return is_alike ? kept : none;
}

// The share of the weight that falls to the pixel that the chosen sample came from: a neighbour, or after those this one.
// Each has its part by what the sample would give it.
FN float source_share(const Scene *scene, const Surface *s, uint key, const Reservoir *chosen, uint neighbour) {
    float all = 0.0f, source = 0.0f;
#pragma unroll 1
    for (uint i = 0; i <= REUSED_CANDIDATES; i++) {
        Reservoir pixel = i < REUSED_CANDIDATES ? last_reservoir(scene, s, key, i) : new_reservoir(s, NEW_CANDIDATES);
        if (!(pixel.count > 0.0f)) continue;
        LightSample sample = sample_of_candidate(scene, reservoir_point(&pixel), 0.0f, chosen->light, chosen->pair);
        float cosine = fmax(fabs(dot(sample.direction, reservoir_normal(&pixel))), 0.01f);
        float value = sample.pdf > 0.0f ? ratio(total(sample.radiance) * cosine, sample.pdf) : 0.0f;
        all += value * pixel.count;
        if (i == neighbour) source = value;
    }
    return all > 0.0f ? ratio(source, all) : 0.0f;
}

// As `sample_lights`. `pdf` becomes how many times likelier than there the sample was.
FN LightSample resample_lights(const Scene *scene, const LaunchParams *params, PixelSample work, const Surface *s, const Bsdf *bsdf,
                               LightSampleContext here, float *pdf) {
    uint key = hash(hash(hash(work.pixel.x + work.pixel.y * 0x10001u) + work.sample) + scene->last_frame->number);
    float near = light_tree_pmf(scene, here), sum = 0.0f, count = 0.0f, target = 0.0f;
    Reservoir chosen = new_reservoir(s, 0.0f);
    uint source = 0;
    LightSample best = no_light_sample();
#pragma unroll 1
    for (uint i = 0; i < NEW_CANDIDATES + REUSED_CANDIDATES; i++) {
        uint random = hash(key + 3 * i), pair = hash(key + 3 * i + 1);
        Reservoir candidate = {.light = LIGHT_LEAF | random >> 8, .pair = pair, .weight = reciprocal(1.0f - near), .count = 1.0f};
        float choice = ((float)i + to_unit_interval(hash(random))) * (1.0f / NEW_CANDIDATES), pmf = near;
        if (i >= NEW_CANDIDATES) {
            candidate = last_reservoir(scene, s, key, i - NEW_CANDIDATES);
        } else if (choice < near || near == 1.0f) {
            candidate.light = light_tree_sample(scene, here, remap(choice, 0.0f, near), &pmf);
            candidate.weight = candidate.light == NONE ? 0.0f : reciprocal(pmf);
        }
        count += candidate.count;
        if (!(candidate.count > 0.0f && candidate.weight > 0.0f)) continue;
        LightSample sample = sample_of_candidate(scene, here.point, here.time, candidate.light, candidate.pair);
        if (!(sample.pdf > 0.0f)) continue;
        float4 f = bsdf_evaluate(scene, bsdf, sample.direction);
        // What MIS will leave of it, but for the choice within the tree.
        float share = sample.is_delta ? 1.0f : mis_weight(sample.pdf * (candidate.light & LIGHT_LEAF ? 1.0f - near : near), pdf_for_mis(true, f.w));
        float value = ratio(share * total(f.xyz * sample.radiance), sample.pdf);
        float weight = value * candidate.weight * candidate.count;
        if (!(weight > 0.0f && weight < FLT_MAX)) continue;
        sum += weight;
        if (to_unit_interval(hash(key + 3 * i + 2)) * sum > weight) continue;
        chosen.light = candidate.light, chosen.pair = candidate.pair;
        best = sample, target = value, source = min(i - NEW_CANDIDATES, REUSED_CANDIDATES);
    }
    if (sum > 0.0f) chosen.weight = ratio(sum, target) * source_share(scene, s, key, &chosen, source);
    chosen.count = min(count, LONGEST_HISTORY);
    if (work.sample == 0) scene->reservoirs[work.pixel.y * params->size[0] + work.pixel.x] = chosen;
    if (!(chosen.weight > 0.0f)) return no_light_sample();
    float pmf = chosen.light & LIGHT_LEAF ? 1.0f - near : near * light_tree_leaf_pmf(scene, here, scene->lights + chosen.light);
    best.pdf *= pmf;
    *pdf = reciprocal(chosen.weight * pmf);
    return best;
}

#endif
