//! Kernels and host functions, with their arguments and contracts.

use std::sync::Arc;

use kernel_registry::__private::Word;
use serde_json::{Value, json};

use super::{object, put};
use crate::ir::contract::{Contract, Formula, Memory};
use crate::ir::{Arg, HostFunction, Kernel, KernelTarget, LaunchBounds, Passing, UseKind};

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

object!(KernelTarget, |target, map| put! { map;
    "architecture": format!("sm_{}", target.architecture),
    "work_group_size": target.work_group_size,
    "launch_bounds": target.launch_bounds.map(launch_bounds),
    "shared": Vec::from_iter(target.shared.iter().map(Arc::as_ref)),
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

struct OfKernel<'a>(&'a Contract, &'a Kernel);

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

fn launch_bounds(bounds: LaunchBounds) -> Value {
    json!({ "max_threads": bounds.max_threads, "min_blocks": bounds.min_blocks })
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
