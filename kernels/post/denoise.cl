// The fast denoiser: an edge-avoiding a-trous wavelet filter, steered by variance, after Schied et al. 2017,
// "Spatiotemporal variance-guided filtering". It smooths direct and indirect light apart, with the albedo divided out.
//
// Between its passes W is the variance of the pixel's luminance.

// The most samples that earlier frames count for, and the samples of its own at which a pixel forgets them.
#define MOST_REMEMBERED 12.0f
#define FORGOTTEN_AT 32.0f

// The planes of a frame's memory: normal and depth; albedo and samples; each part of the light, and its variance; the result so far.
#define SURFACES(memory, size) (memory)
#define ALBEDOS(memory, size) ((memory) + (size).x * (size).y)
#define LIGHTS(memory, size, part) ((memory) + (2 + (part)) * (size).x * (size).y)
#define PARTLY_DONE(memory, size) ((memory) + 4 * (size).x * (size).y)

// A pass works on one part of the light, 0 for direct and 1 for indirect.
#define PART (params.step & 1)
#define LEVEL (params.step >> 1)

// Both parts of the light that this surface had in the last frame, each with its samples in W; or zeros.
FN float8 recall(global const float4 *past, const PostParams *params, int2 pixel, float4 surface, float3 albedo) {
    const float3 place = place_in_past(params, (convert_float2(pixel) + 0.5f) / (float2)((float)params->size[0], (float)params->size[1]), surface.w);
    if (place.z == 0.0f) return (float8)(0.0f);
    const int2 size = PAST_SIZE(*params);
    const float2 at = place.xy;
    const float depth = place.z;
    float2 corner = floor(at), f = at - corner;
    float8 sum = 0.0f;
    float total_weight = 0.0f;
    for (int i = 0; i < 4; i++) {
        int then = index_of(convert_int2(corner) + (int2)(i & 1, i >> 1), size);
        float4 seen = SURFACES(past, size)[then], paint = ALBEDOS(past, size)[then];
        // A dark light's light, over its albedo, would blaze on the pale surface beside it.
        bool same = fabs(seen.w - depth) < 0.05f * depth && dot(seen.xyz, surface.xyz) > 0.8f && all(albedo < 4.0f * paint.xyz);
        float weight = same ? (i & 1 ? f.x : 1.0f - f.x) * (i >> 1 ? f.y : 1.0f - f.y) : 0.0f;
        sum += weight * (float8)(LIGHTS(past, size, 0)[then].xyz, paint.w, LIGHTS(past, size, 1)[then].xyz, paint.w);
        total_weight += weight;
    }
    return total_weight > 0.01f ? sum / total_weight : (float8)(0.0f);
}

// Fills the memory: parts the light, divides out the albedo, and blends in earlier frames. The picture waits in `scratch`.
POST_KERNEL(denoise_begin) {
    if (!inside(HERE, SIZE)) return;
    int i = index_of(HERE, SIZE);
    float4 surface = FOUR(aovs + i, normal), picture = scratch[i] = READ(HERE);
    float3 albedo = FOUR(aovs + i, albedo).xyz + 0.02f, color = clamp(picture.xyz, 0.0f, 1e15f);
    float3 direct = clamp(direct_light(aovs + i), splat(0.0f), color);
    float samples = (float)aovs[i].samples;
    float8 then = 0.0f;
    if (params.flags & POST_PAST && surface.w < MISS_DEPTH && samples < FORGOTTEN_AT) then = recall(past, &params, HERE, surface, albedo);
    float remembered = min(then.s3, MOST_REMEMBERED) * (1.0f - samples / FORGOTTEN_AT), counted = max(samples + remembered, 1e-3f);
    SURFACES(now, SIZE)[i] = surface;
    ALBEDOS(now, SIZE)[i] = (float4)(albedo, counted);
    // Each part is taken to be as noisy, for its brightness, as the whole. One sample is all noise.
    float noise = samples > 1.0f ? fmin(picture.w / (square(luminance(color)) + FLT_MIN), samples) : 1.0f;
    for (int part = 0; part < 2; part++) {
        float3 light = mix((part ? color - direct : direct) / albedo, part ? then.hi.xyz : then.lo.xyz, remembered / counted);
        LIGHTS(now, SIZE, part)[i] = (float4)(light, noise * square(luminance(light)) / max(counted, 1.0f));
    }
}

// How fast the depth changes from pixel to pixel: the gentler side, since the other may be an edge.
FN float2 depth_slope(global const float4 *surfaces, int2 p, int2 size, float depth) {
    float2 before = (float2)(surfaces[index_of(p - (int2)(1, 0), size)].w, surfaces[index_of(p - (int2)(0, 1), size)].w);
    float2 after = (float2)(surfaces[index_of(p + (int2)(1, 0), size)].w, surfaces[index_of(p + (int2)(0, 1), size)].w);
    return minmag(depth - before, after - depth);
}

// How unlike another surface is to this one, as the negative logarithm of a weight.
FN float unlikeness(float4 own, float4 other, float2 slope, int2 offset, float for_normals) {
    float2 along = slope * convert_float2(offset);
    float3 turn = own.xyz - other.xyz;
    float leeway = fabs(along.x) + fabs(along.y) + fabs(slope.x) + fabs(slope.y) + 0.01f * own.w + FLT_MIN;
    return for_normals * dot(turn, turn) + 0.19f * ratio(fabs(other.w - own.w - along.x - along.y), leeway);
}

// A few samples say little of their own variance, so the neighbours have a say.
POST_KERNEL(denoise_variance) {
    if (!inside(HERE, SIZE)) return;
    DenoiseWeights weights = params.weights;
    int i = index_of(HERE, SIZE);
    float4 surface = SURFACES(now, SIZE)[i], own = LIGHTS(now, SIZE, PART)[i], sum = 0.0f;
    float2 slope = depth_slope(SURFACES(now, SIZE), HERE, SIZE, surface.w);
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++) {
            if (!inside(HERE + (int2)(x, y), SIZE)) continue;
            int tap = i + y * SIZE.x + x;
            float4 light = LIGHTS(now, SIZE, PART)[tap];
            float level = luminance(light.xyz);
            float apart = unlikeness(surface, SURFACES(now, SIZE)[tap], slope, (int2)(x, y), 3.3f * weights.normal);
            sum += native_exp(-0.2f * (x * x + y * y) - apart) * (float4)(level, level * level, safe_sqrt(light.w), 1.0f);
        }
    sum /= sum.w;
    float samples = max(ALBEDOS(now, SIZE)[i].w, 1.0f), spread = max(sum.y - square(sum.x), 0.0f);
    float variance = weights.own_variance * own.w + square(sum.z) + (weights.spread * spread + 0.016f * square(sum.x)) / samples;
    // Stratified samples converge faster than their variance says.
    write_imagef(out, HERE, (float4)(own.xyz, variance * raised(splat(samples / 8.0f), -0.4f).x));
}

// One level of the wavelet, with taps 2^LEVEL pixels apart.
POST_KERNEL(denoise_level) {
    if (!inside(HERE, SIZE)) return;
    DenoiseWeights weights = params.weights;
    int i = index_of(HERE, SIZE);
    float4 own = READ(HERE), surface = SURFACES(now, SIZE)[i], sum = 0.0f;
    float3 albedo = ALBEDOS(now, SIZE)[i].xyz;
    float2 slope = depth_slope(SURFACES(now, SIZE), HERE, SIZE, surface.w);
    float total_weight = 0.0f, variance = own.w + 1e-30f;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++) {
            int2 offset = (int2)(x, y) * (1 << LEVEL);
            // Leaving out the faintest taps costs no quality.
            if (weights.narrowness * (x * x + y * y) > 2.2f || !inside(HERE + offset, SIZE)) continue;
            int tap = i + offset.y * SIZE.x + offset.x;
            float4 light = READ(HERE + offset);
            float3 step = light.xyz - own.xyz, tint = ALBEDOS(now, SIZE)[tap].xyz - albedo;
            float expected = weights.tolerance[0] * variance + weights.tolerance[1] * min(light.w, 8.0f * variance);
            float surprise = fmin(ratio(dot(step * step, (float3)(0.3f, 0.5f, 0.2f)), expected), 1e12f);
            float apart = weights.narrowness * (x * x + y * y) +
                          unlikeness(surface, SURFACES(now, SIZE)[tap], slope, offset, weights.normal) +
                          weights.albedo * dot(tint, tint) + ratio(surprise, 1.0f + weights.lenience * safe_sqrt(surprise));
            // A firefly counts for little among quiet pixels.
            float weight = native_exp(-apart) * ratio(variance, variance + 0.04f * light.w);
            sum += weight * (float4)(light.xyz, (weight + 0.006f) * light.w);
            total_weight += weight;
        }
    write_imagef(out, HERE, (float4)(sum.xyz, sum.w / total_weight) / total_weight);
}

// Multiplies the albedo back into a part, and adds it to the picture, which it replaces less as that converges.
POST_KERNEL(denoise_add) {
    if (!inside(HERE, SIZE)) return;
    int i = index_of(HERE, SIZE);
    float strength = saturate(0.25f * log2((float)DENOISE_UNTIL / max(aovs[i].samples, 1u)));
    float4 color = PART ? PARTLY_DONE(now, SIZE)[i] : (1.0f - strength) * scratch[i];
    color.xyz += strength * READ(HERE).xyz * ALBEDOS(now, SIZE)[i].xyz;
    if (PART) write_imagef(out, HERE, color);
    else PARTLY_DONE(now, SIZE)[i] = color;
}

// A change that is larger than the noise is blur, so the pixel takes only as much of it as the noise explains (James-Stein shrinkage).
POST_KERNEL(denoise_end) {
    if (!inside(HERE, SIZE)) return;
    int i = index_of(HERE, SIZE);
    // The first few samples say too little of their variance.
    float samples = (float)aovs[i].samples, trust = saturate((samples - 4.0f) / 12.0f);
    if (trust == 0.0f) {
        write_imagef(out, HERE, (float4)(READ(HERE).xyz, scratch[i].w));
        return;
    }
    // Stratified samples converge faster than their variance says, but for those of indirect light.
    float stratification = sqrt(samples / 8.0f);
    float variance = 0.0f, noise = 0.0f, change = 1e-30f, detail = 0.0f;
    // Relative to itself, any change of a black neighbour would be large.
    const float least = 0.01f * luminance(fabs(READ(HERE).xyz) + fabs(scratch[i].xyz)) + 1e-30f;
    for (int tap = 0; tap < 9; tap++) {
        int2 p = HERE + (int2)(tap % 3 - 1, tap / 3 - 1);
        float4 raw = scratch[index_of(p, SIZE)];
        float3 clean = READ(p).xyz;
        float level = max(luminance(fabs(raw.xyz)), luminance(fabs(clean))) + least, own = max(luminance(raw.xyz), level / 30.0f);
        float relative = square(fmin(sqrt(raw.w) / own, 1e6f)), direct = fmin(fmax(luminance(direct_light(aovs + index_of(p, SIZE))) / own, 0.0f), 1.0f);
        float3 step = (clean - raw.xyz) / level;
        variance += relative;
        noise += relative * (1.0f / stratification + 1.0f - direct) / samples;
        change += luminance(step * step);
        global const Aovs *other = aovs + index_of(p, SIZE);
        float3 turn = FOUR(other, normal).xyz - FOUR(aovs + i, normal).xyz, tint = FOUR(other, albedo).xyz - FOUR(aovs + i, albedo).xyz;
        detail += dot(turn, turn) + dot(tint, tint);
    }
    // Edges converge fastest. Their mean normal is short; so is that of fog or of glass, whose light is noisier.
    float normal = saturate(length(FOUR(aovs + i, normal).xyz)), edge = normal * (1.0f - normal) / (1.0f + variance / 4.5f);
    float share = min(noise / change, 1.0f) / (1.0f + 4.0f * stratification * edge);
    share = mix(1.0f, share, trust);
    // Later still, where the surface changes from pixel to pixel, the blur is as large as the noise. There a pixel moves by less than its standard error.
    const float3 step = READ(HERE).xyz - scratch[i].xyz;
    const float within_error = 0.6f * sqrt(scratch[i].w / samples / luminance(step * step));
    share = mix(share, fmin(share, within_error), fmin(detail, 1.0f) * saturate((samples - 16.0f) / 16.0f));
    write_imagef(out, HERE, (float4)(share * READ(HERE).xyz + (1.0f - share) * scratch[i].xyz, scratch[i].w));
}
