#include "common.h"
#include HEADER(common)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define UNARY(name, op, ...) \
    kernel void CAT(map_, name)(global real* x __VA_OPT__(,) __VA_ARGS__) { x[get_global_id(0)] op; }
#define LOG(format, ...) printf(format, ##__VA_ARGS__)

typedef enum { NEAREST = 1 << 2, LINEAR = 'a' % 7, LAST = sizeof(float3) > 12 ? -1 : ~0u } filter;
typedef struct __attribute__((aligned(32))) particle {
    float3 position;
    union { uchar bytes[TILE][2]; long id; };
    struct particle* next;
    unsigned flags : 3;
} particle, *link;
constant float weights[] = {1.f, [4] = 2e-1f}, bias = 0x1p2;
constant char title[] = "caf\xc3\xa9 é";
constant sampler_t nearest = CLK_FILTER_NEAREST;

__asm4GCN twice(float*, unsigned int) {
    #s_pool s20 /* } */
    v_add_f32 v1, v1, v1 // it's "no C
};

UNARY(negate, *= -1)
UNARY(scale, *= a, const real a)

/** Moves each particle. */
__kernel __attribute__((reqd_work_group_size(TILE, 1, 1)))
void step(__global particle* restrict all, local float (*tile)[TILE], packed p, filter f
#ifdef DAMPING
          , float damping
#endif
) {
    local int counts<:TILE:>;
    if (f == LINEAR) <% LOG("}\n"); %> // {
#if TILE > 8 && !defined(SMALL)
    _Pragma("unroll") for (;;) {
#else
    while (1) {
#endif
    }
}

#if defined(IMAGES) || __has_include(<images.h>)
/// Copies an image.
kernel void copy(read_only image2d_t from, write_only image2d_t to, sampler_t s);
#elif PRECISION == 64
kernel void sum(global real* x, DATA_T y POST_ARGS) {}
#else
#line 7 "other.cl"
#error no copy
#endif
