// The megakernel of a processor. Each work-item keeps as many paths as a stream has rays, and they take each step together.

// Keeps Intel's compiler from spreading work-items over vector lanes, which takes it minutes.
__attribute__((vec_type_hint(float8)))
kernel void megakernel(LAUNCH_PARAMETERS, SCENE_PARAMETERS, MEGAKERNEL_PARAMETERS) {
    const Scene scene = {SCENE_VALUES};
    PixelSample work[STREAM_RAYS];
    PathState paths[STREAM_RAYS];
    ShadowRay shadows[STREAM_RAYS];
    StreamRay rays[STREAM_RAYS];
    uint leaving[STREAM_RAYS], taken = 0, traced = 0;
    RayFlags ray_flags;
    FOR_EACH_IN(ULONG_MAX, i) work[i] = (PixelSample){(uint2)(NONE), 0};
    bool has_work = true;
    for (RaySet alive = 0, ended = ULONG_MAX;; alive &= ~ended) {
        FOR_EACH_IN(ended, i) {
            if (!is_in_launch(&params, work[i]) && !(has_work = has_work && next_item(&params, items_taken, blocks, &taken, work + i))) continue;
            paths[i] = begin_sample(&scene, &params, filter, work[i]);
            leaving[i] = NONE;
            alive |= (RaySet)1 << i;
        }
        if (!alive) break;

        RaySet lit = ended = 0;
        // One call for both kinds of ray, because it is long to compile.
#pragma unroll 1
        for (uint are_shadows = 0; are_shadows < 2; are_shadows++) {
            RaySet set = are_shadows ? lit : alive;
            FOR_EACH_IN(set, i) {
                Ray ray = are_shadows ? shadow_ray(shadows + i, &ray_flags) : path_ray(&params, paths + i, &ray_flags);
                stream_ray_begin(rays + i, ray, leaving[i], ray_flags);
            }
            intersect_stream(&scene, rays, set);
            traced += popcount(set);
            if (are_shadows) break;
            FOR_EACH_IN(alive, i) {
                Hit hit = traversal_result(&rays[i].traversal);
                leaving[i] = primitive_left(hit);
                shadows[i].radiance = 0.0f;
                if (COMPOSITING) shadows[i].split = 0;
                ended |= (RaySet)!shade_in_turn(&scene, &params, aovs, counters, work[i], paths + i, hit, shadows + i) << i;
                lit |= (RaySet)is_lit(shadows + i) << i;
            }
        }
        RaySet arrived = 0;
        FOR_EACH_IN(lit, i) arrived |= (RaySet)(rays[i].traversal.nearest.hit.primitive == NONE) << i;
        FOR_EACH_IN(arrived, i) {
            shadows[i].radiance *= rays[i].transmittance;
            add_direct_light(&scene, &params, paths + i, shadows + i, rays[i].traversal.nearest.hit);
        }
        FOR_EACH_IN(ended, i) finish_sample(screen, &params, sums, aovs, counters, work + i, paths + i);
    }
    add_to_long(counters + COUNT_RAYS, traced);
}
