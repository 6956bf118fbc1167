//! Finding the clauses of a contract among the words of a comment.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Threads,
    ChecksBounds,
    WorkGroup,
    Length,
    SharedBytes,
    Requires,
    Nullable,
    WriteOnly,
}

/// A tag, which may be another tool's, and what follows it.
#[derive(Clone, Copy)]
pub struct Clause<'a> {
    pub tag: Option<Tag>,
    /// Without the `@`.
    pub word: &'a str,
    pub body: &'a str,
    /// Where the `@` stands.
    pub start: usize,
    pub end: usize,
}

impl Tag {
    pub const ALL: [(&'static str, Self); 8] = [
        ("threads", Self::Threads),
        ("checks_bounds", Self::ChecksBounds),
        ("work_group", Self::WorkGroup),
        ("length", Self::Length),
        ("shared_bytes", Self::SharedBytes),
        ("requires", Self::Requires),
        ("nullable", Self::Nullable),
        ("write_only", Self::WriteOnly),
    ];
}

/// A tag begins the text or follows a space. Its clause ends at the next tag, or with its line unless an operator stands
/// at that line break.
pub fn clauses(text: &str) -> Vec<Clause<'_>> {
    let is_tag = |&at: &usize| {
        !text[..at].ends_with(|c: char| !c.is_whitespace()) && text[at + 1..].starts_with(char::is_alphabetic)
    };
    let starts = Vec::from_iter(text.match_indices('@').map(|(at, _)| at).filter(is_tag));
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let clause = |(&start, end): (&usize, usize)| {
        let rest = &text[start + 1..end];
        let (word, rest) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
        let tag = Tag::ALL.iter().find(|(name, _)| *name == word).map(|&(_, tag)| tag);
        let body = first_line(rest);
        Clause { tag, word, body: body.trim(), start, end: end - rest.len() + body.len() }
    };
    starts.iter().zip(ends).map(clause).collect()
}

fn first_line(text: &str) -> &str {
    let is_operator = |c: char| "+-*/%&|^<>=?:,".contains(c);
    let mut breaks = text.match_indices('\n').map(|(at, _)| at);
    let end = breaks.find(|&at| {
        let (before, after) =
            (text[..at].trim_end_matches([' ', '\t', '\r']), text[at + 1..].trim_start_matches([' ', '\t']));
        let goes_on = after.starts_with(|c| is_operator(c) || c == ')') || after.starts_with("!=");
        !goes_on && !before.ends_with(|c| is_operator(c) || c == '(')
    });
    &text[..end.unwrap_or(text.len())]
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The names, numbers and operators of a clause. A name keeps its namespaces.
pub fn words_of(mut text: &str) -> impl Iterator<Item = &str> {
    const PAIRS: [&str; 9] = ["<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->"];
    std::iter::from_fn(move || {
        text = text.trim_start();
        let word_length = |text: &str| text.find(|c| !is_word(c)).unwrap_or(text.len());
        let mut length = word_length(text);
        while text[length..].strip_prefix("::").is_some_and(|rest| rest.starts_with(is_word)) {
            length += 2 + word_length(&text[length + 2..]);
        }
        if length == 0 {
            length = if PAIRS.iter().any(|pair| text.starts_with(pair)) { 2 } else { text.chars().next()?.len_utf8() };
        }
        let word;
        (word, text) = text.split_at(length);
        Some(word)
    })
}

/// All that the contract in a text may mean constants by. None if it has no contract.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let words =
        clauses(text).into_iter().filter(|clause| clause.tag.is_some()).flat_map(|clause| words_of(clause.body));
    words.filter(|word| word.starts_with(|c: char| is_word(c) && !c.is_ascii_digit()) || word.starts_with("::"))
}

/// An integer as the C family writes it. Its suffix means nothing here.
pub fn integer_literal(word: &str) -> Option<i128> {
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']).to_ascii_lowercase();
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ => (&*digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    i128::from_str_radix(digits, radix).ok()
}
