//! What the options add to a file's Rust module: launchers, its types under their plain names, and constants.

mod classes;
mod definitions;
mod families;
mod handles;
mod host;
mod launchers;
mod mappings;
mod passing;
mod runtime;
mod settings;
mod signatures;
mod types;

pub use definitions::write_all as write_types;
pub use families::Families;
pub use launchers::constants_name;
pub use mappings::check as check_mappings;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
pub use runtime::{Argument, Generics, Place, Queue, Runtime, why_no_launcher};
pub use settings::{Bindings, shared_vector};
pub use signatures::{Signatures, module_name};
pub use types::{Types, scalar as rust_scalar};

use super::items::Items;
use super::names::{self, Case, Ident};
use super::tokens::{Expr, ancestor};
use super::{Code, constants};
use crate::ir::Number;

/// `idents` names the module's kernels.
pub fn write(items @ &Items { module, types, runtime, depth, .. }: &Items<'_>, idents: &[Ident], code: &mut Code) {
    let (root, used) = (ancestor(depth), types.used_by(module));
    if !used.is_empty() {
        let aliases = names::allocate(Case::Camel, &[], used.iter().map(|definition| &*definition.plain_name));
        let idents = used.iter().map(|definition| &definition.ident);
        code.items(quote! {
            /// The types that these kernels take.
            pub mod types { #(pub use super::#root types::#idents as #aliases;)* }
        });
    }
    let constants = constants::of(module);
    if !constants.is_empty() {
        let idents = names::allocate(Case::Field, &[], constants.iter().map(|it| &it.name));
        let (docs, values) = (constants.iter().map(|it| &it.doc), constants.iter().map(|it| typed_value(it.value)));
        code.items(quote! {
            /// The numbers that macros stand for at the end of the file.
            pub mod constants { #(#[doc = #docs] pub const #idents: #values;)* }
        });
    }
    host::write(module, types, runtime.is_some(), &root, code);
    if let Some(runtime) = runtime {
        launchers::write(items, idents, runtime, code);
    }
}

/// `type = value`.
fn typed_value(number: Number) -> TokenStream {
    let float = |text: String| text.parse::<Literal>().expect("Rust reads the floats that it prints");
    let (ty, value) = match number {
        Number::Integer { value, bits: 1, .. } => {
            return if value == 0 { quote!(bool = false) } else { quote!(bool = true) };
        }
        Number::Integer { value, bits, signed } => {
            (format_ident!("{}{bits}", if signed { 'i' } else { 'u' }), Literal::i128_unsuffixed(value))
        }
        // Unlike `Literal::f64_unsuffixed`, `Debug` gives a large number an exponent.
        Number::Single(value) if value.is_finite() => (format_ident!("f32"), float(format!("{value:?}"))),
        Number::Double(value) if value.is_finite() => (format_ident!("f64"), float(format!("{value:?}"))),
        Number::Single(value) => return from_bits(quote!(f32), value.to_bits().into()),
        Number::Double(value) => return from_bits(quote!(f64), value.to_bits()),
    };
    quote!(#ty = #value)
}

fn from_bits(ty: TokenStream, bits: u64) -> TokenStream {
    let bits = Expr(bits);
    quote!(#ty = #ty::from_bits(#bits))
}
