//! A whole file as tokens, directives and folds.

use std::rc::Rc;
use std::sync::Arc;

use super::assembly::Blocks;
use super::fold::{self, Fold, Stop};
use super::splice::Spliced;
use super::{Assembly, Directive, DirectiveKind, Keyword, Kind, Scanner, Symbol, Symbols, Token, lex_fragment, symbol};
use crate::base::{Diagnostic, SourceFile, Span, limits};

pub struct LexedFile {
    pub source: Arc<SourceFile>,
    /// The position of its first byte.
    pub base: u32,
    pub tokens: Rc<[Token]>,
    pub directives: Box<[Directive]>,
    pub folds: Box<[Fold]>,
    pub assembly: Vec<Assembly>,
    /// The byte ranges of the comments outside folds, in the joined text.
    pub comments: Vec<(u32, u32)>,
    /// How many directives stand before any other token.
    pub leading_directives: usize,
    /// Why no compiler would accept the file. If set, its conditionals are not linked.
    pub fault: Option<Diagnostic>,
    spliced: Spliced,
    cpp: bool,
}

impl LexedFile {
    pub fn new(source: Arc<SourceFile>, base: u32, cpp: bool, symbols: &mut Symbols) -> Self {
        let spliced = Spliced::new(&source.text);
        let mut lexer = Lexer::new(Scanner::of_file(&source.text, &spliced, base, cpp), base);
        lexer.run(symbols);
        let Lexer { scanner, tokens, mut directives, folds, assembly, .. } = lexer;
        let Scanner { comments, unterminated, .. } = scanner;
        let fault = match unterminated {
            Some((at, what)) => Some((at as u32, at as u32 + 2, format!("unterminated {what}"))),
            None => link(&mut directives).err().map(|(at, fault)| (directives[at].start, directives[at].end, fault)),
        };
        let leading_directives = tokens.iter().take_while(|token| token.kind == Kind::Directive).count();
        let (tokens, directives, folds) = (tokens.into(), directives.into(), folds.into());
        let span = |start, end| Span::new(&source, spliced.original_offset(start), spliced.original_offset(end));
        let fault = fault.map(|(from, to, cause)| Diagnostic::error(cause).at(span(from, to)));
        Self { source, base, tokens, directives, folds, assembly, comments, leading_directives, fault, spliced, cpp }
    }

    /// The text with its lines joined, which all offsets here refer to.
    pub fn text(&self) -> &str {
        self.spliced.text(&self.source.text)
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span::new(&self.source, self.spliced.original_offset(start), self.spliced.original_offset(end))
    }

    /// The same for a range that ends with a token, without any splice that follows it.
    pub fn token_span(&self, start: u32, end: u32) -> Span {
        let span = self.span(start, end - 1);
        Span { end: span.end + 1, ..span }
    }

    pub fn directive_span(&self, directive: &Directive) -> Span {
        self.span(directive.start, directive.end)
    }

    pub fn unfold(&self, index: usize, symbols: &mut Symbols) -> Rc<[Token]> {
        let fold = &self.folds[index];
        let text = &self.text()[fold.start as usize..fold.end as usize];
        fold.tokens.get_or_init(|| lex_fragment(text, self.base + fold.start, self.cpp, symbols).into()).clone()
    }

    /// All tokens of the `#define` whose body this one stands for.
    pub fn definition(&self, deferred: Token, symbols: &mut Symbols) -> Vec<Token> {
        let start = deferred.position - self.base;
        let directive = &self.directives[self.directives.partition_point(|directive| directive.end < start)];
        let body =
            lex_fragment(&self.text()[start as usize..directive.end as usize], deferred.position, self.cpp, symbols);
        [&directive.tokens[..directive.tokens.len() - 1], &body].concat()
    }

    /// The macro of its include guard, if all of the file stands in `#ifndef X`, and that defines `X` at once.
    pub fn guard(&self) -> Option<Symbol> {
        // `pack(…)`, `push_macro(…)` and `pop_macro(…)` act each time, so they must stand inside the guard.
        let is_pragma = |directive: &&Directive| directive.kind == DirectiveKind::Pragma;
        let acts = |directive: &Directive| directive.tokens.get(1).is_some_and(|next| next.is(symbol::OPEN_PAREN));
        let mut directives = self.directives.iter();
        let test = directives.find(|directive| !is_pragma(directive) || acts(directive))?;
        let definition = directives.find(|directive| !is_pragma(directive))?;
        let name = test.absent_name()?;
        let is_guard = test.token < self.leading_directives
            && test.next == test.last
            && self.directives[test.last].token + 1 == self.tokens.len()
            && definition.kind == DirectiveKind::Define
            && definition.subject() == Some(name);
        is_guard.then_some(name)
    }
}

struct Lexer<'a> {
    scanner: Scanner<'a>,
    base: u32,
    tokens: Vec<Token>,
    directives: Vec<Directive>,
    folds: Vec<Fold>,
    assembly: Vec<Assembly>,
    blocks: Blocks,
    /// How deep in a body the next directive seems to be. Macros and conditionals can make this wrong, which only
    /// costs time.
    body_depth: i32,
    /// An earlier fold stopped for what stands here; one begun before it would measure the same bytes again.
    no_fold_before: usize,
}

impl<'a> Lexer<'a> {
    fn new(scanner: Scanner<'a>, base: u32) -> Self {
        let (tokens, directives, folds, assembly, blocks) = Default::default();
        Self { scanner, base, tokens, directives, folds, assembly, blocks, body_depth: 0, no_fold_before: 0 }
    }

    fn run(&mut self, symbols: &mut Symbols) {
        let mut previous = symbol::EMPTY;
        loop {
            let token = self.scanner.token(symbols, false);
            if matches!(token.kind, Kind::End) {
                return;
            }
            if token.is(symbol::HASH) && self.scanner.first_on_line {
                let start = (token.position - self.base) as usize;
                let directive = Directive::read(&mut self.scanner, symbols, start, self.tokens.len());
                self.tokens.push(Token::pseudo(Kind::Directive, self.directives.len(), token.position));
                self.directives.push(directive);
            } else if token.is(symbol::ASSEMBLY) && !self.scanner.cpp {
                let block = Token::pseudo(Kind::Assembly, self.assembly.len(), token.position);
                self.tokens.push(Token { keyword: Keyword::Kernel, ..block });
                self.assembly.push(self.blocks.read(&mut self.scanner, symbols, token.position - self.base));
                self.body_depth = 0;
            } else {
                self.tokens.push(token);
                let opens_body =
                    token.is(symbol::OPEN_BRACE) && matches!(previous, symbol::CLOSE_PAREN | symbol::ASSIGN);
                self.body_depth = opens_body as i32;
                previous = token.symbol;
            }
            if self.body_depth > 0 && self.scanner.at >= self.no_fold_before {
                self.fold();
            }
        }
    }

    fn fold(&mut self) {
        let (fold, stop) = fold::measure(&self.scanner, self.body_depth);
        self.body_depth = if matches!(stop, Stop::Directive) { self.body_depth + fold.net } else { 0 };
        if let Stop::Notable(at) = stop {
            self.no_fold_before = at;
        }
        if fold.end > fold.start {
            self.scanner.at = fold.end as usize;
            self.tokens.push(Token::pseudo(Kind::Fold, self.folds.len(), self.base + fold.start));
            self.folds.push(fold);
        }
    }
}

/// Links the branches of each conditional, or gives the directive at fault.
fn link(directives: &mut [Directive]) -> Result<(), (usize, String)> {
    // The latest branch of each open conditional.
    let mut open: Vec<usize> = Vec::new();
    for index in 0..directives.len() {
        let name = match directives[index].kind {
            DirectiveKind::If(_) if open.len() == limits::CONDITIONAL_NESTING => {
                return Err((index, format!("conditionals are nested more than {} deep", open.len())));
            }
            DirectiveKind::If(_) => {
                directives[index].first = index;
                open.push(index);
                continue;
            }
            DirectiveKind::Elif(_) => "#elif",
            DirectiveKind::Else => "#else",
            DirectiveKind::Endif => "#endif",
            _ => continue,
        };
        let previous = open.pop().ok_or_else(|| (index, format!("`{name}` without `#if`")))?;
        let first = directives[previous].first;
        directives[previous].next = index;
        (directives[index].first, directives[index].previous) = (first, previous);
        if directives[index].kind == DirectiveKind::Endif {
            let mut branch = first;
            while branch != index {
                directives[branch].last = index;
                branch = directives[branch].next;
            }
        } else if directives[previous].kind == DirectiveKind::Else {
            return Err((index, format!("`{name}` after `#else`")));
        } else {
            open.push(index);
        }
    }
    open.pop()
        .map_or(Ok(()), |branch| Err((directives[branch].first, "unterminated `#if`: no `#endif` closes it".into())))
}
