typedef const int fixed_int;

const __constant__ int table[2] = {1, 2};
__device__ const int after = 3;
constexpr __constant__ int known = 4;
__constant__ fixed_int aliased = 5;
__device__ volatile int* const pinned = nullptr;
constexpr __device__ int* nowhere = nullptr;

__constant__ int plain = 6;
const volatile __constant__ int watched[2] = {7, 8};
__device__ const int* pointer;

extern "C" __global__ void use(const volatile void** out) {
    out[0] = table, out[1] = &after, out[2] = &known, out[3] = &aliased, out[4] = &pinned, out[5] = &nowhere;
}
