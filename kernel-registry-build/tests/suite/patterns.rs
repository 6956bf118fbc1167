//! The users' patterns, against `regex-lite`: what it accepts must match the same paths, but for its two quirks.

use regex_lite::Regex;

use crate::support::{Random, Tree};

/// No two differ only in case, which some file systems ignore. U+212A and U+17F are `k` and `s` to Unicode's `(?i)`.
const NAMES: &str =
    "a|B|ab|aab|Ab_1|k|s|Z9|7|_|a b|a-b|a.b|a+b|[a]|#&~|dir/a|é|Éa|aéb|aß|\u{212a}1|\u{17f}1|٣|a\u{a0}b|中文|🦀";

/// A module of each name.
struct Modules {
    tree: Tree,
    paths: Vec<String>,
}

impl Modules {
    fn new() -> Self {
        let mut paths: Vec<_> = NAMES.split('|').map(|name| format!("{name}.cl")).collect();
        paths.sort();
        Self { tree: Tree::new(&paths.iter().map(|path| (&**path, "")).collect::<Vec<_>>()), paths }
    }

    /// How the modules that a pattern excludes differ from those that `regex-lite` finds, if they do.
    fn difference(&self, oracle: &Regex) -> Option<String> {
        let catalog = match self.tree.builder().exclude_paths(oracle.as_str()).read() {
            Ok(catalog) => catalog,
            Err(error) => return Some(error.to_string()),
        };
        let is_excluded = |path| catalog.program(path, None).is_err();
        let wrong: Vec<_> = self.paths.iter().filter(|path| is_excluded(path) != oracle.is_match(path)).collect();
        (!wrong.is_empty()).then(|| format!("`{oracle}` differs on {wrong:?}"))
    }
}

#[track_caller]
fn assert_same_matches(oracles: impl IntoIterator<Item = Regex>) {
    let modules = Modules::new();
    let differences: Vec<_> = oracles.into_iter().filter_map(|oracle| modules.difference(&oracle)).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn written_patterns_match_as_in_regex_lite() {
    let patterns = r"
        ^\w+\.cl$  ^\W  \d  ^\D+$  \s  ^\S+$  ^[\w-]+\.  [^\W\d]1  ^[\D]\.  a[^\S]b
        a\b  \bb  ^\b  ^\B  a\B  \B\.  \<b  a\>  \b{start}a  \b{end}\.  \b{start-half}a  a\b{end-half}
        ^[^a]\.  ^[^é]\.  ^[^a-z]{2}\.  [à-ü]  []a]\.  [a-]b  [\x00-\x7f]{5}  [^\x00-\x7f]
        (?i)b\.  (?i)^k  (?i)^S  (?i)é  (?i)^[a-k]  (?i)^[^k]  (?i)^[^A-Z]  (?i)[é]  (?i:a)b  (?i)a(?-i)B  ((?i)a)B  (?i)z|b
        ^[[:alpha:]]+\.  ^[[:^alpha:]]  [[:punct:]]b  [[:space:]]  ^[^[:ascii:]]  (?i)^[[:upper:]]  (?i)^[[:^lower:]]
        ^.\.cl  ^..\.cl  ^a.b  (?s)^.{4}$  \xe9  \u4e2d  \x{1F980}  \U0001F980  (?u)^\w\.  (?-u)^.\.  (?m)^a$  \Aa\.cl\z
        ^a{2}  ^a{1,}b  ^a{0,1}?b  ^(ab?)+\.  (?U)^a*b  ^é+\.  ^中?文  ^(?:a|é){2}  (?P<n>a)(?<m>b)  a|  ()  a\+b  \[a\]
        (?x) a b  (?x)a\ b  (?x)a # b  (?x)[ a - c ]\.  (?x)a {2} b  (?x: a )\x20b  (?x)\#  (?x)é b  (?x)a[\ ]b  a b";
    assert_same_matches(
        patterns.split("  ").map(str::trim).filter(|it| !it.is_empty()).map(|it| Regex::new(it).unwrap()),
    );
}

fn random_pattern(random: &mut Random, depth: usize) -> String {
    const ATOMS: &str = r"a b A B k S 1 _ - é É 中 . \. \w \W \d \D \s \S \b \B \< \> ^ $ \x41 \xe9 a|B";
    const MEMBERS: &str = r"a B k s 1 _ é - ^ ] . a-c A-Z à-ü \w \W \d \S \- [:alpha:] [:upper:] [:^upper:] [:^digit:]";
    let pick = |random: &mut Random, words: &'static str| random.pick(&words.split(' ').collect::<Vec<_>>());
    let mut pattern = String::new();
    for _ in 0..=random.below(3) {
        pattern += random.pick(&["", "", "", "", "", "", "", "(?i)", "(?-i)", "(?x)"]);
        pattern += &match random.below(6) {
            0 | 1 => {
                let members: String = (0..=random.below(3)).map(|_| pick(random, MEMBERS)).collect();
                format!("{}{members}]", pick(random, "[ [^"))
            }
            2 if depth > 0 => {
                format!("{}{})", pick(random, "( (?: (?i: (?-i: (?x:"), random_pattern(random, depth - 1))
            }
            _ => pick(random, ATOMS).to_owned(),
        };
        pattern += random.pick(&["", "", "", "", "", "", " ", "*", "+", "?", "+?", "{2}", "{1,2}"]);
    }
    pattern
}

#[test]
fn seeded_patterns_match_as_in_regex_lite() {
    let mut random = Random(8);
    let patterns = std::iter::repeat_with(|| {
        random.pick(&["", "^", "(?i)", "(?i)^"]).to_owned() + &random_pattern(&mut random, 2)
    });
    assert_same_matches(patterns.filter_map(|pattern| Regex::new(&pattern).ok()).take(500));
}

/// Of a range that holds letters of both cases, `regex-lite` gives only the small ones their other case.
#[test]
fn ignoring_case_reaches_the_whole_of_a_range_unlike_in_regex_lite() {
    let difference = Modules::new().difference(&Regex::new("(?i)^[A-a]").unwrap());
    assert_eq!(difference.unwrap(), r#"`(?i)^[A-a]` differs on ["dir/a.cl", "k.cl", "s.cl"]"#);
}

#[test]
fn flags_cannot_be_repeated_unlike_in_regex_lite() {
    let difference = Modules::new().difference(&Regex::new("a(?i)+").unwrap());
    assert_eq!(difference.unwrap(), "error: the pattern `a(?i)+` is not valid: repetition operator missing expression");
}
