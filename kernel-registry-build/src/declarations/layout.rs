//! Where the members of a struct lie, by the System V and Itanium C++ ABIs, which clang and nvcc follow.
//!
//! For a Windows host nvcc follows Microsoft's ABI. The two agree on plain structs; wherever they may not, or wherever
//! GCC and clang disagree, the layout is unknown.

use std::sync::Arc;

use super::attributes::Attributes;
use super::ty::Ty;
use crate::model::{Field, Layout, Record, Shape, Type};
use crate::target::Target;
use crate::{hash, limits};

/// A struct or union as it is written.
pub struct Definition {
    is_union: bool,
    pub attributes: Attributes,
    /// From `#pragma pack`.
    pub pack: Option<u64>,
    pub bases: Vec<Arc<Type>>,
    pub members: Vec<Member>,
    /// As far as its own declarations tell. See [`Record::is_pod`].
    pub is_pod: Option<bool>,
}

pub struct Member {
    pub name: String,
    pub ty: Ty,
    pub attributes: Attributes,
    /// Of a bit-field.
    pub width: Option<u64>,
}

/// A layout under way.
struct Placer<'a> {
    definition: &'a Definition,
    target: Target,
    /// In bits: where the next member may begin, and the least size of the whole.
    next: u64,
    size: u64,
    align: u64,
    empty_classes: Vec<u64>,
}

impl Definition {
    pub fn new(is_union: bool) -> Self {
        let (attributes, bases, members) = Default::default();
        Self { is_union, attributes, pack: None, bases, members, is_pod: Some(true) }
    }

    pub fn lay_out(self, name: String, target: Target) -> Arc<Type> {
        let mut placer = Placer { definition: &self, target, next: 0, size: 0, align: 1, empty_classes: Vec::new() };
        let offsets = placer.place_all().filter(|_| !self.attributes.is_unknown);
        let align = placer.align.max(self.attributes.align.unwrap_or(1));
        // An empty class has one byte in C++, and none in C.
        let is_empty = placer.next == 0 && self.members.is_empty();
        let size = placer.size.div_ceil(8).max(u64::from(is_empty && target.is_cuda())).next_multiple_of(align);
        let layout = offsets.as_ref().map(|_| Layout { size, align }).filter(|_| size > 0 || !target.is_cuda());

        let member_types = self.members.iter().map(|member| member.ty.ty.innermost());
        let is_pod = member_types.map(is_pod).fold(self.is_pod, both);
        let used = placer.next.div_ceil(8);
        let data_size = match is_pod {
            _ if is_empty => Some(0),
            _ if used == size || target.windows => Some(size),
            Some(is_pod) => Some(if is_pod { size } else { used }),
            None => None,
        };

        let bases = self.bases.iter().map(|base| (String::new(), base.clone(), is_empty_class(base)));
        let members =
            self.members.iter().map(|member| (member.name.clone(), member.ty.ty.clone(), member.width.is_some()));
        let mut fields = Vec::new();
        for (index, (name, ty, is_hidden)) in bases.chain(members).enumerate() {
            let offset = offsets.as_ref().filter(|_| layout.is_some()).map(|offsets| offsets[index]);
            fields.extend((!is_hidden).then_some(Field { name, ty, offset }));
        }
        let mut empty_classes = placer.empty_classes;
        empty_classes.extend((is_empty && target.is_cuda()).then(|| hash::mix_str(0, &name)));
        let record = Record { is_union: self.is_union, fields, data_size, is_pod, empty_classes };
        Type::new(name, layout, Shape::Record(record))
    }
}

impl Placer<'_> {
    /// The offset of each base and then of each member.
    fn place_all(&mut self) -> Option<Vec<u64>> {
        let definition = self.definition;
        let mut offsets = definition.bases.iter().map(|base| self.place_base(base)).collect::<Option<Vec<_>>>()?;
        for member in &definition.members {
            let layout =
                member.ty.layout().filter(|_| !member.attributes.is_unknown && member.attributes.vector.is_none())?;
            offsets.push(match member.width {
                Some(width) => self.place_bit_field(member, layout, width)?,
                None => self.place_member(member, layout)?,
            });
        }
        Some(offsets)
    }

    fn place_base(&mut self, base: &Type) -> Option<u64> {
        let (layout, Shape::Record(record)) = (base.layout?, &base.shape) else { return None };
        let is_irregular = self.definition.attributes.is_packed || self.definition.pack.is_some();
        let is_empty = is_empty_class(base);
        if is_irregular || (is_empty && (self.target.windows && self.definition.bases.len() > 1)) {
            return None;
        }
        self.align = self.align.max(layout.align);
        if is_empty {
            self.claim_start(base, 0)?;
            self.size = self.size.max(layout.size * 8);
            return Some(0);
        }
        let offset = self.next.div_ceil(8).next_multiple_of(layout.align);
        self.claim_start(base, offset)?;
        self.occupy(offset * 8, record.data_size? * 8)?;
        Some(offset)
    }

    fn place_member(&mut self, member: &Member, layout: Layout) -> Option<u64> {
        let is_packed = self.definition.attributes.is_packed || member.attributes.is_packed;
        let inner = member.ty.ty.innermost();
        // GCC does not pack a member that is no POD, and the toolkit's half types are none.
        let may_resist_packing = self.target.is_cuda() && layout.align > 1 && is_pod(inner) != Some(true);
        let asked = member.attributes.align.unwrap_or(1);
        let align = if is_packed { asked } else { layout.align.max(asked) };
        let capped = self.definition.pack.map_or(align, |pack| align.min(pack));
        // Microsoft's `pack` leaves an explicit alignment alone.
        let may_resist_cap =
            self.target.windows && (asked > 1 || member.ty.align.is_some() || !matches!(inner.shape, Shape::Scalar(_)));
        if (is_packed && may_resist_packing) || (capped < align && may_resist_cap) {
            return None;
        }
        self.align = self.align.max(capped);
        let offset = if self.definition.is_union { 0 } else { self.next.div_ceil(8).next_multiple_of(capped) };
        self.claim_start(inner, offset)?;
        self.occupy(offset * 8, layout.size * 8)?;
        Some(offset)
    }

    /// A bit-field follows the one before it, unless it would cross a boundary of its own type.
    fn place_bit_field(&mut self, member: &Member, layout: Layout, width: u64) -> Option<u64> {
        let unit = layout.size * 8;
        let is_packed = self.definition.attributes.is_packed || member.attributes.is_packed;
        let is_irregular = is_packed || self.definition.pack.is_some() || member.attributes.align.is_some();
        // Whether an unnamed bit-field counts toward the alignment depends on the host's processor.
        let is_portable = !member.name.is_empty() || !self.target.is_cuda() || self.target.arch == Some("x86_64");
        if is_irregular || !is_portable || self.target.windows || width > unit || layout.size != layout.align {
            return None;
        }
        let mut start = if self.definition.is_union { 0 } else { self.next };
        if width == 0 || start % unit + width > unit {
            start = start.next_multiple_of(unit);
        }
        if !member.name.is_empty() {
            self.align = self.align.max(layout.align);
        }
        self.occupy(start, width)?;
        Some(start / 8)
    }

    fn occupy(&mut self, start: u64, bits: u64) -> Option<()> {
        self.next = self.next.max(start + bits);
        self.size = self.size.max(self.next);
        (self.size < Layout::LARGEST * 8).then_some(())
    }

    /// Notes the empty classes that an object brings to offset 0. Two of one type cannot share an address, and how far
    /// one of them then moves is not worked out.
    fn claim_start(&mut self, ty: &Type, offset: u64) -> Option<()> {
        if let (0, Shape::Record(record)) = (offset, &ty.shape) {
            let collides = record.empty_classes.iter().any(|class| self.empty_classes.contains(class));
            if (collides && !self.definition.is_union) || self.empty_classes.len() > limits::NESTING {
                return None;
            }
            self.empty_classes.extend(&record.empty_classes);
        }
        Some(())
    }
}

fn is_empty_class(ty: &Type) -> bool {
    matches!(&ty.shape, Shape::Record(Record { data_size: Some(0), .. }))
}

fn is_pod(ty: &Type) -> Option<bool> {
    use kernel_registry::Scalar::{Bf16, F16};
    match &ty.shape {
        Shape::Record(record) => record.is_pod,
        Shape::Scalar(F16 | Bf16) | Shape::Vector(F16 | Bf16, _) | Shape::Opaque => None,
        // It has a constructor.
        Shape::Vector(..) if ty.name == "dim3" => Some(false),
        _ => Some(true),
    }
}

/// "And", where either may be unknown.
fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}
