// Surfaces that touch. Hits whose distances agree to within their errors are a tie, and count as one
// event: the surface of higher precedence is shaded, and the next ray starts clear of both.

// The nearest hit so far, and the stretch of the ray that holds it and all that tie with it.
typedef struct {
    Hit hit;
    // By the winding in the space where it is stored.
    uint side;
    // Where the stretch begins, made negative by a tie. It ends at the ray's `t_max`.
    float t_min;
} Nearest;

// An instance, and the side of it that a ray met. Never 0.
FN uint side_of(uint instance, bool front) { return 2 * (instance + 1) + front; }
FN global const Instance *side_instance(const Scene *scene, uint side) { return scene->instances + side / 2 - 1; }
FN bool side_is_front(uint side) { return side & 1; }

// A mirrored triangle that is stored in world space is wound the other way.
FN uint true_side(const Scene *scene, Hit hit, uint side) {
    return side ^ (hit.kind == PRIMITIVE_TRIANGLE && hit.instance == NONE && side_instance(scene, side)->handedness < 0.0f);
}

// `pack/precedence.rs` gives the order. Of equals, the later instance wins.
FN ulong precedence_of(const Scene *scene, uint side) {
    return upsample(side_instance(scene, side)->precedence | (side_is_front(side) ? PRECEDENCE_FRONT : 0), side);
}

// Of two hits in one instance, which tells them apart in any BVH.
FN uint number_in_mesh(const Scene *scene, Hit hit) { return as_uint(primitive_at(scene, hit.primitive)->b.w); }

// The loser becomes the winner's partner. The triangles on both sides of an edge, or a face that a mesh has twice, count once.
FN void break_tie(const Scene *scene, Nearest *nearest, Hit hit, uint side) {
    uint held = true_side(scene, nearest->hit, nearest->side), met = true_side(scene, hit, side);
    if (STABLE_TIES && met == held && number_in_mesh(scene, hit) > number_in_mesh(scene, nearest->hit))
        nearest->hit.primitive = hit.primitive;
    if (met == held) return;
    bool wins = precedence_of(scene, met) > precedence_of(scene, held);
    if (wins) {
        nearest->hit = hit;
        nearest->side = side;
    }
    uint partner = nearest->hit.partner;
    if (STABLE_TIES && MEDIA && !wins && partner && precedence_of(scene, partner) > precedence_of(scene, met)) return;
    if (MEDIA) nearest->hit.partner = wins ? held : met;
}
