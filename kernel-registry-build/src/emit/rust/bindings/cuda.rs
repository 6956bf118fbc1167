//! A typed launcher for a CUDA kernel, and typed handles for a module's variables.

use kernel_registry::Scalar;

use super::types::Types;
use super::{Argument, Names};
use crate::emit::rust::names::{self, Case, Ident};
use crate::emit::rust::{List, docs, put};
use crate::model::{Arg, Kernel, Module, Passing, Shape};

/// Why a kernel can have no launcher, if it cannot.
pub fn obstacle(kernel: &Kernel) -> Option<String> {
    if kernel.is_generic() {
        return Some("it is a template; name an instance of it in the build script".into());
    }
    let unknown = kernel.args.iter().find(|arg| arg.ty.layout.is_none())?;
    Some(format!(
        "the size of {} is unknown; define it in the build script, or compile the module with nvcc",
        unknown.ty.name
    ))
}

pub fn write(kernel: &Kernel, names: &Names<'_>, types: &Types<'_>, code: &mut String) {
    let Names { kernel: item, launcher, args } = names;
    let borrows = kernel.args.iter().any(|arg| arg.passing != Passing::Value);
    let (declared, elided) = if borrows { ("<'a>", "<'_>") } else { ("", "") };
    let values = names.write_args(kernel, declared, &|arg, field| argument(arg, field, types), code);
    put!(
        code,
        "#[doc = {doc:?}]
#[derive(Clone, Debug)]
pub struct {launcher} {{ launcher: cu::Launcher }}
impl {launcher} {{
    /// Takes the kernel from a program of its module.
    pub fn new(program: &cu::Program) -> ::core::result::Result<Self, cu::Error> {{
        ::core::result::Result::Ok(Self {{ launcher: cu::Launcher::new(program, &{item})? }})
    }}

    /// The driver's function, for its attributes and occupancy.
    pub fn function(&self) -> &cu::cudarc::driver::CudaFunction {{
        self.launcher.function()
    }}

    /// Enqueues the kernel.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside the memory that it is given, and nothing may race with it.
    /// [`cuda`](::kernel_registry::cuda#safety) has the whole list.
    pub unsafe fn launch(
        &self,
        stream: &cu::cudarc::driver::CudaStream,
        grid: impl ::core::convert::Into<cu::Grid>,
        args: {args}{elided},
    ) -> ::core::result::Result<(), cu::Error> {{
        unsafe {{ self.launcher.launch(stream, grid.into(), &[{values}]) }}
    }}
}}
",
        doc = names.launcher_doc(kernel),
        values = List("", &values),
    );
}

/// A pointee of unknown size is like `void`.
pub fn argument(arg: &Arg, field: &Ident, types: &Types<'_>) -> Argument {
    let payload = types.rust(arg.payload(), "ty::");
    let Passing::Pointer { is_const, .. } = arg.passing else {
        // Only the host makes this value, so it can be a true `bool`.
        let ty = if matches!(arg.ty.shape, Shape::Scalar(Scalar::Bool)) { Some("bool".into()) } else { payload };
        return Argument { ty: ty.unwrap_or_default(), value: format!("cu::value(&args.{field})") };
    };
    let (borrow, suffix, method) =
        if is_const { ("&'a", "", "as_argument") } else { ("&'a mut", "Mut", "as_mut_argument") };
    let memory = payload.map_or(format!("Memory{suffix}"), |element| format!("Elements{suffix}<{element}>"));
    Argument { ty: format!("{borrow} dyn cu::{memory}"), value: format!("args.{field}.{method}(stream)") }
}

/// A `Symbol` for each variable that the host can write.
pub fn write_data(module: &Module, types: &Types<'_>, code: &mut String) {
    let variables: Vec<_> =
        module.variables.iter().enumerate().filter(|(_, variable)| variable.is_host_visible()).collect();
    if variables.is_empty() {
        return;
    }
    let idents = names::allocate(Case::Upper, &[], variables.iter().map(|(_, variable)| &*variable.name));
    *code += "/// The `__constant__` and `__device__` variables.\npub mod data {\n    use super::{cu, t, ty};\n";
    for ((index, variable), ident) in variables.iter().zip(idents) {
        put!(
            code,
            "    #[doc = {doc:?}]
    pub static {ident}: cu::Symbol<{ty}> = unsafe {{ cu::symbol(&super::MODULE, {index}, t::{symbol:?}) }};\n",
            doc = docs::escape(&format!("{} {}", variable.spelling, variable.name)),
            ty = types.rust(&variable.ty, "ty::").unwrap_or_default(),
            symbol = module.compiled.symbols.get(&variable.name),
        );
    }
    *code += "}\n";
}
