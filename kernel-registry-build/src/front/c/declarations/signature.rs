//! What a pipeline needs to know of a function that is no kernel, and of the words in it.

use std::sync::Arc;

use super::Parser;
use crate::front::c::{Keyword, Token, symbol};
use crate::ir::{Arg, Type, WordClass};

impl Parser<'_> {
    /// Reads `(…)`. Each parameter comes with its tokens. `None` if there may be more of them.
    pub fn function_parameters(&mut self) -> Option<Vec<(Arc<Arg>, Vec<Token>)>> {
        let list = self.group(symbol::OPEN_PAREN)?;
        let parameters = self.parameters(list);
        let items = self.split_list(list)?;
        let without_default =
            |item: &[Token]| item.iter().take_while(|token| !token.is(symbol::ASSIGN)).copied().collect();
        let all = parameters.args.into_iter().zip(items.into_iter().map(without_default));
        parameters.incomplete.is_none().then(|| all.collect())
    }

    /// Reads a function's head for the type of its result.
    pub fn function_result(&mut self) -> Option<Arc<Type>> {
        let parts = self.parts()?;
        Some(self.result(&parts)?.ty.clone())
    }

    /// What the one token that is left may be.
    pub fn word_class(&mut self) -> WordClass {
        let token = self.peek();
        if token.keyword.is_qualifier()
            || token.keyword.is_tag()
            || matches!(token.keyword, Keyword::Auto | Keyword::Static | Keyword::Constexpr)
        {
            return WordClass::Type(None);
        }
        match self.known_type(self.tokens) {
            Some(ty) => WordClass::Type(Some(ty.ty)),
            None if token.is_identifier() => WordClass::Name,
            None => WordClass::Other,
        }
    }
}
