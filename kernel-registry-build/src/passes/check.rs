//! What can only be judged on the whole model. After this, emitting cannot fail.

use crate::base::diagnostic::{Diagnostic, Warning};
use crate::base::hash::Set;
use crate::ir::{Kernel, Model, Module, Shape, Type, is_called, lane_name};

/// The name of the generated file, without `.rs`.
pub fn registry_name(name: Option<&str>) -> Result<String, Diagnostic> {
    let given = name.unwrap_or("kernels");
    file_stem(given.strip_suffix(".rs").unwrap_or(given), "a registry").map(str::to_owned)
}

/// The name, if it can be that of a file in the output folder.
pub fn file_stem<'a>(name: &'a str, of: &str) -> Result<&'a str, Diagnostic> {
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
        let error = Diagnostic::error(format!("{name:?} cannot be the name of {of}"));
        return Err(error.help("it names a file in the output folder: use letters, digits, `_` and `-`"));
    }
    Ok(name)
}

/// The C table needs a prefix that C takes, and no two outputs may be one file.
pub fn c_files(model: &Model, registry: &str) -> Result<(), Diagnostic> {
    let mut taken = vec![format!("{registry}.rs")];
    if let Some(prefix) = &model.c_prefix {
        let is_word = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_word || prefix.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(Diagnostic::error(format!("{prefix:?} cannot begin the name of a C function")));
        }
        taken.extend([format!("{registry}.h"), format!("{registry}.c")]);
    }
    for list in &model.lists {
        if taken.contains(&list.file_name) {
            let error = Diagnostic::error(format!("two of the files to write are called `{}`", list.file_name));
            return Err(error.help("rename the template"));
        }
        taken.push(list.file_name.clone());
    }
    Ok(())
}

/// Each mapping must be to a Rust type, and of a C type that is in use: a slip in either would go unnoticed.
pub fn mappings(model: &Model) -> Result<(), Diagnostic> {
    let mut used: Vec<&Type> = Vec::new();
    for module in model.modules.iter().filter(|_| !model.bindings.mapped.is_empty()) {
        used.extend(module.kernels.iter().flat_map(|kernel| &kernel.args).map(|arg| &*arg.ty));
        used.extend(module.variables.iter().map(|variable| &*variable.ty));
    }
    let (mut seen, mut next) = (Set::default(), 0);
    while let Some(&ty) = used.get(next) {
        next += 1;
        match &ty.shape {
            _ if !seen.insert(ty.fingerprint) => {}
            Shape::Pointer(inner) | Shape::Array(inner, _) => used.push(inner),
            Shape::Record(record) => used.extend(record.fields.iter().map(|field| &*field.ty)),
            _ => {}
        }
    }
    for (name, rust) in &model.bindings.mapped {
        let is_lane = |ty: &Type| matches!(ty.shape, Shape::Vector(scalar, _) if lane_name(scalar) == Some(name));
        let cause = if !is_rust_type(rust) {
            "that is not the path of a Rust type, or an array of one"
        } else if !used.iter().any(|ty| ty.layout.is_some() && (is_called(ty, name) || is_lane(ty))) {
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
    !text.trim().is_empty() && text.chars().all(is_allowed) && open.is_empty()
}

pub fn warnings(model: &Model) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let kernels = || model.modules.iter().flat_map(|module| &module.kernels);
    if kernels().next().is_none() && model.modules.iter().all(|module| module.gcn_blocks.is_empty()) {
        let warning = Diagnostic::warning(Warning::NoKernels, "no kernel was found");
        warnings.push(
            warning.help("check the folder and the filters, and define any macro that stands for the kernel keyword"),
        );
    }
    for kernel in kernels().filter(|kernel| kernel.is_active() && !kernel.is_generic()) {
        unknowns(kernel, &mut warnings);
    }
    warnings.extend(duplicates(model));
    warnings
}

fn unknowns(kernel: &Kernel, warnings: &mut Vec<Diagnostic>) {
    const HELP: &str = "if it is given at run time, add a define or a variant for it";
    let mut warn = |kind, message| warnings.push(Diagnostic::warning(kind, message).at(kernel.span.clone()).help(HELP));
    if let Some(unknown) = &kernel.incomplete {
        warn(Warning::IncompleteArgs, format!("`{unknown}` may stand for more arguments"));
    }
    for arg in kernel.args.iter().filter(|arg| arg.payload().lacks_size()) {
        warn(Warning::UnknownType, format!("the size of `{}` is unknown", arg.payload().name));
    }
}

/// One definition reached through two modules is no duplicate, and neither is an inactive kernel beside another of its
/// own module: a compiler would never see both.
fn duplicates(model: &Model) -> Vec<Diagnostic> {
    let (all, mut warnings) = (model.kernels_by_name(), Vec::new());
    for namesakes in all.chunk_by(|(a, _), (b, _)| a.name == b.name).filter(|namesakes| namesakes.len() > 1) {
        let own_names = namesakes.iter().filter(|(kernel, _)| has_name_of_its_own(kernel));
        let kernels: Vec<_> = own_names.map(|&(kernel, [module, _])| (&model.modules[module], kernel)).collect();
        let Some(&(module, chosen @ Kernel { name, .. })) = kernels.first() else { continue };
        let in_same_file = kernels.iter().filter(|(other, _)| other.file.key == module.file.key);
        let own: Set<_> = in_same_file.map(|(_, kernel)| kernel.span.place()).collect();
        let is_rival = |(other_module, other): &&(&Module, &Kernel)| {
            let is_overload = std::ptr::eq(*other_module, module) && other.is_active();
            other.span.place() != chosen.span.place() && (is_overload || !own.contains(&other.span.place()))
        };
        if let Some((_, other)) = kernels.iter().find(is_rival) {
            let warning = Diagnostic::warning(Warning::DuplicateName, format!("several kernels are called `{name}`"));
            let help = "lookup by name gives the first; `kernels_named` and the generated items reach each of them";
            warnings.push(warning.at(chosen.span.clone()).related(other.span.clone(), "another one").help(help));
        }
    }
    warnings
}

/// Every shader is called `main`, an instance is the same wherever its template is, and no one looks up a helper of
/// a pipeline.
fn has_name_of_its_own(kernel: &Kernel) -> bool {
    let is_shader = kernel.spirv.is_some() && kernel.name == "main";
    kernel.is_defined
        && !is_shader
        && !kernel.name.starts_with("kgen_")
        && (kernel.template.is_none() || kernel.is_generic())
}
