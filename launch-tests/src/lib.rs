//! The bindings for `kernels/`, and the little that the tests need of a device.

#![warn(clippy::pedantic, missing_debug_implementations)]
#![allow(unsafe_code, clippy::missing_panics_doc, clippy::must_use_candidate)]

use kernel_registry::Module;
use kernel_registry::opencl::opencl3::command_queue::CommandQueue;
use kernel_registry::opencl::opencl3::context::Context;
use kernel_registry::opencl::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem};
use kernel_registry::opencl::opencl3::platform::Platform;
use kernel_registry::opencl::opencl3::program::Program as ClProgram;
use kernel_registry::opencl::{Program, default_device};

/// The generated code.
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// A second registry, with the vector types that crates can share.
pub mod shared {
    include!(concat!(env!("OUT_DIR"), "/shared.rs"));
}

/// The kernels of `contracts/`, with a safe `run`.
#[forbid(unsafe_code)]
pub mod trusted {
    include!(concat!(env!("OUT_DIR"), "/trusted.rs"));
}

/// The same with an `unsafe` one.
#[forbid(unsafe_code)]
pub mod checked {
    include!(concat!(env!("OUT_DIR"), "/checked.rs"));
}

/// The chains and the class of `runners/`.
#[forbid(unsafe_code)]
pub mod runners {
    include!(concat!(env!("OUT_DIR"), "/runners.rs"));
}

/// A device to launch on.
#[derive(Debug)]
pub struct Gpu {
    /// Its context.
    pub context: Context,
    /// An in-order queue.
    pub queue: CommandQueue,
}

impl Gpu {
    /// Opens the default device, which under `scripts/on-driver` must be that driver's.
    pub fn open() -> Self {
        let device = default_device().unwrap();
        if let Ok(expected) = std::env::var("EXPECTED_OPENCL_PLATFORM") {
            assert_eq!(Platform::new(device.platform().unwrap()).name().unwrap(), expected);
        }
        let context = Context::from_device(&device).unwrap();
        Self { queue: CommandQueue::create_default(&context, 0).unwrap(), context }
    }

    /// Builds a module, with confirmation.
    pub fn build(&self, module: &'static Module) -> Program {
        Program::build(&self.context, module).unwrap()
    }

    /// Whether the driver's compiler defines a macro with these options, asked with no code of ours.
    pub fn defines(&self, name: &str, options: &str) -> bool {
        let source = format!("#ifdef {name}\nkernel void yes(void) {{}}\n#else\nkernel void no(void) {{}}\n#endif\n");
        ClProgram::create_and_build_from_source(&self.context, &source, options).unwrap().kernel_names() == "yes"
    }

    /// A buffer with this content.
    pub fn upload<T: bytemuck::Pod>(&self, data: &[T]) -> Buffer<T> {
        // SAFETY: the driver copies `data` before it returns.
        unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, data.len(), data.as_ptr().cast_mut().cast()) }
            .unwrap()
    }

    /// The content of a buffer, once the queue is done.
    pub fn download<T: bytemuck::Pod>(&self, buffer: &Buffer<T>) -> Vec<T> {
        let mut data = vec![T::zeroed(); buffer.size().unwrap() / size_of::<T>()];
        // SAFETY: the read blocks, and `data` has the buffer's size.
        unsafe { self.queue.enqueue_read_buffer(buffer, 1, 0, &mut data, &[]) }.unwrap();
        data
    }
}
