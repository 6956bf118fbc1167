//! Buffers, images and samplers.

use ocl::OclPrm;
use opencl3::memory::{Image, Sampler};

use crate::opencl::share::{self, retained_image};
use crate::opencl::{Elements, Memory, Share, Value};

impl<T: OclPrm> Memory for ocl::Buffer<T> {
    fn as_argument(&self) -> Value<'_> {
        Value::handle(self.as_core().as_ptr())
    }
}

impl<T: OclPrm> Elements<T> for ocl::Buffer<T> {}

impl<T: OclPrm> share::Sealed for ocl::Image<T> {}
impl share::Sealed for ocl::Sampler {}

impl<T: OclPrm> Share for ocl::Image<T> {
    type Handle = Image;

    fn share(&self) -> Image {
        // SAFETY: `self` keeps it alive.
        unsafe { retained_image(self.as_core().as_ptr()) }
    }
}

impl Share for ocl::Sampler {
    type Handle = Sampler;

    fn share(&self) -> Sampler {
        // SAFETY: `self` keeps it alive, and the `Sampler` gives this reference up when it is dropped.
        unsafe {
            ocl::core::retain_sampler(self).expect("a driver retains an object that is alive");
            Sampler::new(self.as_ptr())
        }
    }
}
