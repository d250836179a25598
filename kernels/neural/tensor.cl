// What the neural denoiser's kernels share. `training/network.py` is the same in PyTorch.
//
// A tensor is planes of float4, each of a level's size. What lies outside a level is 0.

#define HERE ((int2)((int)get_global_id(0), (int)get_global_id(1)))

FN bool inside(int2 p, int2 size) { return (uint)p.x < (uint)size.x && (uint)p.y < (uint)size.y; }
FN int place(int plane, int2 p, int2 size) { return (plane * size.y + p.y) * size.x + p.x; }
FN int2 nearest(int2 p, int2 size) { return clamp(p, (int2)(0), size - 1); }

FN float4 load(global const float4 *tensor, int plane, int2 p, int2 size) {
    return inside(p, size) ? tensor[place(plane, p, size)] : (float4)(0.0f);
}
