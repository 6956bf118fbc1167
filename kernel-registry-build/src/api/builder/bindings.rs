//! The Rust that is generated beside the registry.

use std::panic::Location;

use super::Builder;
use crate::back;
use crate::ir::contract;
use crate::passes::contracts::Given;

/// # Launchers
impl Builder {
    /// Generates a typed launcher for each OpenCL kernel, and the [`types`](Self::types) that they take. The code needs
    /// the feature `opencl3-0_12` of `kernel-registry`.
    pub fn opencl_launchers(mut self) -> Self {
        self.options.back.bindings.launchers.push(back::opencl::NAME);
        self
    }

    /// Generates a typed launcher for each CUDA and PTX kernel, and the [`types`](Self::types) that they take. The code
    /// needs the feature `cudarc-0_19` of `kernel-registry`.
    pub fn cuda_launchers(mut self) -> Self {
        self.options.back.bindings.launchers.push(back::cuda::NAME);
        self.options.front.cuda.confirms_at_run_time = true;
        self
    }

    /// Generates a typed launcher on `wgpu` for each compute shader, and the [`pod`](Self::pod) types that they take. The
    /// code needs the feature `wgpu-31` of `kernel-registry`.
    pub fn wgpu_launchers(self) -> Self {
        self.shader_launchers(back::wgpu::WGPU.name)
    }

    /// Generates a typed launcher on `ash` for each compute shader in GLSL or SPIR-V, and the [`pod`](Self::pod) types that
    /// they take. The code needs the feature `ash-0_38` of `kernel-registry`. Only WGSL is then left to `wgpu`.
    pub fn ash_launchers(self) -> Self {
        self.shader_launchers(back::ash::ASH.name)
    }

    fn shader_launchers(mut self, library: &'static str) -> Self {
        self.options.back.bindings.launchers.push(library);
        self.options.binds_blocks = true;
        self.pod()
    }

    /// Says that the kernels whose name matches this regular expression only read through these pointers, though they
    /// lack a `const`. Their launchers then take a `&` for each: `.read_only("^dense_", ["inputs", "weights"])`.
    pub fn read_only(mut self, kernels: impl Into<String>, arguments: impl IntoIterator<Item: Into<String>>) -> Self {
        self.options.read_only.push((kernels.into(), arguments.into_iter().map(Into::into).collect()));
        self
    }

    /// Reads the contracts in the kernels' comments, and gives each launcher that has one a `run`, which derives the
    /// range and checks the call. That is `unsafe` without [`trust_contracts`](Self::trust_contracts).
    ///
    /// ```c
    /// /// @threads n
    /// /// @length x, y = n
    /// kernel void saxpy(uint n, float a, global const float* x, global float* y)
    /// ```
    pub fn contracts(mut self) -> Self {
        self.options.contracts.is_on = true;
        self.options.front.contract_names.get_or_insert_default();
        self
    }

    /// Turns on [`contracts`](Self::contracts), and gives one to the kernels whose name matches this regular expression,
    /// in place of any in their comments: `.contract("^saxpy$", "@threads n @length x, y = n")`. A pattern with a `#`
    /// matches `path#name`. Of several calls, a kernel takes the last.
    #[track_caller]
    pub fn contract(mut self, kernels: impl Into<String>, contract: impl Into<String>) -> Self {
        let given = Given { pattern: kernels.into(), text: contract.into(), place: Location::caller() };
        self.options
            .front
            .contract_names
            .get_or_insert_default()
            .extend(contract::names(&given.text).map(String::from));
        self.options.contracts.given.push(given);
        self.contracts()
    }

    /// Turns on [`contracts`](Self::contracts), and makes `run` a safe function in OpenCL and CUDA.
    ///
    /// # Safety
    ///
    /// Each kernel that has a contract must keep it. That is, in every call that meets the contract:
    ///
    /// - it stays inside the lengths that are stated, reads through no null pointer, and has no other undefined
    ///   behaviour, whatever its memory and variables hold;
    /// - it does so with work-groups of any size, unless the contract or the kernel sets one, and with more threads
    ///   than are stated if it has `@checks_bounds`;
    /// - it does so on any device, and with any type or number for a macro that is left to run time;
    /// - it writes through no pointer that is `const` or [`read_only`](Self::read_only), and reads through none that is
    ///   `@write_only`;
    /// - in a pipeline, no thread reads what another writes.
    #[allow(unsafe_code)]
    pub unsafe fn trust_contracts(mut self) -> Self {
        self.options.contracts.is_trusted = true;
        self.contracts()
    }

    /// Groups the kernels that differ only in types. `affine_f32` and `affine_f16` get one more launcher, `Affine<T>`,
    /// and so do the instances of a template and the variants of a module.
    pub fn families(mut self) -> Self {
        self.options.families.is_on = true;
        self
    }

    /// Lets a word in kernels' names stand for a type in [`families`](Self::families), which it turns on:
    /// `.type_word("c64", "float2")`. Some kernel must take the type.
    pub fn type_word(mut self, word: impl Into<String>, c_type: impl Into<String>) -> Self {
        self.options.families.words.push((word.into(), c_type.into()));
        self.families()
    }
}

/// # Types and constants
impl Builder {
    /// Generates a Rust type with the device's layout for each struct, union, enum and vector that a kernel takes.
    pub fn types(mut self) -> Self {
        self.options.back.bindings.types = true;
        self
    }

    /// Generates the [`types`](Self::types) with `bytemuck::Pod`. The code needs the feature `bytemuck` of
    /// `kernel-registry`.
    pub fn pod(mut self) -> Self {
        self.options.back.bindings.pod = true;
        self
    }

    /// Uses a Rust type of your own for a C type: `.map_type("half", "half::f16")`. Its size is asserted.
    ///
    /// The path must hold from any module, so it begins with a crate's name or with `crate`. The type must be `Copy`,
    /// `Debug` and `PartialEq`, must have no padding, and any bytes must be a valid value of it: generated code relies on
    /// that.
    pub fn map_type(mut self, c_type: impl Into<String>, rust_type: impl Into<String>) -> Self {
        self.options.back.bindings.mapped.push((c_type.into(), rust_type.into()));
        self
    }

    /// Takes the vector types from this module, in place of generating them, so that crates can share them:
    /// `"kernel_registry::vector"`, with the feature `vector` of that crate, or `"ocl::prm"`.
    pub fn vector_types(mut self, module: impl Into<String>) -> Self {
        self.options.back.bindings.vectors = Some(module.into());
        self
    }

    /// Makes CUDA's `size_t` and `uintptr_t` a `usize`, and its `ptrdiff_t`, `ssize_t` and `intptr_t` an `isize`, in place
    /// of the integers beneath them.
    pub fn size_t_is_usize(mut self) -> Self {
        self.options.back.bindings.size_t_is_usize = true;
        self
    }

    /// Makes a Rust constant of each macro whose name matches this regular expression and that stands for a number.
    pub fn constants(mut self, pattern: impl Into<String>) -> Self {
        self.options.front.constants.include.push(pattern.into());
        self
    }
}
