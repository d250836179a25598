// A sparse grid of voxels. `pack/grids.rs` describes its layout.

#if GRIDS

typedef struct {
    // No value in it is larger.
    float majorant;
    // Its first word; NONE where all its values are the majorant.
    uint values;
    // The cells along its side. An empty block counts as one large brick.
    uint side;
} Brick;

FN Brick brick_at(const Scene *scene, global const Grid *grid, uint3 cell) {
    uint3 block = cell / (BRICK * BRICK), within = cell / BRICK % BRICK;
    uint first = scene->voxels[grid->root + (block.z * grid->blocks[1] + block.y) * grid->blocks[0] + block.x];
    if (first == NONE) return (Brick){0.0f, NONE, BRICK * BRICK};
    uint2 entry = vload2((within.z * BRICK + within.y) * BRICK + within.x, scene->voxels + first);
    return (Brick){as_float(entry.x), entry.y, BRICK};
}

FN float3 point_to_grid(global const Grid *grid, float3 p) { return transform_vector(grid->to_grid, p - translation(grid->to_grid)); }

FN float trilinear(global const ushort *corner, uint step, float3 f) {
    uint row = (BRICK + 1) * step, slice = (BRICK + 1) * row;
    float4 x0 = convert_float4((ushort4)(corner[0], corner[row], corner[slice], corner[slice + row]));
    float4 x1 = convert_float4((ushort4)(corner[step], corner[step + row], corner[step + slice], corner[step + slice + row]));
    float4 x = mix(x0, x1, f.x);
    float2 y = mix(x.even, x.odd, f.y);
    return mix(y.x, y.y, f.z);
}

// Outside its box a grid is zero, or if it `extends`, what it is at the nearest point.
FN float3 grid_at(const Scene *scene, global const Grid *grid, float3 point, bool extends) {
    float3 p = point_to_grid(grid, point), within = fmin(fmax(p, grid->low.xyz), grid->high.xyz);
    if (!extends && any(p != within)) return splat(0.0f);
    uint3 cell = convert_uint3(within);
    Brick brick = brick_at(scene, grid, cell);
    if (brick.values == NONE) return splat(brick.majorant);
    float3 f = within - convert_float3(cell);
    cell %= BRICK;
    uint channels = grid->channels;
    global const ushort *corner =
        (global const ushort *)(scene->voxels + brick.values) + ((cell.z * (BRICK + 1) + cell.y) * (BRICK + 1) + cell.x) * channels;
    float3 value = trilinear(corner, channels, f);
    if (channels > 1) value.yz = (float2)(trilinear(corner + 1, 3, f), trilinear(corner + 2, 3, f));
    return value * (brick.majorant * (1.0f / VOXEL_STEPS));
}

// A bound on the grid along a ray, from `t` on. `t_end` shrinks to where it stops holding.
FN float grid_majorant(const Scene *scene, global const Grid *grid, Ray ray, float t, float *t_end) {
    float3 origin = point_to_grid(grid, ray.origin), direction = transform_vector(grid->to_grid, ray.direction);
    float pace = max_component(fabs(direction));
    float3 inverse = native_recip(copysign(max(fabs(direction), 0x1p-40f * pace), direction));
    float3 low = (grid->low.xyz - origin) * inverse, high = (grid->high.xyz - origin) * inverse;
    float enter = max_component(min(low, high)), leave = -max_component(-max(low, high));
    if (!(t < leave && enter < leave)) return 0.0f;
    if (t < enter) {
        *t_end = min(*t_end, enter);
        return 0.0f;
    }
    // Far enough on to be past the wall that the last step ended at.
    float past = t + max(ratio(0x1p-10f, pace), 0x1p-20f * t);
    uint3 cell = convert_uint3(fmin(fmax(origin + past * direction, grid->low.xyz), grid->high.xyz));
    Brick brick = brick_at(scene, grid, cell);
    float3 wall = convert_float3(cell & ~(brick.side - 1)) + select(splat(0.0f), splat((float)brick.side), inverse > 0.0f);
    *t_end = min(*t_end, min(max(-max_component((origin - wall) * inverse), past), leave));
    return brick.majorant;
}

#endif
