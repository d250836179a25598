// Shows the neural denoiser's pictures while the camera moves, in place of `show`. Each is scaled up to the target and blended with
// the last, where that showed the same surfaces. The last is first held to the range of this one's neighbourhood, so that
// highlights leave no trails, after Karis 2014, "High-quality temporal supersampling".

// The most frames that the past counts for, and the samples at which a pixel has no more use for it.
#define MOST_FRAMES 7.0f
#define HISTORY_UNTIL 32.0f
// How far outside that range it may lie, at one sample.
#define LEEWAY 0.1f

// The planes of a frame's memory, at the target's size: the colour and the frames in it; the nearest and the farthest depth
// around a pixel, and the samples of the whole picture.
#define COLORS(memory, size) (memory)
#define DEPTHS(memory, size) ((memory) + (size).x * (size).y)

FN float4 catmull_rom_weights(float t) {
    return 0.5f * (float4)(t * (t * (2.0f - t) - 1.0f), 2.0f + t * t * (3.0f * t - 5.0f), t * (1.0f + t * (4.0f - 3.0f * t)), t * t * (t - 1.0f));
}

// A straight line between pixels would blur the picture more with each frame. `FETCH` gives the pixel at `p`.
#define CATMULL_ROM(at, FETCH)                                                                                         \
    const float2 corner = floor(at);                                                                                   \
    const float4 across = catmull_rom_weights((at).x - corner.x), down = catmull_rom_weights((at).y - corner.y);       \
    const float columns[4] = {across.x, across.y, across.z, across.w}, rows[4] = {down.x, down.y, down.z, down.w};     \
    float4 sum = 0.0f;                                                                                                 \
    for (int i = 0; i < 16; i++) {                                                                                     \
        const int2 p = convert_int2(corner) + (int2)(i % 4 - 1, i / 4 - 1);                                            \
        sum += columns[i % 4] * rows[i / 4] * (FETCH);                                                                 \
    }                                                                                                                  \
    return sum

FN float4 resampled_image(read_only image2d_t source, float2 at) { CATMULL_ROM(at, READ(p)); }
FN float4 resampled_buffer(global const float4 *colors, float2 at, int2 size) { CATMULL_ROM(at, colors[index_of(p, size)]); }

POST_KERNEL(show_with_history) {
    const int2 size = get_image_dim(out);
    if (!inside(HERE, size)) return;
    const float2 share = (convert_float2(HERE) + 0.5f) / convert_float2(size), at = share * convert_float2(SIZE);
    const int2 own = convert_int2(at);
    float4 color = READ(own), low = color, high = color;
    float frames = 0.0f;
    for (int tap = 0; tap < 9; tap++) {
        const int2 p = own + (int2)(tap % 3 - 1, tap / 3 - 1);
        low = min(low, READ(p)), high = max(high, READ(p));
    }
    if (any(size != SIZE)) color = clamp(resampled_image(source, at - 0.5f), low, high);
    const float samples = (float)max(aovs[index_of(own, SIZE)].samples, 1u), all_samples = samples * SIZE.x * SIZE.y;
    // An edge moves with its nearer side.
    const float2 depths = depths_around(aovs, own, SIZE);
    const float3 then = params.flags & POST_PAST && samples < HISTORY_UNTIL ? place_in_past(&params, share, depths.x) : splat(0.0f);
    const int2 past_size = PAST_SIZE(params), nearest = convert_int2(then.xy + 0.5f);
    const float4 seen = then.z > 0.0f ? DEPTHS(past, past_size)[index_of(nearest, past_size)] : (float4)(0.0f);
    if (is_among(then.zz, seen.xy)) {
        // A frame of fewer samples or pixels than this one is more blurred, and counts for less.
        const float worth = min(seen.z / all_samples, 1.0f), leeway = LEEWAY / sqrt(samples);
        frames = min(COLORS(past, past_size)[index_of(nearest, past_size)].w, MOST_FRAMES) * square(worth) * (1.0f - samples / HISTORY_UNTIL);
        const float3 last = resampled_buffer(COLORS(past, past_size), then.xy, past_size).xyz;
        color.xyz = mix(color.xyz, clamp(last, low.xyz * (1.0f - leeway), high.xyz * (1.0f + leeway)), frames / (frames + 1.0f));
    }
    COLORS(now, size)[index_of(HERE, size)] = (float4)(color.xyz, frames + samples);
    DEPTHS(now, size)[index_of(HERE, size)] = (float4)(depths, all_samples, 0.0f);
    write_imagef(out, HERE, for_target(&params, color));
}
