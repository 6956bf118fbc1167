//! The stack of cursors that tokens are pulled from.
//!
//! A file, a macro's replacement and an argument being expanded are each a cursor. A macro is switched off while its
//! cursor is on the stack, and its name, if read in that time, is painted so that it never expands (C11 6.10.3.4). This
//! is how GCC and clang work, which matters in the corners that the standard leaves open.

use std::rc::Rc;

use super::Preprocessor;
use crate::front::c::{Kind, Token, flag, symbol};

pub(super) struct Cursor {
    pub tokens: Rc<[Token]>,
    pub at: usize,
    pub end: usize,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    File,
    /// A fold of the current file, or tokens that the reader gave back.
    Text,
    /// A macro's body as defined, whose tokens get the position of the call.
    Body {
        id: u32,
        position: u32,
    },
    /// A macro's body with its arguments in place.
    Replacement {
        id: u32,
    },
    /// Tokens that are expanded by themselves: reading stops at their end.
    Isolated,
}

impl Preprocessor<'_> {
    pub(super) fn next_unexpanded(&mut self) -> Token {
        loop {
            if self.cursor.at == self.cursor.end {
                match self.leave_cursor() {
                    Some(token) => return token,
                    None => continue,
                }
            }
            let mut token = self.cursor.tokens[self.cursor.at];
            self.cursor.at += 1;
            match token.kind {
                Kind::Directive => {
                    if let Some(event) = self.directive(token.index()) {
                        return Token::new(event, symbol::EMPTY, token.position);
                    }
                }
                Kind::Fold => {
                    let file = &self.frames[self.frames.len() - 1].file;
                    if self.nesting == 0 && self.body_depth + file.folds[token.index()].lowest > 0 {
                        return token;
                    }
                    self.unfold(token);
                }
                Kind::Placemarker => self.carried_flags |= token.flags,
                _ => {
                    if let Origin::Body { position, .. } = self.cursor.origin {
                        token.position = position;
                    }
                    token.flags |= self.carried_flags;
                    self.carried_flags = 0;
                    return token;
                }
            }
        }
    }

    /// Makes tokens that were read already come again.
    pub fn give_back(&mut self, tokens: &[Token]) {
        let mut again = Vec::new();
        for &token in tokens {
            if token.kind == Kind::Fold {
                let file = self.files.at(token.position).clone();
                again.extend_from_slice(&file.unfold(token.index(), &mut self.symbols));
            } else {
                again.push(Token { flags: token.flags & !flag::MARGIN | flag::PAINTED, ..token });
            }
        }
        self.push(again.into(), Origin::Text);
    }

    pub(super) fn unfold(&mut self, fold: Token) {
        let tokens = self.frames[self.frames.len() - 1].file.unfold(fold.index(), &mut self.symbols);
        self.account_for_text(tokens.len(), fold);
        self.push(tokens, Origin::Text);
    }

    /// For tokens of the current file that are about to be read.
    fn account_for_text(&mut self, tokens: usize, place: Token) {
        if self.frame().is_repeat { self.spend_on_text(2 * tokens, place) } else { self.budget.earn(tokens) }
    }

    /// Pops a cursor that has run out, unless reading ends with it.
    fn leave_cursor(&mut self) -> Option<Token> {
        match self.cursor.origin {
            _ if self.error.is_some() => Some(Token::END),
            Origin::Isolated => Some(Token::END),
            Origin::File => self.leave_file(),
            _ => {
                self.pop();
                None
            }
        }
    }

    pub(super) fn push(&mut self, tokens: Rc<[Token]>, origin: Origin) {
        let end = if self.error.is_some() { 0 } else { tokens.len() };
        if let Origin::Body { id, .. } | Origin::Replacement { id } = origin {
            self.macro_by_id(id).expanding.set(true);
        }
        self.suspended.push(std::mem::replace(&mut self.cursor, Cursor { tokens, at: 0, end, origin }));
    }

    pub(super) fn pop(&mut self) {
        if let Origin::Body { id, .. } | Origin::Replacement { id } = self.cursor.origin {
            self.macro_by_id(id).expanding.set(false);
        }
        if let Some(cursor) = self.suspended.pop() {
            self.cursor = cursor;
        }
        if self.error.is_some() {
            self.cursor.at = self.cursor.end;
        }
    }

    /// Drops cursors and frames down to these heights.
    pub(super) fn unwind(&mut self, cursors: usize, frames: usize) {
        while self.suspended.len() > cursors {
            self.pop();
        }
        self.frames.truncate(frames);
        self.carried_flags = 0;
    }
}
