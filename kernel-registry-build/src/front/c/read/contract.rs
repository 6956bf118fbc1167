//! What only the reader can tell a contract: the comment of the macro that makes a kernel, and the values of constants
//! where the kernel stands.

use super::Reader;
use crate::base::{Map, Set, Span};
use crate::front::c::{Token, lex_fragment};
use crate::front::comment;
use crate::ir::Number;
use crate::ir::contract::{self, Constant};

/// A comment, and a place right after it.
pub type Comment = (String, Span);

impl Reader<'_> {
    /// If a macro's call has no contract above it, the one above the definition of that macro or of one that it calls.
    /// `token` ends the kernel's head.
    pub(super) fn macro_comment(&mut self, doc: &str, token: Token) -> Option<Comment> {
        self.contract_names.filter(|_| !has_contract(doc))?;
        let span = self.preprocessor.span(token);
        let called = self.preprocessor.symbols.intern(&span.file.text[span.start as usize..span.end as usize]);
        let comment = |position: u32| {
            let file = self.preprocessor.files.at(position);
            let directive = file.text()[..(position - file.base) as usize].rfind('#')?;
            let text = comment::text(comment::above(file.text(), &file.comments, directive));
            has_contract(&text).then(|| (text, self.preprocessor.files.span(position)))
        };
        let found = Vec::from_iter(self.preprocessor.definitions_behind(called).into_iter().filter_map(comment));
        // Of several, nothing tells which has made this kernel.
        <[_; 1]>::try_from(found).ok().map(|[only]| only)
    }

    /// Those that this comment or the build script names.
    pub(super) fn constants_for(&mut self, comment: &str) -> Vec<Constant> {
        let Some(given) = self.contract_names else { return Vec::new() };
        let names = Set::from_iter(contract::names(comment).chain(given.iter().map(String::as_str)));
        let constant =
            |name: &str| Some(Constant { name: name.into(), value: self.value_of(name)?, holds_at_end: false });
        names.into_iter().filter_map(constant).collect()
    }

    /// Once the module has been read.
    pub(super) fn mark_lasting_constants(&mut self) {
        let (mut kernels, mut at_end) = (std::mem::take(&mut self.kernels), Map::default());
        for constant in kernels.iter_mut().filter(|it| it.kernel.is_active()).flat_map(|it| &mut it.kernel.constants) {
            let last = at_end.entry(constant.name.clone()).or_insert_with(|| {
                let name = self.preprocessor.symbols.intern(&constant.name);
                self.value_of(&constant.name).filter(|_| self.preprocessor.is_macro(name))
            });
            constant.holds_at_end = last.as_ref() == Some(&constant.value);
        }
        self.kernels = kernels;
    }

    /// `None` if it is no integer. The error is the doubtful macro that it depends on.
    fn value_of(&mut self, name: &str) -> Option<Result<i128, String>> {
        let tokens = lex_fragment(name, 0, self.preprocessor.target.is_cpp(), &mut self.preprocessor.symbols);
        let (tokens, depends) = self.preprocessor.expansion_of(tokens)?;
        let Number::Integer { value, .. } = self.parser(&tokens).number()? else { return None };
        // Without the choices around it the kernel would not be there.
        let settled = Set::from_iter(self.preprocessor.choices(self.preprocessor.enclosing()).map(|it| it.branch));
        let doubt = self.preprocessor.choices(depends).find(|choice| !settled.contains(&choice.branch));
        Some(doubt.map_or(Ok(value), |choice| Err(self.preprocessor.symbols.text(choice.name).into())))
    }
}

fn has_contract(comment: &str) -> bool {
    contract::clauses(comment).iter().any(|clause| clause.tag.is_some())
}
