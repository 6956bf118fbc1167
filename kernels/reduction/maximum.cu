#include "group.h"

/// The greatest of each block's share of the input.
/// @threads n
/// @checks_bounds
/// @work_group GROUP_SIZE
/// @length input = n
/// @length scratch = GROUP_SIZE
/// @length maxima = ceil_div(n, GROUP_SIZE)
extern "C" __global__ void __launch_bounds__(GROUP_SIZE) partial_maxima(unsigned n, const float* input, float* maxima) {
    extern __shared__ float scratch[];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x;
    scratch[lane] = input[i < n ? i : n - 1];
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (lane < stride) {
            scratch[lane] = fmaxf(scratch[lane], scratch[lane + stride]);
        }
    }
    if (lane == 0) {
        maxima[blockIdx.x] = scratch[0];
    }
}
