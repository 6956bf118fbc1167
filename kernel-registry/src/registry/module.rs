//! One source file, read with one set of defines.

use core::fmt;

use super::contents::Contents;
use super::details::ModuleDetails;
use super::record::getters;
use super::text::Text;
use crate::pipeline::Pipeline;
use crate::{Architecture, Kernel, Language, Texture, Variable, gcn};

/// A source file and what it declares. A file with variants gives one module per variant.
pub struct Module {
    pub(crate) path: &'static str,
    /// The first of its numbers: those of its [`Text`], its hash, and the line of each kernel.
    pub(crate) numbers: u32,
    pub(crate) kernels: &'static [&'static Kernel],
    pub(crate) details: &'static ModuleDetails,
}

/// The place of the hash among a module's numbers.
const HASH: u32 = 3;

impl Module {
    getters! { self;
        /// The path below the kernel folder, with `/` between its parts.
        path: &'static str = self.path;
        /// The language that the file was read as.
        language: Language = self.details.language;
        /// The name of the variant, if the build script gave this file any.
        variant: Option<&'static str> = self.details.variant;
        /// The compiler options that this module was read with, one per element: `-DNAME=VALUE` for each define that
        /// is not for reading alone, and then the variant's other options.
        options: &'static [&'static str] = self.details.options;
        /// The file as written, in UTF-8 and with LF line ends.
        source: &'static str = self.text().source(self.contents());
        /// A hash of the source, of every file that it includes under any branch, and of the options.
        ///
        /// It suits a key for cached binaries. It is not cryptographic, and may differ between versions of the generator.
        content_hash: u64 = self.contents().number(self.numbers + HASH);
        /// The CUDA architectures that it is compiled for, in rising order, such as `[75, 90]`. Empty if it is only source.
        architectures: &'static [u32] = self.details.compiled.architectures;
        /// The CUDA architectures that it was read or compiled for, in rising order. `90` and `90a` are two.
        targets: &'static [Architecture] = self.details.targets;
        /// Its PTX for the oldest architecture, if it was compiled to PTX or came with it.
        ptx: Option<&'static str> = self.ptx_at(0);
        /// The words of a SPIR-V module, in this machine's byte order. Such a module has an empty source.
        spirv: Option<&'static [u32]> = self.details.words;
        /// Its fatbin, if it was compiled to one. The bytes have no particular alignment.
        fatbin: Option<&'static [u8]> = self.details.compiled.fatbin;
        /// The kernels in source order, with those that its headers define.
        kernels: &'static [&'static Kernel] = self.kernels;
        /// The variables at file or namespace scope that live on the device, without those that differ between the
        /// CUDA architectures.
        variables: &'static [&'static Variable] = self.details.variables;
        /// The pipelines, if the build script asked for them.
        pipelines: &'static [&'static Pipeline] = self.details.pipelines;
        /// The Asm4GCN blocks, with those of its headers.
        gcn_blocks: &'static [gcn::Block] = self.details.gcn_blocks;
        /// The CUDA texture references.
        textures: &'static [Texture] = self.details.textures;
    }

    /// The text to hand to a driver: the defines, and the source with its includes in place.
    ///
    /// It compiles from any folder with no `-I`, and `#line` directives keep the compiler's messages on your files.
    #[cfg(feature = "alloc")]
    pub fn program(&self) -> alloc::string::String {
        let mut program = alloc::string::String::new();
        // Writing to a `String` cannot fail.
        let _ = self.write_program(&mut program);
        program
    }

    /// Writes the text of `program()` without allocating.
    ///
    /// # Errors
    ///
    /// Only those of `out`.
    pub fn write_program(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        self.details.prelude.write(self.contents(), out)?;
        self.text().write(self.contents(), out)
    }

    /// Its PTX for the newest architecture that a device of this one, such as 86, can run.
    pub fn ptx_for(&self, architecture: u32) -> Option<&'static str> {
        self.ptx_at(self.code_for(architecture)?)
    }

    /// The last of its [`targets`](Self::targets) that a device of this architecture, such as 86, can run.
    pub fn target_for(&self, architecture: u32) -> Option<Architecture> {
        Some(self.targets()[self.code_for(architecture)?])
    }

    /// All variables in the code for one of its [`targets`](Self::targets).
    pub fn variables_for(&self, target: Architecture) -> &'static [&'static Variable] {
        let Some(index) = self.targets().iter().position(|&own| own == target) else { return &[] };
        self.details.target_variables.get(index).copied().unwrap_or(self.variables())
    }

    pub(crate) const fn contents(&self) -> &'static Contents {
        self.details.shared.contents
    }

    /// That of the kernel at this index.
    pub(crate) const fn line(&self, kernel: u32) -> u32 {
        self.contents().number(self.numbers + HASH + 1 + kernel) as u32
    }

    const fn text(&self) -> Text {
        Text { numbers: self.numbers, includes: self.details.includes }
    }

    const fn ptx_at(&self, target: usize) -> Option<&'static str> {
        let ptx = self.details.compiled.ptx;
        if target < ptx.len() { Some(self.contents().source(ptx[target])) } else { None }
    }

    fn code_for(&self, device: u32) -> Option<usize> {
        self.targets().iter().rposition(|target| target.runs_on(device))
    }

    /// The kernel of this name, an active one if there are several.
    pub fn kernel(&self, name: &str) -> Option<&'static Kernel> {
        self.kernels.iter().copied().filter(|kernel| kernel.name() == name).min_by_key(|kernel| !kernel.is_active())
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("path", &self.path)
            .field("variant", &self.variant())
            .field("kernels", &self.kernels)
            .finish_non_exhaustive()
    }
}
