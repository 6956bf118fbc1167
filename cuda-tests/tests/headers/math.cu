// What holds under nvcc of <math.h> and <cmath>.
#include <cmath>
#include <math.h>

template <class, class> struct Same { static constexpr bool holds = false; };
template <class X> struct Same<X, X> { static constexpr bool holds = true; };
#define GIVES(result, ...) static_assert(Same<decltype(__VA_ARGS__), result>::holds, #__VA_ARGS__); *out += __VA_ARGS__;
#define UNARY(name) GIVES(float, std::name(f)) GIVES(double, std::name(d)) GIVES(double, std::name(i)) GIVES(double, name(u))
#define WHOLE(result, name) GIVES(result, std::name(f)) GIVES(result, std::name(d)) GIVES(result, std::name(i))
#define BINARY(name) GIVES(float, std::name(f, f)) GIVES(double, std::name(f, d)) GIVES(double, name(i, u)) GIVES(double, name(u, f))

__global__ void calls(double* out, float f, double d, int i, unsigned long u) {
    UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil) UNARY(cos)
    UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(lgamma)
    UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(rint) UNARY(round) UNARY(sin)
    UNARY(sinh) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tgamma) UNARY(trunc)
    WHOLE(int, ilogb) WHOLE(long, lrint) WHOLE(long, lround) WHOLE(long long, llrint) WHOLE(long long, llround)
    WHOLE(bool, isfinite) WHOLE(bool, isinf) WHOLE(bool, isnan) WHOLE(bool, signbit)
    BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(nextafter)
    BINARY(pow) BINARY(remainder)
    GIVES(float, std::fma(f, f, f)) GIVES(double, std::fma(f, i, f)) GIVES(float, std::ldexp(f, i)) GIVES(double, std::ldexp(i, i))
    GIVES(float, std::frexp(f, &i)) GIVES(float, std::modf(f, &f)) GIVES(float, std::scalbn(f, i)) GIVES(float, std::erff(f))
    GIVES(float, std::abs(f)) GIVES(int, std::abs(i))
    GIVES(float, INFINITY) GIVES(float, NAN) GIVES(float, HUGE_VALF) GIVES(double, HUGE_VAL)

    using namespace std;
    *out += sqrt(f) + pow(f, d) + isnan(f) + isinf(i) + abs(d);
}

__host__ __device__ constexpr bool near(double a, double b) { return a - b < 1e-15 && b - a < 1e-15; }
__host__ __device__ constexpr double exponential(double x, int n = 1) { return n > 40 ? 1 : 1 + x / n * exponential(x, n + 1); }
static_assert(-INFINITY < -MAXFLOAT && HUGE_VAL > 1e308, "");
static_assert(M_PI == 3.141592653589793 && M_PI_2 * 2 == M_PI && M_PI_4 * 4 == M_PI && M_1_PI * 2 == M_2_PI, "");
static_assert(near(M_1_PI * M_PI, 1) && near(M_2_SQRTPI * M_2_SQRTPI * M_PI, 4), "");
static_assert(near(M_SQRT2 * M_SQRT2, 2) && M_SQRT1_2 * 2 == M_SQRT2, "");
static_assert(near(exponential(1), M_E) && near(exponential(M_LN2), 2) && near(exponential(M_LN10) / 10, 1), "");
static_assert(near(M_LOG2E * M_LN2, 1) && near(M_LOG10E * M_LN10, 1), "");
