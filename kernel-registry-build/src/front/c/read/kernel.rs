//! Ending the declaration of a kernel.

use super::body::Keep;
use super::split::Pending;
use super::{Reader, Trace};
use crate::front::c::declarations::tokens::top_level;
use crate::front::c::{Depends, Keyword, Kind, Token, flag, symbol};

impl Reader<'_> {
    /// At its `;`, or at the `{` of its body.
    pub(super) fn kernel(&mut self, brace: Option<Token>) {
        let (condition, switch) = (self.preprocessor.condition(), self.preprocessor.switch());
        let has_macros = self.preprocessor.expansions != self.pending.expansions;
        let lacks_text = self.lacks_header_since(self.pending.warnings);
        let Pending { tokens, kernel, macros, .. } = std::mem::take(&mut self.pending);
        let start = tokens.first().map(|token| token.position);
        let unsettled = std::mem::take(&mut self.preprocessor.unsettled);
        let (keyword, mut trace) = (kernel.unwrap_or(0), self.trace_head());
        // Only CUDA declares anything in a body that the registry lists. A body may show what a pasted name lacks.
        let keeps_body = self.preprocessor.target.dialect.lists_shared_memory || has_pasted_name(&tokens);
        let pack = self.preprocessor.pack();
        let body = brace
            .map(|it| self.body(it, if keeps_body { Keep::All } else { Keep::Nothing }).tokens)
            .unwrap_or_default();
        if tokens[..keyword].iter().any(|token| token.keyword == Keyword::Template) {
            self.doubt_packing_since(pack);
        }
        let shared = if self.preprocessor.target.dialect.lists_shared_memory { &body[..] } else { &[] };
        if self.preprocessor.is_traced {
            trace.body = self.preprocessor.take_depends();
        }
        let is_defined = brace.is_some() || is_instantiation(&tokens[..keyword]);
        for tokens in if brace.is_some() { vec![tokens] } else { declarators(tokens, keyword) } {
            match self.parser(&tokens).kernel(brace.map(|_| shared)) {
                _ if points_to_kernel(&tokens[keyword..]) => {}
                Some(mut head) => {
                    head.incomplete = lacks_text.then(|| "#include".into()).or(head.incomplete);
                    let pieces = self.pieces_of(head.name_token, &tokens, &body);
                    if trace.head != Depends::NONE || !self.preprocessor.is_first_reading() {
                        trace.settled = self.settled(&tokens, &head, &unsettled);
                    }
                    if !self.preprocessor.is_first_reading() && !trace.settled.has_all_args() {
                        trace.spellings = self.spellings(&tokens);
                    }
                    let found = self.add_kernel(head, &tokens, &macros, is_defined, condition.clone());
                    (found.pieces, found.trace) = (pieces, trace.clone());
                    self.note_switch(switch.clone(), has_macros, &tokens);
                }
                None => self.warn_unread(tokens[keyword]),
            }
        }
        if self.preprocessor.is_traced {
            self.declare_names(trace.head);
        }
        self.previous = start;
        self.clear();
    }

    /// An explicit instantiation without the kernel keyword, which may be that of a kernel.
    pub(super) fn instantiation(&mut self, tokens: &[Token]) {
        let Some(head) = self.parser(tokens).instance(None) else { return };
        let trace = self.trace_head();
        self.add_kernel(head, tokens, &[], true, self.preprocessor.condition()).trace = trace;
        self.note_switch(self.preprocessor.switch(), true, tokens);
    }

    fn trace_head(&mut self) -> Trace {
        if !self.preprocessor.is_traced {
            return Trace::default();
        }
        let (head, around) = (self.preprocessor.take_depends(), self.preprocessor.choices_around());
        let version = self.preprocessor.both(head, self.preprocessor.enclosing());
        Trace { head, around, version, branches: self.preprocessor.branches_around(), ..Trace::default() }
    }

    /// See [`Trace::spellings`].
    fn spellings(&mut self, head: &[Token]) -> Vec<String> {
        let (mark, declared, tokens) =
            (self.preprocessor.state.mark(), self.env.declared.len(), self.with_type_macros(head));
        let args = self.parser(&tokens).kernel(None).map(|head| head.args).unwrap_or_default();
        self.preprocessor.state.roll_back(mark);
        self.env.declared.truncate(declared);
        args.iter().map(|arg| arg.spelling.clone()).collect()
    }

    /// The tokens with each macro back in place that stands for the name of a type.
    fn with_type_macros(&mut self, head: &[Token]) -> Vec<Token> {
        let mut tokens = Vec::new();
        for run in head.chunk_by(|a, b| a.position == b.position) {
            let span = self.preprocessor.span(run[0]);
            let (word, rest) = span.file.text[span.start as usize..].split_at((span.end - span.start) as usize);
            let name = self.preprocessor.symbols.intern(word);
            let is_type = run.iter().all(|token| token.is_identifier() || token.keyword.is_type_word());
            let is_macro = !run[0].is(name) && !rest.trim_start().starts_with('(');
            if is_type && is_macro && !matches!(run[0].keyword, Keyword::Void) {
                tokens.push(Token::new(Kind::Name, name, run[0].position));
            } else {
                tokens.extend_from_slice(run);
            }
        }
        tokens
    }
}

/// `kernel void a(int), b(long)` as one declaration for each name.
fn declarators(tokens: Vec<Token>, keyword: usize) -> Vec<Vec<Token>> {
    let follows_list =
        |&at: &usize| at > keyword && tokens[at].is(symbol::COMMA) && tokens[at - 1].is(symbol::CLOSE_PAREN);
    let commas = Vec::from_iter(top_level(&tokens).filter(follows_list));
    let name = top_level(&tokens).find(|&at| {
        at > keyword && tokens[at].is_identifier() && tokens.get(at + 1).is_some_and(|it| it.is(symbol::OPEN_PAREN))
    });
    let (Some(&first), Some(name)) = (commas.first(), name) else { return vec![tokens] };
    let ends = commas[1..].iter().copied().chain([tokens.len()]);
    let later =
        commas.iter().zip(ends).map(|(comma, end)| [&tokens[..name.min(first)], &tokens[comma + 1..end]].concat());
    [tokens[..first].to_vec()].into_iter().chain(later).collect()
}

fn has_pasted_name(mut head: &[Token]) -> bool {
    while let [name, rest @ ..] = head {
        if name.has(flag::PASTED) && matches!(rest, [next, ..] if next.is(symbol::OPEN_PAREN)) {
            return true;
        }
        head = rest;
    }
    false
}

/// Whether the tokens from the kernel keyword on are those of a function pointer: `__global__ void (*entry)(int)`.
fn points_to_kernel(tokens: &[Token]) -> bool {
    matches!(tokens, [_, _, Token { symbol: symbol::OPEN_PAREN, .. }, Token { symbol: symbol::STAR, .. }, ..])
}

/// Whether the tokens before the kernel keyword make it an explicit instantiation, which is a definition.
fn is_instantiation(prefix: &[Token]) -> bool {
    prefix.iter().any(|token| token.keyword == Keyword::Template)
        && !prefix.iter().any(|token| token.keyword == Keyword::Extern || token.is(symbol::LESS))
}
