// Steadies the neural denoiser's pictures while the camera moves: each is blended with the last, where that showed the
// same surfaces. The last is first held to the range of this one's neighbourhood, so that highlights leave no trails,
// after Karis 2014, "High-quality temporal supersampling".

// The most frames that the past counts for, and the samples at which a pixel has no more use for it.
#define MOST_FRAMES 7.0f
#define HISTORY_UNTIL 32.0f
// How far outside that range it may lie, at one sample.
#define LEEWAY 0.1f

// The planes of a frame's memory: the colour and the frames in it; the nearest and the farthest depth around a pixel, and its samples.
#define COLORS(memory, size) (memory)
#define DEPTHS(memory, size) ((memory) + (size).x * (size).y)

FN float4 catmull_rom_weights(float t) {
    return 0.5f * (float4)(t * (t * (2.0f - t) - 1.0f), 2.0f + t * t * (3.0f * t - 5.0f), t * (1.0f + t * (4.0f - 3.0f * t)), t * t * (t - 1.0f));
}

// A straight line between pixels would blur the picture more with each frame.
FN float3 resampled(global const float4 *colors, float2 at, int2 size) {
    const float2 corner = floor(at);
    const float4 across = catmull_rom_weights(at.x - corner.x), down = catmull_rom_weights(at.y - corner.y);
    float3 rows[4];
    for (int y = 0; y < 4; y++) {
        const int2 p = convert_int2(corner) + (int2)(-1, y - 1);
        rows[y] = across.x * colors[index_of(p, size)].xyz + across.y * colors[index_of(p + (int2)(1, 0), size)].xyz +
                  across.z * colors[index_of(p + (int2)(2, 0), size)].xyz + across.w * colors[index_of(p + (int2)(3, 0), size)].xyz;
    }
    return down.x * rows[0] + down.y * rows[1] + down.z * rows[2] + down.w * rows[3];
}

POST_KERNEL(blend_history) {
    if (!inside(HERE, SIZE)) return;
    const int i = index_of(HERE, SIZE);
    float4 color = READ(HERE);
    float3 low = color.xyz, high = color.xyz;
    // An edge moves with its nearer side.
    float near = FLT_MAX, far = 0.0f, frames = 0.0f;
    for (int tap = 0; tap < 9; tap++) {
        const int2 p = HERE + (int2)(tap % 3 - 1, tap / 3 - 1);
        const float depth = min(aovs[index_of(p, SIZE)].depth, 1e18f);
        low = min(low, READ(p).xyz), high = max(high, READ(p).xyz);
        near = min(near, depth), far = max(far, depth);
    }
    const float samples = (float)max(aovs[i].samples, 1u);
    const float3 then = params.flags & POST_PAST && samples < HISTORY_UNTIL ? place_in_past(&params, HERE, near) : splat(0.0f);
    if (then.z > 0.0f) {
        const int2 size = PAST_SIZE(params);
        const int nearest = index_of(convert_int2(then.xy + 0.5f), size);
        const float4 seen = DEPTHS(past, size)[nearest];
        if (then.z > 0.95f * seen.x && then.z < 1.05f * seen.y) {
            // A frame of fewer samples or pixels than this one is more blurred, and counts for less.
            const float worth = min(seen.z * size.x * size.y / (samples * SIZE.x * SIZE.y), 1.0f), leeway = LEEWAY / sqrt(samples);
            frames = min(COLORS(past, size)[nearest].w, MOST_FRAMES) * square(worth) * (1.0f - samples / HISTORY_UNTIL);
            const float3 last = fmin(fmax(resampled(COLORS(past, size), then.xy, size), low * (1.0f - leeway)), high * (1.0f + leeway));
            color.xyz = mix(color.xyz, min(last, FLT_MAX), frames / (frames + 1.0f));
        }
    }
    COLORS(now, SIZE)[i] = (float4)(color.xyz, frames + 1.0f);
    DEPTHS(now, SIZE)[i] = (float4)(near, far, samples, 0.0f);
    write_imagef(out, HERE, color);
}
