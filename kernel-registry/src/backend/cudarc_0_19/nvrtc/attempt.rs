//! One attempt at a module: for one of its targets, and with one set of integer types.

use core::ptr;
use std::borrow::Cow;
use std::format;
use std::string::String;
use std::vec::Vec;

use super::cache::Cache;
use super::integers::{self, Integers};
use super::request::{Output, Request};
use super::target::Reading;
use super::{Error, ErrorKind, Image, Nvrtc};
use crate::launch::baked::LateMacros;
use crate::{AddressSpace, Architecture, Kernel, Variable};

impl Nvrtc {
    pub(super) fn compile_as(
        &self,
        reading: Reading,
        integers: Integers,
        checks: &str,
        options: &[String],
        is_cubin: bool,
        cache: &Cache,
    ) -> Result<Image, Error> {
        let (module, Reading { target, may_lack_kernels }) = (self.module, reading);
        let (checks, options) =
            (integers.checks(checks), Vec::from_iter(options.iter().cloned().chain(integers.option())));
        let mut kernels = Vec::from_iter(self.wanted_kernels(target).map(|address| Some(integers.spell(address?))));
        // A plain one is asked for even if the target lacks it, since the device need not be one that was read for.
        let differing =
            module.variables_for(target).iter().filter(|own| !module.variables().iter().any(|it| ptr::eq(*it, **own)));
        let named: Vec<&Variable> = module.variables().iter().chain(differing).copied().collect();
        let mut variables: Vec<_> = named.iter().map(|variable| self.variable_address(variable)).collect();
        let mut confirms_data = self.kernels.is_none();
        loop {
            let mut switches: String = (0..kernels.len())
                .filter(|&index| kernels[index].is_some())
                .map(|index| format!("\n#define KERNEL_REGISTRY_KERNEL_{index}"))
                .collect();
            switches += &checks;
            let program = self.source.clone().unwrap_or_else(|| module.program());
            let source = program + if confirms_data { "\n#define KERNEL_REGISTRY_DATA" } else { "" };
            let addresses = kernels.iter().flatten().map(|it| &**it).chain(variables.iter().flatten().map(|it| &**it));
            let (source, addresses) = (&(source + &switches), addresses.collect());
            let outcome = cache
                .compile(&Request { source, path: module.path(), options: &options, is_cubin, addresses })
                .ok_or_else(|| Error::in_module(ErrorKind::Build, module, "NVRTC does not take the source"))?;
            match outcome {
                Ok(Output { bytes, symbols }) => {
                    let symbol = |(kernel, address): (&&Kernel, Option<Cow<'_, str>>)| {
                        Some(integers::own_instance(kernel, symbols.get(&*address?)?.clone(), &bytes))
                    };
                    let kernels = module.kernels().iter().zip(kernels).map(symbol).collect();
                    let lowered = |(variable, address): (&Variable, Option<String>)| {
                        Some((variable.name(), symbols.get(&address?)?.clone()))
                    };
                    let variables = named.into_iter().zip(variables).filter_map(lowered).collect();
                    return Ok(Image {
                        module,
                        bytes,
                        is_cubin,
                        is_from_cache: false,
                        target,
                        kernels,
                        variables,
                        objection: None,
                        macros: LateMacros::of_options(self.options[self.own_options..].iter().map(String::as_str)),
                    });
                }
                Err(log) if may_lack_kernels && self.kernels.is_none() && forget_refused(&mut kernels, &log) => {}
                Err(log) if forget_refused(&mut variables, &log) => confirms_data = false,
                Err(log) => return Err(self.blame(log)),
            }
        }
    }

    /// By default, those that the reader found for the target.
    fn wanted_kernels(&self, target: Architecture) -> impl Iterator<Item = Option<&'static str>> {
        let is_wanted = move |kernel: &Kernel| match &self.kernels {
            Some(kernels) => kernels.iter().any(|&wanted| ptr::eq(wanted, kernel)),
            None => kernel.is_in(target),
        };
        self.module.kernels().iter().map(move |kernel| kernel.details().address.filter(|_| is_wanted(kernel)))
    }

    fn variable_address(&self, variable: &Variable) -> Option<String> {
        (variable.address_space() != AddressSpace::Local && variable.ty().size().is_some())
            .then(|| format!("&{}", variable.name()))
    }

    /// Tells a fault in the source from one in the bindings, whose checks stand in files called "bindings…".
    fn blame(&self, log: String) -> Error {
        let first = log.lines().find(|line| line.contains("error")).unwrap_or_default();
        let error = if first.starts_with("bindings") {
            let cause = "the compiler does not confirm the Rust bindings; give the build script the architecture and the \
                defines that apply here, or name the wanted kernels with `Nvrtc::kernels`";
            match self.module.kernels().iter().find(|kernel| log.contains(&format!("bindings of {}(", kernel.name()))) {
                Some(kernel) => Error::in_kernel(ErrorKind::Mismatch, kernel, cause),
                None => Error::in_module(ErrorKind::Mismatch, self.module, cause),
            }
        } else if first.contains("open source file") {
            let cause = "NVRTC lacks a header; NVIDIA's come with the CUDA toolkit, or with the PyPI packages \
                nvidia-cuda-runtime and nvidia-cuda-cccl: set CUDA_PATH, or give their folder to `Nvrtc::include_dir`";
            Error::in_module(ErrorKind::Build, self.module, cause)
        } else {
            Error::in_module(ErrorKind::Build, self.module, "NVRTC cannot compile it")
        };
        error.with_log(log)
    }
}

/// Only the log tells that a variable is `__managed__`, or that the architecture or a `-D` switches something off. True
/// if it has any.
fn forget_refused<T: AsRef<str>>(addresses: &mut [Option<T>], log: &str) -> bool {
    let is_refused = |address: &mut T| {
        log.lines().any(|line| line.trim().strip_prefix("#pragma nv_mangled_name ") == Some(address.as_ref()))
    };
    addresses.iter_mut().filter_map(|address| address.take_if(is_refused)).count() > 0
}
