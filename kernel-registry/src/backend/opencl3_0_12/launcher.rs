//! The one function that all generated launchers hand their arguments to, which keeps each of them thin.

use alloc::format;
use core::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::error_codes::{CL_INVALID_ARG_SIZE, CL_OUT_OF_RESOURCES, ClError};
use opencl3::event::Event;
use opencl3::kernel::{Kernel as ClKernel, set_kernel_arg};
use opencl3::types::cl_event;

use super::bound::List;
use super::checker::Checker;
use super::confirm::Generic;
use super::handles::{self, sealed};
use super::order::Order;
use super::range::Sizes;
use super::refusal::{Attempt, empty_work_group, explain_local};
use super::value::{Raw, Value, With};
use super::work_groups::WorkGroups;
use super::{AsQueue, Bound, Error, ErrorKind, Program, Range, Result};
use crate::Kernel;
use crate::launch::class::driver::Threads;
use crate::launch::contract::Trust;
use crate::launch::signature::signature;
use crate::launch::twin;
use crate::registry::contract::Contract;

/// A kernel object that nothing else has, so that `&mut self` is all it takes to keep its arguments from a race.
#[derive(Debug)]
pub struct Launcher {
    object: ClKernel,
    kernel: &'static Kernel,
    groups: WorkGroups,
    /// The most bytes of local memory that any of the program's devices has.
    local_memory: u64,
    /// The bytes of it that the kernel takes without its arguments.
    own_local_memory: u64,
    checker: Checker,
    /// Whether it is for the very kernel of its signature.
    is_own: bool,
}

signature! {
    /// Gives `with` the Rust type of each argument whose type was unknown.
    fn generics<R>(with: impl FnOnce(&[Generic]) -> R) -> R {
        with(&[])
    }

    /// Gives `with` the arguments in their order.
    fn list<R>(args: &Self::Args<'_>, with: impl With<R>) -> R;
}

impl Launcher {
    /// For the kernel that `S` names.
    pub fn of<S: Signature>(program: &Program) -> Result<Self> {
        S::generics(|generics| Ok(Self { is_own: true, ..Self::new(program, kernel_of::<S>(), generics)? }))
    }

    /// For another kernel with the same parameters.
    pub fn like<S: Signature>(program: &Program, kernel: &'static Kernel) -> Result<Self> {
        twin::check(kernel_of::<S>(), kernel)
            .map_err(|cause| Error::in_kernel(ErrorKind::Mismatch, kernel, None, cause))?;
        S::generics(|generics| Self::new(program, kernel, generics))
    }

    /// # Safety
    ///
    /// The values must be the kernel's arguments, and the conditions in the docs of [`opencl`](super) must hold.
    #[inline]
    pub unsafe fn launch<Via, Q: AsQueue<Via>>(
        &mut self,
        queue: &Q,
        range: Range<'_>,
        values: &[Value<'_>],
    ) -> Result<Q::Event> {
        // SAFETY: the caller vouches for it.
        unsafe { self.enqueue(&handles::borrow(queue), range, values) }.map(sealed::Event::adopt)
    }

    /// # Safety
    ///
    /// The values must be the kernel's arguments, and `known` the contract of the signature that it was made for. Unless
    /// `T` is `Trusted`, the kernel must keep its contract.
    #[inline(always)]
    pub unsafe fn run<T: Trust, Via, Q: AsQueue<Via>>(
        &mut self,
        queue: &Q,
        known: Option<&Contract>,
        values: &[Value<'_>],
    ) -> Result<Option<Q::Event>> {
        let queue = &*handles::borrow(queue);
        // SAFETY: the caller vouches for it.
        let event = unsafe {
            match known {
                Some(contract) if self.is_own => self.run_by(contract, queue, values),
                _ => self.run_by_lookup::<T>(queue, values),
            }
        };
        Ok(event?.map(sealed::Event::adopt))
    }

    #[inline(never)]
    unsafe fn run_by_lookup<T: Trust>(&mut self, queue: &CommandQueue, values: &[Value<'_>]) -> Result<Option<Event>> {
        let contract = self.kernel.contract::<T>().map_err(|breach| Error::of_breach(self.kernel, &breach))?;
        // SAFETY: it is the kernel's, and the caller vouches for the rest.
        unsafe { self.run_by(contract, queue, values) }
    }

    /// Where the contract is a constant, the compiler makes straight code of this.
    #[inline(always)]
    unsafe fn run_by(
        &mut self,
        contract: &Contract,
        queue: &CommandQueue,
        values: &[Value<'_>],
    ) -> Result<Option<Event>> {
        let sizes = match &self.checker.check(contract, values, self.groups.required) {
            Ok(Some(work)) => Sizes::of(work, &self.groups),
            Ok(None) => return Ok(None),
            Err(breach) => return Err(Error::of_breach(self.kernel, breach)),
        };
        let _turn = self.checker.order.turn(queue).map_err(|code| Error::of_order(self.kernel, code))?;
        // SAFETY: the call meets the contract, the checker has seen to the rest of the list, and the turn is ours.
        unsafe { self.enqueue_sizes(queue, &sizes, &[], values) }.map(Some)
    }

    /// # Safety
    ///
    /// It must have been made for the signature whose function `list` calls.
    pub unsafe fn bind<A>(self, args: A, list: List<A>) -> Bound<A> {
        Bound { launcher: self, args, list }
    }

    /// The most work-items that a work-group may have.
    pub fn work_group_limit(&self) -> usize {
        self.groups.limit
    }

    /// That which a work-group's size had best be a multiple of.
    pub fn preferred_multiple(&self) -> usize {
        self.groups.preferred_multiple
    }

    pub(super) fn kernel(&self) -> &'static Kernel {
        self.kernel
    }

    pub(super) fn order(&self) -> &Order {
        &self.checker.order
    }

    /// # Safety
    ///
    /// As [`launch`](Self::launch).
    pub(super) unsafe fn launch_in_turn(
        &mut self,
        queue: &CommandQueue,
        threads: Threads,
        values: &[Value<'_>],
    ) -> Result<()> {
        let Threads { total, group, axes, needs_group } = threads;
        let local = (needs_group || group.iter().product::<usize>() <= self.groups.limit).then_some(group);
        let sizes = Sizes { dimensions: axes, global: total, local, offset: None };
        let _turn = self.order().turn(queue).map_err(|code| Error::of_order(self.kernel, code))?;
        // SAFETY: the caller vouches for it.
        unsafe { self.enqueue_sizes(queue, &sizes, &[], values) }.map(drop)
    }

    /// `generics` has the Rust type of each argument whose type was unknown.
    pub(super) fn new(program: &Program, kernel: &'static Kernel, generics: &[Generic]) -> Result<Self> {
        let object = program.load(kernel, generics)?;
        let groups = WorkGroups::of(&object, program.devices());
        let local_memory = program.devices().iter().map(|device| device.local_mem_size().unwrap_or(u64::MAX)).max();
        let own = program.devices().iter().map(|device| object.get_local_mem_size(device.id()).unwrap_or(0)).min();
        let (local_memory, own_local_memory) = (local_memory.unwrap_or(u64::MAX), own.unwrap_or(0));
        Ok(Self {
            object,
            kernel,
            groups,
            local_memory,
            own_local_memory,
            is_own: false,
            checker: Checker::new(program, kernel, generics),
        })
    }

    /// # Safety
    ///
    /// As [`launch`](Self::launch), and no other thread may be in this function with the same launcher.
    #[inline]
    pub(super) unsafe fn enqueue(&self, queue: &CommandQueue, range: Range<'_>, values: &[Value<'_>]) -> Result<Event> {
        // SAFETY: the caller vouches for it.
        unsafe { self.enqueue_sizes(queue, &range.sizes(&self.groups), range.wait_list, values) }
    }

    #[inline(always)]
    unsafe fn enqueue_sizes(
        &self,
        queue: &CommandQueue,
        sizes: &Sizes,
        wait_list: &[cl_event],
        values: &[Value<'_>],
    ) -> Result<Event> {
        let mut local_bytes = self.own_local_memory;
        for (index, value) in values.iter().enumerate() {
            // SAFETY: the caller vouches for the value.
            unsafe { self.set(index as u32, value.0) }
                .map_err(|code| self.argument_refused(queue, index, value.0, code))?;
            if let Raw::Local(elements, size) = value.0 {
                local_bytes = local_bytes.saturating_add((elements * size) as u64);
            }
        }
        // PoCL takes such a launch, and then ends the process.
        if local_bytes > self.local_memory {
            return Err(self.lacks_local_memory(local_bytes));
        }
        // Given this, PoCL may never return, and Oclgrind divides by zero.
        if sizes.local.is_some_and(|size| size.contains(&0)) {
            return Err(empty_work_group(self.kernel, *sizes));
        }
        let pointer = |extent: &Option<[usize; 3]>| extent.as_ref().map_or(ptr::null(), |extent| extent.as_ptr());
        let (kernel, dimensions) = (self.object.get(), sizes.dimensions as u32);
        let (offset, global, local) = (pointer(&sizes.offset), sizes.global.as_ptr(), pointer(&sizes.local));
        // SAFETY: each array has three elements and outlives the call, and the caller vouches for the rest.
        unsafe { queue.enqueue_nd_range_kernel(kernel, dimensions, offset, global, local, wait_list) }
            .map_err(|code| self.launch_refused(queue, *sizes, code))
    }

    #[inline]
    unsafe fn set(&self, index: u32, value: Raw) -> Result<(), ClError> {
        // SAFETY: `Value` borrows the bytes or the object that it points to, and the driver copies them at once.
        unsafe {
            match value {
                Raw::Bytes(bytes, size) => Ok(set_kernel_arg(self.object.get(), index, size, bytes)?),
                Raw::Handle(handle) => self.object.set_arg(index, &handle),
                Raw::Svm(pointer) => self.object.set_arg_svm_pointer(index, pointer),
                Raw::Local(elements, size) => {
                    // OpenCL forbids an empty array, but some drivers take it.
                    let bytes = elements.checked_mul(size).filter(|&bytes| bytes > 0);
                    self.object.set_arg_local_buffer(index, bytes.ok_or(ClError(CL_INVALID_ARG_SIZE))?)
                }
            }
        }
    }

    #[cold]
    fn argument_refused(&self, queue: &CommandQueue, index: usize, value: Raw, code: ClError) -> Error {
        let cause = match value {
            Raw::Local(elements @ 1.., size) => format!("{code}; {}", explain_local(queue, elements, size)),
            _ => format!("{code}"),
        };
        let arg = self.kernel.bound_args().get(index).copied();
        Error::in_kernel(ErrorKind::Argument, self.kernel, arg, format_args!("the driver refused it: {cause}"))
            .with_code(code)
    }

    #[cold]
    fn lacks_local_memory(&self, bytes: u64) -> Error {
        let cause = format!("its arrays take {bytes} bytes of local memory, and the device has {}", self.local_memory);
        Error::in_kernel(ErrorKind::Launch, self.kernel, None, cause).with_code(ClError(CL_OUT_OF_RESOURCES))
    }

    #[cold]
    fn launch_refused(&self, queue: &CommandQueue, sizes: Sizes, code: ClError) -> Error {
        let attempt = Attempt { queue, object: &self.object, sizes, required_size: self.groups.required };
        let cause = format!("the driver refused the launch: {code}; {}", attempt.explain(code.0));
        Error::in_kernel(ErrorKind::Launch, self.kernel, None, cause).with_code(code)
    }
}
