//! Stepping over a body, on its braces alone.

use super::Reader;
use crate::front::c::{Column, Counter, Keyword, Kind, Token, flag, symbol};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Nothing,
    All,
}

#[derive(Default)]
pub struct Body {
    /// If they were to be kept: the tokens between the braces.
    pub tokens: Vec<Token>,
    pub is_closed: bool,
    pub uses_dynamic_shared: bool,
}

impl Reader<'_> {
    /// Reads up to the `}` that closes this brace. If a kernel comes first, the brace was never closed: the tokens are
    /// given back from where the next declaration seems to begin.
    pub(super) fn body(&mut self, brace: Token, keep: Keep) -> Body {
        let (mut body, mut depth) = (Body::default(), 1);
        let keeps_all = matches!(keep, Keep::All);
        let sees_all = keeps_all || self.preprocessor.state.counter(Counter::DynamicShared) != 0;
        // The start of the current statement, and of the first one that stands in the first column.
        let (mut statement, mut margin) = (0, None);
        while !self.preprocessor.has_left_branch() {
            let token = if sees_all { self.preprocessor.next() } else { self.preprocessor.next_in_body(depth) };
            let mut ends_statement = false;
            match token.kind {
                Kind::Fold => {
                    depth += self.preprocessor.fold_depth(token);
                    ends_statement = true;
                }
                Kind::Punct => {
                    depth += token.is(symbol::OPEN_BRACE) as i32 - token.is(symbol::CLOSE_BRACE) as i32;
                    body.is_closed = depth == 0;
                    if body.is_closed {
                        break;
                    }
                    ends_statement =
                        matches!(token.symbol, symbol::SEMICOLON | symbol::OPEN_BRACE | symbol::CLOSE_BRACE);
                }
                Kind::Name => {
                    if token.has(flag::MARGIN) && statement == body.tokens.len() {
                        margin.get_or_insert(statement);
                    }
                    if matches!(body.tokens[statement..], [.., Token { keyword: Keyword::Kernel, .. }])
                        && !is_local_declaration(&body.tokens[statement..])
                    {
                        body.tokens.push(token);
                        self.warn_unclosed(brace);
                        self.preprocessor.give_back(&body.tokens.split_off(margin.unwrap_or(statement)));
                        break;
                    }
                    body.uses_dynamic_shared |= self.is_dynamic_shared(token, &body.tokens[statement..]);
                }
                Kind::End | Kind::Assembly => {
                    self.warn_unclosed(brace);
                    if token.kind == Kind::Assembly {
                        self.preprocessor.give_back(&[token]);
                    }
                    break;
                }
                Kind::SkippedBranch | Kind::BranchEnd | Kind::HeaderStart | Kind::HeaderEnd => {
                    self.event_in_body(token.kind);
                    continue;
                }
                _ => {}
            }
            body.tokens.push(token);
            if ends_statement {
                if !keeps_all && margin.is_none() {
                    body.tokens.clear();
                }
                statement = body.tokens.len();
            }
        }
        if !keeps_all {
            body.tokens.clear();
        }
        body
    }

    /// After the body of a method or a template, which began with this packing. nvcc reads such a body later, or never,
    /// and the host's compiler reads it in its place.
    pub(super) fn doubt_packing_since(&mut self, pack: u32) {
        if self.preprocessor.pack() != pack {
            self.preprocessor.state.set_counter(Counter::UnknownLayout, 1);
        }
    }

    fn event_in_body(&mut self, event: Kind) {
        match event {
            // The branch may close this body and begin another kernel.
            Kind::SkippedBranch if self.preprocessor.skipped_branch_has_keyword() => self.explore(Default::default()),
            Kind::HeaderEnd => self.preprocessor.end_history(),
            _ => {}
        }
    }

    /// Whether a name completes `extern __shared__`, or is known to lead to such an array.
    fn is_dynamic_shared(&self, name: Token, statement: &[Token]) -> bool {
        let follows = |keyword| statement.iter().take(16).any(|token| token.keyword == keyword);
        match name.keyword {
            Keyword::Local => follows(Keyword::Extern),
            Keyword::Extern => follows(Keyword::Local),
            _ => self.preprocessor.state.get(Column::DynamicShared, name.symbol.0) != 0,
        }
    }
}

/// Whether a statement that has come to the kernel keyword only declares a kernel, or a typedef, inside a function.
fn is_local_declaration(statement: &[Token]) -> bool {
    matches!(statement, [first @ Token { keyword: Keyword::Extern | Keyword::Typedef, .. }, _] if !first.has(flag::MARGIN))
}
