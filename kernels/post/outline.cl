// Outlines: grey, then Sobel's operator, over a tile in local memory with a halo of one pixel.
// X of the tile is the picture's grey, for a line drawing, and Y is whether the pixel is selected.

POST_KERNEL(outline) {
    local float2 tile[POST_GROUP + 2][POST_GROUP + 2];
    int x = (int)get_local_id(0), y = (int)get_local_id(1), side = (int)get_local_size(0), haloed = side + 2;
    for (int i = y * side + x; i < haloed * haloed; i += side * side) {
        int2 p = HERE - (int2)(x, y) + (int2)(i % haloed, i / haloed) - 1;
        uint id = params.selection_words > 0 ? aovs[index_of(p, SIZE)].id : 0;
        bool selected = id / 32 < params.selection_words && selection[id / 32] >> id % 32 & 1u;
        tile[i / haloed][i % haloed] = (float2)(luminance(READ(p).xyz), (float)selected);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!inside(HERE, SIZE)) return;

    float2 across = 0.0f, down = 0.0f;
    for (int i = 0; i < 3; i++) {
        float weight = i == 1 ? 2.0f : 1.0f;
        across += weight * (tile[y + i][x + 2] - tile[y + i][x]);
        down += weight * (tile[y + 2][x + i] - tile[y][x + i]);
    }
    float2 edge = sqrt(across * across + down * down);
    float4 color = READ(HERE);
    // What is black and partly clear is a caught shadow, and no paper.
    float paper = color.w < 0.999f ? saturate(16.0f * max_component(color.xyz)) : 1.0f;
    if (params.flags & POST_LINES) color.xyz = paper * (1.0f - saturate(2.0f * edge.x));
    write_imagef(out, HERE, mix(color, (float4)(1.0f, 0.6f, 0.1f, 1.0f), saturate(0.5f * edge.y)));
}
