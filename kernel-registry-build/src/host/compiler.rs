//! What running any compiler takes: a folder, the cores that Cargo grants, and errors that come through whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, thread};

use crate::base::{Diagnostic, Errors, Threads};

/// The result for each unit, or the errors of all that fail.
pub fn build_all<U: Sync, T: Send + Sync>(
    units: &[U],
    build: impl Fn(&U) -> Result<T, Diagnostic> + Sync,
) -> Result<Vec<T>, Errors> {
    let results = Threads::All.map(units.len(), || |index| build(&units[index]));
    let errors: Vec<_> = results.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
    if errors.is_empty() { Ok(results.into_iter().flatten().collect()) } else { Err(errors) }
}

/// Runs the compiler of this name, with a text on its standard input. A failure has all that it printed.
#[cfg(feature = "nvcc")]
pub fn run(name: &str, command: &mut Command, input: &str, what: &str) -> Result<Output, Diagnostic> {
    run_quoting(said, name, command, input, what)
}

/// The same, where a failure has only this part of what it printed.
pub fn run_quoting(
    part: fn(&Output) -> String,
    name: &str,
    command: &mut Command,
    input: &str,
    what: &str,
) -> Result<Output, Diagnostic> {
    let output =
        finish(command, input).map_err(|error| Diagnostic::error(format!("cannot run {name} for {what}: {error}")))?;
    if output.status.success() {
        return Ok(output);
    }
    // One that has crashed may have said nothing.
    let said = Some(part(&output)).filter(|said| !said.trim().is_empty()).unwrap_or(output.status.to_string());
    let said = said.trim_end().replace("\r\n", "\n").replace('\t', " ");
    let mut error = Diagnostic::error(format!("{name} cannot compile {what}\n{said}"));
    let words = [command.get_program()].into_iter().chain(command.get_args());
    error.notes.push(format!("the command was {}", Vec::from_iter(words.map(|word| format!("{word:?}"))).join(" ")));
    Err(error)
}

fn finish(command: &mut Command, input: &str) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let pipe = child.stdin.take();
    // It may print before it has read all, or end without reading.
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || pipe.map(|mut pipe| pipe.write_all(input.as_bytes())))?;
        child.wait_with_output()
    })
}

#[cfg(feature = "nvcc")]
pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&*output.stdout, &output.stderr].concat()).into_owned()
}

/// Makes the folder, and gives its absolute path.
pub fn work_folder(folder: &Path) -> Result<PathBuf, Diagnostic> {
    fs::create_dir_all(folder).and_then(|()| std::path::absolute(folder)).map_err(|error| cannot_use(folder, &error))
}

/// Removes the results that no module has any more.
pub fn remove_stale(home: &Path, is_stale: impl Fn(&Path) -> bool) {
    for path in home.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        if is_stale(&path) {
            let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        }
    }
}

pub fn cannot_use(folder: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot work in `{}`: {error}", folder.display()))
}
