#pragma once

#include "../common/portable.h"

// 48 bytes in OpenCL, where a float3 takes 16, and 28 in CUDA, where it takes 12.
typedef struct {
    float3 position;
    float3 velocity;
    float mass;
} Particle;

DEVICE_FUNCTION float kinetic_energy(Particle particle) {
    float3 v = particle.velocity;
    return 0.5f * particle.mass * (v.x * v.x + v.y * v.y + v.z * v.z);
}
