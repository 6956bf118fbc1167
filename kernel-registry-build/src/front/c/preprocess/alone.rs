//! Preprocessing for a language whose compiler has no preprocessor, so that ours has the last word.

use std::sync::Arc;

use super::{Origin, Preprocessor, Scenario};
use crate::base::{Diagnostic, Errors, Loader, SourceFile, Span};
use crate::front::c::setup::setup;
use crate::front::c::{Dialect, Kind, Target, flag};
use crate::front::{Define, Job};

pub struct Expanded {
    /// The defines and the flags, as on a command line.
    pub options: Arc<[String]>,
    /// What comes of the forced includes, and of the module's file.
    pub runs: [Vec<Run>; 2],
}

/// Tokens that follow one another in one inclusion of a file.
pub struct Run {
    /// The directives that lead to it from the outermost file, each with the file that it includes.
    pub includes: Vec<(Span, Arc<SourceFile>)>,
    pub words: Vec<Word>,
}

pub struct Word {
    pub text: String,
    /// In the file. For a token of a macro's body, where the call begins.
    pub start: u32,
    pub follows_space: bool,
    pub is_from_macro: bool,
}

/// What is elsewhere a warning, and left to the compiler, is an error here.
pub fn expand(
    dialect: &'static Dialect,
    defines: &[Define],
    job: &Job,
    loader: &dyn Loader,
) -> Result<Expanded, Errors> {
    let setup = setup(defines, job, dialect)?;
    let mut preprocessor = Preprocessor::new(Target::portable(dialect), loader);
    preprocessor.needs_all_headers = true;
    preprocessor.begin_module(&Scenario::default());
    preprocessor.runs(&setup.defines)?;
    let runs = [preprocessor.runs(&loader.forced_includes())?, preprocessor.runs(&job.file)?];
    let faults = preprocessor.warnings.into_iter().chain(preprocessor.error);
    let errors = Vec::from_iter(faults.map(|fault| Diagnostic { kind: None, ..fault }));
    if errors.is_empty() { Ok(Expanded { options: setup.options, runs }) } else { Err(errors) }
}

impl Preprocessor<'_> {
    fn runs(&mut self, file: &Arc<SourceFile>) -> Result<Vec<Run>, Diagnostic> {
        let id = self.files.add(file, &mut self.symbols)?;
        self.begin_file(id);
        // The directive of each including file tells one inclusion from another.
        let (mut runs, mut directives) = (Vec::<Run>::new(), Vec::new());
        loop {
            let token = self.next();
            match token.kind {
                Kind::End => return Ok(runs),
                Kind::SkippedBranch | Kind::HeaderStart | Kind::HeaderEnd => continue,
                _ => {}
            }
            let now = self.frames[..self.frames.len() - 1].iter().map(|frame| frame.directive);
            if runs.is_empty() || !now.clone().eq(directives.iter().copied()) {
                directives = now.collect();
                let includes = self.frames.iter().zip(&self.frames[1..]).map(|(outer, inner)| {
                    (outer.file.directive_span(&outer.file.directives[outer.directive]), inner.file.source.clone())
                });
                runs.push(Run { includes: includes.collect(), words: Vec::new() });
            }
            let (file, last) = (&self.frame().file, runs.len() - 1);
            let offset = token.position.saturating_sub(file.base).min(file.text().len() as u32);
            runs[last].words.push(Word {
                text: token.spelling(&self.symbols).to_owned(),
                start: file.span(offset, offset).start,
                follows_space: token.has(flag::SPACE),
                is_from_macro: !matches!(self.cursor.origin, Origin::File | Origin::Text),
            });
        }
    }
}
