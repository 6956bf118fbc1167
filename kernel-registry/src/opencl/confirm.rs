//! OpenCL C that compiles only if the device sees the signatures and layouts that the Rust bindings were made for.
//!
//! A prototype, spelled as the reader saw it after macro expansion, conflicts with the kernel if a macro has changed.
//! A typedef or a struct can change behind an unchanged spelling, so each argument's type is then taken apart, and its
//! sizes, offsets and scalar types are asserted. Every check stands under a `#line` of its own, which is how the log
//! tells which one failed.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::{Error, ErrorKind};
use crate::{Access, Arg, ArgKind, Field, Kernel, Type, TypeKind};

const MARKER: &str = "kernel_registry_check_";

#[derive(Default)]
pub struct Checks {
    text: String,
    claims: Vec<Claim>,
    /// The spellings whose types have been checked.
    checked: Vec<&'static str>,
}

/// What one check stands for.
struct Claim {
    kernel: &'static Kernel,
    arg: Option<&'static Arg>,
    expectation: String,
}

/// The argument whose type is being taken apart.
#[derive(Clone, Copy)]
struct Subject(&'static Kernel, &'static Arg);

impl Checks {
    pub fn of(kernels: &[&'static Kernel]) -> Self {
        let mut checks = Self::default();
        kernels.iter().for_each(|kernel| checks.add_kernel(kernel, &[]));
        checks
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn add_kernel(&mut self, kernel: &'static Kernel, generic_sizes: &[(usize, usize)]) {
        // The null pointers below are never evaluated, and must not fail a build with `-Werror`.
        self.text += "\n#pragma clang diagnostic ignored \"-Weverything\"\n";
        let parameters: Vec<_> = kernel.args().iter().map(|arg| parameter(arg)).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let claim = Claim { kernel, arg: None, expectation: format!("the signature is `{kernel}`") };
        self.add(claim, &format!("__kernel void {}({parameters});", kernel.name()));

        for (index, &arg) in kernel.args().iter().enumerate() {
            let whole = format!("(*(__typeof__({})*)0)", arg.spelling());
            let (value, ty) = match (arg.kind(), arg.ty().element()) {
                (ArgKind::Pointer, Some(element)) => (format!("{whole}[0]"), element),
                (ArgKind::Value, _) => (whole, arg.ty()),
                _ => continue,
            };
            let subject = Subject(kernel, arg);
            if let Some((_, size)) = generic_sizes.iter().find(|(generic, _)| *generic == index) {
                // Bytes passed for a pointer would be taken for a buffer's handle.
                let condition = format!("sizeof({value}) == {size} && __builtin_classify_type({value}) != 5");
                self.assert(
                    subject,
                    &condition,
                    format!("`{}` has {size} bytes, like the Rust type given for it", ty.name()),
                );
            } else if !self.checked.contains(&arg.spelling()) && !is_spelled_out(arg, ty) {
                self.checked.push(arg.spelling());
                self.add_type(subject, &value, ty, &format!("`{}`", arg.spelling()));
            }
        }
    }

    /// Asserts that the expression has this type. `what` names it for people.
    fn add_type(&mut self, subject: Subject, value: &str, ty: &'static Type, what: &str) {
        let Some(size) = ty.size() else { return };
        let mut condition = format!("sizeof({value}) == {size}");
        match (ty.kind(), ty.element()) {
            (TypeKind::Array, Some(element)) => {
                self.add_type(subject, &format!("{value}[0]"), element, what);
                if size == 0 {
                    return;
                }
            }
            (TypeKind::Scalar | TypeKind::Vector, _) => {
                let _ = write!(condition, " && __builtin_types_compatible_p(__typeof__({value}), {})", ty.name());
            }
            _ => {}
        }
        self.assert(subject, &condition, format!("{what} has the type `{}`, of {size} bytes", ty.name()));
        self.add_fields(subject, value, ty.name(), ty.fields(), 0);
    }

    /// The members of an anonymous struct or union are reached through the value that holds it, from `base` on.
    fn add_fields(&mut self, subject: Subject, value: &str, owner: &str, fields: &'static [Field], base: u64) {
        for field in fields {
            let (name, offset) = (field.name(), base + field.offset().unwrap_or(0));
            if name.is_empty() {
                self.add_fields(subject, value, owner, field.ty().fields(), offset);
                continue;
            }
            let what = format!("the member `{name}` of `{owner}`");
            // A macro of this name may have been defined after the struct.
            let _ = write!(self.text, "\n#pragma push_macro(\"{name}\")\n#undef {name}");
            let condition = format!("__builtin_offsetof(__typeof__({value}), {name}) == {offset}");
            self.assert(subject, &condition, format!("{what} is at offset {offset}"));
            self.add_type(subject, &format!("{value}.{name}"), field.ty(), &what);
            let _ = write!(self.text, "\n#pragma pop_macro(\"{name}\")\n");
        }
    }

    fn assert(&mut self, Subject(kernel, arg): Subject, condition: &str, expectation: String) {
        let code = format!("typedef char {MARKER}{}[({condition}) ? 1 : -1];", self.claims.len());
        self.add(Claim { kernel, arg: Some(arg), expectation }, &code);
    }

    fn add(&mut self, claim: Claim, code: &str) {
        let _ = write!(self.text, "\n#line 1 \"{MARKER}{}\"\n{code}\n", self.claims.len());
        self.claims.push(claim);
    }

    /// Turns the failure to compile a sound source with these checks into an error about the first that failed.
    pub fn blame(&self, failure: Error) -> Error {
        let log = failure.build_log().unwrap_or_default();
        let numbers = log.lines().filter(|line| line.contains("error")).flat_map(|line| line.split(MARKER).skip(1));
        let failed =
            numbers.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()).min();
        let Some(Claim { kernel, arg, expectation }) = failed.and_then(|index| self.claims.get(index)) else {
            return failure;
        };
        let cause = format!(
            "the device's compiler does not confirm that {expectation}; \
             give the build script the defines that apply on this device, as a variant if they differ between devices"
        );
        Error::in_kernel(ErrorKind::Mismatch, kernel, *arg, cause).with_log(log.into())
    }
}

fn parameter(arg: &Arg) -> String {
    let access = match arg.access() {
        Some(Access::ReadOnly) => "__read_only",
        Some(Access::WriteOnly) => "__write_only",
        Some(Access::ReadWrite) => "__read_write",
        None => return arg.spelling().into(),
    };
    format!("{access} {}", arg.ty().name())
}

/// `half` cannot be read without an extension, not even by `sizeof`. Where the spelling names it, the prototype is
/// proof enough.
fn is_spelled_out(arg: &Arg, ty: &Type) -> bool {
    ty.name() == "half" && arg.spelling().split([' ', '*']).any(|word| word == "half")
}
