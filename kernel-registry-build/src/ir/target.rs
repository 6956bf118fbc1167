//! What a module is read for: its language, the host's C++ ABI, and a GPU architecture. Only CUDA depends on the last two.

use std::fmt;

use kernel_registry::Language;

use crate::base::diagnostic::Diagnostic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub language: Language,
    pub pointer_size: u64,
    pub long_size: u64,
    pub char_is_signed: bool,
    pub windows: bool,
    /// `x86_64`, `aarch64`, or neither.
    pub arch: Option<&'static str>,
}

impl Target {
    /// For a Rust target triple. Without one, for the machine that runs the generator.
    pub fn new(language: Language, triple: Option<&str>) -> Self {
        if language == Language::OpenCl {
            return Self { language, pointer_size: 8, long_size: 8, char_is_signed: true, windows: false, arch: None };
        }
        let this_machine = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        let triple = triple.unwrap_or(&this_machine);
        let arch = triple.split('-').next().unwrap_or_default();
        let windows = triple.contains("windows");
        let pointer_size = if arch.contains("64") || arch == "s390x" { 8 } else { 4 };
        let unsigned_char = ["aarch64", "arm", "powerpc", "riscv", "s390x"].iter().any(|name| arch.starts_with(name));
        Self {
            language,
            pointer_size,
            long_size: if windows { 4 } else { pointer_size },
            char_is_signed: !unsigned_char || windows || triple.contains("apple") || triple.contains("macos"),
            windows,
            arch: ["x86_64", "aarch64"].into_iter().find(|name| *name == arch),
        }
    }

    #[inline(always)]
    pub fn is_cuda(&self) -> bool {
        matches!(self.language, Language::Cuda)
    }
}

/// A lone word, such as `windows` or `sm_80`, would pass for a 32-bit target and give wrong sizes.
pub fn check_triple(triple: Option<&str>) -> Result<(), Diagnostic> {
    match triple {
        Some(word) if !word.contains('-') => Err(Diagnostic::error(format!("{word:?} is no Rust target triple"))
            .help("give the host's, such as `x86_64-unknown-linux-gnu`, to `.target(…)`, or `--target` for the CLI")),
        _ => Ok(()),
    }
}

/// A compute capability. It displays as nvcc spells it after `sm_`: `80`, or `90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture {
    pub number: u32,
    pub suffix: Option<char>,
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.suffix.iter().try_for_each(|suffix| write!(f, "{suffix}"))
    }
}
