//! A pipeline's plan as static data, and the typed call that runs it in either form.

use kernel_registry::{Language, Scalar};

use super::Names;
use super::types::Types;
use super::{cuda, opencl};
use crate::collections::Map;
use crate::emit::rust::names::{self, Case, Ident};
use crate::emit::rust::{List, docs, put};
use crate::model::{Kernel, Module, Passing, Pipeline, Shape, Step};

/// The name of the static for each of the module's pipelines, given those of its kernels.
pub fn idents(module: &Module, kernels: &[Ident]) -> Vec<Ident> {
    let taken: Vec<_> = kernels.iter().filter(|_| !module.pipelines.is_empty()).map(Ident::as_str).collect();
    let wanted: Vec<_> = module.pipelines.iter().map(|pipeline| format!("{} pipeline", pipeline.name)).collect();
    names::allocate(Case::Upper, &taken, wanted.iter().map(String::as_str))
}

/// Writes a static for each of the module's pipelines, and gives their names. `kernels` has those of its kernels.
pub fn write_plans(module: &Module, kernels: &[Ident], code: &mut String) -> Vec<Ident> {
    let (items, idents) =
        (module.kernels.iter().map(|kernel| &*kernel.name).zip(kernels).collect(), idents(module, kernels));
    for (Pipeline { name, fused, scratch, steps }, ident) in module.pipelines.iter().zip(&idents) {
        let scratch: Vec<_> = scratch.iter().map(|(name, size)| format!("t::scratch({name:?}, {size})")).collect();
        put!(
            code,
            "#[doc = {doc:?}]
pub static {ident}: t::pipeline::Pipeline = t::pipeline({name:?}, &{fused}, &[{scratch}], {steps});\n",
            doc = format!("The pipeline {}: its fused kernel, and the plan of its split form.", docs::escape(name)),
            steps = plan(steps, &items),
            fused = items[&**fused],
            scratch = List("", &scratch),
        );
    }
    idents
}

fn plan(steps: &[Step], items: &Map<&str, &Ident>) -> String {
    let mut list = String::from("&[\n");
    for step in steps {
        list += "    t::pipeline::Step::";
        match step {
            Step::Launch(kernel, inputs) => {
                let inputs: Vec<_> = inputs.iter().map(|input| format!("{input:?}")).collect();
                put!(list, "Launch(&{}, &[{}]),\n", items[&**kernel], List("t::pipeline::Input::", &inputs));
            }
            Step::Loop(start, bound, body) => {
                put!(list, "Loop({start}, t::pipeline::Input::{bound:?}, {}),\n", plan(body, items));
            }
        }
    }
    list + "]"
}

/// `names` has the pipeline's static, its runner, and the arguments of `fused`.
pub fn write_runner(fused: &Kernel, names: &Names<'_>, language: Language, types: &Types<'_>, code: &mut String) {
    let (Names { kernel: item, launcher: runner, args }, is_opencl) = (names, language == Language::OpenCl);
    let (mut integers, mut values) = (Vec::new(), Vec::new());
    for (arg, field) in fused.args.iter().zip(&names::arguments(fused)) {
        integers.push(match arg.ty.shape {
            // As a negative number it would mean no threads, or no turns of a loop.
            Shape::Scalar(Scalar::U64) => format!("(args.{field} as i128).min(i64::MAX as i128) as i64"),
            _ if arg.ty.is_integer() => format!("args.{field} as i64"),
            _ => "0".into(),
        });
        values
            .push(if is_opencl { opencl::argument(arg, field, None) } else { cuda::argument(arg, field, types) }.value);
    }
    let (runtime, stream, result) = if is_opencl {
        ("cl", "cl::opencl3::command_queue::CommandQueue", "::core::option::Option<&cl::opencl3::event::Event>")
    } else {
        ("cu", "::std::sync::Arc<cu::cudarc::driver::CudaStream>", "()")
    };
    put!(
        code,
        "/// Runs [`static@{item}`] in either form, and keeps its scratch buffers from one run to the next.
#[derive(Debug)]
pub struct {runner}({runtime}::Runner);
impl {runner} {{
    /// Takes the pipeline's kernels from a program of its module.
    pub fn new(program: &{runtime}::Program) -> ::core::result::Result<Self, {runtime}::Error> {{
        {runtime}::Runner::new(program, &{item}).map(Self)
    }}

    /// Enqueues the pipeline. Each thread id among the arguments is the number of threads along its axis.
    ///
    /// # Safety
    ///
    /// As for a launch of the fused kernel. No thread may read what another writes.
    pub unsafe fn run(
        &mut self,
        stream: &{stream},
        form: t::pipeline::Form,
        args: {args}{elided},
    ) -> ::core::result::Result<{result}, {runtime}::Error> {{
        let integers = [{integers}];
        unsafe {{ self.0.run(stream, form, &[{values}], &integers) }}
    }}
}}
",
        elided = if fused.args.iter().any(|arg| arg.passing != Passing::Value) { "<'_>" } else { "" },
        integers = List("", &integers),
        values = List("", &values),
    );
}
