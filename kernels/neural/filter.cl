// The filter that the network steers: 3x3 taps on each level of a pyramid, after Vogels et al. 2018, "Denoising with kernel
// prediction and asymmetric loss functions". Its weights are positive.
//
// Two signals go through it: the light, and a modulation, which is the network's guess at the light's detail. The
// result is their ratio, times the pixel's own modulation.

// The logits of a pixel: nine taps and four of the coarser level, nine taps over the result of those, and the pixel's weight in the coarser level.
#define GATHER 0
#define SMOOTH_TAPS 13
#define POOL 22
// Of the finest level alone: the shares of direct and indirect light that stay unfiltered, and the modulation.
#define KEEP 23
#define ALBEDO_POWER 25
#define GAIN 26
#define TINT 27

// The first of the two planes of each of a level's signals.
#define POOLED 0
#define GATHERED 2
#define SMOOTHED 4

FN float logit(global const float4 *logits, const int which, int2 p, int2 size) {
    const float4 four = logits[place(which / 4, p, size)];
    return which % 4 == 0 ? four.x : which % 4 == 1 ? four.y : which % 4 == 2 ? four.z : four.w;
}

FN float sigmoid(float x) { return 1.0f / (1.0f + native_exp(min(-x, 80.0f))); }

FN void softmax(float *weights, global const float4 *logits, const int first, const int count, int2 size) {
    float most = -FLT_MAX, sum = 0.0f;
#pragma unroll
    for (int i = 0; i < count; i++) most = max(most, weights[i] = logit(logits, first + i, HERE, size));
#pragma unroll
    for (int i = 0; i < count; i++) sum += weights[i] = native_exp(weights[i] - most);
#pragma unroll
    for (int i = 0; i < count; i++) weights[i] *= 1.0f / sum;
}

// Oclgrind 21.10 takes a float8 that is joined from two vectors for uninitialised.
FN float8 load_signal(global const float4 *tensor, int plane, int2 p, int2 size) {
    const float4 light = load(tensor, plane, p, size), modulation = load(tensor, plane + 1, p, size);
    return (float8)(light.x, light.y, light.z, 0.0f, modulation.x, modulation.y, modulation.z, 0.0f);
}

FN void store_signal(global float4 *tensor, int plane, int2 size, float8 signal) {
    tensor[place(plane, HERE, size)] = signal.lo;
    tensor[place(plane + 1, HERE, size)] = signal.hi;
}

FN float8 nine_taps(global const float4 *tensor, int plane, int2 size, const float *weights) {
    float8 sum = 0.0f;
#pragma unroll
    for (int i = 0; i < 9; i++) sum += weights[i] * load_signal(tensor, plane, HERE + (int2)(i % 3 - 1, i / 3 - 1), size);
    return sum;
}

kernel void modulate(PICTURE_PARAMETERS) {
    if (!inside(HERE, size)) return;
    global const Aovs *own = aovs + place(0, HERE, size);
    const float3 color = light_in(READ(HERE)), direct = direct_in(own, color);
    float2 moved = (float2)(sigmoid(-logit(logits, KEEP, HERE, size)), sigmoid(-logit(logits, KEEP + 1, HERE, size)));
    if (inverse_scale(cells, HERE, size, color) == 0.0f) moved = 0.0f;
    const float3 tint = (float3)(logit(logits, TINT, HERE, size), logit(logits, TINT + 1, HERE, size), logit(logits, TINT + 2, HERE, size));
    const float3 gain = 0.5f * (logit(logits, GAIN, HERE, size) + 0.25f * tint);
    // Four times the hyperbolic tangent of half the gain.
    const float3 bounded = 8.0f * (float3)(sigmoid(gain.x), sigmoid(gain.y), sigmoid(gain.z)) - 4.0f;
    const float3 modulation = native_exp(sigmoid(logit(logits, ALBEDO_POWER, HERE, size)) * native_log(albedo_in(own) + 0.02f) + bounded);
    const float3 light = moved.x * direct + moved.y * (color - direct);
    store_signal(tensor, POOLED, size, (float8)(light, 0.0f, modulation * (moved.x + moved.y - moved.x * moved.y), 0.0f));
}

kernel void pool(LEVEL_PARAMETERS) {
    if (!inside(HERE, coarse_size)) return;
    float8 sum = 0.0f;
    for (int i = 0; i < 4; i++) {
        const int2 p = 2 * HERE + (int2)(i & 1, i >> 1);
        if (inside(p, size)) sum += 0.5f * sigmoid(logit(logits, POOL, p, size)) * load_signal(tensor, POOLED, p, size);
    }
    store_signal(coarse, POOLED, coarse_size, sum);
}

kernel void gather(LEVEL_PARAMETERS) {
    if (!inside(HERE, size)) return;
    float weights[13];
    softmax(weights, logits, GATHER, 13, size);
    float8 sum = nine_taps(tensor, POOLED, size, weights);
#pragma unroll
    for (int i = 0; i < 4; i++) sum += weights[9 + i] * load_signal(coarse, SMOOTHED, (HERE + 1) / 2 + (int2)(i & 1, i >> 1) - 1, coarse_size);
    store_signal(tensor, GATHERED, size, sum);
}

FN float8 smoothed(global const float4 *tensor, global const float4 *logits, int2 size) {
    float weights[9];
    softmax(weights, logits, SMOOTH_TAPS, 9, size);
    return nine_taps(tensor, GATHERED, size, weights);
}

kernel void smooth(LEVEL_PARAMETERS) {
    if (inside(HERE, size)) store_signal(tensor, SMOOTHED, size, smoothed(tensor, logits, size));
}

// Smooths the finest level. It leaves the filtered light, and in W the sum of the light that went in.
kernel void demodulate(PICTURE_PARAMETERS) {
    if (!inside(HERE, size)) return;
    const float8 own = load_signal(tensor, POOLED, HERE, size), filtered = smoothed(tensor, logits, size);
    tensor[place(SMOOTHED, HERE, size)] = (float4)(own.s456 * (filtered.s012 / (filtered.s456 + 1e-12f)), total(own.s012));
}
