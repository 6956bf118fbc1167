//! A macro's body with its arguments in place: `#`, `##` and `__VA_OPT__` (C23 6.10.5).

use std::rc::Rc;

use super::Preprocessor;
use super::budget::cost;
use super::definition::{Macro, parenthesised};
use super::expand::Arguments;
use crate::base::Warning;
use crate::front::c::{Column, Kind, Scanner, Token, flag, symbol};

const SPACE: Token = Token { kind: Kind::Placemarker, flags: flag::SPACE, ..Token::END };

struct Call {
    name: Token,
    arguments: Arguments,
    /// Each argument with its macros expanded, once it is needed.
    expanded: Vec<Option<Expanded>>,
    is_variadic: bool,
}

#[derive(Clone)]
struct Expanded {
    tokens: Vec<Token>,
    /// Whether it ends in a space and a macro that came to nothing.
    ends_in_space: bool,
}

impl Preprocessor<'_> {
    pub(super) fn replace(&mut self, definition: &Macro, name: Token, arguments: Option<Arguments>) -> Rc<[Token]> {
        let none =
            || Arguments { tokens: definition.body.clone(), ranges: Vec::new(), omits_variadic: false, last_space: 0 };
        let arguments = arguments.unwrap_or_else(none);
        let is_variadic = matches!(definition.form, super::definition::Form::Function { variadic: true, .. });
        let mut call = Call { name, expanded: vec![None; arguments.ranges.len()], arguments, is_variadic };
        let mut out = Vec::with_capacity(definition.body.len() + call.arguments.tokens.len());
        if self.substitute(&definition.body, false, &mut call, &mut out) {
            drop_placemarkers(&mut out);
        }
        out.into()
    }

    /// Appends the body to `out`. True if that may have left placemarkers there.
    fn substitute(&mut self, mut body: &[Token], ends_in_paste: bool, call: &mut Call, out: &mut Vec<Token>) -> bool {
        let (mut after_paste, mut has_placemarkers) = (false, false);
        while let [token, rest @ ..] = body {
            body = rest;
            let mut before_paste = token.has(flag::PASTE);
            let is_text = !matches!(token.kind, Kind::Parameter | Kind::VaOpt);
            if is_text {
                out.push(Token { flags: token.flags & !flag::PASTE, position: call.name.position, ..*token });
            }
            if !is_text || after_paste {
                let (start, mut ends_in_space) = (out.len() - is_text as usize, false);
                if matches!(token.kind, Kind::VaOpt) {
                    let inside = parenthesised(rest).unwrap_or_default();
                    before_paste = rest[inside.len() + 1].has(flag::PASTE);
                    body = &rest[inside.len() + 2..];
                    if !self.expanded_argument(call, call.expanded.len() - 1).tokens.is_empty() {
                        has_placemarkers |= self.substitute(inside, before_paste, call, out);
                    }
                } else if !is_text {
                    let is_operand = after_paste || before_paste || token.has(flag::STRINGIFY);
                    ends_in_space = self.append_argument(call, token.index(), is_operand, out);
                    // GNU: `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no variable arguments.
                    let is_variadic = call.is_variadic && token.index() + 1 == call.expanded.len();
                    if after_paste && is_variadic && out[start - 1].is(symbol::COMMA) && !token.has(flag::STRINGIFY) {
                        if call.arguments.omits_variadic {
                            out[start - 1] = Token::new(Kind::Placemarker, symbol::EMPTY, call.name.position);
                        } else if let Some(first) = out.get_mut(start) {
                            first.flags |= call.arguments.last_space;
                        }
                        self.spend(out.len() - start, call.name);
                        (after_paste, has_placemarkers) = (before_paste, true);
                        if self.error.is_some() {
                            break;
                        }
                        continue;
                    }
                }
                has_placemarkers |= self.finish_operand(*token, call.name, start, out);
                if after_paste {
                    self.paste(call.name, start, out);
                }
                if ends_in_space && !(ends_in_paste && body.is_empty()) {
                    out.push(SPACE);
                    has_placemarkers = true;
                }
                if self.error.is_some() {
                    break;
                }
            }
            after_paste = before_paste;
        }
        has_placemarkers
    }

    /// Gives what one token of the body became, `out[start..]`, that token's `#` and spacing. True if it is empty.
    fn finish_operand(&mut self, token: Token, name: Token, start: usize, out: &mut Vec<Token>) -> bool {
        self.spend(out.len() - start, name);
        if token.has(flag::STRINGIFY) {
            let mut operand = out.split_off(start);
            drop_placemarkers(&mut operand);
            out.push(self.stringify(&operand, name));
        }
        let is_empty = out.len() == start;
        if is_empty {
            out.push(Token::new(Kind::Placemarker, symbol::EMPTY, name.position));
        }
        let first = &mut out[start];
        first.flags = first.flags & !flag::MARGIN | token.flags & flag::SPACE;
        is_empty
    }

    /// True if a space follows it.
    fn append_argument(&mut self, call: &mut Call, index: usize, as_written: bool, out: &mut Vec<Token>) -> bool {
        let written = &call.arguments.tokens[call.arguments.ranges[index].clone()];
        let (start, mut ends_in_space) = (out.len(), false);
        if as_written || !self.has_macro(written) {
            out.extend_from_slice(written);
        } else {
            let expanded = self.expanded_argument(call, index);
            out.extend_from_slice(&expanded.tokens);
            ends_in_space = expanded.ends_in_space;
        }
        let end = out.len();
        if !as_written && end > start {
            out[start].flags |= flag::EXPOSED;
            out[end - 1].flags |= flag::EXPOSED;
        }
        ends_in_space
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call, index: usize) -> &'c Expanded {
        let Arguments { tokens, ranges, .. } = &call.arguments;
        call.expanded[index].get_or_insert_with(|| {
            self.isolated(tokens.clone(), ranges[index].clone(), |this| Expanded {
                tokens: this.read_to_end(),
                ends_in_space: this.carried_flags & flag::SPACE != 0,
            })
        })
    }

    fn has_macro(&self, mut tokens: &[Token]) -> bool {
        while let [token, rest @ ..] = tokens {
            if matches!(token.kind, Kind::Name) && self.state.get(Column::Macro, token.symbol.0) != 0 {
                return true;
            }
            tokens = rest;
        }
        false
    }

    /// Joins `out[at]` to the token before it.
    fn paste(&mut self, name: Token, at: usize, out: &mut Vec<Token>) {
        let (left, right) = (out[at - 1], out[at]);
        let pasted = match (left.kind, right.kind) {
            (_, Kind::Placemarker) => left,
            (Kind::Placemarker, _) => right,
            _ => {
                let text = [left.spelling(&self.symbols), right.spelling(&self.symbols)].concat();
                self.spend(cost::TEXT + text.len() / cost::BYTES_PER_TOKEN, name);
                let mut scanner = Scanner::new(&text, 0, self.target.is_cpp());
                let token = scanner.token(&mut self.symbols, true);
                if scanner.at < text.len() || matches!(token.kind, Kind::End | Kind::Other) {
                    let message = format!("`##` makes `{text}`, which is not one token");
                    return self.warn(Warning::Preprocessor, message, self.span(name));
                }
                Token { position: name.position, flags: token.flags | self.note_paste(token, [left, right]), ..token }
            }
        };
        out[at - 1] = Token { flags: pasted.flags & !flag::SPACE | left.flags & flag::SPACE, ..pasted };
        out.remove(at);
    }

    fn stringify(&mut self, tokens: &[Token], name: Token) -> Token {
        let mut text = String::from('"');
        for token in tokens {
            if matches!(token.kind, Kind::Placemarker) {
                continue;
            }
            if text.len() > 1 && token.has(flag::SPACE) {
                text.push(' ');
            }
            let spelling = token.spelling(&self.symbols);
            match token.kind {
                Kind::String | Kind::Char => escape(spelling, &mut text),
                _ => text.push_str(spelling),
            }
            self.spend(1 + spelling.len() / cost::BYTES_PER_TOKEN, name);
            if self.error.is_some() {
                break;
            }
        }
        text.push('"');
        Token::new(Kind::String, self.symbols.intern(&text), name.position)
    }
}

/// Removes the placemarkers, and hands the space before each to the next token. One stays if a space is left over.
fn drop_placemarkers(tokens: &mut Vec<Token>) {
    let (all, mut kept, mut at, mut space) = (&mut tokens[..], 0, 0, 0);
    while at < all.len() {
        if matches!(all[at].kind, Kind::Placemarker) {
            space |= all[at].flags & flag::SPACE;
        } else {
            all[kept] = Token { flags: all[at].flags | space, ..all[at] };
            (kept, space) = (kept + 1, 0);
        }
        at += 1;
    }
    tokens.truncate(kept);
    if space != 0 {
        tokens.push(SPACE);
    }
}

/// The text as a C string literal.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    escape(text, &mut literal);
    literal + "\""
}

fn escape(text: &str, out: &mut String) {
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            _ => out.push(c),
        }
    }
}
