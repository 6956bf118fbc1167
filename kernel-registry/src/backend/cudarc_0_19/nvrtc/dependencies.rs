//! The files that a compilation may read. NVRTC does not list them, so the includes are followed under every branch.
//!
//! Each name is looked for in every folder, and the places where it is not are recorded too, since a header that
//! appears there may hide another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::time::UNIX_EPOCH;
use std::vec::Vec;
use std::{format, fs};

use super::request::Request;
use super::{headers, toolkit_headers};
use crate::launch::cache::includes::{asks_the_time, mentions, spliced};
use crate::launch::cache::parts::{fields, join, split, text};

pub struct Dependencies {
    folders: Vec<PathBuf>,
    toolkit: Vec<PathBuf>,
    /// Each path with its [`stamp`].
    stamps: BTreeMap<String, String>,
    /// Without links and `..`, by which one file has endless paths.
    followed: BTreeSet<PathBuf>,
    /// The names that are yet to be looked for, each with the folder of the file that has it.
    names: Vec<(String, PathBuf)>,
}

impl Dependencies {
    /// `None` if they cannot be told. `flags` are further options.
    pub fn find(request: &Request<'_>, flags: &[String]) -> Option<Self> {
        let options = Vec::from_iter(request.options.iter().chain(flags).map(|option| option.trim()));
        let is_opaque = |option: &&str| {
            option.starts_with('@')
                || ["-pch", "options-file", "-optf", "__has_include"].iter().any(|part| option.contains(part))
                || asks_the_time(option)
        };
        if options.iter().any(is_opaque) {
            return None;
        }
        let home = Path::new(request.path).parent().unwrap_or(Path::new(""));
        let folders = values(&options, ["--include-path", "-I"]).chain([""]).map(PathBuf::from).collect();
        let names = values(&options, ["--pre-include", "-include"]).map(|name| (name.into(), home.into())).collect();
        let (stamps, followed) = Default::default();
        let mut this = Self { folders, toolkit: toolkit_headers().collect(), stamps, followed, names };
        this.scan(request.source, home, false)?;
        let mut supplied = Vec::from(headers::STANDARD);
        while let Some((name, home)) = this.names.pop() {
            for (_, header) in supplied.extract_if(.., |(own, _)| own.to_bytes() == name.as_bytes()) {
                this.scan(header.to_str().ok()?, Path::new(""), false)?;
            }
            for path in Vec::from_iter(this.folders.iter().chain([&home]).map(|folder| folder.join(&name))) {
                this.visit(&path)?;
            }
        }
        Some(this)
    }

    pub fn encode(&self) -> Vec<u8> {
        join(self.stamps.iter().map(|(path, stamp)| join([path, stamp])))
    }

    /// Whether all files are as they were when this was [encoded](Self::encode).
    pub fn still_hold(encoded: &[u8]) -> bool {
        let toolkit = Vec::from_iter(toolkit_headers());
        let holds = |pair| match fields(pair).map(|pair| pair.map(text)) {
            Some([Some(path), Some(old)]) => stamp(path.as_ref(), &toolkit).is_some_and(|new| new == old),
            _ => false,
        };
        split(encoded).is_some_and(|pairs| pairs.into_iter().all(holds))
    }

    fn visit(&mut self, path: &Path) -> Option<()> {
        if self.stamps.contains_key(path.to_str()?) {
            return Some(());
        }
        self.stamps.insert(path.to_str()?.into(), stamp(path, &self.toolkit)?);
        let (Some(home), Some(name)) = (path.parent(), path.file_name()) else { return Some(()) };
        if path.is_file() && self.followed.insert(Path::new(".").join(home).canonicalize().ok()?.join(name)) {
            self.scan(&String::from_utf8_lossy(&fs::read(path).ok()?), home, is_within(path, &self.toolkit))?;
        }
        Some(())
    }

    /// What a macro names in the toolkit is another of its headers, and those change together.
    fn scan(&mut self, source: &str, home: &Path, is_toolkit: bool) -> Option<()> {
        let source = spliced(source);
        let files = Vec::from_iter(mentions(&source).into_iter().map(|mention| mention.file));
        if !is_toolkit && (files.contains(&None) || asks_the_time(&source)) {
            return None;
        }
        self.names.extend(files.into_iter().flatten().map(|name| (name, home.into())));
        Some(())
    }
}

/// The values of an option, which follow it directly, after a `=` or a space, or as the next option.
fn values<'a>(options: &'a [&'a str], spellings: [&'static str; 2]) -> impl Iterator<Item = &'a str> {
    options.iter().enumerate().filter_map(move |(index, option)| {
        let value = spellings.iter().find_map(|start| option.strip_prefix(start))?.trim_start_matches(['=', ' ']);
        let value = if value.is_empty() { options.get(index + 1)? } else { value };
        Some(value.trim_matches('"'))
    })
}

/// Empty where there is no file. The toolkit's headers are too many to read at each start, and nobody edits them twice
/// within a tick of the clock.
fn stamp(path: &Path, toolkit: &[PathBuf]) -> Option<String> {
    match fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        None => Some(String::new()),
        Some(file) if is_within(path, toolkit) => {
            Some(format!("{} {}", file.len(), file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()))
        }
        Some(_) => Some(blake3::hash(&fs::read(path).ok()?).to_string()),
    }
}

fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}
