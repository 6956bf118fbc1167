// What the other classes leave out of the subset. Each function gives one column of the results.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "vector_math.h"

namespace tour {

using Word = unsigned long long;
typedef short Small;

enum Corner { NORTH, EAST = 4, SOUTH, WEST = -2 };
enum class Rounding : uint8_t { Down, Nearest, Up };

constexpr int WHOLE_COLUMNS = 11, REAL_COLUMNS = 8;
const int PRIMES[] = {2, 3, 5, 7, 11, 13};
constexpr uint8_t DITHER[2][2] = {{0, 128}, {192, 64}};

namespace fixed {

/// A number with eight bits after the point.
struct Number {
    static constexpr int ONE = 256, HALVES[2] = {0, 128};
    int raw = 256;

    Number() = default;
    explicit Number(const Number* other) : raw(other->raw) {}
    explicit Number(int whole, int fraction = 0) : raw(whole * 256 + fraction) {}

    Number operator+(const Number& other) const { return Number(0, raw + other.raw); }
    Number operator-() const { return Number(0, -raw); }
    Number& operator*=(int factor) {
        this->raw *= factor;
        return *this;
    }
    bool operator<(Number other) const { return raw < other.raw; }
    int operator[](int byte) const { return (raw >> (8 * byte)) & 0xFF; }

    int Whole(Rounding rounding = Rounding::Nearest) const {
        switch (rounding) {
            case Rounding::Down: return raw >> 8;
            case Rounding::Up: return (raw + 255) >> 8;
            default: return (raw + 128) >> 8;
        }
    }
};

inline Number operator*(Number a, Number b) { return Number(0, int(int64_t(a.raw) * b.raw / 256)); }

}  // namespace fixed

struct Span {
    fixed::Number ends[2];
    bool open{true};
    char tag = 'a';
};

inline int Kind(bool) { return 1; }
inline int Kind(int) { return 2; }
inline int Kind(unsigned) { return 3; }
inline int Kind(long long) { return 4; }
inline int Kind(float) { return 5; }
inline int Kind(double) { return 6; }
inline int Kind(const fixed::Number&) { return 7; }
inline int Kind(float2, int extra = 0) { return 8 + extra; }

enum Flag { FIRST = 1, LAST = 0x80000000 };
enum Narrow : uint8_t { ONLY };

inline int Access(int&) { return 1; }
inline int Access(const int&) { return 2; }
inline int Access(int*) { return 3; }
inline int Access(const int*) { return 4; }
inline int Width(uint8_t) { return 1; }
inline int Width(int) { return 4; }
inline float3 operator*(float3, int) { return float3(7.0f); }

struct Counter {
    int count;
    Counter& operator++() { count += 2; return *this; }
    int operator--(int) { return count--; }
};

// OpenCL has functions of these names, with other meanings.
inline int step(int from, int by = 3) { return from + by; }
inline int select(int a, int b, int c) { return a * b - c; }
inline void rotate(int& a, int& b, int* c) {
    std::swap(a, b);
    std::swap(b, *c);
}

}  // namespace tour

class Tour {
public:
    static const int BIAS = 17;
    static constexpr float WEIGHTS[3] = {0.25f, 0.5f, 0.25f};

    Tour() : constant(5), half(-3) {
        for (int i = 0; i < 4; i++) m_squares[i] = i * i;
    }

    void Run(const int* in, int n, bool flip, int64_t* whole, float* real) {
        kernel1D_Whole(in, n, flip, whole);
        kernel1D_Real(in, n, real);
    }

    /// Fills a box but for its lowest layer, and counts in ever shorter parts of it.
    void Box(int side, uint* cells) {
        memset(cells, 0, side * side * side * sizeof(uint));
        kernel3D_Fill(side, cells);
        memcpy(cells, cells + side * side, side * (side / 2) * sizeof(uint));
        kernel1D_Mark(cells, tour::PRIMES, side * side / 2);
        int length = side * side * side;
        while (true) {
            length /= 2;
            if (length % 3 == 1) continue;
            kernel1D_Count(cells + length, length);
            if (length == 0) break;
            if (m_odd > 40000) return;
        }
    }

    bool m_enabled = true, m_sawNegative = false;
    tour::Rounding m_rounding = tour::Rounding::Up;
    tour::Span m_span;
    int m_squares[4];
    int m_odd = 0, m_balance = 0;
    double m_scale = 0.125;
    int constant;
    tour::Small half;
    std::vector<uint16_t> local;

private:
    int Overloads(int x) const {
        using namespace tour;
        const Small small = Small(x);
        const int kinds[] = {Kind(x > 0), Kind(small), Kind('c'), Kind(x + 1u), Kind(x + 1ll), Kind(x * 1.0f),
                             Kind(x * 1.0), Kind(fixed::Number(x)), Kind(float2(), 1), Kind(EAST), Kind(!x + true)};
        uint digits = 0;
        for (uint i = 0; i < 11; i++) digits = digits * 7 + kinds[i];
        return int(digits >> 1);
    }

    int Operators(int x) const {
        tour::fixed::Number a(x, 77), one;
        (a *= 2) *= -1;
        const auto b = tour::fixed::Number(&a) * m_span.ends[1] + -one;
        return (b < a ? b : a).Whole() + b.Whole(m_rounding) * 3 + b[1] + b.ONE + this->BIAS + a.HALVES[x & 1] +
               (m_span.open ? m_span.tag : 0);
    }

    static int Enums(int x) {
        const tour::Corner corner = x % 2 ? tour::SOUTH : tour::Corner::WEST;
        const auto rounding = static_cast<tour::Rounding>((x & 0xFF) % 3);
        return corner * 10 + int(rounding) + (rounding != tour::Rounding::Up) * BIAS;
    }

    int Tables(uint x) const { return tour::PRIMES[x % 6] * tour::DITHER[x & 1][x >> 1 & 1] + m_squares[x % 4]; }

    int Names(int kernel) const {
        int global = kernel + half, length = tour::step(global), private_ = tour::step(length, constant);
        tour::rotate(global, length, &private_);
        const int sampler_t = local[uint(kernel) % local.size()], threadIdx = 2, get_global_id = 3;
        return tour::select(global, threadIdx, length) + private_ * get_global_id + sampler_t;
    }

    static tour::Word Widths(int x) {
        const uint8_t byte = x;
        const signed char tiny = x;
        const bool truth = x bitand 6;
        static_assert(sizeof(tour::Word) == 8, "a word is wide");
        const tour::Word wide = tour::Word(x) << 33;
        return wide + (byte << 4) + tiny / 3 + ~byte + truth + (x < 1u) + 0x80000000 + 017 + 0b101 + 1'000 +
               std::lround(tiny * 0.5f) / 3 + llrintf(tiny * 0.5f) + std::llround(x) +
               (llabs(tiny) << 40 xor labs(1u - byte) * 3);
    }

    static int Statements(int x) {
        int sum = 0, rounds = 0;
        do {
            switch ((x + rounds) & 3) {
                case 0: sum += 1;  // falls through
                case 1: sum += 10; break;
                case 2: continue;
                default: { int x = sum; sum = x * 2; }
            }
            sum++;
        } while (++rounds < 5);
        for (int a = 0, b = 9; a < b; a++, b -= 2) sum += a * b;
        if (const int rest = x % 5) sum -= rest;
        return sum;
    }

    int Pointers(int x) const {
        int row[5] = {x, 1};
        const int* squares = m_squares + 1;
        for (int* at = row + 1; at != row + 5; ++at) *at += at[-1] + squares[(x & 1) - 1];
        int& last = row[4];
        last ^= *squares;
        return row[4] - row[2];
    }

    static int Lanes(int x) {
        int4 v(x, -x, 3, 4);
        v[x & 3] += 5;
        v = -v / 2 + 7 * abs(v) - sign(v);
        const uint3 u = uint3(to_int3(clamp(v, -50, 900))) * 3u;
        return hmax(v) + int(dot(u, uint3{1, 2, 3}) % 1000u) + int2(float2(-1.75f, 2.5f) * float(x)).x;
    }

    static int64_t Choices(int x) {
        using namespace tour;
        typedef int* Pointer;
        const int fixed = x;
        const Pointer own = &x;
        const Flag flag = x > 0 and not (x > 500) ? LAST : FIRST;
        Counter counter{x};
        ++counter;
        *own = counter--;
        const int choices[] = {Access(x), Access(x + 1), Access(fixed), Access(own), Access(&fixed), Width(ONLY),
                               fixed < FIRST, int((float3(1.0f) * 2).x), int((float3(1.0f) * 2.0f).x)};
        int64_t digits = 0;
        for (int i = 0; i < 9; i++) digits = digits * 8 + choices[i];
        return digits * 1000 + flag + x * counter.count;
    }

    void kernel1D_Whole(const int* in, int n, bool flip, int64_t* whole) {
        if (!m_enabled) return;
        int lowest = 0;
        for (int i = 0; i < n; i++) {
            const int x = flip ? -in[i] : in[i];
            int64_t* row = whole + i * tour::WHOLE_COLUMNS;
            row[0] = Overloads(x);
            row[1] = Operators(x);
            row[2] = Enums(x);
            row[3] = Tables(x);
            row[4] = this->Names(x);
            row[5] = Widths(x);
            row[6] = Statements(x);
            row[7] = Pointers(x);
            row[8] = Lanes(x);
            row[9] = int64_t(x * m_scale * 1e9);
            row[10] = Choices(x);
            if (x < lowest) lowest = x;
        }
        m_sawNegative = lowest < 0;
        m_span.ends[1] *= 2;
        m_span.open = !m_span.open;
    }

    static float Matrices(float x) {
        float4x4 m;
        m.set_col(0, float4(2.0f, x, 0.0f, 0.0f));
        m.set_col(3, float4(x, 1.0f, -1.0f, 1.0f));
        const float4 v = inverse4x4(m) * transpose(m) * float4(1.0f, 2.0f, 3.0f, 1.0f);
        return length(cross(to_float3(v), float3(WEIGHTS[0], WEIGHTS[1], WEIGHTS[2])));
    }

    void kernel1D_Real(const int* in, int n, float* real) {
        for (int i = 0; i < n; i++) {
            const float x = float(in[i]) / 1024, positive = std::fabs(x) + 0.5f;
            const int at = i * tour::REAL_COLUMNS;
            real[at] = std::sin(x) + cosf(x) + tan(x) + std::asin(x) + acosf(x) + atan(x) + std::atan2(x, positive);
            real[at + 1] = std::sinh(x) + coshf(x) + tanh(x) + std::exp(x) + exp2f(x);
            real[at + 2] = std::log(positive) + log2f(positive) + log10(positive) + std::pow(positive, 3);
            real[at + 3] = std::floor(x * 8) + ceilf(x * 8) + round(x * 8) + std::trunc(x * 8) + std::fmod(x, 0.25f);
            real[at + 4] = std::abs(x) + fminf(x, 0.1f) + std::fmax(x, 0.2f) + std::fma(x, x, 1.0f) + copysignf(2.0f, x);
            real[at + 5] = std::cbrt(x) + hypotf(x, 1.0f) + float(std::sqrt(double(positive)));
            real[at + 6] = std::isnan(std::sqrt(x)) + 2 * std::isinf(1.0f / std::floor(positive)) + 4 * std::isfinite(x);
            real[at + 7] = Matrices(x) + smoothstep(-0.5f, 0.5f, x);
        }
    }

    void kernel3D_Fill(int side, uint* cells) {
        for (int z = 1; z < side; z++)
            for (int y = 0; y < side; y++)
                for (int x = 0; x < side; x++) cells[(z * side + y) * side + x] = x * y + z * constant;
    }

    void kernel1D_Mark(uint* cells, const int* table, int n) {
        for (int i = 0; i < std::sqrt(n); i++) cells[i] += table[i % 6];
    }

    void kernel1D_Count(const uint* cells, int n) {
        for (int i = 0; i < n; i++) {
            if (cells[i] % 2 == 1) m_odd++;
            m_balance -= int(cells[i] % 7);
        }
    }
};
