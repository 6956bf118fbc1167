//! The programs of a whole registry, each made when it is first wanted.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZero;
use core::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use crate::{Module, Registry};

pub(crate) struct Programs<P> {
    registry: &'static Registry,
    /// By the index of a module. Its lock is held while it is built, so that it is built once.
    slots: Vec<(OnceLock<P>, Mutex<()>)>,
}

impl<P: Send + Sync> Programs<P> {
    pub fn new(registry: &'static Registry) -> Self {
        Self { registry, slots: registry.modules().iter().map(|_| Default::default()).collect() }
    }

    pub fn index_of(&self, module: &Module) -> Result<usize, String> {
        let modules = self.registry.modules();
        let start = modules.partition_point(|other| other.numbers < module.numbers);
        let found = modules.get(start).filter(|&&other| ptr::eq(other, module));
        found.map(|_| start).ok_or_else(|| format!("{} is a module of another registry", module.title()))
    }

    /// A failure is not kept, since the driver may only have been short of memory.
    pub fn get<E>(&self, index: usize, build: impl FnOnce() -> Result<P, E>) -> Result<&P, E> {
        let (program, lock) = &self.slots[index];
        if let Some(program) = program.get() {
            return Ok(program);
        }
        let _alone = lock.lock().unwrap_or_else(PoisonError::into_inner);
        match program.get() {
            Some(program) => Ok(program),
            None => build().map(|built| program.get_or_init(|| built)),
        }
    }

    #[cfg(feature = "ash-0_38")]
    pub fn built(&self) -> impl Iterator<Item = &P> {
        self.slots.iter().filter_map(|(program, _)| program.get())
    }

    /// Calls `build` for each module on all cores. The error is that of the first module that fails.
    pub fn for_each<E: Send>(&self, build: impl Fn(&'static Module) -> Result<(), E> + Sync) -> Result<(), E> {
        let (modules, next) = (self.registry.modules(), AtomicUsize::new(0));
        let errors = Mutex::new(Vec::new());
        let work = || {
            let indices = core::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for (index, &module) in indices.map_while(|index| Some((index, modules.get(index)?))) {
                let error = build(module).err().map(|error| (index, error));
                errors.lock().unwrap_or_else(PoisonError::into_inner).extend(error);
            }
        };
        thread::scope(|scope| {
            for _ in 1..thread::available_parallelism().map_or(1, NonZero::get).min(modules.len()) {
                // A driver's compiler recurses as deeply as it may on a main thread. If none starts, this one does all.
                let _ = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
            }
            work();
        });
        let errors = errors.into_inner().unwrap_or_else(PoisonError::into_inner);
        errors.into_iter().min_by_key(|(index, _)| *index).map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// What every back end's `Kernels` offers beside `new`, `with` and `launch`. It needs the field `programs`, and the
/// methods `build` and `is_own`.
macro_rules! kernels_methods {
    () => {
        /// A launcher that knows its module.
        pub trait FromProgram: Sized {
            /// That of its kernel.
            fn module() -> &'static Module;

            /// As its own `new`.
            fn from_program(program: &Program) -> Result<Self, Error>;
        }

        /// A family's launcher, whose kernel is looked up at run time.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` is not the launcher of one family",
            note = "`get` makes the launcher of a kernel"
        )]
        pub trait FromKernels: Sized {
            /// As its own `find`, with the program of the kernel that is found.
            fn from_kernels(kernels: &Kernels) -> Result<Self, Error>;
        }

        impl Kernels {
            /// The program of a module, which is made now if it has not been.
            ///
            /// # Errors
            ///
            /// Those of making it, and [`Load`](ErrorKind::Load) if the module is of another registry.
            pub fn program(&self, module: &'static Module) -> Result<&Program, Error> {
                let index = self.programs.index_of(module).map_err(|cause| Error::new(ErrorKind::Load, cause))?;
                self.programs.get(index, || self.build(module))
            }

            /// A new launcher, of a kernel or of a family: `kernels.get::<Saxpy>()`.
            ///
            /// # Errors
            ///
            /// Those of [`program`](Self::program), and of the launcher's `new`.
            pub fn get<L: FromProgram>(&self) -> Result<L, Error> {
                L::from_program(self.program(L::module())?)
            }

            /// A family's launcher in generic code, which cannot show that there is a kernel: `kernels.find::<Add<T>>()`.
            ///
            /// # Errors
            ///
            /// Those of [`get`](Self::get), and [`Load`](ErrorKind::Load), naming the family and the types, if there is none.
            pub fn find<L: FromKernels>(&self) -> Result<L, Error> {
                L::from_kernels(self)
            }

            /// Makes the program of each module that has kernels for this back end now, on all cores.
            ///
            /// # Errors
            ///
            /// That of the first module that fails. The others are made all the same.
            pub fn build_all(&self) -> Result<(), Error> {
                self.programs.for_each(|module| match Self::is_own(module) && !module.kernels().is_empty() {
                    true => self.program(module).map(drop),
                    false => Ok(()),
                })
            }
        }

        impl core::fmt::Debug for Kernels {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct("Kernels").field("context", &self.context).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use kernels_methods;
