//! Bytes to text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::base::{Diagnostic, SourceFile, Span, Warning, limits};

/// The text with LF line ends, and whether bytes had to be replaced.
pub fn read(path: &Path) -> io::Result<(String, bool)> {
    let bytes = bytes(path)?;
    let (text, _, replaced) = encoding_rs::UTF_8.decode(&bytes);
    Ok((with_lf(&text), replaced))
}

pub fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limits::FILE_SIZE) as usize + 1);
    File::open(path)?.take(limits::FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_SIZE {
        return Err(io::Error::other(format!("it is larger than {} MiB", limits::FILE_SIZE >> 20)));
    }
    Ok(bytes)
}

pub fn with_lf(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

/// An error if the file is no text, or a warning if some of it was lost.
pub fn check(file: &Arc<SourceFile>, replaced: bool) -> Option<Diagnostic> {
    let place = |c: char| file.text.find(c).map(|at| Span::new(file, at as u32, (at + c.len_utf8()) as u32));
    if let Some(span) = place('\0') {
        let help = "if it is UTF-16, save it with a byte order mark, or as UTF-8";
        let error = Diagnostic::error("this is a binary file, not source text: it has a NUL byte");
        return Some(error.at(span).help(help));
    }
    let span = if replaced { place(char::REPLACEMENT_CHARACTER)? } else { return None };
    let warning = Diagnostic::warning(Warning::Encoding, "bytes that are not UTF-8 were replaced by U+FFFD");
    Some(warning.at(span).help("save the file as UTF-8"))
}
