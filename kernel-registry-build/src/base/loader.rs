//! How a front end gets the files that a source names, without touching the disk itself.

use std::path::Path;
use std::sync::Arc;

use super::diagnostic::Diagnostic;
use super::source::SourceFile;

/// A file that is there, or why it cannot be read.
pub type Opened = Result<Arc<SourceFile>, Diagnostic>;

pub trait Loader: Sync {
    /// `None` if there is no such file. The same file always gives the same `Arc`, except that one that is wrapped in
    /// a raw string keeps its wrapper for C++ without one.
    fn load(&self, name: &str, from: &SourceFile, search: Search, is_cpp: bool) -> Option<Opened>;

    /// A header in a folder that a compiler's flag names. `Some(None)` if it is there but is not read, as a library's is
    /// not unless it lies in one of the build script's folders.
    fn load_in(&self, _folder: &Path, _name: &str, _is_library: bool) -> Option<Option<Arc<SourceFile>>> {
        None
    }

    /// Whether a header goes into the program. The compiler finds any other by itself.
    fn is_embedded(&self, _: &SourceFile) -> bool {
        true
    }

    /// An include folder in which a missing header would be found.
    fn suggest(&self, name: &str, from: &SourceFile) -> Option<String>;

    /// A text with an `#include` for each header that every module begins with.
    fn forced_includes(&self) -> Arc<SourceFile>;

    /// A file that a setting names.
    #[cfg(feature = "spirv-grammar")]
    fn bytes(&self, path: &Path) -> std::io::Result<Vec<u8>>;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Search {
    /// `"name"`: beside the including file, then in the include folders.
    Quoted,
    /// `<name>`: in the include folders.
    Angled,
    /// `#include_next`: in the include folders after the one that holds the including file.
    Next,
}
