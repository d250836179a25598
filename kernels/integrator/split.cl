// A split says which light group and which light pass some light belongs to. Its low three bytes are the diffuse share
// of the path's first scattering, for each channel.

// With neither of these two, light has come straight from where it was emitted.
#define SPLIT_REFLECTED 0x1000000u
#define SPLIT_TRANSMITTED 0x2000000u
#define SPLIT_DIFFUSE (SPLIT_REFLECTED | 0xffffffu)
#define SPLIT_OF_PATH 0x3ffffffu

// A path's split after it has scattered, which only the first time changes.
FN uint first_split(uint split, uint scattering) { return split & SPLIT_OF_PATH ? split & SPLIT_OF_PATH : scattering; }

FN void note_scattering(PathState *path, uint scattering) {
    if (COMPOSITING) path->split = (path->split & LIGHT_GROUP_BITS) | first_split(path->split, scattering);
}

// Notes whose light a path is about to gather.
FN void note_emitter(PathState *path, global const Material *material) {
    if (COMPOSITING) path->split = (path->split & SPLIT_OF_PATH) | material->light_group << LIGHT_GROUP_SHIFT;
}

// `f` is the BSDF in that direction, or zero for a smooth lobe.
FN uint surface_split(const Scene *scene, const PathState *path, const Bsdf *bsdf, float3 direction, float3 f, bool through) {
    float3 share = 1.0f;
#if COMPOSITING && SPECULAR
    if (bsdf->diffuse_pmf < 0.999f) share = total(f) > 0.0f ? diffuse_share(scene, bsdf, direction, f) : splat(0.0f);
#endif
    uint3 bytes = convert_uint3(255.0f * fmax(share, 0.0f) + 0.5f);
    return first_split(path->split, through ? SPLIT_TRANSMITTED : SPLIT_REFLECTED | bytes.x | bytes.y << 8 | bytes.z << 16);
}
