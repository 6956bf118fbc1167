//! The host's functions that have C linkage.

use std::sync::Arc;

use super::Parser;
use super::scope::Entity;
use crate::front::c::{Column, Keyword, Kind, Symbol, Token, symbol};
use crate::ir::{Arg, Name};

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

    /// Reads the head of a definition. `None` unless the host's linker will know the function by its plain name.
    pub fn host_function(&mut self, is_c: bool) -> Option<HostHead> {
        let parts = self.parts()?;
        let has = |word: &str| parts.before.iter().any(|token| token.spelling(self.symbols) == word);
        let is_hidden =
            ["static", "template", "inline", "__inline__", "__forceinline__", "constexpr"].into_iter().any(has);
        (!is_hidden && (has("__host__") || !has("__device__"))).then_some(())?;
        let is_c = self.has_c_linkage(is_c) && parts.qualifier.is_empty();
        self.enter_qualifier(&parts)?;
        let key = self.linkage_key(parts.name.symbol);
        let prototype = self.bound(Column::Name, key);
        (is_c || prototype.is_some()).then_some(())?;
        let parameters = self.parameters(parts.parameters);
        if let (false, Some(Entity::Prototype(tokens))) = (is_c, prototype) {
            let mut parser = self.on(&tokens)?;
            let list = parser.parts()?.parameters;
            let outline = |arg: &Arc<Arg>| (arg.ty.name.clone(), arg.points_to_const());
            // Otherwise it is an overload, with C++ linkage.
            parser.parameters(list).args.iter().map(outline).eq(parameters.args.iter().map(outline)).then_some(())?;
        }
        let arrow = parts.after.iter().position(|token| token.spelling(self.symbols) == "->");
        let is_of_type = |token: &Token| token.keyword != Keyword::Extern && token.kind != Kind::String;
        let written = arrow.map_or(parts.before, |at| &parts.after[at + 1..]);
        // An attribute's own strings go too, which leaves it one.
        let result = Vec::from_iter(written.iter().copied().filter(is_of_type));
        Some(HostHead {
            name: self.qualified_name(parts.name.symbol),
            name_token: parts.name,
            args: parameters.args,
            incomplete: parameters.incomplete,
            result: self.one_parameter(&result).filter(|result| result.name.is_empty()),
        })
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
