// Surfaces that let some rays pass: culled backs, alpha, and clear sheets in the way of a shadow ray.

#if CUTOUTS

// 1 for each channel of a ray that passes, and 0 for each that does not.
// The choice depends on the ray and the primitive alone, since a split triangle can be tested twice.
LONG_FN float3 passes(const Scene *scene, Hit hit, float3 origin, float3 direction, uint key, bool culled, bool sheet) {
    uint index = instance_of(scene, hit);
    global const Instance *instance = scene->instances + index;
    if (INSTANCES && hit.instance != NONE) {
        origin = point_to_world(instance, origin);
        direction = times(instance->to_world, direction);
    }
    Surface surface = surface_at(scene, hit, origin, direction);
    if (culled && !surface.front) return splat(1.0f);
    key = hash(hash(key + index) + 2 * surface.triangle + surface.front);
    if (to_unit_interval(key) >= opacity_at(scene, surface.material, surface.uvs, surface.color.w)) return splat(1.0f);
#if GLASS
    if (sheet) {
        Bsdf bsdf = bsdf_at(scene, &surface, -direction, 1.0f);
        return select(splat(0.0f), splat(1.0f), to_unit_interval(hash(key)) < bsdf_passing(&bsdf));
    }
#endif
    return splat(0.0f);
}

FN bool stops_ray(const Scene *scene, Hit hit, const Ray *ray, Errand errand, float3 *light) {
    uint flags = scene->materials[scene->instances[instance_of(scene, hit)].material].flags;
    bool sheet = GLASS && errand.shadow && flags & MATERIAL_SHEET;
    bool culled = errand.cull && !(flags & (MATERIAL_DOUBLE_SIDED | MATERIAL_SOLID));
    if (!(sheet || culled || flags & (MATERIAL_MASK | MATERIAL_BLEND))) return true;
    float3 passing = passes(scene, hit, ray->origin, ray->direction, errand.key, culled, sheet);
    if (!sheet) return passing.x == 0.0f;
    *light *= passing;
    return largest(*light) == 0.0f;
}

#endif
