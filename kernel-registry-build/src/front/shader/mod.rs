//! The types of a shader, whichever language it came in: their names, and the padding that offsets and strides ask for.

use std::sync::Arc;

use kernel_registry::__private::Word;
use kernel_registry::Scalar::{self, *};

use crate::ir::{Field, Layout, Naming, Record, Shape, Type};

pub const UNNAMED: &str = "struct (unnamed)";

/// A struct whose fields have their offsets. It takes at least `end` bytes, if that is known.
pub fn structure(name: String, mut fields: Vec<Field>, end: Option<u64>, mut align: u64) -> Arc<Type> {
    fields.sort_by_key(|field| field.offset);
    for next in 1..fields.len() {
        if let (Some(start), Some(end)) = (fields[next - 1].offset, fields[next].offset) {
            fields[next - 1].ty = fitted(&fields[next - 1].ty, end - start);
        }
    }
    let overlaps = fields.windows(2).any(|pair| end_of(&pair[0]) > pair[1].offset);
    // The elements of a run-time array follow a block's other members at once.
    if let (Some(Shape::Array(_, Some(0))), Some(end @ 1..)) = (fields.last().map(|last| &last.ty.shape), end) {
        align = align.min(1 << end.trailing_zeros());
    }
    let layout = end.filter(|_| !overlaps).map(|end| Layout { size: end.next_multiple_of(align), align });
    record(name, layout, fields)
}

pub fn end_of(field: &Field) -> Option<u64> {
    Some(field.offset? + field.ty.size()?)
}

fn record(name: String, layout: Option<Layout>, mut fields: Vec<Field>) -> Arc<Type> {
    fields.iter_mut().for_each(|field| field.offset = field.offset.filter(|_| layout.is_some()));
    let record = Record { is_union: false, fields, data_size: None, is_pod: Some(true), empty_classes: Vec::new() };
    let (name, naming) = if name.is_empty() { (UNNAMED.into(), Naming::Unnamed) } else { (name, Naming::Spelled) };
    Type::with_naming(name, naming, layout, Shape::Record(record))
}

/// In scalar layout, what follows a struct may begin in the padding at its end. The struct then does without that.
fn fitted(ty: &Arc<Type>, room: u64) -> Arc<Type> {
    cut(ty, room).unwrap_or_else(|| ty.clone())
}

/// `None` if more than padding would be lost.
fn cut(ty: &Arc<Type>, room: u64) -> Option<Arc<Type>> {
    let Layout { size, align } = ty.layout.filter(|_| room > 0)?;
    let layout = Some(Layout { size: room, align: align.min(1 << room.trailing_zeros()) });
    match &ty.shape {
        _ if size <= room => Some(ty.clone()),
        Shape::Record(inner) => {
            let mut inner = inner.clone();
            let last = inner.fields.last_mut()?;
            last.ty = cut(&last.ty, room.checked_sub(last.offset?)?)?;
            Some(ty.reshaped(layout, Shape::Record(inner)))
        }
        Shape::Array(element, Some(1)) => Some(Type::array(cut(element, room)?, Some(1), "")),
        // Only the last element is shorter, which no array can say.
        Shape::Array(element, Some(length @ 2..)) => {
            let (head, start) = (Type::array(element.clone(), Some(length - 1), ""), size - element.size()?);
            let last = Field { name: "last".into(), ty: cut(element, room.checked_sub(start)?)?, offset: Some(start) };
            let fields = vec![Field { name: "head".into(), ty: head, offset: Some(0) }, last];
            Some(record(format!("split {}", ty.name), layout, fields))
        }
        _ => None,
    }
}

/// The element with the padding that a stride gives it.
pub fn strided(element: Arc<Type>, stride: u32) -> Option<Arc<Type>> {
    let element = fitted(&element, stride.into());
    let (Layout { size, align }, stride) = (element.layout?, u64::from(stride));
    let padded = Some(Layout { size: stride, align }).filter(|_| stride > size && stride % align == 0);
    let value = Field { name: "value".into(), ty: element.clone(), offset: Some(0) };
    match &element.shape {
        _ if stride == size => Some(element),
        Shape::Record(_) => Some(element.reshaped(Some(padded?), element.shape.clone())),
        _ => Some(record(format!("padded {}", element.name), Some(padded?), vec![value])),
    }
}

/// A block that is nothing but a run-time array is a buffer of that array's elements.
pub fn content(block: Arc<Type>) -> Arc<Type> {
    if let Shape::Record(record) = &block.shape
        && let [Field { ty, offset: Some(0), .. }] = &record.fields[..]
        && let Shape::Array(element, Some(0)) = &ty.shape
    {
        return element.clone();
    }
    block
}

/// As OpenCL C calls it.
pub fn scalar_name(scalar: Scalar) -> &'static str {
    const SCALARS: [Scalar; 13] = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, Bf16, F32, F64];
    const NAMES: &str = "bool char uchar short ushort int uint long ulong half bfloat16 float double";
    NAMES.split(' ').zip(SCALARS).find(|(_, named)| *named == scalar).map_or("", |(name, _)| name)
}

pub fn scalar_type(scalar: Scalar) -> Arc<Type> {
    Type::scalar(scalar_name(scalar), scalar)
}

/// In a shader a vector has no padding of its own, since a scalar may follow three lanes at once.
pub fn vector(scalar: Scalar, lanes: u8) -> Arc<Type> {
    let prefix = match scalar {
        F32 => "",
        F64 => "d",
        I32 => "i",
        U32 => "u",
        other => other.word(),
    };
    let layout = Layout { size: scalar.size() * u64::from(lanes), align: scalar.size() };
    Type::new(format!("{prefix}vec{lanes}"), Some(layout), Shape::Vector(scalar, lanes))
}

/// As OpenCL C would call it.
pub fn image_name(dimension: &str, is_array: bool, is_depth: bool) -> String {
    format!("image{dimension}{}{}_t", if is_array { "_array" } else { "" }, if is_depth { "_depth" } else { "" })
}
