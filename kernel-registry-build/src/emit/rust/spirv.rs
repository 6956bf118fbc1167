//! The statics of a SPIR-V module: its words, and what its entry points share.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::tables::{Tables, variant};
use super::{Code, option};
use crate::model::{Binary, EntryPoint, SpecializationConstant};

/// Writes `BINARY` into the file's Rust module.
pub fn write(binary: &Binary, tables: &mut Tables, code: &mut Code) {
    let (path, length) = (tables.embed(&binary.bytes, "spv"), Literal::usize_unsuffixed(binary.bytes.len() / 4));
    let constants = binary.constants.iter().map(|SpecializationConstant { id, name, scalar, default_bits }| {
        let scalar = variant(scalar);
        quote!(t::spirv::SpecializationConstant::new(#id, #name, t::Scalar::#scalar, #default_bits))
    });
    let capabilities = &binary.capabilities;
    code.item(quote!(static __WORDS: [u32; #length] = t::spirv::Binary::words(include_bytes!(#path));));
    code.item(quote!(static __BINARY: t::spirv::Binary = t::spirv::Binary::new(&__WORDS, &[#(#capabilities),*], &[#(#constants),*]);));
}

pub fn entry_point(entry: EntryPoint) -> TokenStream {
    let (model, ids) = (entry.model.0, entry.size_ids.map(option));
    quote!(.with_entry_point(&t::spirv::EntryPoint::new(&__BINARY, #model, [#(t::#ids),*])))
}

pub fn resource(resource: kernel_registry::spirv::Resource) -> TokenStream {
    let (set, binding, descriptor) = (resource.set(), resource.binding(), variant(resource.descriptor()));
    let (count, is_read_only) = (option(resource.count()), resource.is_read_only());
    quote!(.with_resource(&spirv::Resource::new(#set, #binding, spirv::Descriptor::#descriptor, #count, #is_read_only)))
}
