//! The resources and push constants of a Vulkan-style entry point: those that it or a function it calls names.

use std::sync::Arc;

use kernel_registry::__private::resource;
use kernel_registry::spirv::Descriptor;
use kernel_registry::{Access, AddressSpace};

use super::binary::{Fault, Instruction};
use super::index::{Entry, Index};
use super::numbers::{decoration, dimension, op, storage};
use super::types::{EXPLICIT, Types};
use crate::front::shader::content;
use crate::ir::{Arg, Passing, Shape, Type};

/// By set and binding, and then the push constants.
pub fn of(entry: &Entry, index: &Index<'_>, types: &mut Types<'_>) -> Result<Vec<Arc<Arg>>, Fault> {
    let variables = index.variables_of(entry)?;
    let mut args: Vec<_> = variables.into_iter().filter_map(|variable| argument(variable, index, types)).collect();
    args.sort_by_key(|arg| arg.binding().unwrap_or((u32::MAX, u32::MAX)));
    Ok(args)
}

/// `None` for a variable that the host does not supply, such as an input or shared memory.
fn argument(variable: &Instruction<'_>, index: &Index<'_>, types: &mut Types<'_>) -> Option<Arc<Arg>> {
    let (id, class) = (variable.operands[1], variable.operands[2]);
    let (declaration, count) = element(variable, index)?;
    let ty = types.get(declaration.operands[0], EXPLICIT);
    // A block without an instance name goes by its own.
    let name = index.name(if index.name(id).is_empty() { declaration.operands[0] } else { id }).to_owned();
    let open_members = match &ty.shape {
        Shape::Record(block) if index.name(id).is_empty() && !name.is_empty() => {
            Some(block.fields.iter().map(|field| field.name.clone()).collect())
        }
        _ => None,
    };
    if class == storage::PUSH_CONSTANT {
        let mut arg = Arg::new(name, ty.name.clone(), ty, Passing::Value);
        arg.open_members = open_members;
        return Some(Arc::new(arg));
    }

    let descriptor = descriptor(class, declaration, index)?;
    let forbids = |wanted| {
        let members = if declaration.opcode == op::TYPE_STRUCT { declaration.operands.len() as u32 - 1 } else { 0 };
        let has_it = |member| index.member_decoration(declaration.operands[0], member, wanted).is_some();
        index.decoration(id, wanted).is_some() || (members > 0 && (0..members).all(has_it))
    };
    let is_storage =
        matches!(descriptor, Descriptor::StorageBuffer | Descriptor::StorageImage | Descriptor::StorageTexelBuffer);
    let is_const = !is_storage || forbids(decoration::NON_WRITABLE);
    let spelling = ty.name.clone();
    let (ty, passing) = match descriptor {
        Descriptor::StorageBuffer | Descriptor::UniformBuffer => {
            let space = Some(if is_storage { AddressSpace::Global } else { AddressSpace::Constant });
            (Type::pointer(content(ty), index.pointer_size), Passing::Pointer { space, is_const, is_restrict: false })
        }
        Descriptor::Sampler => (ty, Passing::Sampler),
        Descriptor::AccelerationStructure => (ty, Passing::Value),
        _ if is_const => (ty, Passing::Image(Access::ReadOnly)),
        _ if forbids(decoration::NON_READABLE) => (ty, Passing::Image(Access::WriteOnly)),
        _ => (ty, Passing::Image(Access::ReadWrite)),
    };
    let set = index.decoration(id, decoration::DESCRIPTOR_SET).unwrap_or(0);
    let binding = index.decoration(id, decoration::BINDING)?;
    let mut arg = Arg::new(name, spelling, ty, passing);
    (arg.resource, arg.open_members) = (Some(resource(set, binding, descriptor, count, is_const)), open_members);
    Some(Arc::new(arg))
}

/// The declaration of a variable's type without the arrays around it, and how many of it there are if that is known.
fn element<'i, 'w>(variable: &Instruction<'_>, index: &'i Index<'w>) -> Option<(&'i Instruction<'w>, Option<u32>)> {
    let pointee = match variable.opcode {
        op::UNTYPED_VARIABLE => variable.operands.get(3),
        _ => index.types.get(&variable.operands[0]).filter(|it| it.opcode == op::TYPE_POINTER)?.operands.get(2),
    };
    let mut declaration = index.types.get(pointee?)?;
    let mut count = Some(1u32);
    while matches!(declaration.opcode, op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY) {
        count =
            count.zip(index.length(declaration)).and_then(|(count, length)| count.checked_mul(length.try_into().ok()?));
        declaration = index.types.get(&declaration.operands[1])?;
    }
    Some((declaration, count))
}

fn descriptor(class: u32, declaration: &Instruction<'_>, index: &Index<'_>) -> Option<Descriptor> {
    let id = declaration.operands[0];
    Some(match (class, declaration.opcode) {
        (storage::STORAGE_BUFFER, _) => Descriptor::StorageBuffer,
        // Before SPIR-V 1.3 a storage buffer is a uniform with this decoration.
        (storage::UNIFORM, _) if index.decoration(id, decoration::BUFFER_BLOCK).is_some() => Descriptor::StorageBuffer,
        (storage::UNIFORM, _) => Descriptor::UniformBuffer,
        (storage::UNIFORM_CONSTANT, op::TYPE_SAMPLER) => Descriptor::Sampler,
        (storage::UNIFORM_CONSTANT, op::TYPE_ACCELERATION_STRUCTURE) => Descriptor::AccelerationStructure,
        (storage::UNIFORM_CONSTANT, op::TYPE_SAMPLED_IMAGE) => {
            match index.types.get(&declaration.operands[1])?.operands.get(2) {
                Some(&dimension::BUFFER) => Descriptor::UniformTexelBuffer,
                _ => Descriptor::CombinedImageSampler,
            }
        }
        (storage::UNIFORM_CONSTANT, op::TYPE_IMAGE) => match (declaration.operands[2], declaration.operands[6] == 2) {
            (dimension::SUBPASS_DATA, _) => Descriptor::InputAttachment,
            (dimension::BUFFER, true) => Descriptor::StorageTexelBuffer,
            (dimension::BUFFER, false) => Descriptor::UniformTexelBuffer,
            (_, true) => Descriptor::StorageImage,
            (_, false) => Descriptor::SampledImage,
        },
        _ => return None,
    })
}
