// What the effects of the post chain have in common. `post/effects.rs` lists them.

// Each reads one image and writes the other, and may use the rest of `PassArguments`.
#define POST_KERNEL(name) kernel void name(PASS_PARAMETERS)

constant sampler_t NEAREST = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define HERE ((int2)((int)get_global_id(0), (int)get_global_id(1)))
#define SIZE ((int2)((int)params.size[0], (int)params.size[1]))
// The pixel at `p`, or the nearest one to it.
#define READ(p) read_imagef(source, NEAREST, (p))

FN bool inside(int2 p, int2 size) { return (uint)p.x < (uint)size.x && (uint)p.y < (uint)size.y; }
FN int index_of(int2 p, int2 size) { return clamp(p.y, 0, size.y - 1) * size.x + clamp(p.x, 0, size.x - 1); }
