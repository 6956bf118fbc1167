//! All that generated code and the generator use. It is no public API: any release may change it.

mod macros;
mod release;
mod tables;
mod word;

// A user's items may hide those of the prelude.
pub use core::option::Option::{None, Some};
pub use core::result::Result;

#[cfg(feature = "bytemuck")]
pub use bytemuck;
pub use release::is_this_version;
pub use tables::*;
pub use word::Word;

#[cfg(any(feature = "cudarc-0_19", feature = "opencl3-0_12"))]
pub use crate::launch::class::{chain::ChainRunner, object::Members, object::Object};
#[cfg(feature = "__shader")]
pub use crate::launch::shader::{constants::Bits, constants::Values, memory::Takes};
#[cfg(feature = "__launch")]
pub use crate::launch::{
    contract::{Checked, Contracted, Trusted},
    family,
    signature::Home,
};
pub use crate::registry::contents::Contents;
pub mod chain {
    pub use crate::registry::chain::*;
}
pub mod contract {
    pub use crate::registry::contract::*;
}
pub use crate::registry::details::*;
pub use crate::registry::text::Text;
pub use crate::registry::*;
pub use crate::{
    __any_bytes as any_bytes, __constructor as constructor, __generated as generated,
    __launcher_traits as launcher_traits, __pod as pod, __run_method as run_method, __union_member as union_member,
    __waiting_method as waiting_method, __zero_default as zero_default,
};

#[cfg(feature = "ash-0_38")]
pub mod ash_0_38 {
    pub use crate::backend::ash_0_38::launchers::{FamilySignature, Launch, Launched, Signature};
    pub use crate::backend::ash_0_38::value::{image, sampler, texels, value};
    pub use crate::backend::ash_0_38::*;
}

#[cfg(feature = "cudarc-0_19")]
pub mod cudarc_0_19 {
    pub use crate::backend::cudarc_0_19::driver::{Backend, empty_vector, storage};
    pub use crate::backend::cudarc_0_19::family::FamilySignature;
    pub use crate::backend::cudarc_0_19::kernels::FromProgram;
    pub use crate::backend::cudarc_0_19::launcher::{Launch, Launched, Launcher, Signature, kernel_of};
    pub use crate::backend::cudarc_0_19::program::variables::{plain_symbol, read_only};
    pub use crate::backend::cudarc_0_19::program::{load_with, run};
    pub use crate::backend::cudarc_0_19::runner::Runner;
    pub use crate::backend::cudarc_0_19::value::value;
    pub use crate::backend::cudarc_0_19::*;
    pub use crate::{
        __device_repr_0_19 as device_repr, __launcher_cudarc_0_19 as launcher, __runner_cudarc_0_19 as runner,
        __symbol_cudarc_0_19 as symbol,
    };
}

#[cfg(feature = "opencl3-0_12")]
pub mod opencl3_0_12 {
    #[cfg(not(feature = "ocl-0_19"))]
    pub use crate::__nothing as ocl_type;
    #[cfg(feature = "ocl-0_19")]
    pub use crate::__ocl_type as ocl_type;
    pub use crate::backend::opencl3_0_12::confirm::{Binding, Generic, binding, generic};
    pub use crate::backend::opencl3_0_12::driver::{Backend, empty_vector, storage};
    pub use crate::backend::opencl3_0_12::family::FamilySignature;
    pub use crate::backend::opencl3_0_12::handles::borrow;
    pub use crate::backend::opencl3_0_12::kernels::FromProgram;
    pub use crate::backend::opencl3_0_12::launcher::{Launcher, Signature, kernel_of};
    pub use crate::backend::opencl3_0_12::program::run;
    pub use crate::backend::opencl3_0_12::runner::Runner;
    pub use crate::backend::opencl3_0_12::value::{With, local, object, sampler, value};
    pub use crate::backend::opencl3_0_12::*;
    pub use crate::{__launcher_opencl3_0_12 as launcher, __runner_opencl3_0_12 as runner};
}

#[cfg(feature = "wgpu-31")]
pub mod wgpu_31 {
    pub use crate::backend::wgpu_31::launchers::{FamilySignature, Launch, Launched, Signature};
    pub use crate::backend::wgpu_31::value::{sampler, texture, value};
    pub use crate::backend::wgpu_31::*;
}
