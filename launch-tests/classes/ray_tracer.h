#pragma once
#include <vector>

#include "vector_math.h"

struct Sphere {
    /// `w` is the radius.
    float4 place;
    /// `w` is the share of the light that it mirrors.
    float4 color;
};

struct Ray {
    float3 origin, direction;
    float3 At(float distance) const { return origin + distance * direction; }
};

struct Hit {
    float distance = 1e30f;
    int sphere = -1;
};

/// Mirroring spheres under a sky, seen through a round lens.
class RayTracer {
public:
    RayTracer() { m_camera.set_col(3, float4(0.0f, 0.25f, 4.0f, 1.0f)); }

    void Render(uint tidX, uint tidY, int bounces, float4* image);

    bool kernel_EyeRay(uint tidX, uint tidY, Ray& ray);
    bool kernel_Intersect(const Ray& ray, Hit* hit, const float3& weight, float3& light) const;
    bool kernel_Shade(const Hit& hit, Ray& ray, float3& weight, float3& light) const;
    void kernel_Store(uint tidX, uint tidY, const float3& light, float4* image);

    uint m_width = 0, m_height = 0;
    float4x4 m_camera;
    float3 m_sun = float3(0.48f, 0.8f, 0.36f);
    std::vector<Sphere> m_spheres;
    /// The pixels outside the lens.
    std::vector<uint> m_masked;
};
