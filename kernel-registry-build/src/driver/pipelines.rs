//! The two steps that pipelines add to a run: before the modules are read, and after.

use crate::Error;
use crate::front::c::read::{Job, Reader};
use crate::host::Disk;
use crate::ir::Module;
use crate::passes::pipelines::{self, Generated};

/// For each job, what pipelines add to its module. The job is made to read that too.
pub fn generate(jobs: &mut [Job], disk: &mut Disk) -> Result<Vec<Option<Generated>>, Error> {
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    for job in jobs {
        // A module that cannot be read is reported when it is read for its kernels.
        let found = Reader::new(job.target, disk).functions(job).unwrap_or_default();
        let generated = pipelines::generate(found, job.target).map_err(|found| errors.extend(found)).ok().flatten();
        job.appendix = generated.as_ref().map(|generated| generated.text.clone());
        all.push(generated);
    }
    if errors.is_empty() { Ok(all) } else { Err(Error::new(&errors)) }
}

pub fn attach(generated: Vec<Option<Generated>>, modules: &mut [Module]) -> Result<(), Error> {
    for (module, generated) in modules.iter_mut().zip(generated) {
        generated.map_or(Ok(()), |generated| generated.attach(module))?;
    }
    Ok(())
}
