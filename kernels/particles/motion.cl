#include "particle.h"

/// Moves each particle on by dt under a constant force, and stores its kinetic energy.
/// @threads n
/// @checks_bounds
/// @length particles, energies = n
kernel void advance(uint n, float dt, float3 force, global Particle* particles, global float* energies) {
    size_t i = get_global_id(0);
    if (i < n) {
        Particle particle = particles[i];
        particle.velocity += force * (dt / particle.mass);
        particle.position += particle.velocity * dt;
        particles[i] = particle;
        energies[i] = kinetic_energy(particle);
    }
}
