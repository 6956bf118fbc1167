//! What the options add to a file's Rust module: launchers, its types under their plain names, and constants.

mod cuda;
mod definitions;
mod opencl;
pub mod pipelines;
mod types;

pub use definitions::write_all as write_types;
use kernel_registry::Language;
pub use opencl::constant_claim;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
pub use types::Types;

use crate::emit::rust::names::{self, Case};
use crate::emit::rust::{Code, docs};
use crate::model::{Bindings, Kernel, Module, Number};

/// `depth` is that of the module below the root of the generated code, and `idents` names its kernels.
pub fn write(module: &Module, idents: &[Ident], depth: usize, bindings: &Bindings, types: &Types<'_>, code: &mut Code) {
    if !bindings.has_types() && module.constants.is_empty() {
        return;
    }
    let root: TokenStream = (0..depth).map(|_| quote!(super::)).collect();
    let used = if bindings.has_types() { types.used_by(module) } else { Vec::new() };
    if !used.is_empty() {
        let aliases = names::allocate(Case::Camel, &[], used.iter().map(|definition| &*definition.plain_name));
        let originals = used.iter().map(|definition| &definition.ident);
        code.item(quote! {
            #[doc = "The types that these kernels take."]
            pub mod types { pub use super::#root types::{#(#originals as #aliases),*}; }
        });
    }
    if !module.constants.is_empty() {
        let idents = names::allocate(Case::Field, &[], module.constants.iter().map(|(name, _)| &**name));
        let constants =
            module.constants.iter().zip(idents).map(|((name, value), ident)| constant(name, &ident, *value));
        code.item(quote!(#[doc = "The numbers that macros stand for at the end of the file."] pub mod constants { #(#constants)* }));
    }
    if !wants_launchers(module, bindings) {
        return;
    }
    let is_opencl = module.language == Language::OpenCl;
    let runtime = if is_opencl { quote!(opencl as cl) } else { quote!(cuda as cu) };
    code.item(quote!(use { ::kernel_registry::#runtime, #root types as ty };));
    let launchable: Vec<_> =
        module.kernels.iter().zip(idents).filter(|(kernel, _)| obstacle(kernel, module).is_none()).collect();
    let wanted: Vec<_> = ["", " args"]
        .iter()
        .flat_map(|suffix| launchable.iter().map(move |(_, ident)| format!("{ident}{suffix}")))
        .collect();
    let names = names::allocate(Case::Camel, &[], wanted.iter().map(String::as_str));
    for (index, (kernel, ident)) in launchable.iter().enumerate() {
        let names = Names { kernel: ident, launcher: &names[index], args: &names[launchable.len() + index] };
        if is_opencl { opencl::write(kernel, &names, types, code) } else { cuda::write(kernel, &names, types, code) }
    }
    let (plans, taken) = (pipelines::idents(module, idents), names.iter().map(Ident::to_string).collect::<Vec<_>>());
    let wanted: Vec<_> = plans.iter().map(Ident::to_string).collect();
    let runners = names::allocate(
        Case::Camel,
        &taken.iter().map(String::as_str).collect::<Vec<_>>(),
        wanted.iter().map(String::as_str),
    );
    for ((pipeline, plan), runner) in module.pipelines.iter().zip(&plans).zip(&runners) {
        let is_fused = |kernel: &Kernel| {
            kernel.name == pipeline.fused && !kernel.args.iter().any(|arg| arg.payload().lacks_size())
        };
        if let Some(index) = launchable.iter().position(|(kernel, _)| is_fused(kernel)) {
            let names = Names { kernel: plan, launcher: runner, args: &names[launchable.len() + index] };
            pipelines::write_runner(launchable[index].0, &names, module.language, types, code);
        }
    }
    if !is_opencl {
        cuda::write_data(module, types, code);
    }
}

/// The Rust names of one kernel's items.
pub struct Names<'a> {
    pub kernel: &'a Ident,
    pub launcher: &'a Ident,
    pub args: &'a Ident,
}

impl Names<'_> {
    /// The docs of the launcher and of its arguments.
    pub fn docs(&self, kernel: &Kernel) -> (String, String) {
        let launcher = format!("Launches the kernel [{}](static@{}).", docs::escape(&kernel.name), self.kernel);
        (launcher, format!("The arguments of [`{}`].", self.launcher))
    }
}

/// For a kernel's docs: why it has no launcher though launchers were asked for.
pub fn missing_launcher(kernel: &Kernel, module: &Module, bindings: &Bindings) -> Option<String> {
    wants_launchers(module, bindings).then(|| obstacle(kernel, module))?
}

fn wants_launchers(module: &Module, bindings: &Bindings) -> bool {
    match module.language {
        Language::OpenCl => bindings.opencl,
        Language::Cuda | Language::Ptx => bindings.cuda,
        _ => false,
    }
}

fn obstacle(kernel: &Kernel, module: &Module) -> Option<String> {
    match &kernel.incomplete {
        Some(unknown) if !kernel.is_generic() => {
            Some(format!("its arguments are not all known; define {unknown} in the build script"))
        }
        _ if module.language == Language::OpenCl => opencl::obstacle(kernel),
        _ => cuda::obstacle(kernel),
    }
}

fn constant(name: &str, ident: &Ident, value: Number) -> TokenStream {
    let (ty, value) = match value {
        Number::Integer { value, bits: 1, .. } => (quote!(bool), if value == 0 { quote!(false) } else { quote!(true) }),
        Number::Integer { value, bits, signed } => {
            let (ty, value) =
                (names::ident(&format!("{}{bits}", if signed { 'i' } else { 'u' })), Literal::i128_unsuffixed(value));
            (quote!(#ty), quote!(#value))
        }
        Number::Single(value) if value.is_finite() => (quote!(f32), quote!(#value)),
        Number::Double(value) if value.is_finite() => (quote!(f64), quote!(#value)),
        Number::Single(value) => {
            (quote!(f32), [value.to_bits()].map(|bits| quote!(f32::from_bits(#bits))).into_iter().collect())
        }
        Number::Double(value) => {
            (quote!(f64), [value.to_bits()].map(|bits| quote!(f64::from_bits(#bits))).into_iter().collect())
        }
    };
    let doc = format!("The macro {}.", docs::escape(name));
    quote!(#[doc = #doc] pub const #ident: #ty = #value;)
}
