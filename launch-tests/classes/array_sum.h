#pragma once
#include <cstdint>
#include <vector>

#include "vector_math.h"

/// Sums of arrays.
class ArraySum {
public:
    /// Adds up the positive numbers.
    void SumPositive(const int* numbers, uint n) { kernel1D_SumPositive(numbers, n); }
    void SumFloats(const float* in, uint n) { kernel1D_Sum(in, n); }
    void SumScaled(const float* in, uint n) {
        kernel1D_Scale(in, n);
        kernel1D_Sum(m_scaled.data(), n);
    }

    void kernel1D_SumPositive(const int* numbers, size_t n) {
        m_positive = 0;
        for (size_t i = 0; i < n; i++) {
            const int number = numbers[i];
            if (number > 0) m_positive += number;
            m_seen++;
        }
    }

    void kernel1D_Scale(const float* in, uint n) {
        for (uint i = 0; i < n; i++) m_scaled[i] = in[i] * m_gain;
    }

    void kernel1D_Sum(const float* in, uint n) {
        m_sum = 0;
        for (uint i = 0; i < n; i++) m_sum += in[i];
    }

    int64_t m_positive = -1;
    /// Never reset, so it counts over all calls.
    uint m_seen = 0;
    float m_gain = 1.0f, m_sum = -1.0f;
    std::vector<float> m_scaled;
};
