// Surfaces that touch. Hits whose distances agree to within their errors are a tie, and count as one
// event: the surface of higher precedence is shaded, and the next ray starts clear of both.

// The nearest hit so far, and the stretch of the ray that holds it and all that tie with it.
typedef struct {
    Hit hit;
    // By the winding in the space where it is stored.
    bool front;
    // The stretch ends at the ray's `t_max`.
    float t_min;
} Nearest;

// An instance, and the side of it that a ray met. Never 0.
FN uint side_of(const Scene *scene, Hit hit, bool front) {
    uint instance = instance_of(scene, hit);
    bool mirrored = hit.kind == PRIMITIVE_TRIANGLE && hit.instance == NONE && scene->instances[instance].handedness < 0.0f;
    return 2 * (instance + 1) + (front != mirrored);
}

FN global const Instance *side_instance(const Scene *scene, uint side) { return scene->instances + side / 2 - 1; }
FN bool side_is_front(uint side) { return side & 1; }

// `pack/precedence.rs` gives the order. Of equals, the later instance wins.
FN ulong precedence_of(const Scene *scene, uint side) {
    return upsample(side_instance(scene, side)->precedence | (side_is_front(side) ? PRECEDENCE_FRONT : 0), side);
}

// Whether a primitive was met before: the BVH holds copies of a triangle that it has split.
FN bool is_met_again(const Scene *scene, const Nearest *nearest, Hit hit, Primitive p) {
    global const Primitive *other = primitive_at(scene, nearest->hit.primitive);
    return hit.instance == nearest->hit.instance && as_uint(p.a.w) == as_uint(other->a.w) && as_uint(p.b.w) == as_uint(other->b.w);
}

// The loser becomes the winner's partner. `t` is the middle of the stretch so far.
FN void break_tie(const Scene *scene, Nearest *nearest, float t, Hit hit, bool front) {
    uint old = side_of(scene, nearest->hit, nearest->front), side = side_of(scene, hit, front);
    // A ray through an edge meets the triangles on both sides of it, which are one surface.
    if (side == old && (min(hit.uv.x, hit.uv.y) == 0.0f || hit.uv.x + hit.uv.y >= 1.0f - 4.0f * ROUNDING)) return;
    bool wins = side == old ? hit.t < t : precedence_of(scene, side) > precedence_of(scene, old);
    if (wins) {
        nearest->hit = hit;
        nearest->front = front;
    }
    nearest->hit.partner = !GLASS ? 1 : wins ? old : side;
}
