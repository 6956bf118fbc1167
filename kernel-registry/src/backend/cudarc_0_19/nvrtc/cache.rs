//! Keeping the outcome of each request, with the files that it depends on.
//!
//! A module may take several requests, of which all but the last fail. A warm start goes through the same ones. Nothing
//! is kept until one has succeeded, so an error always comes from the compiler itself.

use core::cell::{Cell, RefCell};
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use super::dependencies::Dependencies;
use super::headers;
use super::request::{Outcome, Output, Request};
use crate::launch::cache::parts::{fields, join, split, text};
use crate::launch::cache::{self, Key, Settings, Store};

/// The cache while one module is compiled.
pub struct Cache {
    /// With the key of NVRTC, its variables and our headers. `None` if the cache is off.
    store: Option<(Store, Key)>,
    /// The options that come from the environment.
    flags: Vec<String>,
    new_entries: RefCell<Vec<(Key, Vec<u8>)>>,
    has_compiled: Cell<bool>,
}

impl Cache {
    pub fn open(settings: &Settings) -> Self {
        let variables = cache::variables(|name| name.starts_with("NVRTC_") || name.starts_with("NVVM_"));
        let store = settings.store().and_then(|store| {
            let headers = headers::STANDARD.iter().flat_map(|(name, text)| [name.to_bytes(), text.to_bytes()]);
            Some((store, Key::new("NVRTC").with(version()?).with_all(variables.as_flattened()).with_all(headers)))
        });
        let flags = variables.iter().flat_map(|[_, value]| value.split_whitespace()).map(String::from).collect();
        Self { store, flags, new_entries: RefCell::default(), has_compiled: Cell::new(false) }
    }

    /// As [`Request::run`].
    pub fn compile(&self, request: &Request<'_>) -> Option<Outcome> {
        let run = || {
            self.has_compiled.set(true);
            request.run()
        };
        let Some((store, identity)) = &self.store else { return run() };
        let Request { source, path, options, is_cubin, addresses } = request;
        let key = identity.clone().with(source).with(path).with([u8::from(*is_cubin)]);
        let key = key.with_all(*options).with_all(addresses);
        if let Some(outcome) = store.read(&key).and_then(|entry| decode(&entry, Dependencies::still_hold)) {
            return Some(outcome);
        }
        let dependencies = Dependencies::find(request, &self.flags).map(|found| found.encode());
        let outcome = run()?;
        // A header may have been edited while NVRTC ran.
        if let Some(dependencies) = dependencies.filter(|encoded| Dependencies::still_hold(encoded)) {
            self.new_entries.borrow_mut().push((key, encode(&dependencies, &outcome)));
        }
        Some(outcome)
    }

    pub fn has_compiled(&self) -> bool {
        self.has_compiled.get()
    }

    pub fn keep(self) {
        if let Some((store, _)) = self.store {
            self.new_entries.into_inner().iter().for_each(|(key, content)| store.write(key, content));
        }
    }
}

/// The PTX of an empty program, whose head names NVRTC's build. `nvrtcVersion` does not tell its patches apart.
fn version() -> Option<&'static [u8]> {
    static PTX: OnceLock<Option<Vec<u8>>> = OnceLock::new();
    let empty = Request { source: "", path: "empty", options: &[], is_cubin: false, addresses: Vec::new() };
    PTX.get_or_init(|| Some(empty.run()?.ok()?.bytes)).as_deref()
}

fn encode(dependencies: &[u8], outcome: &Outcome) -> Vec<u8> {
    match outcome {
        Ok(Output { bytes, symbols }) => {
            join([dependencies, bytes, &join(symbols.iter().map(|(address, symbol)| join([address, symbol])))])
        }
        Err(log) => join([dependencies, log.as_bytes()]),
    }
}

/// `None` if a header has changed.
fn decode(entry: &[u8], still_hold: fn(&[u8]) -> bool) -> Option<Outcome> {
    let symbol = |pair| {
        let [address, symbol] = fields(pair)?.map(text);
        Some((address?.into(), symbol?.into()))
    };
    match split(entry)?[..] {
        [dependencies, ..] if !still_hold(dependencies) => None,
        [_, bytes, symbols] => {
            let symbols = split(symbols)?.into_iter().map(symbol).collect::<Option<_>>()?;
            Some(Ok(Output { bytes: bytes.into(), symbols }))
        }
        [_, log] => Some(Err(text(log)?.into())),
        _ => None,
    }
}

/// What an entry is read as, written again. The files that it names are not looked at.
#[cfg(fuzzing)]
pub fn reencode(entry: &[u8]) -> Option<Vec<u8>> {
    decode(entry, |_| true).map(|outcome| encode(&[], &outcome))
}
