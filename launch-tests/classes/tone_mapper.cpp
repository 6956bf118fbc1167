#include "tone_mapper.h"

#include <algorithm>
#include <cmath>

static inline float Luminance(const float4& color) { return dot3(color, float4(0.25f, 0.625f, 0.125f, 0.0f)); }

void ToneMapper::kernel1D_Measure(const float4* hdr, int pixels) {
    float logSum = 0.0f;
    m_darkest = 1e30f;
    m_brightest = 0.0f;
    m_colorSum = float4(0.0f);
    m_low = float3(1e30f);
    m_high = make_float3(0, 0, 0);
    m_extremes = uint2(0, 0);
    for (int i = 0; i < pixels; i++) {
        const float4 color = hdr[i];
        const float luminance = Luminance(color);
        logSum += std::log(1.0f + luminance);
        m_darkest = std::min(m_darkest, luminance);
        if (luminance > m_brightest) m_brightest = luminance;
        m_colorSum += color;
        m_low = min(m_low, to_float3(color));
        m_high = max(m_high, to_float3(color));
        m_extremes += uint2(luminance < 1.0f ? 1u : 0u, luminance > 3.0f ? 1u : 0u);
    }
    if (pixels > 0) m_exposure = m_key / std::exp(logSum / float(pixels));
}

void ToneMapper::kernel1D_Map(const float4* hdr, int pixels, float4* ldr) {
    const float power = 1.0f / m_gamma;
    for (int i = 0; i < pixels; i++) {
        float3 color = to_float3(hdr[i]) * m_exposure;
        color = clamp(color / (1.0f + color), 0.0f, 1.0f);
        for (int lane = 0; lane < 3; lane++) color[lane] = powf(color[lane], power);
        ldr[i] = to_float4(color, hdr[i].w);
    }
}

void ToneMapper::Run(const float4* hdr, int pixels, float4* ldr) {
    kernel1D_Measure(hdr, pixels);
    kernel1D_Map(hdr, pixels, ldr);
}
