//! The kinds of warning, their levels, and how many warnings become few.

use std::fmt::{self, Write};

use super::Diagnostic;
use crate::base::{Map, Set};

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A kind of warning, for [`Builder::allow`](crate::Builder::allow) and
        /// [`Builder::deny`](crate::Builder::deny). It displays and parses as the name that messages show.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Warning {
            $($(#[$doc])* $variant,)*
        }

        const NAMES: &[(Warning, &str)] = &[$((Warning::$variant, $name),)*];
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
    fn denies(&self, kind: Warning) -> Option<bool> {
        let (named, is_denied) = *self.0.iter().rfind(|(named, _)| [kind, Warning::All].contains(named))?;
        let is_exempt = named == Warning::All && is_denied && !kind.is_denied_by_all();
        (!is_exempt).then_some(is_denied)
    }
}

/// All warnings of one kind.
pub struct WarningGroup {
    pub kind: Warning,
    pub denied: bool,
    /// The first warning of each cause, and the number of further places that have it.
    pub causes: Vec<(Diagnostic, usize)>,
}

/// Groups warnings by kind and cause, and drops the allowed ones.
pub fn group(warnings: Vec<Diagnostic>, levels: &Levels) -> Vec<WarningGroup> {
    let mut kinds = Map::<usize, Vec<(Diagnostic, usize)>>::default();
    let (mut positions, mut seen) = (Map::default(), Set::default());
    for warning in warnings {
        let Some(kind) = warning.kind.filter(|&kind| levels.denies(kind) != Some(false)) else { continue };
        let causes = kinds.entry(kind as usize).or_default();
        let position = *positions.entry((kind, warning.message.clone())).or_insert(causes.len());
        // A header is read for every module that includes it.
        let is_new_place = seen.insert((kind, position, warning.span.as_ref().map(|span| span.place())));
        match causes.get_mut(position) {
            Some((_, more)) => *more += usize::from(is_new_place),
            None => causes.push((warning, 0)),
        }
    }
    kinds.sort_keys();
    let group = |kind, causes| WarningGroup { kind, denied: levels.denies(kind).is_some(), causes };
    kinds.into_iter().map(|(index, causes)| group(NAMES[index].0, causes)).collect()
}

impl WarningGroup {
    /// As Cargo shows a build script's warnings. Ours are one line, but nothing else would list the rest of a compiler's.
    pub fn lines(&self) -> Vec<String> {
        match self.kind {
            Warning::Nvcc | Warning::Glslc => {
                self.causes.iter().map(|cause| format!("[{}] {}", self.kind, describe(cause))).collect()
            }
            _ => vec![self.summary()],
        }
    }

    fn summary(&self) -> String {
        const SHOWN: usize = 4;
        let causes: Vec<_> = self.causes.iter().take(SHOWN).map(describe).collect();
        let mut line = format!("[{}] {}", self.kind, causes.join("; "));
        if self.causes.len() > SHOWN {
            let _ = write!(line, "; and {} more (`kernel-registry inspect` lists all)", self.causes.len() - SHOWN);
        }
        for note in &self.causes[0].0.notes {
            let _ = write!(line, "; {note}");
        }
        line
    }

    /// The first cause in full, with a note for each of the others.
    pub fn diagnostic(&self) -> Diagnostic {
        let (mut first, more) = self.causes[0].clone();
        let mut notes = Vec::new();
        if more > 0 {
            notes.push(format!("also in {}", other_places(more)));
        }
        notes.extend(self.causes[1..].iter().map(describe));
        let mut seen = Set::default();
        notes.extend(self.causes.iter().flat_map(|(cause, _)| &cause.notes).filter(|note| seen.insert(*note)).cloned());
        first.notes = notes;
        first
    }
}

fn describe((warning, more): &(Diagnostic, usize)) -> String {
    let places = warning.span.iter().chain(warning.related.iter().map(|(span, _)| span));
    let mut places: Vec<_> = places.map(ToString::to_string).collect();
    if *more > 0 {
        places.push(other_places(*more));
    }
    if places.is_empty() { warning.message.clone() } else { format!("{} ({})", warning.message, places.join(" and ")) }
}

fn other_places(count: usize) -> String {
    format!("{count} other place{}", if count == 1 { "" } else { "s" })
}
