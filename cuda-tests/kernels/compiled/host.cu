// Sound only where `int64_t` is `long`, as under nvcc on Linux.
#include <stdint.h>
#include <type_traits>

static_assert(std::is_same<uint64_t, size_t>::value && std::is_same<decltype(INT64_MAX), long>::value, "");
__global__ void over(int64_t* x) {}
__global__ void over(long long* x) {}
