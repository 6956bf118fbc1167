//! What the back ends make, and the host writes.

use std::sync::Arc;

use crate::base::SourceFile;

#[derive(Default)]
pub struct Output {
    pub files: Vec<File>,
    /// What the files include, by name in the [`sources_folder`].
    pub embedded: Vec<(String, Embedded)>,
}

pub struct File {
    pub name: String,
    pub text: String,
    /// Whether a C or C++ build compiles it.
    pub is_c_source: bool,
}

impl Output {
    pub fn add(&mut self, name: String, text: String) {
        self.files.push(File { name, text, is_c_source: false });
    }
}

#[derive(Clone)]
pub enum Embedded {
    Text(Arc<SourceFile>),
    Binary(Arc<[u8]>),
}

impl Embedded {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(file) => file.text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }
}

pub fn sources_folder(name: &str) -> String {
    format!("{name}.sources")
}
