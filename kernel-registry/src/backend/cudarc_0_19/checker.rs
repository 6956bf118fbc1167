//! What `run` asks of each slice beside what the contract says, and how it keeps other streams away from them.

use std::string::String;
use std::sync::Arc;

use cudarc::driver::{CudaStream, DriverError};

use super::value::{Raw, Value};
use super::{Error, ErrorKind, Result};
use crate::launch::contract::{Arguments, Breach, Trust, Work};
use crate::registry::contract::{Contract, Memory};
use crate::{Kernel, Scalar};

/// Checks the calls of one kernel.
#[derive(Debug)]
pub struct Checker {
    pub kernel: &'static Kernel,
    pub required: Option<[usize; 3]>,
    /// Why its program is refused.
    pub objection: Option<String>,
}

/// `CU_STREAM_PER_THREAD`, which is another stream on each thread. `cudarc` does not order those.
const PER_THREAD: usize = 2;

impl Checker {
    /// Has `launch` enqueue a call that meets the contract and has threads.
    #[inline]
    pub fn run<T: Trust>(
        &self,
        stream: &CudaStream,
        values: &[Value<'_>],
        launch: impl FnOnce(Work) -> Result<()>,
    ) -> Result<()> {
        self.run_under(self.kernel.contract::<T>(), stream, values, launch)
    }

    #[inline]
    pub fn run_under(
        &self,
        contract: Result<&Contract, Breach>,
        stream: &CudaStream,
        values: &[Value<'_>],
        launch: impl FnOnce(Work) -> Result<()>,
    ) -> Result<()> {
        let work = contract
            .and_then(|it| self.check(it, stream, values))
            .map_err(|breach| Error::of_breach(self.kernel, breach))?;
        let Some(work) = work else { return Ok(()) };
        // `cudarc` remembers only the last stream that read a slice. So each slice's own stream stands for all its
        // readers: it waits for them before it frees the slice, and a writer waits for it.
        let is_foreign = |it: &&super::value::Slice<'_>| it.owner().cu_stream() != stream.cu_stream();
        let mut foreign = values.iter().filter_map(Value::slice).filter(is_foreign);
        let unordered = |code: DriverError| {
            Error::in_kernel(ErrorKind::Launch, self.kernel, "the streams cannot be ordered").with_code(code)
        };
        foreign.clone().filter(|it| it.is_exclusive).try_for_each(|it| stream.join(it.owner())).map_err(unordered)?;
        let outcome = launch(work);
        foreign
            .try_for_each(|it| it.owner().join(stream))
            .or_else(|_| stream.synchronize())
            .map_err(unordered)
            .and(outcome)
    }

    #[inline]
    fn check(&self, contract: &Contract, stream: &CudaStream, values: &[Value<'_>]) -> Result<Option<Work>, Breach> {
        if let Some(objection) = &self.objection {
            return Err(Breach::new(None, objection));
        }
        if stream.cu_stream().addr() == PER_THREAD {
            return Err(Breach::new(None, "`run` does not take the per-thread stream, which nothing orders"));
        }
        contract.each_memory(|memory, earlier| {
            let refused = |cause| Breach::new(Some(memory.arg), cause);
            self.check_memory(memory, &values[memory.arg], stream).map_err(refused)?;
            // `&mut` does not rule this out: a module's variable gives any number of views.
            let mut rivals = earlier.iter().filter(|other| other.is_written || memory.is_written);
            match rivals.any(|other| overlap(&values[other.arg], &values[memory.arg])) {
                true => Err(refused("it overlaps another argument, and the kernel may write to one of them")),
                false => Ok(()),
            }
        })?;
        contract.check(&values, self.required)
    }

    #[inline]
    fn check_memory(&self, memory: &Memory, value: &Value<'_>, stream: &CudaStream) -> Result<(), &'static str> {
        let (address, slice) = match &value.0 {
            Raw::Address(address, Some(slice)) => (address, slice),
            Raw::Address(0, None) => return Ok(()),
            _ => return Err("it is an address, whose length is not known"),
        };
        let alignment = self.kernel.bound_args()[memory.arg].ty().element().and_then(|element| element.align());
        Err(match () {
            // Each `CudaContext` of a device keeps its own account of the streams.
            () if !Arc::ptr_eq(slice.owner().context(), stream.context()) => {
                "it belongs to another `CudaContext` than the stream"
            }
            () if slice.owner().cu_stream().addr() == PER_THREAD => {
                "it belongs to the per-thread stream, which nothing orders"
            }
            () if !address.is_multiple_of(alignment.unwrap_or(1)) => "it is not aligned for the kernel's element type",
            () if memory.is_written && !slice.is_exclusive => {
                "the kernel may write to it, and it is only borrowed to be read"
            }
            () if memory.is_written && slice.has_invalid_values => {
                "the kernel could leave bytes in it that are no value of its Rust type"
            }
            () => return Ok(()),
        })
    }
}

#[inline]
fn overlap(a: &Value<'_>, b: &Value<'_>) -> bool {
    let (Raw::Address(a, Some(of_a)), Raw::Address(b, Some(of_b))) = (&a.0, &b.0) else { return false };
    *a.max(b) < (a + of_a.bytes as u64).min(b + of_b.bytes as u64)
}

impl Arguments for &[Value<'_>] {
    #[inline]
    fn integer(&self, arg: usize, offset: usize, scalar: Scalar) -> Option<i128> {
        self[arg].integer(offset, scalar)
    }

    #[inline]
    fn bytes(&self, arg: usize) -> Option<u64> {
        Some(self[arg].slice()?.bytes as u64)
    }
}
