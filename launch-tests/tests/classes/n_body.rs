//! A control function with a loop and with copies.

use launch_tests::Gpu;

use crate::classes::n_body::{MODULE, NBody, NBodySimulateArgs};
use crate::classes::types::{Float4, Particle};
use crate::host::{Host, call};
use crate::support::{assert_close, assert_members, lanes, noise, sizes};

fn particle(number: u32) -> Particle {
    let [x, y, z, mass] = number.to_le_bytes().map(|byte| f32::from(byte) / 64.0);
    Particle::new(Float4::new(x, y, z, mass), Float4::new(y - 2.0, 2.0 - x, 0.0, 0.0))
}

#[test]
#[ignore = "needs OpenCL"]
fn bodies_take_their_steps() {
    let (gpu, mut host) = (Gpu::open(), Host::new("NBody"));
    let mut bodies = NBody::new(&gpu.build(&MODULE), &gpu.queue).unwrap();
    for (size, steps) in sizes().into_iter().zip([2, 3, 20, 1, 0, -1, 1]) {
        let (start, n, what) = (Vec::from_iter(noise(size).map(particle)), size as u32, format!("{size} bodies"));
        bodies.m_particles.resize(&gpu.queue, size).unwrap();
        host.assign("m_particles", &vec![particle(0); size]);
        let mut expected = vec![particle(1); start.len()];
        let mut end = gpu.upload(&expected);
        let args = NBodySimulateArgs { start: &gpu.upload(&start), n, steps, end: &mut end };
        unsafe { bodies.simulate(&gpu.queue, args) }.unwrap();
        unsafe { call!(host.Simulate(start.as_ptr(), n, steps, expected.as_mut_ptr())) };
        assert_members!(bodies, host, &what, m_stepsTaken);
        // A device's root and quotient may be off by a few bits in each step.
        assert_close(lanes(&gpu.download(&end)), lanes(&expected), 1e-5, &what);
        assert_close(lanes(&bodies.m_particles.read(&gpu.queue).unwrap()), &host.read("m_particles"), 1e-5, &what);
        assert_close(&[bodies.data.m_topSpeed], &[host.get("m_topSpeed")], 1e-5, &what);
    }
}
