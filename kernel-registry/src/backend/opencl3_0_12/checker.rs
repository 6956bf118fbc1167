//! What `run` asks the driver of each argument, beside what the contract says.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use opencl3::error_codes::ClError;
use opencl3::memory::{self, ClMem, Sampler};
use opencl3::types::cl_mem_object_type;

use super::Program;
use super::confirm::Generic;
use super::facts::{Facts, borrow};
use super::order::Order;
use super::value::{Raw, Value};
use crate::launch::contract::{Arguments, Breach, Work};
use crate::registry::contract::{Contract, Memory};
use crate::{Arg, ArgKind, Kernel, Scalar};

/// Checks the calls of one kernel.
#[derive(Debug)]
pub struct Checker {
    pub kernel: &'static Kernel,
    pub order: Arc<Order>,
    objection: Option<String>,
    /// The index of each argument whose type is a parameter, and the size of that.
    units: Vec<(usize, u64)>,
    /// The images and samplers, each with its index.
    objects: Vec<(usize, &'static Arg)>,
    /// For each argument of the call in hand. It is kept so that a call allocates nothing.
    facts: Vec<Facts>,
}

struct Call<'a> {
    checker: &'a Checker,
    values: &'a [Value<'a>],
}

/// Why an argument is refused.
struct Unfit(Box<str>);

impl From<ClError> for Unfit {
    #[cold]
    fn from(code: ClError) -> Self {
        Self(format!("the driver does not describe it: {code}").into())
    }
}

#[cold]
fn unfit<T>(cause: &str) -> Result<T, Unfit> {
    Err(Unfit(cause.into()))
}

impl Checker {
    pub fn new(program: &Program, kernel: &'static Kernel, generics: &[Generic]) -> Self {
        let args = kernel.bound_args();
        Self {
            kernel,
            order: program.order.clone(),
            objection: program.objection.clone(),
            units: generics.iter().map(|generic| (generic.index, generic.size as u64)).collect(),
            objects: args
                .iter()
                .copied()
                .enumerate()
                .filter(|(_, arg)| matches!(arg.kind(), ArgKind::Image | ArgKind::Sampler))
                .collect(),
            facts: alloc::vec![Facts::default(); args.len()],
        }
    }

    /// `None` if there is nothing to do.
    #[inline(always)]
    pub fn check(
        &mut self,
        contract: &Contract,
        values: &[Value<'_>],
        required: Option<[usize; 3]>,
    ) -> Result<Option<Work>, Breach> {
        if let Some(objection) = &self.objection {
            return Err(Breach::new(None, objection));
        }
        contract.each_memory(
            #[inline(always)]
            |memory, earlier| {
                let checked = self.check_memory(memory, earlier, values[memory.arg].0);
                checked.map_err(|Unfit(cause)| Breach::new(Some(memory.arg), cause))
            },
        )?;
        for &(index, arg) in &self.objects {
            check_object(arg, values[index].0).map_err(|Unfit(cause)| Breach::new(Some(index), cause))?;
        }
        contract.check(&Call { checker: self, values }, required)
    }

    /// Also notes its facts.
    #[inline(always)]
    fn check_memory(&mut self, memory: &Memory, earlier: &[Memory], value: Raw) -> Result<(), Unfit> {
        match value {
            Raw::Handle(handle) if !handle.is_null() => self.facts[memory.arg].load(handle)?,
            Raw::Svm(_) => {
                return unfit("it is shared virtual memory, which the host could use or free while the kernel runs");
            }
            _ => {
                self.facts[memory.arg] = Facts::default();
                return Ok(());
            }
        }
        let facts = &self.facts[memory.arg];
        let has = |flag| facts.flags & flag != 0;
        let clashes = |it: &&Memory| (it.is_written || memory.is_written) && facts.overlaps(&self.facts[it.arg]);
        match () {
            () if !self.order.is_of(facts.context) => unfit("it belongs to another context than the program"),
            () if has(memory::CL_MEM_USE_HOST_PTR) => {
                unfit("it has CL_MEM_USE_HOST_PTR, and the host could use or free it while the kernel runs")
            }
            () if memory.is_written && has(memory::CL_MEM_READ_ONLY) => {
                unfit("it has CL_MEM_READ_ONLY, and the kernel may write to it")
            }
            () if memory.is_read && has(memory::CL_MEM_WRITE_ONLY) => {
                unfit("it has CL_MEM_WRITE_ONLY, and the contract has no `@write_only` for it")
            }
            () => earlier.iter().find(clashes).map_or(Ok(()), |other| self.overlap(other.arg)),
        }
    }

    #[cold]
    fn overlap(&self, other: usize) -> Result<(), Unfit> {
        let name = self.kernel.bound_args()[other].name();
        unfit(&format!("it shares memory with `{name}`, and the kernel may write to one of them"))
    }
}

fn image_type(arg: &Arg) -> cl_mem_object_type {
    match arg.ty().name() {
        name if name.starts_with("image1d_buffer") => memory::CL_MEM_OBJECT_IMAGE1D_BUFFER,
        name if name.starts_with("image1d_array") => memory::CL_MEM_OBJECT_IMAGE1D_ARRAY,
        name if name.starts_with("image1d") => memory::CL_MEM_OBJECT_IMAGE1D,
        name if name.starts_with("image2d_array") => memory::CL_MEM_OBJECT_IMAGE2D_ARRAY,
        name if name.starts_with("image3d") => memory::CL_MEM_OBJECT_IMAGE3D,
        _ => memory::CL_MEM_OBJECT_IMAGE2D,
    }
}

fn check_object(arg: &Arg, value: Raw) -> Result<(), Unfit> {
    let Raw::Handle(handle) = value else { return Ok(()) };
    match arg.kind() {
        ArgKind::Image if borrow(handle).mem_type()? != image_type(arg) => {
            unfit(&format!("it is no `{}`", arg.ty().name()))
        }
        // A contract cannot say that a kernel samples only inside an image.
        ArgKind::Sampler if ManuallyDrop::new(Sampler::new(handle)).addressing_mode()? == memory::CL_ADDRESS_NONE => {
            unfit("it has CL_ADDRESS_NONE, which leaves a read beyond the edge undefined")
        }
        _ => Ok(()),
    }
}

impl Arguments for Call<'_> {
    #[inline(always)]
    fn integer(&self, arg: usize, offset: usize, scalar: Scalar) -> Option<i128> {
        self.values[arg].integer(offset, scalar)
    }

    #[inline(always)]
    fn bytes(&self, arg: usize) -> Option<u64> {
        match self.values[arg].0 {
            Raw::Local(elements, size) => Some((elements as u64).saturating_mul(size as u64)),
            Raw::Handle(handle) if handle.is_null() => None,
            _ => Some(self.checker.facts[arg].size),
        }
    }

    fn unit(&self, arg: usize) -> Option<u64> {
        self.checker.units.iter().find(|(index, _)| *index == arg).map(|&(_, size)| size)
    }

    fn extent(&self, arg: usize, axis: usize) -> Option<u64> {
        let Raw::Handle(handle) = self.values[arg].0 else { return None };
        let image = borrow(handle);
        // The driver gives 0 for an axis that the image lacks, and the layers of an array are its last axis.
        let pixels = match (axis, image.mem_type().ok()?) {
            (1, memory::CL_MEM_OBJECT_IMAGE1D_ARRAY) | (2, memory::CL_MEM_OBJECT_IMAGE2D_ARRAY) => image.array_size(),
            (0, _) => image.width(),
            (1, _) => image.height(),
            _ => image.depth(),
        };
        Some(pixels.ok()?.max(1) as u64)
    }
}
