//! The users' own Rust types for C types.

use super::settings::{Bindings, lane_name};
use crate::base::{Diagnostic, Set};
use crate::ir::{Model, Shape, Type};

/// Each mapping must be to a Rust type, and of a C type that is in use: a slip in either would go unnoticed.
pub fn check(model: &Model, bindings: &Bindings) -> Result<(), Diagnostic> {
    let (mut used, mut next) = (Set::<&Type>::default(), 0);
    for module in model.modules.iter().filter(|_| !bindings.mapped.is_empty()) {
        let args = module.kernels.iter().flat_map(|kernel| kernel.bound_args());
        used.extend(args.flat_map(|arg| arg.aliases.iter().chain([&arg.ty])).map(|ty| &**ty));
        let functions = module.linked_functions().iter();
        used.extend(functions.flat_map(|it| it.head.args.iter().chain(&it.result)).map(|arg| &*arg.ty));
        used.extend(module.variables.iter().map(|variable| &*variable.ty));
    }
    while let Some(&ty) = used.get_index(next) {
        used.extend(ty.parts().map(|part| &**part));
        next += 1;
    }
    if let Some(path) = bindings.vectors.as_ref().filter(|path| !is_rust_type(path) || path.contains(['<', '[', ' '])) {
        return Err(Diagnostic::error(format!(
            "cannot take vector types from {path:?}: that is not the path of a Rust module"
        )));
    }
    for (name, rust) in &bindings.mapped {
        let is_lane = |ty: &Type| matches!(ty.shape, Shape::Vector(scalar, _) if lane_name(scalar) == Some(name));
        let cause = if !is_rust_type(rust) {
            "that is not the path of a Rust type, or an array of one"
        } else if !used.iter().any(|ty| ty.layout.is_some() && (ty.is_called(name) || is_lane(ty))) {
            "no kernel takes a type of that name and of a known size; a typedef goes by the type beneath it"
        } else {
            continue;
        };
        return Err(Diagnostic::error(format!("cannot map `{name}` to {rust:?}: {cause}")));
    }
    Ok(())
}

/// Words, `::`, and balanced `<>` and `[]`: such text cannot be anything but a type, or a mistake that rustc reports.
fn is_rust_type(text: &str) -> bool {
    let mut open = Vec::new();
    let is_allowed = |c: char| match c {
        '<' | '[' => {
            open.push(c);
            true
        }
        '>' => open.pop() == Some('<'),
        ']' => open.pop() == Some('['),
        ',' | ';' => !open.is_empty(),
        _ => c.is_ascii_alphanumeric() || "_: ".contains(c),
    };
    !text.trim().is_empty()
        && text.chars().all(is_allowed)
        && open.is_empty()
        && text.parse::<proc_macro2::TokenStream>().is_ok()
}
