// Making a guide from the vertices that training recorded. Every sum is of integers, so the order of the atomics changes nothing.

#if GUIDING

// The share that a guide takes of the lobes that it stands in for, and the vertices that earn a cell half of that.
#define GUIDED_SHARE 0.7f
#define VERTICES_FOR_HALF 64.0f
// The share of a cell's variance that counts, beside its mean, in what a ray finds there.
#define VARIANCE_SHARE 0.1f
// No vertex counts for more than this many times its cell's mean.
#define BRIGHTEST_VERTEX 32.0f
// The shares of the numbers of a light sample that stay even.
#define UNGUIDED_CHOICE 0.3f
#define UNGUIDED_ENVIRONMENT 0.5f
// A bin's neighbour counts for this much of it.
#define BLUR 0.1f

FN uint cell_of(global const float *splits, uint depth, global const TrainingVertex *vertex) {
    return guide_cell(splits, depth, vertex->point.xyz, vertex->normal.xyz);
}

// A sum of floats of any size: each word adds up the leading digits of those of two exponents. The first word is left free.
FN void add_by_exponent(global uint *sums, float value) {
    uint bits = as_uint(value);
    if (value >= 0x1p-120f && value < 0x1p120f) atomic_add(sums + (bits >> 24), (128 | (bits >> 16 & 127)) << (bits >> 23 & 1));
}

// The mean of `count` such values, and roughly their root mean square.
FN float2 moments_of(global const uint *sums, float count) {
    float mean = 0.0f, square_over_top = 0.0f, top = 0.0f;
    for (uint word = EXPONENT_WORDS - 1; word > 0; word--) {
        if (sums[word] == 0) continue;
        float least = as_float(word << 24), part = least * ((float)sums[word] / (128.0f * count));
        top = max(top, least);
        mean += part;
        square_over_top += part * (2.0f * least / top);
    }
    return (float2)(mean, max(sqrt(square_over_top) * sqrt(top), mean));
}

// Adds each path's direct and indirect light to the cells of its vertices.
kernel void sum_cells(FIT_PARAMETERS) {
    if (get_global_id(0) >= paths) return;
    float indirect = 0.0f;
    for (uint i = TRAINING_DEPTH; i-- > 0;) {
        global const TrainingVertex *vertex = vertices + i * paths + get_global_id(0);
        if (!vertex->found) continue;
        if (vertex->point.w > 0.0f && vertex->found & VERTEX_SCATTERS) {
            global uint *own = sums + cell_of(splits, depth, vertex) * 2 * EXPONENT_WORDS;
            atomic_inc(own);
            add_by_exponent(own, vertex->direct / vertex->point.w);
            add_by_exponent(own + EXPONENT_WORDS, indirect / vertex->point.w);
        }
        indirect += vertex->emitted + vertex->direct;
    }
}

kernel void resolve_cells(FIT_PARAMETERS) {
    uint index = get_global_id(0);
    if (index >> depth) return;
    global const uint *own = sums + index * 2 * EXPONENT_WORDS;
    float count = (float)own[0];
    float2 direct = moments_of(own, count), indirect = moments_of(own + EXPONENT_WORDS, count);
    GuideCell cell = {direct.x + indirect.x, direct.y, indirect.y, GUIDED_SHARE * count / (count + VERTICES_FOR_HALF)};
    cells[index] = cell;
}

// Adds to the integral over a bin of the integrand's square. The pdf of least variance goes by its root (Rath et al. 2020,
// "Variance-aware path guiding").
FN void add_to_bin(global uint2 *bin, float value, float pdf) {
    if (value > 0.0f && pdf > 0.0f) add_to_long((global uint *)bin, convert_ulong(fmin(square(value) * pdf, 0x1p20f) * 0x1p20f));
}

// `values` are those of the vertex's ray and of its light sample.
FN void add_to_histograms(global uint2 *bins, global const TrainingVertex *vertex, float2 values) {
    uint found = vertex->found;
    float2 pdfs = vload_half2(0, (global const half *)&vertex->light_pdfs);
    add_to_bin(bins + DIRECTION_BINS + found % quadtree_bins(DIRECTION_LEVELS), values.x, vertex->normal.w);
    add_to_bin(bins + CHOICE_BINS + (found >> VERTEX_CHOICE_SHIFT) % quadtree_bins(CHOICE_LEVELS), values.y, pdfs.x);
    if (found & VERTEX_SAMPLES_ENVIRONMENT)
        add_to_bin(bins + ENVIRONMENT_BINS + (found >> VERTEX_ENVIRONMENT_SHIFT) % quadtree_bins(ENVIRONMENT_LEVELS), values.y, pdfs.y);
}

// Adds what each vertex found to its cell's histograms, and clears its record. A ray that ends on
// a rough surface finds what the cell there holds, which is much less noisy than the rest of its own path.
kernel void sum_bins(FIT_PARAMETERS) {
    if (get_global_id(0) >= paths) return;
    float incident = 0.0f;
    for (uint i = TRAINING_DEPTH; i-- > 0;) {
        global TrainingVertex *vertex = vertices + i * paths + get_global_id(0);
        uint found = vertex->found;
        if (!found) continue;
        float reflected = vertex->direct + incident;
        if (vertex->point.w > 0.0f && found & VERTEX_SCATTERS) {
            uint index = cell_of(splits, depth, vertex);
            GuideCell cell = cells[index];
            float2 values = fmin((float2)(incident, vertex->direct) / (vertex->point.w * cell.mean), BRIGHTEST_VERTEX);
            if (cell.mean > 0.0f) add_to_histograms(histograms + index * CELL_BINS, vertex, values);
            float2 moments = (float2)(cell.mean, hypot(cell.direct_rms, cell.indirect_rms));
            if (found & VERTEX_IS_ROUGH) reflected = vertex->point.w * length(moments * sqrt((float2)(1.0f - VARIANCE_SHARE, VARIANCE_SHARE)));
        }
        incident = vertex->emitted + reflected;
        vertex->found = 0;
    }
}

FN float bin_value(uint2 bin) { return (float)bin.x + (float)bin.y * 0x1p32f; }

// The octahedral map's edges fold in their middles. The environment's square just ends.
FN uint neighbour(uint levels, int2 place, bool folds) {
    int last = (1 << levels) - 1;
    int2 within = clamp(place, 0, last);
    if (folds && place.x != within.x) within.y = last - within.y;
    if (folds && place.y != clamp(place.y, 0, last)) within.x = last - within.x;
    return bin_at(convert_uint2(within));
}

kernel void smooth_bins(FIT_PARAMETERS) {
    uint index = get_global_id(0), bin = index % CELL_BINS;
    if (index / CELL_BINS >> depth) return;
    global const uint2 *own = histograms + (index - bin);
    float sum = 0.0f;
    if (bin >= CHOICE_BINS) {
        sum = bin_value(own[bin]) + BLUR * (bin_value(own[max(bin - 1, CHOICE_BINS)]) + bin_value(own[min(bin + 1, CELL_BINS - 1)]));
    } else {
        bool is_direction = bin < ENVIRONMENT_BINS;
        uint first = is_direction ? DIRECTION_BINS : ENVIRONMENT_BINS, levels = is_direction ? DIRECTION_LEVELS : ENVIRONMENT_LEVELS;
        int2 place = convert_int2(place_of_bin(bin - first));
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                sum += (x ? BLUR : 1.0f) * (y ? BLUR : 1.0f) * bin_value(own[first + neighbour(levels, place + (int2)(x, y), is_direction)]);
    }
    weights[index] = sqrt(sum);
}

// `even` is the share that is spread evenly.
FN void build_quadtree(global ushort4 *tree, uint levels, global const float *weights, float even) {
    uint bins = quadtree_bins(levels), given = 0;
    float sum = 0.0f, below = 0.0f;
    for (uint bin = 0; bin < bins; bin++) sum += weights[bin];
    if (!(sum > 0.0f)) even = 1.0f;
    uint least = (uint)(even * (float)(QUADTREE_TOTAL / bins)), rest = QUADTREE_TOTAL - least * bins;
    global ushort *counts = (global ushort *)(tree + quadtree_level(levels - 1));
    for (uint bin = 0; bin < bins; bin++) {
        below += weights[bin];
        uint until = bin + 1 == bins ? rest : sum > 0.0f ? clamp((uint)(below / sum * (float)rest), given, rest) : 0;
        counts[bin] = least + until - given;
        given = until;
    }
    for (uint node = quadtree_level(levels); node-- > 1;) {
        ushort4 children = tree[node];
        ((global ushort *)tree)[node - 1] = children.x + children.y + children.z + children.w;
    }
}

kernel void build_quadtrees(FIT_PARAMETERS) {
    uint index = get_global_id(0) % (1u << depth), which = get_global_id(0) >> depth;
    if (which > 2) return;
    uint3 layout = which == 0   ? (uint3)(DIRECTION_NODES, DIRECTION_LEVELS, DIRECTION_BINS)
                   : which == 1 ? (uint3)(ENVIRONMENT_NODES, ENVIRONMENT_LEVELS, ENVIRONMENT_BINS)
                                : (uint3)(CHOICE_NODES, CHOICE_LEVELS, CHOICE_BINS);
    float even = which == 0 ? 0.0f : which == 1 ? UNGUIDED_ENVIRONMENT : UNGUIDED_CHOICE;
    build_quadtree(quadtrees + index * CELL_NODES + layout.x, layout.y, weights + index * CELL_BINS + layout.z, even);
}

#endif
