//! The variables of a loaded module.

use core::marker::PhantomData;
use core::{ptr, slice};
use std::sync::Arc;

use cudarc::driver::{CudaStream, CudaViewMut};

use super::{Error, ErrorKind, Program, Symbols};
use crate::{Module, Variable};

/// A `__constant__` or `__device__` variable of type `T`, for [`Program::write`] and [`Program::read`].
#[derive(Debug)]
pub struct Symbol<T> {
    module: &'static Module,
    index: usize,
    is_read_only: bool,
    ty: PhantomData<fn(T) -> T>,
}

/// # Safety
///
/// `T` must be plain data: without padding, and valid with any bytes.
pub const unsafe fn plain_symbol<T>(module: &'static Module, index: usize) -> Symbol<T> {
    Symbol { module, index, is_read_only: false, ty: PhantomData }
}

/// For a `const` variable.
pub const fn read_only<T>(symbol: Symbol<T>) -> Symbol<T> {
    Symbol { is_read_only: true, ..symbol }
}

impl<T> Symbol<T> {
    /// What the registry knows of the variable.
    pub fn variable(&self) -> &'static Variable {
        self.module.variables()[self.index]
    }
}

impl Program {
    /// Copies a value to a variable, in the order of the stream.
    ///
    /// # Errors
    ///
    /// If the variable is `const`, and for the reasons of [`read`](Self::read).
    pub fn write<T: Copy>(&self, stream: &Arc<CudaStream>, symbol: &Symbol<T>, value: &T) -> Result<(), Error> {
        if symbol.is_read_only {
            let cause = "cannot be written: it is `const`, so the compiler folds its value into the kernels";
            return Err(self.fault(ErrorKind::Launch, symbol.variable().name(), cause));
        }
        // SAFETY: a `Symbol` is only generated for plain data, which has no uninitialised bytes.
        let bytes = unsafe { slice::from_raw_parts(ptr::from_ref(value).cast::<u8>(), size_of::<T>()) };
        stream.memcpy_htod(bytes, &mut self.locate(stream, symbol)?).map_err(|code| {
            self.fault(ErrorKind::Launch, symbol.variable().name(), "cannot be written").with_code(code)
        })
    }

    /// Waits for the stream, and gives a variable's value.
    ///
    /// # Errors
    ///
    /// If the code for this device lacks the variable or gives it another size, or if the driver refuses the copy.
    pub fn read<T: Copy>(&self, stream: &Arc<CudaStream>, symbol: &Symbol<T>) -> Result<T, Error> {
        let bytes =
            stream.clone_dtoh(&self.locate(stream, symbol)?).and_then(|bytes| stream.synchronize().map(|()| bytes));
        let bytes = bytes.map_err(|code| {
            self.fault(ErrorKind::Launch, symbol.variable().name(), "cannot be read").with_code(code)
        })?;
        // SAFETY: `locate` has checked the size, and any bytes are a valid value of plain data.
        Ok(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    }

    /// The memory of the variable with this name, as bytes. It reaches one whose type differs between the
    /// architectures, and so has no [`Symbol`].
    ///
    /// # Errors
    ///
    /// [`Load`](ErrorKind::Load) if the code for this device lacks the variable.
    pub fn variable<'a>(&'a self, stream: &'a Arc<CudaStream>, name: &str) -> Result<CudaViewMut<'a, u8>, Error> {
        let symbol = match &self.symbols {
            Symbols::Registry => self.module.details.compiled.symbols.iter().find(|it| it.0 == name).map(|it| it.1),
            Symbols::Lowered { variables, .. } => variables.iter().find(|it| it.0 == name).map(|it| &*it.1),
        };
        let missing = || self.fault(ErrorKind::Load, name, MISSING);
        // NVRTC lowers no `__managed__` name, and outside a namespace a variable's name is its symbol.
        let symbol = Some(symbol.unwrap_or(name)).filter(|symbol| !symbol.contains('\0')).ok_or_else(missing)?;
        let view = self.context.bind_to_thread().and_then(|()| self.loaded.get_global(symbol, stream));
        view.map_err(|code| missing().with_code(code))
    }

    fn locate<'a, T>(&'a self, stream: &'a Arc<CudaStream>, symbol: &Symbol<T>) -> Result<CudaViewMut<'a, u8>, Error> {
        let name = symbol.variable().name();
        if !ptr::eq(symbol.module, self.module) {
            return Err(self.fault(ErrorKind::Load, name, MISSING));
        }
        let view = self.variable(stream, name)?;
        if view.len() != size_of::<T>() {
            return Err(self.fault(ErrorKind::Mismatch, name, "has another size on the device than in Rust"));
        }
        Ok(view)
    }

    fn fault(&self, kind: ErrorKind, variable: &str, cause: &str) -> Error {
        Error::in_module(kind, self.module, format_args!("the variable `{variable}` {cause}"))
    }
}

const MISSING: &str = "is not in the loaded code";
