//! Rust structs with the device's layout, byte for byte, and the assertions that prove it.
//!
//! Padding is explicit and nothing is `repr(packed)`: a member that is not aligned is wrapped instead. So each type is
//! plain data, and may hold any other.

use kernel_registry::Scalar;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::types::{self, Definition, Types};
use crate::emit::rust::names::{self, Case};
use crate::emit::rust::{Code, docs};
use crate::model::{Bindings, Enumerator, Layout, Record, Shape};

/// A field of a Rust struct.
struct Member {
    name: String,
    ty: TokenStream,
    offset: u64,
    layout: Layout,
}

pub fn write_all(types: &Types<'_>, bindings: &Bindings, code: &mut Code) {
    for (rust, ty) in &types.mapped {
        let (Ok(rust), Some(layout)) = (rust.parse::<TokenStream>(), ty.layout) else { continue };
        let (size, message) = (
            Literal::u64_unsuffixed(layout.size),
            format!(
                "`{}` has {} bytes on the device, and the Rust type that it is mapped to does not",
                ty.name, layout.size
            ),
        );
        code.item(quote!(
            const _: () = assert!(::core::mem::size_of::<#rust>() == #size, "{}", #message);
        ));
        code.item(quote!(::kernel_registry::__any_bytes!(#rust);));
    }
    for definition in &types.definitions {
        let fields = match &definition.ty.shape {
            Shape::Record(record) if record.is_union => union(definition, record, types, code),
            Shape::Record(record) => structure(definition, &record_members(record, types), code),
            Shape::Vector(scalar, lanes) => vector(definition, *scalar, *lanes, types, code),
            Shape::Enum(Some(scalar), enumerators) => enumeration(definition, *scalar, enumerators, code),
            _ => structure(definition, &[bytes(definition)], code),
        };
        let (name, size, align) = (
            &definition.ident,
            Literal::u64_unsuffixed(definition.layout.size),
            Literal::u64_unsuffixed(definition.layout.align),
        );
        let message =
            format!("`{}` does not have the size and alignment that it has on the device", definition.ty.name);
        code.item(quote! {
            const _: () = assert!(::core::mem::size_of::<#name>() == #size && ::core::mem::align_of::<#name>() == #align, "{}", #message);
        });
        code.item(quote!(::kernel_registry::__zero_default!(#name);));
        if bindings.cuda {
            code.item(quote!(::kernel_registry::__device_repr!(#name);));
        }
        if bindings.pod {
            code.item(quote!(::kernel_registry::__pod!(#name: #(#fields),*);));
        }
    }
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
            _ => members.extend(types.rust(&field.ty, &TokenStream::new()).map(|ty| Member {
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
    let (layout, size) = (Layout { align: 1, ..definition.layout }, Literal::u64_unsuffixed(definition.layout.size));
    Member { name: "bytes".into(), ty: quote!([u8; #size]), offset: 0, layout }
}

/// Gives the types of all fields, padding included.
fn structure(definition: &Definition, members: &[Member], code: &mut Code) -> Vec<TokenStream> {
    let Definition { ident: name, layout, .. } = definition;
    let idents = names::allocate(Case::Field, &[], members.iter().map(|member| &*member.name));
    // A parameter cannot have the name of a tuple struct, which each enum is.
    let parameters = names::allocate(Case::Snake, &[], members.iter().map(|member| &*member.name));
    let (mut fields, mut field_types, mut values, mut end) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (member, names) in members.iter().zip(idents.iter().zip(&parameters)).map(Some).chain([None]).map(Option::unzip)
    {
        let offset = member.map_or(layout.size, |member| member.offset);
        if offset > end {
            let (padding, size) = (names::ident(&format!("__padding{end}")), Literal::u64_unsuffixed(offset - end));
            field_types.push(quote!(::kernel_registry::data::Padding<#size>));
            fields.push(quote!(#[doc(hidden)] pub #padding: ::kernel_registry::data::Padding<#size>));
            values.push(quote!(#padding: ::kernel_registry::data::Padding::ZERO));
        }
        let (Some(member), Some((ident, parameter))) = (member, names) else { break };
        let (ty, is_aligned) = (&member.ty, offset % member.layout.align == 0 && member.layout.align <= layout.align);
        let (ty, value) = match is_aligned {
            true if ident == parameter => (ty.clone(), quote!(#ident)),
            true => (ty.clone(), quote!(#ident: #parameter)),
            false => (
                quote!(::kernel_registry::data::Unaligned<#ty>),
                quote!(#ident: ::kernel_registry::data::Unaligned::new(#parameter)),
            ),
        };
        let doc = format!("At offset {offset}.");
        fields.push(quote!(#[doc = #doc] pub #ident: #ty));
        field_types.push(ty);
        values.push(value);
        end = offset + member.layout.size;
    }
    let (doc, align) = (doc(definition), Literal::u64_unsuffixed(layout.align));
    code.item(quote!(#[doc = #doc] #[derive(Clone, Copy, Debug, PartialEq)] #[repr(C, align(#align))] pub struct #name { #(#fields),* }));
    if !matches!(&definition.ty.shape, Shape::Record(record) if record.is_union) {
        let types = members.iter().map(|member| &member.ty);
        code.item(quote! {
            impl #name {
                #[doc = "A value with these members, and zeros between them."]
                pub const fn new(#(#parameters: #types),*) -> Self { Self { #(#values),* } }
            }
        });
    }
    for (member, ident) in members.iter().zip(&idents) {
        let offset = Literal::u64_unsuffixed(member.offset);
        let message =
            format!("`{}` in `{}` is not at the offset that it has on the device", member.name, definition.ty.name);
        code.item(quote!(
            const _: () = assert!(::core::mem::offset_of!(#name, #ident) == #offset, "{}", #message);
        ));
    }
    field_types
}

fn union(definition: &Definition, record: &Record, types: &Types<'_>, code: &mut Code) -> Vec<TokenStream> {
    let fields = structure(definition, &[bytes(definition)], code);
    let members = record_members(record, types);
    let wanted: Vec<_> =
        members.iter().flat_map(|member| ["", "set_", "from_"].map(|verb| [verb, &member.name].concat())).collect();
    let idents = names::allocate(Case::Field, &[], wanted.iter().map(String::as_str));
    let methods = members
        .iter()
        .zip(idents.chunks(3))
        .map(|(Member { ty, .. }, names)| quote!(::kernel_registry::__union_member!(#(#names),*: #ty);));
    let name = &definition.ident;
    code.item(quote!(impl #name { #(#methods)* }));
    fields
}

fn vector(definition: &Definition, scalar: Scalar, lanes: u8, types: &Types<'_>, code: &mut Code) -> Vec<TokenStream> {
    let (ty, size) = (types.lane(scalar), scalar.size());
    if types.mapped_lane(scalar).is_some() {
        code.item(quote!(::kernel_registry::__any_bytes!(#ty);));
    }
    let lane_name =
        |lane: u8| if lanes <= 4 { ["x", "y", "z", "w"][usize::from(lane)].to_owned() } else { format!("s{lane:x}") };
    let member = |lane| Member {
        name: lane_name(lane),
        ty: ty.clone(),
        offset: u64::from(lane) * size,
        layout: Layout { size, align: size },
    };
    let fields = structure(definition, &(0..lanes).map(member).collect::<Vec<_>>(), code);
    let (name, count) = (&definition.ident, Literal::u8_unsuffixed(lanes));
    let idents: Vec<_> = (0..lanes).map(|lane| names::ident(&lane_name(lane))).collect();
    code.item(quote! {
        impl ::core::convert::From<[#ty; #count]> for #name { fn from([#(#idents),*]: [#ty; #count]) -> Self { Self::new(#(#idents),*) } }
    });
    code.item(quote! {
        impl ::core::convert::From<#name> for [#ty; #count] { fn from(vector: #name) -> Self { [#(vector.#idents),*] } }
    });
    fields
}

/// A number with named values, since a C enum may hold any other value too.
fn enumeration(
    definition: &Definition,
    scalar: Scalar,
    enumerators: &[Enumerator],
    code: &mut Code,
) -> Vec<TokenStream> {
    let (name, doc, ty) = (&definition.ident, doc(definition), types::scalar(scalar));
    code.item(quote!(#[doc = #doc] #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] #[repr(transparent)] pub struct #name(pub #ty);));
    let is_signed = matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 | Scalar::I128);
    let spare = 128 - 8 * scalar.size() as u32;
    let wrap =
        |value: i128| if is_signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 };
    let idents = names::allocate(Case::Upper, &[], enumerators.iter().map(|item| &*item.name));
    let constants = enumerators.iter().zip(idents).filter_map(|(item, ident)| {
        let (doc, value) = (docs::escape(&item.name), Literal::i128_unsuffixed(wrap(item.value?)));
        Some(quote!(#[doc = #doc] pub const #ident: Self = Self(#value);))
    });
    code.item(quote!(impl #name { #(#constants)* }));
    vec![ty]
}
