// It is read for one architecture, and NVRTC may compile it for another.
#if __CUDA_ARCH__ >= 900
#define TILE 64
#else
#define TILE 32
#endif

/// @threads TILE
extern "C" __global__ void by_macro() {}

/// @threads TILE * N
template <int N> __global__ void by_template() {}
template __global__ void by_template<2>();

namespace inner {
constexpr int ROWS = TILE;

/// @threads ROWS
__global__ void by_constant() {}
}

/// @threads 8
extern "C" __global__ void fixed() {}

#ifdef LATER
__global__ void later(OTHER* unknown) {}
#endif
