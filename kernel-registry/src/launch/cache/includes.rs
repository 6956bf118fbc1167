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

/// Joins the lines that end in a backslash, which may cut a word in two. Compilers allow blanks after it.
pub fn spliced(source: &str) -> String {
    fn joined(line: &str) -> &str {
        let text = line.trim_end_matches([' ', '\t', '\r', '\n']);
        text.strip_suffix('\\').or_else(|| text.strip_suffix("??/")).unwrap_or(line)
    }
    source.trim_start_matches('\u{feff}').split_inclusive('\n').map(joined).collect()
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
            "__has_include" | "__has_include_next" | "__has_embed" if !is_tested(before) => {
                // A macro may stand for the operator alone.
                (false, operand.strip_prefix('(').map_or("", str::trim_start))
            }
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

/// Whether the next word is only asked to be defined.
fn is_tested(before: &str) -> bool {
    ["defined", "ifdef", "ifndef"].iter().any(|word| before.trim_end_matches([' ', '\t', '(']).ends_with(word))
}

#[cfg(test)]
#[test]
fn a_cut_directive_and_an_operator_behind_a_macro_are_found() {
    let files = |text| Vec::from_iter(mentions(&spliced(text)).into_iter().map(|mention| mention.file));
    assert_eq!(files("#inc\\ \t\r\nlude <a.h>"), [Some("a.h".into())]);
    assert_eq!(files("#define HAS __has_include\n#if HAS(<a.h>)"), [None]);
    assert_eq!(files("#if defined(__has_include) && __has_include(<a.h>)"), [Some("a.h".into())]);
}
