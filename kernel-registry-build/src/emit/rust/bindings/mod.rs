//! What the options add to a file's Rust module: launchers, its types under their plain names, and constants.

mod cuda;
mod definitions;
mod opencl;
pub mod pipelines;
mod types;

pub use definitions::write_all as write_types;
use kernel_registry::Language;
pub use opencl::constant_claim;
pub use types::Types;

use crate::emit::rust::names::{self, Case, Ident};
use crate::emit::rust::{docs, put};
use crate::model::{Arg, Bindings, Kernel, Module, Number};

/// `depth` is that of the module below the root of the generated code, and `idents` names its kernels.
pub fn write(
    module: &Module,
    idents: &[Ident],
    depth: usize,
    bindings: &Bindings,
    types: &Types<'_>,
    code: &mut String,
) {
    let used = if bindings.has_types() { types.used_by(module) } else { Vec::new() };
    if !used.is_empty() {
        let aliases = names::allocate(Case::Camel, &[], used.iter().map(|definition| &*definition.plain_name));
        *code += "/// The types that these kernels take.\npub mod types {\n";
        for (definition, alias) in used.iter().zip(aliases) {
            put!(code, "    pub use {}types::{} as {alias};\n", "super::".repeat(depth + 1), definition.ident);
        }
        *code += "}\n";
    }
    if !module.constants.is_empty() {
        let idents = names::allocate(Case::Field, &[], module.constants.iter().map(|(name, _)| &**name));
        *code += "/// The numbers that macros stand for at the end of the file.\npub mod constants {\n";
        for ((name, value), ident) in module.constants.iter().zip(idents) {
            let doc = format!("The macro {}.", docs::escape(name));
            put!(code, "    #[doc = {doc:?}]\n    pub const {ident}: {};\n", typed_value(*value));
        }
        *code += "}\n";
    }
    if wants_launchers(module, bindings) {
        let runtime = if module.language == Language::OpenCl { "opencl3_0_12 as cl" } else { "cudarc_0_19 as cu" };
        put!(code, "use {{::kernel_registry::__private::{runtime}, {}types as ty}};\n", "super::".repeat(depth));
        write_launchers(module, idents, types, code);
    }
}

fn write_launchers(module: &Module, idents: &[Ident], types: &Types<'_>, code: &mut String) {
    let is_opencl = module.language == Language::OpenCl;
    let launchable: Vec<_> =
        module.kernels.iter().zip(idents).filter(|(kernel, _)| obstacle(kernel, module).is_none()).collect();
    let mut wanted = Vec::new();
    for suffix in ["", " args"] {
        wanted.extend(launchable.iter().map(|(_, ident)| format!("{ident}{suffix}")));
    }
    let names = names::allocate(Case::Camel, &[], wanted.iter().map(String::as_str));
    let (launchers, args) = names.split_at(launchable.len());
    for (index, (kernel, ident)) in launchable.iter().enumerate() {
        let names = Names { kernel: ident, launcher: &launchers[index], args: &args[index] };
        if is_opencl { opencl::write(kernel, &names, types, code) } else { cuda::write(kernel, &names, types, code) }
    }
    let (plans, taken) = (pipelines::idents(module, idents), names.iter().map(Ident::as_str).collect::<Vec<_>>());
    let runners = names::allocate(Case::Camel, &taken, plans.iter().map(Ident::as_str));
    for (at, pipeline) in module.pipelines.iter().enumerate() {
        let is_fused = |kernel: &Kernel| {
            kernel.name == pipeline.fused && !kernel.args.iter().any(|arg| arg.payload().lacks_size())
        };
        if let Some(index) = launchable.iter().position(|(kernel, _)| is_fused(kernel)) {
            let names = Names { kernel: &plans[at], launcher: &runners[at], args: &args[index] };
            pipelines::write_runner(launchable[index].0, &names, module.language, types, code);
        }
    }
    if !is_opencl {
        cuda::write_data(module, types, code);
    }
}

/// One field of a launcher's arguments.
pub struct Argument {
    pub ty: String,
    /// The expression that hands it to the runtime.
    pub value: String,
}

/// The Rust names of one kernel's items.
pub struct Names<'a> {
    pub kernel: &'a Ident,
    /// It may equal `kernel`, as `K1` does. So a launcher is no tuple struct, whose name would be a value's too.
    pub launcher: &'a Ident,
    pub args: &'a Ident,
}

impl Names<'_> {
    fn launcher_doc(&self, kernel: &Kernel) -> String {
        format!("Launches the kernel [{}](static@{}).", docs::escape(&kernel.name), self.kernel)
    }

    /// Writes the struct of the kernel's arguments, and gives the expressions that hand them over.
    fn write_args(
        &self,
        kernel: &Kernel,
        generics: &str,
        argument: &dyn Fn(&Arg, &Ident) -> Argument,
        code: &mut String,
    ) -> Vec<String> {
        let (Self { launcher, args, .. }, mut values) = (self, Vec::new());
        put!(code, "/// The arguments of [`struct@{launcher}`].\npub struct {args}{generics} {{\n");
        for (arg, field) in kernel.args.iter().zip(names::arguments(kernel)) {
            let Argument { ty, value } = argument(arg, &field);
            put!(code, "    #[doc = {:?}]\n    pub {field}: {ty},\n", docs::escape(&arg.declaration));
            values.push(value);
        }
        *code += "}\n";
        values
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

/// `type = value`.
fn typed_value(number: Number) -> String {
    match number {
        Number::Integer { value, bits: 1, .. } => format!("bool = {}", value != 0),
        Number::Integer { value, bits, signed } => format!("{}{bits} = {value}", if signed { 'i' } else { 'u' }),
        Number::Single(value) if value.is_finite() => format!("f32 = {value:?}"),
        Number::Double(value) if value.is_finite() => format!("f64 = {value:?}"),
        Number::Single(value) => format!("f32 = f32::from_bits({})", value.to_bits()),
        Number::Double(value) => format!("f64 = f64::from_bits({})", value.to_bits()),
    }
}
