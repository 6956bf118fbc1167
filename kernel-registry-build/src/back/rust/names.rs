//! Rust names for things that may be called anything.

use std::fmt;
use std::sync::Arc;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, TokenStreamExt};

use crate::base::{Map, Set, words};
use crate::ir::{Arg, Kernel};

/// A name that Rust takes. A keyword becomes a raw identifier.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ident(String);

#[derive(Clone, Copy)]
pub enum Case {
    /// `mat_mul`, for modules.
    Snake,
    /// `MAT_MUL`, for statics.
    Upper,
    /// `MatMul`, for types.
    Camel,
    /// As in C wherever Rust allows it, for fields and constants: `A` and `a` are often both there.
    Field,
}

/// Names all items of one namespace. An item whose own name needs no change is the first to get it; among the
/// others, a name that is taken gets `_2`, `_3` and so on, in order.
pub fn allocate(case: Case, reserved: &[&str], wanted: impl IntoIterator<Item: AsRef<str>>) -> Vec<Ident> {
    let wanted = Vec::from_iter(wanted);
    let mut names: Vec<_> = wanted.iter().map(|name| (convert(name.as_ref(), case), name.as_ref())).collect();
    let mut taken: Set<String> = reserved.iter().map(|&name| name.to_owned()).collect();
    let is_unchanged = |(converted, name): &(String, &str)| {
        converted.eq_ignore_ascii_case(name)
            && (is_snake_case(name) || !name.contains(|c: char| c.is_ascii_uppercase()))
    };
    let (first, second): (Vec<_>, Vec<_>) = (0..names.len()).partition(|&index| is_unchanged(&names[index]));
    let losers: Vec<_> =
        first.into_iter().chain(second).filter(|&index| !taken.insert(names[index].0.clone())).collect();
    let mut counts = Map::<String, usize>::default();
    for index in losers {
        let base = names[index].0.trim_end_matches('_').to_owned();
        let count = counts.entry(base.clone()).or_insert(1);
        while taken.contains(&names[index].0) {
            *count += 1;
            names[index].0 =
                if matches!(case, Case::Camel) { format!("{base}{count}") } else { format!("{base}_{count}") };
        }
        taken.insert(names[index].0.clone());
    }
    names.into_iter().map(|(name, _)| Ident(name)).collect()
}

/// Gives each item its better name, if it has one that is neither taken nor wanted by another.
pub fn replace(case: Case, mut idents: Vec<Ident>, better: impl Iterator<Item = Option<String>>) -> Vec<Ident> {
    let mut wanted = Map::<Ident, Option<usize>>::default();
    for (index, name) in better.enumerate() {
        if let Some(name) = name {
            wanted.entry(Ident(convert(&name, case))).and_modify(|only| *only = None).or_insert(Some(index));
        }
    }
    idents.iter().for_each(|taken| _ = wanted.swap_remove(taken));
    for (ident, only) in wanted {
        if let Some(index) = only {
            idents[index] = ident;
        }
    }
    idents
}

/// Letters and digits are kept, and each run of anything else becomes one `_`.
pub fn convert(name: &str, case: Case) -> String {
    let is_plain = || {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && name.bytes().any(|byte| byte != b'_')
    };
    if matches!(case, Case::Field) && is_plain() && !name.starts_with("__padding") {
        return legal(name.to_owned());
    }
    let mut words = if is_snake_case(name) { name.to_owned() } else { words(name) };
    match case {
        _ if words.is_empty() => return convert("unnamed", case),
        Case::Snake | Case::Field => words.make_ascii_lowercase(),
        Case::Upper => words.make_ascii_uppercase(),
        Case::Camel => {
            words = words.split('_').flat_map(|word| [word[..1].to_uppercase(), word[1..].to_lowercase()]).collect()
        }
    }
    legal(words)
}

/// Whether `words` would leave it as it is, as it does most names.
fn is_snake_case(name: &str) -> bool {
    let mut rest = name.as_bytes();
    while let [b'a'..=b'z' | b'0'..=b'9', b'_', after @ ..] | [b'a'..=b'z' | b'0'..=b'9', after @ ..] = rest {
        rest = after;
    }
    rest.is_empty() && !name.ends_with('_')
}

fn legal(name: String) -> String {
    match name.as_bytes() {
        [b'0'..=b'9', ..] => format!("_{name}"),
        // These cannot be raw identifiers, or cannot be the name of a parameter.
        b"self" | b"Self" | b"super" | b"crate" | b"None" | b"Some" | b"Ok" | b"Err" => name + "_",
        _ => name,
    }
}

/// The fields for a kernel's arguments. One without a name is called after its place.
pub fn arguments(kernel: &Kernel) -> Vec<Ident> {
    let name =
        |(index, arg): (usize, &Arc<Arg>)| if arg.name.is_empty() { format!("arg{index}") } else { arg.name.clone() };
    allocate(Case::Field, &[], kernel.bound_args().iter().enumerate().map(name))
}

/// Reserved in any edition.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type \
    typeof unsafe unsized use virtual where while yield";

impl Ident {
    /// A name of our own.
    pub fn own(name: &str) -> Self {
        Self(name.to_owned())
    }

    /// The same with a number, such as `T12`.
    pub fn numbered(stem: &str, number: impl fmt::Display) -> Self {
        Self(format!("{stem}{number}"))
    }

    /// Without any `r#`.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Ident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ToTokens for Ident {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let may_be_keyword = self.0.len() <= 8 && matches!(self.0.as_bytes(), [b'a'..=b'z', ..]);
        let is_keyword = may_be_keyword && KEYWORDS.split(' ').any(|keyword| keyword == self.0);
        let new = if is_keyword { proc_macro2::Ident::new_raw } else { proc_macro2::Ident::new };
        tokens.append(new(&self.0, Span::call_site()));
    }
}
