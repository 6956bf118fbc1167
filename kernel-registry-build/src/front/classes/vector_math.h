// Vectors and matrices for classes that run both on the CPU and as kernels. The names are those of LiteMath.
#ifndef KERNEL_REGISTRY_VECTOR_MATH_H
#define KERNEL_REGISTRY_VECTOR_MATH_H

// For a C++ compiler: what the translator has built in.
#ifndef __KERNEL_REGISTRY__
#include <algorithm>
#include <cmath>
// Without these two, an unqualified `sqrt` of a float is a double, and `abs` of one may be an int.
#include <math.h>
#include <stdlib.h>

typedef unsigned int uint;
typedef unsigned short ushort;
typedef unsigned char uchar;
using std::clamp;
using std::max;
using std::min;

#define KR_STRUCT(T, N, LANES, ...) \
    struct alignas(N == 2 ? 8 : 16) T##N { \
        T __VA_ARGS__; \
        constexpr T##N() : T##N(T(0)) {} \
        template <class V, class = typename V::Lanes##N> \
        constexpr explicit T##N(const V& v) : T##N() { for (int i = 0; i < N; i++) (*this)[i] = T(v[i]); } \
        constexpr T operator[](int i) const { return T##N(*this)[i]; } \
        typedef void Lanes##N; \
        LANES(T) \
    };
#define KR_LANES2(T) \
    constexpr explicit T##2(T s) : x(s), y(s) {} \
    constexpr T##2(T a, T b) : x(a), y(b) {} \
    constexpr T& operator[](int i) { return i == 0 ? x : y; }
#define KR_LANES3(T) \
    constexpr explicit T##3(T s) : x(s), y(s), z(s) {} \
    constexpr T##3(T a, T b, T c) : x(a), y(b), z(c) {} \
    constexpr T& operator[](int i) { return i == 0 ? x : i == 1 ? y : z; }
#define KR_LANES4(T) \
    constexpr explicit T##4(T s) : x(s), y(s), z(s), w(s) {} \
    constexpr T##4(T a, T b, T c, T d) : x(a), y(b), z(c), w(d) {} \
    constexpr T& operator[](int i) { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
#define KR_OPERATOR(T, N, OP) \
    constexpr T##N& operator OP##=(T##N& a, T##N b) { for (int i = 0; i < N; i++) a[i] OP##= b[i]; return a; } \
    constexpr T##N& operator OP##=(T##N& a, T b) { return a OP##= T##N(b); } \
    constexpr T##N operator OP(T##N a, T##N b) { return a OP##= b; } \
    constexpr T##N operator OP(T##N a, T b) { return a OP##= b; } \
    constexpr T##N operator OP(T a, T##N b) { return T##N(a) OP b; }
#define KR_VECTOR(T, N, ...) \
    KR_STRUCT(T, N, KR_LANES##N, __VA_ARGS__) \
    KR_OPERATOR(T, N, +) KR_OPERATOR(T, N, -) KR_OPERATOR(T, N, *) KR_OPERATOR(T, N, /) \
    constexpr T##N operator-(T##N a) { for (int i = 0; i < N; i++) a[i] = -a[i]; return a; } \
    constexpr T##N min(T##N a, T##N b) { for (int i = 0; i < N; i++) a[i] = std::min(a[i], b[i]); return a; } \
    constexpr T##N max(T##N a, T##N b) { for (int i = 0; i < N; i++) a[i] = std::max(a[i], b[i]); return a; }
#define KR_VECTORS(T) KR_VECTOR(T, 2, x, y) KR_VECTOR(T, 3, x, y, z) KR_VECTOR(T, 4, x, y, z, w)
KR_VECTORS(float) KR_VECTORS(int) KR_VECTORS(uint)
#endif

// The rest is read by both.
#define KR_EACH2(V, F) V(F(a.x), F(a.y))
#define KR_EACH3(V, F) V(F(a.x), F(a.y), F(a.z))
#define KR_EACH4(V, F) V(F(a.x), F(a.y), F(a.z), F(a.w))
#define KR_LANEWISE(T, NAME, F) \
    inline T##2 NAME(T##2 a) { return KR_EACH2(T##2, F); } \
    inline T##3 NAME(T##3 a) { return KR_EACH3(T##3, F); } \
    inline T##4 NAME(T##4 a) { return KR_EACH4(T##4, F); }
#define KR_CLAMP(T, V) \
    inline V clamp(V a, V low, V high) { return min(max(a, low), high); } \
    inline V clamp(V a, T low, T high) { return min(max(a, V(low)), V(high)); }
#define KR_ANY_LANE(T) \
    inline T##2 make_##T##2(T x, T y) { return T##2(x, y); } \
    inline T##3 make_##T##3(T x, T y, T z) { return T##3(x, y, z); } \
    inline T##4 make_##T##4(T x, T y, T z, T w) { return T##4(x, y, z, w); } \
    inline T##3 to_##T##3(T##4 a) { return T##3(a.x, a.y, a.z); } \
    inline T##4 to_##T##4(T##3 a, T w) { return T##4(a.x, a.y, a.z, w); } \
    inline T dot(T##2 a, T##2 b) { return a.x * b.x + a.y * b.y; } \
    inline T dot(T##3 a, T##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; } \
    inline T dot(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; } \
    inline T dot3(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z; } \
    inline T hmin(T##2 a) { return std::min(a.x, a.y); } \
    inline T hmax(T##2 a) { return std::max(a.x, a.y); } \
    inline T hmin(T##3 a) { return std::min(a.x, std::min(a.y, a.z)); } \
    inline T hmax(T##3 a) { return std::max(a.x, std::max(a.y, a.z)); } \
    inline T hmin(T##4 a) { return std::min(hmin(to_##T##3(a)), a.w); } \
    inline T hmax(T##4 a) { return std::max(hmax(to_##T##3(a)), a.w); } \
    KR_CLAMP(T, T##2) KR_CLAMP(T, T##3) KR_CLAMP(T, T##4)
KR_ANY_LANE(float) KR_ANY_LANE(int) KR_ANY_LANE(uint)

inline int sign(int a) { return int(a > 0) - int(a < 0); }
inline float sign(float a) { return a == 0.0f ? 0.0f : a < 0.0f ? -1.0f : 1.0f; }
inline float fract(float a) { return a - std::floor(a); }
inline float mod(float a, float period) { return a - period * std::floor(a / period); }
inline float rcp(float a) { return 1.0f / a; }
inline float inversesqrt(float a) { return 1.0f / std::sqrt(a); }
inline float mix(float a, float b, float t) { return a + t * (b - a); }
// C++20 has its own.
#ifndef __cpp_lib_interpolate
inline float lerp(float a, float b, float t) { return mix(a, b, t); }
#endif
inline float smoothstep(float low, float high, float a) {
    const float t = std::clamp((a - low) / (high - low), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}
KR_LANEWISE(int, abs, std::abs) KR_LANEWISE(int, sign, sign)
KR_LANEWISE(float, abs, std::abs) KR_LANEWISE(float, sign, sign)
KR_LANEWISE(float, floor, std::floor) KR_LANEWISE(float, ceil, std::ceil) KR_LANEWISE(float, fract, fract)
KR_LANEWISE(float, sqrt, std::sqrt) KR_LANEWISE(float, rcp, rcp) KR_LANEWISE(float, inversesqrt, inversesqrt)

#define KR_GEOMETRY(V) \
    inline float length(V a) { return std::sqrt(dot(a, a)); } \
    inline V normalize(V a) { return a * (1.0f / length(a)); } \
    inline V mix(V a, V b, float t) { return a + t * (b - a); } \
    inline V lerp(V a, V b, float t) { return mix(a, b, t); } \
    inline V mod(V a, V period) { return a - period * floor(a / period); } \
    inline V reflect(V ray, V normal) { return ray - 2.0f * dot(ray, normal) * normal; }
KR_GEOMETRY(float2) KR_GEOMETRY(float3) KR_GEOMETRY(float4)
inline float dot3f(float4 a, float4 b) { return dot3(a, b); }
inline float length3(float4 a) { return std::sqrt(dot3(a, a)); }
inline float length3f(float4 a) { return length3(a); }
inline float4 normalize3(float4 a) { return a * (1.0f / length3(a)); }
inline float3 cross(float3 a, float3 b) {
    return float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
inline float4 cross(float4 a, float4 b) { return to_float4(cross(to_float3(a), to_float3(b)), 0.0f); }

// Stored by columns. It begins as the identity.
struct float4x4 {
    float4 m_col[4];
    float4x4() { for (int i = 0; i < 4; i++) { m_col[i] = float4(0.0f); m_col[i][i] = 1.0f; } }
    float4 get_col(int i) const { return m_col[i]; }
    float4 get_row(int i) const { return float4(m_col[0][i], m_col[1][i], m_col[2][i], m_col[3][i]); }
    void set_col(int i, float4 column) { m_col[i] = column; }
    void set_row(int i, float4 row) { for (int j = 0; j < 4; j++) m_col[j][i] = row[j]; }
};
inline float4 operator*(const float4x4& m, float4 v) {
    return m.m_col[0] * v.x + m.m_col[1] * v.y + m.m_col[2] * v.z + m.m_col[3] * v.w;
}
inline float4x4 operator*(const float4x4& a, const float4x4& b) {
    float4x4 product;
    for (int i = 0; i < 4; i++) product.m_col[i] = a * b.m_col[i];
    return product;
}
inline float4 mul(const float4x4& m, float4 v) { return m * v; }
inline float4x4 mul(const float4x4& a, const float4x4& b) { return a * b; }
// A direction, which is not moved, and a point, which is.
inline float3 mul3x3(const float4x4& m, float3 v) {
    return to_float3(m.m_col[0] * v.x + m.m_col[1] * v.y + m.m_col[2] * v.z);
}
inline float3 mul4x3(const float4x4& m, float3 v) { return mul3x3(m, v) + to_float3(m.m_col[3]); }
inline float3 operator*(const float4x4& m, float3 v) { return mul4x3(m, v); }
inline float4x4 transpose(const float4x4& m) {
    float4x4 turned;
    for (int i = 0; i < 4; i++) turned.m_col[i] = m.get_row(i);
    return turned;
}
// Row i of the adjugate is made of the cofactors of column i, each a triple product of the other columns.
inline float4x4 inverse4x4(const float4x4& m) {
    float4x4 inverse;
    for (int i = 0; i < 4; i++) {
        const float4 a = m.m_col[(i + 1) % 4], b = m.m_col[(i + 2) % 4], c = m.m_col[(i + 3) % 4];
        const float3 p = to_float3(a), q = to_float3(b), r = to_float3(c);
        const float4 row = to_float4(a.w * cross(q, r) + b.w * cross(r, p) + c.w * cross(p, q), -dot(p, cross(q, r)));
        inverse.set_row(i, row / dot(row, m.m_col[i]));
    }
    return inverse;
}

#endif
