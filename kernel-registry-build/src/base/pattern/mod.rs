//! The users' patterns for paths and names.

mod ascii;

use regex::Regex;

use crate::base::Diagnostic;

#[derive(Clone, Debug, Default)]
pub struct Patterns {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

pub struct Filter {
    include: Vec<Regex>,
    exclude: Vec<Regex>,
}

impl Filter {
    pub fn new(patterns: &Patterns) -> Result<Self, Diagnostic> {
        let compile_all =
            |patterns: &[String]| patterns.iter().map(|pattern| compile(pattern)).collect::<Result<_, _>>();
        Ok(Self { include: compile_all(&patterns.include)?, exclude: compile_all(&patterns.exclude)? })
    }

    pub fn of(pattern: &str) -> Result<Self, Diagnostic> {
        Ok(Self { include: vec![compile(pattern)?], exclude: Vec::new() })
    }

    /// Without any pattern it accepts everything.
    pub fn any_of(patterns: &[String]) -> Result<Self, Diagnostic> {
        Self::new(&Patterns { include: patterns.to_vec(), exclude: Vec::new() })
    }

    pub fn accepts(&self, text: &str) -> bool {
        let is_match = |regex: &Regex| regex.is_match(text);
        (self.include.is_empty() || self.include.iter().any(is_match)) && !self.exclude.iter().any(is_match)
    }
}

fn compile(pattern: &str) -> Result<Regex, Diagnostic> {
    // The lines before the last show the pattern as it was rewritten.
    let cause = |error: regex::Error| error.to_string().rsplit("error: ").next().unwrap_or_default().to_owned();
    let regex = ascii::restrict(pattern).and_then(|pattern| Regex::new(&pattern).map_err(cause));
    regex.map_err(|cause| Diagnostic::error(format!("the pattern `{pattern}` is not valid: {cause}")))
}
