//! One NVRTC program. `cudarc`'s safe layer has neither headers in memory nor name expressions.

use core::ffi::{CStr, c_char};
use core::ptr;
use std::ffi::CString;
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};

#[allow(unused_imports)]
use crate::backend::cudarc_0_19::is_culib_present;
use crate::backend::cudarc_0_19::{Error, ErrorKind};

pub struct Session(nvrtcProgram);

/// The architectures that this NVRTC compiles for. It must be asked before anything else: `cudarc` panics without the
/// library.
pub fn architectures() -> Result<Vec<u32>, Error> {
    let is_present = {
        #[allow(unused_imports)]
        use cudarc::nvrtc::sys::*;
        // SAFETY: it loads the library, as any use of it would.
        unsafe { is_culib_present() }
    };
    if !is_present {
        let cause = "this machine has no NVRTC library; it comes with the CUDA toolkit, or with the PyPI package \
            nvidia-cuda-nvrtc, and must be on the library search path";
        return Err(Error::new(ErrorKind::Unavailable, cause));
    }
    let mut count = 0;
    // SAFETY: the list has room for as many as NVRTC has counted.
    unsafe {
        sys::nvrtcGetNumSupportedArchs(&mut count);
        let mut list = vec![0; count.unsigned_abs() as usize];
        sys::nvrtcGetSupportedArchs(list.as_mut_ptr());
        Ok(list.into_iter().map(i32::unsigned_abs).collect())
    }
}

impl Session {
    pub fn new(source: &str, name: &str, headers: &[(&CStr, &CStr)]) -> Option<Self> {
        let (source, name) = (CString::new(source).ok()?, CString::new(name).ok()?);
        let (names, texts): (Vec<_>, Vec<_>) =
            headers.iter().map(|(name, text)| (name.as_ptr(), text.as_ptr())).unzip();
        let (mut program, count) = (ptr::null_mut(), names.len() as i32);
        // SAFETY: every string ends in NUL and outlives the call, which copies it.
        let result = unsafe {
            sys::nvrtcCreateProgram(&mut program, source.as_ptr(), name.as_ptr(), count, texts.as_ptr(), names.as_ptr())
        };
        succeeded(result).then(|| Self(program))
    }

    /// Has the compiler emit what this C++ expression is the address of, and remember its symbol.
    pub fn ask_for(&self, address: &str) {
        if let Ok(address) = CString::new(address) {
            // SAFETY: the program is alive, and the string is copied.
            unsafe { sys::nvrtcAddNameExpression(self.0, address.as_ptr()) };
        }
    }

    /// The cubin or the PTX, or else the log.
    pub fn compile(&self, options: &[String], is_cubin: bool) -> Result<Vec<u8>, String> {
        let options = options.iter().map(|option| CString::new(&**option)).collect::<Result<Vec<_>, _>>();
        let options = options.map_err(|_| "an option has a NUL character")?;
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the program is alive, and the options outlive the call.
        let result = unsafe { sys::nvrtcCompileProgram(self.0, pointers.len() as i32, pointers.as_ptr()) };
        let code = match (succeeded(result), is_cubin) {
            (true, true) => self.fetch(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN),
            (true, false) => self.fetch(sys::nvrtcGetPTXSize, sys::nvrtcGetPTX),
            (false, _) => None,
        };
        code.ok_or_else(|| {
            let log = self.fetch(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog).unwrap_or_default();
            format!("{}\n{result:?}", String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']))
        })
    }

    pub fn lowered(&self, address: &str) -> Option<String> {
        let (address, mut symbol) = (CString::new(address).ok()?, ptr::null());
        // SAFETY: on success `symbol` points to a string that lives as long as the program.
        unsafe {
            succeeded(sys::nvrtcGetLoweredName(self.0, address.as_ptr(), &mut symbol))
                .then(|| CStr::from_ptr(symbol).to_string_lossy().into())
        }
    }

    fn fetch(
        &self,
        get_size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Option<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the two functions belong together, and the buffer has the size that the first gives.
        unsafe {
            succeeded(get_size(self.0, &mut size)).then_some(())?;
            let mut bytes = vec![0u8; size];
            (size > 0 && succeeded(get(self.0, bytes.as_mut_ptr().cast()))).then_some(bytes)
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: nothing else has the program.
        unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
    }
}

fn succeeded(result: nvrtcResult) -> bool {
    result == nvrtcResult::NVRTC_SUCCESS
}
