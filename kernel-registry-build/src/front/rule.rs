//! Which modules a compiler's settings are for, and which of their flags each gets.

use crate::base::{Diagnostic, Filter};

pub struct Rule<'a> {
    paths: Filter,
    flags: Vec<(Filter, &'a str)>,
}

impl<'a> Rule<'a> {
    /// Each flag comes after the pattern of the modules that it is for.
    pub fn new(paths: &[String], flags: &'a [(String, String)]) -> Result<Self, Diagnostic> {
        let flags = flags.iter().map(|(pattern, flag)| Ok((Filter::of(pattern)?, &**flag)));
        Ok(Self { paths: Filter::any_of(paths)?, flags: flags.collect::<Result<_, Diagnostic>>()? })
    }

    /// `None` if it is not for the module at this path.
    pub fn flags(&self, path: &str) -> Option<Vec<&'a str>> {
        let flags = self.flags.iter().filter(|(paths, _)| paths.accepts(path));
        self.paths.accepts(path).then(|| flags.map(|&(_, flag)| flag).collect())
    }
}
