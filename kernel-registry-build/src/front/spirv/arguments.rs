//! The arguments of an OpenCL-style entry point.
//!
//! A binary has lost the signs of integers, `void` and `const`. They are restored where the translator has kept the
//! source's spelling in strings called `kernel_arg_type.<kernel>.` and `kernel_arg_type_qual.<kernel>.`.

use std::sync::Arc;

use kernel_registry::__private::Word;
use kernel_registry::{Access, AddressSpace};

use super::binary::{Fault, Instruction};
use super::index::{Entry, Index};
use super::numbers::{attribute, decoration, op, storage};
use super::types::{self, Rules, Types};
use crate::ir::{Arg, Layout, Passing, Shape, Type};

pub fn of(entry: &Entry, index: &Index<'_>, types: &mut Types<'_>) -> Result<Vec<Arc<Arg>>, Fault> {
    let parameters = &index.functions[&entry.function].parameters;
    let kept = |table: &str| -> Vec<&str> {
        let prefix = format!("{table}.{}.", entry.name);
        let list = index.strings.iter().find_map(|text| text.strip_prefix(&prefix));
        let list = Vec::from_iter(list.unwrap_or_default().split_terminator(','));
        if list.len() == parameters.len() { list } else { Vec::new() }
    };
    let (spellings, qualifiers) = (kept("kernel_arg_type"), kept("kernel_arg_type_qual"));
    let argument = |(at, parameter): (usize, &Instruction<'_>)| {
        let is_const = qualifiers.get(at).is_some_and(|words| words.contains("const"));
        Ok(argument(parameter.first()?, &Source { spelling: spellings.get(at).copied(), is_const }, index, types))
    };
    parameters.iter().enumerate().map(argument).collect()
}

/// What is left of a parameter's declaration.
struct Source<'a> {
    spelling: Option<&'a str>,
    is_const: bool,
}

fn argument([type_id, id]: [u32; 2], source: &Source<'_>, index: &Index<'_>, types: &mut Types<'_>) -> Arc<Arg> {
    let declaration = index.types.get(&type_id);
    let access = |at: usize| match declaration.and_then(|declaration| declaration.operands.get(at)) {
        Some(1) => Access::WriteOnly,
        Some(2) => Access::ReadWrite,
        _ => Access::ReadOnly,
    };
    let pointer = declaration.filter(|it| it.opcode == op::TYPE_POINTER).map(|it| (it.operands[1], it.operands[2]));
    let payload = restore(types.get(pointer.map_or(type_id, |(_, pointee)| pointee), Rules::OpenCl), id, source, index);
    let (ty, passing) = match (pointer, &payload.shape) {
        (Some((class, _)), _) if !index.has_attribute(id, attribute::BY_VALUE) => {
            let space = address_space(class);
            let is_const =
                space == AddressSpace::Constant || source.is_const || index.has_attribute(id, attribute::NO_WRITE);
            let is_restrict = index.has_attribute(id, attribute::NO_ALIAS);
            (Type::pointer(payload, index.pointer_size), Passing::Pointer { space: Some(space), is_const, is_restrict })
        }
        (_, Shape::Image) => (payload, Passing::Image(access(8))),
        (_, Shape::Sampler) => (payload, Passing::Sampler),
        _ if declaration.is_some_and(|it| it.opcode == op::TYPE_PIPE) => (payload, Passing::Pipe(access(1))),
        _ => (payload, Passing::Value),
    };
    let spelling = match passing {
        Passing::Pointer { space: Some(space), is_const, .. } => {
            let qualifier = if is_const && space != AddressSpace::Constant { " const" } else { "" };
            format!("{}{qualifier} {}", space.word(), ty.name)
        }
        _ => ty.name.clone(),
    };
    Arc::new(Arg::new(index.name(id).to_owned(), spelling, ty, passing))
}

/// Gives a value or a pointee what its type alone does not say.
fn restore(ty: Arc<Type>, parameter: u32, source: &Source<'_>, index: &Index<'_>) -> Arc<Type> {
    let word = source.spelling.unwrap_or_default().trim_end_matches(|c: char| c == '*' || c.is_ascii_digit());
    let align =
        index.decoration(parameter, decoration::ALIGNMENT).map(u64::from).filter(|align| align.is_power_of_two());
    let is_signed = matches!(word, "char" | "short" | "int" | "long");
    match (&ty.shape, ty.layout, align) {
        _ if source.spelling == Some("void*") => Type::sizeless("void", Shape::Void),
        _ if is_signed || index.has_attribute(parameter, attribute::SIGN_EXTEND) => types::signed(&ty),
        // A struct's `aligned` attribute survives only as its padding, and here.
        (Shape::Record(_), Some(Layout { size, .. }), Some(align)) if size % align == 0 => {
            ty.reshaped(Some(Layout { size, align }), ty.shape.clone())
        }
        _ => ty,
    }
}

fn address_space(class: u32) -> AddressSpace {
    match class {
        storage::CROSS_WORKGROUP => AddressSpace::Global,
        storage::UNIFORM_CONSTANT => AddressSpace::Constant,
        storage::WORKGROUP => AddressSpace::Local,
        storage::GENERIC => AddressSpace::Generic,
        _ => AddressSpace::Private,
    }
}
