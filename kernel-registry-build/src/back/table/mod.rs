//! The model as a table for people.

use std::fmt::{self, Write};

use kernel_registry::__private::Word;

use super::{BackEnd, Settings};
use crate::base::Set;
use crate::ir::{Arg, Kernel, LaunchBounds, Model, Module, Output, Passing, SpecializationConstant, Variable};

pub struct Table;

impl BackEnd for Table {
    fn emit(&self, model: &Model, settings: &Settings, output: &mut Output) {
        let mut text = String::new();
        let _ = table(model, &mut text);
        output.add(format!("{}.txt", settings.name()), text);
    }
}

fn table(model: &Model, out: &mut dyn Write) -> fmt::Result {
    for module in &model.modules {
        let mut text = String::new();
        write_module(module, &mut text)?;
        writeln!(out, "{}", text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"))?;
    }
    let kernels = model.modules.iter().flat_map(|module| &module.kernels);
    let inactive = kernels.clone().filter(|kernel| !kernel.is_active()).count();
    let inactive = if inactive > 0 { format!(" ({inactive} inactive)") } else { String::new() };
    writeln!(out, "{}{inactive} in {}", counted(kernels.count(), "kernel"), counted(model.modules.len(), "module"))
}

fn write_module(module: &Module, out: &mut String) -> fmt::Result {
    let variant = module.variant.as_ref().map(|name| format!(" [{name}]")).unwrap_or_default();
    writeln!(out, "{}{variant}", module.file.key)?;
    for kernel in &module.kernels {
        writeln!(out, "  {}  ({})", kernel.name, remarks(kernel, module).join(", "))?;
        let width =
            |column: fn(&Arg) -> &String| kernel.args.iter().map(|arg| column(arg).chars().count()).max().unwrap_or(0);
        let (names, types) = (width(|arg| &arg.name).min(64), width(|arg| &arg.spelling).min(64));
        for arg in &kernel.args {
            writeln!(out, "    {:names$}  {:types$}  {}", arg.name, arg.spelling, passing(arg))?;
        }
        if let Some(unknown) = &kernel.incomplete {
            writeln!(out, "    and whatever `{unknown}` stands for")?;
        }
    }
    for block in &module.gcn_blocks {
        let types: Vec<_> = block.params.iter().map(|param| param.gcn_type).collect();
        writeln!(out, "  {}: Asm4GCN block ({}), line {}", block.name, types.join(", "), block.span.line())?;
    }
    for variable in &module.variables {
        writeln!(out, "  {}", described(variable))?;
    }
    let plain: Set<_> = module.variables.iter().map(|variable| &variable.name).collect();
    for target in &module.targets {
        for variable in target.variables.iter().filter(|variable| !plain.contains(&variable.name)) {
            writeln!(out, "  {} for sm_{}", described(variable), target.architecture)?;
        }
    }
    if let Some(binary) = &module.compiled.spirv {
        for SpecializationConstant { id, name, scalar, .. } in &binary.constants {
            let kind = match module.spirv_binary() {
                Some(_) => format!("specialisation constant {id}"),
                None if *id < SpecializationConstant::UNNUMBERED => format!("override {id}"),
                None => "override".into(),
            };
            writeln!(out, "  {name}: {kind}, {}", scalar.word())?;
        }
        binary.instructions.iter().try_for_each(|(word, name)| writeln!(out, "  {word:>6}  {name}"))?;
    }
    module.textures.iter().try_for_each(|texture| writeln!(out, "  {}: texture of {}", texture.name, texture.spelling))
}

fn described(Variable { name, space, spelling, ty, .. }: &Variable) -> String {
    format!("{name}: {} {spelling}, {}", space.word(), bytes(ty.size()))
}

fn remarks(kernel: &Kernel, module: &Module) -> Vec<String> {
    let (file, line) = (&kernel.span.file.key, kernel.span.line());
    let mut remarks = vec![if *file == module.file.key { format!("line {line}") } else { format!("{file}:{line}") }];
    if let Some(entry) = &kernel.spirv {
        // A binary has no lines.
        remarks.retain(|_| !kernel.span.file.text.is_empty());
        remarks.insert(0, entry.model.to_string());
    }
    if kernel.is_generic() {
        remarks.push(format!("template <{}>", kernel.template_parameters().join(", ")));
    }
    remarks.extend(kernel.work_group_size.map(|[x, y, z]| format!("work-group {x}x{y}x{z}")));
    let at_most = |bounds: LaunchBounds| format!("at most {} threads", bounds.max_threads);
    remarks.extend(kernel.launch_bounds.map(at_most));
    for target in kernel.targets.iter().filter(|_| kernel.launch_bounds.is_none()) {
        remarks
            .extend(target.launch_bounds.map(|bounds| format!("{} for sm_{}", at_most(bounds), target.architecture)));
    }
    remarks.extend(kernel.dynamic_shared.then(|| "dynamic shared memory".into()));
    remarks.extend((!kernel.is_defined).then(|| "prototype only".into()));
    remarks.extend(kernel.shown_condition().map(|condition| format!("inactive: needs {condition}")));
    remarks
}

fn passing(arg: &Arg) -> String {
    if let Some(resource) = arg.resource {
        return format!("set {}, binding {}, {}", resource.set(), resource.binding(), resource.descriptor().word());
    }
    match arg.passing {
        Passing::Value => bytes(arg.ty.size()),
        Passing::Pointer { .. } if arg.payload().layout.is_none() && !arg.payload().lacks_size() => "pointer".into(),
        Passing::Pointer { .. } => format!("elements of {}", bytes(arg.payload().size())),
        Passing::Image(access) => format!("{} image", access.word()),
        Passing::Pipe(access) => format!("{} pipe", access.word()),
        Passing::Sampler => "sampler".into(),
    }
}

fn bytes(size: Option<u64>) -> String {
    size.map_or("unknown size".into(), |size| counted(size as usize, "byte"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
