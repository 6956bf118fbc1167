//! The options for building a program.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use super::cache::{Cache, CacheQueue};
use super::compiler::Compiler;
use super::confirm::Confirmation;
use super::{AsContext, Error, Program, handles, text};
use crate::Module;
use crate::launch::baked::LateMacros;
use crate::launch::cache::{Settings, cache_methods};
use crate::launch::contract::changes;

/// Options for building a [`Program`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ProgramBuilder {
    module: &'static Module,
    source: Option<String>,
    /// Those beside the module's own.
    options: Vec<String>,
    /// Each name with its value.
    defines: Vec<(String, String)>,
    confirms: bool,
    isolates: bool,
    trusts_changes: bool,
    cache: Settings,
    background: Option<CacheQueue>,
}

impl ProgramBuilder {
    pub(super) fn new(module: &'static Module) -> Self {
        let (source, options, defines, cache, isolates, trusts_changes, background) = Default::default();
        Self { module, source, options, defines, confirms: true, isolates, trusts_changes, cache, background }
    }

    /// The module that it builds.
    pub fn module(&self) -> &'static Module {
        self.module
    }

    /// Defines a macro, in place of any define of the build script's. Unlike a `-D`, the value may have spaces and
    /// quotes, and the name parameters.
    pub fn define(mut self, name: impl Display, value: impl Display) -> Self {
        self.defines.push((name.to_string(), value.to_string()));
        self
    }

    /// Adds compiler options, such as `-DTILE=32` or `-cl-fast-relaxed-math`. A `-D` overrides the build script's.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Compiles this text in place of the embedded program, such as what `Builder::reload` has read from disk. The
    /// bindings are confirmed against it.
    pub fn source(self, program: impl Into<String>) -> Self {
        Self { source: Some(program.into()), ..self }
    }

    /// Turns the confirmation of the bindings off or on. It needs clang's built-in functions, which nearly every
    /// OpenCL compiler has. Without it, it is for the caller of a launch to know that the signatures and layouts hold.
    pub fn confirm(self, confirms: bool) -> Self {
        Self { confirms, ..self }
    }

    /// Lets a kernel that does not match its bindings block only itself: [`build`](Self::build) succeeds, and the `new`
    /// of that kernel's launcher gives the [`Mismatch`](super::ErrorKind::Mismatch). A constant that differs still fails the
    /// build, since any kernel may depend on it.
    pub fn isolate_mismatches(self, isolates: bool) -> Self {
        Self { isolates, ..self }
    }

    /// Lets `run` take the program although its source or its macros are others than the build script read, or its
    /// bindings are not confirmed.
    ///
    /// # Safety
    ///
    /// As this builder builds them, the kernels must keep their contracts, with the values that the constants had in
    /// the build script, and must have the signatures and layouts of the bindings.
    pub unsafe fn trust_changes(self) -> Self {
        Self { trusts_changes: true, ..self }
    }

    cache_methods!();

    /// Lets [`build`](Self::build) return before the cache is filled, which takes some drivers far longer than to
    /// compile. The queue's [`CacheFiller`](super::CacheFiller) then fills it, a program at a time. Once the queue is
    /// closed, `build` fills the cache itself.
    pub fn cache_in_background(self, queue: &CacheQueue) -> Self {
        Self { background: Some(queue.clone()), ..self }
    }

    /// Compiles the module for all devices of the context.
    ///
    /// # Errors
    ///
    /// [`Build`](super::ErrorKind::Build) with the compiler's log, or [`Mismatch`](super::ErrorKind::Mismatch) if a
    /// device's macros or a `-D` change a signature, a layout or a constant.
    pub fn build<Via>(&self, context: &impl AsContext<Via>) -> Result<Program, Error> {
        let context = handles::retain(context).map_err(|code| Error::build(self.module, &code).with_code(code))?;
        // The defines are in the program's text.
        let own = self.module.options().iter().copied().filter(|option| !option.starts_with("-D"));
        let options = Vec::from_iter(own.chain(self.options.iter().map(String::as_str)));
        let mut compiler = Compiler::new(context, self.module, options.join(" "))?;
        compiler.source.clone_from(&self.source);
        compiler.defines = definitions(&self.defines).map_err(|cause| Error::build(self.module, cause))?;
        compiler.cache = Cache::open(&self.cache, &compiler.devices, self.background.clone());
        let (built, confirmation) = if self.confirms {
            let (built, confirmation) = Confirmation::build(&mut compiler, self.isolates)?;
            (built, Some(confirmation))
        } else {
            (compiler.build(&compiler.program())?, None)
        };
        Ok(Program::new(built, compiler, confirmation, self.objection(), self.macros()))
    }

    fn macros(&self) -> LateMacros {
        let mut macros = LateMacros::of_options(self.options.iter().flat_map(|it| it.split_whitespace()));
        self.defines.iter().for_each(|(name, value)| macros.define(name, value));
        macros
    }

    fn objection(&self) -> Option<String> {
        let defines = self.defines.iter().map(|(name, value)| (&**name, &**value));
        match () {
            () if self.trusts_changes => None,
            () if !self.confirms => Some(changes::refusal("`confirm(false)`")),
            () => changes::objection(self.module, self.source.as_deref(), &self.options, defines),
        }
    }
}

/// Drivers do not agree on how a `-D` is quoted, so these go into the text. The last one of a name holds.
fn definitions(defines: &[(String, String)]) -> Result<String, String> {
    let line = |(name, value): &(String, String)| {
        let (word, parameters) = name.split_at(name.find('(').unwrap_or(name.len()));
        let inside = parameters.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let is_list =
            inside.map_or(parameters.is_empty(), |list| list.chars().all(|c| text::is_in_word(c) || " ,.".contains(c)));
        let cause =
            if !is_list || !word.chars().all(text::is_in_word) || !word.starts_with(|c: char| !c.is_ascii_digit()) {
                "its name is not that of a macro"
            } else if value.contains(['\n', '\r', '\0'])
                || value.contains("/*")
                || ["\\", "??/"].iter().any(|end| value.trim_end().ends_with(end))
            {
                "its value has a line break, a NUL or a `/*`, or ends in a backslash"
            } else {
                return Ok(format!("#undef {word}\n#define {name} {value}\n"));
            };
        Err(format!("cannot define {name:?} as {value:?}: {cause}"))
    };
    defines.iter().map(line).collect()
}
