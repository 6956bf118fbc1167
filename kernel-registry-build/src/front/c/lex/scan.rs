//! Phase 3: one token at a time from text whose lines are already joined.
//!
//! These loops see every byte of every file in an unoptimised build, so they index a plain slice and call little.

use super::splice::Spliced;
use super::{Keyword, Kind, Symbol, Symbols, Token, flag, symbol};

pub struct Scanner<'a> {
    pub text: &'a str,
    pub bytes: &'a [u8],
    pub at: usize,
    /// The position of the first byte.
    pub base: u32,
    /// Whether the text is C++, which has raw strings, digit separators and `::`.
    pub cpp: bool,
    /// Whether the last token is the first of its line.
    pub first_on_line: bool,
    /// The byte range of each comment passed.
    pub comments: Vec<(u32, u32)>,
    /// Where a comment or raw string that never ends begins, and which of the two it is.
    pub unterminated: Option<(usize, &'static str)>,
    /// The text before its lines were joined, if that is not `text` itself.
    original: Option<(&'a str, &'a Spliced)>,
    /// The spelling of the raw string just read, until its token is made.
    raw_spelling: Option<String>,
}

/// Keeps a line of unclosed names from being searched again for each.
const LONGEST_HEADER_NAME: usize = 1024;

/// All tokens of a text that has no directives.
pub fn lex_fragment(text: &str, base: u32, cpp: bool, symbols: &mut Symbols) -> Vec<Token> {
    let (mut scanner, mut tokens) = (Scanner::new(text, base, cpp), Vec::new());
    loop {
        let token = scanner.token(symbols, false);
        if matches!(token.kind, Kind::End) {
            return tokens;
        }
        tokens.push(token);
    }
}

#[inline(always)]
pub const fn is_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'$' | 0x80..)
}

pub fn is_wide_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{180e}' | '\u{200b}' | '\u{feff}')
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, base: u32, cpp: bool) -> Self {
        let (bytes, (comments, unterminated, original, raw_spelling)) = (text.as_bytes(), Default::default());
        Self { text, bytes, at: 0, base, cpp, first_on_line: false, comments, unterminated, original, raw_spelling }
    }

    pub(super) fn of_file(original: &'a str, spliced: &'a Spliced, base: u32, cpp: bool) -> Self {
        Self { original: Some((original, spliced)), ..Self::new(spliced.text(original), base, cpp) }
    }

    /// The next token. `End` comes at the end of the text or, in a directive, of the line.
    pub fn token(&mut self, symbols: &mut Symbols, in_directive: bool) -> Token {
        let before = self.at;
        self.first_on_line = before == 0;
        self.skip_space(in_directive);
        let (bytes, start) = (self.bytes, self.at);
        let (position, flags) = (self.base + start as u32, if start > before { flag::SPACE } else { 0 });
        let mut token = Token { kind: Kind::Punct, flags, keyword: Keyword::None, symbol: symbol::EMPTY, position };
        if start == bytes.len() || bytes[start] == b'\n' {
            token.kind = Kind::End;
            return token;
        }
        if start > 0 && bytes[start - 1] == b'\n' {
            token.flags |= flag::MARGIN;
        }
        token.kind = match bytes[start] {
            b'0'..=b'9' => self.number(),
            b'.' if self.byte(start + 1).is_ascii_digit() => self.number(),
            b'"' | b'\'' => self.quoted(),
            byte if is_word(byte) => self.word(),
            _ => {
                if let Some(symbol) = self.common_punctuator() {
                    token.symbol = symbol;
                    return token;
                }
                if let Some(symbol) = self.digraph() {
                    (token.symbol, token.flags) = (symbol, token.flags | flag::DIGRAPH);
                    return token;
                }
                self.punctuator()
            }
        };
        if matches!(token.kind, Kind::String)
            && let Some(spelling) = self.raw_spelling.take()
        {
            token.symbol = symbols.intern(&spelling);
            return token;
        }
        (token.symbol, token.keyword) = symbols.intern_word(&self.text[start..self.at]);
        token
    }

    /// The `<name>` or `"name"` of an include, in which a backslash or `//` is no escape and no comment.
    pub fn header_name(&mut self, symbols: &mut Symbols) -> Option<Token> {
        self.skip_space(true);
        let start = self.at;
        let (close, kind) = match self.byte(start) {
            b'<' => (b'>', Kind::HeaderName),
            b'"' => (b'"', Kind::String),
            _ => return None,
        };
        let mut end = start + 1;
        while self.byte(end) != close {
            if self.byte(end) == b'\n' || end - start > LONGEST_HEADER_NAME {
                return None;
            }
            end += 1;
        }
        self.at = end + 1;
        Some(Token::new(kind, symbols.intern(&self.text[start..self.at]), self.base + start as u32))
    }

    /// The byte at an offset, or a line end beyond the text.
    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        if at < self.bytes.len() { self.bytes[at] } else { b'\n' }
    }

    pub fn line_end(&self, mut at: usize) -> usize {
        while at < self.bytes.len() && self.bytes[at] != b'\n' {
            at += 1;
        }
        at
    }

    /// The offset after the `/* */` comment that begins at `start`.
    pub fn comment_end(&self, start: usize) -> Option<usize> {
        let mut at = start + 3;
        while at < self.bytes.len() {
            if self.bytes[at] == b'/' && self.bytes[at - 1] == b'*' {
                return Some(at + 1);
            }
            at += 1;
        }
        None
    }

    /// The offset after the literal whose quote is at `start`, if its line closes it.
    pub fn quote_end(&self, start: usize) -> Option<usize> {
        let mut at = start + 1;
        loop {
            match self.byte(at) {
                b'\n' => return None,
                b'\\' if self.byte(at + 1) != b'\n' => at += 2,
                byte if byte == self.bytes[start] => return Some(at + 1),
                _ => at += 1,
            }
        }
    }

    fn skip_space(&mut self, in_directive: bool) {
        let (bytes, mut at) = (self.bytes, self.at);
        while at < bytes.len() {
            match bytes[at] {
                // The last is Ctrl-Z, with which old Windows editors end a file.
                b' ' | b'\t' | 0x0b | 0x0c | 0x1a => at += 1,
                b'\n' if !in_directive => {
                    self.first_on_line = true;
                    at += 1;
                }
                b'/' if matches!(self.byte(at + 1), b'/' | b'*') => {
                    let end = if bytes[at + 1] == b'/' { Some(self.line_end(at)) } else { self.comment_end(at) };
                    let end = end.unwrap_or_else(|| self.give_up(at, "comment"));
                    self.comments.push((at as u32, end as u32));
                    at = end;
                }
                0x80.. if self.wide_space(at) > 0 => at += self.wide_space(at),
                _ => break,
            }
        }
        self.at = at;
    }

    /// The length of one of Unicode's spaces, as text pasted from a web page has, or of the byte order mark of a file that
    /// was appended to another. Otherwise zero.
    fn wide_space(&self, at: usize) -> usize {
        let next = self.text.get(at..).and_then(|rest| rest.chars().next());
        next.filter(|&c| is_wide_space(c)).map_or(0, char::len_utf8)
    }

    fn give_up(&mut self, start: usize, what: &'static str) -> usize {
        self.unterminated = Some((start, what));
        self.bytes.len()
    }

    fn word(&mut self) -> Kind {
        let (bytes, start) = (self.bytes, self.at);
        let mut at = start + 1;
        while at < bytes.len() && is_word(bytes[at]) && (bytes[at] < 0x80 || self.wide_space(at) == 0) {
            at += 1;
        }
        self.at = at;
        if !matches!(self.byte(at), b'"' | b'\'') {
            return Kind::Name;
        }
        match &self.text[start..at] {
            "L" | "u" | "U" | "u8" => self.quoted(),
            "R" | "LR" | "uR" | "UR" | "u8R" if self.cpp && bytes[at] == b'"' => self.raw_string(start),
            _ => Kind::Name,
        }
    }

    /// A preprocessing number (C11 6.4.8).
    fn number(&mut self) -> Kind {
        let mut at = self.at + 1;
        loop {
            match self.byte(at) {
                b'+' | b'-' if matches!(self.bytes[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
                b'\'' if self.cpp && is_word(self.bytes[at - 1]) && self.byte(at + 1).is_ascii_alphanumeric() => {
                    at += 2
                }
                byte if byte == b'.' || (byte < 0x80 && is_word(byte)) => at += 1,
                _ => break,
            }
        }
        self.at = at;
        Kind::Number
    }

    /// Like GCC, takes the rest of the line as one token if the quote is not closed: `#error don't` is legal.
    fn quoted(&mut self) -> Kind {
        let kind = if self.bytes[self.at] == b'"' { Kind::String } else { Kind::Char };
        let (end, kind) =
            self.quote_end(self.at).map_or_else(|| (self.line_end(self.at), Kind::Other), |end| (end, kind));
        self.at = end;
        kind
    }

    /// Lines are not joined between its quotes (C++11 [lex.pptoken]p3), so it is read from the original text.
    fn raw_string(&mut self, prefix: usize) -> Kind {
        let (text, quote) = match self.original {
            Some((text, spliced)) => (text, spliced.original_offset(self.at as u32) as usize),
            None => (self.text, self.at),
        };
        let rest = &text[quote + 1..];
        let delimiter_end = rest.bytes().take(17).position(|byte| !byte.is_ascii_graphic() || b"()\\".contains(&byte));
        let Some(length) = delimiter_end.filter(|&length| rest.as_bytes()[length] == b'(') else { return Kind::Name };
        let close = format!("){}\"", &rest[..length]);
        let Some(found) = rest[length..].find(&close) else {
            self.at = self.give_up(self.at, "raw string");
            return Kind::String;
        };
        let end = quote + 1 + length + found + close.len();
        self.raw_spelling = Some([&self.text[prefix..self.at], &text[quote..end]].concat());
        self.at = self.original.map_or(end, |(_, spliced)| spliced.joined_offset(end as u32) as usize);
        Kind::String
    }

    /// The punctuators that begin no longer one, which need no lookup.
    fn common_punctuator(&mut self) -> Option<Symbol> {
        let symbol = match self.bytes[self.at] {
            b'(' => symbol::OPEN_PAREN,
            b')' => symbol::CLOSE_PAREN,
            b',' => symbol::COMMA,
            b';' => symbol::SEMICOLON,
            b'[' => symbol::OPEN_BRACKET,
            b']' => symbol::CLOSE_BRACKET,
            b'{' => symbol::OPEN_BRACE,
            b'}' => symbol::CLOSE_BRACE,
            b'*' if self.byte(self.at + 1) != b'=' => symbol::STAR,
            _ => return None,
        };
        self.at += 1;
        Some(symbol)
    }

    fn digraph(&mut self) -> Option<Symbol> {
        let (length, symbol) = match self.bytes[self.at..] {
            [b'%', b':', b'%', b':', ..] => (4, symbol::HASH_HASH),
            [b'%', b':', ..] => (2, symbol::HASH),
            [b'<', b'%', ..] => (2, symbol::OPEN_BRACE),
            [b'%', b'>', ..] => (2, symbol::CLOSE_BRACE),
            // `vector<::T>` has none (C++11 [lex.pptoken]p3).
            [b'<', b':', b':', next, ..] if self.cpp && next != b':' && next != b'>' => return None,
            [b'<', b':', ..] => (2, symbol::OPEN_BRACKET),
            [b':', b'>', ..] => (2, symbol::CLOSE_BRACKET),
            _ => return None,
        };
        self.at += length;
        Some(symbol)
    }

    fn punctuator(&mut self) -> Kind {
        let first = self.bytes[self.at];
        self.at += match [first, self.byte(self.at + 1), self.byte(self.at + 2)] {
            [b'<', b'<', b'='] | [b'>', b'>', b'='] | [b'.', b'.', b'.'] => 3,
            [b'-', b'>', b'*'] if self.cpp => 3,
            [b':', b':', _] | [b'.', b'*', _] if self.cpp => 2,
            [b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b'#', second, _] if second == first => 2,
            [b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b'*' | b'/' | b'%' | b'^' | b'!' | b'=', b'=', _] => 2,
            [b'-', b'>', _] => 2,
            _ => 1,
        };
        if matches!(first, b'\\' | b'@' | b'`' | ..b' ' | 0x7f) { Kind::Other } else { Kind::Punct }
    }
}
