// Constants and arithmetic that every kernel uses.

#define PI 3.14159265f
#define INV_PI 0.318309886f
// The largest relative error of one rounding.
#define ROUNDING 0x1p-24f
#define BELOW_ONE 0x1.fffffep-1f

// Paths keep a stack of the media that they are in.
#if GLASS || VOLUMES
#define MEDIA 1
#else
#define MEDIA 0
#endif
// They pass some surfaces without a bounce.
#if THIN_GLASS || NULL_SURFACES
#define PASSES 1
#else
#define PASSES 0
#endif

// Everything is inlined, so that structs passed by pointer stay in registers.
#define FN static inline __attribute__((always_inline, unused))
// On a processor a call costs little, and a long function is better compiled once.
#if CPU
#define LONG_FN static __attribute__((noinline, unused))
#else
#define LONG_FN FN
#endif

// The bounds on rounding count on these being good to the last digit or two, as NVIDIA's are.
// OpenCL promises nothing of them, and Intel's runtime gives half the digits.
#if !NVIDIA
#undef native_recip
#undef native_divide
#undef native_sqrt
#undef native_rsqrt
#define native_recip(x) (1.0f / (x))
#define native_divide(a, b) ((a) / (b))
#define native_sqrt(x) sqrt(x)
#define native_rsqrt(x) (1.0f / sqrt(x))
#endif

FN float3 splat(float x) { return (float3)(x, x, x); }
FN float either(bool condition, float yes, float no) { return condition ? yes : no; }
FN float square(float x) { return x * x; }
FN float reciprocal(float x) { return native_recip(x); }
FN float ratio(float a, float b) { return native_divide(a, b); }
FN float safe_sqrt(float x) { return native_sqrt(max(x, 0.0f)); }
FN float saturate(float x) { return min(max(x, 0.0f), 1.0f); }
FN float max_component(float3 v) { return max(max(v.x, v.y), v.z); }
FN float total(float3 v) { return v.x + v.y + v.z; }
FN float sum_of(float4 v) { return (v.x + v.y) + v.z + v.w; }
FN float luminance(float3 c) { return 0.2126f * c.x + 0.7152f * c.y + 0.0722f * c.z; }
FN float3 unit(float3 v) { return v * native_rsqrt(dot(v, v)); }

// `unit` for a vector whose squared length might not fit a float.
FN float3 unit_of_any(float3 v) { return unit(v * reciprocal(max_component(fabs(v)))); }

// `v`, mirrored about the normal `n`. Both point away from the surface.
FN float3 reflect(float3 v, float3 n) { return 2.0f * dot(v, n) * n - v; }

// Three orthonormal axes; `z` is the normal.
typedef struct {
    float3 x, y, z;
} Frame;

// Duff et al. 2017, "Building an orthonormal basis, revisited".
FN Frame frame_from_normal(float3 z) {
    float side = copysign(1.0f, z.z);
    float a = -reciprocal(side + z.z);
    float b = z.x * z.y * a;
    Frame frame = {(float3)(1.0f + side * z.x * z.x * a, side * b, -side * z.x),
                 (float3)(b, side + z.y * z.y * a, -z.y), z};
    return frame;
}

FN float3 frame_to_local(Frame frame, float3 v) { return (float3)(dot(frame.x, v), dot(frame.y, v), dot(frame.z, v)); }
FN float3 frame_to_world(Frame frame, float3 v) { return v.x * frame.x + v.y * frame.y + v.z * frame.z; }

// Adds to a sum of two words, the low one first.
FN void add_to_long(global uint *sum, ulong more) {
    uint low = (uint)more, high = (uint)(more >> 32);
    if (low > 0) high += atomic_add(sum, low) > ~low;
    if (high > 0) atomic_add(sum + 1, high);
}
