//! The test of an `#if`, as far as it is about which macros are defined.

use super::outline::{macro_key, word};

/// What lies deeper is left to the compiler.
const NESTING: usize = 16;

pub enum Test {
    Constant(bool),
    Defined(u64),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    /// Only the compiler can tell.
    Other,
}

impl Test {
    pub fn new(condition: &str) -> Self {
        Self::nested(condition, 0)
    }

    /// GLSL reserves all names with `__` too, but the compiler defines only three, and guards often have others.
    pub fn defined(name: &str) -> Self {
        let is_reserved = name.starts_with("GL_") || matches!(name, "VULKAN" | "__VERSION__" | "__LINE__" | "__FILE__");
        if is_reserved { Self::Other } else { Self::Defined(macro_key(name)) }
    }

    pub fn macros(&self) -> Vec<u64> {
        match self {
            Self::Defined(name) => vec![*name],
            Self::Not(test) => test.macros(),
            Self::All(tests) | Self::Any(tests) => tests.iter().flat_map(Self::macros).collect(),
            Self::Constant(_) | Self::Other => Vec::new(),
        }
    }

    fn nested(condition: &str, depth: usize) -> Self {
        if depth > NESTING {
            return Self::Other;
        }
        let (condition, inner) = (condition.trim(), |part: &str| Self::nested(part, depth + 1));
        let (Some(any), Some(all)) = (operands(condition, "||"), operands(condition, "&&")) else { return Self::Other };
        if any.len() > 1 {
            return Self::Any(any.into_iter().map(inner).collect());
        }
        if all.len() > 1 {
            let tests = Vec::from_iter(all.iter().copied().map(inner));
            // A macro may put its argument in without the parentheses.
            let hides_or = tests.iter().zip(all).any(|(test, text)| test.is_open() && text.contains("||"));
            return if hides_or { Self::Other } else { Self::All(tests) };
        }
        if let Some(operand) = condition.strip_prefix('!') {
            return Self::Not(Box::new(inner(operand)));
        }
        match (inside(condition), word(condition)) {
            (Some(inside), _) => inner(inside),
            (_, (digit @ ("0" | "1"), "")) => Self::Constant(digit == "1"),
            (_, ("defined", operand)) => match word(inside(operand).unwrap_or(operand)) {
                (name, "") => Self::defined(name),
                _ => Self::Other,
            },
            _ => Self::Other,
        }
    }

    /// Whether it may have a macro that no parentheses keep from the operators around it.
    pub fn is_open(&self) -> bool {
        match self {
            Self::Not(test) => test.is_open(),
            _ => matches!(self, Self::Other),
        }
    }
}

/// Whether a macro with this body would break up the `&&` that it is an operand of.
pub fn is_loose(body: &str) -> bool {
    body.contains("||") && operands(body, "||").is_none_or(|operands| operands.len() > 1)
}

/// Cuts a text at an operator, but not within parentheses. `None` if those do not match.
fn operands<'a>(text: &'a str, operator: &str) -> Option<Vec<&'a str>> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            _ if depth == 0 && at >= start && text[at..].starts_with(operator) => {
                found.push(&text[start..at]);
                start = at + operator.len();
            }
            _ => {}
        }
    }
    found.push(&text[start..]);
    (depth == 0).then_some(found)
}

/// The text within its outer parentheses. Those of `(a) + (b)` leave one that does not match, and so is no test.
fn inside(text: &str) -> Option<&str> {
    text.strip_prefix('(')?.strip_suffix(')')
}
