//! What the driver says of a memory object. None of it ever changes, and to ask takes a third as long as a launch, so
//! the answers are kept until the driver tells that the object is deleted, which it does before its handle is free again.

use core::ffi::c_void;
use core::mem::ManuallyDrop;
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU64, AtomicUsize};

use opencl3::error_codes::ClError;
use opencl3::memory::{self, ClMem, Image};
use opencl3::types::{cl_mem, cl_mem_flags};

#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub context: usize,
    /// With `CL_MEM_USE_HOST_PTR` also if an object that it lies in has that.
    pub flags: cl_mem_flags,
    /// The handle of the outermost object, and where in that it begins.
    pub root: usize,
    pub start: u64,
    pub size: u64,
}

/// Whoever borrows the object of `handle` can read the rest, since only its deletion frees the slot.
struct Slot {
    handle: AtomicUsize,
    facts: [AtomicU64; 5],
}

const FREE: usize = 0;
const TAKEN: usize = 1;
/// The driver is asked each time of an object that finds no room.
static SLOTS: [[Slot; 4]; 256] =
    [const { [const { Slot { handle: AtomicUsize::new(FREE), facts: [const { AtomicU64::new(0) }; 5] } }; 4] }; 256];

#[inline]
fn slots_for(handle: cl_mem) -> &'static [Slot; 4] {
    // Fibonacci hashing: handles are addresses with much in common.
    &SLOTS[((handle.addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize]
}

/// Any memory object answers as an `Image` does, and this one does not release it.
pub fn borrow(handle: cl_mem) -> ManuallyDrop<Image> {
    ManuallyDrop::new(Image::new(handle))
}

impl Facts {
    /// Becomes those of an object that is borrowed.
    #[inline(always)]
    pub fn load(&mut self, handle: cl_mem) -> Result<(), ClError> {
        let Some(slot) = slots_for(handle).iter().find(|slot| slot.handle.load(Acquire) == handle.addr()) else {
            return self.ask(handle);
        };
        let [context, flags, root, start, size] = slot.facts.each_ref().map(|number| number.load(Relaxed));
        *self = Self { context: context as usize, flags, root: root as usize, start, size };
        Ok(())
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.root == other.root && self.start < other.start + other.size && other.start < self.start + self.size
    }

    #[cold]
    fn ask(&mut self, handle: cl_mem) -> Result<(), ClError> {
        let mut object = borrow(handle);
        let (context, flags) = (object.context()?.addr(), object.flags()?);
        *self = Self {
            context,
            flags,
            root: handle.addr(),
            start: 0,
            size: super::transfer::size(&*object, flags)? as u64,
        };
        // A sub-buffer lies in a buffer, and an image may lie in either.
        while let Some(outer) = Some(object.associated_memobject()?).filter(|outer| !outer.is_null()) {
            (self.root, self.start) = (outer.addr(), self.start + object.offset()? as u64);
            object = borrow(outer);
            self.flags |= object.flags()? & memory::CL_MEM_USE_HOST_PTR;
        }
        self.keep(handle);
        Ok(())
    }

    fn keep(&self, handle: cl_mem) {
        let take = |slot: &&Slot| slot.handle.compare_exchange(FREE, TAKEN, Acquire, Relaxed).is_ok();
        let Some(slot) = slots_for(handle).iter().find(take) else { return };
        let numbers = [self.context as u64, self.flags, self.root as u64, self.start, self.size];
        slot.facts.iter().zip(numbers).for_each(|(kept, number)| kept.store(number, Relaxed));
        // SAFETY: the object is alive, and `forget` takes a slot.
        let watched = unsafe {
            memory::set_mem_object_destructor_callback(handle, forget, ptr::from_ref(slot).cast_mut().cast())
        };
        slot.handle.store(if watched.is_ok() { handle.addr() } else { FREE }, Release);
    }
}

extern "C" fn forget(_: cl_mem, slot: *mut c_void) {
    // SAFETY: it is one of `SLOTS`.
    unsafe { &*slot.cast::<Slot>() }.handle.store(FREE, Release);
}
