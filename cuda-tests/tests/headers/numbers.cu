// What holds under nvcc of <stdint.h>, <stddef.h>, <stdlib.h>, <limits.h> and <float.h>.
#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define HOLDS(...) static_assert(__VA_ARGS__, #__VA_ARGS__)
template <class, class> struct Same { static constexpr bool holds = false; };
template <class X> struct Same<X, X> { static constexpr bool holds = true; };

HOLDS(sizeof(std::int8_t) == 1 && sizeof(std::uint_least16_t) == 2 && sizeof(int_fast32_t) >= 4 && sizeof(std::intptr_t) == 8);
HOLDS(Same<decltype(INT64_C(1)), int64_t>::holds && Same<decltype(UINTMAX_C(1)), uintmax_t>::holds);
HOLDS(INT64_MAX == int64_t(~0ull >> 1) && INTPTR_MIN + PTRDIFF_MAX == -1 && SIZE_MAX == size_t(-1) && UINT8_C(255) == UINT8_MAX);
HOLDS(CHAR_MAX - CHAR_MIN == 255 && (CHAR_MIN < 0) == (char(-1) < 0) && ULONG_MAX == ~0ul);
HOLDS(FLT_EPSILON * (1 << (FLT_MANT_DIG - 1)) == 1 && DBL_EPSILON * (1ll << (DBL_MANT_DIG - 1)) == 1);
HOLDS(FLT_TRUE_MIN == FLT_MIN * FLT_EPSILON && DBL_TRUE_MIN == DBL_MIN * DBL_EPSILON);
HOLDS(FLT_RADIX == 2 && FLT_MAX_EXP + FLT_MIN_EXP == 3 && DBL_MAX_EXP + DBL_MIN_EXP == 3 && FLT_DIG == 6 && DBL_DIG == 15);
HOLDS(RAND_MAX == INT_MAX && EXIT_FAILURE == 1);

struct Inner { char tag; double values[2]; };
struct Outer { int first; Inner inner; };
HOLDS(offsetof(Outer, inner) == 8 && offsetof(Outer, inner.values[1]) == 24);
HOLDS(Same<decltype(offsetof(Outer, first)), std::size_t>::holds && Same<std::nullptr_t, decltype(nullptr)>::holds);

__global__ void calls(long long* x) {
    void* copy = std::malloc(sizeof *x);
    std::memset(std::memcpy(copy, x, sizeof *x), 0, 1);
    std::printf("%lld", std::abs(*x) + std::llabs(*x) + abs(int(*x)));
    std::free(copy);
}
