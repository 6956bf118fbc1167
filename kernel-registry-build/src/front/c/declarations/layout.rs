//! Where the members of a struct lie, by the System V and Itanium C++ ABIs, which clang and nvcc follow.
//!
//! For a Windows host nvcc follows Microsoft's ABI. The two agree on plain structs; wherever they may not, or wherever
//! nvcc and the host's compiler disagree, the layout is unknown.

use std::sync::Arc;

use kernel_registry::Scalar::{Bf16, F16};

use super::attributes::Attributes;
use super::ty::Ty;
use crate::base::limits;
use crate::front::c::Target;
use crate::ir::{Field, Layout, Record, Shape, Type};

/// The name of the field that points to a class's virtual functions.
const VTABLE: &str = "__vptr";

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
    /// Whether it declares a virtual function.
    pub is_dynamic: bool,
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
    empty_classes: Vec<Arc<str>>,
}

impl Definition {
    pub fn new(is_union: bool) -> Self {
        let (attributes, bases, members) = Default::default();
        Self { is_union, attributes, pack: None, bases, members, is_pod: Some(true), is_dynamic: false }
    }

    /// `head` gives the type its name.
    pub fn lay_out(mut self, head: &Type, target: Target) -> Arc<Type> {
        self.put_vtable_first(target);
        let mut placer = Placer { definition: &self, target, next: 0, size: 0, align: 1, empty_classes: Vec::new() };
        let offsets = placer.place_all();
        // For the device, nvcc lets a packed struct's alignment undercut that of its members.
        let may_be_lowered = target.dialect.has_host_code
            && self.attributes.is_packed
            && self.attributes.align.is_some_and(|align| align < placer.align);
        let offsets = offsets.filter(|_| !self.attributes.is_unknown && !may_be_lowered);
        let align = placer.align.max(self.attributes.align.unwrap_or(1));
        // An empty class has one byte in C++, and none in C.
        let is_empty = placer.next == 0 && self.members.iter().all(|member| member.width == Some(0));
        let size = placer.size.div_ceil(8).max(u64::from(is_empty && target.is_cpp())).next_multiple_of(align);
        let layout = offsets.as_ref().map(|_| Layout { size, align }).filter(|_| size > 0 || !target.is_cpp());

        let member_types = self.members.iter().map(|member| member.ty.ty.innermost());
        let is_pod = member_types.map(is_pod).fold(self.is_pod, both);
        let used = placer.size.div_ceil(8);
        let data_size = match is_pod {
            _ if is_empty => Some(0),
            _ if used == size || target.windows => Some(size),
            Some(is_pod) => Some(if is_pod { size } else { used }),
            None => None,
        };

        let base_name = |base: &Type| if matches!(base.shape, Shape::Pointer(_)) { VTABLE } else { "" }.to_owned();
        let bases = self.bases.iter().map(|base| (base_name(base), base.clone(), is_empty_class(base)));
        let members =
            self.members.iter().map(|member| (member.name.clone(), member.ty.ty.clone(), member.width.is_some()));
        let mut fields = Vec::new();
        for (index, (name, ty, is_hidden)) in bases.chain(members).enumerate() {
            let offset = offsets.as_ref().filter(|_| layout.is_some()).map(|offsets| offsets[index]);
            fields.extend((!is_hidden).then_some(Field { name, ty, offset }));
        }
        let mut empty_classes = placer.empty_classes;
        empty_classes.extend((is_empty && target.is_cpp()).then(|| head.name.as_str().into()));
        let record = Record { is_union: self.is_union, fields, data_size, is_pod, empty_classes };
        head.reshaped(layout, Shape::Record(record))
    }

    /// The first base that has a vtable pointer shares it and goes first. Without one, the class gets its own.
    fn put_vtable_first(&mut self, target: Target) {
        match self.bases.iter().position(|base| has_vtable(base)) {
            Some(primary) => self.bases[..=primary].rotate_right(1),
            None if self.is_dynamic => self.bases.insert(0, Type::void_pointer(target.pointer_size)),
            None => return,
        }
        self.attributes.is_unknown |= target.windows;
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
        let layout = base.layout?;
        let data_size = match &base.shape {
            Shape::Record(record) => record.data_size?,
            Shape::Pointer(_) => layout.size,
            Shape::Vector(..) if is_pod(base) == Some(true) => layout.size,
            _ => return None,
        };
        // nvcc packs a base for the device, and GCC does not for the host.
        if self.definition.attributes.is_packed && layout.align > 1 {
            return None;
        }
        let align = self.definition.pack.map_or(layout.align, |pack| layout.align.min(pack));
        let is_capped = align < layout.align;
        let is_empty = data_size == 0;
        if (is_capped && is_empty)
            || (self.target.windows && (is_capped || is_empty && self.definition.bases.len() > 1))
        {
            return None;
        }
        self.align = self.align.max(align);
        if is_empty {
            // How far it moves from another of its type is not worked out.
            if self.collides_at_start(base) {
                return None;
            }
            self.place_at_start(base)?;
            self.size = self.size.max(layout.size * 8);
            return Some(0);
        }
        let offset = self.free_offset(base, align)?;
        self.occupy(offset * 8, data_size * 8)?;
        Some(offset)
    }

    fn place_member(&mut self, member: &Member, layout: Layout) -> Option<u64> {
        let inner = member.ty.ty.innermost();
        let is_packed = self.is_packed(member, layout)?;
        let asked = member.attributes.align.unwrap_or(1);
        let align = if is_packed { asked } else { layout.align.max(asked) };
        let capped = self.definition.pack.map_or(align, |pack| align.min(pack));
        // `pack` yields to a member's own alignment in nvcc but not in GCC, and to a type's as well in MSVC.
        let may_resist_cap = (self.target.dialect.has_host_code && member.attributes.align.is_some())
            || (self.target.windows && (member.ty.align.is_some() || !matches!(inner.shape, Shape::Scalar(_))));
        if capped < align && may_resist_cap {
            return None;
        }
        self.align = self.align.max(capped);
        let offset = self.free_offset(inner, capped)?;
        self.occupy(offset * 8, layout.size * 8)?;
        Some(offset)
    }

    /// In C++ a struct's `packed` passes over members that are no POD. Compilers agree on that for the toolkit's half
    /// types and `dim3`, but not for every class.
    fn is_packed(&self, member: &Member, layout: Layout) -> Option<bool> {
        if member.attributes.is_packed || !self.definition.attributes.is_packed {
            return Some(member.attributes.is_packed);
        }
        let inner = member.ty.ty.innermost();
        if !self.target.is_cpp() || layout.align == 1 || is_pod(inner) == Some(true) {
            return Some(true);
        }
        let is_of_toolkit = matches!(inner.shape, Shape::Scalar(_) | Shape::Vector(..));
        (is_of_toolkit && !self.target.windows && self.definition.pack.is_none()).then_some(false)
    }

    /// A bit-field follows the one before it. Unless it is packed, it crosses no boundary of its own type.
    fn place_bit_field(&mut self, member: &Member, layout: Layout, width: u64) -> Option<u64> {
        let (unit, pack) = (layout.size * 8, self.definition.pack);
        let is_packed = self.definition.attributes.is_packed || member.attributes.is_packed;
        // nvcc and GCC differ on these.
        let is_irregular = (is_packed && (pack.is_some() || width == 0))
            || (pack.is_some() && member.name.is_empty())
            || member.attributes.align.is_some();
        // Whether an unnamed bit-field counts toward the alignment depends on the host's processor.
        let is_portable =
            !member.name.is_empty() || !self.target.dialect.has_host_code || self.target.arch == Some("x86_64");
        if is_irregular || !is_portable || self.target.windows || width > unit || layout.size != layout.align {
            return None;
        }
        let mut start = if self.definition.is_union { 0 } else { self.next };
        if width == 0 || (!is_packed && pack.is_none() && start % unit + width > unit) {
            start = start.next_multiple_of(unit);
        }
        if !member.name.is_empty() && !is_packed {
            self.align = self.align.max(pack.map_or(layout.align, |pack| layout.align.min(pack)));
        }
        self.occupy(start, width)?;
        Some(start / 8)
    }

    fn occupy(&mut self, start: u64, bits: u64) -> Option<()> {
        self.next = self.next.max(start + bits);
        self.size = self.size.max(self.next);
        (self.size < Layout::LARGEST * 8).then_some(())
    }

    /// Where the next object goes. Two empty classes of one type cannot share an address.
    fn free_offset(&mut self, ty: &Type, align: u64) -> Option<u64> {
        let offset = if self.definition.is_union { 0 } else { self.next.div_ceil(8).next_multiple_of(align) };
        if offset > 0 {
            return Some(offset);
        }
        if !self.definition.is_union && self.collides_at_start(ty) {
            let is_regular = !self.target.windows && Some(align) == ty.layout.map(|layout| layout.align);
            return is_regular.then_some(align);
        }
        self.place_at_start(ty)?;
        Some(0)
    }

    fn collides_at_start(&self, ty: &Type) -> bool {
        empty_classes(ty).iter().any(|class| self.empty_classes.contains(class))
    }

    fn place_at_start(&mut self, ty: &Type) -> Option<()> {
        let has_room = self.empty_classes.len() + empty_classes(ty).len() <= limits::NESTING;
        has_room.then(|| self.empty_classes.extend_from_slice(empty_classes(ty)))
    }
}

fn empty_classes(ty: &Type) -> &[Arc<str>] {
    if let Shape::Record(record) = &ty.shape { &record.empty_classes } else { &[] }
}

fn has_vtable(ty: &Type) -> bool {
    let Shape::Record(record) = &ty.shape else { return false };
    record.fields.first().is_some_and(|first| first.name == VTABLE || (first.name.is_empty() && has_vtable(&first.ty)))
}

fn is_empty_class(ty: &Type) -> bool {
    matches!(&ty.shape, Shape::Record(Record { data_size: Some(0), .. }))
}

fn is_pod(ty: &Type) -> Option<bool> {
    match &ty.shape {
        Shape::Record(record) => record.is_pod,
        Shape::Opaque => None,
        // These have constructors.
        Shape::Scalar(F16 | Bf16) | Shape::Vector(F16 | Bf16, _) => Some(false),
        Shape::Vector(..) if ty.name == "dim3" => Some(false),
        _ => Some(true),
    }
}

/// "And", where either may be unknown.
fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}
