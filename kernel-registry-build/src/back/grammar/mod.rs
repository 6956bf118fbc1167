//! The SPIR-V grammar as a Rust module that needs only `core`.
//!
//! The types and lookups are the text of the model's own, so the emitted ones cannot drift from this crate's.

use proc_macro2::TokenStream;
use quote::quote;

use super::rust::tokens::{Expr, Ref, variants};
use super::rust::{Code, Ident, NOTICE};
use crate::ir::grammar::{
    Category, Class, Enumerant, Grammar, Instruction, Operand, OperandKind, Quantifier, TABLES_SOURCE,
};

variants!(Category Class Quantifier);

/// A struct literal with the fields of a value. Those after the `;` are lists, and become references.
macro_rules! literal {
    ($value:ident: $ty:ident { $($field:ident),*; $($list:ident $(= $element:ident)?),* }) => {{
        $(let $field = Expr(&$value.$field);)*
        $(let $list = Expr(Ref(Vec::from_iter($value.$list.iter()$(.map($element))?)));)*
        quote!($ty { $($field: #$field,)* $($list: #$list),* })
    }};
}

pub fn module(grammar: &Grammar) -> String {
    let mut code = Code::default();
    code.items(quote! {
        #[allow(unused_imports, unreachable_pub)]
        pub use self::__grammar::{GRAMMAR, tables::{Category, Class, Enumerant, Grammar, Instruction, Operand, OperandKind, Quantifier}};
    });
    code.open(
        quote!(#[allow(dead_code, unreachable_pub, clippy::all, clippy::pedantic, clippy::nursery)] mod __grammar),
    );
    let [instructions, kinds] = [("I", grammar.instructions.len()), ("K", grammar.kinds.len())]
        .map(|(stem, count)| Vec::from_iter((0..count).map(|index| Ident::numbered(stem, index))));
    let names = Expr(&grammar.instruction_names);
    code.items(quote! {
        use self::tables::*;
        type Text = &'static str;
        type List<T> = &'static [T];
        type Origin = ();
        /// The SPIR-V core grammar.
        pub static GRAMMAR: Grammar =
            Grammar { origin: (), instructions: &[#(#instructions),*], instruction_names: &#names, kinds: &[#(#kinds),*] };
    });
    for (name, value) in instructions.iter().zip(grammar.instructions.iter().map(instruction)) {
        code.items(quote!(const #name: Instruction = #value;));
    }
    for (name, value) in kinds.iter().zip(grammar.kinds.iter().map(kind)) {
        code.items(quote!(const #name: OperandKind = #value;));
    }
    code.open(quote!(pub mod tables));
    code.text += &TABLES_SOURCE.replace("pub(crate)", "pub(super)");
    code.close();
    code.close();
    [NOTICE, &code.text].concat()
}

fn instruction(it: &Instruction) -> TokenStream {
    literal!(it: Instruction { name, opcode, class, result_type, result_id, is_unbounded; aliases, operands = operand, capabilities })
}

fn kind(it: &OperandKind) -> TokenStream {
    literal!(it: OperandKind { name, index, category; bases, enumerants = enumerant, enumerant_names })
}

fn enumerant(it: &Enumerant) -> TokenStream {
    literal!(it: Enumerant { name, value; aliases, parameters = operand, capabilities })
}

fn operand(it: &Operand) -> TokenStream {
    literal!(it: Operand { kind, quantifier; })
}
