//! Single files: their names, and replacing one in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::base::Diagnostic;

/// Leaves an equal file alone, so that nothing that depends on it is rebuilt.
pub(super) fn replace(path: &Path, content: &[u8]) -> Result<(), Diagnostic> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let (temporary, mut file) = create_beside(path).map_err(|error| cannot_write(path, &error))?;
    let written = file.write_all(content);
    drop(file);
    written.and_then(|()| fs::rename(&temporary, path)).map_err(|error| {
        let _ = fs::remove_file(&temporary);
        cannot_write(path, &error)
    })
}

/// A hidden file with a name that nothing else has.
fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    loop {
        let name = format!(".kernel-registry-{}-{}.tmp", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let temporary = path.with_file_name(name);
        match File::create_new(&temporary) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return Ok((temporary, created?)),
        }
    }
}

/// The one spelling of a path, which need not exist yet: absolute, and without links.
pub(super) fn location(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let below_real = |above: &Path| {
        let (mut real, below) = (above.canonicalize().ok()?, path.strip_prefix(above).ok()?);
        real.extend(below);
        Some(real)
    };
    path.ancestors().find_map(below_real).unwrap_or_else(|| path.clone())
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

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}
