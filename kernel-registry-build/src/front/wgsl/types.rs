//! naga's types as the model's, with its offsets, strides and spans.

use std::sync::Arc;

use kernel_registry::Scalar::{self, *};
use naga::common::wgsl::TypeContext;
use naga::proc::Alignment;
use naga::{ArraySize, Handle, ImageDimension, ScalarKind, StructMember, TypeInner};

use crate::front::shader::{self, scalar_type, strided};
use crate::ir::{Field, Shape, Type};

pub struct Types<'a> {
    pub module: &'a naga::Module,
    /// By handle.
    converted: Vec<Arc<Type>>,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a naga::Module) -> Self {
        let mut types = Self { module, converted: Vec::new() };
        // In a valid module each comes after its parts.
        for (handle, ty) in module.types.iter() {
            let converted = types.convert(ty).unwrap_or_else(|| Type::unknown(types.spelling(handle)));
            types.converted.push(converted);
        }
        types
    }

    pub fn get(&self, handle: Handle<naga::Type>) -> Arc<Type> {
        self.converted[handle.index()].clone()
    }

    /// As WGSL writes it.
    pub fn spelling(&self, handle: Handle<naga::Type>) -> String {
        self.module.to_ctx().type_to_string(handle)
    }

    fn convert(&self, ty: &naga::Type) -> Option<Arc<Type>> {
        Some(match ty.inner {
            TypeInner::Scalar(own) | TypeInner::Atomic(own) => scalar_type(scalar(own)?),
            TypeInner::Vector { size, scalar: lane } => shader::vector(scalar(lane)?, size as u8),
            TypeInner::Matrix { columns, rows, scalar: lane } => {
                let stride = Alignment::from(rows) * u32::from(lane.width);
                Type::array(strided(shader::vector(scalar(lane)?, rows as u8), stride)?, Some(columns as u64), "")
            }
            TypeInner::Array { base, size, stride } => {
                let length = match size {
                    ArraySize::Constant(length) => Some(length.get().into()),
                    ArraySize::Dynamic => Some(0),
                    ArraySize::Pending(_) => None,
                };
                Type::array(strided(self.get(base), stride)?, length, "")
            }
            TypeInner::Struct { ref members, span } => self.structure(ty.name.clone()?, members, span),
            TypeInner::Image { dim, arrayed, class } => {
                let dimension = match dim {
                    ImageDimension::D1 => "1d",
                    ImageDimension::D2 => "2d",
                    ImageDimension::D3 => "3d",
                    ImageDimension::Cube => "_cube",
                };
                Type::sizeless(shader::image_name(dimension, arrayed, class.is_depth()), Shape::Image)
            }
            TypeInner::Sampler { .. } => Type::sizeless("sampler_t", Shape::Sampler),
            _ => Type::sizeless("opaque", Shape::Opaque),
        })
    }

    fn structure(&self, name: String, members: &[StructMember], span: u32) -> Arc<Type> {
        let field = |member: &StructMember| Field {
            name: member.name.clone().unwrap_or_default(),
            ty: self.get(member.ty),
            offset: Some(member.offset.into()),
        };
        let fields = Vec::from_iter(members.iter().map(field));
        // naga's span counts one element of a run-time array.
        let tail = fields.last().filter(|last| matches!(last.ty.shape, Shape::Array(_, Some(0))));
        let end = tail.map_or(Some(span.into()), |tail| tail.offset);
        let align = fields.iter().try_fold(1, |align, field| Some(field.ty.layout?.align.max(align)));
        shader::structure(name, fields, align.and(end), align.unwrap_or(1))
    }
}

pub fn scalar(naga::Scalar { kind, width }: naga::Scalar) -> Option<Scalar> {
    Some(match (kind, width) {
        (ScalarKind::Bool, _) => Bool,
        (ScalarKind::Sint, 2) => I16,
        (ScalarKind::Sint, 4) => I32,
        (ScalarKind::Sint, 8) => I64,
        (ScalarKind::Uint, 2) => U16,
        (ScalarKind::Uint, 4) => U32,
        (ScalarKind::Uint, 8) => U64,
        (ScalarKind::Float, 2) => F16,
        (ScalarKind::Float, 4) => F32,
        (ScalarKind::Float, 8) => F64,
        _ => return None,
    })
}
