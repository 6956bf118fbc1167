//! The objects of [`ocl`], where OpenCL's launchers take those of `opencl3`. Both wrap the same handles of one driver.

mod memory;
mod queue;
mod types;

use alloc::string::ToString;

use crate::opencl::Error;

impl From<Error> for ocl::Error {
    fn from(error: Error) -> Self {
        error.to_string().into()
    }
}
