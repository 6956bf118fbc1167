//! Pipelines and classes: what is generated for a module before it is read for its kernels.

use std::sync::Mutex;

use super::Options;
use super::classes::Units;
use crate::base::{Diagnostic, Errors};
use crate::front::c::{Reader, Target, code};
use crate::front::{Job, classes};
use crate::host::Disk;
use crate::ir::Module;
use crate::passes::classes::{Translation, translate};
use crate::passes::pipelines::{Generated, generate};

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
