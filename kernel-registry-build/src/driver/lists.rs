//! The one list of languages, and the one list of outputs.

use crate::back::{self, BackEnd};
use crate::front::{self, FrontEnd};

/// In the order in which they take their files: CUDA takes the PTX that lies beside its sources.
pub fn front_ends(settings: &front::Settings) -> Vec<Box<dyn FrontEnd + '_>> {
    let mut all: Vec<Box<dyn FrontEnd>> = vec![
        Box::new(front::opencl::OpenCl(settings)),
        Box::new(front::cuda::Cuda::new(settings)),
        Box::new(front::ptx::PtxFiles),
        Box::new(front::spirv::SpirV(settings)),
    ];
    if !settings.glsl.glslc.is_empty() {
        all.push(Box::new(front::glsl::Glsl::new(settings)));
    }
    #[cfg(feature = "wgsl")]
    if settings.wgsl.is_on {
        all.push(Box::new(front::wgsl::Wgsl(settings)));
    }
    all
}

/// What a catalog can be asked for.
#[derive(Clone, Copy)]
pub enum Product {
    Registry,
    #[cfg(feature = "inspect")]
    Json,
    #[cfg(feature = "inspect")]
    Table,
}

/// A module gets the launchers of the first that is wanted and takes its language.
const RUNTIMES: &[&dyn back::rust::Runtime] =
    &[&back::opencl::OpenCl, &back::cuda::Cuda, &back::ash::ASH, &back::wgpu::WGPU];

pub fn back_ends(product: Product) -> &'static [&'static dyn BackEnd] {
    match product {
        Product::Registry => &[&back::rust::Rust { runtimes: RUNTIMES }, &back::c::C],
        #[cfg(feature = "inspect")]
        Product::Json => &[&back::json::Json],
        #[cfg(feature = "inspect")]
        Product::Table => &[&back::table::Table],
    }
}
