//! Writing the output so that a failed run leaves the last good one whole.
//!
//! Sources are named after their content, so new ones never overwrite those that the old registry refers to. The
//! registry is then replaced in one step, and only after that are the old sources removed.

use std::path::Path;
use std::{fs, io};

use crate::back::{Generated, sources_folder};
use crate::base::diagnostic::Diagnostic;
use crate::base::hash::Set;

pub fn write(out_dir: &Path, name: &str, generated: &Generated) -> Result<(), Diagnostic> {
    let sources = out_dir.join(sources_folder(name));
    fs::create_dir_all(&sources).map_err(|error| cannot_write(&sources, &error))?;
    for (name, content) in &generated.sources {
        replace(&sources.join(name), content.bytes())?;
    }
    replace(&out_dir.join(format!("{name}.rs")), generated.code.as_bytes())?;
    let current: Set<&str> = generated.sources.iter().map(|(name, _)| &**name).collect();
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

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}
