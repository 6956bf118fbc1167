//! The generated tables, which need neither `std` nor an allocator, and lookup in them by name or path.

mod architecture;
mod arg;
pub(crate) mod chain;
pub(crate) mod contents;
pub(crate) mod contract;
pub mod data;
pub(crate) mod details;
pub mod gcn;
mod kernel;
mod module;
pub mod pipeline;
mod record;
pub mod spirv;
mod sync;
pub(crate) mod text;
mod types;
mod variable;
mod vocabulary;

pub use architecture::Architecture;
pub use arg::Arg;
pub use kernel::{Kernel, LaunchBounds};
pub use module::Module;
pub use types::{Field, Type};
pub use variable::{Texture, Variable};
pub use vocabulary::{Access, AddressSpace, ArgKind, Language, ReadMode, Scalar, TypeKind};

/// Every module, kernel and header that one build script call found.
pub struct Registry {
    /// Sorted by path.
    pub(crate) modules: &'static [&'static Module],
    /// Indices of a module and of a kernel in it, sorted by name and then by preference. They are little-endian
    /// bytes, since one literal compiles far faster than a list.
    pub(crate) by_name: &'static [[[u8; 4]; 2]],
    /// For each module, how many kernels those before it have, in the same form.
    #[allow(dead_code, reason = "only launchers read it")]
    pub(crate) starts: &'static [[u8; 4]],
    /// Sorted by path, each with the index of its source.
    pub(crate) headers: &'static [(&'static str, u32)],
    pub(crate) contents: &'static contents::Contents,
}

impl Registry {
    /// The kernel of this name. CUDA names are qualified: `outer::inner::k`.
    ///
    /// Among several, a definition comes before a lone prototype, an active kernel before an inactive one and an
    /// externally linked one before a `static` one. Path order decides the rest.
    pub fn kernel(&self, name: &str) -> Option<&'static Kernel> {
        self.kernels_named(name).next()
    }

    /// All kernels of this name, in the order that [`kernel`](Self::kernel) prefers them.
    pub fn kernels_named(&self, name: &str) -> impl ExactSizeIterator<Item = &'static Kernel> + Clone + use<> {
        let modules = self.modules;
        let resolve = move |entry: &[[u8; 4]; 2]| {
            let [module, kernel] = entry.map(|bytes| u32::from_le_bytes(bytes) as usize);
            modules[module].kernels()[kernel]
        };
        let start = self.by_name.partition_point(|entry| resolve(entry).name() < name);
        let end = self.by_name.partition_point(|entry| resolve(entry).name() <= name);
        self.by_name[start..end].iter().map(resolve)
    }

    /// All kernels, by module and then in source order.
    pub fn kernels(&self) -> impl Iterator<Item = &'static Kernel> + Clone + use<> {
        self.modules.iter().flat_map(|module| module.kernels().iter().copied())
    }

    /// The module at this path, such as `blas/saxpy.cl`. Of a module with variants, the first variant.
    pub fn module(&self, path: &str) -> Option<&'static Module> {
        self.variants(path).next()
    }

    /// One variant of the module at this path.
    pub fn variant(&self, path: &str, variant: &str) -> Option<&'static Module> {
        self.variants(path).find(|module| module.variant() == Some(variant))
    }

    /// All modules, sorted by path. Each variant is a module of its own.
    pub fn modules(&self) -> &'static [&'static Module] {
        self.modules
    }

    /// The text of an embedded header, by its path below a kernel folder or below an include folder.
    pub fn header(&self, path: &str) -> Option<&'static str> {
        let index = self.headers.binary_search_by_key(&path, |(path, _)| path).ok()?;
        Some(self.contents.source(self.headers[index].1))
    }

    /// Every path that [`header`](Self::header) knows, with its text, sorted by path.
    pub fn headers(&self) -> impl ExactSizeIterator<Item = (&'static str, &'static str)> + Clone + use<> {
        let contents = self.contents;
        self.headers.iter().map(move |&(path, source)| (path, contents.source(source)))
    }

    /// The one that [`kernels`](Self::kernels) has at this index.
    #[cfg(feature = "__launch")]
    pub(crate) fn kernel_at(&self, index: usize) -> &'static Kernel {
        let start = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes) as usize;
        let module = self.starts.partition_point(|bytes| start(bytes) <= index) - 1;
        self.modules[module].kernels()[index - start(&self.starts[module])]
    }

    fn variants(&self, path: &str) -> impl Iterator<Item = &'static Module> {
        let start = self.modules.partition_point(|module| module.path() < path);
        self.modules[start..].iter().copied().take_while(move |module| module.path() == path)
    }
}

impl core::fmt::Debug for Registry {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Registry").field("modules", &self.modules).finish_non_exhaustive()
    }
}
