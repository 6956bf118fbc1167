//! The example as a user runs it.

use std::process::Command;

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs an ICD loader that can be pointed at an empty folder")]
fn without_a_platform_it_prints_the_registry_and_says_how_to_get_one() {
    let no_drivers = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
    let text = output(Command::new(env!("CARGO_BIN_EXE_example-app")).env("OCL_ICD_VENDORS", no_drivers));
    assert!(
        text.contains("blas/saxpy.cl\n  saxpy(uint n, float a, global const float* x, global float* y)\n"),
        "{text}"
    );
    assert!(text.contains("blas/scale.cl [f64]\n  scale(uint n, double factor, global double* x)\n"), "{text}");
    assert!(text.contains("physics::total_energy(unsigned n, float3 gravity, const Particle* particles"), "{text}");
    assert!(
        text.contains("The OpenCL kernels were not run: this machine has no OpenCL") && text.contains("PoCL"),
        "{text}"
    );
}

/// Under `scripts/on-driver` it must have run on that driver.
fn output_with_opencl(args: &[&str]) -> String {
    let text = output(Command::new(env!("CARGO_BIN_EXE_example-app")).args(args));
    if let Ok(platform) = std::env::var("EXPECTED_OPENCL_PLATFORM") {
        assert!(text.contains(&format!(" ({platform}):\n")), "{text}");
    }
    text
}

#[test]
#[ignore = "needs OpenCL"]
fn every_opencl_kernel_agrees_with_rust() {
    let text = output_with_opencl(&["--no-ray-tracer"]);
    for kernel in ["saxpy", "scale [f32]", "scale [f64]", "box_blur", "partial_sums", "advance"] {
        assert!(text.contains(&format!("  {kernel}: ok\n")), "{text}");
    }
    assert!(!text.contains("  trace: ok\n"), "{text}");
}

#[test]
#[ignore = "needs OpenCL"]
fn both_forms_of_the_ray_tracer_give_the_same_picture() {
    let text = output_with_opencl(&[]);
    assert!(text.contains("  trace: ok\n"), "{text}");
}

#[test]
#[cfg(all(feature = "ash", feature = "wgpu"))]
#[ignore = "needs Vulkan and its validation layers"]
fn both_shaders_agree_with_rust() {
    let mut example = Command::new(env!("CARGO_BIN_EXE_example-app"));
    // With its debugging on, `wgpu` takes the layers' messages, and they are not printed.
    let text = output(example.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("WGPU_DEBUG", "0"));
    assert!(text.contains("  axpy: ok\n") && text.contains("  power: ok\n") && !text.contains("Validation"), "{text}");
}
