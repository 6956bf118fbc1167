//! Where C source may reach for a file. It looks under every branch and into block comments, so it finds too many at
//! worst.

use core::ops::Range;
use std::string::String;
use std::vec::Vec;

/// A directive or an operator that names a file.
pub struct Mention {
    /// Of the directive's or the operator's own name.
    #[cfg_attr(not(feature = "opencl3-0_12"), allow(dead_code))]
    pub word: Range<usize>,
    /// False for `__has_include` and its kin.
    #[cfg_attr(not(feature = "opencl3-0_12"), allow(dead_code))]
    pub is_directive: bool,
    /// `None` if a macro gives it.
    #[cfg_attr(not(feature = "cudarc-0_19"), allow(dead_code))]
    pub file: Option<String>,
}

/// Joins the lines that end in a backslash, which may cut a word in two.
pub fn spliced(source: &str) -> String {
    let source = source.trim_start_matches('\u{feff}');
    ["\\\n", "\\\r\n", "??/\n", "??/\r\n"].iter().fold(source.into(), |text, splice| text.replace(splice, ""))
}

/// In the order of a text that has been [`spliced`].
pub fn mentions(text: &str) -> Vec<Mention> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mention = |(at, _): (usize, _)| {
        let (before, after) = (text[..at].trim_end_matches(is_in_word), text[at..].trim_start_matches(is_in_word));
        let word = before.len()..text.len() - after.len();
        let operand = after.trim_start_matches([' ', '\t']);
        let (is_directive, operand) = match &text[word.clone()] {
            "include" | "include_next" | "import" | "embed" if opens_directive(before) => (true, operand),
            "__has_include" | "__has_include_next" | "__has_embed" => (false, operand.strip_prefix('(')?.trim_start()),
            _ => return None,
        };
        let line = operand.lines().next().unwrap_or_default();
        let between = |(open, close)| Some(line.strip_prefix(open)?.split_once(close)?.0.into());
        Some(Mention { word, is_directive, file: [('"', '"'), ('<', '>')].into_iter().find_map(between) })
    };
    let places = ["include", "import", "embed"].into_iter().flat_map(|stem| text.match_indices(stem));
    let mut all = Vec::from_iter(places.filter_map(mention));
    all.sort_by_key(|mention| mention.word.start);
    all
}

/// Whether a compiler would put the time of day into what it makes of this text.
pub fn asks_the_time(text: &str) -> bool {
    ["__DATE__", "__TIME__", "__TIMESTAMP__"].iter().any(|name| text.contains(name))
}

/// A comment may stand before the `#` or after it, and may have begun on an earlier line.
fn opens_directive(before: &str) -> bool {
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim();
    let start = ["#", "%:", "??="].iter().find_map(|hash| line.strip_suffix(hash)).map(str::trim_end);
    start.map_or(line.ends_with("*/"), |start| start.is_empty() || start.ends_with("*/"))
}
