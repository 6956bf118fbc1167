//! PTX as words, directives, strings and single punctuation marks.

use std::sync::Arc;

use crate::base::{Diagnostic, SourceFile, Span};

#[derive(Clone)]
pub struct Tokens<'a> {
    file: &'a Arc<SourceFile>,
    /// The last token that was read.
    start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(file: &'a Arc<SourceFile>) -> Self {
        Self { file, start: 0, end: 0 }
    }

    /// Empty at the end of the file.
    pub fn next(&mut self) -> Result<&'a str, Diagnostic> {
        let (text, bytes) = (&self.file.text, self.file.text.as_bytes());
        loop {
            self.start = self.end;
            let rest = &bytes[self.start..];
            let until = |end: &str, from: usize| text[self.start + from..].find(end).map(|at| at + from + end.len());
            let word = |is_part: fn(&u8) -> bool| 1 + rest[1..].iter().take_while(|byte| is_part(byte)).count();
            let (length, is_token) = match rest {
                [] => return Ok(""),
                [b' ' | b'\t' | b'\n' | b'\r' | 0x0b | 0x0c, ..] => (1, false),
                [b'/', b'/', ..] | [b'#', ..] => (until("\n", 1).unwrap_or(rest.len()), false),
                [b'/', b'*', ..] => (until("*/", 2).ok_or_else(|| self.error("unterminated comment"))?, false),
                [b'"', ..] => (until("\"", 1).ok_or_else(|| self.error("unterminated string"))?, true),
                [b'0'..=b'9', ..] => (word(|byte| byte.is_ascii_alphanumeric() || *byte == b'.'), true),
                [byte, ..] if is_word(byte) || matches!(byte, b'.' | b'%') => (word(is_word), true),
                _ => (1, true),
            };
            self.end += length;
            if is_token {
                return Ok(&text[self.start..self.end]);
            }
        }
    }

    pub fn peek(&self) -> Result<&'a str, Diagnostic> {
        self.clone().next()
    }

    pub fn skip(&mut self) -> Result<(), Diagnostic> {
        self.next().map(|_| ())
    }

    pub fn consume(&mut self, token: &str) -> Result<bool, Diagnostic> {
        Ok(self.peek()? == token && self.next()? == token)
    }

    /// The token after the next.
    pub fn after_keyword(&mut self) -> Result<&'a str, Diagnostic> {
        self.skip()?;
        self.next()
    }

    pub fn number(&mut self) -> Result<u64, Diagnostic> {
        let text = self.next()?.trim_end_matches('U');
        let value = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16),
            [b'0', _, ..] => u64::from_str_radix(text, 8),
            _ => text.parse(),
        };
        value.map_err(|_| self.error("expected a number"))
    }

    /// Steps over the brackets that come next.
    pub fn skip_group(&mut self) -> Result<(), Diagnostic> {
        self.skip()?;
        self.skip_rest_of_group()
    }

    /// Steps to the end of the brackets that are open. Bodies are most of a file, so this looks at bytes, not tokens.
    pub fn skip_rest_of_group(&mut self) -> Result<(), Diagnostic> {
        let bytes = self.file.text.as_bytes();
        let opening = self.last_span();
        let mut depth = 1;
        while depth > 0 {
            while self.end < bytes.len()
                && !matches!(bytes[self.end], b'{' | b'}' | b'(' | b')' | b'/' | b'"' | b'[' | b']')
            {
                self.end += 1;
            }
            match self.next()?.as_bytes() {
                [b'{' | b'(' | b'['] => depth += 1,
                [b'}' | b')' | b']'] => depth -= 1,
                [] => return Err(Diagnostic::error("the file ends before this bracket is closed").at(opening)),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn last_span(&self) -> Span {
        Span::new(self.file, self.start as u32, self.end as u32)
    }

    pub fn error(&self, message: &str) -> Diagnostic {
        Diagnostic::error(message).at(self.last_span())
    }
}

fn is_word(byte: &u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}
