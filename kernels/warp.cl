// Instructions that only some devices have, each with a portable twin.
//
// The lanes of a warp vote on what to do next: NVIDIA's 32, or those of a sub-group. Without either,
// each work-item is a warp of one, and the same loops simply run to their end.

#if NVIDIA

#define WARP_SIZE 32u

// Groups of 512 work-items, which leaves each 128 registers. The driver allows them only to a kernel that asks.
#define LARGE_GROUPS __attribute__((reqd_work_group_size(512, 1, 1)))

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

#define LARGE_GROUPS

#if SUB_GROUPS
#if defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ >= 200
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define WARP_SIZE get_sub_group_size()
FN uint warp_count(bool yes) { return sub_group_reduce_add((uint)yes); }
#else
#define WARP_SIZE 1u
FN uint warp_count(bool yes) { return yes; }
#endif

FN uint reverse_bits(uint x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x00ff00ffu) << 8 | (x >> 8 & 0x00ff00ffu);
    return x << 16 | x >> 16;
}

#endif

#if SUB_GROUPS
// For a kernel that votes. It holds whole sub-groups of any width.
#define VOTING_GROUPS __attribute__((reqd_work_group_size(64, 1, 1)))
FN uint warp_lane(void) { return get_sub_group_local_id(); }
FN size_t warp_index(void) { return get_group_id(0) * get_num_sub_groups() + get_sub_group_id(); }
#else
#define VOTING_GROUPS
FN uint warp_lane(void) { return get_global_id(0) % WARP_SIZE; }
FN size_t warp_index(void) { return get_global_id(0) / WARP_SIZE; }
#endif
