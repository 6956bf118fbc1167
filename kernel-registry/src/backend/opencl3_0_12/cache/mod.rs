//! Keeping what the driver has made of each source.
//!
//! The cache stands between confirmation and the compiler, and is keyed by the whole text with its checks. So a warm
//! start asks the same questions as a cold one, and gets the same answers. Only a program that is to be launched has
//! its binary kept, since that can cost many times more than to compile it.

mod background;
mod identity;
mod outside;
mod record;

use alloc::string::String;
use alloc::vec::Vec;
use std::sync::OnceLock;

pub use background::{CacheFiller, CacheQueue};
use opencl3::device::Device;
use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, ClError};
use opencl3::program::Program as ClProgram;
#[cfg(fuzzing)]
pub use record::reencode;

use self::record::Record;
use super::compiler::{Built, Compiler};
use super::description::{Description, Detail};
use super::text::PREFIX;
use super::threads::is_thread_safe;
use super::{Error, Result};
use crate::launch::cache::{Key, Settings, Store};

/// The cache of one [`Compiler`].
pub struct Cache {
    store: Store,
    /// Of the devices, their driver and its variables.
    identity: Key,
    variables: Vec<[String; 2]>,
    background: Option<CacheQueue>,
    /// It is asked only before a write: an entry that is there shows that the answer was yes.
    is_self_contained: OnceLock<bool>,
}

impl Cache {
    /// `None` if it is off, or the driver does not say what it is.
    pub fn open(settings: &Settings, devices: &[Device], background: Option<CacheQueue>) -> Option<Self> {
        let (store, variables) = (settings.store()?, identity::variables());
        let identity = identity::of(devices).ok()?.with_all(variables.as_flattened());
        let background = background.filter(|_| is_thread_safe(devices.iter().map(Device::id)));
        Some(Self { store, identity, variables, background, is_self_contained: OnceLock::new() })
    }

    pub fn build(&self, compiler: &Compiler, source: &str) -> Result<Built> {
        let key = self.key(compiler, "binary", source);
        match self.store.read(&key).as_deref().and_then(Record::decode) {
            Some(Record::Refused(log)) => return Err(refusal(compiler, log)),
            Some(Record::Compiled(description, binary)) => {
                if let Some(object) = load(compiler, binary, &description) {
                    return Ok(Built { object, recorded: Some(description) });
                }
            }
            None => {}
        }
        let may_keep = || self.is_self_contained(compiler);
        let object = self.compile(compiler, source, &key, may_keep)?;
        let keeps = compiler.devices.len() == 1 && self.store.is_writable(&key) && may_keep();
        if keeps && !self.fill_later(compiler, source, &key) {
            fill(&self.store, &key, compiler, &object);
        }
        Ok(Built { object, recorded: None })
    }

    pub fn describe(&self, compiler: &Compiler, source: &str, detail: Detail) -> Result<Description> {
        self.describe_if(compiler, source, detail, || self.is_self_contained(compiler))
    }

    fn describe_if(
        &self,
        compiler: &Compiler,
        source: &str,
        detail: Detail,
        may_keep: impl Fn() -> bool,
    ) -> Result<Description> {
        let purpose = match detail {
            Detail::Names => "names",
            Detail::Parameters => "parameters",
        };
        let key = self.key(compiler, purpose, source);
        match self.store.read(&key).as_deref().and_then(Record::decode) {
            Some(Record::Refused(log)) => return Err(refusal(compiler, log)),
            Some(Record::Compiled(description, _)) => return Ok(description),
            None => {}
        }
        let object = self.compile(compiler, source, &key, &may_keep)?;
        let description = Description::of(&object, detail).map_err(|code| compiler.failure(code))?;
        if may_keep() {
            self.store.write(&key, &Record::Compiled(description.clone(), &[]).encode());
        }
        Ok(description)
    }

    /// Keeps a refusal only if it is about what we have added. Any other may come from a full disk or the like.
    fn compile(&self, compiler: &Compiler, source: &str, key: &Key, may_keep: impl Fn() -> bool) -> Result<ClProgram> {
        compiler.compile(source).inspect_err(|error| {
            let log = error.build_log().filter(|_| error.code() == Some(CL_BUILD_PROGRAM_FAILURE)).unwrap_or_default();
            let is_ours = |line: &str| line.contains(PREFIX) || line.contains("kernel_registry:");
            if log.lines().any(|line| line.contains("error") && is_ours(line)) && may_keep() {
                self.store.write(key, &Record::Refused(log).encode());
            }
        })
    }

    /// Whether the background has taken the job. The source is compiled again there, since PoCL locks a program for as
    /// long as it makes the binary.
    fn fill_later(&self, compiler: &Compiler, source: &str, key: &Key) -> bool {
        let Some(background) = &self.background else { return false };
        let Some(compiler) = compiler.detached() else { return false };
        let (source, key) = (String::from(source), key.clone());
        let (store, variables, found) = (self.store.clone(), self.variables.clone(), self.store.read(&key));
        background.push(move || {
            // Another build of the same program may have filled it since.
            if store.read(&key) == found
                && let Ok(object) = compiler.compile(&source)
                && identity::variables() == variables
            {
                fill(&store, &key, &compiler, &object);
            }
        })
    }

    fn key(&self, compiler: &Compiler, purpose: &str, source: &str) -> Key {
        self.identity.clone().with(purpose).with(&compiler.options).with(&compiler.defines).with(source)
    }

    fn is_self_contained(&self, compiler: &Compiler) -> bool {
        let compiles = |source: &str| self.describe_if(compiler, source, Detail::Names, || true).is_ok();
        *self.is_self_contained.get_or_init(|| outside::is_self_contained(compiler, &self.variables, compiles))
    }
}

fn refusal(compiler: &Compiler, log: &str) -> Error {
    compiler.failure(ClError(CL_BUILD_PROGRAM_FAILURE)).with_log(log.into())
}

fn load(compiler: &Compiler, binary: &[u8], description: &Description) -> Option<ClProgram> {
    // One device: `opencl3` 0.12 hands several binaries to the driver in the wrong layout.
    let [device] = compiler.devices[..] else { return None };
    // SAFETY: the device is the context's, and the checksum shows that its driver has made these very bytes.
    let mut object = unsafe { ClProgram::create_from_binary(&compiler.context, &[device.id()], &[binary]) }.ok()?;
    object.build(&[device.id()], &compiler.options).ok()?;
    Description::of(&object, Detail::Names).ok()?.names().eq(description.names()).then_some(object)
}

fn fill(store: &Store, key: &Key, compiler: &Compiler, object: &ClProgram) {
    let record = || {
        let description = Description::of(object, Detail::Parameters).ok()?;
        // The driver's context may have more devices than ours names.
        let index = object.get_devices().ok()?.iter().position(|&id| id == compiler.devices[0].id() as isize)?;
        let binary = object.get_binaries().ok()?.into_iter().nth(index).filter(|binary| !binary.is_empty())?;
        Some(Record::Compiled(description, &binary).encode())
    };
    if let Some(record) = record() {
        store.write(key, &record);
    }
}
