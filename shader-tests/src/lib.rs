//! The registries of the test shaders, and a device for each back end that fails a test on any message of validation.

#![cfg(feature = "vulkan")]

pub mod ash;
pub mod wgpu;

/// The shaders of `glsl/`.
#[forbid(unsafe_code)]
pub mod on_ash {
    include!(concat!(env!("OUT_DIR"), "/on_ash.rs"));
}

/// The shaders of `wgsl/`.
#[forbid(unsafe_code)]
pub mod on_wgpu {
    include!(concat!(env!("OUT_DIR"), "/on_wgpu.rs"));
}

/// One of `glsl/`.
pub mod glsl_on_wgpu {
    include!(concat!(env!("OUT_DIR"), "/glsl_on_wgpu.rs"));
}

mod messages {
    use std::cell::RefCell;

    thread_local! {
        /// The layers report on the thread that made the call.
        static SAID: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    }

    pub fn add(message: String) {
        SAID.with_borrow_mut(|all| all.push(message));
    }

    /// Fails the test when it is dropped, if there has been one.
    pub struct Watch;

    impl Drop for Watch {
        fn drop(&mut self) {
            let all = SAID.take();
            assert!(all.is_empty() || std::thread::panicking(), "validation says:\n{}", all.join("\n"));
        }
    }
}
