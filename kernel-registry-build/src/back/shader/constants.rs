//! The struct of a module's specialisation constants, or of its overrides.

use kernel_registry::Scalar;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::back::rust::{Case, Expr, Ident, Place, constants_name, docs, names, rust_scalar};
use crate::ir::{Module, SpecializationConstant};

/// `library` is the module among the tables that has the handles.
pub fn write(module: &Module, place: &Place<'_>, library: &Ident) -> TokenStream {
    let Some(all) = module.compiled.spirv.as_ref().map(|it| &it.constants).filter(|all| !all.is_empty()) else {
        return TokenStream::new();
    };
    let (name, index) = (constants_name(place.taken), Expr(place.index));
    let fields = names::allocate(Case::Field, &[], all.iter().map(|it| field_name(it, module)));
    let (types, defaults): (Vec<_>, Vec<_>) = all.iter().map(type_and_default).unzip();
    let docs = all.iter().zip(&defaults).map(|(it, default)| match it.default_bits {
        Some(_) => format!("By default {}.", docs::escape(&default.to_string().replace(' ', ""))),
        None => "`None` leaves it to the shader, which may have no default.".into(),
    });
    quote! {
        /// The constants that are fixed when a pipeline is made: `Kernels::with(&device, constants)`.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct #name { #(#[doc = #docs] pub #fields: #types),* }

        impl ::core::default::Default for #name {
            fn default() -> Self { Self { #(#fields: #defaults),* } }
        }

        impl gpu::Constants for #name {
            fn module() -> &'static t::Module { &MODULE }
            fn bits(&self) -> t::Values { t::Values::new(&[#(t::Bits::bits(self.#fields)),*]) }
        }

        impl t::#library::ConstantsOf<#index> for #name {}
    }
}

/// `local_size_x_id` declares one without a name.
fn field_name(constant: &SpecializationConstant, module: &Module) -> String {
    let mut entries = module.kernels.iter().filter_map(|kernel| kernel.spirv.as_ref());
    match entries.find_map(|entry| entry.size_ids.iter().position(|&id| id == Some(constant.id))) {
        _ if !constant.name.is_empty() => constant.name.clone(),
        Some(axis) => format!("local_size_{}", ["x", "y", "z"][axis]),
        None => format!("constant_{}", constant.id),
    }
}

fn type_and_default(
    &SpecializationConstant { scalar, default_bits, .. }: &SpecializationConstant,
) -> (TokenStream, TokenStream) {
    use Scalar::*;
    let ty = if scalar == Bool { quote!(bool) } else { rust_scalar(scalar) };
    let Some(bits) = default_bits else { return (quote!(::core::option::Option<#ty>), quote!(t::None)) };
    let (raw, unused) = (Expr(bits), 64 - 8 * scalar.size());
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    let default = match scalar {
        Bool => (bits != 0).into_token_stream(),
        I8 | I16 | I32 | I64 => Literal::i64_unsuffixed((bits << unused).cast_signed() >> unused).into_token_stream(),
        F16 | Bf16 => quote!(#ty(#raw)),
        F32 if single.is_finite() => Literal::f32_unsuffixed(single).into_token_stream(),
        F64 if double.is_finite() => Literal::f64_unsuffixed(double).into_token_stream(),
        F32 | F64 => quote!(#ty::from_bits(#raw)),
        _ => raw.into_token_stream(),
    };
    (ty, default)
}
