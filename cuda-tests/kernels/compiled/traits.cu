// With NVIDIA's `int64_t`, the reader's names for these kernels do not compile.
#include <cstdint>
#include <cub/warp/warp_reduce.cuh>

template <class T> struct Neutral;
template <> struct Neutral<std::int64_t> { static constexpr int value = 0; };

template <class T> __global__ void sum(T* x) {
    __shared__ typename cub::WarpReduce<T>::TempStorage storage;
    *x = Neutral<T>::value + cub::WarpReduce<T>(storage).Sum(x[threadIdx.x]);
}
template __global__ void sum<std::int64_t>(std::int64_t*);

__global__ void max(std::uint64_t* x, long long prolong) {}
