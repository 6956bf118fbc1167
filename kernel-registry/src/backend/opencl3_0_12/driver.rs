//! OpenCL for chains and classes. Each command takes a turn of its own, which orders it on any queue.

use core::fmt::Arguments;
use core::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::device::{CL_DEVICE_TYPE_CPU, Device};
use opencl3::error_codes::{CL_INVALID_CONTEXT, ClError};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem, create_buffer};
use opencl3::types::CL_NON_BLOCKING;

use super::checker::Checker;
use super::launcher::Launcher;
use super::runner::Runner;
use super::transfer::{in_turn, refusal};
use super::value::value;
use super::{AsQueue, Error, ErrorKind, Program, Result, Value, handles};
use crate::Kernel;
use crate::launch::class::container::vector;
use crate::launch::class::driver::{Driver, Threads};
use crate::launch::contract::Trust;
use crate::pipeline::{Form, Pipeline};

/// The back end.
#[derive(Debug)]
pub enum Backend {}

vector!(Backend, [Via] queue: &impl AsQueue<Via> => &handles::borrow(queue));

/// A buffer, with the address of the context that it keeps alive.
#[derive(Debug)]
pub struct Bytes(Buffer<u8>, usize);

impl Driver for Backend {
    type Program = Program;
    type Queue = CommandQueue;
    type Error = Error;
    type Launcher = Launcher;
    type Runner = Runner;
    type Checker = Checker;
    type Memory = Bytes;
    type Value<'a> = Value<'a>;

    fn launcher(program: &Program, kernel: &'static Kernel) -> Result<Launcher> {
        Launcher::new(program, kernel, &[])
    }

    fn runner(program: &Program, pipeline: &'static Pipeline) -> Result<Runner> {
        Runner::new(program, pipeline)
    }

    fn checker(program: &Program, kernel: &'static Kernel) -> Checker {
        Checker::new(program, kernel, &[])
    }

    fn checked<T: Trust>(
        checker: &mut Checker,
        _: &CommandQueue,
        values: &[Value<'_>],
        run: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let kernel = checker.kernel;
        let checked = kernel.any_contract::<T>().and_then(|contract| checker.check(contract, values, None));
        checked.map_err(|breach| Error::of_breach(kernel, &breach)).and_then(|_| run())
    }

    fn admit(launcher: &Launcher, queue: &CommandQueue) -> Result<()> {
        if queue.context().is_ok_and(|context| launcher.order().is_of(context.addr())) {
            return Ok(());
        }
        let cause = format_args!("the queue belongs to another context than the program");
        Err(Self::launch_error(launcher.kernel(), cause).with_code(ClError(CL_INVALID_CONTEXT)))
    }

    fn is_on_cpu(queue: &CommandQueue) -> bool {
        queue.device().and_then(|device| Device::new(device).dev_type()).is_ok_and(|it| it & CL_DEVICE_TYPE_CPU != 0)
    }

    unsafe fn launch(
        launcher: &mut Launcher,
        queue: &CommandQueue,
        threads: Threads,
        values: &[Value<'_>],
    ) -> Result<()> {
        // SAFETY: the caller vouches for it.
        unsafe { launcher.launch_in_turn(queue, threads, values) }
    }

    unsafe fn run(runner: &mut Runner, queue: &CommandQueue, form: Form, values: &[Value<'_>]) -> Result<()> {
        // SAFETY: the caller vouches for it.
        unsafe { runner.launch_in_turn(queue, form, values) }.map(drop)
    }

    fn finish(queue: &CommandQueue, kernel: &'static Kernel) -> Result<()> {
        queue.finish().map_err(|code| Self::launch_error(kernel, format_args!("it failed: {code}")).with_code(code))
    }

    fn allocate(queue: &CommandQueue, bytes: usize) -> Result<Bytes> {
        let refused = |code| refusal(format_args!("make a buffer of {bytes} bytes"), code);
        let context = queue.context().map_err(refused)?;
        // SAFETY: the context is the queue's, and no host memory is given.
        let made = unsafe { create_buffer(context, CL_MEM_READ_WRITE, bytes, ptr::null_mut()) };
        let mut memory = Bytes(Buffer::new(made.map_err(|code| refused(ClError(code)))?), context.addr());
        Self::zero(queue, &mut memory, 0, bytes).map(|()| memory)
    }

    fn reaches(queue: &CommandQueue, memory: &Bytes) -> bool {
        queue.context().is_ok_and(|context| context.addr() == memory.1)
    }

    fn write(queue: &CommandQueue, memory: &mut Bytes, bytes: &[u8]) -> Result<()> {
        // SAFETY: the driver checks the range, and `in_turn` waits.
        in_turn(queue, |queue| unsafe { queue.enqueue_write_buffer(&mut memory.0, CL_NON_BLOCKING, 0, bytes, &[]) })
            .map_err(|code| refusal("write a buffer", code))
    }

    fn read(queue: &CommandQueue, memory: &Bytes, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the driver checks the range, and `in_turn` waits.
        in_turn(queue, |queue| unsafe { queue.enqueue_read_buffer(&memory.0, CL_NON_BLOCKING, 0, bytes, &[]) })
            .map_err(|code| refusal("read a buffer", code))
    }

    fn copy(queue: &CommandQueue, from: &Bytes, to: &mut Bytes, bytes: usize) -> Result<()> {
        // SAFETY: the driver checks the range, and `in_turn` waits.
        in_turn(queue, |queue| unsafe { queue.enqueue_copy_buffer(&from.0, &mut to.0, 0, 0, bytes, &[]) })
            .map_err(|code| refusal("copy a buffer", code))
    }

    fn zero(queue: &CommandQueue, memory: &mut Bytes, start: usize, end: usize) -> Result<()> {
        // SAFETY: the driver checks the range, and `in_turn` waits.
        in_turn(queue, |queue| unsafe { queue.enqueue_fill_buffer(&mut memory.0, &[0], start, end - start, &[]) })
            .map_err(|code| refusal("fill a buffer", code))
    }

    fn pointer(memory: Option<&Bytes>) -> Value<'_> {
        Value::handle(memory.map_or(ptr::null_mut(), |memory| memory.0.get()))
    }

    fn number(number: &u32) -> Value<'_> {
        value(number)
    }

    fn again<'a>(value: &'a Value<'_>) -> Value<'a> {
        *value
    }

    fn launch_error(kernel: &'static Kernel, cause: Arguments<'_>) -> Error {
        Error::in_kernel(ErrorKind::Launch, kernel, None, cause)
    }

    fn memory_error(cause: Arguments<'_>) -> Error {
        Error::new(ErrorKind::Memory, cause)
    }
}
