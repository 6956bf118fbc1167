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
            /// `run` refused the call, and recorded nothing.
            Contract,
            /// The machine has no device that can run the kernels.
            Unavailable,
        }

        impl Error {
            #[cold]
            pub(super) fn of_breach(kernel: &'static Kernel, breach: $crate::launch::contract::Breach) -> Self {
                Self::in_kernel(ErrorKind::Contract, kernel, breach.arg(kernel), breach.cause)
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
