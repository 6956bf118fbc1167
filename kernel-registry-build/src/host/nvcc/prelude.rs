//! The names that the runtime's header uses, which nvcc puts before every source.
//!
//! A `-DT=float` would rewrite its `template <class T>`. Such a define stays off the command line, and takes effect
//! where the program repeats it, after that header.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::arguments;
use super::toolkit::{Toolkit, run};
use crate::base::{Diagnostic, Map, Set};
use crate::ir::nvcc::Task;

/// By the arguments that they were found with.
#[derive(Default)]
pub struct Names(Mutex<Map<String, Arc<Set<String>>>>);

impl Names {
    /// The `-D` and `-U` for a task. `empty` is a file with nothing in it.
    pub fn macro_arguments(&self, task: &Task, toolkit: &Toolkit, empty: &Path) -> Result<Vec<String>, Diagnostic> {
        let macros = &task.flags.macros;
        let used = if macros.is_empty() { Arc::default() } else { self.find(task, toolkit, empty)? };
        let is_harmless = |name: &str| !used.contains(name.split('(').next().unwrap_or_default());
        Ok(macros
            .iter()
            .filter(|(name, value)| value.is_none() || is_harmless(name))
            .map(arguments::of_macro)
            .collect())
    }

    fn find(&self, task: &Task, toolkit: &Toolkit, empty: &Path) -> Result<Arc<Set<String>>, Diagnostic> {
        let mut given = arguments::general(&task.flags);
        given.extend(task.architectures.last().map(|newest| format!("-arch=compute_{newest}")));
        let key = format!("{given:?} {:?}", task.flags.host_compiler);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(names) = known.get(&key) {
            return Ok(names.clone());
        }
        let mut names = Set::default();
        // `-E` gives the device's view, and without that macro the host's.
        for view in [None, Some("-U__CUDA_ARCH__")] {
            let mut command = toolkit.command(&task.flags);
            command.current_dir(empty.parent().unwrap_or(empty)).args(&given).args(view).arg("-E");
            let text = run(command.args(empty.file_name()), &task.module)?;
            let code = text.lines().filter(|line| !line.starts_with('#'));
            names.extend(
                code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).map(str::to_owned),
            );
        }
        Ok(known.entry(key).or_insert(Arc::new(names)).clone())
    }
}
