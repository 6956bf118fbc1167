//! The users' patterns for paths and kernel names.

use regex_lite::Regex;

use crate::base::diagnostic::Diagnostic;
use crate::driver::options::Patterns;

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
    Regex::new(pattern).map_err(|error| Diagnostic::error(format!("the pattern `{pattern}` is not valid: {error}")))
}
