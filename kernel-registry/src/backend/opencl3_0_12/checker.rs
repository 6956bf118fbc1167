//! What `run` asks the driver of each argument, beside what the contract says.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use opencl3::error_codes::ClError;
use opencl3::memory::{self, ClMem, Image, Sampler};
use opencl3::types::{cl_mem, cl_mem_object_type};

use super::Program;
use super::confirm::Generic;
use super::order::Order;
use super::value::{Raw, Value};
use crate::launch::contract::{Arguments, Breach, Trust, Work};
use crate::registry::contract::Memory;
use crate::{Arg, ArgKind, Kernel, Scalar};

/// Checks the calls of one kernel.
#[derive(Debug)]
pub struct Checker {
    kernel: &'static Kernel,
    pub order: Arc<Order>,
    objection: Option<String>,
    /// The index of each argument whose type is a parameter, and the size of that.
    units: Vec<(usize, u64)>,
    samplers: Vec<usize>,
    /// For each argument of the call in hand. It is kept so that a call allocates nothing.
    regions: Vec<Option<Region>>,
}

/// Some bytes of an allocation.
#[derive(Clone, Copy, Debug)]
struct Region {
    /// The handle of the outermost object. Local memory has none.
    root: usize,
    start: u64,
    size: u64,
}

struct Call<'a> {
    checker: &'a Checker,
    values: &'a [Value<'a>],
}

/// Why an argument is refused.
struct Unfit(String);

impl From<ClError> for Unfit {
    #[cold]
    fn from(code: ClError) -> Self {
        Self(format!("the driver does not describe it: {code}"))
    }
}

fn unfit<T>(cause: &str) -> Result<T, Unfit> {
    Err(Unfit(cause.into()))
}

/// Any memory object answers as an `Image` does, and this one does not release it.
fn borrow(handle: cl_mem) -> ManuallyDrop<Image> {
    ManuallyDrop::new(Image::new(handle))
}

impl Checker {
    pub fn new(program: &Program, kernel: &'static Kernel, generics: &[Generic]) -> Self {
        let args = kernel.bound_args();
        Self {
            kernel,
            order: program.order.clone(),
            objection: program.objection.clone(),
            units: generics.iter().map(|generic| (generic.index, generic.size as u64)).collect(),
            samplers: (0..args.len()).filter(|&index| args[index].kind() == ArgKind::Sampler).collect(),
            regions: alloc::vec![None; args.len()],
        }
    }

    /// `None` if there is nothing to do.
    #[inline]
    pub fn check<T: Trust>(
        &mut self,
        values: &[Value<'_>],
        required: Option<[usize; 3]>,
    ) -> Result<Option<Work>, Breach> {
        let contract = self.kernel.contract::<T>()?;
        if let Some(objection) = &self.objection {
            return Err(Breach::new(None, objection));
        }
        for (index, memory) in contract.memory.iter().enumerate() {
            let breach = |Unfit(cause)| Breach::new(Some(memory.arg), cause);
            self.regions[memory.arg] = self.region(memory, values[memory.arg].0).map_err(breach)?;
            self.check_overlap(memory, &contract.memory[..index]).map_err(breach)?;
        }
        for &index in &self.samplers {
            check_sampler(values[index].0).map_err(|Unfit(cause)| Breach::new(Some(index), cause))?;
        }
        contract.check(&Call { checker: self, values }, required)
    }

    #[inline]
    fn region(&self, memory: &Memory, value: Raw) -> Result<Option<Region>, Unfit> {
        let object = match value {
            Raw::Local(elements, size) => {
                return Ok(Some(Region { root: 0, start: 0, size: (elements as u64).saturating_mul(size as u64) }));
            }
            Raw::Handle(handle) if handle.is_null() => return Ok(None),
            Raw::Handle(handle) => borrow(handle),
            _ => return unfit("it is shared virtual memory, which the host could use or free while the kernel runs"),
        };
        if !self.order.is_of(object.context()?) {
            return unfit("it belongs to another context than the program");
        }
        let (flags, arg) = (object.flags()?, self.kernel.bound_args()[memory.arg]);
        match () {
            () if flags & memory::CL_MEM_USE_HOST_PTR != 0 => return unfit(ON_HOST),
            () if flags & memory::CL_MEM_READ_ONLY != 0 && memory.is_written => {
                return unfit("it has CL_MEM_READ_ONLY, and the kernel may write to it");
            }
            () if flags & memory::CL_MEM_WRITE_ONLY != 0 && memory.is_read => {
                return unfit("it has CL_MEM_WRITE_ONLY, and the contract has no `@write_only` for it");
            }
            () => {}
        }
        let is_image = arg.kind() == ArgKind::Image;
        if is_image && object.mem_type()? != image_type(arg) {
            return unfit(&format!("it is no `{}`", arg.ty().name()));
        }
        let size = super::transfer::size(&*object, flags)? as u64;
        let (mut region, mut inner) = (Region { root: object.get().addr(), start: 0, size }, object);
        // A sub-buffer lies in a buffer, and an image may lie in either.
        while let Some(outer) = Some(inner.associated_memobject()?).filter(|outer| !outer.is_null()).map(borrow) {
            if outer.flags()? & memory::CL_MEM_USE_HOST_PTR != 0 {
                return unfit(ON_HOST);
            }
            region = Region { root: outer.get().addr(), start: region.start + inner.offset()? as u64, size };
            inner = outer;
        }
        Ok(Some(region))
    }

    #[inline]
    fn check_overlap(&self, memory: &Memory, earlier: &[Memory]) -> Result<(), Unfit> {
        let Some(own) = self.regions[memory.arg].filter(|region| region.root != 0) else { return Ok(()) };
        let meets =
            |it: Region| it.root == own.root && it.start < own.start + own.size && own.start < it.start + it.size;
        let clashes = |it: &&Memory| (it.is_written || memory.is_written) && self.regions[it.arg].is_some_and(meets);
        earlier.iter().find(clashes).map_or(Ok(()), |other| {
            let name = self.kernel.bound_args()[other.arg].name();
            unfit(&format!("it shares memory with `{name}`, and the kernel may write to one of them"))
        })
    }
}

const ON_HOST: &str =
    "it lies in the host's memory (CL_MEM_USE_HOST_PTR), which could be used or freed while the kernel runs";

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

/// A contract cannot say that a kernel samples only inside an image.
fn check_sampler(value: Raw) -> Result<(), Unfit> {
    let Raw::Handle(handle) = value else { return Ok(()) };
    match ManuallyDrop::new(Sampler::new(handle)).addressing_mode()? {
        memory::CL_ADDRESS_NONE => unfit("it has CL_ADDRESS_NONE, which leaves a read beyond the edge undefined"),
        _ => Ok(()),
    }
}

impl Arguments for Call<'_> {
    #[inline]
    fn integer(&self, arg: usize, offset: usize, scalar: Scalar) -> Option<i128> {
        self.values[arg].integer(offset, scalar)
    }

    #[inline]
    fn bytes(&self, arg: usize) -> Option<u64> {
        Some(self.checker.regions[arg]?.size)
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
