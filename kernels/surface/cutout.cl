// Surfaces that let some rays pass: culled backs, alpha, and thin-walled glass in the way of a shadow ray.

#if CUTOUTS

// 1 for each channel of a ray that passes, and 0 for each that does not.
// The choice depends on the ray and the primitive alone, since a split triangle can be tested twice.
LONG_FN float3 passes(const Scene *scene, Hit hit, float3 origin, float3 direction, float time, uint key, bool culled, bool thin) {
    uint index = instance_of(scene, hit);
    global const Instance *instance = scene->instances + index;
    if (INSTANCES && hit.instance != NONE) {
        origin = point_to_world(instance, origin);
        direction = transform_vector(instance->to_world, direction);
    }
    if (moves(instance)) {
        Affine motion = motion_at(scene, instance, time);
        origin = affine_point(motion, origin), direction = affine_vector(motion, direction);
    }
    Surface surface = surface_at(scene, hit, origin, direction, time);
    if (culled && !surface.front) return splat(1.0f);
    key = hash(hash(key + index) + 2 * surface.triangle + surface.front);
    if (to_unit_interval(key) >= opacity_at(scene, surface.material, surface.uvs, surface.color.w)) return splat(1.0f);
#if THIN_GLASS
    if (thin && !(ONE_SIDED && surface.material->flags & MATERIAL_ONE_SIDED && !surface.front)) {
        Bsdf bsdf = bsdf_at(scene, &surface, -direction, 1.0f);
        return select(splat(0.0f), splat(1.0f), to_unit_interval(hash(key)) < bsdf_thin_transmittance(&bsdf));
    }
#endif
    return splat(0.0f);
}

FN bool any_hit(const Scene *scene, Hit hit, const Ray *ray, RayFlags ray_flags, float3 *transmittance) {
    uint flags = scene->materials[scene->instances[instance_of(scene, hit)].material].flags;
    bool thin = THIN_GLASS && ray_flags.shadow && flags & MATERIAL_THIN;
    bool culled = ray_flags.cull && !(flags & (MATERIAL_DOUBLE_SIDED | MATERIAL_BOUNDS_MEDIUM | MATERIAL_BOUNDARY));
    if (!(thin || culled || flags & (MATERIAL_MASK | MATERIAL_BLEND))) return true;
    float3 passing = passes(scene, hit, ray->origin, ray->direction, ray->time, ray_flags.key, culled, thin);
    if (!thin) return passing.x == 0.0f;
    *transmittance *= passing;
    return max_component(*transmittance) == 0.0f;
}

#endif
