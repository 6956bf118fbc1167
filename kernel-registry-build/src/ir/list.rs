//! A C or C++ file with places for the sources and headers.

pub struct List {
    pub file_name: String,
    pub parts: Vec<Part>,
}

/// Entries use the nearest definitions above them.
pub enum Part {
    Text(String),
    /// The definitions of the modules' strings.
    Sources,
    /// `{ "name", source },` for each kernel.
    Kernels,
    /// The definitions of the headers' strings.
    Headers,
    /// `{ "path", header },` for each header.
    HeaderPaths,
}
