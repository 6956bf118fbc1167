// NVRTC declares the functions for `float` and for `double`. This adds the macros, the overloads for integers and for
// mixed arguments, and the names in `std`. It does without libcu++, whose <cmath> takes long to compile.
#pragma once

// `__int_as_float` is no constant expression, so it serves only where the built-in is not known to exist.
#if __CUDACC_VER_MAJOR__ >= 13
#define KERNEL_REGISTRY_FLOAT(bits) __builtin_bit_cast(float, bits)
#else
#define KERNEL_REGISTRY_FLOAT(bits) __int_as_float(bits)
#endif
#ifndef INFINITY
#define INFINITY KERNEL_REGISTRY_FLOAT(0x7f800000)
#endif
#ifndef NAN
#define NAN KERNEL_REGISTRY_FLOAT(0x7fc00000)
#endif
#ifndef HUGE_VAL
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif
#ifndef MAXFLOAT
#define MAXFLOAT 3.402823466e+38F
#endif

#ifndef FP_NAN
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#endif

#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef M_E
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

// The names are reserved ones, since a source's macros come first.
namespace __kernel_registry {
// One bit for each kind of argument: `float`, `double`, an integer. Any other type has no overload here.
template <class> struct __kind {};
#define KERNEL_REGISTRY_KIND(type, bit) template <> struct __kind<type> { static constexpr int __bit = bit; };
#define KERNEL_REGISTRY_INTEGERS(type) KERNEL_REGISTRY_KIND(signed type, 4) KERNEL_REGISTRY_KIND(unsigned type, 4)
KERNEL_REGISTRY_KIND(float, 1) KERNEL_REGISTRY_KIND(double, 2) KERNEL_REGISTRY_KIND(bool, 4) KERNEL_REGISTRY_KIND(char, 4)
KERNEL_REGISTRY_INTEGERS(char) KERNEL_REGISTRY_INTEGERS(short) KERNEL_REGISTRY_INTEGERS(int)
KERNEL_REGISTRY_INTEGERS(long) KERNEL_REGISTRY_INTEGERS(long long)

// Arguments become `double` unless all are `float` or all are `double`.
template <int _Kinds> struct __promotion { typedef double __type; };
template <> struct __promotion<1> {};
template <> struct __promotion<2> {};
template <class _X, class _Y = _X, class _Z = _X>
using __promoted = typename __promotion<__kind<_X>::__bit | __kind<_Y>::__bit | __kind<_Z>::__bit>::__type;
}

#define KERNEL_REGISTRY_UNARY(name) \
    template <class _X, class _Real = __kernel_registry::__promoted<_X>> \
    __device__ auto name(_X __x) -> decltype(name(0.0)) { return name(_Real(__x)); } \
    namespace std { using ::name; using ::name##f; }
KERNEL_REGISTRY_UNARY(acos) KERNEL_REGISTRY_UNARY(acosh) KERNEL_REGISTRY_UNARY(asin)
KERNEL_REGISTRY_UNARY(asinh) KERNEL_REGISTRY_UNARY(atan) KERNEL_REGISTRY_UNARY(atanh)
KERNEL_REGISTRY_UNARY(cbrt) KERNEL_REGISTRY_UNARY(ceil) KERNEL_REGISTRY_UNARY(cos)
KERNEL_REGISTRY_UNARY(cosh) KERNEL_REGISTRY_UNARY(erf) KERNEL_REGISTRY_UNARY(erfc)
KERNEL_REGISTRY_UNARY(exp) KERNEL_REGISTRY_UNARY(exp2) KERNEL_REGISTRY_UNARY(expm1)
KERNEL_REGISTRY_UNARY(fabs) KERNEL_REGISTRY_UNARY(floor) KERNEL_REGISTRY_UNARY(ilogb)
KERNEL_REGISTRY_UNARY(lgamma) KERNEL_REGISTRY_UNARY(llrint) KERNEL_REGISTRY_UNARY(llround)
KERNEL_REGISTRY_UNARY(log) KERNEL_REGISTRY_UNARY(log10) KERNEL_REGISTRY_UNARY(log1p)
KERNEL_REGISTRY_UNARY(log2) KERNEL_REGISTRY_UNARY(logb) KERNEL_REGISTRY_UNARY(lrint)
KERNEL_REGISTRY_UNARY(lround) KERNEL_REGISTRY_UNARY(nearbyint) KERNEL_REGISTRY_UNARY(rint)
KERNEL_REGISTRY_UNARY(round) KERNEL_REGISTRY_UNARY(sin) KERNEL_REGISTRY_UNARY(sinh)
KERNEL_REGISTRY_UNARY(sqrt) KERNEL_REGISTRY_UNARY(tan) KERNEL_REGISTRY_UNARY(tanh)
KERNEL_REGISTRY_UNARY(tgamma) KERNEL_REGISTRY_UNARY(trunc)

#define KERNEL_REGISTRY_BINARY(name) \
    template <class _X, class _Y, class _Real = __kernel_registry::__promoted<_X, _Y>> \
    __device__ _Real name(_X __x, _Y __y) { return name(_Real(__x), _Real(__y)); } \
    namespace std { using ::name; using ::name##f; }
KERNEL_REGISTRY_BINARY(atan2) KERNEL_REGISTRY_BINARY(copysign) KERNEL_REGISTRY_BINARY(fdim)
KERNEL_REGISTRY_BINARY(fmax) KERNEL_REGISTRY_BINARY(fmin) KERNEL_REGISTRY_BINARY(fmod)
KERNEL_REGISTRY_BINARY(hypot) KERNEL_REGISTRY_BINARY(nextafter) KERNEL_REGISTRY_BINARY(pow)
KERNEL_REGISTRY_BINARY(remainder)

template <class _X, class _Y, class _Z, class _Real = __kernel_registry::__promoted<_X, _Y, _Z>>
__device__ _Real fma(_X __x, _Y __y, _Z __z) { return fma(_Real(__x), _Real(__y), _Real(__z)); }

template <class _X, class _Real = __kernel_registry::__promoted<_X>>
__device__ _Real ldexp(_X __x, int __exponent) { return ldexp(_Real(__x), __exponent); }

namespace std {
using ::abs; using ::fma; using ::fmaf; using ::frexp; using ::frexpf; using ::ldexp; using ::ldexpf; using ::modf;
using ::modff; using ::nan; using ::nanf; using ::remquo; using ::remquof; using ::scalbln; using ::scalblnf;
using ::scalbn; using ::scalbnf;

// NVRTC's own give an `int`. These are templates, so that `using namespace std` makes no call ambiguous. `fabs` has the
// type that an argument is promoted to.
#define KERNEL_REGISTRY_TEST(name) \
    template <class _X> __device__ bool name(_X __x) { return ::name(decltype(::fabs(__x))(__x)); }
KERNEL_REGISTRY_TEST(isfinite) KERNEL_REGISTRY_TEST(isinf) KERNEL_REGISTRY_TEST(isnan) KERNEL_REGISTRY_TEST(signbit)

template <class _X> __device__ int fpclassify(_X __x) {
    typedef decltype(::fabs(__x)) _Real;
    _Real __size = __x > 0 ? _Real(__x) : -_Real(__x);
    _Real __least = _Real(sizeof(_Real) == sizeof(float) ? 1.1754943508222875e-38 : 2.2250738585072014e-308);
    if (!(__size < INFINITY)) return __size == INFINITY ? FP_INFINITE : FP_NAN;
    return __size >= __least ? FP_NORMAL : __size == 0 ? FP_ZERO : FP_SUBNORMAL;
}

template <class _X> __device__ bool isnormal(_X __x) { return std::fpclassify(__x) == FP_NORMAL; }
}

using std::fpclassify;
using std::isnormal;
