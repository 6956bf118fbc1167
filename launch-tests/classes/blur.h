#pragma once
#include <algorithm>
#include <vector>

/// A separable blur at half the resolution.
class Blur {
public:
    void Run(int width, int height, const float* in, float* out) {
        const int smallWidth = (width + 1) / 2;
        const int smallHeight = (height + 1) / 2;
        kernel2D_Shrink(smallWidth, smallHeight, width, height, in, m_small.data());

        const int radius = int(m_weights.size()) / 2;
        if (radius > 0) {
            kernel2D_Smear(smallWidth, smallHeight, 1, 0, radius, m_weights.data() + radius, m_small.data(), m_temp.data());
            kernel2D_Smear(smallWidth, smallHeight, 0, 1, radius, m_weights.data() + radius, m_temp.data(), m_small.data());
        }
        kernel2D_Enlarge(width, height, smallWidth, out);
    }

    /// An odd number of them.
    std::vector<float> m_weights;
    std::vector<float> m_small, m_temp;

private:
    static float Fetch(const float* image, int width, int height, int x, int y) {
        return image[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
    }

    void kernel2D_Shrink(int width, int height, int fullWidth, int fullHeight, const float* from, float* to) {
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                float sum = 0.0f;
                for (int k = 0; k < 4; k++) sum += Fetch(from, fullWidth, fullHeight, 2 * x + k % 2, 2 * y + k / 2);
                to[y * width + x] = 0.25f * sum;
            }
        }
    }

    void kernel2D_Smear(int width, int height, int dx, int dy, int radius, const float* centre, const float* from, float* to) {
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) {
                float sum = 0.0f;
                for (int k = -radius; k <= radius; k++) sum += centre[k] * Fetch(from, width, height, x + k * dx, y + k * dy);
                to[y * width + x] = sum;
            }
    }

    void kernel2D_Enlarge(int width, int height, int smallWidth, float* out) {
        for (int y = 0; y < height; ++y)
            for (int x = 0; x < width; ++x) out[y * width + x] = m_small[(y / 2) * smallWidth + x / 2];
    }
};
