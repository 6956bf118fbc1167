//! The shared memory that a kernel's body declares.

use std::sync::Arc;

use super::{Data, Parser, tokens};
use crate::front::c::{Column, Counter, Keyword, Kind, Token, symbol};
use crate::ir::{Name, Variable};

impl Parser<'_> {
    /// The `__shared__` variables of a body, and whether it uses dynamic shared memory.
    pub(super) fn shared_memory(&mut self, body: &[Token]) -> (Vec<Arc<Variable>>, bool) {
        let mentions_dynamic =
            |token: &Token| token.kind == Kind::Name && self.state.get(Column::DynamicShared, token.symbol.0) != 0;
        let is_inherited = self.state.counter(Counter::DynamicShared) != 0 && body.iter().any(mentions_dynamic);
        let Some(last) = body.iter().rposition(|token| matches!(token.keyword, Keyword::Local)) else {
            return (Vec::new(), is_inherited);
        };
        let (mut variables, mark) = (Vec::new(), self.state.mark());
        self.env.refuel(body.len());
        if let Some(mut parser) = self.on(body) {
            parser.scope = parser.hidden_scope(parser.scope, "{}");
            parser.statements(body.len() - last, &mut variables);
        }
        self.state.roll_back(mark);
        // Also where the declaration is not read, as in a lambda.
        let is_extern = |statement: &[Token]| {
            [Keyword::Extern, Keyword::Local].iter().all(|word| statement.iter().any(|it| it.keyword == *word))
        };
        let is_declared = self.target.dialect.has_host_code && body.split(|it| it.is(symbol::SEMICOLON)).any(is_extern);
        let is_dynamic = is_inherited || is_declared || variables.iter().any(|variable| variable.is_extern);
        (variables, is_dynamic)
    }

    /// Reads the declarations among statements until fewer than `left` tokens remain.
    fn statements(&mut self, left: usize, variables: &mut Vec<Arc<Variable>>) {
        use Keyword::*;
        let mut blocks = Vec::new();
        while self.tokens.len() >= left {
            let all = self.tokens;
            let is_end =
                |&at: &usize| matches!(all[at].symbol, symbol::SEMICOLON | symbol::OPEN_BRACE | symbol::CLOSE_BRACE);
            let mut end = tokens::top_level(all).find(is_end).unwrap_or(all.len());
            let declares = |at: usize| {
                let is_if = all[at].keyword == Constexpr && all.get(at + 1).is_some_and(|it| it.is(symbol::OPEN_PAREN));
                all[at].keyword.is_tag()
                    || matches!(all[at].keyword, Local | Const | Constexpr | Typedef | Using) && !is_if
            };
            if tokens::top_level(&all[..end]).any(declares) {
                end = tokens::top_level(all)
                    .find(|&at| matches!(all[at].symbol, symbol::SEMICOLON | symbol::CLOSE_BRACE))
                    .unwrap_or(all.len());
                for data in self.on(&all[..end]).map(|mut parser| parser.declaration()).unwrap_or_default() {
                    let Data::Variable(found) = data else { continue };
                    variables
                        .push(Arc::new(Variable { name: Name::plain(found.name.identifier()), ..(*found).clone() }));
                }
            }
            self.take(end);
            match self.advance().symbol {
                symbol::OPEN_BRACE => blocks.push(self.state.mark()),
                symbol::CLOSE_BRACE => blocks.pop().into_iter().for_each(|mark| self.state.roll_back(mark)),
                _ => {}
            }
        }
    }
}
