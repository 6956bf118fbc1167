//! nvcc compiles the CUDA form of the classes that `launch-tests` runs as OpenCL C. No GPU is needed.

#![cfg(all(feature = "nvcc", target_os = "linux"))]

use kernel_registry_build::{Builder, Nvcc, Warning};

use crate::support::{Tree, json};

const CLASSES: [&str; 7] = ["ArraySum", "Filter", "ToneMapper", "Blur", "NBody", "RayTracer", "Tour"];

#[test]
#[ignore = "needs nvcc"]
fn every_kernel_of_the_written_classes_is_compiled() {
    let (tree, root) = (Tree::new(&[]), env!("CARGO_MANIFEST_DIR"));
    let builder = Builder::new().dir(format!("{root}/../launch-tests/classes")).out_dir(tree.path("out"));
    let builder = builder.include_dir(format!("{root}/src/front/classes")).nvcc(Nvcc::ptx()).deny(Warning::All);
    let read = json(&CLASSES.into_iter().fold(builder, Builder::cuda_class));
    let modules = read["modules"].as_array().unwrap();
    assert_eq!(modules.len(), CLASSES.len());
    for module in modules {
        let kernels = module["kernels"].as_array().unwrap();
        // The constructor, and at least two for a method.
        assert!(kernels.len() >= 3, "{module:#}");
        assert!(kernels.iter().all(|kernel| kernel["symbol"].is_string()), "{module:#}");
    }
}
