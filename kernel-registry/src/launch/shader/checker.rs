//! The range of a dispatch from its kernel's contract.

use alloc::vec::Vec;

use super::constants::Values;
use super::range::Range;
use crate::launch::contract::{self, Arguments, Breach, Trust};
use crate::spirv::EntryPoint;
use crate::{Kernel, Scalar};

/// What a contract asks of a back end's `Value`.
pub trait Argument {
    /// Those of a uniform block, or of the push constants.
    fn content(&self) -> Option<&[u8]>;

    /// The bytes of a buffer's elements.
    fn size(&self) -> Option<u64>;
}

/// Checks the calls of one pipeline.
#[derive(Debug)]
pub struct Checker {
    kernel: &'static Kernel,
    size: Option<[usize; 3]>,
    /// The id and the value of each that is an integer.
    constants: Vec<(u32, i128)>,
}

struct Call<'a, V>(&'a Checker, &'a [V]);

impl Checker {
    pub fn new(kernel: &'static Kernel, entry: &EntryPoint, values: &Values) -> Self {
        let size = match values.work_group_size(entry) {
            [Some(x), Some(y), Some(z)] => Some([x, y, z].map(|size| size as usize)),
            _ => None,
        };
        let integer = |scalar: Scalar, bits: u64| {
            let unused = if cfg!(target_endian = "big") { 8 - scalar.size() as usize } else { 0 };
            contract::integer(&bits.to_ne_bytes()[unused..], scalar)
        };
        let constants = values.of(entry).filter_map(|(it, bits)| Some((it.id(), integer(it.scalar(), bits)?)));
        Self { kernel, size, constants: constants.collect() }
    }

    #[inline]
    pub fn range<T: Trust>(&self, values: &[impl Argument]) -> Result<Range, Breach> {
        let work = self.kernel.contract::<T>()?.check(&Call(self, values), self.size)?;
        let Some(work) = work else { return Ok(0.into()) };
        let unknown = || Breach::new(None, "its work-group size is not known, and the contract has no `@work_group`");
        let size = work.work_group.ok_or_else(unknown)?;
        Ok(Range::groups([0, 1, 2].map(|axis| work.threads[axis].div_ceil(size[axis].max(1)))))
    }
}

impl<V: Argument> Arguments for Call<'_, V> {
    #[inline]
    fn integer(&self, arg: usize, offset: usize, scalar: Scalar) -> Option<i128> {
        contract::integer(self.1[arg].content()?.get(offset..)?, scalar)
    }

    #[inline]
    fn bytes(&self, arg: usize) -> Option<u64> {
        self.1[arg].size()
    }

    fn constant(&self, id: u32) -> Option<i128> {
        self.0.constants.iter().find(|(own, _)| *own == id).map(|&(_, value)| value)
    }
}
