//! A typed launcher for an OpenCL kernel. It only lists its arguments for the runtime's one `launch`.

use kernel_registry::{Access, AddressSpace};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Names;
use super::types::Types;
use crate::emit::rust::names::{self, Case};
use crate::emit::rust::{Code, docs};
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

pub fn write(kernel: &Kernel, names: &Names<'_>, types: &Types<'_>, code: &mut Code) {
    let Names { kernel: item, launcher, args: args_name } = names;
    let generics = Generics::new(kernel, &[&launcher.to_string(), &args_name.to_string()]);
    let fields = names::arguments(kernel);
    let (field_types, values): (Vec<_>, Vec<_>) =
        kernel.args.iter().zip(&fields).map(|(arg, field)| argument(arg, field, generics.rust(arg, types))).unzip();
    let field_docs = kernel.args.iter().map(|arg| docs::escape(&arg.declaration));

    let borrows = kernel
        .args
        .iter()
        .any(|arg| !matches!(arg.passing, Passing::Value | Passing::Pointer { space: Some(AddressSpace::Local), .. }));
    let (lifetime, elided) = (borrows.then(|| quote!('a,)), borrows.then(|| quote!('_,)));
    let (parameters, sizes) = (&generics.idents, generics.sizes(kernel));
    let (launcher_doc, args_doc) = names.docs(kernel);
    let launcher_doc = launcher_doc + &generics.doc();
    code.item(quote! {
        #[doc = #launcher_doc]
        #[derive(Debug)]
        pub struct #launcher<#(#parameters),*> { launcher: cl::Launcher, types: ::core::marker::PhantomData<fn(#(#parameters),*)> }
    });
    code.item(quote! {
        #[doc = #args_doc]
        pub struct #args_name<#lifetime #(#parameters),*> { #(#[doc = #field_docs] pub #fields: #field_types),* }
    });
    code.item(quote! {
        impl<#(#parameters: ::core::marker::Copy),*> #launcher<#(#parameters),*> {
            #[doc = "Takes the kernel from a program of its module."]
            pub fn new(program: &cl::Program) -> ::core::result::Result<Self, cl::Error> {
                let launcher = cl::Launcher::new(program, &#item, &[#(#sizes),*])?;
                ::core::result::Result::Ok(Self { launcher, types: ::core::marker::PhantomData })
            }

            #[doc = "Enqueues the kernel.\n\n# Safety\n\nThe kernel must stay inside the memory that it is given, and nothing may race with it. [`opencl`](::kernel_registry::opencl#safety) has the whole list."]
            pub unsafe fn launch<'r>(
                &mut self,
                queue: &cl::opencl3::command_queue::CommandQueue,
                range: impl ::core::convert::Into<cl::Range<'r>>,
                args: #args_name<#elided #(#parameters),*>
            ) -> ::core::result::Result<cl::opencl3::event::Event, cl::Error> {
                unsafe { self.launcher.launch(queue, range.into(), &[#(#values),*]) }
            }
        }
    });
}

/// The type of an argument's field, and the expression that hands it over. `payload` is `None` for `void`.
pub fn argument(arg: &Arg, field: &Ident, payload: Option<TokenStream>) -> (TokenStream, TokenStream) {
    let borrow = |is_const| if is_const { quote!(&'a) } else { quote!(&'a mut) };
    match arg.passing {
        Passing::Value => (payload.unwrap_or_default(), quote!(cl::Value::of(&args.#field))),
        Passing::Pointer { space: Some(AddressSpace::Local), .. } => {
            let element = payload.unwrap_or_else(|| quote!(u8));
            (quote!(cl::Local<#element>), quote!(cl::Value::local(&args.#field)))
        }
        Passing::Pointer { is_const, .. } => {
            let (borrow, memory) = (
                borrow(is_const),
                payload.map_or_else(|| quote!(cl::Memory), |element| quote!(cl::Elements<#element>)),
            );
            (quote!(#borrow dyn #memory), quote!(args.#field.as_argument()))
        }
        Passing::Image(access) => {
            let borrow = borrow(access == Access::ReadOnly);
            (quote!(#borrow cl::opencl3::memory::Image), quote!(cl::Value::object(&*args.#field)))
        }
        Passing::Pipe(_) => (quote!(&'a cl::opencl3::memory::Pipe), quote!(cl::Value::object(args.#field))),
        Passing::Sampler => (quote!(&'a cl::opencl3::memory::Sampler), quote!(cl::Value::sampler(args.#field))),
    }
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

    fn rust(&self, arg: &Arg, types: &Types<'_>) -> Option<TokenStream> {
        self.parameter(arg).map(|ident| quote!(#ident)).or_else(|| types.rust(arg.payload(), &quote!(ty::)))
    }

    fn sizes(&self, kernel: &Kernel) -> Vec<TokenStream> {
        let generic = kernel.args.iter().enumerate().filter_map(|(index, arg)| Some((index, self.parameter(arg)?)));
        generic.map(|(index, ident)| quote!((#index, ::core::mem::size_of::<#ident>()))).collect()
    }

    fn doc(&self) -> String {
        let line = |(spelling, ident): (&&str, &Ident)| {
            format!("\n\n`{ident}` stands for {}; its size is confirmed at load.", docs::escape(spelling))
        };
        self.spellings.iter().zip(&self.idents).map(line).collect()
    }
}
