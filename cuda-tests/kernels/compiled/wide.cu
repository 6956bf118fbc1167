// NVIDIA's header makes `int64_t` another type than the reader has for it.
#include <stdint.h>
#include <cooperative_groups.h>

struct Span { int64_t start; uint64_t lengths[2]; size_t count; long own; };
__device__ int64_t total;

__global__ void mixed(const int64_t* a, uint64_t b, size_t c, long d, long long e, Span span) {}
__global__ void over(int64_t* x) {}
__global__ void over(float* x) {}

template <class T> __global__ void fill(T* x) { *x = 1; }
template <> __global__ void fill<int64_t>(int64_t* x) { *x = 2; }
template <> __global__ void fill<size_t>(size_t* x) { *x = 3; }

template <class A, class B> static __global__ void pair(A* a, B* b) {}
template __global__ void pair<uint64_t, long>(uint64_t*, long*);

// Their symbols differ as those of `long` and `long long` do.
template <class T> __global__ void along_l(T* x) {}
template <class T> __global__ void along_x(T* x) {}
template __global__ void along_l<long>(long*);
template __global__ void along_x<long>(long*);

template <class T> __global__ void both(T* x) {}
template __global__ void both<long>(long*);
template __global__ void both<long long>(long long*);
