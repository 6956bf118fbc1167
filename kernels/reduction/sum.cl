#include "group.h"

/// Adds up each work-group's share of the input.
/// @threads n
/// @checks_bounds
/// @length input = n
/// @length scratch = GROUP_SIZE
/// @length sums = ceil_div(n, GROUP_SIZE)
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
kernel void partial_sums(uint n, global const float* input, local float* scratch, global float* sums) {
    size_t i = get_global_id(0), lane = get_local_id(0);
    scratch[lane] = i < n ? input[i] : 0.0f;
    for (size_t stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < stride) {
            scratch[lane] += scratch[lane + stride];
        }
    }
    if (lane == 0) {
        sums[get_group_id(0)] = scratch[0];
    }
}
