//! The comment that documents a kernel.

use crate::front::c::{Files, Keyword, Token};
use crate::front::comment;

/// The comments right above a declaration, or else above its kernel keyword, without their marks.
pub fn above(declaration: &[Token], files: &Files<'_>) -> String {
    let keyword = declaration.iter().find(|token| matches!(token.keyword, Keyword::Kernel));
    let comments = |token: &Token| {
        let file = files.at(token.position);
        comment::above(file.text(), &file.comments, (token.position - file.base) as usize)
    };
    let comments = declaration.first().into_iter().chain(keyword).map(comments).find(|comments| !comments.is_empty());
    comment::text(comments.unwrap_or_default())
}
