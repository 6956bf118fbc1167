//! Putting the messages of a build log on the files and lines that `#line` gives them.
//!
//! Clang leaves it to a driver whether its messages follow `#line`, and Oclgrind's count the lines of the whole text.
//! That would hide the user's file, and which check has failed. Such a log is told by the lines that it quotes.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Clang does not quote a longer line.
const LONGEST_QUOTE: usize = 4096;

/// The log of this source, as a driver that follows `#line` would have written it.
pub fn relocated(log: &str, source: &str) -> String {
    let source = source.replace("\r\n", "\n");
    let (lines, log) = (lines_of(&source), Vec::from_iter(log.lines()));
    let counted = |Place(_, number)| lines.get(number.checked_sub(1)?);
    let name_of_whole_text = |at: usize| {
        let (place, _) = message(log[at])?;
        let is_counted = match quote(&log[at + 1..]) {
            Some(quote) => {
                is_same(quote, counted(place)?.text)
                    && !lines.iter().any(|line| line.place == Some(place) && is_same(quote, line.text))
            }
            None => counted(place)?.text.len() > LONGEST_QUOTE && !lines.iter().any(|line| line.place == Some(place)),
        };
        is_counted.then_some(place.0)
    };
    let names = BTreeSet::from_iter((0..log.len()).filter_map(name_of_whole_text));
    let moved = |entry| {
        let (place, rest) = message(entry).filter(|(place, _)| names.contains(place.0))?;
        counted(place)?.place.map(|Place(file, number)| format!("{file}:{number}{rest}"))
    };
    Vec::from_iter(log.iter().map(|&entry| moved(entry).unwrap_or_else(|| entry.into()))).join("\n")
}

/// A file and a line.
#[derive(Clone, Copy, PartialEq)]
struct Place<'a>(&'a str, usize);

struct Line<'a> {
    text: &'a str,
    /// `None` before the first `#line`, and after one whose operand is a macro.
    place: Option<Place<'a>>,
}

/// Conditionals need no care: a program sets the count again after each branch that has a `#line`.
fn lines_of(source: &str) -> Vec<Line<'_>> {
    let (mut lines, mut place) = (Vec::new(), None);
    for text in source.split(['\n', '\r']) {
        lines.push(Line { text, place });
        place = place_after(text, place);
    }
    lines
}

fn place_after<'a>(text: &'a str, place: Option<Place<'a>>) -> Option<Place<'a>> {
    let directive = text.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
    let operands = directive.strip_prefix("line").filter(|rest| rest.starts_with([' ', '\t']));
    let (number, rest) = operands.unwrap_or(directive).trim().split_once([' ', '\t']).unzip();
    let number = number.or(operands).and_then(|number| number.trim().parse().ok());
    let file = rest.and_then(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
    match (operands, number, file) {
        // Without the word `line` it is a GNU line marker.
        (_, Some(number), Some(file)) => Some(Place(file, number)),
        (Some(_), ..) => Some(Place(place?.0, number?)),
        (None, ..) => place.map(|Place(file, number)| Place(file, number.saturating_add(1))),
    }
}

/// Splits `file:line:column: text` after the line.
fn message(entry: &str) -> Option<(Place<'_>, &str)> {
    let (head, column) = entry.split_once(": ")?.0.rsplit_once(':')?;
    let (file, number) = head.rsplit_once(':').filter(|_| column.parse::<usize>().is_ok())?;
    Some((Place(file, number.parse().ok()?), &entry[head.len()..]))
}

/// The line of source that follows a message, with a caret under it. Since clang 17 both have a margin.
fn quote<'a>(after: &[&'a str]) -> Option<&'a str> {
    let [quote, marks, ..] = after else { return None };
    if !marks.contains('^') || !marks.chars().all(|c| " |~^".contains(c)) {
        return None;
    }
    marks.find('|').map_or(Some(quote), |margin| quote.get(margin + 1..))
}

/// A quote has spaces for tabs.
fn is_same(quote: &str, text: &str) -> bool {
    quote.split_whitespace().eq(text.split_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str =
        "#define A\n#line 7 \"a.cl\"\r\none\r\ttwo\n# 1 \"b.h\" 3\nthree\n#line 20\nfour\n#line N\nfive\n";

    fn place(place: &str, quote: &str) -> String {
        let log = relocated(&format!("{place}:2: error: bad\n{quote}\n ^~"), SOURCE);
        log.strip_suffix(&format!(":2: error: bad\n{quote}\n ^~")).unwrap().into()
    }

    #[test]
    fn a_counted_line_gets_its_place_where_that_is_known() {
        assert_eq!(place("input.cl:3", "one"), "a.cl:7");
        assert_eq!(place("<kernel>:4", "        two"), "a.cl:8");
        assert_eq!(place("C:\\input.cl:6", "three"), "b.h:1");
        assert_eq!(place("a.cl:8", "four"), "b.h:20");
        assert_eq!(place("input.cl:1", "#define A"), "input.cl:1");
        assert_eq!(place("input.cl:10", "five"), "input.cl:10");
    }

    #[test]
    fn a_message_on_a_header_or_in_its_place_stays() {
        assert_eq!(place("opencl-c.h:3", "float sin(float);"), "opencl-c.h:3");
        assert_eq!(place("input.cl:0", "one"), "input.cl:0");
        assert_eq!(place("input.cl:99", "one"), "input.cl:99");
        let log = "a.cl:3:1: error: bad\nx\n^";
        assert_eq!(relocated(log, "#line 1 \"a.cl\"\n\nx\nx\n"), log);
    }

    #[test]
    fn a_quote_may_have_a_margin_or_be_left_out() {
        let log = "in:3:1: error: bad\n    3 | one\n      | ^\nin:4:1: note: here\nin.h:4:1: note: there";
        assert_eq!(relocated(log, SOURCE), log.replace("in:3", "a.cl:7").replace("in:4", "a.cl:8"));
        assert_eq!(relocated("in:3:1: error: bad", SOURCE), "in:3:1: error: bad");
        let long = SOURCE.replace("one", &"one ".repeat(LONGEST_QUOTE));
        assert_eq!(relocated("in:3:1: error: bad", &long), "a.cl:7:1: error: bad");
    }
}
