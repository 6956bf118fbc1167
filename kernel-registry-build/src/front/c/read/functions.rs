//! Collecting the functions that are no kernels, with their bodies, for pipelines.

use super::{Job, Reader};
use crate::base::{Diagnostic, Set};
use crate::front::c::{Data, Keyword, Scenario, Token, flag};
use crate::ir::{Function, Functions, Word};

impl Reader<'_> {
    /// The active functions of a module and its headers, outside of classes.
    #[cfg_attr(not(feature = "pipelines"), expect(dead_code))]
    pub fn functions(&mut self, job: &Job) -> Result<Functions, Diagnostic> {
        self.functions = Some(Vec::new());
        self.read(job, &Scenario::default())?;
        let functions = self.functions.take().unwrap_or_default();
        let words = || functions.iter().flat_map(|function| function.body.iter().chain([&function.name]));
        let parameters = functions.iter().flat_map(|function| function.parameters.iter().flatten());
        // CUDA's wrappers name the members of `threadIdx`.
        let mut names = Set::from_iter(["x", "y", "z"]);
        names.extend(words().map(|word| &*word.text).chain(parameters.flat_map(|(_, text)| text.split(' '))));
        let is_wanted = |name: &str| names.contains(name) || name.starts_with("kgen_");
        let objects = self.preprocessor.macro_values(self.predefined.text.len() as u32, &is_wanted);
        let mut macros: Vec<_> = objects.iter().map(|it| self.preprocessor.symbols.text(it.name).into()).collect();
        macros.extend(words().filter(|word| word.is_own_expansion).map(|word| word.text.clone()));
        let variables =
            self.data.iter().filter_map(|it| if let Data::Variable(it) = it { Some(&it.name) } else { None });
        let others = self.kernels.iter().map(|it| &it.kernel.name).chain(variables);
        let other_names = others.map(|name| name.identifier().to_owned()).collect();
        Ok(Functions { list: functions, other_names, macros, syntax: self.preprocessor.target.dialect.syntax })
    }

    /// `name` is the index of the function's name in its head.
    pub(super) fn add_function(&mut self, head: &[Token], name: usize, body: &[Token]) {
        let parameters = self.parser(&head[name + 1..]).function_parameters();
        let parameters =
            parameters.map(|all| all.into_iter().map(|(arg, tokens)| (arg, self.spell(&tokens))).collect());
        let scope = self.block().scope;
        let doc = self.doc(head);
        let function = Function {
            name: self.word_of(head[name]),
            namespace: self.parser(&[]).name_of(scope),
            constants: self.constants_for(&doc),
            doc,
            is_on_device: !self.preprocessor.target.dialect.has_host_code
                || head.iter().any(|token| token.keyword == Keyword::Global),
            is_template: head.iter().any(|token| token.keyword == Keyword::Template),
            parameters,
            result: self.parser(head).function_result(),
            body: body.iter().map(|&token| self.word_of(token)).collect(),
        };
        self.functions.get_or_insert_default().push(function);
    }

    fn word_of(&mut self, token: Token) -> Word {
        let class = self.parser(&[token]).word_class();
        let text = token.spelling(&self.preprocessor.symbols).to_owned();
        // CUDA's keywords are predefined as themselves.
        let is_own_expansion = token.has(flag::PAINTED) && token.is_identifier() && !text.starts_with("__");
        Word { text, span: self.preprocessor.span(token), class, is_own_expansion }
    }

    fn spell(&self, tokens: &[Token]) -> String {
        let spaced = |token: &Token| {
            [if token.has(flag::JOINED) { "" } else { " " }, token.spelling(&self.preprocessor.symbols)]
        };
        tokens.iter().flat_map(spaced).skip(1).collect()
    }
}
