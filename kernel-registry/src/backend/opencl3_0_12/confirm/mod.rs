//! Having the device's compiler check the Rust bindings: all that it can with the build, and the rest for each launcher.

mod checks;
mod generic;
mod signature;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::ptr;
use std::sync::{Mutex, PoisonError};

pub use generic::{Binding, Generic, binding, generic};
use opencl3::kernel::{CL_KERNEL_ARG_ADDRESS_PRIVATE, Kernel as ClKernel};

use self::checks::{Check, Checks};
use self::signature::Signature;
use super::compiler::{Built, Compiler};
use super::description::{Description, Detail, Parameters};
use super::{Error, ErrorKind, Result};
use crate::{ArgKind, Kernel};

/// What the compiler has said so far, so that it is asked nothing twice.
pub struct Confirmation {
    answers: Mutex<BTreeMap<Question, Result<()>>>,
    /// Of a program from the cache.
    recorded: Option<Description>,
}

/// The address of a kernel, and the Rust types of its generic arguments.
type Question = (usize, Vec<TypeId>);

impl Confirmation {
    /// Compiles the module with the checks of its active kernels. If it `isolates`, one that fails is left unconfirmed.
    pub fn build(compiler: &mut Compiler, isolates: bool) -> Result<(Built, Self)> {
        let is_before_1_2 = |version: String| version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1");
        if !compiler.devices.iter().any(|device| device.version().is_ok_and(is_before_1_2)) {
            compiler.options += " -cl-kernel-arg-info";
        }
        let (module, program) = (compiler.module, compiler.program());
        let known = module.kernels().iter().filter(|it| {
            it.is_active() && it.is_defined() && (it.has_complete_args() || it.details().presumed.is_some())
        });
        let mut signatures: Vec<_> = known.filter_map(|it| Some(Signature::written(it, it.symbol()?))).collect();
        let built = compiler.build(&Checks::of(module, &signatures).around(&program)).or_else(|_| {
            // Either the source is at fault, or a check is. This device may well lack a kernel, or have its twin from
            // another branch: that only matters to whoever asks for its launcher.
            let plain = compiler.describe(&program, Detail::Parameters)?;
            signatures.retain(|Signature { symbol, .. }| {
                plain.parameters(symbol).is_some()
                    && module.kernels().iter().filter(|twin| twin.symbol() == Some(symbol)).count() == 1
            });
            for signature in &mut signatures {
                if let Some(parameters) = plain.parameters(signature.symbol) {
                    *signature = Signature::compiled(signature.kernel, signature.symbol, parameters);
                }
            }
            let checks_of = |signatures: &[Signature<'_>]| Checks::of(module, signatures);
            settle(&program, &mut signatures, isolates, checks_of, |source| compiler.build(source))
        })?;
        let confirmed = signatures.iter().map(|signature| (question(signature.kernel, &[]), Ok(())));
        let this = Self { answers: Mutex::new(confirmed.collect()), recorded: built.recorded.clone() };
        Ok((built, this))
    }

    /// Confirms what the build could not: the parameters' names and, with one more compilation for each kernel and set
    /// of types, a kernel that the build left out or the types of generic arguments.
    pub fn of_launcher(
        &self,
        compiler: &Compiler,
        kernel: &'static Kernel,
        symbol: &str,
        object: &ClKernel,
        generics: &[Generic],
    ) -> Result<()> {
        let parameters = match self.recorded.as_ref().and_then(|recorded| recorded.parameters(symbol)) {
            Some(parameters) => parameters,
            None => &Parameters::of(object).map_err(|code| compiler.failure(code))?,
        };
        // The lock is held while compiling, since another thread may be about to ask the same.
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let question = question(kernel, generics);
        if !answers.contains_key(&question) {
            confirm_values(kernel, parameters, generics)?;
            let mut signatures = Vec::from([Signature::compiled(kernel, symbol, parameters)]);
            let checks_of = |signatures: &[Signature<'_>]| {
                let mut checks = Checks::new(compiler.module);
                checks.add_kernel(&signatures[0], generics);
                checks
            };
            let compile = |source: &str| compiler.describe(source, Detail::Names);
            let answer = settle(&compiler.program(), &mut signatures, false, checks_of, compile);
            match answer {
                // The driver may only have been short of memory.
                Err(error) if error.kind() != ErrorKind::Mismatch => return Err(error),
                answer => answers.insert(question.clone(), answer.map(drop)),
            };
        }
        answers[&question].as_ref().map_err(Error::duplicate)?;
        confirm_names(kernel, parameters)
    }
}

fn question(kernel: &Kernel, generics: &[Generic]) -> Question {
    (ptr::from_ref(kernel).addr(), generics.iter().map(|generic| generic.id).collect())
}

/// Compiles a sound module with checks until they hold. A signature whose prototype fails is spelled the other way if
/// it has one. Any other failure is a mismatch, which ends it or, if it `isolates`, takes that kernel off the list.
fn settle<T>(
    program: &str,
    signatures: &mut Vec<Signature<'_>>,
    isolates: bool,
    checks_of: impl Fn(&[Signature<'_>]) -> Checks,
    compile: impl Fn(&str) -> Result<T>,
) -> Result<T> {
    loop {
        let checks = checks_of(signatures);
        let failure = match compile(&checks.around(program)) {
            Ok(compiled) => return Ok(compiled),
            Err(failure) => failure,
        };
        let mut failed = checks.failed(&failure);
        if failed.is_empty() {
            return Err(failure);
        }
        for signature in signatures.iter_mut().filter(|signature| signature.has_alternative()) {
            if failed.iter().any(|check| is_about(check, signature) && check.arg.is_none()) {
                failed.retain(|check| !is_about(check, signature));
                signature.respell();
            }
        }
        if let Some(check) = failed.iter().find(|check| !isolates || check.kernel.is_none()) {
            return Err(checks.blame(check, &failure));
        }
        // A type is checked only for the first kernel that takes it.
        let is_faulty = |spelling| failed.iter().filter_map(|check| check.arg).any(|arg| arg.spelling() == spelling);
        signatures.retain(|signature| {
            !failed.iter().any(|check| is_about(check, signature))
                && !signature.kernel.bound_args().iter().any(|arg| is_faulty(arg.spelling()))
        });
    }
}

fn is_about(check: &Check, signature: &Signature<'_>) -> bool {
    check.kernel.is_some_and(|kernel| ptr::eq(kernel, signature.kernel))
}

/// Bytes that are passed for a pointer or an image would be taken for its handle.
fn confirm_values(kernel: &'static Kernel, parameters: &Parameters, generics: &[Generic]) -> Result<()> {
    for &Generic { index, .. } in generics {
        let (arg, space) = (kernel.bound_args()[index], parameters.at(index).address_space);
        if arg.kind() == ArgKind::Value && space.is_some_and(|space| space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
            let expectation = format!("`{}` is no pointer or image", arg.spelling());
            return Err(Error::mismatch(kernel.module(), Some(kernel), Some(arg), &expectation));
        }
    }
    Ok(())
}

/// A prototype cannot tell that two parameters of one type have changed places. A driver need not give the names.
fn confirm_names(kernel: &'static Kernel, parameters: &Parameters) -> Result<()> {
    // The name of a parameter may be pasted too.
    let is_known = |name: &str| !name.is_empty() && !name.contains("##");
    for (index, &arg) in kernel.bound_args().iter().enumerate().filter(|(_, arg)| is_known(arg.name())) {
        let found = &parameters.at(index).name;
        // A driver's macros may put a reserved prefix before the name of a built-in function, as in `_cl_step`.
        let is_reserved = |prefix: &str| prefix.len() > 1 && prefix.starts_with('_') && prefix.ends_with('_');
        let is_same = found.strip_suffix(arg.name()).is_some_and(|prefix| prefix.is_empty() || is_reserved(prefix));
        if !found.is_empty() && !is_same {
            let expectation = format!("parameter {index} is `{}`: it is `{found}`", arg.name());
            return Err(Error::mismatch(kernel.module(), Some(kernel), Some(arg), &expectation));
        }
    }
    Ok(())
}
