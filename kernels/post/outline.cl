// Outlines: grey, then Sobel's operator, over a tile in local memory with a halo of one pixel.
// X of the tile is the picture's grey, for a line drawing, and Y is whether the pixel is selected.

#define HALOED (OUTLINE_TILE + 2)

__attribute__((reqd_work_group_size(OUTLINE_TILE, OUTLINE_TILE, 1))) STAGE(outline) {
    local float2 tile[HALOED][HALOED];
    int x = (int)get_local_id(0), y = (int)get_local_id(1);
    for (int i = y * OUTLINE_TILE + x; i < HALOED * HALOED; i += OUTLINE_TILE * OUTLINE_TILE) {
        int2 p = HERE - (int2)(x, y) + (int2)(i % HALOED, i / HALOED) - 1;
        bool selected = grade.selected != NONE && layers[index_of(p, SIZE)].id == grade.selected;
        tile[i / HALOED][i % HALOED] = (float2)(luminance(READ(p).xyz), (float)selected);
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
    if (grade.flags & GRADE_LINES) color.xyz = 1.0f - saturate(2.0f * edge.x);
    write_imagef(out, HERE, mix(color, (float4)(1.0f, 0.6f, 0.1f, 1.0f), saturate(0.5f * edge.y)));
}
