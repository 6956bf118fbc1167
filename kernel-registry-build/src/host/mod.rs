//! All contact with the outside: files, compilers and their cache, and Cargo.

#[cfg(feature = "cc")]
pub mod c_table;
pub mod cargo;
mod compiler;
mod depfile;
mod disk;
pub mod files;
mod glslc;
mod guard;
mod keys;
mod lock;
mod marks;
#[cfg(feature = "nvcc")]
mod nvcc;
mod output;
mod record;
mod reruns;
mod text;
mod tools;
mod verbatim;
mod walk;
mod watched;
mod wrapper;

use std::path::PathBuf;

pub use depfile::Depfile;
pub use disk::Disk;
use kernel_registry::Language;
pub use output::Writer;
#[cfg(feature = "spirv-grammar")]
pub use output::write_module;
pub use tools::Tools;
pub use walk::modules;
#[cfg(feature = "pipelines")]
pub use walk::other_files;
pub use watched::Watched;

use crate::base::Patterns;

/// Where a build script says that its files are.
#[derive(Clone, Debug, Default)]
pub struct Locations {
    /// Kernel folders, and single modules.
    pub paths: Vec<PathBuf>,
    pub patterns: Patterns,
    /// The path of the one module to read, if the others are not wanted.
    pub only_module: Option<String>,
    /// Of several with one name, the last holds.
    pub extensions: Vec<(String, Language)>,
    /// The extensions of files that are read though they are no modules, as those of classes are.
    pub other_extensions: &'static [&'static str],
    /// Those to embed even if nothing includes them.
    pub headers: Vec<PathBuf>,
    pub supplied_headers: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    pub forced_includes: Vec<PathBuf>,
    pub header_root: Option<PathBuf>,
}
