// Maps from the unit square to shapes and pdfs.

FN float2 on_circle(float turns) {
#if CPU
    // A processor's library routines cost several times this polynomial, which is good to 1e-6.
    float2 t = (float2)(turns + 0.25f, turns);
    t = 0.25f - fabs(t - 0.25f - floor(t + 0.25f));
    float2 s = t * t;
    return t * (6.28318516f + s * (-41.3416550f + s * (81.6010041f + s * (-76.5497823f + s * 39.5367061f))));
#else
    // The fast sine is most exact within half a turn of zero.
    float angle = 2.0f * PI * (turns - 0.5f);
    return -(float2)(native_cos(angle), native_sin(angle));
#endif
}

FN float2 sample_disk(float2 u) { return safe_sqrt(u.x) * on_circle(u.y); }

// Within the polygon of this many corners on the unit circle. The first is `rotation` turns from +X.
FN float2 sample_polygon(float2 u, float corners, float rotation) {
    float at = u.y * corners, side = floor(at);
    float2 turns = rotation + (float2)(side, side + 1.0f) * reciprocal(corners);
    turns -= floor(turns);
    return safe_sqrt(u.x) * mix(on_circle(turns.x), on_circle(turns.y), at - side);
}

// About +Z, with pdf z / pi.
FN float3 sample_cosine_hemisphere(float2 u) { return (float3)(sample_disk(u), safe_sqrt(1.0f - u.x)); }

// Uniform over the cap of the unit sphere that reaches `depth` below +Z.
FN float3 sample_spherical_cap(float2 u, float depth) {
    float below = u.x * depth;
    return (float3)(safe_sqrt(below * (2.0f - below)) * on_circle(u.y), 1.0f - below);
}

// Uniform barycentric coordinates (Heitz 2019, "A low-distortion map between triangle and square").
FN float2 sample_triangle(float2 u) {
    return u.y > u.x ? (float2)(0.5f * u.x, u.y - 0.5f * u.x) : (float2)(u.x - 0.5f * u.y, 0.5f * u.y);
}

// In [0, 1), with a pdf that runs straight from `a` to `b`.
FN float sample_linear(float u, float a, float b) {
    float sum = a + b;
    a = ratio(a, sum), b = ratio(b, sum);
    float below = a + safe_sqrt(mix(a * a, b * b, u));
    return sum > 0.0f && below > 0.0f ? min(ratio(u, below), BELOW_ONE) : u;
}

// Stretches the part of [0, 1) that `u` fell in back over the whole, so that it can choose again.
FN float remap(float u, float start, float width) { return fmin(ratio(u - start, width), BELOW_ONE); }

// The octahedral map from the square about the origin, with +Z in the middle. The result's components add up to 1 in size.
FN float3 octahedral_fold(float2 p) {
    float z = 1.0f - fabs(p.x) - fabs(p.y);
    return (float3)(p - copysign((float2)(max(-z, 0.0f)), p), z);
}

// The same from the unit square, with +Y in the middle.
FN float3 octahedral_direction(float2 u) { return octahedral_fold(2.0f * u - 1.0f).xzy; }

// Its inverse for a unit vector, and in Z the square's area for each unit of solid angle.
FN float3 octahedral_point(float3 direction) {
    float scale = reciprocal(total(fabs(direction)));
    float2 p = direction.xz * scale;
    if (direction.y < 0.0f) p = copysign(1.0f - fabs(p.yx), p);
    return (float3)(0.5f * p + 0.5f, 0.25f * scale * scale * scale);
}

// Whether `u` falls in the second of two counts. It is left with its place within the one that it fell in.
FN bool falls_in_second(float *u, float first, float second) {
    float at = *u * (first + second);
    bool is_second = at >= first && second > 0.0f;
    *u = remap(at, is_second ? first : 0.0f, is_second ? second : first);
    return is_second;
}

// Two 16-bit coordinates on an octahedron. Not of unit length.
FN float3 octahedral_decode(uint packed) {
    float2 p = (float2)((float)(packed & 0xffffu), (float)(packed >> 16)) * (1.0f / 32766.0f) - 1.0f;
    return octahedral_fold(p);
}
