// The solids that a path is inside, so that liquid in a glass refracts by the ratio of their indices.
//
// The latest of up to four is in the lowest 16 bits, and is the one that light travels through. Each is
// 1 more than the index of a material; `pack::materials` puts the distinct media first.

#if GLASS

typedef ulong MediumStack;

FN global const Material *innermost(const Scene *scene, MediumStack media) { return scene->materials + (media & 0xffff) - 1; }

FN float media_ior(const Scene *scene, MediumStack media) { return media ? innermost(scene, media)->ior : 1.0f; }

// The media behind a solid's surface.
FN MediumStack media_behind(MediumStack media, const Surface *s) {
    ulong medium = s->material->medium;
    if (s->front) return media << 16 | medium;
    for (uint shift = 0; shift < 64; shift += 16)
        if ((media >> shift & 0xffff) == medium) return (media & ((1ul << shift) - 1)) | media >> shift >> 16 << shift;
    return media;
}

// The media in front of a surface. A path that meets the back of a solid it never entered began inside it.
FN MediumStack media_before(MediumStack media, const Surface *s) {
    bool unknown = s->material->flags & MATERIAL_BOUNDS_MEDIUM && !s->front && media_behind(media, s) == media;
    return unknown ? media << 16 | s->material->medium : media;
}

// What is left of light after `distance` through the innermost medium.
FN float3 media_transmittance(const Scene *scene, MediumStack media, float distance) {
    return media ? native_exp(-distance * innermost(scene, media)->absorption.xyz) : splat(1.0f);
}

#endif
