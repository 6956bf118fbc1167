//! Rust structs with the device's layout, byte for byte, and the assertions that prove it.
//!
//! Padding is explicit and nothing is `repr(packed)`: a member that is not aligned is wrapped instead. So each type is
//! plain data, and may hold any other.

use kernel_registry::Scalar;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Runtime;
use super::types::{self, Definition, Types};
use crate::back::rust::{Case, Code, Expr, Ident, docs, names};
use crate::base::Map;
use crate::ir::{Enumerator, Layout, Record, Shape};

/// Padding included.
type FieldTypes = Vec<TokenStream>;

/// A field of a Rust struct.
struct Member {
    name: String,
    ty: TokenStream,
    offset: u64,
    layout: Layout,
}

pub fn write_all(types: &Types<'_>, runtimes: &[&dyn Runtime], code: &mut Code) {
    for ty in &types.mapped {
        let (rust, size) = (types.rust(ty), Expr(ty.size().unwrap_or(0)));
        let message = "bytes on the device, and the Rust type that it is mapped to does not";
        let message = format!("`{}` has {} {message}", ty.name, size.0);
        code.items(assertion(quote!(::core::mem::size_of::<#rust>() == #size), message));
        code.items(quote!(::kernel_registry::__private::any_bytes!(#rust);));
    }
    for (index, payloads) in types.aliases.iter().enumerate() {
        // Several types of the shader may be one to Rust.
        let all = payloads.iter().filter_map(|ty| types.rust(ty)).map(|rust| (rust.to_string(), rust));
        let (marker, all) = (types::aliases_ident(index), Map::from_iter(all).into_values());
        code.items(quote! {
            #[doc(hidden)] pub enum #marker {}
            #(impl ::kernel_registry::__private::Takes<#all> for #marker {})*
        });
    }
    for definition @ Definition { ident: name, layout, ty, .. } in &types.definitions {
        let fields = match &ty.shape {
            Shape::Record(record) if record.is_union => union(definition, record, types, code),
            Shape::Record(record) => structure(definition, &record_members(record, types), code),
            Shape::Vector(scalar, lanes) => vector(definition, *scalar, *lanes, types, code),
            Shape::Enum(Some(scalar), enumerators) => enumeration(definition, *scalar, enumerators, code),
            _ => structure(definition, &[bytes(definition)], code),
        };
        let (size, align) = (Expr(layout.size), Expr(layout.align));
        code.items(assertion(
            quote!(::core::mem::size_of::<#name>() == #size && ::core::mem::align_of::<#name>() == #align),
            format!("`{}` does not have the size and alignment that it has on the device", ty.name),
        ));
        code.items(quote!(::kernel_registry::__private::zero_default!(#name);));
        runtimes.iter().for_each(|runtime| code.items(runtime.type_items(name, ty)));
        if types.bindings.pod {
            code.items(quote!(::kernel_registry::__private::pod!(#name: #(#fields),*);));
        }
    }
}

fn assertion(condition: TokenStream, message: String) -> TokenStream {
    quote! { const _: () = assert!(#condition, "{}", #message); }
}

fn doc(definition: &Definition<'_>) -> String {
    let Layout { size, align } = definition.layout;
    format!("The device's {}: {size} bytes, aligned to {align}.", docs::escape(&definition.ty.name))
}

fn record_members(record: &Record, types: &Types<'_>) -> Vec<Member> {
    let mut members = Vec::new();
    for (index, field) in record.fields.iter().enumerate() {
        let (Some(offset), Some(layout)) = (field.offset, field.ty.layout) else { continue };
        let (name, next) = (types::field_name(field, index), record.fields.get(index + 1).and_then(|next| next.offset));
        match &field.ty.shape {
            // A derived class may have members in the tail padding of its base, which then cannot be one field.
            Shape::Record(base) if !record.is_union && next.is_some_and(|next| next < offset + layout.size) => {
                let inherited = record_members(base, types).into_iter();
                members.extend(inherited.map(|member| Member { offset: offset + member.offset, ..member }));
            }
            _ => members.extend(types.rust(&field.ty).map(|ty| Member { name, ty, offset, layout })),
        }
    }
    members
}

fn bytes(definition: &Definition<'_>) -> Member {
    let (layout, size) = (Layout { align: 1, ..definition.layout }, Expr(definition.layout.size));
    Member { name: "bytes".into(), ty: quote!([u8; #size]), offset: 0, layout }
}

/// The fields of a struct so far.
#[derive(Default)]
struct Fields {
    declarations: TokenStream,
    types: Vec<TokenStream>,
    /// What `new` gives each.
    values: Vec<TokenStream>,
    end: u64,
}

impl Fields {
    fn add(&mut self, attribute: TokenStream, name: &Ident, ty: TokenStream, value: TokenStream) {
        self.declarations.extend(quote!(#attribute pub #name: #ty,));
        self.types.push(ty);
        self.values.push(quote!(#name: #value));
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.end {
            let (name, size) = (Ident::numbered("__padding", self.end), Expr(offset - self.end));
            let padding = quote!(::kernel_registry::data::Padding);
            self.add(quote!(#[doc(hidden)]), &name, quote!(#padding<#size>), quote!(#padding::ZERO));
        }
    }
}

fn structure(definition: &Definition<'_>, members: &[Member], code: &mut Code) -> FieldTypes {
    let Definition { ident: name, layout: Layout { size, align }, ty, .. } = definition;
    let idents = names::allocate(Case::Field, &[], members.iter().map(|member| &*member.name));
    // A parameter cannot have the name of a tuple struct, which each enum is.
    let parameters = names::allocate(Case::Snake, &[], members.iter().map(|member| &*member.name));
    let (mut fields, mut assertions) = (Fields::default(), TokenStream::new());
    for (index, member @ Member { offset, layout, .. }) in members.iter().enumerate() {
        let (ident, mut field_type, mut value) =
            (&idents[index], member.ty.clone(), parameters[index].to_token_stream());
        if offset % layout.align != 0 || layout.align > *align {
            let unaligned = quote!(::kernel_registry::data::Unaligned);
            (field_type, value) = (quote!(#unaligned<#field_type>), quote!(#unaligned::new(#value)));
        }
        let (doc, expected) = (format!("At offset {offset}."), Expr(offset));
        fields.pad_to(*offset);
        fields.add(quote!(#[doc = #doc]), ident, field_type, value);
        fields.end = offset + layout.size;
        let message = format!("`{}` in `{}` is not at the offset that it has on the device", member.name, ty.name);
        assertions.extend(assertion(quote!(::core::mem::offset_of!(#name, #ident) == #expected), message));
    }
    fields.pad_to(*size);
    let (Fields { declarations, types, values, .. }, doc, align) = (fields, doc(definition), Expr(align));
    code.items(quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C, align(#align))]
        pub struct #name { #declarations }
    });
    if !matches!(&ty.shape, Shape::Record(record) if record.is_union) {
        let member_types = members.iter().map(|member| &member.ty);
        code.items(quote! {
            impl #name {
                /// A value with these members, and zeros between them.
                pub const fn new(#(#parameters: #member_types),*) -> Self { Self { #(#values),* } }
            }
        });
    }
    code.items(assertions);
    types
}

fn union(definition: &Definition<'_>, record: &Record, types: &Types<'_>, code: &mut Code) -> FieldTypes {
    let (fields, members) = (structure(definition, &[bytes(definition)], code), record_members(record, types));
    let methods = |Member { name, .. }: &Member| [name.clone(), format!("set_{name}"), format!("from_{name}")];
    let wanted: Vec<_> = members.iter().flat_map(methods).collect();
    let (name, idents) = (&definition.ident, names::allocate(Case::Field, &[], &wanted));
    let members = members.iter().zip(idents.chunks(3)).map(|(Member { ty, .. }, methods)| quote!(#(#methods),*: #ty));
    code.items(quote!(impl #name { #(::kernel_registry::__private::union_member!(#members);)* }));
    fields
}

fn vector(definition: &Definition<'_>, scalar: Scalar, lanes: u8, types: &Types<'_>, code: &mut Code) -> FieldTypes {
    let mapped =
        types.mapped_lane(scalar).inspect(|ty| code.items(quote!(::kernel_registry::__private::any_bytes!(#ty);)));
    let (name, ty, size) = (&definition.ident, mapped.unwrap_or_else(|| types::scalar(scalar)), scalar.size());
    let member = |lane: u8| Member {
        name: if lanes <= 4 { ["x", "y", "z", "w"][usize::from(lane)].to_owned() } else { format!("s{lane:x}") },
        ty: ty.clone(),
        offset: u64::from(lane) * size,
        layout: Layout { size, align: size },
    };
    let (members, lanes) = (Vec::from_iter((0..lanes).map(member)), Expr(lanes));
    let (fields, idents) =
        (structure(definition, &members, code), names::allocate(Case::Field, &[], members.iter().map(|it| &*it.name)));
    code.items(quote! {
        impl ::core::convert::From<[#ty; #lanes]> for #name {
            fn from([#(#idents),*]: [#ty; #lanes]) -> Self { Self::new(#(#idents),*) }
        }
        impl ::core::convert::From<#name> for [#ty; #lanes] {
            fn from(vector: #name) -> Self { [#(vector.#idents),*] }
        }
    });
    fields
}

/// A number with named values, since a C enum may hold any other value too.
fn enumeration(definition: &Definition<'_>, scalar: Scalar, enumerators: &[Enumerator], code: &mut Code) -> FieldTypes {
    let (name, ty, doc) = (&definition.ident, types::scalar(scalar), doc(definition));
    let is_signed = matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 | Scalar::I128);
    let spare = 128 - 8 * scalar.size() as u32;
    let idents = names::allocate(Case::Upper, &[], enumerators.iter().map(|item| &*item.name));
    let constants = enumerators.iter().zip(idents).filter_map(|(item, ident)| {
        let (doc, shifted) = (docs::escape(&item.name), item.value? << spare);
        let value = Expr(if is_signed { shifted >> spare } else { (shifted as u128 >> spare) as i128 });
        Some(quote!(#[doc = #doc] pub const #ident: Self = Self(#value);))
    });
    code.items(quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct #name(pub #ty);
        impl #name { #(#constants)* }
    });
    vec![ty]
}
