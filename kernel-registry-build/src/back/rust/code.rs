//! Tokens as text that people can read, and in which rustc's errors are short: an item, field or statement to a line.

use std::fmt::{Display, Write};

use proc_macro2::{Delimiter, Literal, Spacing, TokenStream, TokenTree};

#[derive(Default)]
pub struct Code {
    pub text: String,
    depth: usize,
    /// What was written last.
    last: Last,
}

#[derive(Clone, Copy, Default)]
enum Last {
    #[default]
    Line,
    /// An opening bracket, or a mark such as `&` that holds on to what follows.
    Prefix,
    /// A name, a literal or a closing bracket.
    Operand,
    /// Anything that a space follows.
    Spaced,
}

/// When a space precedes a token.
#[derive(Clone, Copy)]
enum Gap {
    Never,
    IfSpaced,
    /// As well as if spaced.
    AfterOperand,
}

impl Code {
    /// For the inside of so many blocks.
    pub fn at(depth: usize) -> Self {
        Self { depth, ..Self::default() }
    }

    pub fn of(items: TokenStream) -> String {
        let mut code = Self::default();
        code.items(items);
        code.text
    }

    pub fn items(&mut self, tokens: TokenStream) {
        self.tokens(tokens, true);
        self.end_line();
    }

    /// Writes a line that [`of`](Self::of) gave.
    pub fn line(&mut self, line: &str) {
        self.indent();
        self.text.push_str(line);
    }

    /// Writes one line of a table that only rustc reads, which is faster.
    pub fn row(&mut self, tokens: TokenStream) {
        self.indent();
        let _ = writeln!(self.text, "{tokens}");
    }

    /// Writes `head = [items];` for such a table, with an item to a line.
    pub fn list(&mut self, head: TokenStream, items: impl IntoIterator<Item: Display>) {
        let indent = "    ".repeat(self.depth);
        let _ = writeln!(self.text, "{indent}{head} = [");
        items.into_iter().for_each(|item| _ = writeln!(self.text, "{indent}    {item},"));
        let _ = writeln!(self.text, "{indent}];");
    }

    /// Documents the next item. The text is Markdown, in which users' text has been escaped.
    ///
    /// It is no comment, since rustc moves the rest of a module for each comment that goes through a macro.
    pub fn doc(&mut self, markdown: &str) {
        self.indent();
        // Unoptimised, escaping all docs would add a twentieth to a run.
        let _ = if markdown.contains('"') {
            writeln!(self.text, "#[doc = {}]", Literal::string(markdown))
        } else {
            writeln!(self.text, "#[doc = r\"{markdown}\"]")
        };
    }

    /// Writes the head of a block and its `{`, so that its items need not all be held as tokens at once.
    pub fn open(&mut self, head: TokenStream) {
        self.tokens(head, true);
        self.put("{", Gap::AfterOperand, Last::Prefix);
        self.end_line();
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.put("}", Gap::Never, Last::Operand);
        self.end_line();
    }

    /// `has_lines` says that they are items, fields or statements.
    fn tokens(&mut self, tokens: TokenStream, has_lines: bool) {
        let (mut tokens, mut word, mut awaits_block) = (tokens.into_iter(), String::new(), false);
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == '#' => self.attribute(tokens.next()),
                TokenTree::Punct(mark) => {
                    word.push(mark.as_char());
                    match word.as_bytes() {
                        _ if matches!(mark.spacing(), Spacing::Joint) && mark.as_char() != '\'' => continue,
                        b";" if has_lines => {
                            self.put(";", Gap::Never, Last::Spaced);
                            self.end_line();
                            awaits_block = false;
                        }
                        b"," | b";" | b":" => self.put(&word, Gap::Never, Last::Spaced),
                        b"=" | b"==" | b"->" | b"&&" => self.put(&word, Gap::AfterOperand, Last::Spaced),
                        b">" | b">>" | b"?" => self.put(&word, Gap::Never, Last::Operand),
                        b"<" => self.put(&word, Gap::Never, Last::Prefix),
                        _ => self.put(&word, Gap::IfSpaced, Last::Prefix),
                    }
                }
                TokenTree::Group(group) => {
                    let (delimiter, inside) = (group.delimiter(), group.stream());
                    // The tokens are then moved, and not copied.
                    drop(group);
                    if delimiter == Delimiter::Brace && std::mem::take(&mut awaits_block) {
                        self.open(TokenStream::new());
                        self.items(inside);
                        self.close();
                    } else {
                        self.inline(delimiter, inside);
                    }
                }
                _ => {
                    let _ = write!(word, "{token}");
                    awaits_block |= has_lines && matches!(word.as_bytes(), b"struct" | b"impl" | b"fn" | b"mod");
                    let is_spaced = matches!(word.as_bytes(), b"pub" | b"use" | b"impl" | b"for" | b"dyn" | b"mut");
                    self.put(&word, Gap::AfterOperand, if is_spaced { Last::Spaced } else { Last::Operand });
                }
            }
            word.clear();
        }
    }

    fn inline(&mut self, delimiter: Delimiter, inside: TokenStream) {
        let (open, gap, close) = match delimiter {
            Delimiter::Brace => ("{ ", Gap::AfterOperand, " }"),
            Delimiter::Bracket => ("[", Gap::IfSpaced, "]"),
            _ => ("(", Gap::IfSpaced, ")"),
        };
        self.put(open, gap, Last::Prefix);
        self.tokens(inside, false);
        self.put(close, Gap::Never, Last::Operand);
    }

    fn attribute(&mut self, brackets: Option<TokenTree>) {
        self.end_line();
        self.put("#", Gap::Never, Last::Prefix);
        self.tokens(brackets.into_iter().collect(), false);
        self.end_line();
    }

    fn put(&mut self, text: &str, gap: Gap, next: Last) {
        match (std::mem::replace(&mut self.last, next), gap) {
            (Last::Line, _) => self.indent(),
            (Last::Spaced, Gap::IfSpaced | Gap::AfterOperand) | (Last::Operand, Gap::AfterOperand) => {
                self.text.push(' ')
            }
            _ => {}
        }
        self.text.push_str(text);
    }

    fn indent(&mut self) {
        (0..self.depth).for_each(|_| self.text.push_str("    "));
    }

    fn end_line(&mut self) {
        if !matches!(std::mem::take(&mut self.last), Last::Line) {
            self.text.push('\n');
        }
    }
}
