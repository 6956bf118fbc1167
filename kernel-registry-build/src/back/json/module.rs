//! The model, its modules, and what those have beside kernels and plans.

use std::sync::Arc;

use kernel_registry::__private::Word;
use kernel_registry::AddressSpace;
use serde_json::json;

use super::{object, put};
use crate::base::Set;
use crate::ir::{
    Binary, Family, Field, GcnBlock, GcnParam, Member, Model, Module, ModuleTarget, Record, Shape,
    SpecializationConstant, Texture, Type, Variable,
};

object!(Model, |model, map| put! { map;
    "format": 1,
    "modules": Vec::from_iter(model.modules.iter().enumerate().map(|(index, module)| InModel(module, index, model))),
    "headers": Vec::from_iter(model.headers.iter().map(|(path, _)| path)),
});

/// A module or a part of one, with the index of that module.
struct InModel<'a, T>(&'a T, usize, &'a Model);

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

object!(ModuleTarget, |target, map| put! { map;
    "architecture": format!("sm_{}", target.architecture),
    "constants": variables(&target.variables, AddressSpace::Constant),
    "globals": variables(&target.variables, AddressSpace::Global),
    "shared": variables(&target.variables, AddressSpace::Local),
});

object!(InModel<'_, Family>, |&InModel(family, index, model), map| {
    let member = |Member { id, types }: &Member| {
        let types = Vec::from_iter(types.iter().map(|ty| &ty.name));
        json!({ "kernel": &*model.kernel(*id).name, "types": types })
    };
    let members = family.members.iter().filter(|member| member.id.module == index);
    put!(map; "name": family.name, "members": Vec::from_iter(members.map(member)));
});

/// Each variant lists its own members of a family that has several.
fn families(model: &Model, index: usize) -> impl Iterator<Item = InModel<'_, Family>> {
    let is_here = move |family: &&Family| family.members.iter().any(|member| member.id.module == index);
    model.families.iter().filter(is_here).map(move |family| InModel(family, index, model))
}

struct Struct<'a>(&'a Type, &'a Record);

object!(Struct<'_>, |Struct(ty, record), map| put! { map;
    "name": ty.name,
    "union": record.is_union,
    "size": ty.size(),
    "align": ty.layout.map(|layout| layout.align),
    "fields": record.fields,
});

object!(Field, |it, map| put!(map; "name": it.name, "type": it.ty.name, "offset": it.offset, "size": it.ty.size()));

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

fn variables(all: &[Arc<Variable>], space: AddressSpace) -> Vec<&Variable> {
    all.iter().filter(|variable| variable.space == space).map(Arc::as_ref).collect()
}

object!(Texture, |texture, map| put! { map;
    "name": &*texture.name,
    "type": texture.spelling,
    "dimensions": texture.dimensions,
    "read_mode": texture.read_mode.map(Word::word),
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

struct Override<'a>(&'a SpecializationConstant);

object!(Override<'_>, |Override(it), map| {
    put!(map; "id": it.id, "numbered": it.id < SpecializationConstant::UNNUMBERED, "name": it.name);
    put!(map; "type": it.scalar.word(), "default_bits": it.default_bits);
});

fn overrides(module: &Module) -> impl Iterator<Item = Override<'_>> {
    let described = module.compiled.spirv.iter().filter(|_| module.spirv_binary().is_none());
    described.flat_map(|it| &it.constants).map(Override)
}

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
