// Owen-scrambled Sobol points (Burley 2020). A number depends only on the seed, the pixel, the
// sample's index and its place in the path. `pack::sequence` explains the table.

// Flips each bit by a hash of those below it (Laine and Karras 2011, with Vegdahl's constants).
FN uint scramble(uint x, uint key) {
    x ^= x * 0x3d20adeau;
    x += key;
    x *= key >> 16 | 1u;
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

// Which sample of which pixel.
typedef struct {
    uint key;
    uint index;
} Sampler;

// The points repeat after 65,536 samples, so each such run is scrambled anew.
FN Sampler sampler_for(uint2 seed, uint pixel, uint index) {
    Sampler sampler = {hash(hash(pixel + seed.x) ^ (seed.y + (index >> 16) * 0x9e3779b9u)), index};
    return sampler;
}

// Four pairs of numbers, not yet scrambled, for one vertex of a path.
typedef struct {
    uint4 pairs;
    uint key;
} SobolPoint;

// The camera is vertex 0. Vertices 1 and 2 share one point of 16 dimensions, as do 3 and 4, and so on.
FN SobolPoint sobol_point(const Scene *scene, Sampler sampler, uint vertex) {
    uint key = hash(sampler.key + ((vertex + 1) >> 1) * 0x68bc21ebu);
    uint half_of_point = vertex & 1;
    uint shuffled = reverse_bits(scramble(reverse_bits(sampler.index << 16 >> 16), key));
    global const uint4 *table = scene->sequence + 512 * half_of_point;
    SobolPoint point = {table[shuffled & 255] ^ table[256 + (shuffled >> 8 & 255)], key + half_of_point * 0x02e5be93u};
    return point;
}

FN float scrambled(uint digits, uint key, uint dimension) {
    key = (key ^ key >> 15) * (0x2c1b3c6du + dimension * 0x9e3779b8u);
    return to_unit_interval(reverse_bits(scramble(digits, key ^ key >> 13)));
}

// Pair 0, 1, 2 or 3 of a draw, in [0, 1) squared.
FN float2 sample_2d(SobolPoint point, uint which) {
    uint4 p = point.pairs;
    uint digits = which == 0 ? p.x : which == 1 ? p.y : which == 2 ? p.z : p.w;
    return (float2)(scrambled(digits & 0xffffu, point.key, 2 * which), scrambled(digits >> 16, point.key, 2 * which + 1));
}
