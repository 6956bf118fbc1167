//! The directives and comments of one file. glslc reads the rest.

use super::condition::{Test, is_loose};
use crate::base::hash;

/// The extension that lets `#line` name a file.
pub const LINE_NAMES: &str = "GL_GOOGLE_cpp_style_line_directive";

#[derive(Default)]
pub struct Outline {
    pub directives: Vec<Directive>,
    pub comments: Vec<(u32, u32)>,
    /// Where a comment begins that has no end.
    pub open_comment: Option<u32>,
}

pub struct Directive {
    pub start: u32,
    /// Before its line end.
    pub end: u32,
    pub kind: Kind,
}

/// Macros go by a hash of their names.
pub enum Kind {
    Version,
    /// An `#extension` that makes it a warning or an error for `#line` to name a file.
    LineNames,
    /// Without operands if only the compiler can work them out.
    Line(Option<Line>),
    Include {
        name: String,
        is_quoted: bool,
    },
    Define {
        name: u64,
        is_loose: bool,
    },
    Undefine(u64),
    If(Test),
    /// `#elif`, or `#else` with a test that holds.
    Else(Test),
    Endif,
}

pub struct Line {
    pub number: u32,
    /// A number, or a name with its quotes.
    pub source: Option<String>,
}

impl Outline {
    pub fn new(text: &str) -> Self {
        let (mut scanner, mut begins_line) = (Scanner { bytes: text.as_bytes(), at: 0, found: Self::default() }, true);
        while let Some(byte) = scanner.next() {
            if byte == b'#' && begins_line {
                scanner.directive();
            } else if byte == b'"' {
                scanner.string(&mut Vec::new());
            }
            begins_line = byte == b'\n' || (begins_line && byte <= b' ');
        }
        scanner.found
    }

    /// Whether it ends each conditional that it begins, and no other.
    pub fn is_balanced(&self) -> bool {
        let step = |depth: usize, directive: &Directive| match directive.kind {
            Kind::If(_) => Some(depth + 1),
            Kind::Else(_) if depth == 0 => None,
            Kind::Endif => depth.checked_sub(1),
            _ => Some(depth),
        };
        self.directives.iter().try_fold(0, step) == Some(0)
    }
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    found: Outline,
}

impl Scanner<'_> {
    /// The next byte, after any spliced line ends.
    fn peek(&mut self) -> Option<u8> {
        while self.at < self.bytes.len() {
            if self.bytes[self.at] != b'\\' || self.bytes.get(self.at + 1) != Some(&b'\n') {
                return Some(self.bytes[self.at]);
            }
            self.at += 2;
        }
        None
    }

    /// Takes the next byte, unless it ends the line.
    fn in_line(&mut self) -> Option<u8> {
        self.peek().filter(|&byte| byte != b'\n').inspect(|_| self.at += 1)
    }

    /// Takes the next byte. A comment is one blank.
    fn next(&mut self) -> Option<u8> {
        let (byte, start) = (self.peek()?, self.at);
        self.at += 1;
        match if byte == b'/' { self.peek() } else { None } {
            Some(b'/') => while self.in_line().is_some() {},
            Some(b'*') => self.block_comment(start),
            _ => {
                self.at = start + 1;
                return Some(byte);
            }
        }
        self.found.comments.push((start as u32, self.at as u32));
        Some(b' ')
    }

    fn block_comment(&mut self, start: usize) {
        self.at += 1;
        while let Some(byte) = self.peek() {
            self.at += 1;
            if byte == b'*' && self.peek() == Some(b'/') {
                self.at += 1;
                return;
            }
        }
        self.found.open_comment = Some(start as u32);
    }

    fn string(&mut self, text: &mut Vec<u8>) {
        while let Some(byte) = self.in_line() {
            text.push(byte);
            match byte {
                b'"' => return,
                b'\\' => text.extend(self.in_line()),
                _ => {}
            }
        }
    }

    fn directive(&mut self) {
        let (start, mut text) = (self.at as u32 - 1, Vec::new());
        while self.peek().is_some_and(|byte| byte != b'\n') {
            text.extend(self.next());
            if text.last() == Some(&b'"') {
                self.string(&mut text);
            }
        }
        let (end, kind) = (self.at as u32, kind(&String::from_utf8_lossy(&text)));
        self.found.directives.extend(kind.map(|kind| Directive { start, end, kind }));
    }
}

fn kind(text: &str) -> Option<Kind> {
    let (verb, rest) = word(text);
    Some(match verb {
        "version" => Kind::Version,
        "extension" => match word(rest) {
            ("all" | "GL_GOOGLE_include_directive" | LINE_NAMES, behaviour)
                if behaviour.ends_with("warn") || behaviour.ends_with("disable") =>
            {
                Kind::LineNames
            }
            _ => return None,
        },
        "line" => Kind::Line(line(rest)),
        "include" => {
            let between = |open, close| rest.strip_prefix(open)?.strip_suffix(close).filter(|it| !it.contains(close));
            let name = between('"', '"').or(between('<', '>'))?;
            Kind::Include { name: name.to_owned(), is_quoted: rest.starts_with('"') }
        }
        "define" => Kind::Define { name: macro_key(word(rest).0), is_loose: is_loose(rest) },
        "undef" => Kind::Undefine(macro_key(word(rest).0)),
        "ifdef" => Kind::If(Test::defined(word(rest).0)),
        "ifndef" => Kind::If(Test::Not(Box::new(Test::defined(word(rest).0)))),
        "if" => Kind::If(Test::new(rest)),
        "elif" => Kind::Else(Test::new(rest)),
        "else" => Kind::Else(Test::Constant(true)),
        "endif" => Kind::Endif,
        _ => return None,
    })
}

fn line(operands: &str) -> Option<Line> {
    let (number, source) = word(operands);
    let is_octal = number.len() > 1 && number.starts_with('0');
    let is_plain = source.starts_with('"') || source.bytes().all(|byte| byte.is_ascii_digit());
    let number = number.parse().ok().filter(|_| is_plain && !is_octal)?;
    Some(Line { number, source: (!source.is_empty()).then(|| source.to_owned()) })
}

pub fn macro_key(name: &str) -> u64 {
    hash::mix_str(0, name)
}

/// The first word, and what follows it.
pub fn word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
    (word, rest.trim_start())
}
