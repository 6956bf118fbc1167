//! CUDA for chains and classes. Each of their calls ends by waiting for its stream, so their memory needs no events.

use core::fmt::Arguments;
use std::sync::Arc;
use std::vec::Vec;

use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DriverError};

use super::checker::Checker;
use super::launcher::Launcher;
use super::runner::Runner;
use super::value::value;
use super::{Error, ErrorKind, Grid, Program, Result, Value};
use crate::Kernel;
use crate::launch::class::container::vector;
use crate::launch::class::driver::{Driver, Threads};
use crate::launch::contract::Trust;
use crate::pipeline::{Form, Pipeline};

/// The back end.
#[derive(Debug)]
pub enum Backend {}

vector!(Backend, [] stream: &Arc<CudaStream> => stream);

/// A slice, with its address.
#[derive(Debug)]
pub struct Bytes(CudaSlice<u8>, u64);

impl Drop for Bytes {
    fn drop(&mut self) {
        // `cudarc` frees a slice without binding its context.
        _ = self.0.context().bind_to_thread();
    }
}

impl Driver for Backend {
    type Program = Program;
    type Queue = Arc<CudaStream>;
    type Error = Error;
    type Launcher = Launcher;
    type Runner = Runner;
    type Checker = Checker;
    type Memory = Bytes;
    type Value<'a> = Value<'a>;

    fn launcher(program: &Program, kernel: &'static Kernel) -> Result<Launcher> {
        Launcher::new(program, kernel)
    }

    fn runner(program: &Program, pipeline: &'static Pipeline) -> Result<Runner> {
        Runner::new(program, pipeline)
    }

    fn checker(program: &Program, kernel: &'static Kernel) -> Checker {
        program.checker(kernel)
    }

    fn checked<T: Trust>(
        checker: &mut Checker,
        stream: &Self::Queue,
        values: &[Value<'_>],
        run: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        checker.run_under(checker.kernel.any_contract::<T>(), stream, values, |_| run())
    }

    fn admit(launcher: &Launcher, stream: &Arc<CudaStream>) -> Result<()> {
        launcher.admit(stream, &Grid::new(1, 1)).map(drop)
    }

    fn is_on_cpu(_: &Self::Queue) -> bool {
        false
    }

    unsafe fn launch(
        launcher: &mut Launcher,
        stream: &Arc<CudaStream>,
        Threads { total, group, .. }: Threads,
        values: &[Value<'_>],
    ) -> Result<()> {
        let grid = Grid::covering(<(_, _, _)>::from(total), <(_, _, _)>::from(group));
        let Some(config) = launcher.admit(stream, &grid)? else { return Ok(()) };
        // SAFETY: the caller vouches for it.
        unsafe { launcher.enqueue(stream, config, &mut Vec::from_iter(values.iter().map(Value::parameter))) }
    }

    unsafe fn run(runner: &mut Runner, stream: &Arc<CudaStream>, form: Form, values: &[Value<'_>]) -> Result<()> {
        // SAFETY: the caller vouches for it.
        unsafe { runner.launch(stream, form, values) }
    }

    fn finish(stream: &Arc<CudaStream>, kernel: &'static Kernel) -> Result<()> {
        stream.synchronize().map_err(|code| Self::launch_error(kernel, format_args!("it failed")).with_code(code))
    }

    fn allocate(stream: &Arc<CudaStream>, bytes: usize) -> Result<Bytes> {
        let slice = waited(stream, stream.alloc_zeros(bytes), format_args!("allocate {bytes} bytes"))?;
        let address = slice.device_ptr(stream).0;
        Ok(Bytes(slice, address))
    }

    fn reaches(stream: &Arc<CudaStream>, memory: &Bytes) -> bool {
        stream.context() == memory.0.context()
    }

    fn write(stream: &Arc<CudaStream>, memory: &mut Bytes, bytes: &[u8]) -> Result<()> {
        waited(stream, stream.memcpy_htod(bytes, &mut memory.0), format_args!("copy to the device"))
    }

    fn read(stream: &Arc<CudaStream>, memory: &Bytes, bytes: &mut [u8]) -> Result<()> {
        waited(stream, stream.memcpy_dtoh(&memory.0.slice(..bytes.len()), bytes), format_args!("copy to the host"))
    }

    fn copy(stream: &Arc<CudaStream>, from: &Bytes, to: &mut Bytes, bytes: usize) -> Result<()> {
        waited(stream, stream.memcpy_dtod(&from.0.slice(..bytes), &mut to.0), format_args!("copy on the device"))
    }

    fn zero(stream: &Arc<CudaStream>, memory: &mut Bytes, start: usize, end: usize) -> Result<()> {
        waited(stream, stream.memset_zeros(&mut memory.0.slice_mut(start..end)), format_args!("fill memory"))
    }

    fn pointer(memory: Option<&Bytes>) -> Value<'_> {
        Value::address(memory.map_or(0, |memory| memory.1))
    }

    fn number(number: &u32) -> Value<'_> {
        value(number)
    }

    fn again<'a>(value: &'a Value<'_>) -> Value<'a> {
        value.again()
    }

    fn launch_error(kernel: &'static Kernel, cause: Arguments<'_>) -> Error {
        Error::in_kernel(ErrorKind::Launch, kernel, cause)
    }

    fn memory_error(cause: Arguments<'_>) -> Error {
        Error::new(ErrorKind::Memory, cause)
    }
}

/// The outcome of a command, once the stream is done.
fn waited<T>(stream: &CudaStream, outcome: Result<T, DriverError>, what: Arguments<'_>) -> Result<T> {
    let refused = |code| Backend::memory_error(format_args!("the driver cannot {what}")).with_code(code);
    outcome.and_then(|value| stream.synchronize().map(|()| value)).map_err(refused)
}
