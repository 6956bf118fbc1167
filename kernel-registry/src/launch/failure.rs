//! The content and the text of each back end's `Error`.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;

use crate::{Arg, Kernel, Module};

/// `Kind` is the back end's `ErrorKind`, and `Code` is what its driver reports.
#[derive(Clone)]
pub struct Failure<Kind, Code> {
    pub kind: Kind,
    pub message: String,
    #[allow(dead_code, reason = "`wgpu` has none")]
    pub code: Option<Code>,
    pub kernel: Option<&'static Kernel>,
    pub arg: Option<&'static Arg>,
    pub log: Option<String>,
}

impl<Kind, Code> Failure<Kind, Code> {
    pub fn new(kind: Kind, message: impl Display) -> Box<Self> {
        Box::new(Self { kind, message: message.to_string(), code: None, kernel: None, arg: None, log: None })
    }

    pub fn in_module(kind: Kind, module: &Module, cause: impl Display) -> Box<Self> {
        Self::new(kind, format_args!("{}: {cause}", module.title()))
    }

    pub fn in_kernel(kind: Kind, kernel: &'static Kernel, arg: Option<&'static Arg>, cause: impl Display) -> Box<Self> {
        let argument = arg.map(|arg| format!(", argument `{}`", arg.name())).unwrap_or_default();
        let (name, file, line) = (kernel.name(), kernel.file(), kernel.line());
        let mut failure = Self::new(kind, format_args!("kernel `{name}` ({file}:{line}){argument}: {cause}"));
        (failure.kernel, failure.arg) = (Some(kernel), arg);
        failure
    }
}

impl Module {
    /// Its path and its variant, for messages.
    pub(crate) fn title(&self) -> String {
        self.variant().map_or(self.path().into(), |name| format!("{} (variant `{name}`)", self.path()))
    }
}

/// What every back end's `Error(Box<Failure<ErrorKind, $code>>)` offers.
macro_rules! error_methods {
    ($($code:ty)?) => {
        impl Error {
            /// The step that failed.
            pub fn kind(&self) -> ErrorKind {
                self.0.kind
            }

            $(
                /// The driver's error code, if the driver gave one.
                pub fn code(&self) -> Option<$code> {
                    self.0.code
                }
            )?

            /// The kernel at fault.
            pub fn kernel(&self) -> Option<&'static Kernel> {
                self.0.kernel
            }

            /// The argument at fault.
            pub fn arg(&self) -> Option<&'static Arg> {
                self.0.arg
            }

            /// What the compiler said.
            pub fn build_log(&self) -> Option<&str> {
                self.0.log.as_deref()
            }

            pub(super) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
                Self(Failure::new(kind, message))
            }

            #[allow(dead_code, reason = "Vulkan has no log")]
            pub(super) fn with_log(mut self, log: alloc::string::String) -> Self {
                self.0.log = Some(log).filter(|log| !log.is_empty());
                self
            }
        }

        impl fmt::Display for Error {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0.message)?;
                self.0.log.iter().try_for_each(|log| write!(f, "\n\n{log}"))
            }
        }

        impl fmt::Debug for Error {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl core::error::Error for Error {}
    };
}
pub(crate) use error_methods;
