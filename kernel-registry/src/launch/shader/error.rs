//! The errors of the back ends for shaders.

/// The `ErrorKind` and the constructors of an `Error(Box<Failure<ErrorKind, _>>)`.
macro_rules! shader_errors {
    () => {
        /// The step at which an [`Error`] arose.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            /// The device does not take the module.
            Build,
            /// The kernel cannot be had on this device, or from this program.
            Load,
            /// The kernel has other resources than the launcher.
            Mismatch,
            /// An argument does not suit the kernel or the device.
            Argument,
            /// The range does not suit the device.
            Launch,
            /// Memory cannot be had or read.
            Memory,
        }

        impl Error {
            /// The argument at fault.
            pub fn arg(&self) -> Option<&'static Arg> {
                self.0.arg
            }

            pub(super) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
                Self(Failure::new(kind, message))
            }

            pub(super) fn in_module(kind: ErrorKind, module: &Module, cause: impl fmt::Display) -> Self {
                Self(Failure::in_module(kind, module, cause))
            }

            pub(super) fn in_kernel(
                kind: ErrorKind,
                kernel: &'static Kernel,
                arg: Option<&'static Arg>,
                cause: impl fmt::Display,
            ) -> Self {
                Self(Failure::in_kernel(kind, kernel, arg, cause))
            }
        }
    };
}
pub(crate) use shader_errors;
