//! Reading a function's body word by word.

use crate::base::Diagnostic;
use crate::ir::{Word, WordClass};

#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub rest: &'a [Word],
    /// What to point at when nothing is left.
    pub fallback: &'a Word,
}

/// `for (T i = start; i < bound; i++)`.
pub struct Header<'a> {
    pub ty: &'a [Word],
    pub counter: &'a Word,
    pub start: i64,
    pub bound: &'a Word,
}

impl<'a> Words<'a> {
    pub fn peek(&self) -> &'a str {
        self.rest.first().map_or("", |word| &word.text)
    }

    pub fn here(&self) -> &'a Word {
        self.rest.first().unwrap_or(self.fallback)
    }

    pub fn take(&mut self, count: usize) -> &'a [Word] {
        let taken;
        (taken, self.rest) = self.rest.split_at(count.min(self.rest.len()));
        taken
    }

    pub fn consume(&mut self, text: &str) -> bool {
        self.peek() == text && !self.take(1).is_empty()
    }

    /// Reads the brackets that begin here, if they are of this kind, and gives their inside.
    pub fn group(&mut self, open: &str) -> Option<Words<'a>> {
        let length = group_length(self.rest).filter(|_| self.peek() == open)?;
        let fallback = self.here();
        Some(Words { rest: &self.take(length)[1..length - 1], fallback })
    }

    /// Reads up to one of these words outside all brackets, or to the end.
    pub fn until(&mut self, ends: &[&str]) -> &'a [Word] {
        let mut length = 0;
        while self.rest.get(length).is_some_and(|word| !ends.contains(&&*word.text)) {
            length += group_length(&self.rest[length..]).unwrap_or(1);
        }
        self.take(length)
    }

    /// Reads one statement without looking into it. Braces around it are dropped.
    pub fn statement(&mut self) -> Words<'a> {
        if let Some(block) = self.group("{") {
            return block;
        }
        let (start, fallback) = (self.rest, self.here());
        let mut open_ifs = 0;
        loop {
            while matches!(self.peek(), "for" | "if" | "while" | "switch") {
                open_ifs += usize::from(self.take(1)[0].text == "if");
                self.group("(");
            }
            if self.group("{").is_none() {
                self.until(&[";"]);
                self.take(1);
            }
            if open_ifs == 0 || !self.consume("else") {
                return Words { rest: &start[..start.len() - self.rest.len()], fallback };
            }
            open_ifs -= 1;
        }
    }

    /// Reads the `<…>` that begins here, if it can be a template's arguments.
    pub fn angles(&mut self) -> bool {
        let mut depth = 0;
        for (at, word) in self.rest.iter().enumerate() {
            match &*word.text {
                "<" => depth += 1,
                ">" => depth -= 1,
                ">>" => depth -= 2,
                ";" | "{" | "}" | "=" | "&&" | "||" => break,
                _ => {}
            }
            if depth <= 0 {
                return at > 0 && !self.take(at + 1).is_empty();
            }
        }
        false
    }

    /// Reads what would be the type of a declaration that begins here. One name in it may be of an unknown type.
    pub fn specifiers(&mut self) -> &'a [Word] {
        let (start, mut has_type) = (self.rest, false);
        while let Some(word) = self.rest.first() {
            has_type = match (&word.class, &*word.text) {
                (_, "else" | "do" | "goto" | "case" | "delete") => break,
                (_, "::") => false,
                (WordClass::Type(None), text) => has_type || text == "auto",
                (WordClass::Type(_), _) => true,
                (WordClass::Name, _) if !has_type => true,
                _ => break,
            };
            self.take(1);
            self.angles();
        }
        &start[..start.len() - self.rest.len()]
    }

    /// Reads the head of a counted loop, from its `for`.
    pub fn header(&mut self) -> Result<Header<'a>, Diagnostic> {
        let fault = error(
            self.here(),
            "this loop is not of the form `for (int i = 0; i < n; i++)`, with a literal or a parameter for `n`",
        );
        self.take(1);
        let mut inside = self.group("(").ok_or_else(|| fault.clone())?;
        let ([ty @ .., counter, assign, start], _, [tested, less, bound @ ..], _, step) =
            (inside.until(&[";"]), inside.take(1), inside.until(&[";"]), inside.take(1), inside.rest)
        else {
            return Err(fault);
        };
        let [bound] = without_parentheses(bound) else { return Err(fault) };
        let step = step.iter().map(|word| &*word.text).collect::<Vec<_>>();
        let name = &*counter.text;
        let is_counted =
            [&[name, "++"][..], &["++", name], &[name, "+=", "1"]].contains(&&step[..]) && tested.text == name;
        let is_wide = spell(ty) == "std :: size_t"
            || ty.iter().all(
                |word| matches!(&word.class, WordClass::Type(Some(ty)) if ty.is_integer() && ty.size() >= Some(4)),
            );
        match literal(start) {
            Some(start) if is_counted && is_wide && !ty.is_empty() && assign.text == "=" && less.text == "<" => {
                Ok(Header { ty, counter, start: start.into(), bound })
            }
            _ => Err(fault),
        }
    }
}

/// The length of the brackets that the words begin with, or 1 if they begin with none.
pub fn group_length(words: &[Word]) -> Option<usize> {
    let mut depth = 0;
    let is_last = |word: &Word| {
        depth += i32::from(matches!(&*word.text, "(" | "[" | "{")) - i32::from(matches!(&*word.text, ")" | "]" | "}"));
        depth <= 0
    };
    words.iter().position(is_last).map(|last| last + 1)
}

/// For a single word, which a macro often wraps in them.
fn without_parentheses(mut words: &[Word]) -> &[Word] {
    while let [open, inside @ .., close] = words {
        if open.text != "(" || close.text != ")" {
            break;
        }
        words = inside;
    }
    words
}

pub fn literal(word: &Word) -> Option<u32> {
    match word.text.trim_end_matches(['u', 'U', 'l', 'L']).to_ascii_lowercase() {
        text if text.starts_with("0x") => u32::from_str_radix(&text[2..], 16).ok(),
        text => u32::from_str_radix(&text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

pub fn is_assignment(word: &Word) -> bool {
    matches!(&*word.text, "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" | "++" | "--")
}

/// The indices of the words that may name a variable, which a member's name does not.
pub fn variables(words: &[Word]) -> impl Iterator<Item = usize> {
    let is_scope = |at: usize| words.get(at).is_some_and(|word| word.text == "::");
    (0..words.len()).filter(move |&at| {
        let is_qualified = is_scope(at.wrapping_sub(1)) || is_scope(at + 1);
        words[at].text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
            && !is_member(words, at)
            && !is_qualified
    })
}

pub fn is_member(words: &[Word], at: usize) -> bool {
    at > 0 && matches!(&*words[at - 1].text, "." | "->")
}

/// Whether the word before this one ends an operand, so that a `&` or `*` here stands between two.
pub fn follows_operand(words: &[Word], at: usize) -> bool {
    let ends_cast = at > 1
        && words[at - 1].text == ")"
        && (words[at - 2].text == "*" || matches!(words[at - 2].class, WordClass::Type(_)));
    at > 0 && !ends_cast && words[at - 1].text.ends_with(|c: char| c.is_alphanumeric() || "_)]".contains(c))
}

pub fn spell(words: &[Word]) -> String {
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

pub fn error(word: &Word, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(word.span.clone())
}
