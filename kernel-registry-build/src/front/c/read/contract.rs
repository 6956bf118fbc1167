//! What only the reader can tell a contract: the comment of the macro that makes a kernel, and the values of constants
//! where the kernel stands.

use super::Reader;
use crate::base::{Map, Set, Span};
use crate::front::c::lex_fragment;
use crate::front::comment;
use crate::ir::contract::{self, AtEnd, Constant};
use crate::ir::{Kernel, Number};

/// A comment, and a place right after it.
pub type Comment = (String, Span);

impl Reader<'_> {
    /// If a macro's call has no contract above it, the first that stands above one of these definitions.
    pub(super) fn macro_comment(&self, doc: &str, macros: &[u32]) -> Option<Comment> {
        if macros.is_empty() || has_contract(doc) {
            return None;
        }
        macros.iter().find_map(|&position| {
            let file = self.preprocessor.files.at(position);
            let before = &file.text()[..(position - file.base) as usize];
            let text = comment::text(comment::above(file.text(), &file.comments, before.rfind('#')?, None));
            has_contract(&text).then(|| (text, self.preprocessor.files.span(position)))
        })
    }

    /// Those that this comment or the build script names.
    pub(super) fn constants_for(&mut self, comment: &str) -> Vec<Constant> {
        let Some(given) = self.contract_names else { return Vec::new() };
        let names = Set::from_iter(contract::names(comment).chain(given.iter().map(String::as_str)));
        let constant = |name: &str| Some(Constant { name: name.into(), value: self.value_of(name)?, at_end: None });
        names.into_iter().filter_map(constant).collect()
    }

    /// Once the module has been read.
    pub(super) fn mark_lasting_constants(&mut self) {
        let (mut kernels, mut values) = (std::mem::take(&mut self.kernels), Map::default());
        for Kernel { name: kernel, constants, .. } in kernels.iter_mut().map(|it| &mut it.kernel) {
            for Constant { name, value, at_end } in constants {
                let mut holds = |name: &String| {
                    values.entry(name.clone()).or_insert_with(|| self.value_of(name)).as_ref() == Some(value)
                };
                let (is_lasting, kernel) = (holds(name), kernel.template());
                let in_namespaces = kernel.rmatch_indices("::").map(|(at, _)| format!("{}::{name}", &kernel[..at]));
                let declared = in_namespaces.chain([name.clone()]).find(holds);
                let symbol = self.preprocessor.symbols.intern(name);
                *at_end = match self.preprocessor.is_macro(symbol) {
                    true => is_lasting.then_some(AtEnd::Macro),
                    false => declared.map(AtEnd::Declared),
                };
            }
        }
        self.kernels = kernels;
    }

    /// `None` if it is no integer. The error is the doubtful macro that it depends on.
    fn value_of(&mut self, name: &str) -> Option<Result<i128, String>> {
        let tokens = lex_fragment(name, 0, self.preprocessor.target.is_cpp(), &mut self.preprocessor.symbols);
        let (tokens, depends) = self.preprocessor.expansion_of(tokens)?;
        let Number::Integer { value, .. } = self.parser(&tokens).number()? else { return None };
        // Without the choices around it the kernel would not be there. A branch that is only explored has the macros
        // of their other outcome.
        let around = self.preprocessor.choices(self.preprocessor.enclosing());
        let settled = Set::from_iter(around.filter(|_| self.preprocessor.exploration_depth() == 0).map(|it| it.branch));
        let doubt = self.preprocessor.choices(depends).find(|choice| !settled.contains(&choice.branch));
        Some(doubt.map_or(Ok(value), |choice| Err(self.preprocessor.symbols.text(choice.name).into())))
    }
}

fn has_contract(comment: &str) -> bool {
    contract::clauses(comment).iter().any(|clause| clause.tag.is_some())
}
