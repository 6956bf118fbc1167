//! Preprocessing C++ whole, for the typed parser.

use std::sync::Arc;

use super::{Preprocessor, Scenario, predefined};
use crate::base::{Diagnostic, Loader, Map, SourceFile};
use crate::front::c::setup::setup;
use crate::front::c::{Dialect, Kind, Target};
use crate::front::{Define, Job, comment};
use crate::ir::{Word, WordClass};

#[derive(Default)]
pub struct Text {
    pub words: Vec<Word>,
    /// How many of them are the library's.
    pub library: usize,
    /// By the index of the word that follows.
    pub docs: Map<usize, String>,
}

/// Also gives the preprocessor's warnings. The library does not see the defines.
pub fn words(
    dialect: &'static Dialect,
    defines: &[Define],
    job: &Job,
    library: &Arc<SourceFile>,
    files: &[Arc<SourceFile>],
    loader: &dyn Loader,
) -> Result<(Text, Vec<Diagnostic>), Diagnostic> {
    let (target, mut text) = (Target::portable(dialect), Text::default());
    let mut preprocessor = Preprocessor::new(target, loader);
    preprocessor.begin_module(&Scenario::default());
    preprocessor.end_history();
    for file in [&SourceFile::in_memory("<built-in>", predefined(target)), library] {
        preprocessor.add_words(file, &mut text)?;
    }
    text.library = text.words.len();
    for file in [setup(defines, job, dialect)?.defines, loader.forced_includes()].iter().chain(files) {
        preprocessor.add_words(file, &mut text)?;
    }
    Ok((text, preprocessor.warnings))
}

impl Preprocessor<'_> {
    fn add_words(&mut self, file: &Arc<SourceFile>, text: &mut Text) -> Result<(), Diagnostic> {
        let id = self.files.add(file, &mut self.symbols)?;
        self.begin_file(id);
        loop {
            let token = self.next();
            match token.kind {
                Kind::End => return self.error.take().map_or(Ok(()), Err),
                Kind::SkippedBranch | Kind::HeaderStart | Kind::HeaderEnd => continue,
                _ => {}
            }
            if text.words.last().is_some_and(|last| matches!(&*last.text, ";" | "{" | "}" | ":")) {
                let file = self.files.at(token.position);
                let comments = comment::above(file.text(), &file.comments, (token.position - file.base) as usize, None);
                text.docs.extend((!comments.is_empty()).then(|| (text.words.len(), comment::text(comments))));
            }
            let spelling = token.spelling(&self.symbols).to_owned();
            text.words.push(Word {
                text: spelling,
                span: self.span(token),
                class: WordClass::Other,
                is_own_expansion: false,
            });
        }
    }
}
