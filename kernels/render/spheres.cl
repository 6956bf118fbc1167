// A small ray tracer as a pipeline: `trace` is the control function, and each `kernel_*` a stage.

typedef struct { float3 origin, direction; } Ray;
typedef struct { float distance; int sphere; } Hit;
typedef struct { float3 light, weight; } Path;
typedef struct { float3 center, colour; float radius, mirror; } Sphere;

constant float3 SUN = (float3)(0.48f, 0.8f, -0.36f);

float3 sky(float3 direction) {
    return mix((float3)(0.9f, 0.9f, 1.0f), (float3)(0.3f, 0.5f, 0.9f), clamp(2.0f * direction.y, 0.0f, 1.0f));
}

Hit nearest(Ray ray, global const Sphere* spheres, uint count) {
    Hit hit = {INFINITY, -1};
    for (uint i = 0; i < count; i++) {
        float3 offset = ray.origin - spheres[i].center;
        float along = dot(offset, ray.direction);
        float square = along * along - dot(offset, offset) + spheres[i].radius * spheres[i].radius;
        float distance = -along - sqrt(fmax(square, 0.0f));
        if (square > 0.0f && distance > 0.01f && distance < hit.distance) {
            hit = (Hit){distance, i};
        }
    }
    return hit;
}

void kernel_eye(uint tidX, uint tidY, uint side, Ray* ray, Path* path) {
    float2 at = ((float2)(tidX, tidY) + 0.5f) / side - 0.5f;
    *ray = (Ray){(float3)(0.0f, 1.0f, -5.0f), normalize((float3)(at.x, -at.y, 1.0f))};
    *path = (Path){(float3)0.0f, (float3)1.0f};
}

bool kernel_intersect(const Ray* ray, global const Sphere* spheres, uint count, Hit* hit) {
    *hit = nearest(*ray, spheres, count);
    return hit->sphere >= 0;
}

void kernel_bounce(Ray* ray, const Hit* hit, global const Sphere* spheres, uint count, Path* path) {
    Sphere sphere = spheres[hit->sphere];
    float3 point = ray->origin + hit->distance * ray->direction, normal = normalize(point - sphere.center);
    float sun = nearest((Ray){point, SUN}, spheres, count).sphere < 0 ? fmax(dot(normal, SUN), 0.0f) : 0.0f;
    path->light += path->weight * sphere.colour * (1.0f - sphere.mirror) * (0.2f + 0.8f * sun);
    path->weight *= sphere.mirror;
    *ray = (Ray){point, ray->direction - 2.0f * dot(ray->direction, normal) * normal};
}

void kernel_show(uint tidX, uint tidY, uint side, const Ray* ray, const Path* path, global uchar4* pixels) {
    float3 light = path->light + path->weight * sky(ray->direction);
    pixels[tidY * side + tidX] = convert_uchar4_sat((float4)(255.0f * sqrt(light), 255.0f));
}

/// Renders mirroring spheres into a square picture.
/// @requires tidX == side && tidY == side && side < 1 << 16 && count < 1 << 31
/// @length spheres = count
/// @length pixels = side * side
void trace(uint tidX, uint tidY, uint side, global const Sphere* spheres, uint count, uint bounces, global uchar4* pixels) {
    Ray ray;
    Path path;
    Hit hit;
    kernel_eye(tidX, tidY, side, &ray, &path);
    kernel_show(tidX, tidY, side, &ray, &path, pixels);
    if (!kernel_intersect(&ray, spheres, count, &hit)) return;
    for (uint bounce = 0; bounce < bounces; bounce++) {
        kernel_bounce(&ray, &hit, spheres, count, &path);
        if (!kernel_intersect(&ray, spheres, count, &hit)) break;
    }
    kernel_show(tidX, tidY, side, &ray, &path, pixels);
}
