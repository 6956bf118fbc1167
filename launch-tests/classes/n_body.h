#pragma once
#include <cstdint>
#include <vector>

#include "vector_math.h"

struct Particle {
    /// `w` is the mass.
    float4 position;
    float4 velocity;
};

/// Bodies that move in the field of the first few.
class NBody {
public:
    static constexpr uint32_t MAX_ATTRACTORS = 24;
    static constexpr float SOFTENING = 0.5f;

    void Simulate(const Particle* start, uint32_t n, int steps, Particle* end);

    float m_timeStep = 0.0078125f;
    uint32_t m_stepsTaken = 0;
    float m_topSpeed = 0.0f;
    std::vector<Particle> m_particles;

protected:
    void kernel1D_Accelerate(uint32_t n, uint32_t attractors);
    void kernel1D_Move(uint32_t n);
};
