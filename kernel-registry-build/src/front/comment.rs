//! The comments above a declaration as its documentation, in any language that has `//` and `/* */`.

/// Those of all comments that stand right above an offset, nearest first. A blank line, a directive or the end of
/// another declaration cuts a comment off.
///
/// `previous` is an offset in the declaration before, for a macro's call may be a whole one and show no `;` or `}`.
pub fn above<'a>(text: &'a str, all: &[(u32, u32)], mut next: usize, previous: Option<usize>) -> Vec<&'a str> {
    const WIDEST_GAP: usize = 256;
    let previous = previous.filter(|&previous| previous <= next);
    let earlier = &all[..all.partition_point(|&(_, end)| end as usize <= next)];
    let mut comments = Vec::new();
    for (start, end) in earlier.iter().rev().map(|&(start, end)| (start as usize, end as usize)) {
        let gap = &text[end..next];
        if gap.len() > WIDEST_GAP || gap.contains([';', '{', '}', '#']) {
            break;
        }
        if previous.is_some_and(|previous| previous >= end) && has_whole_call(gap) {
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

/// Whether a text has a name beside that of the call which it ends in.
fn has_whole_call(text: &str) -> bool {
    let (mut depth, mut names, mut was_word) = (0, 0, false);
    for c in text.chars() {
        let is_word = c.is_alphanumeric() || c == '_';
        depth += i32::from(c == '(') - i32::from(c == ')');
        names += usize::from(is_word && !was_word && depth <= 0);
        was_word = is_word;
    }
    names > usize::from(depth > 0)
}

/// What [`above`] has found, without the marks.
pub fn text(comments: Vec<&str>) -> String {
    let lines: Vec<_> = comments.into_iter().rev().flat_map(strip_marks).collect();
    lines.join("\n").trim_matches('\n').to_owned()
}

fn strip_marks(comment: &str) -> impl Iterator<Item = &str> {
    let is_block = comment.starts_with("/*");
    let inside = match is_block {
        true => comment[2..].trim_end_matches('/').trim_end_matches('*'),
        false => comment.trim_start_matches('/'),
    };
    let inside = inside.strip_prefix('!').unwrap_or(inside);
    inside.strip_suffix('\n').unwrap_or(inside).split('\n').map(move |line| {
        let line = if is_block { line.trim_start().trim_start_matches('*') } else { line }.trim();
        // A rule, such as `-------`, becomes a blank line.
        if line.bytes().all(|byte| b"-=*/#~_".contains(&byte)) { "" } else { line }
    })
}
