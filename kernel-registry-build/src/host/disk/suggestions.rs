//! The include folder that would supply a missing header.

use std::path::{Path, PathBuf};

use super::{Disk, parent};
use crate::base::{Map, SourceFile};
use crate::host::keys::{Folder, with_slashes};
use crate::host::{verbatim, walk};

#[derive(Clone, Default)]
pub struct Suggestions {
    /// By the missing name, and the key of the file that includes it.
    made: Map<String, Map<String, Option<String>>>,
    /// The folders in which a missing header is looked for, once one is missing.
    nearby: Option<Vec<PathBuf>>,
}

impl Suggestions {
    pub fn were_asked_for(&self) -> bool {
        !self.made.is_empty()
    }
}

impl Disk {
    pub(super) fn suggest(&mut self, name: &str, from: &SourceFile) -> Option<String> {
        // A suggestion looks through many folders, so only this many missing names get one.
        const MOST_NAMES: usize = 256;
        let known = self.suggestions.made.entry(name.to_owned());
        if known.index() >= MOST_NAMES {
            self.keys.depends_on_order = true;
            return None;
        } else if let Some(known) = known.or_default().get(&from.key) {
            return known.clone();
        }
        let found = self.folder_with(name, from);
        self.suggestions.made[name].insert(from.key.clone(), found.clone());
        found
    }

    /// Tries the folders above the including file, and then all below the kernel folders and their parents.
    fn folder_with(&mut self, name: &str, from: &SourceFile) -> Option<String> {
        const LEVELS: usize = 6;
        const MOST_FOLDERS: usize = 2000;
        let including = self.locations.get(&from.key)?;
        let root =
            self.keys.roots.iter().find(|root| including.starts_with(&root.location)).or(self.keys.roots.first())?;
        let above = including.ancestors().skip(1).take(LEVELS + from.key.matches('/').count()).map(Path::to_owned);
        let below = |folder: &Path, depth| walk::folders(folder, depth).take(MOST_FOLDERS);
        let around = |root: &Folder| below(&root.location, LEVELS).chain(below(parent(&root.location), 2));
        let nearby = self.suggestions.nearby.get_or_insert_with(|| self.keys.roots.iter().flat_map(around).collect());
        let found = above.chain(nearby.iter().cloned()).find(|folder| folder.join(name).is_file())?;
        let ups = root.location.ancestors().position(|above| found.starts_with(above))?;
        let below = found.strip_prefix(root.location.ancestors().nth(ups)?).ok()?;
        let suggestion = with_slashes(&root.path.join("../".repeat(ups)).join(below));
        let relative = if suggestion.is_empty() { ".".into() } else { suggestion };
        Some(if root.path.has_root() { verbatim::ordinary(&found).display().to_string() } else { relative })
    }
}
