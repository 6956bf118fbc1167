//! A typed launcher for an OpenCL kernel. It only lists its arguments for the runtime's one `launch`.

use kernel_registry::{Access, AddressSpace};

use super::types::Types;
use super::{Argument, Names};
use crate::emit::rust::names::{self, Case, Ident};
use crate::emit::rust::{List, docs, put};
use crate::model::{Arg, Kernel, Number, Passing};

/// Why a kernel can have no launcher, if it cannot.
pub fn obstacle(kernel: &Kernel) -> Option<String> {
    if !kernel.is_defined {
        return Some("this module has only its prototype".into());
    }
    kernel.args.iter().find_map(|arg| match arg.passing {
        Passing::Pointer {
            space: Some(AddressSpace::Global | AddressSpace::Constant | AddressSpace::Local), ..
        } => None,
        Passing::Pointer { .. } => Some(format!("{} does not point to global, constant or local memory", arg.name)),
        Passing::Value if arg.ty.layout.is_none() && !arg.ty.lacks_size() => {
            Some(format!("the host cannot pass a {}", arg.ty.name))
        }
        _ => None,
    })
}

pub fn write(kernel: &Kernel, names: &Names<'_>, types: &Types<'_>, code: &mut String) {
    let Names { kernel: item, launcher, args } = names;
    let generics = Generics::new(kernel, &[launcher.as_str(), args.as_str()]);
    let borrows = kernel
        .args
        .iter()
        .any(|arg| !matches!(arg.passing, Passing::Value | Passing::Pointer { space: Some(AddressSpace::Local), .. }));
    let (declared, elided) = (generics.list(borrows.then_some("'a"), ""), generics.list(borrows.then_some("'_"), ""));
    let values =
        names.write_args(kernel, &declared, &|arg, field| argument(arg, field, generics.rust(arg, types)), code);
    put!(
        code,
        "#[doc = {doc:?}]
#[derive(Debug)]
pub struct {launcher}{parameters} {{ launcher: cl::Launcher, types: ::core::marker::PhantomData<fn({unknown})> }}
impl{bounded} {launcher}{parameters} {{
    /// Takes the kernel from a program of its module.
    pub fn new(program: &cl::Program) -> ::core::result::Result<Self, cl::Error> {{
        let launcher = cl::Launcher::new(program, &{item}, &[{sizes}])?;
        ::core::result::Result::Ok(Self {{ launcher, types: ::core::marker::PhantomData }})
    }}

    /// Enqueues the kernel.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside the memory that it is given, and nothing may race with it.
    /// [`opencl`](::kernel_registry::opencl#safety) has the whole list.
    pub unsafe fn launch<'r>(
        &mut self,
        queue: &cl::opencl3::command_queue::CommandQueue,
        range: impl ::core::convert::Into<cl::Range<'r>>,
        args: {args}{elided},
    ) -> ::core::result::Result<cl::opencl3::event::Event, cl::Error> {{
        unsafe {{ self.launcher.launch(queue, range.into(), &[{values}]) }}
    }}
}}
",
        doc = names.launcher_doc(kernel) + &generics.doc(),
        parameters = generics.list(None, ""),
        bounded = generics.list(None, ": ::core::marker::Copy"),
        unknown = List("", &generics.idents),
        sizes = generics.sizes(kernel),
        values = List("", &values),
    );
}

/// `payload` is `None` for `void`.
pub fn argument(arg: &Arg, field: &Ident, payload: Option<String>) -> Argument {
    let borrow = |is_const| if is_const { "&'a" } else { "&'a mut" };
    let (ty, value) = match arg.passing {
        Passing::Value => (payload.unwrap_or_default(), format!("cl::value(&args.{field})")),
        Passing::Pointer { space: Some(AddressSpace::Local), .. } => {
            (format!("cl::Local<{}>", payload.as_deref().unwrap_or("u8")), format!("cl::local(&args.{field})"))
        }
        Passing::Pointer { is_const, .. } => {
            let memory = payload.map_or("Memory".into(), |element| format!("Elements<{element}>"));
            (format!("{} dyn cl::{memory}", borrow(is_const)), format!("args.{field}.as_argument()"))
        }
        Passing::Image(access) => {
            let borrow = borrow(access == Access::ReadOnly);
            (format!("{borrow} cl::opencl3::memory::Image"), format!("cl::object(&*args.{field})"))
        }
        Passing::Pipe(_) => ("&'a cl::opencl3::memory::Pipe".into(), format!("cl::object(args.{field})")),
        Passing::Sampler => ("&'a cl::opencl3::memory::Sampler".into(), format!("cl::sampler(args.{field})")),
    };
    Argument { ty, value }
}

/// That a macro has this value, in words and as a condition for the device's compiler.
pub fn constant_claim(name: &str, value: Number) -> Option<(String, String)> {
    let (shown, condition) = match value {
        Number::Integer { value, .. } => {
            // The least `long` has no literal, and the sign keeps -1 apart from the greatest unsigned number.
            let (sign, literal) =
                if value < 0 { ("<", format!("-{} - 1", -(value + 1))) } else { (">=", format!("{value}U")) };
            (value.to_string(), format!("({name}) {sign} 0 && ({name}) == {literal}"))
        }
        _ if !value.to_f64().is_finite() => return None,
        Number::Single(value) => (format!("{value:?}"), format!("(float)({name}) == {value:e}f")),
        // The device may have the same number as a float: it has no doubles, or its own `M_PI_F` beats a fallback.
        Number::Double(value) => {
            let margin = value.abs() * 1e-6;
            let is_near = format!("({name}) >= {:e} && ({name}) <= {:e}", value - margin, value + margin);
            (format!("{value:?}"), format!("sizeof({name}) == 8 ? ({name}) == {value:e} : {is_near}"))
        }
    };
    Some((format!("the constant `{name}` is {shown}"), condition))
}

/// A type parameter for each type of unknown size.
struct Generics<'a> {
    spellings: Vec<&'a str>,
    idents: Vec<Ident>,
}

impl<'a> Generics<'a> {
    /// `reserved` has the names that a parameter would hide.
    fn new(kernel: &'a Kernel, reserved: &[&str]) -> Self {
        let mut spellings = Vec::new();
        for ty in kernel.args.iter().map(|arg| arg.payload()).filter(|ty| ty.lacks_size()) {
            if !spellings.contains(&&*ty.name) {
                spellings.push(&*ty.name);
            }
        }
        // The suffix keeps a parameter from hiding a type that the user mapped.
        let wanted: Vec<_> = spellings
            .iter()
            .map(|spelling| format!("{} type", spelling.trim_end_matches("_T").trim_end_matches("_t")))
            .collect();
        Self { spellings, idents: names::allocate(Case::Camel, reserved, wanted.iter().map(String::as_str)) }
    }

    fn parameter(&self, arg: &Arg) -> Option<&Ident> {
        let ty = arg.payload();
        self.spellings
            .iter()
            .position(|spelling| ty.lacks_size() && *spelling == ty.name)
            .map(|index| &self.idents[index])
    }

    /// The lifetime and the parameters in angle brackets, or nothing if there are none.
    fn list(&self, lifetime: Option<&str>, bound: &str) -> String {
        let mut all: Vec<_> = lifetime.iter().map(ToString::to_string).collect();
        all.extend(self.idents.iter().map(|ident| format!("{ident}{bound}")));
        if all.is_empty() { String::new() } else { format!("<{}>", List("", &all)) }
    }

    fn rust(&self, arg: &Arg, types: &Types<'_>) -> Option<String> {
        self.parameter(arg).map(Ident::to_string).or_else(|| types.rust(arg.payload(), "ty::"))
    }

    /// The index and the size of each argument of unknown type.
    fn sizes(&self, kernel: &Kernel) -> String {
        let mut sizes = String::new();
        for (index, arg) in kernel.args.iter().enumerate() {
            if let Some(ident) = self.parameter(arg) {
                put!(sizes, "({index}, ::core::mem::size_of::<{ident}>()), ");
            }
        }
        sizes
    }

    fn doc(&self) -> String {
        let line = |(spelling, ident): (&&str, &Ident)| {
            format!("\n\n`{ident}` stands for {}; its size is confirmed at load.", docs::escape(spelling))
        };
        self.spellings.iter().zip(&self.idents).map(line).collect()
    }
}
