//! A second handle to an image or a sampler.

use opencl3::memory::{ClMem, Image, retain_mem_object};
use opencl3::types::cl_mem;

/// An image or a sampler that [`share`] takes.
pub trait Share: Sized + Sealed {
    /// The type that a launcher's field has.
    type Handle;

    #[doc(hidden)]
    fn share(&self) -> Self::Handle;
}

/// Another handle to the same image or sampler, of the type that launchers take. Nothing is copied.
///
/// It passes one image as input and output, `source: &image, target: &mut share(&image)`, and one that is behind an
/// `Arc` as an output. It also passes the images and samplers of `ocl`.
pub fn share<T: Share>(object: &T) -> T::Handle {
    object.share()
}

pub trait Sealed {}

impl Sealed for Image {}

impl Share for Image {
    type Handle = Image;

    fn share(&self) -> Image {
        // SAFETY: `self` keeps it alive.
        unsafe { retained_image(self.get()) }
    }
}

/// # Safety
///
/// It must be an image, and alive.
pub(crate) unsafe fn retained_image(image: cl_mem) -> Image {
    // SAFETY: the caller vouches for it, and the `Image` gives this reference up when it is dropped.
    unsafe { retain_mem_object(image) }.expect("a driver retains an object that is alive");
    Image::new(image)
}
