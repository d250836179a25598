// Textures. All texels lie in one table of words, so their number and sizes meet no limit on images.

#if TEXTURES

FN int wrapped(int i, int size, uint mode) {
    if (mode == WRAP_REPEAT) i = i < 0 ? i + size : i >= size ? i - size : i;
    if (mode == WRAP_MIRROR && i >= size) i = 2 * size - 1 - i;
    return clamp(i, 0, size - 1);
}

// Brings a coordinate within one period of its wrapping. A NaN becomes 0.
FN float folded(float u, uint mode) {
    if (mode == WRAP_REPEAT) u -= floor(u);
    if (mode == WRAP_MIRROR) u -= 2.0f * floor(0.5f * u);
    return fmin(fmax(u, 0.0f), 2.0f);
}

// What a function that is not inlined needs of the scene to find a word. A pointer to all of it would keep it out of registers.
#if BANKS
typedef const Scene *Texels;
FN Texels texels_of(const Scene *scene) { return scene; }
FN global const uint *word_at(Texels scene, uint index) { return ENTRY(texels, index); }
#else
typedef global const uint *Texels;
FN Texels texels_of(const Scene *scene) { return scene->texels_0; }
FN global const uint *word_at(Texels texels, uint index) { return texels + index; }
#endif

FN float grey_texel(Texels texels, uint first, uint flags, uint index) {
    if (flags & TEXTURE_FLOATS) return as_float(*word_at(texels, first + index));
    if (flags & TEXTURE_SHORTS) return (float)(*word_at(texels, first + index / 2) >> 16 * (index % 2) & 0xffffu) * (1.0f / 65535.0f);
    return (float)(*word_at(texels, first + index / 4) >> 8 * (index % 4) & 255u) * (1.0f / 255.0f);
}

// Of the image that starts at the word `first`.
FN float4 texel(Texels texels, uint first, uint flags, uint index) {
    float4 c;
    if (flags & TEXTURE_GREY) {
        c = (float4)(splat(grey_texel(texels, first, flags, index)), 1.0f);
    } else if (flags & TEXTURE_FLOATS) {
        c = as_float4(vload4(0, word_at(texels, first + 4 * index)));
    } else if (flags & TEXTURE_SHORTS) {
        uint2 words = vload2(0, word_at(texels, first + 2 * index));
        c = convert_float4((uint4)(words.x, words.x >> 16, words.y, words.y >> 16) & 0xffffu) * (1.0f / 65535.0f);
    } else {
        uint word = *word_at(texels, first + index);
        c = convert_float4((uint4)(word, word >> 8, word >> 16, word >> 24) & 255u) * (1.0f / 255.0f);
    }
    if (flags & TEXTURE_SRGB) {
        float3 curve = native_exp2(2.4f * native_log2((c.xyz + 0.055f) * (1.0f / 1.055f)));
        c.xyz = select(curve, c.xyz * (1.0f / 12.92f), c.xyz <= 0.04045f);
    }
    return c;
}

// A material may have some two dozen textures, and inlining them all would take long to compile.
#if ALL_TEXTURES
static __attribute__((noinline, unused))
#else
LONG_FN
#endif
float4 texture_lookup(global const Texture *texture, Texels texels, float4 uvs) {
    uint flags = texture->flags;
    float3 uv = (float3)(flags & TEXTURE_SECOND_UV ? uvs.zw : uvs.xy, 1.0f);
    uint2 wrap = (uint2)(texture->wrap[0], texture->wrap[1]);
    int2 size = (int2)(texture->size[0], texture->size[1]);
    float2 at = (float2)(folded(dot(texture->transform[0].xyz, uv), wrap.x), folded(dot(texture->transform[1].xyz, uv), wrap.y));
    at = at * convert_float2(size) - (flags & TEXTURE_NEAREST ? 0.0f : 0.5f);
    float2 corner = floor(at);
    float2 f = flags & TEXTURE_NEAREST ? (float2)(0.0f) : at - corner;
    int2 i = convert_int2(corner);
    int left = wrapped(i.x, size.x, wrap.x), right = wrapped(i.x + 1, size.x, wrap.x);
    int top = wrapped(i.y, size.y, wrap.y) * size.x, bottom = wrapped(i.y + 1, size.y, wrap.y) * size.x;
    uint first = texture->first_word;
    float4 c = mix(mix(texel(texels, first, flags, top + left), texel(texels, first, flags, top + right), f.x),
                   mix(texel(texels, first, flags, bottom + left), texel(texels, first, flags, bottom + right), f.x), f.y);
    uint channel = texture->channel;
    return (float4)(c.xyz, channel == 0 ? c.x : channel == 1 ? c.y : channel == 2 ? c.z : c.w);
}

#endif

// A texture's RGB, and in W the channel that holds its number. Without a texture, white.
FN float4 common_texture_at(const Scene *scene, uint texture, float4 uvs) {
#if TEXTURES
    if (texture != NONE) return texture_lookup(scene->textures + texture, texels_of(scene), uvs);
#endif
    return (float4)(1.0f);
}

// The same for a parameter that most scenes have no texture of.
FN float4 texture_at(const Scene *scene, uint texture, float4 uvs) { return common_texture_at(scene, ALL_TEXTURES ? texture : NONE, uvs); }

// A material's colour is a factor with its texture's index in W.
FN float3 color_at(const Scene *scene, float4 color, float4 uvs) {
    return color.xyz * texture_at(scene, as_uint(color.w), uvs).xyz;
}

FN float scalar_at(const Scene *scene, Scalar number, float4 uvs) {
    return number.factor * texture_at(scene, number.texture, uvs).w;
}

// The share of rays that a surface stops.
FN float opacity_at(const Scene *scene, global const Material *material, float4 uvs, float vertex_alpha) {
    if (!(material->flags & (MATERIAL_MASK | MATERIAL_BLEND))) return 1.0f;
    float opacity = vertex_alpha * material->opacity.factor * common_texture_at(scene, material->opacity.texture, uvs).w;
    return material->flags & MATERIAL_MASK ? (float)(opacity >= material->cutoff) : saturate(opacity);
}
