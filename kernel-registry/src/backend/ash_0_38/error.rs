//! What can go wrong between a module and a dispatch.

use alloc::boxed::Box;
use alloc::format;
use core::fmt;

use ash::vk;

use crate::launch::failure::{Failure, error_methods};
use crate::launch::shader::error::shader_errors;
use crate::{Arg, Kernel, Module};

/// A failure to make a pipeline or to launch. Its text names the kernel and the argument.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `main` show it as it is.
pub struct Error(Box<Failure<ErrorKind, vk::Result>>);

shader_errors!();
error_methods!(vk::Result);

impl Error {
    pub(super) fn with_code(mut self, code: vk::Result) -> Self {
        self.0.message += &format!(": {code:?}");
        self.0.code = Some(code);
        self
    }
}
