//! What nvcc is asked to do. The reader and nvcc's command line both start from this, so they cannot disagree.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Architecture, Artifact};
use crate::base::SourceFile;

pub struct Task {
    pub module: String,
    pub variant: Option<String>,
    pub source: String,
    /// The C++ that follows the source, and confirms the kernels and their types.
    pub checks: String,
    /// What turns on the checks of each kernel, after the file name that their `#line` gives them.
    pub switches: Vec<(String, String)>,
    /// That for each constant, after the file name that its `#line` gives it.
    pub constants: Vec<(String, String)>,
    pub flags: Flags,
    pub architectures: Vec<Architecture>,
    pub artifact: Artifact,
}

pub struct Built {
    /// One for each architecture.
    pub ptx: Vec<Arc<SourceFile>>,
    pub fatbin: Option<Vec<u8>>,
}

/// What a build script gives one module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Flag(String),
    /// A name and a value that are taken as they are.
    Define(String, String),
}

/// A name with its parameters, and its value unless it is to be undefined.
pub type Macro = (String, Option<String>);

/// A command line by its meaning, free of spellings and escapes.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// Of several with one name, the last holds.
    pub macros: Vec<Macro>,
    pub headers: Headers,
    /// The flags that name architectures in `NVCC_PREPEND_FLAGS`.
    pub default_architectures: Vec<String>,
    /// Those that do so elsewhere.
    pub architectures: Vec<String>,
    pub host_compiler: Option<String>,
    /// Whether device code needs a link of its own.
    pub is_relocatable: bool,
    pub runtime: Option<String>,
    pub device_runtime: Option<String>,
    pub others: Vec<String>,
    /// The build script's own, but for those of macros, as it wrote them.
    pub written: Vec<String>,
    pub options_files: Vec<PathBuf>,
    /// The year of the C++ standard, such as `17`, if a flag names one or nvcc's default is another than that.
    pub standard: Option<String>,
    /// `None` in a build for docs.
    pub toolkit: Option<Facts>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Headers {
    /// In the order of the search.
    pub folders: Vec<Folder>,
    /// In the order in which they are included.
    pub forced: Vec<Forced>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Folder {
    pub path: PathBuf,
    pub role: Role,
    /// Whether it is the toolkit's, or too large to be read.
    pub is_library: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// `-iquote`
    Quoted,
    /// `-I`
    Plain,
    /// `-isystem`
    System,
}

/// The operand of an `-include`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Forced {
    pub name: String,
    /// One that is given to the host's compiler comes before the runtime's header.
    pub is_hosts: bool,
}

/// What nvcc says that it would do with some flags.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub version: Option<(u32, u32)>,
    /// Those that it defines of itself, but for the architecture's.
    pub macros: Vec<Macro>,
    /// The folders that hold its own headers.
    pub homes: Vec<PathBuf>,
    /// The folders that may hold the CUDA runtime.
    pub libraries: Vec<PathBuf>,
    /// A hash of all its steps.
    pub steps: u64,
}
