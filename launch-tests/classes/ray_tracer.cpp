#include "ray_tracer.h"

static float3 Sky(float3 direction) { return lerp(float3(1.0f), float3(0.4f, 0.6f, 1.0f), 0.5f * direction.y + 0.5f); }

static bool Meets(const Ray& ray, const Sphere& sphere, float& distance) {
    const float3 toCentre = to_float3(sphere.place) - ray.origin;
    const float along = dot(toCentre, ray.direction);
    const float inside = sphere.place.w * sphere.place.w - dot(toCentre, toCentre) + along * along;
    if (inside < 0.0f) return false;
    distance = along - sqrtf(inside);
    return distance > 1e-3f;
}

bool RayTracer::kernel_EyeRay(uint tidX, uint tidY, Ray& ray) {
    const int2 size = int2(uint2(m_width, m_height));
    const int2 offset = 2 * int2(int(tidX), int(tidY)) + 1 - size;
    if (dot(offset, offset) > size.x * size.x) {
        m_masked.push_back(tidY * m_width + tidX);
        return false;
    }
    const float2 film = float2(offset) / float(size.x);
    ray.origin = mul4x3(m_camera, float3(0.0f));
    ray.direction = normalize(mul3x3(m_camera, float3(film.x, -film.y, -2.0f)));
    return true;
}

bool RayTracer::kernel_Intersect(const Ray& ray, Hit* hit, const float3& weight, float3& light) const {
    *hit = Hit();
    for (size_t i = 0; i < m_spheres.size(); i++) {
        float distance = 0.0f;
        if (Meets(ray, m_spheres[i], distance) && distance < hit->distance) {
            hit->distance = distance;
            hit->sphere = static_cast<int>(i);
        }
    }
    if (hit->sphere < 0) light += weight * Sky(ray.direction);
    return hit->sphere >= 0;
}

// Whether the path ends here.
bool RayTracer::kernel_Shade(const Hit& hit, Ray& ray, float3& weight, float3& light) const {
    const Sphere& sphere = m_spheres[hit.sphere];
    const auto point = ray.At(hit.distance);
    const auto normal = normalize(point - to_float3(sphere.place));
    light += weight * to_float3(sphere.color) * (1.0f - sphere.color.w) * max(dot(normal, m_sun), 0.1f);
    weight *= sphere.color.w;
    ray = Ray{point, reflect(ray.direction, normal)};
    return sphere.color.w == 0.0f;
}

void RayTracer::kernel_Store(uint tidX, uint tidY, const float3& light, float4* image) {
    image[tidY * m_width + tidX] = to_float4(light, 1.0f);
}

void RayTracer::Render(uint tidX, uint tidY, int bounces, float4* image) {
    Ray ray;
    if (!kernel_EyeRay(tidX, tidY, ray)) return;

    Hit hit;
    float3 weight(1.0f, 1.0f, 1.0f);
    float3 light;
    for (int bounce = 0; bounce < bounces; bounce++) {
        if (!kernel_Intersect(ray, &hit, weight, light)) break;
        if (kernel_Shade(hit, ray, weight, light)) break;
    }
    kernel_Store(tidX, tidY, light, image);
}
