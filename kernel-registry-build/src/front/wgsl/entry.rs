//! An entry point as a kernel, with the resources and immediates that it or a function it calls names.

use std::sync::Arc;

use kernel_registry::__private::resource;
use kernel_registry::spirv::{Descriptor, ExecutionModel};
use kernel_registry::{Access, AddressSpace};
use naga::valid::FunctionInfo;
use naga::{ArraySize, Expression, GlobalVariable, ImageClass, ShaderStage, StorageAccess, TypeInner};

use super::overrides::Overrides;
use super::types::Types;
use crate::base::Span;
use crate::front::shader::content;
use crate::ir::{Arg, EntryPoint, Kernel, Name, Passing, Shape, Type};

/// That of a Vulkan module's pointers.
const POINTER_SIZE: u64 = 8;

pub fn kernel(
    entry: &naga::EntryPoint,
    uses: &FunctionInfo,
    span: Span,
    doc: String,
    overrides: &Overrides,
    types: &Types<'_>,
) -> Kernel {
    let module = types.module;
    let used = module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
    let used = Vec::from_iter(used.map(|(_, variable)| variable));
    let mut args = Vec::from_iter(used.iter().filter_map(|variable| argument(variable, types)));
    args.sort_by_key(|arg| (arg.resource.is_none(), arg.resource.map(|resource| (resource.set(), resource.binding()))));

    let axes = [0, 1, 2].map(|axis| match entry.workgroup_size_overrides.and_then(|sizes| sizes[axis]) {
        None => (Some(entry.workgroup_size[axis]).filter(|_| entry.stage.compute_like()), None),
        Some(size) => match module.global_expressions[size] {
            Expression::Override(handle) => overrides.get(&handle).map_or((None, None), |constant| {
                let size = constant.default_bits.filter(|bits| (1..=i32::MAX as u64).contains(bits));
                (size.map(|size| size as u32), Some(constant.id))
            }),
            _ => (None, None),
        },
    });
    let (size, size_ids) = (axes.map(|(size, _)| size), axes.map(|(_, id)| id));
    let work_group_size = if let [Some(x), Some(y), Some(z)] = size { Some([x, y, z]) } else { None };

    // As WebGPU counts it. An array whose length is an override counts as empty.
    let shared = used.iter().filter(|variable| variable.space == naga::AddressSpace::WorkGroup);
    let sizes = shared.filter_map(|variable| module.types[variable.ty].inner.try_size(module.to_ctx()));
    let local_bytes = sizes.map(|size| size.next_multiple_of(16)).fold(0, u32::saturating_add);

    let entry_point = EntryPoint { model: model(entry.stage), size_ids, size, local_bytes, dropped: Vec::new() };
    let plain = Kernel::new(Name::plain(&entry.name), Some(entry.name.clone()), span, args);
    Kernel { doc, work_group_size, spirv: Some(entry_point), ..plain }
}

/// `None` for a variable that the host does not supply.
fn argument(variable: &GlobalVariable, types: &Types<'_>) -> Option<Arc<Arg>> {
    let (name, spelling) = (variable.name.clone().unwrap_or_default(), types.spelling(variable.ty));
    if variable.space == naga::AddressSpace::Immediate {
        return Some(Arc::new(Arg::new(name, spelling, types.get(variable.ty), Passing::Value)));
    }
    let place = variable.binding.as_ref()?;
    let (element, count) = match types.module.types[variable.ty].inner {
        TypeInner::BindingArray { base, size: ArraySize::Constant(count) } => (base, Some(count.get())),
        TypeInner::BindingArray { base, .. } => (base, None),
        _ => (variable.ty, Some(1)),
    };
    let ty = types.get(element);
    let buffer = |descriptor, space, is_const| {
        let passing = Passing::Pointer { space: Some(space), is_const, is_restrict: false };
        (descriptor, Type::pointer(elements(&ty), POINTER_SIZE), passing)
    };
    let (descriptor, ty, passing) = match (variable.space, &types.module.types[element].inner) {
        (naga::AddressSpace::Uniform, _) => buffer(Descriptor::UniformBuffer, AddressSpace::Constant, true),
        (naga::AddressSpace::Storage { access }, _) => {
            buffer(Descriptor::StorageBuffer, AddressSpace::Global, !access.contains(StorageAccess::STORE))
        }
        (_, TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
            let access = match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
                (true, true) => Access::ReadWrite,
                (false, true) => Access::WriteOnly,
                (_, false) => Access::ReadOnly,
            };
            (Descriptor::StorageImage, ty, Passing::Image(access))
        }
        (_, TypeInner::Image { .. }) => (Descriptor::SampledImage, ty, Passing::Image(Access::ReadOnly)),
        (_, TypeInner::Sampler { .. }) => (Descriptor::Sampler, ty, Passing::Sampler),
        (_, TypeInner::AccelerationStructure { .. }) => (Descriptor::AccelerationStructure, ty, Passing::Value),
        _ => return None,
    };
    let is_written = matches!(
        passing,
        Passing::Pointer { is_const: false, .. } | Passing::Image(Access::WriteOnly | Access::ReadWrite)
    );
    let mut arg = Arg::new(name, spelling, ty, passing);
    arg.resource = Some(resource(place.group, place.binding, descriptor, count, !is_written));
    Some(Arc::new(arg))
}

/// What a buffer holds. In WGSL a run-time array needs no block around it.
fn elements(ty: &Arc<Type>) -> Arc<Type> {
    match &ty.shape {
        Shape::Array(element, Some(0)) => element.clone(),
        _ => content(ty.clone()),
    }
}

fn model(stage: ShaderStage) -> ExecutionModel {
    ExecutionModel::new(match stage {
        ShaderStage::Vertex => 0,
        ShaderStage::Fragment => 4,
        ShaderStage::Compute => return ExecutionModel::GL_COMPUTE,
        ShaderStage::RayGeneration => 5313,
        ShaderStage::AnyHit => 5315,
        ShaderStage::ClosestHit => 5316,
        ShaderStage::Miss => 5317,
        ShaderStage::Task => 5364,
        ShaderStage::Mesh => 5365,
    })
}
