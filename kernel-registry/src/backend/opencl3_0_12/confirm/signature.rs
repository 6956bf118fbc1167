//! A kernel's parameters, spelled so that they still mean the same after the module.
//!
//! A known type was spelled by the reader, free of macros. An unknown one may be a macro, which the module can have
//! undefined or changed after the kernel. So there are two ways to spell it, and whichever makes a prototype that
//! compiles is right.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use opencl3::kernel::{CL_KERNEL_ARG_TYPE_CONST, CL_KERNEL_ARG_TYPE_VOLATILE};

use crate::opencl::description::Parameters;
use crate::opencl::text::{pasted, words};
use crate::{Access, AddressSpace, Arg, ArgKind, Kernel, Type, TypeKind};

pub struct Signature<'a> {
    pub kernel: &'static Kernel,
    pub symbol: &'a str,
    /// The type of each parameter.
    pub spellings: Vec<String>,
    /// For each unknown type, the driver's name for the value or the pointee.
    pub reported: Vec<Option<String>>,
    pub macros: Macros,
}

/// The macros under which the words of unknown types are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Macros {
    /// As the module leaves them. It may have defined one in a branch that the reader did not take.
    Modules,
    /// As they are before the module: the driver's own, and those of the options.
    Drivers,
}

impl<'a> Signature<'a> {
    /// In the words of the source.
    pub fn written(kernel: &'static Kernel, symbol: &'a str) -> Self {
        let spellings = kernel.bound_args().iter().map(|arg| pasted(&without_outer_bound(arg.spelling()))).collect();
        let macros =
            if kernel.bound_args().iter().any(|arg| is_unknown(arg)) { Macros::Modules } else { Macros::Drivers };
        Self { kernel, symbol, spellings, reported: kernel.bound_args().iter().map(|_| None).collect(), macros }
    }

    /// With each unknown type as the driver names it, where it does.
    pub fn compiled(kernel: &'static Kernel, symbol: &'a str, parameters: &Parameters) -> Self {
        let mut this = Self { macros: Macros::Drivers, ..Self::written(kernel, symbol) };
        for (index, arg) in
            kernel.bound_args().iter().enumerate().filter(|(_, it)| is_unknown(it) && payload(it).is_some())
        {
            let whole = &parameters.at(index).type_name;
            let name = if arg.kind() == ArgKind::Pointer { whole.strip_suffix('*') } else { Some(&**whole) };
            if let Some(name) = name.map(str::trim).filter(|name| !name.is_empty()) {
                let qualifiers = parameters.at(index).qualifiers;
                this.spellings[index] = with_payload(arg, name, qualifiers);
                this.reported[index] = Some(name.into());
            }
        }
        this
    }

    /// Whether [`respell`](Self::respell) changes it.
    pub fn has_alternative(&self) -> bool {
        self.macros == Macros::Drivers && self.kernel.bound_args().iter().any(|arg| is_unknown(arg))
    }

    /// Goes back to the words of the source.
    pub fn respell(&mut self) {
        *self = Self { reported: core::mem::take(&mut self.reported), ..Self::written(self.kernel, self.symbol) };
    }

    pub fn prototype(&self) -> String {
        let parameters =
            self.kernel.bound_args().iter().zip(&self.spellings).map(|(arg, spelling)| parameter(arg, spelling));
        let parameters = Vec::from_iter(parameters).join(", ");
        format!("__kernel void {}({});", self.symbol, if parameters.is_empty() { "void" } else { &parameters })
    }
}

/// The type of a value, or of what a pointer points to.
pub fn payload(arg: &Arg) -> Option<&'static Type> {
    match arg.kind() {
        ArgKind::Pointer => arg.ty().element(),
        ArgKind::Value => Some(arg.ty()),
        _ => None,
    }
}

pub fn is_unknown(arg: &Arg) -> bool {
    arg.kind() == ArgKind::Pipe || payload(arg).is_some_and(|ty| ty.size().is_none() && ty.kind() != TypeKind::Void)
}

/// The parameter's type, around a name from the driver. That has no qualifiers, and a macro may have brought some.
fn with_payload(arg: &Arg, name: &str, qualifiers: u64) -> String {
    let has = |bit: u32| qualifiers & u64::from(bit) != 0;
    let (space, is_const) = match arg.address_space() {
        _ if arg.kind() == ArgKind::Value => return name.into(),
        // The driver calls all `constant` memory `const`.
        Some(AddressSpace::Constant) => {
            ("__constant", words(arg.spelling().split('*').next().unwrap_or_default()).any(|word| word == "const"))
        }
        Some(AddressSpace::Local) => ("__local", has(CL_KERNEL_ARG_TYPE_CONST)),
        _ => ("__global", has(CL_KERNEL_ARG_TYPE_CONST)),
    };
    let constness = if is_const { " const" } else { "" };
    let volatility = if has(CL_KERNEL_ARG_TYPE_VOLATILE) { " volatile" } else { "" };
    let (element, extents) = name.split_at(name.find('[').unwrap_or(name.len()));
    // Clang leaves the address space on the elements of an array, and an old one would not take it twice.
    let is_space =
        |word: &str| ["__global", "__local", "__constant"].contains(&word) || word.contains("address_space(");
    let element = Vec::from_iter(element.split_whitespace().filter(|word| !is_space(word))).join(" ");
    let declarator = if extents.is_empty() { "*" } else { "(*)" };
    format!("{space}{constness}{volatility} {element}{declarator}{extents}")
}

fn parameter(arg: &Arg, spelling: &str) -> String {
    let access = match arg.access() {
        Some(Access::ReadOnly) => "__read_only",
        Some(Access::WriteOnly) => "__write_only",
        Some(Access::ReadWrite) => "__read_write",
        None if arg.kind() == ArgKind::Sampler => return "sampler_t".into(),
        None => return spelling.into(),
    };
    format!("{access} {}", pasted(arg.ty().name()))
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
