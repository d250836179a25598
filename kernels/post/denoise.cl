// The fast denoiser: an edge-avoiding a-trous wavelet filter, steered by variance, after Schied et al. 2017,
// "Spatiotemporal variance-guided filtering". It smooths the light alone, with the albedo divided out.
//
// Between its passes W is the variance of the pixel's luminance.

// The most samples that earlier frames count for, and the samples of its own at which a pixel forgets them.
#define MOST_REMEMBERED 12.0f
#define FORGOTTEN_AT 32.0f

#ifndef D_SIGMA
#define D_SIGMA 4.0f
#endif
#ifndef D_NORMAL
#define D_NORMAL 32.0f
#endif
#ifndef D_DEPTH
#define D_DEPTH 1.0f
#endif

FN float3 albedo_of(global const Layers *layers) { return FOUR(layers, albedo).xyz + 0.02f; }

FN float3 point_at(const View *view, float2 at, float depth, bool parallel) {
    at = (at - 0.5f) * (float2)(2.0f * view->right.w, -2.0f * view->up.w) * (parallel ? 1.0f : depth);
    return view->eye.xyz + at.x * view->right.xyz + at.y * view->up.xyz + depth * view->ahead.xyz;
}

// The light that this surface had in the last frame, and in W its samples; or zeros.
FN float4 recall(global const Memory *past, const Grade *grade, int2 pixel, float4 surface) {
    bool parallel = grade->flags & GRADE_ORTHOGRAPHIC;
    const View *view = &grade->past_view;
    int2 size = (int2)((int)grade->past_size[0], (int)grade->past_size[1]);
    float2 at = (convert_float2(pixel) + 0.5f) / (float2)((float)grade->size[0], (float)grade->size[1]);
    float3 from_eye = point_at(&grade->view, at, surface.w, parallel) - view->eye.xyz;
    float depth = dot(from_eye, view->ahead.xyz);
    at = (float2)(dot(from_eye, view->right.xyz) / view->right.w, -dot(from_eye, view->up.xyz) / view->up.w) / (parallel ? 1.0f : depth);
    if (!(depth > 0.0f && fabs(at.x) < 1.0f && fabs(at.y) < 1.0f)) return (float4)(0.0f);
    at = (0.5f + 0.5f * at) * convert_float2(size) - 0.5f;
    float2 corner = floor(at), f = at - corner;
    float4 sum = 0.0f;
    float weights = 0.0f;
    for (int i = 0; i < 4; i++) {
        Memory then = past[index_of(convert_int2(corner) + (int2)(i & 1, i >> 1), size)];
        bool same = fabs(then.surface.w - depth) < 0.05f * depth && dot(then.surface.xyz, surface.xyz) > 0.8f;
        float weight = same ? (i & 1 ? f.x : 1.0f - f.x) * (i >> 1 ? f.y : 1.0f - f.y) : 0.0f;
        sum += weight * then.light;
        weights += weight;
    }
    return weights > 0.01f ? sum / weights : (float4)(0.0f);
}

// Divides out the albedo, and blends in earlier frames.
STAGE(denoise_begin) {
    if (!inside(HERE, SIZE)) return;
    int i = index_of(HERE, SIZE);
    float4 color = READ(HERE), surface = FOUR(layers + i, normal);
    float3 albedo = albedo_of(layers + i);
    float samples = (float)layers[i].samples;
    float4 light = (float4)(color.xyz / albedo, samples);
    if (grade.flags & GRADE_PAST && surface.w < SKY_DEPTH && samples < FORGOTTEN_AT) {
        float4 then = recall(past, &grade, HERE, surface);
        float remembered = min(then.w, MOST_REMEMBERED) * (1.0f - samples / FORGOTTEN_AT);
        light = (float4)(mix(light.xyz, then.xyz, remembered / max(samples + remembered, 1e-3f)), samples + remembered);
    }
    Memory memory = {light, surface};
    now[i] = memory;
    scratch[i] = color;
    write_imagef(out, HERE, (float4)(light.xyz, color.w / (square(luminance(albedo)) * max(light.w, 1.0f))));
}

// How fast the depth changes from pixel to pixel: the gentler side, since the other may be an edge.
FN float2 depth_slope(global const Memory *now, int2 p, int2 size, float depth) {
    float2 before = (float2)(now[index_of(p - (int2)(1, 0), size)].surface.w, now[index_of(p - (int2)(0, 1), size)].surface.w);
    float2 after = (float2)(now[index_of(p + (int2)(1, 0), size)].surface.w, now[index_of(p + (int2)(0, 1), size)].surface.w);
    return minmag(depth - before, after - depth);
}

// How unlike another surface is to this one, as the negative logarithm of a weight.
FN float unlikeness(float4 own, float4 other, float2 slope, int2 offset) {
    float2 along = slope * convert_float2(offset);
    float3 turn = own.xyz - other.xyz;
    float step = ratio(fabs(other.w - own.w - along.x - along.y), D_DEPTH * (fabs(along.x) + fabs(along.y) + fabs(slope.x) + fabs(slope.y)) + 0.01f * own.w);
    return 0.5f * D_NORMAL * dot(turn, turn) + step;
}

// A few samples say little of their own variance, so the neighbours' spread stands in for it.
STAGE(denoise_variance) {
    if (!inside(HERE, SIZE)) return;
    Memory own = now[index_of(HERE, SIZE)];
    float2 slope = depth_slope(now, HERE, SIZE, own.surface.w);
    float4 sum = 0.0f;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++) {
            int2 p = HERE + (int2)(x, y);
            float4 light = READ(p);
            float weight = native_exp(-unlikeness(own.surface, now[index_of(p, SIZE)].surface, slope, (int2)(x, y)));
            float level = luminance(light.xyz);
            sum += weight * (float4)(level, level * level, light.w, 1.0f);
        }
    sum /= sum.w;
    float spread = max(sum.y - sum.x * sum.x, 0.0f);
    float4 light = READ(HERE);
    bool few = layers[index_of(HERE, SIZE)].samples < 4;
    write_imagef(out, HERE, (float4)(light.xyz, few ? spread : min(spread, 0.5f * (sum.z + light.w))));
}

// One level of the wavelet, with taps 2^step pixels apart.
STAGE(denoise_level) {
    if (!inside(HERE, SIZE)) return;
    float4 own = READ(HERE), surface = now[index_of(HERE, SIZE)].surface, sum = 0.0f;
    float2 slope = depth_slope(now, HERE, SIZE, surface.w);
    float weights = 0.0f;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++) {
            int2 offset = (int2)(x, y) * (1 << grade.step);
            if (!inside(HERE + offset, SIZE)) continue;
            float4 light = READ(HERE + offset);
            float apart = ratio(square(luminance(light.xyz - own.xyz)), D_SIGMA * (own.w + light.w) + 1e-30f);
            float weight = native_exp(-0.45f * (x * x + y * y) - apart - unlikeness(surface, now[index_of(HERE + offset, SIZE)].surface, slope, offset));
            sum += weight * (float4)(light.xyz, weight * light.w);
            weights += weight;
        }
    write_imagef(out, HERE, (float4)(sum.xyz, sum.w / weights) / weights);
}

// Multiplies the albedo back in, and fades to the picture itself as that converges.
STAGE(denoise_end) {
    if (!inside(HERE, SIZE)) return;
    int i = index_of(HERE, SIZE);
    float4 color = scratch[i];
    float strength = saturate(0.25f * log2((float)DENOISE_UNTIL / max(layers[i].samples, 1u)));
    write_imagef(out, HERE, (float4)(mix(color.xyz, READ(HERE).xyz * albedo_of(layers + i), strength), color.w));
}
