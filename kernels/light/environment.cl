// The environment: a constant, or a map that is sampled in proportion to its bilinear blend.
//
// A texel's W is its pdf over the map's unit square. A patch is the space between four texels'
// centres; the first and last rows of patches hang half over the poles.

#if ENVIRONMENT_MAP

typedef struct {
    float4 top_left, top_right, bottom_left, bottom_right;
} Patch;

FN Patch environment_patch(const Scene *scene, uint column, uint row) {
    uint width = scene->light_params.environment_size[0], height = scene->light_params.environment_size[1];
    uint left = (column == 0 ? width : column) - 1;
    global const float4 *top = scene->environment_texels + (max(row, 1u) - 1) * width;
    global const float4 *bottom = scene->environment_texels + min(row, height - 1) * width;
    Patch patch = {top[left], top[column], bottom[left], bottom[column]};
    return patch;
}

// Radiance, and in W the pdf for each unit of solid angle. `sine` is that of the angle from +Y.
FN float4 within_patch(const Scene *scene, Patch p, float2 f, float sine) {
    float4 texel = mix(mix(p.top_left, p.top_right, f.x), mix(p.bottom_left, p.bottom_right, f.x), f.y);
    return texel * (float4)(scene->light_params.environment_color.xyz, reciprocal(2.0f * PI * PI * max(sine, 1e-6f)));
}

FN float2 environment_size(const Scene *scene) {
    return (float2)((float)scene->light_params.environment_size[0], (float)scene->light_params.environment_size[1]);
}

// The axes of the space in which the map is upright.
FN Frame environment_frame(const Scene *scene) {
    Frame frame = {scene->light_params.environment_tilt[0].xyz, scene->light_params.environment_tilt[1].xyz,
                   scene->light_params.environment_tilt[2].xyz};
    return frame;
}

// Inverts a distribution of `count` steps, and leaves in `u` where in its step it fell.
// The entries' guides (Chen and Asau 1974) mostly make the search needless.
FN uint invert_cdf(global const CdfEntry *cdf, uint count, float *u) {
    uint bucket = min((uint)(*u * count), count - 1);
    uint low = cdf[bucket].guide, high = cdf[bucket + 1].guide;
    while (low < high) {
        uint middle = (low + high + 1) / 2;
        if (cdf[middle].below <= *u)
            low = middle;
        else
            high = middle - 1;
    }
    *u = max(remap(*u, cdf[low].below, max(cdf[low + 1].below - cdf[low].below, FLT_MIN)), 0.0f);
    return low;
}

FN LightSample environment_sample(const Scene *scene, float2 u) {
    uint width = scene->light_params.environment_size[0], rows = scene->light_params.environment_size[1] + 1;
    float x = u.x, y = u.y;
    uint row = invert_cdf(scene->environment_cdf, rows, &y);
    uint column = invert_cdf(scene->environment_cdf + rows + 1 + row * (width + 1), width, &x);
    Patch p = environment_patch(scene, column, row);
    y = sample_linear(y, p.top_left.w + p.top_right.w, p.bottom_left.w + p.bottom_right.w);
    x = sample_linear(x, mix(p.top_left.w, p.bottom_left.w, y), mix(p.top_right.w, p.bottom_right.w, y));
    float2 uv = ((float2)((float)column + x, (float)row + y) - 0.5f) * native_recip(environment_size(scene));
    float2 polar = on_circle(0.5f * uv.y);
    float2 around = polar.y * on_circle(uv.x + 0.5f - scene->light_params.environment_rotation);
    float4 value = within_patch(scene, p, (float2)(x, y), polar.y);
    LightSample sample = {unit((float3)(around.x, polar.x, around.y)), splat(0.0f), false, value.xyz,
                          polar.y > 0.0f ? value.w : 0.0f, false, 0};
    if (TILTED_ENVIRONMENT) sample.direction = frame_to_world(environment_frame(scene), sample.direction);
    return sample;
}

#endif

// Radiance from a direction, and in W the pdf with which `environment_sample` picks it.
FN float4 environment_evaluate(const Scene *scene, float3 direction) {
#if ENVIRONMENT_MAP
    // A program with every feature also runs scenes without a map.
    if (scene->light_params.environment_size[0] > 0) {
        if (TILTED_ENVIRONMENT) direction = frame_to_local(environment_frame(scene), direction);
        float2 uv = sphere_uv(direction);
        uv.x += scene->light_params.environment_rotation;
        uv.x -= floor(uv.x);
        float2 at = fmin(fmax(uv, 0.0f), 1.0f) * environment_size(scene) + 0.5f;
        uint2 i = convert_uint2(at);
        Patch patch = environment_patch(scene, i.x == scene->light_params.environment_size[0] ? 0 : i.x, i.y);
        return within_patch(scene, patch, at - convert_float2(i), safe_sqrt(square(direction.x) + square(direction.z)));
    }
#endif
    return (float4)(scene->light_params.environment_color.xyz, 0.0f);
}
