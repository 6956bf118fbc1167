//! Writing the output so that a failed run leaves the last good one whole.
//!
//! Sources are named after their content, so new ones never overwrite those that the old registry refers to. The
//! registry is then replaced in one step, and only after that are the old sources removed.

use std::path::Path;
use std::{fs, io};

use crate::base::{Diagnostic, Set, Threads};
use crate::ir::{Output, sources_folder};

pub fn write(out_dir: &Path, name: &str, output: &Output) -> Result<(), Diagnostic> {
    let sources = out_dir.join(sources_folder(name));
    fs::create_dir_all(&sources).map_err(|error| cannot_write(&sources, &error))?;
    let embed = |index: usize| replace(&sources.join(&output.embedded[index].0), output.embedded[index].1.bytes());
    Threads::All.map(output.embedded.len(), || embed).into_iter().try_for_each(|outcome| outcome)?;
    for file in &output.files {
        replace(&out_dir.join(&file.name), file.text.as_bytes())?;
    }
    let current: Set<&str> = output.embedded.iter().map(|(name, _)| &**name).collect();
    for entry in sources.read_dir().map_err(|error| cannot_write(&sources, &error))?.flatten() {
        if !entry.file_name().to_str().is_some_and(|name| current.contains(name)) {
            fs::remove_file(entry.path()).map_err(|error| cannot_write(&entry.path(), &error))?;
        }
    }
    Ok(())
}

/// Leaves an equal file alone, so that nothing that depends on it is rebuilt.
pub fn replace(path: &Path, content: &[u8]) -> Result<(), Diagnostic> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let temporary = path.with_extension(format!("tmp{}", std::process::id()));
    fs::write(&temporary, content).and_then(|()| fs::rename(&temporary, path)).map_err(|error| {
        let _ = fs::remove_file(&temporary);
        cannot_write(path, &error)
    })
}

#[cfg(feature = "spirv-grammar")]
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path)
}

/// The name, if it can be that of a file in the output folder.
pub fn file_stem<'a>(name: &'a str, of: &str) -> Result<&'a str, Diagnostic> {
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
        let error = Diagnostic::error(format!("{name:?} cannot be the name of {of}"));
        return Err(error.help("it names a file in the output folder: use letters, digits, `_` and `-`"));
    }
    Ok(name)
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}
