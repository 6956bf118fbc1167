//! The kinds of warning, and their levels.

use std::fmt;

use super::Diagnostic;

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A kind of warning, for [`Builder::allow`](crate::Builder::allow) and
        /// [`Builder::deny`](crate::Builder::deny). It displays and parses as the name that messages show.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Warning {
            $($(#[$doc])* $variant,)*
        }

        pub(super) const NAMES: &[(Warning, &str)] = &[$((Warning::$variant, $name),)*];
    };
}

kinds! {
    /// Every kind at once.
    All = "all",
    /// A file holds bytes that are not UTF-8. They were replaced by U+FFFD.
    Encoding = "encoding",
    /// A symbolic link leads back to a folder above it, or to nothing.
    BadLink = "bad-link",
    /// A header of your own was not found.
    MissingHeader = "missing-header",
    /// An `#error` was reached.
    ErrorDirective = "error-directive",
    /// An `#if` cannot be evaluated, so its branch was not taken.
    UnknownCondition = "unknown-condition",
    /// A directive or a macro call that a compiler would refuse was stepped over.
    Preprocessor = "preprocessor",
    /// A brace is missing or surplus.
    UnbalancedBraces = "unbalanced-braces",
    /// A declaration has the kernel keyword, but its name cannot be made out.
    UnreadKernel = "unread-kernel",
    /// The parameter list of an active kernel holds an unknown macro.
    IncompleteArgs = "incomplete-args",
    /// An argument of an active kernel has a type whose size is unknown.
    UnknownType = "unknown-type",
    /// Several kernels have one name.
    DuplicateName = "duplicate-name",
    /// A parameter of an Asm4GCN block has a name, which its assembler ignores.
    GcnParamName = "gcn-param-name",
    /// No kernel was found at all.
    NoKernels = "no-kernels",
    /// A type or a value depends on a macro that the real compiler, or a header that was not read, may define.
    /// To deny [`All`](Self::All) leaves this one a warning, since it reports no fault.
    DoubtfulMacro = "doubtful-macro",
    /// A constant, a variable or a launch bound differs between the CUDA architectures.
    ArchitectureDependent = "architecture-dependent",
    /// A `.ptx` file was made from another text than the `.cu` file beside it has now.
    StalePtx = "stale-ptx",
    /// nvcc, or a tool that it runs, has warned.
    /// To deny [`All`](Self::All) leaves this one a warning, since each toolkit and host compiler has its own.
    Nvcc = "nvcc",
    /// glslc has warned, or is missing in a build for docs.
    /// To deny [`All`](Self::All) leaves this one a warning, since each version has its own.
    Glslc = "glslc",
    /// A function calls loop kernels, and cannot become a chain of them.
    /// To deny [`All`](Self::All) leaves this one a warning, since a kernel may still call the function.
    NoChain = "no-chain",
    /// One of the loops of a loop kernel cannot be parallel, so it runs in one thread.
    SerialLoop = "serial-loop",
    /// The constructor of a class cannot be translated, so it is not run.
    Constructor = "constructor",
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES[*self as usize].1)
    }
}

impl Warning {
    pub(crate) fn named(name: &str) -> Result<Self, Diagnostic> {
        NAMES.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind).ok_or_else(|| {
            let names: Vec<_> = NAMES.iter().map(|(_, name)| *name).collect();
            Diagnostic::error(format!("no warning is called `{name}`; there are {}", names.join(", ")))
        })
    }

    fn is_denied_by_all(self) -> bool {
        !matches!(self, Self::DoubtfulMacro | Self::Nvcc | Self::Glslc | Self::NoChain)
    }
}

/// The `allow` and `deny` calls in order. The last one that covers a kind decides.
#[derive(Clone, Debug, Default)]
pub struct Levels(Vec<(Warning, bool)>);

impl Levels {
    pub fn allow(&mut self, kind: Warning) {
        self.0.push((kind, false));
    }

    pub fn deny(&mut self, kind: Warning) {
        self.0.push((kind, true));
    }

    /// `None` if it stays a warning.
    pub(super) fn denies(&self, kind: Warning) -> Option<bool> {
        let covers =
            |named, is_denied: bool| named == kind || named == Warning::All && (!is_denied || kind.is_denied_by_all());
        self.0.iter().rfind(|&&(named, is_denied)| covers(named, is_denied)).map(|&(_, is_denied)| is_denied)
    }
}
