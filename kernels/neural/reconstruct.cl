// Puts the filtered light in place of the light that went in. Pixels may together take more of a bright sample than it holds,
// so wherever a neighbourhood comes out with more light than it had, it is scaled back.

// A neighbourhood's weights fall to 0 at this many cells from its middle.
#define NEIGHBOURHOOD 4
// Each cell's factor waits in a plane that the filter leaves free.
#define FACTORS (SMOOTHED + 1)
// Past this many samples, which is all that the network has seen, the change is scaled down as the noise's variance is.
#define FADES_FROM 256.0f

// For each cell, the light that went into the filter and the light that came out.
kernel void sum_filtered_cells(PICTURE_PARAMETERS) {
    if (!inside(HERE, cells_in(size))) return;
    const int2 first = HERE * CELL, end = min(first + CELL, size);
    float2 sum = 0.0f;
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++) {
            const float4 light = tensor[place(SMOOTHED, (int2)(x, y), size)];
            sum += (float2)(light.w, total(light.xyz));
        }
    cells[place(0, HERE, cells_in(size))] = sum;
}

kernel void write_factors(PICTURE_PARAMETERS) {
    if (!inside(HERE, cells_in(size))) return;
    float2 sum = 0.0f;
    for (int y = 1 - NEIGHBOURHOOD; y < NEIGHBOURHOOD; y++)
        for (int x = 1 - NEIGHBOURHOOD; x < NEIGHBOURHOOD; x++) {
            const int2 cell = HERE + (int2)(x, y);
            if (inside(cell, cells_in(size))) sum += (float)((NEIGHBOURHOOD - abs(x)) * (NEIGHBOURHOOD - abs(y))) * cells[place(0, cell, cells_in(size))];
        }
    tensor[place(FACTORS, HERE, size)] = sum.x < sum.y ? sum.x / sum.y : 1.0f;
}

FN float factor_at(global const float4 *tensor, int2 p, int2 size) {
    float sum = 0.0f;
    for (int i = 0; i < 4; i++) {
        int2 cell;
        const float weight = weight_of_cell(p, size, i, &cell);
        sum += weight * tensor[place(FACTORS, cell, size)].x;
    }
    return sum;
}

kernel void reconstruct(PICTURE_PARAMETERS) {
    if (!inside(HERE, size)) return;
    const float4 pixel = READ(HERE);
    const float3 change = factor_at(tensor, HERE, size) * tensor[place(SMOOTHED, HERE, size)].xyz - tensor[place(POOLED, HERE, size)].xyz;
    const float strength = FADES_FROM / max((float)aovs[place(0, HERE, size)].samples, FADES_FROM);
    write_imagef(out, HERE, (float4)(within(light_in(pixel) + strength * change, splat(0.0f), splat(FLT_MAX)), pixel.w));
}
