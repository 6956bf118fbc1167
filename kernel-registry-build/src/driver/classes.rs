//! Finding the files of the classes that were asked for.

use std::sync::Arc;

use kernel_registry::Language;

use super::Options;
use crate::base::{Diagnostic, Errors, Filter, Map, SourceFile};
use crate::front::{Sources, classes};
use crate::host::{self, Disk};

/// By its module's key: the files that are read together, and the classes in them.
pub type Units = Map<String, (Vec<Arc<SourceFile>>, Vec<String>)>;

/// Finds the files of the classes. Each module is added to the sources without a text.
pub fn find(options: &Options, sources: &mut Sources, disk: &mut Disk) -> Result<Units, Errors> {
    let (locations, mut units) = (&options.locations, Units::default());
    if options.classes.is_empty() {
        return Ok(units);
    }
    let ((files, unread), filter) = (host::other_files(locations, disk), Filter::new(&locations.patterns)?);
    for (name, language) in &options.classes {
        let key = |file: &SourceFile| match language {
            Language::Cuda => format!("{}.cu", file.key.rsplit_once('.').map_or(&*file.key, |(stem, _)| stem)),
            _ => file.key.clone(),
        };
        let is_asked =
            |key: String| filter.accepts(&key) && locations.only_module.as_ref().is_none_or(|only| *only == key);
        let found = classes::units(name, &files, |file| {
            is_asked(key(file)) || locations.only_module.is_none() && is_asked(file.key.clone())
        });
        if found.is_empty() && locations.only_module.is_none() {
            let error = Diagnostic::error(format!("no C++ file in the kernel folders defines the class `{name}`"));
            let help = format!(
                "add its folder with `.dir(…)`; a file's extension must be one of {}",
                classes::EXTENSIONS.join(", ")
            );
            return Err([error.help(help)].into_iter().chain(unread).collect());
        }
        for unit in found {
            let (key, first) = (key(&unit[0]), unit[0].clone());
            if !units.contains_key(&key) {
                if sources.0.iter().any(|(file, _)| file.key == key) {
                    return Err(Diagnostic::error(format!(
                        "the class `{name}` would be the module `{key}`, which is another's"
                    ))
                    .into());
                }
                sources
                    .0
                    .push((SourceFile::new(key.clone(), first.path.clone(), first.identity, String::new()), *language));
            }
            let (files, names) = units.entry(key).or_default();
            files.extend(Vec::from_iter(
                unit.into_iter().filter(|file| files.iter().all(|known| known.key != file.key)),
            ));
            names.extend(Some(name.clone()).filter(|name| !names.contains(name)));
        }
    }
    Ok(units)
}
