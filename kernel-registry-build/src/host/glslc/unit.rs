//! Compiling one module, unless its last result still holds.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::cache::{self, Entry};
use super::expansion::Expansion;
use super::program::Glslc;
use crate::base::{Diagnostic, Warning, hash};
use crate::host::{compiler, text};
use crate::ir::Text;
use crate::ir::glslc::{Built, Task};

/// A result that is kept needs no glslc.
pub type Lazy = LazyLock<Result<Glslc, Diagnostic>>;

pub struct Unit<'a> {
    task: &'a Task,
    glslc: &'a Lazy,
    /// Of its result. Without a folder for the output there is no cache.
    pub path: Option<PathBuf>,
    is_docs_build: bool,
}

impl<'a> Unit<'a> {
    pub fn new(task: &'a Task, home: Option<&Path>, glslc: &'a Lazy, is_docs_build: bool) -> Self {
        let path = task.kept_in.as_deref().or(home).map(|folder| folder.join(cache::name(task)));
        Self { task, glslc, path, is_docs_build }
    }

    /// What the result depends on, beside the files of the program.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.limit_files().chain(self.task.folders.iter().chain(&self.task.kept_in).cloned())
    }

    fn limit_files(&self) -> impl Iterator<Item = PathBuf> {
        self.task.arguments.windows(2).filter(|pair| pair[0] == "-flimit-file").map(|pair| PathBuf::from(&pair[1]))
    }

    /// With the warnings. Only a build for docs may be left without code.
    pub fn build(&self) -> Result<(Option<Built>, Vec<Diagnostic>), Diagnostic> {
        let (task, is_kept) = (self.task, self.task.kept_in.is_some());
        let limits = self.limit_files().flat_map(|path| text::read(&path));
        let mut key = limits.fold(0, |key, (text, _)| hash::mix_str(key, &text));
        if !is_kept && let Ok(glslc) = &**self.glslc {
            key = hash::mix(key, glslc.identity);
        }
        let entry = match self.path.as_deref().and_then(Entry::read).filter(|entry| entry.holds(key, task)) {
            Some(entry) => entry,
            None if self.is_docs_build && self.glslc.is_err() => return Ok((None, vec![undocumented()])),
            None => {
                let entry = self.compile(self.glslc.as_ref().map_err(Clone::clone)?, key)?;
                // docs.rs lets nothing write to a package.
                if let Some(path) = self.path.as_ref().filter(|_| !(is_kept && self.is_docs_build)) {
                    task.kept_in.as_deref().map(compiler::work_folder).transpose()?;
                    entry.write(path)?;
                }
                entry
            }
        };
        let warnings = entry.messages.lines().filter(|line| line.contains(": warning: "));
        let warnings = warnings.map(|line| Diagnostic::warning(Warning::Glslc, line)).collect();
        Ok((Some(entry.built), warnings))
    }

    fn compile(&self, glslc: &Glslc, key: u64) -> Result<Entry, Diagnostic> {
        let (task, program) = (self.task, written(&self.task.program));
        let expand =
            |program: &str| glslc.run(task, program, None, &["-E"]).ok().map(|(output, _)| Expansion::of(&output));
        let expansion = expand(&program);
        // As a flag, the stage would override the pragma.
        let stage = Some(task.stage).filter(|_| !expansion.as_ref().is_some_and(|it| it.names_stage));
        let (code, messages) = glslc.run(task, &program, stage, &[])?;
        let (plain, optimised) = match task.arguments.iter().rfind(|argument| argument.starts_with("-O")) {
            Some(level) if level != "-O0" => (glslc.run(task, &program, stage, &["-O0"])?.0, code),
            _ => (code, Vec::new()),
        };
        // With `-g` the code has the whole program in it.
        let has_all = expansion.is_none() || task.arguments.iter().any(|argument| argument == "-g");
        let Expansion { files, main, .. } = expansion.unwrap_or_default();
        let main = task.with_true_lines.as_ref().map_or(main, |text| expand(&written(text))?.main);
        let is_read = |(index, (name, _)): &(usize, (&String, _))| *index == 0 || has_all || files.contains(*name);
        let files = task.files.iter().enumerate().filter(is_read).map(|(_, (name, hash))| (name.clone(), *hash));
        Ok(Entry { key, files: files.collect(), messages, built: Built { plain, optimised, main } })
    }
}

fn written(text: &Text) -> String {
    let mut program = String::new();
    text.write(&mut program);
    program
}

fn undocumented() -> Diagnostic {
    let message = "there is no glslc, so shaders are documented without arguments or launchers; see `Glslc::keep_in`";
    Diagnostic::warning(Warning::Glslc, message)
}
