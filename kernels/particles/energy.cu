#include "particle.h"

namespace physics {

/// The energy of each particle: kinetic, and potential in a uniform field.
/// @threads n
/// @checks_bounds
/// @length particles, energies = n
__global__ void total_energy(unsigned n, float3 gravity, const Particle* particles, float* energies) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        Particle particle = particles[i];
        float3 p = particle.position;
        energies[i] = kinetic_energy(particle) - particle.mass * (gravity.x * p.x + gravity.y * p.y + gravity.z * p.z);
    }
}

}  // namespace physics
