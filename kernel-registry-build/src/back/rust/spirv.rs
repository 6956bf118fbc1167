//! The statics of a SPIR-V module: its words, and what its entry points share.

use proc_macro2::TokenStream;
use quote::quote;

use super::tokens::{Expr, Ref, call, qualified};
use crate::ir::{Binary, EntryPoint, SpecializationConstant};

/// A module of WGSL has no words, and so no path.
pub fn statics(binary: &Binary, path: Option<&str>) -> TokenStream {
    let words = path.map_or(quote!([]), |path| quote!(t::words(include_bytes!(#path))));
    let length = Expr(binary.bytes.len() / 4);
    let constant = |SpecializationConstant { id, name, scalar, default_bits }: &SpecializationConstant| {
        let scalar = Expr(scalar);
        call!(t::specialization_constant(
            id,
            name,
            quote!(t::#scalar),
            default_bits.unwrap_or(0),
            default_bits.is_some()
        ))
    };
    let (capabilities, constants) = (Expr(&binary.capabilities), binary.constants.iter().map(constant));
    quote! {
        static __WORDS: [u32; #length] = #words;
        static __BINARY: t::Binary = t::binary(&__WORDS, &#capabilities, &[#(#constants),*]);
    }
}

pub fn with_entry_point(kernel: TokenStream, entry: &EntryPoint) -> TokenStream {
    let EntryPoint { model, size_ids, size, local_bytes, dropped } = entry;
    let (size_ids, size) = (size_ids.map(qualified), size.map(qualified));
    let dropped = Ref(Vec::from_iter(dropped.iter().copied().map(qualified)));
    let entry_point = call!(t::entry_point(quote!(&__BINARY), model.number(), size_ids, size, local_bytes, dropped));
    call!(t::with_entry_point(kernel, Ref(entry_point)))
}
