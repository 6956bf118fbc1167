//! The model as JSON. `docs/cli.md` describes the format; a field that is there stays.

mod layout;

use std::sync::Arc;

use kernel_registry::__private::Word;
use kernel_registry::AddressSpace;
use kernel_registry::pipeline::Input;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use super::{BackEnd, Settings};
use crate::base::Set;
use crate::ir::contract::{Contract, Formula, Memory};
use crate::ir::{
    Arg, Binary, Chain, Class, Family, Field, GcnBlock, GcnParam, HostFunction, Kernel, KernelTarget, Loop, Member,
    Method, Model, Module, ModuleTarget, Output, Passing, Pipeline, Record, Shape, SpecializationConstant, Step,
    Texture, Type, UseKind, Variable,
};

pub struct Json;

impl BackEnd for Json {
    fn emit(&self, model: &Model, settings: &Settings, output: &mut Output) {
        let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), layout::ObjectPerLine::default());
        model.serialize(&mut serializer).expect("all keys are strings, and the text goes to memory");
        let text = String::from_utf8(serializer.into_inner()).expect("JSON is UTF-8");
        output.add(format!("{}.json", settings.name()), text + "\n");
    }
}

/// Makes a type an object, whose body gives it fields with `put!`.
macro_rules! object {
    ($ty:ty, |$value:pat_param, $map:ident| $body:expr) => {
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let ($value, mut $map) = (self, serializer.serialize_map(None)?);
                $body;
                $map.end()
            }
        }
    };
}

macro_rules! put {
    ($map:ident; $($name:literal: $value:expr),+ $(,)?) => {{ $($map.serialize_entry($name, &$value)?;)+ }};
}

object!(Model, |model, map| put! { map;
    "format": 1,
    "modules": Vec::from_iter(model.modules.iter().enumerate().map(|(index, module)| InModel(module, index, model))),
    "headers": Vec::from_iter(model.headers.iter().map(|(path, _)| path)),
});

object!(InModel<'_, Module>, |&InModel(module, index, model), map| {
    put! { map;
        "path": module.file.key,
        "language": module.language.word(),
        "variant": module.variant,
        "options": &*module.options,
        "hash": format!("{:016x}", module.hash),
        "architectures": module.compiled.architectures,
        "targets": module.targets,
        "ptx_version": module.compiled.ptx_version,
        "spirv": module.spirv_binary(),
        "overrides": Vec::from_iter(overrides(module)),
        "kernels": module.kernels,
        "families": Vec::from_iter(families(model, index)),
        "host_functions": Vec::from_iter(module.host_functions.iter().map(Arc::as_ref)),
        "pipelines": module.pipelines,
        "structs": structs(module),
        "constants": variables(&module.variables, AddressSpace::Constant),
        "globals": variables(&module.variables, AddressSpace::Global),
        "shared": variables(&module.variables, AddressSpace::Local),
        "textures": module.textures,
        "gcn_blocks": module.gcn_blocks,
    }
    if !module.chains.is_empty() {
        put!(map; "chains": module.chains);
    }
    if !module.classes.is_empty() {
        put!(map; "classes": module.classes);
    }
});

object!(Kernel, |kernel, map| put! { map;
    "name": &*kernel.name,
    "symbol": kernel.symbol,
    "file": kernel.span.file.key,
    "line": kernel.span.line(),
    "doc": kernel.shown_doc(),
    "active": kernel.is_active(),
    "condition": kernel.shown_condition(),
    "architectures": kernel.architectures(),
    "targets": kernel.targets,
    "defined": kernel.is_defined,
    "external": kernel.is_external,
    "template": kernel.template.is_some(),
    "template_params": kernel.template_parameters(),
    "work_group_size": kernel.work_group_size,
    "work_group_size_ids": kernel.spirv.as_ref().map(|entry| entry.size_ids),
    "execution_model": kernel.spirv.as_ref().map(|entry| entry.model.to_string()),
    "launch_bounds": kernel.launch_bounds.map(launch_bounds),
    "shared": Vec::from_iter(kernel.shared.iter().map(Arc::as_ref)),
    "dynamic_shared": kernel.dynamic_shared,
    "uses": Vec::from_iter(kernel.uses.iter().map(used)),
    "contract": kernel.contract.as_deref().map(|contract| OfKernel(contract, kernel)),
    "complete": kernel.incomplete.is_none(),
    "args": Vec::from_iter(kernel.args.iter().map(Arc::as_ref)),
});

object!(OfKernel<'_>, |&OfKernel(contract, kernel), map| {
    let texts = |all: &'_ [Formula]| Vec::from_iter(all.iter().map(|formula| formula.text.clone()));
    let length = |it: &Memory| {
        let (name, length) = (&kernel.bound_args()[it.arg].name, &it.least.as_ref()?.text);
        Some(json!({ "name": name, "length": length, "nullable": it.is_nullable, "write_only": !it.is_read }))
    };
    let shared = contract.shared.iter().map(|(length, size)| json!({ "length": length.text, "element_size": size }));
    put! { map;
        "threads": texts(&contract.threads),
        "checks_bounds": contract.checks_bounds,
        "work_group": texts(&contract.work_group),
        "requires": texts(&contract.conditions),
        "lengths": Vec::from_iter(contract.memory.iter().filter_map(length)),
        "shared": Vec::from_iter(shared),
    }
});

object!(InModel<'_, Family>, |&InModel(family, index, model), map| {
    let member = |Member { place, types }: &Member| json!({ "kernel": &*model.kernel(*place).name, "types": Vec::from_iter(types.iter().map(|ty| &ty.name)) });
    let members = family.members.iter().filter(|member| member.place[0] == index);
    put!(map; "name": family.name, "members": Vec::from_iter(members.map(member)));
});

object!(HostFunction, |function, map| put! { map;
    "name": function.symbol(),
    "file": function.head.span.file.key,
    "line": function.head.span.line(),
    "doc": function.head.doc,
    "complete": function.head.incomplete.is_none(),
    "args": Vec::from_iter(function.head.args.iter().map(Arc::as_ref)),
    "returns": function.result.as_ref().map(|result| &result.spelling),
});

object!(ModuleTarget, |target, map| put! { map;
    "architecture": format!("sm_{}", target.architecture),
    "constants": variables(&target.variables, AddressSpace::Constant),
    "globals": variables(&target.variables, AddressSpace::Global),
    "shared": variables(&target.variables, AddressSpace::Local),
});

object!(KernelTarget, |target, map| put! { map;
    "architecture": format!("sm_{}", target.architecture),
    "work_group_size": target.work_group_size,
    "launch_bounds": target.launch_bounds.map(launch_bounds),
    "shared": Vec::from_iter(target.shared.iter().map(Arc::as_ref)),
});

object!(Arg, |arg, map| {
    put!(map; "name": arg.name, "type": arg.spelling, "resolved_type": arg.ty.name, "kind": arg.kind().word());
    if let Passing::Value | Passing::Pointer { .. } = arg.passing {
        put!(map; "size": arg.ty.size(), "align": arg.ty.layout.map(|layout| layout.align));
    }
    match arg.passing {
        Passing::Pointer { space, is_const, is_restrict } => put! { map;
            "address_space": space.map(Word::word),
            "const": is_const,
            "restrict": is_restrict,
            "element_size": arg.payload().size(),
        },
        Passing::Image(access) | Passing::Pipe(access) => put!(map; "access": access.word()),
        Passing::Value | Passing::Sampler => {}
    }
    if let Some(axis) = arg.extent {
        put!(map; "extent": axis);
    }
    if let Some(resource) = arg.resource {
        put!(map; "set": resource.set(), "binding": resource.binding(), "descriptor": resource.descriptor().word());
        put!(map; "count": resource.count(), "read_only": resource.is_read_only());
    }
});

object!(Struct<'_>, |Struct(ty, record), map| put! { map;
    "name": ty.name,
    "union": record.is_union,
    "size": ty.size(),
    "align": ty.layout.map(|layout| layout.align),
    "fields": record.fields,
});

object!(Field, |it, map| put!(map; "name": it.name, "type": it.ty.name, "offset": it.offset, "size": it.ty.size()));

object!(Variable, |variable, map| {
    let (mut extents, mut ty) = (Vec::new(), &variable.ty);
    while let Shape::Array(element, length) = &ty.shape {
        extents.push(length);
        ty = element;
    }
    put!(map; "name": &*variable.name, "type": variable.spelling, "resolved_type": variable.ty.name, "extents": extents);
    put!(map; "size": variable.ty.size(), "pointer": matches!(ty.shape, Shape::Pointer(_)));
    put!(map; "initialized": variable.is_initialized);
});

object!(Texture, |texture, map| put! { map;
    "name": &*texture.name,
    "type": texture.spelling,
    "dimensions": texture.dimensions,
    "read_mode": texture.read_mode.map(Word::word),
});

object!(Pipeline, |pipeline, map| {
    let scratch =
        Vec::from_iter(pipeline.scratch.iter().map(|(name, size)| json!({ "name": name, "slot_size": size })));
    put!(map; "name": pipeline.name, "fused": pipeline.fused, "scratch": scratch, "steps": pipeline.steps);
    if !pipeline.wrapping_bounds.is_empty() {
        put!(map; "wrapping_bounds": pipeline.wrapping_bounds);
    }
});

object!(Chain, |it, map| {
    put!(map; "name": it.name, "doc": it.doc, "control": it.control, "frame_size": it.frame_size, "loops": it.loops);
});

object!(Loop, |it, map| put!(map; "kernel": it.kernel, "group": it.group, "join": it.join));

object!(
    Class,
    |it, map| put!(map; "name": it.name, "doc": it.doc, "constructor": it.constructor, "methods": it.methods)
);

object!(
    Method,
    |it, map| put!(map; "name": it.name, "doc": it.doc, "function": it.function, "parameters": it.parameters)
);

object!(Step, |step, map| match step {
    Step::Launch(kernel, inputs) => put!(map; "kernel": kernel, "inputs": Vec::from_iter(inputs.iter().map(input))),
    Step::Loop(start, bound, body) => put!(map; "start": start, "bound": input(bound), "steps": body),
});

object!(Binary, |binary, map| put! { map;
    "words": binary.bytes.len() / 4,
    "capabilities": binary.capabilities,
    "specialization_constants": binary.constants,
    "instructions": Vec::from_iter(binary.instructions.iter().map(|(word, name)| json!({ "word": word, "name": name }))),
});

object!(SpecializationConstant, |it, map| {
    put!(map; "id": it.id, "name": it.name, "type": it.scalar.word(), "default_bits": it.default_bits);
});

object!(Override<'_>, |Override(it), map| {
    put!(map; "id": it.id, "numbered": it.id < SpecializationConstant::UNNUMBERED, "name": it.name);
    put!(map; "type": it.scalar.word(), "default_bits": it.default_bits);
});

object!(GcnBlock, |block, map| put! { map;
    "name": block.name,
    "file": block.span.file.key,
    "line": block.span.line(),
    "body_line": block.body_line,
    "range": [block.span.start, block.span.end],
    "active": block.condition.is_none(),
    "condition": block.condition,
    "params": block.params,
    "body": block.body,
    "code": block.code,
});

object!(GcnParam, |it, map| put!(map; "name": it.name, "type": it.spelling, "gcn_type": it.gcn_type));

/// A module or a part of one, with the index of that module.
struct InModel<'a, T>(&'a T, usize, &'a Model);

/// Each variant lists its own members of a family that has several.
fn families(model: &Model, index: usize) -> impl Iterator<Item = InModel<'_, Family>> {
    let is_here = move |family: &&Family| family.members.iter().any(|member| member.place[0] == index);
    model.families.iter().filter(is_here).map(move |family| InModel(family, index, model))
}

struct OfKernel<'a>(&'a Contract, &'a Kernel);

struct Override<'a>(&'a SpecializationConstant);

fn overrides(module: &Module) -> impl Iterator<Item = Override<'_>> {
    let described = module.compiled.spirv.iter().filter(|_| module.spirv_binary().is_none());
    described.flat_map(|it| &it.constants).map(Override)
}

struct Struct<'a>(&'a Type, &'a Record);

/// The structs and unions that the module's kernels and variables lead to.
fn structs(module: &Module) -> Vec<Struct<'_>> {
    let args = module.kernels.iter().flat_map(|kernel| &kernel.args).map(|arg| &arg.ty);
    let mut open: Vec<_> = args.chain(module.all_variables().map(|variable| &variable.ty)).collect();
    open.reverse();
    let (mut seen, mut structs) = (Set::default(), Vec::new());
    while let Some(ty) = open.pop() {
        match &ty.shape {
            Shape::Record(_) if !seen.insert(ty) => continue,
            Shape::Record(record) => structs.push(Struct(ty, record)),
            _ => {}
        }
        open.extend(ty.parts().rev());
    }
    structs
}

fn launch_bounds((threads, blocks): (u32, Option<u32>)) -> Value {
    json!({ "max_threads": threads, "min_blocks": blocks })
}

fn variables(all: &[Arc<Variable>], space: AddressSpace) -> Vec<&Variable> {
    all.iter().filter(|variable| variable.space == space).map(Arc::as_ref).collect()
}

fn used((kind, name): &(UseKind, String)) -> Value {
    let kind = match kind {
        UseKind::Function => "function",
        UseKind::Variable => "variable",
        UseKind::Texture => "texture",
        UseKind::Feature => "feature",
    };
    json!({ "kind": kind, "name": name })
}

fn input(input: &Input) -> Value {
    match *input {
        Input::Argument(index) | Input::Scratch(index) | Input::Counter(index) => json!({ input.word(): index }),
        Input::Constant(number) => json!({ input.word(): number }),
        _ => Value::Null,
    }
}
