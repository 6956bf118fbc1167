//! The content and the text of each back end's `Error`.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};

use crate::{Arg, Kernel, Module};

/// `Kind` is the back end's `ErrorKind`, and `Code` is what its driver reports.
pub struct Failure<Kind, Code> {
    pub kind: Kind,
    pub message: String,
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

impl<Kind, Code> Display for Failure<Kind, Code> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.log.iter().try_for_each(|log| write!(f, "\n\n{log}"))
    }
}

impl Module {
    /// Its path and its variant, for messages.
    pub(crate) fn title(&self) -> String {
        self.variant().map_or(self.path().into(), |name| format!("{} (variant `{name}`)", self.path()))
    }
}
