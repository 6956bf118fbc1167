//! Holding a call against its kernel's contract, whichever driver runs it.

#[cfg(any(feature = "cudarc-0_19", feature = "opencl3-0_12"))]
pub mod changes;
mod check;

#[cfg(any(feature = "cudarc-0_19", feature = "opencl3-0_12"))]
pub use check::Work;
pub use check::{Arguments, Breach};

use crate::registry::contract::Contract;
use crate::{Kernel, Scalar};

/// Says that the kernel with these arguments has a contract, and whether that is [`Trusted`] or only [`Checked`].
#[diagnostic::on_unimplemented(
    message = "the kernel of `{Self}` has no contract that allows this `run`",
    note = "write one in its comment, and call `trust_contracts` in the build script",
    note = "with `contracts` alone, `run` is an `unsafe` method of a launcher or of a module's handle"
)]
pub trait Contracted<T> {
    /// That contract.
    const CONTRACT: &'static Contract;
}

/// How a registry's contracts were turned on.
pub trait Trust {
    /// Whether `run` is a safe function.
    const IS_TRUSTED: bool;
}

/// By `Builder::contracts`.
#[derive(Debug)]
pub enum Checked {}

/// By `Builder::trust_contracts`.
#[derive(Debug)]
pub enum Trusted {}

impl Trust for Checked {
    const IS_TRUSTED: bool = false;
}

impl Trust for Trusted {
    const IS_TRUSTED: bool = true;
}

impl Kernel {
    /// A launcher may stand for another kernel than its type names, so the type alone does not tell.
    #[inline]
    pub(crate) fn contract<T: Trust>(&self) -> Result<&'static Contract, Breach> {
        match self.any_contract::<T>()? {
            Contract { threads: [], .. } => Err(Breach::new(None, "its contract is that of a whole chain of loops")),
            contract => Ok(contract),
        }
    }

    /// Also that of a chain, which its control kernel has.
    #[inline]
    pub(crate) fn any_contract<T: Trust>(&self) -> Result<&'static Contract, Breach> {
        match self.details().contract {
            Some(contract) if contract.is_trusted || !T::IS_TRUSTED => Ok(contract),
            Some(_) => Err(Breach::new(None, "no build script trusts its contract")),
            None => Err(Breach::new(None, "it has no contract")),
        }
    }
}

/// The integer that these bytes begin with.
#[inline]
pub fn integer(bytes: &[u8], scalar: Scalar) -> Option<i128> {
    macro_rules! read {
        ($ty:ty) => {
            <$ty>::from_ne_bytes(*bytes.first_chunk()?).into()
        };
    }
    Some(match scalar {
        Scalar::Bool => (*bytes.first()? != 0).into(),
        Scalar::I8 => read!(i8),
        Scalar::U8 => read!(u8),
        Scalar::I16 => read!(i16),
        Scalar::U16 => read!(u16),
        Scalar::I32 => read!(i32),
        Scalar::U32 => read!(u32),
        Scalar::I64 => read!(i64),
        Scalar::U64 => read!(u64),
        _ => return None,
    })
}
