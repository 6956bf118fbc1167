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
//!
//! Drivers are built on clang as old as 3.x. That refuses an address space on a type that has one, and clang 5 crashes
//! on `__builtin_classify_type` of a vector or an array.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::generic::{Generic, Identity};
use super::signature::{Macros, Signature, is_unknown, payload};
use crate::opencl::Error;
use crate::opencl::text::{AFTER_MODULE, PREFIX, words};
use crate::{AddressSpace, Arg, ArgKind, Field, Kernel, Module, Type, TypeKind};

const MARKER: &str = "kernel_registry_check_";

/// Those that bring types. A module may disable one again after its kernels.
const EXTENSIONS: [&str; 7] = [
    "fp64",
    "fp16",
    "3d_image_writes",
    "depth_images",
    "gl_msaa_sharing",
    "int64_base_atomics",
    "int64_extended_atomics",
];

pub struct Checks {
    module: &'static Module,
    list: Vec<Check>,
    of_constants: String,
    /// By the macros that they are compiled with.
    of_kernels: [String; 2],
    /// The spellings whose types have been checked.
    checked: BTreeSet<(Macros, String)>,
    /// The words that spell unknown types, where those are to be what the module leaves them.
    unknown: BTreeSet<&'static str>,
    /// The structs and unions that parameters name. One that is first named there would be another in the prototype.
    tags: BTreeSet<String>,
}

/// What one check stands for.
pub struct Check {
    /// `None` for a constant.
    pub kernel: Option<&'static Kernel>,
    /// `None` for the prototype.
    pub arg: Option<&'static Arg>,
    expectation: String,
}

/// The argument whose type is being taken apart.
#[derive(Clone, Copy)]
struct Subject(&'static Kernel, &'static Arg, Macros);

impl Checks {
    pub fn new(module: &'static Module) -> Self {
        let (list, of_constants, of_kernels, checked, unknown, tags) = Default::default();
        Self { module, list, of_constants, of_kernels, checked, unknown, tags }
    }

    /// The checks of these kernels, and of the module's constants.
    pub fn of(module: &'static Module, signatures: &[Signature<'_>]) -> Self {
        let mut checks = Self::new(module);
        signatures.iter().for_each(|signature| checks.add_kernel(signature, &[]));
        for (expectation, condition) in module.details.constants {
            // This builtin lets a constant expression have floating operands.
            let code = checks.assertion(&format!("__builtin_constant_p({condition}) ? ({condition}) : 0"));
            let code = checks.label(Check { kernel: None, arg: None, expectation: (*expectation).into() }, &code);
            checks.of_constants += &code;
        }
        checks
    }

    /// The module's program with the checks around it.
    pub fn around(&self, program: &str) -> String {
        let [with_modules, with_drivers] = &self.of_kernels;
        let used = words(with_modules).chain(words(with_drivers));
        let saved: BTreeSet<_> =
            used.filter(|word| !word.starts_with(PREFIX) && !word.starts_with("cl_khr_")).collect();
        let pragmas = |verb: &str, is_unknown: bool| {
            let words = saved.iter().filter(|word| self.unknown.contains(*word) == is_unknown);
            words.map(|word| format!("#pragma {verb}_macro(\"{word}\")\n")).collect::<String>()
        };
        let enable = |name| format!("#ifdef cl_khr_{name}\n#pragma OPENCL EXTENSION cl_khr_{name} : enable\n#endif\n");
        let mut source = pragmas("push", false) + &pragmas("push", true);
        source.extend(self.tags.iter().map(String::as_str).chain([program, AFTER_MODULE, &self.of_constants]));
        source += &pragmas("pop", false);
        source.extend(EXTENSIONS.map(enable));
        source + with_modules + &pragmas("pop", true) + with_drivers
    }

    pub fn add_kernel(&mut self, signature: &Signature<'_>, generics: &[Generic]) {
        let Signature { kernel, macros, .. } = *signature;
        let check = Check { kernel: Some(kernel), arg: None, expectation: format!("the signature is `{kernel}`") };
        self.add(check, macros, &signature.prototype());
        for (index, (&arg, spelling)) in kernel.bound_args().iter().zip(&signature.spellings).enumerate() {
            if macros == Macros::Modules && is_unknown(arg) {
                self.unknown.extend(words(arg.spelling()));
            }
            let generic = generics.iter().find(|generic| generic.index == index);
            self.add_arg(Subject(kernel, arg, macros), spelling, generic, signature.reported[index].as_deref());
        }
    }

    /// `reported` is the driver's name for an unknown type.
    fn add_arg(&mut self, subject: Subject, spelling: &str, generic: Option<&Generic>, reported: Option<&str>) {
        let Subject(_, arg, macros) = subject;
        let Some(ty) = payload(arg) else { return };
        let whole = format!("(*(__typeof__({spelling})*)0)");
        let value = if arg.kind() == ArgKind::Pointer { format!("(*{whole})") } else { whole };
        let is_tag = |(keyword, tag): &(&str, &str)| {
            matches!(*keyword, "struct" | "union") && !spelling.contains('{') && !tag.starts_with(PREFIX)
        };
        let tags = words(spelling).zip(words(spelling).skip(1)).filter(is_tag);
        self.tags.extend(tags.map(|(keyword, tag)| format!("{keyword} {tag};\n")));
        if let Some(generic) = generic {
            self.add_generic(subject, &value, ty, generic, reported);
        }
        if self.checked.insert((macros, format!("{} {spelling}", arg.spelling()))) {
            self.add_qualifiers(subject, &value, ty);
            self.add_type(subject, &value, ty, &format!("`{}`", arg.spelling()));
        }
    }

    /// To gain `const` does no harm.
    fn add_qualifiers(&mut self, subject @ Subject(_, arg, _): Subject, pointee: &str, ty: &Type) {
        let space = match arg.address_space() {
            Some(AddressSpace::Global) => "global",
            Some(AddressSpace::Local) => "local",
            Some(AddressSpace::Constant) => "constant",
            _ => return,
        };
        // The qualifiers of an array are those of its elements.
        let extents = core::iter::successors(Some(ty), |ty| ty.element()).take_while(|ty| ty.kind() == TypeKind::Array);
        let pointer = format!("(__typeof__({pointee}{})*)1", "[0]".repeat(extents.count()));
        // An assignment cannot change an address space, and `?:` gathers the qualifiers of both its pointees.
        let (any, mut qualifiers) = (format!("__{space} const volatile void*"), space);
        let mut condition = format!("sizeof(*({any}*)0 = {pointer})");
        if space == "global" && arg.is_const() {
            condition += &format!(" && {}", is(&format!("1 ? {pointer} : (__global volatile void*)1"), &any));
            qualifiers = "global const";
        }
        self.assert(subject, &condition, format!("`{}` points to `{qualifiers}` memory", arg.spelling()));
    }

    /// Asserts that the expression, whose type is unknown, is what the Rust type stands for.
    fn add_generic(&mut self, subject: Subject, value: &str, ty: &Type, generic: &Generic, reported: Option<&str>) {
        let (what, Generic { name: rust, size, .. }) = (format!("`{}`", ty.name()), *generic);
        let found = reported.map(|name| format!(": it is `{name}`")).unwrap_or_default();
        let claim = |fact: &str| format!("{what} {fact}, like the Rust type `{rust}` given for it{found}");
        self.assert(subject, &format!("sizeof({value}) == {size}"), claim(&format!("has {size} bytes")));
        let (identity, content) = (generic.identity(), sole_content(value, ty));
        match &identity {
            Identity::Named(names) => {
                let is_atomic = |name: &&str| reported.and_then(|it| it.strip_prefix("atomic_")) == Some(name);
                let mut choices = Vec::from_iter(names.iter().map(|name| is(&content, name)));
                choices.extend(reported.filter(|_| names.iter().any(is_atomic)).map(|name| is(&content, name)));
                if names.contains(&"int") {
                    // An enum without negative values is compatible with `uint`, but not with another enum.
                    let other = format!("enum {{ {MARKER}{}_ }}", self.list.len());
                    choices.push(format!("({} && !{})", is(&content, "uint"), is(&content, &other)));
                }
                self.assert(subject, &choices.join(" || "), claim(&format!("is `{}`", names[0])));
            }
            Identity::Declared(declared) => {
                let start = self.list.len();
                if declared.kind() == TypeKind::Enum {
                    self.assert(subject, &is(value, declared.name()), format!("it is `{}`", declared.name()));
                }
                self.add_type(subject, value, declared, "it");
                let claim = claim(&format!("is `{}`", declared.name()));
                self.list[start..].iter_mut().for_each(|check| check.expectation.clone_from(&claim));
            }
            Identity::Lanes(lane) => {
                let condition = is_of_no_other_lane(&content, lane);
                self.assert(subject, &condition, claim(&format!("is made of `{lane}`")));
            }
            Identity::Unknown => {}
        }
        // Bytes passed for a pointer would be taken for a buffer's handle. A driver that names types tells that itself.
        let may_be_pointer = matches!(identity, Identity::Lanes(_) | Identity::Unknown) && matches!(size, 4 | 8);
        if may_be_pointer && subject.1.kind() == ArgKind::Value && reported.is_none() {
            self.assert(subject, &format!("__builtin_classify_type({value}) != 5"), claim("is no pointer"));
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
                let _ = write!(condition, " && {}", is(value, ty.name()));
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

    fn assert(&mut self, Subject(kernel, arg, macros): Subject, condition: &str, expectation: String) {
        self.add(Check { kernel: Some(kernel), arg: Some(arg), expectation }, macros, &self.assertion(condition));
    }

    fn assertion(&self, condition: &str) -> String {
        format!("typedef char {MARKER}{}[({condition}) ? 1 : -1];", self.list.len())
    }

    fn add(&mut self, check: Check, macros: Macros, code: &str) {
        let code = self.label(check, code);
        self.of_kernels[macros as usize] += &code;
    }

    /// Gives the code under the name by which the log will refer to this check.
    fn label(&mut self, check: Check, code: &str) -> String {
        self.list.push(check);
        format!("#line 1 \"{MARKER}{}\"\n{code}\n", self.list.len() - 1)
    }

    /// The checks that the log of a failed build names, in their order.
    pub fn failed(&self, failure: &Error) -> Vec<&Check> {
        let lines = failure.build_log().unwrap_or_default().lines().filter(|line| line.contains("error"));
        let numbers = lines.flat_map(|line| line.split(MARKER).skip(1));
        let numbers =
            numbers.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok());
        BTreeSet::from_iter(numbers).into_iter().filter_map(|index| self.list.get(index)).collect()
    }

    /// Turns the failure to compile a sound source with these checks into an error about one that failed.
    pub fn blame(&self, Check { kernel, arg, expectation }: &Check, failure: &Error) -> Error {
        let log = failure.build_log().unwrap_or_default();
        Error::mismatch(self.module, *kernel, *arg, expectation).with_log(log.into())
    }
}

/// The condition that an expression has this type, whatever its qualifiers.
fn is(value: &str, ty: &str) -> String {
    format!("__builtin_types_compatible_p(__typeof__({value}), {ty})")
}

/// The element of an array or the only member of a struct, as far down as the reader knows the type.
fn sole_content(value: &str, ty: &Type) -> String {
    match (ty.kind(), ty.element(), ty.fields()) {
        (TypeKind::Array, Some(element), _) => sole_content(&format!("{value}[0]"), element),
        (_, _, [member]) if !member.name().is_empty() => {
            sole_content(&format!("{value}.{}", member.name()), member.ty())
        }
        _ => value.into(),
    }
}

/// The condition that an expression is no scalar or vector of another number type than this.
fn is_of_no_other_lane(value: &str, lane: &str) -> String {
    let mut condition = String::from("1");
    for other in "char uchar short ushort int uint long ulong half float double".split(' ').filter(|&it| it != lane) {
        let all = ["", "2", "3", "4", "8", "16"].map(|lanes| format!(" && !{}", is(value, &[other, lanes].concat())));
        let _ = match other {
            "half" => write!(condition, "{}\n#ifdef cl_khr_fp16\n{}\n#endif\n", all[0], all[1..].concat()),
            "double" => write!(condition, "\n#ifdef cl_khr_fp64\n{}\n#endif\n", all.concat()),
            _ => write!(condition, "{}", all.concat()),
        };
    }
    condition
}
