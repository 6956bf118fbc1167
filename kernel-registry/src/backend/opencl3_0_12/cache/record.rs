//! What an entry holds.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::launch::cache::parts::{fields, join, split, text};
use crate::opencl::description::{Description, Parameter, Parameters};

pub enum Record<'a> {
    /// With the compiler's log.
    Refused(&'a str),
    /// With the binary, which is empty if the source was only to be described.
    Compiled(Description, &'a [u8]),
}

impl<'a> Record<'a> {
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Refused(log) => join([log]),
            Self::Compiled(description, binary) => join([&*join(description.0.iter().map(encode_kernel)), binary]),
        }
    }

    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        match split(bytes)?[..] {
            [log] => text(log).map(Self::Refused),
            [kernels, binary] => {
                let kernels = split(kernels)?.into_iter().map(decode_kernel).collect::<Option<_>>()?;
                Some(Self::Compiled(Description(kernels), binary))
            }
            _ => None,
        }
    }
}

fn encode_kernel((name, parameters): (&String, &Parameters)) -> Vec<u8> {
    let parameter = |Parameter { name, type_name, qualifiers, address_space }: &Parameter| {
        let space = address_space.map(|space| space.to_string()).unwrap_or_default();
        join([name, type_name, &qualifiers.to_string(), &space])
    };
    join([name.as_bytes(), &join(parameters.0.iter().map(parameter))])
}

fn decode_kernel(bytes: &[u8]) -> Option<(String, Parameters)> {
    let parameter = |bytes| {
        let [name, type_name, qualifiers, space] = fields(bytes)?.map(text);
        let (qualifiers, address_space) = (qualifiers?.parse().ok()?, space?.parse().ok());
        Some(Parameter { name: name?.into(), type_name: type_name?.into(), qualifiers, address_space })
    };
    let [name, parameters] = fields(bytes)?;
    Some((text(name)?.into(), Parameters(split(parameters)?.into_iter().map(parameter).collect::<Option<_>>()?)))
}

/// What an entry is read as, written again.
#[cfg(fuzzing)]
pub fn reencode(entry: &[u8]) -> Option<Vec<u8>> {
    Record::decode(entry).as_ref().map(Record::encode)
}
