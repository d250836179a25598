// The solids and volumes that a path is inside, so that liquid in a glass refracts by the ratio of their indices.
//
// The latest is in the lowest bits, and is the one that light travels through. Each is 1 more than the index of a
// material. `pack::materials` puts the distinct media first, so the fewer a scene has, the more fit in the stack.

typedef ulong MediumStack;

#if MEDIA

// What becomes of a stack that has no room for one more.
#define MEDIA_TOO_DEEP ULONG_MAX

FN uint top_medium(const Scene *scene, MediumStack media) { return (uint)media & ((1u << scene->medium_bits) - 1); }
FN global const Material *innermost(const Scene *scene, MediumStack media) { return scene->materials + top_medium(scene, media) - 1; }

// Without the volumes at its top, which have the index of what is around them.
FN MediumStack refracting(const Scene *scene, MediumStack media) {
    if (VOLUMES)
        while (media && !(innermost(scene, media)->flags & MATERIAL_BOUNDS_MEDIUM)) media >>= scene->medium_bits;
    return media;
}

FN float media_ior(const Scene *scene, MediumStack media) {
    media = refracting(scene, media);
    return media ? innermost(scene, media)->ior : 1.0f;
}

FN MediumStack media_enter(const Scene *scene, MediumStack media, uint medium) {
    return media >> (64 - scene->medium_bits) ? MEDIA_TOO_DEEP : media << scene->medium_bits | medium;
}

FN MediumStack media_leave(const Scene *scene, MediumStack media, uint medium) {
    if (media == MEDIA_TOO_DEEP) return media;
    uint shift = 0;
    for (MediumStack rest = media; rest; rest >>= scene->medium_bits, shift += scene->medium_bits)
        if (top_medium(scene, rest) == medium) return (media ^ rest << shift) | rest >> scene->medium_bits << shift;
    return media;
}

// The media in front of a solid's surface. A path that meets the back of one that it never entered began inside it.
FN MediumStack media_before(const Scene *scene, MediumStack media, const Surface *s) {
    uint medium = s->material->medium;
    return !s->front && media_leave(scene, media, medium) == media ? media_enter(scene, media, medium) : media;
}

// The media behind it. Where another solid touches it, the path enters or leaves that `partner` too.
FN MediumStack media_behind(const Scene *scene, MediumStack media, const Surface *s, uint partner) {
    uint own = s->material->medium, other = partner ? scene->materials[side_instance(scene, partner)->material].medium : 0;
    if (other && side_is_front(partner)) media = media_enter(scene, media, other);
    media = s->front ? media_enter(scene, media, own) : media_leave(scene, media, own);
    return other && !side_is_front(partner) ? media_leave(scene, media, other) : media;
}

// What is left of light after `distance` through the innermost medium, if that only absorbs.
FN float3 media_transmittance(const Scene *scene, MediumStack media, float distance) {
    return media ? native_exp(-distance * innermost(scene, media)->absorption.xyz) : splat(1.0f);
}

#endif

// Whether they do more than a tinted solid does, and so need the stage of volumes.
FN bool participate(const Scene *scene, MediumStack media) {
#if VOLUMES
    return media && innermost(scene, media)->flags & MATERIAL_PARTICIPATES;
#else
    return false;
#endif
}
