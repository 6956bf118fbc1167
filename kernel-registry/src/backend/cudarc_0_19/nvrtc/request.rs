//! One compilation as data: all that goes into NVRTC, and all that comes out.

use std::collections::BTreeMap;
use std::string::String;
use std::vec::Vec;

use super::headers;
use super::session::Session;

pub struct Request<'a> {
    pub source: &'a str,
    pub path: &'a str,
    pub options: &'a [String],
    pub is_cubin: bool,
    /// The C++ expressions whose symbols are wanted.
    pub addresses: Vec<&'a str>,
}

pub struct Output {
    pub bytes: Vec<u8>,
    /// By their addresses.
    pub symbols: BTreeMap<String, String>,
}

/// The error is the log.
pub type Outcome = Result<Output, String>;

impl Request<'_> {
    /// `None` if NVRTC does not take the source.
    pub fn run(&self) -> Option<Outcome> {
        let session = Session::new(self.source, self.path, headers::STANDARD)?;
        self.addresses.iter().for_each(|address| session.ask_for(address));
        let symbol = |&address: &&str| Some((address.into(), session.lowered(address)?));
        let output = |bytes| Output { bytes, symbols: self.addresses.iter().filter_map(symbol).collect() };
        Some(session.compile(self.options, self.is_cubin).map(output))
    }
}
