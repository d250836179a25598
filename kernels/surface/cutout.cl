// Surfaces that let some rays pass: culled backs, alpha, and clear sheets in the way of a shadow ray.

#if CUTOUTS

// The choice depends on the ray and the primitive alone, since a split triangle can be tested twice.
FN bool stops_ray(const Scene *scene, Hit hit, const Ray *ray, Errand errand, float3 *light) {
    uint index = instance_of(scene, hit);
    global const Instance *instance = scene->instances + index;
    uint flags = scene->materials[instance->material].flags;
    bool sheet = GLASS && errand.shadow && flags & MATERIAL_SHEET;
    bool culled = errand.cull && !(flags & (MATERIAL_DOUBLE_SIDED | MATERIAL_SOLID));
    if (!(sheet || culled || flags & (MATERIAL_MASK | MATERIAL_BLEND))) return true;

    float3 origin = ray->origin, direction = ray->direction;
    if (INSTANCES && hit.instance != NONE) {
        origin = point_to_world(instance, origin);
        direction = times(instance->to_world, direction);
    }
    Surface surface = surface_at(scene, hit, origin, direction);
    if (culled && !surface.front) return false;
    uint key = hash(hash(errand.key + index) + 2 * surface.triangle + surface.front);
    if (to_unit_interval(key) >= opacity_at(scene, surface.material, surface.uvs, surface.color.w)) return false;
#if GLASS
    if (sheet) {
        Bsdf bsdf = bsdf_at(scene, &surface, -direction, 1.0f);
        *light = select(splat(0.0f), *light, to_unit_interval(hash(key)) < bsdf_passing(&bsdf));
        return largest(*light) == 0.0f;
    }
#endif
    return true;
}

#endif
