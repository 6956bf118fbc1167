//! A module, loaded into a context, and its variables.

use core::marker::PhantomData;
use core::{ptr, slice};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream, CudaViewMut};
use cudarc::nvrtc::Ptx;

use super::{Error, ErrorKind, Image, Nvrtc, Result};
use crate::{Kernel, Module, Variable};

/// A loaded module, from which any number of launchers can be made, on any thread.
#[derive(Debug)]
pub struct Program {
    loaded: Arc<CudaModule>,
    context: Arc<CudaContext>,
    module: &'static Module,
    symbols: Symbols,
}

#[derive(Debug)]
enum Symbols {
    /// Those in the registry, for code that was compiled for this architecture.
    Registry(u32),
    /// NVRTC's, by the index of a kernel and of a variable.
    Lowered { kernels: Vec<Option<String>>, variables: Vec<Option<String>> },
}

/// A `__constant__` or `__device__` variable of type `T`, for [`Program::write`] and [`Program::read`].
#[derive(Debug)]
pub struct Symbol<T> {
    module: &'static Module,
    index: usize,
    symbol: Option<&'static str>,
    ty: PhantomData<fn(T) -> T>,
}

/// # Safety
///
/// `T` must be plain data: without padding, and valid with any bytes.
pub const unsafe fn symbol<T>(module: &'static Module, index: usize, symbol: Option<&'static str>) -> Symbol<T> {
    Symbol { module, index, symbol, ty: PhantomData }
}

impl<T> Symbol<T> {
    /// What the registry knows of the variable.
    pub fn variable(&self) -> &'static Variable {
        self.module.variables()[self.index]
    }
}

impl Program {
    /// Loads the fatbin or the PTX that the module has for this device. A module that is only source is compiled by
    /// NVRTC, with [`Nvrtc`]'s defaults.
    ///
    /// # Errors
    ///
    /// [`Load`](ErrorKind::Load) if the module was compiled for newer devices only, and those of [`Nvrtc::compile`].
    pub fn load(context: &Arc<CudaContext>, module: &'static Module) -> Result<Self, Error> {
        if module.fatbin().is_none() && module.ptx().is_none() {
            return Nvrtc::new(module).load(context);
        }
        let device = architecture(context, module)?;
        let compiled = module.architectures();
        let Some(architecture) = module.code_for(device).map(|index| compiled[index]) else {
            let cause = std::format!("it is compiled for the architectures {compiled:?}, and the device has {device}");
            return Err(Error::in_module(ErrorKind::Load, module, cause));
        };
        let code = match module.fatbin() {
            Some(fatbin) => fatbin.into(),
            None => [module.ptx_for(device).unwrap_or_default().as_bytes(), b"\0"].concat(),
        };
        Self::from_code(context, module, code, Symbols::Registry(architecture))
    }

    /// Loads what NVRTC has compiled.
    ///
    /// # Errors
    ///
    /// [`Load`](ErrorKind::Load) if the driver refuses it, as it does an image for another architecture.
    pub fn from_image(context: &Arc<CudaContext>, image: &Image) -> Result<Self, Error> {
        let symbols = Symbols::Lowered { kernels: image.kernels.clone(), variables: image.variables.clone() };
        Self::from_code(context, image.module, image.bytes().into(), symbols)
    }

    fn from_code(context: &Arc<CudaContext>, module: &'static Module, code: Vec<u8>, symbols: Symbols) -> Result<Self> {
        let refused = |code| Error::in_module(ErrorKind::Load, module, "the driver cannot load it").with_code(code);
        let loaded = context.load_module(Ptx::from_binary(code)).map_err(refused)?;
        Ok(Self { loaded, context: context.clone(), module, symbols })
    }

    /// The module that it was loaded from.
    pub fn module(&self) -> &'static Module {
        self.module
    }

    /// The context that it is loaded into.
    pub fn context(&self) -> &Arc<CudaContext> {
        &self.context
    }

    /// The driver's function for one of the module's kernels, to launch without types.
    ///
    /// # Errors
    ///
    /// [`Load`](ErrorKind::Load), naming the kernel, if the code for this device does not have it.
    pub fn function(&self, kernel: &'static Kernel) -> Result<CudaFunction, Error> {
        let fault = |cause: core::fmt::Arguments<'_>| Error::in_kernel(ErrorKind::Load, kernel, cause);
        let Some(index) = self.module.kernels().iter().position(|&own| ptr::eq(own, kernel)) else {
            return Err(fault(format_args!("the program was loaded from another module, {}", self.module.title())));
        };
        let symbol = match &self.symbols {
            Symbols::Registry(loaded) => {
                let (own, what) = (kernel.architectures(), "it is compiled for the architectures");
                let missing = || fault(format_args!("{what} {own:?}, and this device runs the code for {loaded}"));
                kernel.symbol().filter(|_| own.contains(loaded)).ok_or_else(missing)?
            }
            Symbols::Lowered { kernels, .. } => kernels[index]
                .as_deref()
                .ok_or_else(|| fault(format_args!("NVRTC was not asked for it; list it in `Nvrtc::kernels`")))?,
        };
        self.loaded
            .load_function(symbol)
            .map_err(|code| fault(format_args!("the driver does not find `{symbol}`")).with_code(code))
    }

    /// Copies a value to a variable, in the order of the stream.
    ///
    /// # Errors
    ///
    /// If the code for this device lacks the variable or gives it another size, or if the driver refuses the copy.
    pub fn write<T: Copy>(&self, stream: &Arc<CudaStream>, symbol: &Symbol<T>, value: &T) -> Result<(), Error> {
        // SAFETY: a `Symbol` is only generated for plain data, which has no uninitialised bytes.
        let bytes = unsafe { slice::from_raw_parts(ptr::from_ref(value).cast::<u8>(), size_of::<T>()) };
        stream
            .memcpy_htod(bytes, &mut self.locate(stream, symbol)?)
            .map_err(|code| self.fault(ErrorKind::Launch, symbol, "cannot be written").with_code(code))
    }

    /// Waits for the stream, and gives a variable's value.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write).
    pub fn read<T: Copy>(&self, stream: &Arc<CudaStream>, symbol: &Symbol<T>) -> Result<T, Error> {
        let bytes =
            stream.clone_dtoh(&self.locate(stream, symbol)?).and_then(|bytes| stream.synchronize().map(|()| bytes));
        let bytes = bytes.map_err(|code| self.fault(ErrorKind::Launch, symbol, "cannot be read").with_code(code))?;
        // SAFETY: `locate` has checked the size, and any bytes are a valid value of plain data.
        Ok(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    }

    fn locate<'a, T>(&'a self, stream: &'a Arc<CudaStream>, symbol: &Symbol<T>) -> Result<CudaViewMut<'a, u8>, Error> {
        let name = match &self.symbols {
            _ if !ptr::eq(symbol.module, self.module) => None,
            Symbols::Registry(_) => symbol.symbol,
            // NVRTC lowers no `__managed__` name, and outside a namespace a variable's name is its symbol.
            Symbols::Lowered { variables, .. } => variables[symbol.index].as_deref().or(Some(symbol.variable().name())),
        };
        let missing = || self.fault(ErrorKind::Load, symbol, "is not in the loaded code");
        let name = name.ok_or_else(missing)?;
        let view = self.context.bind_to_thread().and_then(|()| self.loaded.get_global(name, stream));
        let view = view.map_err(|code| missing().with_code(code))?;
        if view.len() != size_of::<T>() {
            return Err(self.fault(ErrorKind::Mismatch, symbol, "has another size on the device than in Rust"));
        }
        Ok(view)
    }

    fn fault<T>(&self, kind: ErrorKind, symbol: &Symbol<T>, cause: &str) -> Error {
        Error::in_module(kind, self.module, format_args!("the variable `{}` {cause}", symbol.variable().name()))
    }
}

/// The device's compute capability as one number, such as 86.
pub(super) fn architecture(context: &CudaContext, module: &Module) -> Result<u32, Error> {
    let unknown =
        |code| Error::in_module(ErrorKind::Load, module, "the device does not tell its architecture").with_code(code);
    let (major, minor) = context.compute_capability().map_err(unknown)?;
    Ok((major * 10 + minor).unsigned_abs())
}
