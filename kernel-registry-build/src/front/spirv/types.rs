//! SPIR-V types as the model's. A kernel's are laid out as in OpenCL C, and a shader's by the module's own decorations.

use std::sync::Arc;

use kernel_registry::Scalar::{self, *};

use super::binary::Instruction;
use super::index::Index;
use super::numbers::{decoration, op, storage};
use crate::base::Map;
use crate::front::shader::{self, end_of, scalar_name, scalar_type, strided};
use crate::ir::{Field, Layout, Shape, Type};

pub struct Types<'a> {
    index: &'a Index<'a>,
    /// By id and rules, and by the number of references that lead to it.
    known: Map<(u32, Rules, usize), Arc<Type>>,
    /// The blocks that those references point to.
    open: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rules {
    OpenCl,
    /// With the matrix stride of the member that is being read, and whether its matrices are stored by rows.
    Explicit(Option<u32>, bool),
}

pub const EXPLICIT: Rules = Rules::Explicit(None, false);

impl<'a> Types<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        Self { index, known: Map::default(), open: Vec::new() }
    }

    pub fn get(&mut self, id: u32, rules: Rules) -> Arc<Type> {
        let key = (id, rules, self.open.len());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let ty = self.index.types.get(&id).and_then(|declaration| self.convert(declaration, rules));
        self.known.entry(key).or_insert(ty.unwrap_or_else(|| Type::unknown(format!("%{id}")))).clone()
    }

    fn convert(&mut self, declaration: &Instruction<'_>, rules: Rules) -> Option<Arc<Type>> {
        let (index, operands) = (self.index, declaration.operands);

        Some(match declaration.opcode {
            op::TYPE_VOID => Type::sizeless("void", Shape::Void),
            op::TYPE_BOOL | op::TYPE_INT | op::TYPE_FLOAT => scalar_type(scalar(declaration)?),
            op::TYPE_VECTOR => vector(scalar(index.types.get(&operands[1])?)?, operands[2], rules)?,
            op::TYPE_MATRIX => self.matrix(declaration, rules)?,
            op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY => {
                let mut element = self.get(operands[1], rules);
                if rules != Rules::OpenCl {
                    element = strided(element, index.decoration(operands[0], decoration::ARRAY_STRIDE)?)?;
                }
                // Like a flexible array member, one that is sized at run time adds nothing to its struct.
                let length = if declaration.opcode == op::TYPE_ARRAY { index.length(declaration) } else { Some(0) };
                Type::array(element, length, "")
            }
            op::TYPE_STRUCT => self.structure(operands[0], &operands[1..], rules),
            op::TYPE_POINTER if operands[1] == storage::PHYSICAL_STORAGE_BUFFER => self.reference(operands[2]),
            // What a member points to is left out, since it may be the struct itself.
            op::TYPE_POINTER => Type::void_pointer(index.pointer_size),
            op::TYPE_IMAGE | op::TYPE_SAMPLED_IMAGE => {
                let image = index.types.get(&operands[1]).filter(|it| it.opcode == op::TYPE_IMAGE);
                Type::sizeless(image_name(image.unwrap_or(declaration)), Shape::Image)
            }
            op::TYPE_SAMPLER => Type::sizeless("sampler_t", Shape::Sampler),
            _ if index.name(operands[0]).is_empty() => Type::sizeless("opaque", Shape::Opaque),
            _ => Type::sizeless(index.name(operands[0]), Shape::Opaque),
        })
    }

    /// A buffer reference. A block that it leads back to is only named, as an incomplete struct is in C.
    fn reference(&mut self, block: u32) -> Arc<Type> {
        const LONGEST_CHAIN: usize = 8;
        let (name, size) = (self.index.name(block), self.index.pointer_size);
        let pointee = if self.open.contains(&block) || self.open.len() >= LONGEST_CHAIN {
            Type::sizeless(if name.is_empty() { shader::UNNAMED } else { name }, Shape::Opaque)
        } else {
            self.open.push(block);
            let pointee = shader::content(self.get(block, EXPLICIT));
            self.open.pop();
            pointee
        };
        // A pointee that is beyond the limits must not cost the pointer its size.
        Some(Type::pointer(pointee, size)).filter(|it| it.layout.is_some()).unwrap_or_else(|| Type::void_pointer(size))
    }

    /// An array of its columns, or of its rows if it is stored by rows.
    fn matrix(&mut self, declaration: &Instruction<'_>, rules: Rules) -> Option<Arc<Type>> {
        let Rules::Explicit(Some(stride), by_rows) = rules else { return None };
        let Shape::Vector(scalar, rows) = self.get(declaration.operands[1], rules).shape else { return None };
        let (rows, columns) = (u32::from(rows), declaration.operands[2]);
        let (lanes, count) = if by_rows { (columns, rows) } else { (rows, columns) };
        Some(Type::array(strided(vector(scalar, lanes, rules)?, stride)?, Some(count.into()), ""))
    }

    fn structure(&mut self, id: u32, members: &[u32], rules: Rules) -> Arc<Type> {
        let index = self.index;
        let is_packed = index.decoration(id, decoration::C_PACKED).is_some();
        let (mut fields, mut end, mut align) = (Vec::new(), Some(0), 1);
        for (member, &ty) in (0..).zip(members) {
            let decorated = |wanted| index.member_decoration(id, member, wanted);
            let explicit =
                Rules::Explicit(decorated(decoration::MATRIX_STRIDE), decorated(decoration::ROW_MAJOR).is_some());
            let ty = self.get(ty, if rules == Rules::OpenCl { rules } else { explicit });
            let own_align = ty.layout.filter(|_| !is_packed).map_or(1, |layout| layout.align);
            let offset = match rules {
                Rules::OpenCl => end.map(|end: u64| end.next_multiple_of(own_align)),
                Rules::Explicit(..) => decorated(decoration::OFFSET).map(u64::from),
            };
            let name = index.member_name(id, member);
            let field = Field { name: if name.is_empty() { format!("m{member}") } else { name.into() }, ty, offset };
            end = end.zip(end_of(&field)).map(|(end, own)| end.max(own)).filter(|&end| end < Layout::LARGEST);
            align = align.max(own_align);
            fields.push(field);
        }
        let name = index.name(id).trim_start_matches("struct.").trim_start_matches("union.");
        shader::structure(name.to_owned(), fields, end, align)
    }
}

/// A float with an encoding is none of IEEE's.
pub fn scalar(declaration: &Instruction<'_>) -> Option<Scalar> {
    Some(match (declaration.opcode, &declaration.operands[1..]) {
        (op::TYPE_BOOL, _) => Bool,
        (op::TYPE_INT, [bits @ (8 | 16 | 32 | 64), signed]) => {
            [[U8, U16, U32, U64], [I8, I16, I32, I64]][usize::from(*signed != 0)][bits.ilog2() as usize - 3]
        }
        (op::TYPE_FLOAT, [16]) => F16,
        (op::TYPE_FLOAT, [16, 0]) => Bf16,
        (op::TYPE_FLOAT, [32]) => F32,
        (op::TYPE_FLOAT, [64]) => F64,
        _ => return None,
    })
}

fn vector(scalar: Scalar, lanes: u32, rules: Rules) -> Option<Arc<Type>> {
    let lanes = u8::try_from(lanes).ok().filter(|lanes| (2..=16).contains(lanes))?;
    if rules != Rules::OpenCl {
        return Some(shader::vector(scalar, lanes));
    }
    let layout = Layout::natural(scalar.size() * u64::from(lanes.next_power_of_two()));
    Some(Type::new(format!("{}{lanes}", scalar_name(scalar)), layout, Shape::Vector(scalar, lanes)))
}

/// A kernel's integers have no sign. This is the type if its source is known to have had one.
pub fn signed(ty: &Arc<Type>) -> Arc<Type> {
    let pairs = [(U8, I8), (U16, I16), (U32, I32), (U64, I64)];
    let signed = |scalar| pairs.iter().find(|pair| pair.0 == scalar).map_or(scalar, |pair| pair.1);
    match ty.shape {
        Shape::Scalar(scalar) => scalar_type(signed(scalar)),
        Shape::Vector(scalar, lanes) => vector(signed(scalar), lanes.into(), Rules::OpenCl).unwrap_or(ty.clone()),
        _ => ty.clone(),
    }
}

fn image_name(image: &Instruction<'_>) -> String {
    let Some(&[dimension, depth, arrayed]) = image.operands.get(2..5) else { return "image".into() };
    let dimension =
        ["1d", "2d", "3d", "_cube", "_rect", "1d_buffer", "_subpass"].get(dimension as usize).unwrap_or(&"");
    shader::image_name(dimension, arrayed == 1, depth == 1)
}
