//! One module's result as a file, and knowing that it still holds.
//!
//! The file is named after a hash of the module's path, defines and flags. It lists the files that glslc did not skip,
//! each with a hash of its text. No time or absolute path is in it, so it holds in any checkout.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::base::{Diagnostic, hash};
use crate::host::{files, marks};
use crate::ir::glslc::{Built, Task};

/// The NUL keeps Git from changing line ends.
const MARK: &[u8] = b"kernel-registry glslc 1\n\0";

pub struct Entry {
    /// A hash of all else that it was made with.
    pub key: u64,
    pub files: Vec<(String, u64)>,
    /// What glslc printed, kept so that a result from the cache has its warnings.
    pub messages: String,
    pub built: Built,
}

pub fn name(task: &Task) -> String {
    let texts = [&task.module].into_iter().chain(&task.variant).chain(&task.arguments);
    format!("{:016x}.glslc", texts.fold(task.settings, |key, text| hash::mix_str(key, text)))
}

pub fn is_ours(path: &Path) -> bool {
    let mut start = [0; MARK.len()];
    marks::is_working_file(path)
        && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MARK
}

impl Entry {
    pub fn holds(&self, key: u64, task: &Task) -> bool {
        self.key == key && self.files.iter().all(|(name, hash)| task.files.get(name) == Some(hash))
    }

    /// `None` if it is missing or damaged.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let (sum, mut rest) = bytes.strip_prefix(MARK)?.split_first_chunk()?;
        if u64::from_le_bytes(*sum) != hash::mix_bytes(0, rest) {
            return None;
        }
        let mut next = || {
            let (length, after) = rest.split_first_chunk()?;
            let section;
            (section, rest) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            Some(section)
        };
        let mut text = || str::from_utf8(next()?).ok();
        let (key, files, main, messages) = (text()?.parse().ok()?, text()?, text()?, text()?.to_owned());
        let files = files.lines().map(numbered).collect::<Option<_>>()?;
        let built = Built { plain: next()?.to_vec(), optimised: next()?.to_vec(), main: numbered(main) };
        Some(Self { key, files, messages, built })
    }

    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        let Built { plain, optimised, main } = &self.built;
        let files = String::from_iter(self.files.iter().map(|(name, hash)| format!("{hash} {name}\n")));
        let main = main.as_ref().map(|(name, line)| format!("{line} {name}")).unwrap_or_default();
        let (key, mut body) = (self.key.to_string(), Vec::new());
        for section in [key.as_bytes(), files.as_bytes(), main.as_bytes(), self.messages.as_bytes(), plain, optimised] {
            body.extend((section.len() as u32).to_le_bytes());
            body.extend_from_slice(section);
        }
        files::replace(path, &[MARK, &hash::mix_bytes(0, &body).to_le_bytes(), &body].concat())
    }
}

fn numbered<N: std::str::FromStr>(line: &str) -> Option<(String, N)> {
    let (number, name) = line.split_once(' ')?;
    Some((name.to_owned(), number.parse().ok()?))
}
