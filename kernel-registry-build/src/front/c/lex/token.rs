//! The token: twelve bytes, `Copy`, and the same from the lexer to the parser.

use super::{Keyword, Symbol, Symbols, symbol};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u16,
    pub keyword: Keyword,
    /// The spelling. For a kind that has none it is empty, except that a pseudo-token keeps its index here.
    pub symbol: Symbol,
    /// Where it stands, as an offset into all lexed files laid end to end. A token from a macro's body has the
    /// position of the outermost call.
    pub position: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Name,
    Number,
    Char,
    String,
    /// `<stdio.h>` after `#include`.
    HeaderName,
    Punct,
    /// A character that begins no token, or a quote that its line does not close.
    Other,

    // Pseudo-tokens of the lexer.
    /// Stands for the file's directive with this index.
    Directive,
    /// Stands for the file's fold with this index.
    Fold,
    /// In a `#define`, stands for the whole body. Its index is its position, which tells it from any other.
    Deferred,
    /// Stands for the file's Asm4GCN block with this index. Its keyword is `Kernel`.
    Assembly,

    // Pseudo-tokens of the preprocessor.
    /// In a macro's body, the parameter with this index.
    Parameter,
    /// In a variadic macro's body, `__VA_OPT__`.
    VaOpt,
    /// An empty argument. At the end of a replacement it keeps a space for the token that follows.
    Placemarker,
    /// A branch was just skipped.
    SkippedBranch,
    /// The branch being explored has ended.
    BranchEnd,
    /// A header was just entered whose effect is the same for every module that comes here.
    HeaderStart,
    /// That header has ended.
    HeaderEnd,
    /// After the `{` of a struct, the `#pragma pack` value in force.
    Pack,
    End,
}

pub mod flag {
    /// White space precedes it.
    pub const SPACE: u16 = 1;
    /// It stands in the first column.
    pub const MARGIN: u16 = 2;
    /// It names a macro but must never be expanded (C11 6.10.3.4p2).
    pub const PAINTED: u16 = 4;
    /// In a macro's body: `#` precedes it.
    pub const STRINGIFY: u16 = 8;
    /// In a macro's body: `##` follows it.
    pub const PASTE: u16 = 16;
    /// It was spelled as a digraph, such as `<%`.
    pub const DIGRAPH: u16 = 32;
    /// It is the second half of a `>>` that was split for the sake of templates.
    pub const JOINED: u16 = 64;
    /// It stood at an end of an argument that was expanded, so a macro of its name would have replaced it.
    pub const EXPOSED: u16 = 128;
    /// `##` made it, of at least one exposed name.
    pub const PASTED: u16 = 256;
}

/// Pseudo-tokens keep their index above all symbols, so that no comparison with a symbol can match one.
const INDEX: u32 = 1 << 31;

impl Token {
    pub const END: Self = Self::new(Kind::End, symbol::EMPTY, 0);

    pub const fn new(kind: Kind, symbol: Symbol, position: u32) -> Self {
        Self { kind, flags: 0, keyword: Keyword::None, symbol, position }
    }

    pub const fn pseudo(kind: Kind, index: usize, position: u32) -> Self {
        Self::new(kind, Symbol(index as u32 | INDEX), position)
    }

    #[inline(always)]
    pub const fn index(&self) -> usize {
        (self.symbol.0 & !INDEX) as usize
    }

    #[inline(always)]
    pub const fn is(&self, symbol: Symbol) -> bool {
        self.symbol.0 == symbol.0
    }

    #[inline(always)]
    pub const fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    /// Whether it is a name and no keyword.
    #[inline(always)]
    pub const fn is_identifier(&self) -> bool {
        matches!((self.kind, self.keyword), (Kind::Name, Keyword::None))
    }

    pub fn spelling<'a>(&self, symbols: &'a Symbols) -> &'a str {
        match self.symbol {
            _ if self.symbol.0 & INDEX != 0 => "",
            _ if !self.has(flag::DIGRAPH) => symbols.text(self.symbol),
            symbol::OPEN_BRACE => "<%",
            symbol::CLOSE_BRACE => "%>",
            symbol::OPEN_BRACKET => "<:",
            symbol::CLOSE_BRACKET => ":>",
            symbol::HASH => "%:",
            _ => "%:%:",
        }
    }

    /// The tokens with one space wherever they had white space between them.
    pub fn join(tokens: &[Token], symbols: &Symbols) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.has(flag::SPACE) && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(token.spelling(symbols));
        }
        text
    }
}
