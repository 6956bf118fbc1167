//! Pipelines and classes: what is generated for a module before it is read for its kernels.

use std::sync::{Arc, Mutex};

use kernel_registry::Language;

use super::Options;
use crate::base::{Diagnostic, Errors, Filter, Map, SourceFile};
use crate::front::c::{Reader, Target, code};
use crate::front::{Job, Sources, classes};
use crate::host::{self, Disk};
use crate::ir::Module;
use crate::passes::classes::{Translation, translate};
use crate::passes::pipelines::{Generated, generate};

/// By its module's key: the files that are read together, and the classes in them.
pub type Units = Map<String, (Vec<Arc<SourceFile>>, Vec<String>)>;

/// Finds the files of the classes. Each module is added to the sources without a text.
pub fn find_classes(options: &Options, sources: &mut Sources, disk: &mut Disk) -> Result<Units, Errors> {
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

/// What one job has become.
#[derive(Default)]
pub struct Prepared {
    translation: Option<Translation>,
    generated: Option<Generated>,
}

impl Prepared {
    /// Gives a class's job its text, and any job the kernels that follow that.
    pub fn new(
        job: &mut Job,
        target: Target,
        units: &Units,
        options: &Options,
        disk: &mut Disk,
    ) -> Result<Self, Errors> {
        let (mut it, mut warnings, loader) = (Self::default(), Vec::new(), Mutex::new(&mut *disk));
        if let Some((files, names)) = units.get(&job.file.key) {
            let names = Vec::from_iter(names.iter().map(String::as_str));
            let (code, classes) = classes::read(files, &names, job, &options.front, &loader, &mut warnings)?;
            let translation =
                it.translation.insert(translate(&code, &classes, target.dialect.syntax, &job.file, &mut warnings)?);
            job.file = translation.file.clone();
        } else if !options.pipelines {
            return Ok(it);
        }
        // A module that cannot be read is reported when it is read for its kernels.
        if let Ok(found) = Reader::new(target, &options.front, &loader).functions(job) {
            let code = code::of_functions(&found.list, found.syntax.is_cpp);
            let classes = it.translation.as_mut().map(|it| std::mem::take(&mut it.classes)).unwrap_or_default();
            it.generated = generate(found, &code, classes, &mut warnings).map_err(|all| it.restate(all))?;
        }
        job.appendix = it.generated.as_ref().map(|generated| generated.text.clone());
        disk.diagnostics.extend(it.restate(warnings));
        Ok(it)
    }

    pub fn attach(mut self, module: &mut Module, warnings: &mut Vec<Diagnostic>) -> Result<(), Errors> {
        if let Some(generated) = self.generated.take() {
            let source = self.translation.as_ref().map_or("", |it| &it.source);
            generated.attach(module, source, warnings).map_err(|error| self.restate(vec![error]))?;
        }
        if let Some(translation) = &self.translation {
            module.kernels.iter_mut().for_each(|kernel| kernel.span = translation.origin(&kernel.span));
        }
        Ok(())
    }

    fn restate(&self, errors: Errors) -> Errors {
        let Some(translation) = &self.translation else { return errors };
        errors.into_iter().map(|error| translation.restate(error)).collect()
    }
}
