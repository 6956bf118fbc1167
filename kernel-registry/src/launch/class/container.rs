//! The containers of a class: elements on the device, with their number on the host.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::slice;

use super::driver::Driver;

/// Kernels count elements in 32 bits, signed too.
const MOST_ELEMENTS: usize = i32::MAX as usize;

/// A container of any element type.
#[derive(Debug)]
pub struct Storage<D: Driver> {
    /// `None` while the capacity is 0.
    pub(super) memory: Option<D::Memory>,
    /// Never more than the capacity.
    pub(crate) len: usize,
    pub(crate) capacity: usize,
}

impl<D: Driver> Storage<D> {
    pub(super) fn is_reached_by(&self, queue: &D::Queue) -> bool {
        self.memory.as_ref().is_none_or(|memory| D::reaches(queue, memory))
    }
}

/// A container of plain data.
pub struct Container<D: Driver, T> {
    pub storage: Storage<D>,
    element: PhantomData<fn(T) -> T>,
}

impl<D: Driver, T> Container<D, T> {
    /// # Safety
    ///
    /// `T` must be plain data: without padding, and valid with any bytes.
    pub unsafe fn new() -> Self
    where
        T: Copy,
    {
        Self { storage: Storage { memory: None, len: 0, capacity: 0 }, element: PhantomData }
    }

    pub fn reserve(&mut self, queue: &D::Queue, capacity: usize) -> Result<(), D::Error> {
        self.grow(queue, capacity, self.storage.len)
    }

    pub fn resize(&mut self, queue: &D::Queue, len: usize) -> Result<(), D::Error> {
        let Storage { len: old, capacity, .. } = self.storage;
        self.reserve(queue, len)?;
        // New memory is zero already.
        let (start, end) = (old * size_of::<T>(), len * size_of::<T>());
        if let Some(memory) = self.storage.memory.as_mut().filter(|_| len <= capacity && start < end) {
            D::zero(queue, memory, start, end)?;
        }
        self.storage.len = len;
        Ok(())
    }

    pub fn assign(&mut self, queue: &D::Queue, elements: &[T]) -> Result<(), D::Error> {
        self.grow(queue, elements.len(), 0)?;
        // SAFETY: plain data has no uninitialised bytes.
        let bytes = unsafe { slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) };
        if let Some(memory) = self.storage.memory.as_mut().filter(|_| !bytes.is_empty()) {
            D::write(queue, memory, bytes)?;
        }
        self.storage.len = elements.len();
        Ok(())
    }

    pub fn read(&self, queue: &D::Queue) -> Result<Vec<T>, D::Error> {
        self.admit(queue)?;
        let (mut elements, len) = (Vec::<T>::new(), self.storage.len);
        let no_room = |_| D::memory_error(format_args!("the host has no room for {len} elements"));
        elements.try_reserve_exact(len).map_err(no_room)?;
        // SAFETY: there is room for them, and any bytes are a value of plain data.
        let bytes = unsafe {
            elements.as_mut_ptr().write_bytes(0, len);
            elements.set_len(len);
            slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), len * size_of::<T>())
        };
        if let Some(memory) = self.storage.memory.as_ref().filter(|_| !bytes.is_empty()) {
            D::read(queue, memory, bytes)?;
        }
        Ok(elements)
    }

    /// If it has to move, it takes the first `kept` elements along.
    fn grow(&mut self, queue: &D::Queue, capacity: usize, kept: usize) -> Result<(), D::Error> {
        self.admit(queue)?;
        if capacity <= self.storage.capacity {
            return Ok(());
        }
        let Some(bytes) = capacity.checked_mul(size_of::<T>()).filter(|_| capacity <= MOST_ELEMENTS) else {
            let cause = format_args!("a container cannot have {capacity} elements; the most is {MOST_ELEMENTS}");
            return Err(D::memory_error(cause));
        };
        let (mut memory, kept_bytes) = (D::allocate(queue, bytes.max(1))?, kept * size_of::<T>());
        if let Some(old) = self.storage.memory.as_ref().filter(|_| kept_bytes > 0) {
            D::copy(queue, old, &mut memory, kept_bytes)?;
        }
        self.storage = Storage { memory: Some(memory), len: kept, capacity };
        Ok(())
    }

    fn admit(&self, queue: &D::Queue) -> Result<(), D::Error> {
        if self.storage.is_reached_by(queue) {
            return Ok(());
        }
        Err(D::memory_error(format_args!("the container belongs to another context")))
    }
}

/// A back end's `Vector<T>`. It is given the generics and the parameter for a queue, and how to lend that to the driver.
macro_rules! vector {
    ($driver:ty, [$($generics:tt)*] $queue:ident: $ty:ty => $lent:expr) => {
        /// A `std::vector` member of a class, with its elements on the device. It starts empty.
        ///
        /// A kernel cannot add to its capacity, so [`reserve`](Self::reserve) room for what the class's methods append.
        /// Each call returns when the device is done.
        ///
        /// # Errors
        ///
        /// [`Memory`](ErrorKind::Memory) if there is no room or the capacity would reach 2³¹, if its elements are in
        /// another context, or if the driver refuses a copy.
        pub struct Vector<T>($crate::launch::class::container::Container<$driver, T>);

        impl<T> Vector<T> {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.0.storage.len
            }

            /// Whether it has no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The number of elements that it has room for.
            pub fn capacity(&self) -> usize {
                self.0.storage.capacity
            }

            /// Drops the elements, and keeps the capacity.
            pub fn clear(&mut self) {
                self.0.storage.len = 0;
            }

            /// Makes room for this many elements in all, as in C++, and keeps those that it has.
            pub fn reserve<$($generics)*>(&mut self, $queue: $ty, capacity: usize) -> Result<(), Error> {
                self.0.reserve($lent, capacity)
            }

            /// Sets the number of elements. New ones are zeros.
            pub fn resize<$($generics)*>(&mut self, $queue: $ty, len: usize) -> Result<(), Error> {
                self.0.resize($lent, len)
            }

            /// Replaces the elements with a copy of these.
            pub fn assign<$($generics)*>(&mut self, $queue: $ty, elements: &[T]) -> Result<(), Error> {
                self.0.assign($lent, elements)
            }

            /// A copy of the elements.
            pub fn read<$($generics)*>(&self, $queue: $ty) -> Result<alloc::vec::Vec<T>, Error> {
                self.0.read($lent)
            }
        }

        impl<T> core::fmt::Debug for Vector<T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct("Vector").field("len", &self.len()).field("capacity", &self.capacity()).finish()
            }
        }

        /// # Safety
        ///
        /// `T` must be plain data: without padding, and valid with any bytes.
        pub unsafe fn empty_vector<T: Copy>() -> Vector<T> {
            // SAFETY: the caller vouches for it.
            Vector(unsafe { $crate::launch::class::container::Container::new() })
        }

        /// What an object's methods take of it.
        pub fn storage<T>(vector: &mut Vector<T>) -> &mut $crate::launch::class::container::Storage<$driver> {
            &mut vector.0.storage
        }
    };
}
pub(crate) use vector;
