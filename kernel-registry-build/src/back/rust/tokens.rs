//! Values as Rust expressions. This is the only way by which users' text gets into the code as anything but a name.

use kernel_registry::spirv::Descriptor;
use kernel_registry::{Access, AddressSpace, ArgKind, Language, ReadMode, Scalar, TypeKind};
use proc_macro2::{Delimiter, Group, Literal, Punct, Spacing, TokenStream};
use quote::{ToTokens, TokenStreamExt, quote};

use super::names::Ident;
use crate::ir::{Architecture, Name};

/// What has an expression. `Some`, `None` and the runtime's enums must be in scope where it stands.
pub trait Value {
    fn write(&self, tokens: &mut TokenStream);
}

/// Lets `quote!` take a value. Unlike its own numbers, these have no suffix.
pub struct Expr<T>(pub T);

impl<T: Value> ToTokens for Expr<T> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.write(tokens);
    }
}

/// `quote!` of a call, with any expression for a [`Value`] in place of each argument.
macro_rules! call {
    ($($function:ident)::+ ($($argument:expr),*)) => {{
        let arguments = $crate::back::rust::tokens::list(&[$(&$argument),*]);
        quote::quote!($($function)::+ #arguments)
    }};
}
pub(in crate::back) use call;

/// The values in parentheses.
pub fn list(values: &[&dyn Value]) -> Group {
    separated(Delimiter::Parenthesis, values)
}

fn separated(delimiter: Delimiter, mut values: &[&dyn Value]) -> Group {
    let mut tokens = TokenStream::new();
    while let [value, rest @ ..] = values {
        value.write(&mut tokens);
        if !rest.is_empty() {
            tokens.append(Punct::new(',', Spacing::Alone));
        }
        values = rest;
    }
    Group::new(delimiter, tokens)
}

/// A reference to a value.
pub struct Ref<T>(pub T);

macro_rules! values {
    ($($([$($generics:tt)*])? for $($ty:ty),+ => |$value:pat_param, $tokens:ident| $body:expr;)*) => {
        $(values!(@each [$($($generics)*)?] $($ty),+ => |$value, $tokens| $body);)*
    };
    (@each $generics:tt $($ty:ty),+ => |$value:pat_param, $tokens:ident| $body:expr) => {
        $(values!(@one $generics $ty => |$value, $tokens| $body);)+
    };
    (@one [$($generics:tt)*] $ty:ty => |$value:pat_param, $tokens:ident| $body:expr) => {
        impl<$($generics)*> Value for $ty {
            fn write(&self, $tokens: &mut TokenStream) {
                let $value = self;
                $body
            }
        }
    };
}

values! {
    for TokenStream, Ident, Literal, bool, char => |it, tokens| it.to_tokens(tokens);
    for str, String, Box<str>, Name => |text, tokens| tokens.append(Literal::string(text));
    for u8, u16, u32, u64, i64 => |&number, tokens| i128::from(number).write(tokens);
    for i128 => |&number, tokens| tokens.append(Literal::i128_unsuffixed(number));
    for usize => |&number, tokens| tokens.append(Literal::usize_unsuffixed(number));
    for Architecture => |it, tokens| tokens.extend(call!(architecture(it.number(), it.suffix())));
    [T: Value + ?Sized] for &T => |&it, tokens| it.write(tokens);
    [T: Value] for Ref<T> => |Ref(it), tokens| {
        tokens.append(Punct::new('&', Spacing::Alone));
        it.write(tokens);
    };
    [T: Value] for Option<T> => |it, tokens| tokens.extend(it.as_ref().map_or_else(|| quote!(None), |it| call!(Some(it))));
    [A: Value, B: Value] for (A, B) => |(a, b), tokens| tokens.append(list(&[a, b]));
    [T: Value] for [T], Vec<T>, Box<[T]> => |items, tokens| {
        tokens.append(separated(Delimiter::Bracket, &Vec::from_iter(items.iter().map(|item| item as &dyn Value))));
    };
    [T: Value, const N: usize] for [T; N] => |items, tokens| items[..].write(tokens);
}

/// For enums without fields, whose `Debug` is derived and so gives a variant's name in Rust.
macro_rules! variants {
    ($($ty:ident)*) => {$(
        impl $crate::back::rust::tokens::Value for $ty {
            fn write(&self, tokens: &mut proc_macro2::TokenStream) {
                let variant = quote::format_ident!("{}", format!("{self:?}"));
                tokens.extend(quote::quote!($ty::#variant));
            }
        }
    )*};
}
#[cfg(feature = "spirv-grammar")]
pub(in crate::back) use variants;

variants!(Access AddressSpace ArgKind Descriptor Language ReadMode Scalar TypeKind);

/// The same `Option` outside the tables' module, where a user's items may hide the prelude's.
pub fn qualified(option: Option<impl Value>) -> TokenStream {
    option.map_or_else(|| quote!(t::None), |value| call!(t::Some(value)))
}

/// `super::` so many times.
pub fn ancestor(levels: usize) -> TokenStream {
    std::iter::repeat_n(quote!(super::), levels).collect()
}

/// `usual` with these fields changed. Each of them ends in a comma.
pub fn updated(ty: TokenStream, fields: TokenStream, usual: TokenStream) -> TokenStream {
    if fields.is_empty() { usual } else { quote!(#ty { #fields ..#usual }) }
}
