//! Moving over words, without knowing what they mean.

use super::{Parsed, Parser};
use crate::base::Set;
use crate::ir::code::Words;
use crate::ir::{Word, WordClass};

const KEYWORDS: &str = "__attribute__ asm auto bool break case char const continue default do double else enum extern \
    float for goto if inline int long register return short signed sizeof static struct switch typedef union unsigned \
    void volatile while";
const CPP_KEYWORDS: &str = "catch class constexpr decltype delete explicit friend mutable namespace new operator private \
    protected public template this throw try typename using virtual";

/// A bracket that nothing closes reaches to the end.
pub fn closers(words: &[Word]) -> Vec<usize> {
    let (mut closers, mut open) = (vec![words.len(); words.len()], Vec::new());
    for (at, word) in words.iter().enumerate() {
        match &*word.text {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => open.pop().into_iter().for_each(|opener| closers[opener] = at),
            _ => {}
        }
    }
    closers
}

impl<'w> Parser<'w> {
    pub(super) fn at(&self) -> usize {
        self.place.rest.start
    }

    pub(super) fn is_over(&self) -> bool {
        self.place.rest.is_empty()
    }

    pub(super) fn go_to(&mut self, at: usize) {
        self.place.rest.start = at.min(self.place.rest.end);
    }

    /// The text of the word at this index, or nothing beyond what is being read.
    pub(super) fn text(&self, at: usize) -> &'w str {
        if at < self.place.rest.end { &self.words[at].text } else { "" }
    }

    pub(super) fn peek(&self) -> &'w str {
        self.text(self.at())
    }

    pub(super) fn advance(&mut self) -> &'w str {
        let text = self.peek();
        self.go_to(self.at() + 1);
        text
    }

    pub(super) fn consume(&mut self, text: &str) -> bool {
        self.peek() == text && self.advance() == text
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.consume(text) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn unexpected(&self) -> String {
        match self.peek() {
            "" => "the statement ends too early".into(),
            text => format!("`{text}` is not understood here"),
        }
    }

    pub(super) fn is_name(&self, at: usize) -> bool {
        let text = self.text(at);
        text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
            && !text.ends_with(['\'', '"'])
            && !matches!(self.words[at].class, WordClass::Type(None))
            && !self.keywords.contains(text)
    }

    /// The index after the word at this one, or after the brackets that it opens.
    pub(super) fn after(&self, at: usize) -> usize {
        if matches!(self.text(at), "(" | "[" | "{") { self.closers[at] + 1 } else { at + 1 }
    }

    /// Reads the brackets that begin here, if they are of this kind, and gives their inside.
    pub(super) fn group(&mut self, open: &str) -> Option<Words> {
        let at = self.at();
        let inside =
            (self.peek() == open && self.closers[at] < self.place.rest.end).then(|| at + 1..self.closers[at])?;
        self.go_to(inside.end + 1);
        Some(inside)
    }

    /// Reads what stands between these brackets, which must begin here.
    pub(super) fn inside<T>(&mut self, open: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let inside = self.group(open).ok_or_else(|| self.unexpected())?;
        self.over(inside, read)
    }

    /// Reads up to one of these words outside all brackets, or to the end.
    pub(super) fn until(&mut self, ends: &[&str]) -> Words {
        let start = self.at();
        while !self.is_over() && !ends.contains(&self.peek()) {
            self.go_to(self.after(self.at()));
        }
        start..self.at()
    }

    /// The index after the `<…>` at this one, if it can be a template's arguments.
    pub(super) fn after_angles(&self, mut at: usize) -> Option<usize> {
        const LONGEST: usize = 256;
        let mut depth = 0;
        (self.text(at) == "<").then_some(())?;
        for _ in 0..LONGEST {
            match self.text(at) {
                "<" => depth += 1,
                ">" => depth -= 1,
                ">>" => depth -= 2,
                "" | ";" | "{" | "}" | ")" | "&&" | "||" => return None,
                _ => {}
            }
            at = self.after(at);
            if depth <= 0 {
                return Some(at);
            }
        }
        None
    }

    pub(super) fn skip_attributes(&mut self) {
        loop {
            match (self.peek(), self.text(self.at() + 1)) {
                ("__attribute__" | "__declspec" | "alignas" | "__align__", "(") => {
                    self.go_to(self.after(self.at() + 1))
                }
                ("[", "[") => self.go_to(self.after(self.at())),
                _ => return,
            }
        }
    }

    /// Reads items between commas, up to the end. A comma may follow the last.
    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.is_over() {
            items.push(item(self)?);
            if !self.consume(",") {
                break;
            }
        }
        Ok(items)
    }

    pub(super) fn spell(&self, words: Words) -> String {
        self.words[words].iter().map(|word| &*word.text).collect()
    }
}

pub fn keywords(is_cpp: bool) -> Set<&'static str> {
    KEYWORDS.split(' ').chain(CPP_KEYWORDS.split(' ').filter(|_| is_cpp)).collect()
}
