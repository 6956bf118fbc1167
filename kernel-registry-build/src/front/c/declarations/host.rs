//! The host's functions that have C linkage.

use std::sync::Arc;

use super::Parser;
use super::overloads::have_same_types;
use super::parameters::Parameters;
use super::parts::Parts;
use super::scope::Entity;
use crate::front::c::{Column, Keyword, Kind, Symbol, Token, symbol};
use crate::ir::{Arg, Name, Passing, Type};

/// Without their underscores. With these a function has no symbol, another symbol, or another way of being called.
const NOT_CALLABLE: [&str; 8] =
    ["static", "inline", "forceinline", "constexpr", "consteval", "asm", "ms_abi", "vectorcall"];

pub struct HostHead {
    pub name: Name,
    pub name_token: Token,
    pub args: Vec<Arc<Arg>>,
    pub incomplete: Option<String>,
    pub result: Option<Arc<Arg>>,
}

impl Parser<'_> {
    /// Notes a prototype with C linkage, which a later definition need not repeat. `is_c` is that of its block.
    pub fn host_prototype(&mut self, is_c: bool) -> Option<()> {
        self.has_c_linkage(is_c).then_some(())?;
        let name = self.parts()?.name.symbol;
        let key = self.linkage_key(name);
        self.bind_key(Column::Name, key, Entity::Prototype(self.tokens.into()));
        Some(())
    }

    /// Reads the head of a definition. `None` unless a C program could call the function by its plain name.
    pub fn host_function(&mut self, is_c: bool) -> Option<HostHead> {
        let parts = self.parts().filter(|parts| has_result(parts) && self.is_callable(parts))?;
        let is_c = self.has_c_linkage(is_c) && parts.qualifier.is_empty();
        self.enter_qualifier(&parts)?;
        let key = self.linkage_key(parts.name.symbol);
        let prototype = self.bound(Column::Name, key);
        (is_c || prototype.is_some()).then_some(())?;
        let Parameters { args, incomplete } = self.parameters(parts.parameters);
        if let Some(Entity::Prototype(tokens)) = prototype {
            let mut parser = self.on(&tokens)?;
            let earlier = parser.parts()?;
            // With other parameters it is an overload, and has a linkage of its own.
            let is_same = have_same_types(&parser.parameters(earlier.parameters).args, &args);
            (if is_same { parser.is_callable(&earlier) } else { is_c }).then_some(())?;
        }
        let (name, result) = (self.qualified_name(parts.name.symbol), self.result(&parts));
        Some(HostHead { name, name_token: parts.name, args, incomplete, result })
    }

    fn is_callable(&self, parts: &Parts<'_>) -> bool {
        let around = || parts.before.iter().chain(parts.after);
        let has = |word: &str| around().any(|token| token.spelling(self.symbols).trim_matches('_') == word);
        let is_in = |keyword| parts.before.iter().any(|token| token.keyword == keyword);
        let is_for_host = !is_in(Keyword::Global) || has("host");
        is_for_host && !is_in(Keyword::Template) && !NOT_CALLABLE.into_iter().any(has)
    }

    pub(super) fn result(&mut self, parts: &Parts<'_>) -> Option<Arc<Arg>> {
        let arrow = parts.after.iter().position(|token| token.spelling(self.symbols) == "->");
        let written = arrow.map_or(parts.before, |at| &parts.after[at + 1..]);
        // An attribute's own strings go too, which leaves it one.
        let is_of_type =
            |it: &Token| !matches!(it.keyword, Keyword::Extern | Keyword::Global) && it.kind != Kind::String;
        let tokens = Vec::from_iter(written.iter().copied().filter(is_of_type));
        match (self.one_parameter(&tokens), &tokens[..]) {
            // Among parameters a lone unknown word may be a macro. Here it is the type, from a header that is not read.
            (None, [word]) if word.is_identifier() => {
                let spelling = word.spelling(self.symbols).to_owned();
                Some(Arc::new(Arg::new(String::new(), spelling.clone(), Type::unknown(spelling), Passing::Value)))
            }
            (result, _) => result.filter(|result| result.name.is_empty()),
        }
    }

    fn has_c_linkage(&self, in_block: bool) -> bool {
        let is_linkage = |pair: &&[Token]| pair[0].keyword == Keyword::Extern && pair[1].kind == Kind::String;
        self.tokens.windows(2).find(is_linkage).map_or(in_block, |pair| pair[1].is(symbol::C_LINKAGE))
    }

    fn linkage_key(&mut self, name: Symbol) -> Symbol {
        let scope = self.hidden_scope(self.scope, "(extern \"C\")");
        self.key(scope, name)
    }
}

/// False for what only looks like a function's head: `catch (…)`, a destructor, an operator or a template's method.
fn has_result(parts: &Parts<'_>) -> bool {
    let is_member = parts.before.last().is_none_or(|last| matches!(last.symbol, symbol::TILDE | symbol::SCOPE));
    !is_member && !parts.before.iter().any(|token| token.keyword == Keyword::Operator)
}
