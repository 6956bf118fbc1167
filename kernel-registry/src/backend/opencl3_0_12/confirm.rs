//! OpenCL C that compiles only if the device sees the signatures and layouts that the Rust bindings were made for.
//!
//! A prototype, spelled as the reader saw it after macro expansion, conflicts with the kernel if a macro has changed.
//! A typedef or a struct can change behind an unchanged spelling, so each argument's type is then taken apart, and its
//! sizes, offsets and scalar types are asserted. Every check stands under a `#line` of its own, which is how the log
//! tells which one failed.
//!
//! The checks stand after the module, where its macros would rewrite them. So each word that they use is saved with
//! `push_macro` before the module and restored after it. Unlike `#undef`, that keeps the driver's own macros, some of
//! which rename ordinary words such as `length`.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::Error;
use crate::{Access, AddressSpace, Arg, ArgKind, Field, Kernel, Module, Type, TypeKind};

const MARKER: &str = "kernel_registry_check_";

pub struct Checks {
    module: &'static Module,
    /// The checks of the module's macros, and those that its macros must not touch.
    of_macros: String,
    of_kernels: String,
    list: Vec<Check>,
    /// The spellings whose types have been checked.
    checked: Vec<&'static str>,
    /// The words that spell unknown types. They may be macros from a branch that the reader did not take.
    unknown: BTreeSet<&'static str>,
    /// The structs and unions that parameters name. One that is first named there would be another in the prototype.
    tags: BTreeSet<(&'static str, &'static str)>,
}

/// What one check stands for.
struct Check {
    kernel: Option<&'static Kernel>,
    arg: Option<&'static Arg>,
    expectation: String,
}

/// The argument whose type is being taken apart.
#[derive(Clone, Copy)]
struct Subject(&'static Kernel, &'static Arg);

impl Checks {
    pub fn new(module: &'static Module) -> Self {
        let (of_macros, of_kernels, list, checked, unknown, tags) = Default::default();
        Self { module, of_macros, of_kernels, list, checked, unknown, tags }
    }

    /// The checks of these kernels, and of the module's constants.
    pub fn of(module: &'static Module, kernels: &[&'static Kernel]) -> Self {
        let mut checks = Self::new(module);
        kernels.iter().for_each(|kernel| checks.add_kernel(kernel, &[]));
        for (expectation, condition) in module.details.constants {
            // This builtin lets a constant expression have floating operands.
            let code = checks.assertion(&format!("__builtin_constant_p({condition}) ? ({condition}) : 0"));
            let code = checks.label(Check { kernel: None, arg: None, expectation: (*expectation).into() }, &code);
            checks.of_macros += &code;
        }
        checks
    }

    /// The module's program with the checks around it.
    pub fn around(&self, program: &str) -> String {
        let is_saved = |word: &&str| !word.starts_with(MARKER) && !self.unknown.contains(word);
        let saved: BTreeSet<_> = words(&self.of_kernels).filter(is_saved).collect();
        let pragmas =
            |verb: &str| saved.iter().map(|word| format!("#pragma {verb}_macro(\"{word}\")\n")).collect::<String>();
        let tags: String = self.tags.iter().map(|(keyword, tag)| format!("{keyword} {tag};\n")).collect();
        // The null pointers in the checks are never evaluated, and must not fail a build with `-Werror`.
        let quiet = "\n#pragma clang diagnostic ignored \"-Weverything\"\n";
        [&*pragmas("push"), &tags, program, quiet, &self.of_macros, &pragmas("pop"), &self.of_kernels].concat()
    }

    pub fn add_kernel(&mut self, kernel: &'static Kernel, generic_sizes: &[(usize, usize)]) {
        let parameters: Vec<_> = kernel.args().iter().map(|arg| parameter(arg)).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let check = Check { kernel: Some(kernel), arg: None, expectation: format!("the signature is `{kernel}`") };
        self.add(check, &format!("__kernel void {}({parameters});", kernel.name()));
        for (index, &arg) in kernel.args().iter().enumerate() {
            let generic_size = generic_sizes.iter().find(|(generic, _)| *generic == index).map(|(_, size)| *size);
            self.add_arg(Subject(kernel, arg), generic_size);
        }
    }

    fn add_arg(&mut self, subject @ Subject(_, arg): Subject, generic_size: Option<usize>) {
        let spelling = arg.spelling();
        let whole = format!("(*(__typeof__({})*)0)", without_outer_bound(spelling));
        let (value, ty) = match (arg.kind(), arg.ty().element()) {
            (ArgKind::Pointer, Some(element)) => (format!("(*{whole})"), element),
            (ArgKind::Value, _) => (whole, arg.ty()),
            (ArgKind::Pipe, _) => return self.unknown.extend(words(spelling)),
            _ => return,
        };
        if ty.size().is_none() && ty.kind() != TypeKind::Void {
            self.unknown.extend(words(spelling));
        }
        let pairs = words(spelling).zip(words(spelling).skip(1));
        self.tags
            .extend(pairs.filter(|(keyword, _)| matches!(*keyword, "struct" | "union") && !spelling.contains('{')));
        if let Some(size) = generic_size {
            // Bytes passed for a pointer would be taken for a buffer's handle.
            let condition = format!("sizeof({value}) == {size} && __builtin_classify_type({value}) != 5");
            let expectation = format!("`{}` has {size} bytes, like the Rust type given for it", ty.name());
            self.assert(subject, &condition, expectation);
        }
        if !self.checked.contains(&spelling) {
            self.checked.push(spelling);
            self.add_qualifiers(subject, &value);
            self.add_type(subject, &value, ty, &format!("`{spelling}`"));
        }
    }

    /// A pointee has its qualifiers if adding them changes nothing. To gain `const` does no harm.
    fn add_qualifiers(&mut self, subject @ Subject(_, arg): Subject, pointee: &str) {
        let qualifiers = match (arg.address_space(), arg.is_const()) {
            (Some(AddressSpace::Global), false) => "global",
            (Some(AddressSpace::Global), true) => "global const",
            (Some(AddressSpace::Local), _) => "local",
            (Some(AddressSpace::Constant), _) => "constant",
            _ => return,
        };
        let ty = format!("__typeof__({pointee})");
        let condition = format!("__builtin_types_compatible_p({ty}*, __{qualifiers} {ty}*)");
        self.assert(subject, &condition, format!("`{}` points to `{qualifiers}` memory", arg.spelling()));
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
        for &(name, number) in ty.enumerators {
            // Compilers differ on the sign of an enumerator that has the top bit set.
            let condition = match size {
                8 => format!("(unsigned long){name} == {}UL", number as u64),
                _ => format!("(unsigned){name} == {}U", number as u32),
            };
            self.assert(subject, &condition, format!("the enumerator `{name}` of `{}` is {number}", ty.name()));
        }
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
            let condition = format!("__builtin_offsetof(__typeof__({value}), {name}) == {offset}");
            self.assert(subject, &condition, format!("{what} is at offset {offset}"));
            self.add_type(subject, &format!("{value}.{name}"), field.ty(), &what);
        }
    }

    fn assert(&mut self, Subject(kernel, arg): Subject, condition: &str, expectation: String) {
        self.add(Check { kernel: Some(kernel), arg: Some(arg), expectation }, &self.assertion(condition));
    }

    fn assertion(&self, condition: &str) -> String {
        format!("typedef char {MARKER}{}[({condition}) ? 1 : -1];", self.list.len())
    }

    fn add(&mut self, check: Check, code: &str) {
        let code = self.label(check, code);
        self.of_kernels += &code;
    }

    /// Gives the code under the name by which the log will refer to this check.
    fn label(&mut self, check: Check, code: &str) -> String {
        self.list.push(check);
        format!("#line 1 \"{MARKER}{}\"\n{code}\n", self.list.len() - 1)
    }

    /// Turns the failure to compile a sound source with these checks into an error about the first that failed.
    pub fn blame(&self, failure: Error) -> Error {
        let log = failure.build_log().unwrap_or_default();
        let numbers = log.lines().filter(|line| line.contains("error")).flat_map(|line| line.split(MARKER).skip(1));
        let failed =
            numbers.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()).min();
        let Some(Check { kernel, arg, expectation }) = failed.and_then(|index| self.list.get(index)) else {
            return failure;
        };
        Error::mismatch(self.module, *kernel, *arg, expectation).with_log(log.into())
    }
}

fn parameter(arg: &Arg) -> String {
    let access = match arg.access() {
        Some(Access::ReadOnly) => "__read_only",
        Some(Access::WriteOnly) => "__write_only",
        Some(Access::ReadWrite) => "__read_write",
        None if arg.kind() == ArgKind::Sampler => return "sampler_t".into(),
        None => return without_outer_bound(arg.spelling()),
    };
    format!("{access} {}", arg.ty().name())
}

/// An array parameter is a pointer, and only a parameter may have `static` or a qualifier in its first brackets.
fn without_outer_bound(spelling: &str) -> String {
    let parts = spelling.split_once('[').filter(|(before, _)| !before.ends_with(')') && !before.contains('{'));
    let Some((before, rest)) = parts else { return spelling.into() };
    let mut depth = 1;
    let close = rest.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    format!("{before}[{}", &rest[close.unwrap_or(0)..])
}

/// The identifiers and keywords of some C.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let parts = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    parts.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}
