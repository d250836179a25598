// Instructions that only some devices have, each with a portable twin.
//
// With NVIDIA's, the 32 lanes of a warp vote on what to do next. Without them each work-item
// is a warp of one, and the same loops simply run to their end.

#if NVIDIA

#define WARP_SIZE 32u

// How many lanes of the warp say yes. All of them must ask together.
FN uint warp_count(bool yes) {
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(votes)
                     : "r"((uint)yes));
    return popcount(votes);
}

FN uint reverse_bits(uint x) {
    __asm__("brev.b32 %0, %1;" : "=r"(x) : "r"(x));
    return x;
}

#else

#define WARP_SIZE 1u

FN uint warp_count(bool yes) { return yes; }

FN uint reverse_bits(uint x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x00ff00ffu) << 8 | (x >> 8 & 0x00ff00ffu);
    return x << 16 | x >> 16;
}

#endif
