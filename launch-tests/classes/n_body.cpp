#include "n_body.h"

#include <cstring>

namespace {

float3 Pull(float4 on, float4 by) {
    const float3 offset = to_float3(by) - to_float3(on);
    const float squared = dot(offset, offset) + NBody::SOFTENING;
    return offset * (by.w / (squared * std::sqrt(squared)));
}

}  // namespace

void NBody::kernel1D_Accelerate(uint32_t n, uint32_t attractors) {
    for (uint32_t i = 0; i < n; i++) {
        float3 acceleration;
        for (uint32_t j = 0; j < attractors; j++) {
            if (j != i) acceleration += Pull(m_particles[i].position, m_particles[j].position);
        }
        m_particles[i].velocity += to_float4(acceleration * m_timeStep, 0.0f);
    }
}

void NBody::kernel1D_Move(uint32_t n) {
    m_topSpeed = 0.0f;
    for (uint32_t i = 0; i < n; i++) {
        Particle& particle = m_particles[i];
        particle.position.x += particle.velocity.x * m_timeStep;
        particle.position.y += particle.velocity.y * m_timeStep;
        particle.position.z += particle.velocity.z * m_timeStep;
        m_topSpeed = std::max(m_topSpeed, length3(particle.velocity));
    }
    m_stepsTaken++;
}

void NBody::Simulate(const Particle* start, uint32_t n, int steps, Particle* end) {
    memcpy(m_particles.data(), start, n * sizeof(Particle));
    for (int step = 0; step < steps; step++) {
        kernel1D_Accelerate(n, std::min(n, MAX_ATTRACTORS));
        kernel1D_Move(n);
    }
    std::memcpy(end, m_particles.data(), n * sizeof(Particle));
}
