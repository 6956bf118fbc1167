//! The pragmas that change how declarations are read: `once`, `pack`, `push_macro` and `pop_macro`. Those that change a
//! layout in another way make it unknown.

use super::Preprocessor;
use super::budget::cost;
use crate::base::{Warning, hash};
use crate::front::c::{Column, Counter, Kind, Symbol, Token, lex_fragment, symbol};

/// The value of a `#pragma pack` whose operand is not understood.
pub const UNKNOWN_PACK: u32 = 255;

/// Parts of the names of the compilers' flags that change layouts.
pub const LAYOUT_FLAGS: &[&str] = &["pack-struct", "short-enums", "short-wchar", "ms-bitfields", "/Zp", "-Zp"];

/// An entry of the stack of `pack` values, or of the stack of one macro's definitions.
#[derive(Clone, Copy)]
pub struct Saved {
    value: u32,
    label: Symbol,
    below: u32,
}

impl Preprocessor<'_> {
    /// The greatest alignment that a member may have here, or 0 for no bound.
    pub fn pack(&self) -> u32 {
        if self.state.counter(Counter::UnknownLayout) != 0 {
            return UNKNOWN_PACK;
        }
        self.saved(self.state.counter(Counter::Pack)).value
    }

    /// Whether a pragma changes anything that is read.
    pub(super) fn is_followed_pragma(&self, tokens: &[Token]) -> bool {
        let verb = tokens.first().map_or("", |verb| verb.spelling(&self.symbols));
        matches!(verb, "pack" | "push_macro" | "pop_macro") || self.changes_layout(tokens)
    }

    /// clang's `options align` and `align`, `ms_struct`, GCC's byte order, and the ways to turn on a flag or an attribute.
    fn changes_layout(&self, tokens: &[Token]) -> bool {
        let word = |at: usize| tokens.get(at).map_or("", |token| token.spelling(&self.symbols));
        let says = |parts: &[&str]| (2..tokens.len()).any(|at| parts.iter().any(|part| word(at).contains(part)));
        match (word(0), word(1)) {
            (
                "options"
                | "align"
                | "ms_struct"
                | "scalar_storage_order"
                | "enum"
                | "pointers_to_members"
                | "vtordisp",
                _,
            ) => true,
            ("GCC", "optimize") => says(LAYOUT_FLAGS),
            ("clang", "attribute") => says(&["pack", "align", "_struct", "randomize_layout"]),
            _ => false,
        }
    }

    pub(super) fn pragma(&mut self, tokens: &[Token]) {
        let Some((name, operands)) = tokens.split_first() else { return };

        match (name.spelling(&self.symbols), operands) {
            ("once", _) => {
                let original = self.files.get(self.frame().id).original;
                self.state.set(Column::Once, original.0, 1);
                self.add_to_history(original.0.into());
            }
            ("pack", [_, inside @ .., _]) => self.pragma_pack(inside),
            (verb @ ("push_macro" | "pop_macro"), [_, name @ Token { kind: Kind::String, .. }, _]) => {
                let (is_push, name) = (verb == "push_macro", name.spelling(&self.symbols).trim_matches('"').to_owned());
                let name = self.symbols.intern(&name);
                self.push_or_pop_macro(name, is_push);
                self.add_to(Counter::AllDepend, self.macro_depends(name));
            }
            _ if self.changes_layout(tokens) => self.state.set_counter(Counter::UnknownLayout, 1),
            _ => return,
        }
        if self.is_traced && self.is_followed_pragma(tokens) {
            self.trace_setting(0);
            self.add_to(Counter::AllDepend, self.enclosing());
        }
        self.add_to_history(tokens.iter().fold(0, |hash, token| hash::mix(hash, token.symbol.0.into())));
    }

    /// Whether a macro's body has a `_Pragma` that is not plainly a hint for a loop or the like.
    pub(super) fn may_outlast_body(&self, body: &[Token]) -> bool {
        const HINTS: [&str; 8] =
            ["unroll", "nounroll", "clang loop", "omp", "OPENCL", "nv_", "GCC diagnostic", "clang diagnostic"];
        let is_hint =
            |text: &Token| HINTS.iter().any(|it| text.spelling(&self.symbols).trim_start_matches('"').starts_with(it));
        (0..body.len()).any(|at| body[at].is(symbol::PRAGMA) && !body.get(at + 2).is_some_and(is_hint))
    }

    /// Reads and carries out `("…")` after `_Pragma`.
    pub(super) fn pragma_operator(&mut self, name: Token) -> bool {
        self.nesting += 1;
        let operand = self.next().is(symbol::OPEN_PAREN).then(|| self.next()).filter(|text| text.kind == Kind::String);
        let operand = operand.filter(|_| self.next().is(symbol::CLOSE_PAREN));
        self.nesting -= 1;
        let Some(operand) = operand else {
            self.warn(Warning::Preprocessor, "`_Pragma` is not followed by a string in parentheses", self.span(name));
            return true;
        };
        let quoted = operand.spelling(&self.symbols).split_once('"').and_then(|(_, rest)| rest.strip_suffix('"'));
        let text = quoted.unwrap_or_default().replace("\\\"", "\"").replace("\\\\", "\\");
        self.spend(cost::TEXT + text.len(), name);
        let mut tokens = lex_fragment(&text, 0, self.target.is_cpp(), &mut self.symbols);
        tokens.iter_mut().for_each(|token| token.position = name.position);
        self.pragma(&tokens);
        true
    }

    /// `()`, `(n)`, `(push[, label][, n])` or `(pop[, label][, n])`.
    fn pragma_pack(&mut self, inside: &[Token]) {
        let operands = if inside.is_empty() { Vec::new() } else { self.expanded(inside.into(), 0..inside.len()) };
        let words: Vec<_> = operands.iter().filter(|token| !token.is(symbol::COMMA)).collect();
        let mut top = self.saved(self.state.counter(Counter::Pack));
        let label = words.get(1).filter(|word| word.kind == Kind::Name).map(|word| word.symbol);
        let value = match words.first().map(|word| word.spelling(&self.symbols)) {
            None => Some(0),
            Some("show") => return,
            Some("push") => {
                self.saved.push(top);
                top = Saved { label: label.unwrap_or(symbol::EMPTY), below: self.saved.len() as u32, ..top };
                // `push, NAME` may as well be a number that arrives at run time.
                label.filter(|_| words.len() == 2).map(|_| UNKNOWN_PACK)
            }
            Some("pop") => {
                while label.is_some_and(|label| label != top.label) && top.below != 0 {
                    top = self.saved(top.below);
                }
                // An empty stack stays as it is. Compilers differ on a label that was never pushed.
                let is_unmatched = top.below == 0 && label.is_some();
                top = if top.below == 0 { top } else { self.saved(top.below) };
                is_unmatched.then_some(UNKNOWN_PACK)
            }
            Some(_) => Some(UNKNOWN_PACK),
        };
        let last = words.last().filter(|word| word.kind == Kind::Number || words.len() == 3);
        let number = last.map(|word| match word.spelling(&self.symbols).parse() {
            Ok(number @ (0 | 1 | 2 | 4 | 8 | 16)) => number,
            _ => UNKNOWN_PACK,
        });
        self.saved.push(Saved { value: number.or(value).unwrap_or(top.value), ..top });
        self.state.set_counter(Counter::Pack, self.saved.len() as u32);
    }

    fn push_or_pop_macro(&mut self, name: Symbol, is_push: bool) {
        let below = self.state.get(Column::PushedMacro, name.0);
        if is_push {
            self.define_for_conditions(name);
            self.saved.push(Saved { value: self.state.get(Column::Macro, name.0), label: name, below });
            self.state.set(Column::PushedMacro, name.0, self.saved.len() as u32);
        } else if below != 0 {
            let top = self.saved(below);
            self.state.set(Column::Macro, name.0, top.value);
            self.state.set(Column::PushedMacro, name.0, top.below);
        }
    }

    fn saved(&self, id: u32) -> Saved {
        if id == 0 { Saved { value: 0, label: symbol::EMPTY, below: 0 } } else { self.saved[id as usize - 1] }
    }
}
