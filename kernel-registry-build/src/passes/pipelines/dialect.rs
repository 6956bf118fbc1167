//! The frame of a generated kernel, in OpenCL C or CUDA C++.

use std::fmt::Write;
use std::sync::Arc;

use kernel_registry::AddressSpace;

use super::words::error;
use crate::base::diagnostic::Diagnostic;
use crate::ir::target::Target;
use crate::ir::{Arg, Function, Passing};

pub struct Dialect {
    pub is_cuda: bool,
    /// What stands before the type of a buffer's elements.
    pub global: &'static str,
    /// The type in which a loop's counter is passed.
    pub counter: &'static str,
}

/// The variable that holds a thread's id along an axis.
pub fn id(axis: usize) -> String {
    format!("kgen_{}", ["x", "y", "z"][axis])
}

impl Dialect {
    pub fn new(target: Target) -> Self {
        let is_cuda = target.is_cuda();
        Self {
            is_cuda,
            global: if is_cuda { "" } else { "__global " },
            counter: if is_cuda { "long long" } else { "long" },
        }
    }

    /// Writes a kernel whose body runs in each thread that is inside the extents, and gives its qualified name.
    pub fn kernel(
        &self,
        namespace: &str,
        name: &str,
        parameters: &[String],
        extents: &[String],
        body: &str,
        text: &mut String,
    ) -> String {
        let keyword = match (self.is_cuda, namespace) {
            (false, _) => "__kernel",
            (true, "") => "extern \"C\" __global__",
            (true, _) => "__global__",
        };
        let mut kernel = format!("{keyword} void {name}({}) {{\n", parameters.join(", "));
        for (axis, extent) in extents.iter().enumerate() {
            let (id, letter) = (id(axis), ["x", "y", "z"][axis]);
            let value = match self.is_cuda {
                true => format!("::blockIdx.{letter} * (size_t)::blockDim.{letter} + ::threadIdx.{letter}"),
                false => format!("get_global_id({axis})"),
            };
            let _ = writeln!(
                kernel,
                "    const size_t {id} = {value};\n    if ({extent} <= 0 || {id} >= (size_t){extent}) return;"
            );
        }
        self.declare(namespace, &format!("{kernel}{body}}}\n"), text);
        if namespace.is_empty() { name.to_owned() } else { format!("{namespace}::{name}") }
    }

    pub fn declare(&self, namespace: &str, declaration: &str, text: &mut String) {
        let names = namespace.split("::").filter(|name| !name.is_empty());
        names.clone().for_each(|name| text.extend(["namespace ", name, " {\n"]));
        text.extend([declaration, &"}\n".repeat(names.count()), "\n"]);
    }

    /// The function's parameters, if a kernel can take them all.
    pub fn parameters<'f>(&self, function: &'f Function) -> Result<&'f [(Arc<Arg>, String)], Diagnostic> {
        let fault = |cause: String| {
            Err(error(&function.name, format!("`{}` cannot become a kernel: {cause}", function.name.text)))
        };
        let Some(parameters) = &function.parameters else {
            return fault("its parameters hold an unknown macro".into());
        };
        if !function.is_on_device {
            return fault("it is not `__device__`".into());
        }
        if function.is_template {
            return fault("it is a template".into());
        }
        for (arg, declaration) in parameters {
            let is_buffer = matches!(
                arg.passing,
                Passing::Pointer { space: Some(AddressSpace::Global | AddressSpace::Constant), .. }
            );
            if arg.name.is_empty()
                || declaration.contains('&')
                || (matches!(arg.passing, Passing::Pointer { .. }) && !is_buffer)
            {
                return fault(format!(
                    "`{}` is not a named value, or a pointer to global or constant memory",
                    arg.declaration
                ));
            }
        }
        Ok(parameters)
    }
}
