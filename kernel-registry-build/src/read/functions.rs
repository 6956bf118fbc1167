//! Collecting the functions that are no kernels, with their bodies, for pipelines.

use super::{Job, Reader, doc};
use crate::diagnostic::Diagnostic;
use crate::lex::{Keyword, Token, flag};
use crate::model::{Function, Word};

impl Reader<'_> {
    /// The active functions of a module and its headers, outside of classes.
    pub fn functions(&mut self, job: &Job) -> Result<Vec<Function>, Diagnostic> {
        self.functions = Some(Vec::new());
        let outcome = self.read(job, Some(&[]));
        outcome.map(|_| self.functions.take().unwrap_or_default())
    }

    /// `name` is the index of the function's name in its head.
    pub(super) fn add_function(&mut self, head: &[Token], name: usize, body: &[Token]) {
        let parameters = self.parser(&head[name + 1..]).function_parameters();
        let parameters =
            parameters.map(|all| all.into_iter().map(|(arg, tokens)| (arg, self.spell(&tokens))).collect());
        let function = Function {
            name: self.word_of(head[name]),
            namespace: self.preprocessor.symbols.text(self.block().scope).to_owned(),
            doc: doc::above(head, &self.preprocessor.files),
            is_on_device: !self.preprocessor.target.is_cuda()
                || head.iter().any(|token| token.keyword == Keyword::Global),
            parameters,
            body: body.iter().map(|&token| self.word_of(token)).collect(),
        };
        self.functions.get_or_insert_default().push(function);
    }

    fn word_of(&mut self, token: Token) -> Word {
        let class = self.parser(&[token]).word_class();
        Word { text: token.spelling(&self.preprocessor.symbols).to_owned(), span: self.preprocessor.span(token), class }
    }

    fn spell(&self, tokens: &[Token]) -> String {
        let spaced =
            |token: &Token| [if token.has(flag::GLUED) { "" } else { " " }, token.spelling(&self.preprocessor.symbols)];
        tokens.iter().flat_map(spaced).skip(1).collect()
    }
}
