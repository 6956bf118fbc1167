//! The record, in PTX that users commit, of the files that it was made from. `docs/cuda.md` has its format.
//!
//! Records are stored, so what a line of version 1 means must never change. That is why it hashes each file as it is,
//! and neither the assembled program nor with the hash that the rest of the generator uses.

use std::hash::Hasher;
use std::sync::Arc;

use kernel_registry::Language;

use crate::base::{Diagnostic, Map, Set, SourceFile, Span, Warning};
use crate::ir::Module;

const SOURCE: &str = "// kernel-registry source v1 ";
const HEADER: &str = "// kernel-registry header v1 ";

/// The lines that go before the module's PTX.
pub fn write(module: &Module) -> String {
    let line = |start: &str, file: &SourceFile| format!("{start}{} {}\n", digest(file), name(file));
    let mut headers: Vec<_> = headers(module).into_iter().map(|file| line(HEADER, file)).collect();
    headers.sort();
    headers.dedup();
    line(SOURCE, &module.file) + &headers.concat()
}

/// A warning for each recorded file that has changed. PTX beside a source with variants is a module of its own.
pub fn check(modules: &[Module]) -> Vec<Diagnostic> {
    let sources = modules.iter().filter(|module| module.language == Language::Cuda);
    let by_path: Map<_, _> = sources.map(|module| (module.file.path.with_extension("ptx"), module)).collect();
    let all = modules.iter().flat_map(|module| &module.compiled.ptx);
    all.filter_map(|ptx| Some(changes(ptx, by_path.get(&ptx.path)?))).flatten().collect()
}

fn changes(ptx: &Arc<SourceFile>, module: &Module) -> Vec<Diagnostic> {
    let (mut warnings, mut start, mut headers_now) = (Vec::new(), 0, None);
    for line in ptx.text.split_inclusive('\n') {
        let fields = |kind| line.strip_prefix(kind)?.trim_end_matches('\n').split_once(' ');
        let changed = if let Some((recorded, _)) = fields(SOURCE) {
            Some(&module.file).filter(|file| digest(file) != recorded)
        } else if let Some((recorded, wanted)) = fields(HEADER) {
            // A header that is not found now cannot be judged. If it is no longer included, its includer has changed.
            let all = headers_now.get_or_insert_with(|| headers(module));
            let namesakes: Vec<_> = all.iter().copied().filter(|file| name(file) == wanted).collect();
            namesakes.first().copied().filter(|_| namesakes.iter().all(|file| digest(file) != recorded))
        } else {
            None
        };
        warnings.extend(changed.map(|file| {
            let message = format!("`{}` has changed since `{}` was made from it", file.key, ptx.key);
            let span = Span::new(ptx, start as u32, (start + line.trim_end().len()) as u32);
            Diagnostic::warning(Warning::StalePtx, message).at(span).help("make it again with `kernel-registry ptx`")
        }));
        start += line.len();
    }
    warnings
}

/// All that the module includes, under any branch.
fn headers(module: &Module) -> Vec<&Arc<SourceFile>> {
    let (mut open, mut seen, mut files) = (vec![&module.prelude, &module.text], Set::default(), Map::default());
    while let Some(text) = open.pop() {
        for included in text.edits.iter().flat_map(|edit| &edit.include) {
            files.insert(&included.file.key, &included.file);
            open.extend(seen.insert(Arc::as_ptr(included)).then_some(included));
        }
    }
    files.into_values().collect()
}

/// The text has LF line ends and no byte order mark, whatever the file has.
fn digest(file: &SourceFile) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(file.text.as_bytes());
    format!("{:016x}", hasher.finish())
}

/// Without its folders, which depend on how it was reached.
fn name(file: &SourceFile) -> String {
    file.key.rsplit('/').next().unwrap_or_default().replace(|c: char| !c.is_ascii_graphic(), "?")
}
