//! The headers that nvcc's flags lead to.
//!
//! The reader sees them, but they stay out of the program, where nvcc finds them by the same flags. That fails if one of
//! them includes a header that the program has in place, which `#pragma once` could then not keep from coming twice. So
//! in that case they are embedded too. A library's headers, and those that the reader stumbles over, are not read.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::{Diagnostic, Loader, Opened, Search, Set, SourceFile, Warning};
use crate::front::Job;
use crate::front::c::is_system_header;
use crate::ir::nvcc::{Folder, Headers, Role};

/// The name by which a module's preamble includes the operands of `-include`.
pub const FORCED: &str = "<nvcc flags>";

/// How often headers are put aside one by one, before none is read.
const MOST_READINGS: usize = 4;

/// What readings have shown of the headers of some flags.
#[derive(Clone, Default)]
pub struct Policy {
    pub embeds: bool,
    reads_none: bool,
    /// By key.
    unread: Set<String>,
    readings: usize,
}

/// A loader that looks where the flags say, after where the build script does.
pub struct Flagged<'a> {
    inner: &'a dyn Loader,
    headers: &'a Headers,
    policy: Policy,
    /// An `#include` for each `-include`.
    forced: Arc<SourceFile>,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    /// The keys of the files that nvcc finds by itself.
    flagged: Set<String>,
    /// Those of the files that the program has in any case.
    own: Set<String>,
    /// The names of the headers that are there, and were not read.
    left: Set<String>,
}

impl<'a> Flagged<'a> {
    pub fn new(inner: &'a dyn Loader, headers: &'a Headers, policy: Policy, jobs: &[Job]) -> Self {
        let lines: String = headers.forced.iter().map(|it| format!("#include \"{}\"\n", it.name)).collect();
        let forced = if policy.embeds {
            let usual = inner.forced_includes();
            SourceFile::in_memory(&usual.key, lines + &usual.text)
        } else {
            SourceFile::in_memory(FORCED, lines)
        };
        let own = jobs.iter().map(|job| job.file.key.clone()).collect();
        Self { inner, headers, policy, forced, found: Mutex::new(Found { own, ..Found::default() }) }
    }

    /// The policy to read again with, unless this reading holds. In that case what nvcc is to judge leaves the list.
    pub fn review(self, diagnostics: &mut Vec<Diagnostic>) -> Option<Policy> {
        let Self { policy, found, forced, .. } = self;
        let Found { flagged, own, left } = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let header_of = |it: &Diagnostic| {
            it.span.as_ref().map(|span| span.file.key.clone()).filter(|key| flagged.contains(key) && !own.contains(key))
        };
        let is_harmless = |it: &&Diagnostic| matches!(it.kind, Some(Warning::MissingHeader | Warning::DoubtfulMacro));
        let troubled = Set::from_iter(diagnostics.iter().filter(|it| !is_harmless(it)).filter_map(header_of));
        let is_shared = flagged.iter().any(|key| own.contains(key));
        let next = Policy { readings: policy.readings + 1, ..policy };
        if !troubled.is_empty() && !next.embeds && next.readings < MOST_READINGS {
            return Some(Policy { unread: next.unread.into_iter().chain(troubled).collect(), ..next });
        } else if !troubled.is_empty() || (!flagged.is_empty() && diagnostics.iter().any(Diagnostic::is_error)) {
            return Some(Policy { reads_none: true, ..Policy::default() });
        } else if is_shared && !next.embeds {
            return Some(Policy { embeds: true, ..next });
        }
        let is_for_nvcc = |it: &Diagnostic| {
            header_of(it).is_some()
                || it.span.as_ref().is_some_and(|span| span.file.key == forced.key)
                || left.iter().any(|name| it.message.contains(&format!("`{name}`")))
        };
        diagnostics.retain(|it| it.kind != Some(Warning::MissingHeader) || !is_for_nvcc(it));
        None
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Searches as nvcc does, in `first` and then in the flags' folders. `Some(None)` is for a header that is not read.
    fn search(
        &self,
        name: &str,
        from: &SourceFile,
        search: Search,
        first: Option<&Path>,
    ) -> Option<Option<Arc<SourceFile>>> {
        // A library's folder may be small, as that of cuBLAS alone is.
        let file_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_known = (file_name == name || Path::new(name).has_root()) && is_system_header(file_name);
        let is_searched = |folder: &&Folder| folder.role != Role::Quoted || search != Search::Angled;
        let folders = self.headers.folders.iter().filter(is_searched).map(|it| (&*it.path, it.is_library));
        let folders = first.map(|path| (path, false)).into_iter().chain(folders);
        let mut hits = folders.filter_map(|(path, is_library)| self.inner.load_in(path, name, is_library || is_known));
        let is_including = |hit: &Option<Arc<SourceFile>>| hit.as_ref().is_some_and(|it| it.identity == from.identity);
        if search == Search::Next && hits.clone().any(|hit| is_including(&hit)) {
            hits.find(is_including);
        }
        let hit = hits.next()?.filter(|file| !self.policy.reads_none && !self.policy.unread.contains(&file.key));
        match &hit {
            Some(file) => self.found().flagged.insert(file.key.clone()),
            None => self.found().left.insert(name.to_owned()),
        };
        Some(hit)
    }
}

impl Loader for Flagged<'_> {
    fn load(&self, name: &str, from: &SourceFile, search: Search, is_cpp: bool) -> Option<Opened> {
        if name == FORCED {
            return Some(Ok(if self.policy.embeds {
                SourceFile::in_memory(FORCED, String::new())
            } else {
                self.forced.clone()
            }));
        } else if from.key == self.forced.key && self.headers.forced.iter().any(|it| it.name == name) {
            return self.search(name, from, search, Some(Path::new(".")))?.map(Ok);
        }
        let is_flagged = !self.policy.embeds && self.found().flagged.contains(&from.key);
        let beside = from.path.parent().filter(|_| search == Search::Quoted);
        if is_flagged && let Some(hit) = self.search(name, from, search, beside) {
            return hit.map(Ok);
        }
        let Some(own) = self.inner.load(name, from, search, is_cpp) else {
            return self.search(name, from, search, None)?.map(Ok);
        };
        if let Ok(file) = &own {
            let mut found = self.found();
            // nvcc does not know the build script's folders, so the header that needs them has to be embedded.
            found.own.insert(if is_flagged { from.key.clone() } else { file.key.clone() });
        }
        Some(own)
    }

    fn is_embedded(&self, file: &SourceFile) -> bool {
        self.policy.embeds || !self.found().flagged.contains(&file.key)
    }

    fn suggest(&self, name: &str, from: &SourceFile) -> Option<String> {
        let is_left = self.found().left.contains(name);
        if is_left { None } else { self.inner.suggest(name, from) }
    }

    fn forced_includes(&self) -> Arc<SourceFile> {
        if self.policy.embeds { self.forced.clone() } else { self.inner.forced_includes() }
    }

    #[cfg(feature = "spirv-grammar")]
    fn bytes(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.inner.bytes(path)
    }
}
