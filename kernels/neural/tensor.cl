// What the neural denoiser's kernels share. `training/network.py` is the same in PyTorch.
//
// A tensor is planes of float4, each of a level's size. What lies outside a level is 0.

FN int place(int plane, int2 p, int2 size) { return (plane * size.y + p.y) * size.x + p.x; }

FN float4 load(global const float4 *tensor, int plane, int2 p, int2 size) {
    return inside(p, size) ? tensor[place(plane, p, size)] : (float4)(0.0f);
}

// For matrix instructions, the features and what the layers hand on are planes of four halves.
FN void store_activation(global float4 *tensor, int plane, int2 p, int2 size, float4 value) {
#if MATRICES
    vstorea_half4(value, place(plane, p, size), (global half *)tensor);
#else
    tensor[place(plane, p, size)] = value;
#endif
}
