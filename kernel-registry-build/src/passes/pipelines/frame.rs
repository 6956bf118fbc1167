//! The frame of a generated kernel, in OpenCL C or CUDA C++.

use std::fmt::Write;
use std::sync::Arc;

use kernel_registry::AddressSpace;

use super::error;
use crate::base::Diagnostic;
use crate::ir::{Arg, Function, Name, Passing, Segment, Syntax};

/// The variable that holds a thread's id along an axis.
pub fn id(axis: usize) -> String {
    format!("kgen_{}", ["x", "y", "z"][axis])
}

/// A parameter's declaration with another name.
pub fn renamed(declaration: &str, old: &str, new: &str) -> String {
    let mut words: Vec<_> = declaration.split(' ').collect();
    words.iter_mut().rfind(|word| **word == old).into_iter().for_each(|word| *word = new);
    words.join(" ")
}

impl Syntax {
    /// Writes a kernel whose body runs in each thread that is inside the extents, and gives its qualified name.
    pub fn write_kernel(
        &self,
        namespace: &Name,
        name: &str,
        parameters: &[String],
        extents: &[String],
        body: &str,
        text: &mut String,
    ) -> Name {
        let linkage = if self.is_cpp && namespace.is_empty() { "extern \"C\" " } else { "" };
        let mut kernel = format!("{linkage}{} void {name}({}) {{\n", self.kernel, parameters.join(", "));
        for (axis, extent) in extents.iter().enumerate() {
            let (id, value) = (id(axis), self.thread_ids[axis]);
            let _ = writeln!(
                kernel,
                "    const size_t {id} = {value};\n    if ({extent} <= 0 || {id} >= (size_t){extent}) return;"
            );
        }
        self.declare(namespace, &format!("{kernel}{body}}}\n"), text);
        namespace.member(Segment::new(name))
    }

    pub fn declare(&self, namespace: &Name, declaration: &str, text: &mut String) {
        namespace.path().iter().for_each(|inner| text.extend(["namespace ", &inner.identifier, " {\n"]));
        text.extend([declaration, &"}\n".repeat(namespace.path().len()), "\n"]);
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
