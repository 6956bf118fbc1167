#pragma once
#include "vector_math.h"

/// Reinhard's operator, with an exposure that is taken from the picture.
class ToneMapper {
public:
    void Run(const float4* hdr, int pixels, float4* ldr);

    void kernel1D_Measure(const float4* hdr, int pixels);
    void kernel1D_Map(const float4* hdr, int pixels, float4* ldr);

    float m_key = 0.18f;
    float m_gamma = 2.2f;
    float m_exposure = 1.0f;
    float m_darkest = 0.0f, m_brightest = 0.0f;
    float4 m_colorSum;
    float3 m_low, m_high;
    /// How many pixels are dark, and how many bright.
    uint2 m_extremes;
};
