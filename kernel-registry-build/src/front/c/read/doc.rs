//! The comment that documents a kernel.

use super::Reader;
use crate::front::c::{Keyword, Token};
use crate::front::comment;

impl Reader<'_> {
    /// The comments right above a declaration, or else above its kernel keyword, without their marks.
    pub(super) fn doc(&self, declaration: &[Token]) -> String {
        let keyword = declaration.iter().find(|token| matches!(token.keyword, Keyword::Kernel));
        let comments = |token: &Token| {
            let file = self.preprocessor.files.at(token.position);
            let previous = self.previous.and_then(|position| Some(position.checked_sub(file.base)? as usize));
            comment::above(file.text(), &file.comments, (token.position - file.base) as usize, previous)
        };
        let comments = declaration.first().into_iter().chain(keyword).map(comments).find(|it| !it.is_empty());
        comment::text(comments.unwrap_or_default())
    }
}
