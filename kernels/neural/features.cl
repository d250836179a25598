// What the network is shown. The light is taken relative to its surroundings, so exposure makes no difference.

#define CELL ((int)NEURAL_CELL)
// A pixel that is this many times brighter than its surroundings is left as it is.
#define OUTLIER 1e6f

// Unlike `clamp`, these leave no NaN.
FN float3 within(float3 v, float3 low, float3 high) { return fmin(fmax(v, low), high); }
FN float3 light_in(float4 pixel) { return all(isfinite(pixel.xyz)) ? within(pixel.xyz, splat(0.0f), splat(1e30f)) : splat(0.0f); }
FN float3 direct_in(global const Aovs *aovs, float3 color) { return within(direct_light(aovs), splat(0.0f), color); }
FN float3 albedo_in(global const Aovs *aovs) { return within(FOUR(aovs, albedo).xyz, splat(0.0f), splat(1.0f)); }
FN float log_depth_in(global const Aovs *aovs) { return log(fmin(fmax(aovs->depth, 1e-30f), MISS_DEPTH)); }

FN int2 cells_in(int2 size) { return (size + (CELL - 1)) / CELL; }

// For each cell, the sum of the logarithms of the luminances that are not 0, and their number.
kernel void sum_cells(PICTURE_PARAMETERS) {
    if (!inside(HERE, cells_in(size))) return;
    const int2 first = HERE * CELL, end = min(first + CELL, size);
    float2 sum = 0.0f;
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++) {
            const float level = luminance(light_in(READ((int2)(x, y))));
            if (level > 1e-30f) sum += (float2)(native_log(level), 1.0f);
        }
    cells[place(0, HERE, cells_in(size))] = sum;
}

// One of the four cells that a pixel lies between, and its bilinear weight.
FN float weight_of_cell(int2 p, int2 size, int which, int2 *cell) {
    const float2 at = (convert_float2(p) + 0.5f) / CELL - 0.5f, corner = floor(at), f = at - corner;
    *cell = clamp(convert_int2(corner) + (int2)(which & 1, which >> 1), (int2)(0), cells_in(size) - 1);
    return (which & 1 ? f.x : 1.0f - f.x) * (which >> 1 ? f.y : 1.0f - f.y);
}

// The geometric mean of the light near a pixel.
FN float scale_at(global const float2 *cells, int2 p, int2 size) {
    float2 sum = 0.0f;
    for (int i = 0; i < 4; i++) {
        int2 cell;
        const float weight = weight_of_cell(p, size, i, &cell);
        sum += weight * cells[place(0, cell, cells_in(size))];
    }
    return native_exp(sum.x / max(sum.y, 1e-6f));
}

// What a pixel's light is multiplied by, or 0 for an outlier.
FN float inverse_scale(global const float2 *cells, int2 p, int2 size, float3 color) {
    const float scale = scale_at(cells, p, size);
    return luminance(color) < OUTLIER * scale ? 1.0f / scale : 0.0f;
}

// It waits in a plane that the features leave free.
#define LOG_LUMINANCE 4

kernel void write_log_luminance(PICTURE_PARAMETERS) {
    if (!inside(HERE, size)) return;
    const float3 color = light_in(READ(HERE));
    const float factor = inverse_scale(cells, HERE, size, color);
    tensor[place(LOG_LUMINANCE, HERE, size)] = (float4)(native_log(factor * luminance(color) + 0.05f), factor, 0.0f, 0.0f);
}

FN float inverse_sinh(float x) { return copysign(native_log(fabs(x) + sqrt(x * x + 1.0f)), x); }

kernel void write_features(PICTURE_PARAMETERS) {
    if (!inside(HERE, size)) return;
    global const Aovs *own = aovs + place(0, HERE, size);
    const float4 pixel = READ(HERE), level = tensor[place(LOG_LUMINANCE, HERE, size)];
    const float3 color = level.y * light_in(pixel), direct = level.y * direct_in(own, light_in(pixel));
    float around = 0.0f;
    for (int i = 0; i < 9; i++) around += tensor[place(LOG_LUMINANCE, (int2)(0), size) + index_of(HERE + (int2)(i % 3 - 1, i / 3 - 1), size)].x;
    const float samples = (float)max(own->samples, 1u), error = fmin(fmax(level.y * sqrt(pixel.w / samples), 0.0f), OUTLIER);
    const float2 beside = (float2)(log_depth_in(aovs + index_of(HERE + (int2)(1, 0), size)),
                                   log_depth_in(aovs + index_of(HERE + (int2)(0, 1), size)));
    const float2 slopes = 100.0f * clamp(beside - log_depth_in(own), -1.0f, 1.0f);
    const float3 albedo = 2.0f * sqrt(albedo_in(own)) - 1.0f, normal = within(FOUR(own, normal).xyz, splat(-1.0f), splat(1.0f));
    store_activation(tensor, 0, HERE, size, 0.6f * native_log((float4)(color, luminance(direct)) + 0.05f));
    store_activation(tensor, 1, HERE, size,
                     (float4)(0.6f * native_log(max(luminance(color - direct), 0.0f) + 0.05f), 0.4f * inverse_sinh(20.0f * (level.x - around / 9.0f)),
                              0.4f * native_log(error + 0.005f) + 0.8f, 0.5f * native_log(min(samples, 256.0f)) - 1.0f));
    store_activation(tensor, 2, HERE, size, (float4)(albedo, normal.x));
    store_activation(tensor, 3, HERE, size, (float4)(normal.yz, 0.2f * inverse_sinh(slopes.x), 0.2f * inverse_sinh(slopes.y)));
}
