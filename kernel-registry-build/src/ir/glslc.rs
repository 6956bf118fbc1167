//! What glslc is asked to do, and what comes of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::Text;
use crate::base::Map;

pub struct Task {
    pub module: String,
    pub variant: Option<String>,
    /// It has the defines and the headers in it, so glslc looks for no file.
    pub program: Arc<Text>,
    /// The same without the user's own `#line`s, if it has any. They hide where `main` is written.
    pub with_true_lines: Option<Arc<Text>>,
    /// That of the extension, which glslc does not see. A `#pragma shader_stage` or an argument overrides it.
    pub stage: &'static str,
    pub arguments: Vec<String>,
    /// A hash of what the program has beside its files.
    pub settings: u64,
    /// A hash of each of those files, by the name that `#line` gives it. The module's own is the first.
    pub files: Map<String, u64>,
    /// The include folders that flags name.
    pub folders: Vec<PathBuf>,
    /// Where the build script keeps results, in place of the cache.
    pub kept_in: Option<PathBuf>,
}

pub struct Built {
    /// Not optimised, so with all its names and resources.
    pub plain: Vec<u8>,
    /// Empty unless the arguments ask for it.
    pub optimised: Vec<u8>,
    /// The file, by its name in the task, and the line that define `main`.
    pub main: Option<(String, u32)>,
}

impl Task {
    /// As messages call it.
    pub fn title(&self) -> String {
        match &self.variant {
            Some(variant) => format!("{} (variant `{variant}`)", self.module),
            None => self.module.clone(),
        }
    }
}
