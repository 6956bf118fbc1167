//! The comment that documents a kernel.

use crate::front::c::{Files, Keyword, LexedFile, Token};

/// The comments right above a declaration, or else above its kernel keyword, without their marks.
pub fn above(declaration: &[Token], files: &Files<'_>) -> String {
    let keyword = declaration.iter().find(|token| matches!(token.keyword, Keyword::Kernel));
    let comments = |token: &Token| comments_before(files.at(token.position), token.position);
    let comments = declaration.first().into_iter().chain(keyword).map(comments).find(|comments| !comments.is_empty());
    let lines: Vec<_> = comments.into_iter().flatten().rev().flat_map(strip_marks).collect();
    lines.join("\n").trim_matches('\n').to_owned()
}

/// Nearest first. A blank line, a directive or the end of another declaration cuts a comment off.
fn comments_before(file: &LexedFile, position: u32) -> Vec<&str> {
    const WIDEST_GAP: usize = 256;
    let (text, mut next) = (file.text(), (position - file.base) as usize);
    let earlier = &file.comments[..file.comments.partition_point(|&(_, end)| end as usize <= next)];
    let mut comments = Vec::new();
    for (start, end) in earlier.iter().rev().map(|&(start, end)| (start as usize, end as usize)) {
        let gap = &text[end..next];
        if gap.len() > WIDEST_GAP || gap.contains([';', '{', '}', '#']) {
            break;
        }
        let has_blank_line =
            gap.split_inclusive('\n').skip(1).any(|line| line.ends_with('\n') && line.trim().is_empty());
        let before = text[..start].trim_end_matches([' ', '\t']);
        if has_blank_line || !(before.is_empty() || before.ends_with('\n')) {
            break;
        }
        comments.push(&text[start..end]);
        next = start;
    }
    comments
}

fn strip_marks(comment: &str) -> impl Iterator<Item = &str> {
    let is_block = comment.starts_with("/*");
    let inside = match is_block {
        true => comment[2..].trim_end_matches('/').trim_end_matches('*'),
        false => comment.trim_start_matches('/'),
    };
    inside.strip_prefix('!').unwrap_or(inside).lines().map(move |line| {
        let line = if is_block { line.trim_start().trim_start_matches('*') } else { line }.trim();
        // A rule, such as `-------`, becomes a blank line.
        if line.bytes().all(|byte| b"-=*/#~_".contains(&byte)) { "" } else { line }
    })
}
