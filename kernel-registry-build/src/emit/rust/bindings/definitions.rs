//! Rust structs with the device's layout, byte for byte, and the assertions that prove it.
//!
//! Padding is explicit and nothing is `repr(packed)`: a member that is not aligned is wrapped instead. So each type is
//! plain data, and may hold any other.

use std::fmt;

use kernel_registry::Scalar;

use super::types::{self, Definition, Types};
use crate::emit::rust::names::{self, Case};
use crate::emit::rust::{List, docs, put};
use crate::model::{Bindings, Enumerator, Layout, Record, Shape};

/// A field of a Rust struct.
struct Member {
    name: String,
    ty: String,
    offset: u64,
    layout: Layout,
}

pub fn write_all(types: &Types<'_>, bindings: &Bindings, code: &mut String) {
    for (rust, ty) in &types.mapped {
        let size = ty.size().unwrap_or(0);
        let message =
            format!("`{}` has {size} bytes on the device, and the Rust type that it is mapped to does not", ty.name);
        assertion(format_args!("::core::mem::size_of::<{rust}>() == {size}"), &message, code);
        put!(code, "::kernel_registry::__private::any_bytes!({rust});\n");
    }
    for definition @ Definition { ident: name, layout: Layout { size, align }, ty, .. } in &types.definitions {
        let fields = match &ty.shape {
            Shape::Record(record) if record.is_union => union(definition, record, types, code),
            Shape::Record(record) => structure(definition, &record_members(record, types), code),
            Shape::Vector(scalar, lanes) => vector(definition, *scalar, *lanes, types, code),
            Shape::Enum(Some(scalar), enumerators) => enumeration(definition, *scalar, enumerators, code),
            _ => structure(definition, &[bytes(definition)], code),
        };
        assertion(
            format_args!("::core::mem::size_of::<{name}>() == {size} && ::core::mem::align_of::<{name}>() == {align}"),
            &format!("`{}` does not have the size and alignment that it has on the device", ty.name),
            code,
        );
        put!(code, "::kernel_registry::__private::zero_default!({name});\n");
        if bindings.cuda {
            put!(code, "::kernel_registry::__private::cudarc_0_19::device_repr!({name});\n");
        }
        if bindings.pod {
            put!(code, "::kernel_registry::__private::pod!({name}: {});\n", List("", &fields));
        }
    }
}

fn assertion(condition: fmt::Arguments<'_>, message: &str, code: &mut String) {
    put!(code, "const _: () = assert!({condition}, \"{{}}\", {message:?});\n");
}

fn doc(definition: &Definition) -> String {
    let Layout { size, align } = definition.layout;
    format!("The device's {}: {size} bytes, aligned to {align}.", docs::escape(&definition.ty.name))
}

fn record_members(record: &Record, types: &Types<'_>) -> Vec<Member> {
    let mut members = Vec::new();
    for (index, field) in record.fields.iter().enumerate() {
        let (Some(offset), Some(layout)) = (field.offset, field.ty.layout) else { continue };
        let next = record.fields.get(index + 1).and_then(|next| next.offset);
        match &field.ty.shape {
            // A derived class may have members in the tail padding of its base, which then cannot be one field.
            Shape::Record(base) if !record.is_union && next.is_some_and(|next| next < offset + layout.size) => {
                members.extend(
                    record_members(base, types)
                        .into_iter()
                        .map(|member| Member { offset: offset + member.offset, ..member }),
                );
            }
            _ => members.extend(types.rust(&field.ty, "").map(|ty| Member {
                name: types::field_name(field, index),
                ty,
                offset,
                layout,
            })),
        }
    }
    members
}

fn bytes(definition: &Definition) -> Member {
    let layout = Layout { align: 1, ..definition.layout };
    Member { name: "bytes".into(), ty: format!("[u8; {}]", layout.size), offset: 0, layout }
}

/// The fields of a struct so far.
#[derive(Default)]
struct Fields {
    declarations: String,
    types: Vec<String>,
    /// What `new` gives each.
    values: Vec<String>,
    end: u64,
}

impl Fields {
    fn add(&mut self, attribute: &str, name: &str, ty: String, value: &str) {
        put!(self.declarations, "    {attribute}\n    pub {name}: {ty},\n");
        self.types.push(ty);
        self.values.push(if name == value { name.to_owned() } else { format!("{name}: {value}") });
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.end {
            let (name, ty) = (format!("__padding{}", self.end), format!("{DATA}::Padding<{}>", offset - self.end));
            self.add("#[doc(hidden)]", &name, ty, &format!("{DATA}::Padding::ZERO"));
        }
    }
}

const DATA: &str = "::kernel_registry::data";

/// Gives the types of all fields, padding included.
fn structure(definition: &Definition, members: &[Member], code: &mut String) -> Vec<String> {
    let Definition { ident: name, layout: Layout { size, align }, ty, .. } = definition;
    let idents = names::allocate(Case::Field, &[], members.iter().map(|member| &*member.name));
    // A parameter cannot have the name of a tuple struct, which each enum is.
    let parameters = names::allocate(Case::Snake, &[], members.iter().map(|member| &*member.name));
    let (mut fields, mut signature, mut assertions) = (Fields::default(), Vec::new(), String::new());
    for (index, member @ Member { offset, layout, .. }) in members.iter().enumerate() {
        let (ident, mut field_type, mut value) = (&idents[index], member.ty.clone(), parameters[index].to_string());
        signature.push(format!("{value}: {field_type}"));
        if offset % layout.align != 0 || layout.align > *align {
            (field_type, value) =
                (format!("{DATA}::Unaligned<{field_type}>"), format!("{DATA}::Unaligned::new({value})"));
        }
        fields.pad_to(*offset);
        fields.add(&format!("/// At offset {offset}."), &ident.to_string(), field_type, &value);
        fields.end = offset + layout.size;
        let message = format!("`{}` in `{}` is not at the offset that it has on the device", member.name, ty.name);
        assertion(format_args!("::core::mem::offset_of!({name}, {ident}) == {offset}"), &message, &mut assertions);
    }
    fields.pad_to(*size);
    put!(
        code,
        "#[doc = {:?}]\n#[derive(Clone, Copy, Debug, PartialEq)]\n#[repr(C, align({align}))]\n",
        doc(definition)
    );
    put!(code, "pub struct {name} {{\n{}}}\n", fields.declarations);
    if !matches!(&ty.shape, Shape::Record(record) if record.is_union) {
        put!(
            code,
            "impl {name} {{
    /// A value with these members, and zeros between them.
    pub const fn new({}) -> Self {{
        Self {{ {} }}
    }}
}}
",
            List("", &signature),
            List("", &fields.values),
        );
    }
    *code += &assertions;
    fields.types
}

fn union(definition: &Definition, record: &Record, types: &Types<'_>, code: &mut String) -> Vec<String> {
    let (fields, members) = (structure(definition, &[bytes(definition)], code), record_members(record, types));
    let mut wanted = Vec::new();
    for Member { name, .. } in &members {
        wanted.extend([name.clone(), format!("set_{name}"), format!("from_{name}")]);
    }
    let idents = names::allocate(Case::Field, &[], wanted.iter().map(String::as_str));
    put!(code, "impl {} {{\n", definition.ident);
    for (member, methods) in members.iter().zip(idents.chunks(3)) {
        put!(code, "    ::kernel_registry::__private::union_member!({}: {});\n", List("", methods), member.ty);
    }
    *code += "}\n";
    fields
}

fn vector(definition: &Definition, scalar: Scalar, lanes: u8, types: &Types<'_>, code: &mut String) -> Vec<String> {
    let (name, ty, size) = (&definition.ident, types.lane(scalar), scalar.size());
    if types.mapped_lane(scalar).is_some() {
        put!(code, "::kernel_registry::__private::any_bytes!({ty});\n");
    }
    let member = |lane: u8| Member {
        name: if lanes <= 4 { ["x", "y", "z", "w"][usize::from(lane)].to_owned() } else { format!("s{lane:x}") },
        ty: ty.clone(),
        offset: u64::from(lane) * size,
        layout: Layout { size, align: size },
    };
    let members: Vec<_> = (0..lanes).map(member).collect();
    let (fields, names) =
        (structure(definition, &members, code), members.iter().map(|it| &it.name).collect::<Vec<_>>());
    put!(
        code,
        "impl ::core::convert::From<[{ty}; {lanes}]> for {name} {{
    fn from([{plain}]: [{ty}; {lanes}]) -> Self {{ Self::new({plain}) }}
}}
impl ::core::convert::From<{name}> for [{ty}; {lanes}] {{
    fn from(vector: {name}) -> Self {{ [{}] }}
}}
",
        List("vector.", &names),
        plain = List("", &names),
    );
    fields
}

/// A number with named values, since a C enum may hold any other value too.
fn enumeration(definition: &Definition, scalar: Scalar, enumerators: &[Enumerator], code: &mut String) -> Vec<String> {
    let (name, ty) = (&definition.ident, types::scalar(scalar));
    put!(
        code,
        "#[doc = {:?}]\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n#[repr(transparent)]\n",
        doc(definition)
    );
    put!(code, "pub struct {name}(pub {ty});\nimpl {name} {{\n");
    let is_signed = matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 | Scalar::I128);
    let spare = 128 - 8 * scalar.size() as u32;
    let idents = names::allocate(Case::Upper, &[], enumerators.iter().map(|item| &*item.name));
    for (item, ident) in enumerators.iter().zip(idents) {
        let Some(value) = item.value else { continue };
        let value = if is_signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 };
        put!(code, "    #[doc = {:?}]\n    pub const {ident}: Self = Self({value});\n", docs::escape(&item.name));
    }
    *code += "}\n";
    vec![ty]
}
