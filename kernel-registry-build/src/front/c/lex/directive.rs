//! A directive line, and the links between the directives of one conditional.

use std::cell::Cell;
use std::rc::Rc;

use super::{Kind, Scanner, Symbol, Symbols, Token, deferred, symbol};

pub struct Directive {
    pub kind: DirectiveKind,
    /// What follows the directive's name.
    pub tokens: Rc<[Token]>,
    /// The offsets of its `#` and of its line end, in the joined text.
    pub start: u32,
    pub end: u32,
    /// The index of its pseudo-token among the file's tokens.
    pub token: usize,
    /// For the directives of a conditional: the indices of its `#if`, of the neighbouring branches and of its `#endif`.
    pub first: usize,
    pub previous: usize,
    pub next: usize,
    pub last: usize,
    /// For a `#define`: its macro, once parsed.
    pub definition: Cell<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DirectiveKind {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Include,
    IncludeNext,
    Pragma,
    Line,
    Error,
    /// `#warning`, `#ident` and a lone `#`.
    Ignored,
    Unknown(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Expression,
    Defined,
    Undefined,
}

impl Directive {
    /// Reads the rest of the line after a `#` at `start`.
    pub fn read(scanner: &mut Scanner<'_>, symbols: &mut Symbols, start: usize, token: usize) -> Self {
        let name = scanner.token(symbols, true);
        let mut tokens = Vec::new();
        let kind = if name.kind == Kind::Number {
            // A line marker, as `cpp` writes them.
            tokens.push(name);
            DirectiveKind::Line
        } else {
            DirectiveKind::named(name.symbol, symbols)
        };
        let (mut wants_header, mut before_body) = (kind.is_include(), kind == DirectiveKind::Define);
        loop {
            let header = if wants_header { scanner.header_name(symbols) } else { None };
            let token = if let Some(header) = header { header } else { scanner.token(symbols, true) };
            if matches!(token.kind, Kind::End) {
                break;
            }
            wants_header = token.is(symbol::OPEN_PAREN)
                && matches!(tokens.last(), Some(Token { symbol: symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT, .. }));
            tokens.push(token);
            if before_body && (token.is(symbol::CLOSE_PAREN) || (tokens.len() == 1 && scanner.byte(scanner.at) != b'('))
            {
                before_body = false;
                if let Some(end) = deferred::body_end(scanner) {
                    let position = scanner.base + std::mem::replace(&mut scanner.at, end) as u32;
                    tokens.push(Token::pseudo(Kind::Deferred, position as usize, position));
                }
            }
        }
        let (start, end, definition) = (start as u32, scanner.at as u32, Cell::new(0));
        Self { kind, tokens: tokens.into(), start, end, token, first: 0, previous: 0, next: 0, last: 0, definition }
    }

    /// The name that `#ifndef X`, `#if !defined X` or `#if !defined(X)` tests.
    pub fn absent_name(&self) -> Option<Symbol> {
        match (self.kind, &*self.tokens) {
            (DirectiveKind::If(Test::Undefined), [name, ..]) => Some(name.symbol),
            (DirectiveKind::If(Test::Expression), [not, defined, name] | [not, defined, _, name, _])
                if not.is(symbol::NOT) && defined.is(symbol::DEFINED) && name.kind == Kind::Name =>
            {
                Some(name.symbol)
            }
            _ => None,
        }
    }

    pub fn changed_macro(&self) -> Option<Symbol> {
        self.subject().filter(|_| matches!(self.kind, DirectiveKind::Define | DirectiveKind::Undef))
    }

    /// The name that it begins with.
    pub fn subject(&self) -> Option<Symbol> {
        match &*self.tokens {
            [Token { kind: Kind::Name, symbol, .. }, ..] => Some(*symbol),
            _ => None,
        }
    }
}

impl DirectiveKind {
    fn named(name: Symbol, symbols: &Symbols) -> Self {
        match symbols.text(name).as_bytes() {
            b"define" => Self::Define,
            b"endif" => Self::Endif,
            b"include" => Self::Include,
            b"if" => Self::If(Test::Expression),
            b"ifdef" => Self::If(Test::Defined),
            b"ifndef" => Self::If(Test::Undefined),
            b"elif" => Self::Elif(Test::Expression),
            b"elifdef" => Self::Elif(Test::Defined),
            b"elifndef" => Self::Elif(Test::Undefined),
            b"else" => Self::Else,
            b"undef" => Self::Undef,
            b"include_next" => Self::IncludeNext,
            b"pragma" => Self::Pragma,
            b"line" => Self::Line,
            b"error" => Self::Error,
            b"" | b"warning" | b"ident" | b"sccs" => Self::Ignored,
            _ => Self::Unknown(name),
        }
    }

    pub fn is_include(self) -> bool {
        matches!(self, Self::Include | Self::IncludeNext)
    }
}
