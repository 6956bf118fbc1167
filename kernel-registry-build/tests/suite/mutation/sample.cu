#include <cuda_fp16.h>
#include "common.h"

namespace math::inline v1 {
constexpr int round_up(int n, int to) { return (n + to - 1) / to * to; }
enum class Mode : unsigned char { Add, Max = 1'0 };
template <class T, int N = 4> struct alignas(16) Vector { T lanes[N]; static constexpr int size = N; };
template <class T> using Pair = Vector<T, 2>;
}
namespace m = math;
using namespace math;

struct Base { int id; virtual ~Base() {} };
class Body final : public m::Pair<half> {
    mutable double mass[round_up(TILE, 3)];
public:
    __host__ __device__ Body(int n) : mass{1.0}, count(n) {}
    bool operator<(const Body& other) const { return count < other.count; }
    decltype(1 + 2u) count = 0;
};

__constant__ float table[2][TILE], *cursor = nullptr;
__device__ Vector<Vector<char>> state = {{}};
texture<float4, cudaTextureType2D, cudaReadModeNormalizedFloat> picture;
extern __shared__ char arena[];

/// Sums rows.
template <typename T, Mode M, typename... Rest>
__global__ void __launch_bounds__(TILE * 32, 2) reduce(const T* __restrict__ in, Pair<T> out, Rest... rest) {
    __shared__ T partial[TILE >> 1];
    auto f = [&](int i) { return arena[i]; };
}
template __global__ void reduce<float, Mode::Add>(const float*, Pair<float>);

extern "C" {
#if __CUDA_ARCH__ >= 800 and not defined(SLOW)
__global__ void CAT(fast_, TILE)(::math::Mode mode, [[maybe_unused]] Body body, size_t n = sizeof(real)) {}
#else
static __global__ void slow(packed p, void (*callback)(int), Base& base) { asm(R"x(})x"); }
#endif
}

int main() {
    static_assert(sizeof(Body) > 1, "é");
    slow<<<dim3{1, 2}, 32>>>({}, nullptr);
}
