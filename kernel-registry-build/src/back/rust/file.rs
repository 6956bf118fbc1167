//! The generated file, put together from parts that threads write at once.

use std::iter::zip;
use std::ops::Range;
use std::sync::LazyLock;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::bindings::{Families, Signatures};
use super::contracts::Contracts;
use super::items::Items;
use super::names::{self, Case};
use super::rows::Rows;
use super::tables::Tables;
use super::tree::{self, Level};
use super::{Code, NOTICE, Runtime, Types, bindings, docs};
use crate::back::Settings;
use crate::base::Threads;
use crate::ir::{Model, Output, sources_folder};

pub fn write(model: &Model, settings: &Settings, runtimes: &[&dyn Runtime], output: &mut Output) {
    let (rows, (writer, registry)) = Threads::All.join(
        || Rows::new(model),
        || {
            let (types, lints) = (Types::new(model, &settings.bindings), Code::of(allowed_lints(runtimes)));
            let writer = Writer { model, paths: tree::paths(model), runtimes, types, lints };
            let registry = writer.registry();
            (writer, registry)
        },
    );
    let contracts = Contracts::new(model);
    let tables = LazyLock::new(|| Tables::new(model, &rows, &contracts, sources_folder(settings.name())));
    let signatures = LazyLock::new(|| Signatures::new(model, &rows, runtimes));
    let mut tasks = vec![Task::Tables, Task::Signatures];
    tasks.extend(rows.chunks().into_iter().map(Task::Rows));
    tasks.extend(writer.files().into_iter().map(Task::File));
    let write = |index: usize| {
        let mut parts = Parts { macros: Code::at(1), public: Code::default(), private: Code::at(1) };
        match &tasks[index] {
            Task::Tables => _ = LazyLock::force(&tables),
            Task::Signatures => signatures.write(model, &rows, &contracts, &writer.types, &mut parts.private),
            Task::Rows(chunk) => rows.write(chunk, &mut parts.private, &mut parts.macros),
            Task::File(places) => parts.public = writer.file(places.clone(), &tables, &signatures),
        }
        parts
    };
    let written = Threads::All.map(tasks.len(), || write);
    // The interface is the form of the runtime's `__private` that the code is written for.
    let (mut header, mut code, version) = (Code::default(), Code::default(), env!("CARGO_PKG_VERSION"));
    header.open(quote!(::kernel_registry::__private::generated!));
    header.items(quote!(version #version, interface 5;));
    code.open(quote!(#[cfg(doc)] #[macro_use] mod __docs));
    code.text.extend(written.iter().map(|it| &*it.macros.text));
    code.close();
    code.text.extend(written.iter().map(|it| &*it.public.text).chain([&*registry.text, &writer.lints]));
    code.open(quote!(mod __tables));
    code.items(quote! { pub use ::kernel_registry::__private::*; });
    rows.write_index(&mut code);
    code.text.extend(written.iter().map(|it| &*it.private.text).chain([&*tables.code.text]));
    code.close();
    output.add(format!("{}.rs", settings.name()), [NOTICE, &header.text, &code.text, "}\n"].concat());
    output.embedded.extend(tables.contents.files.clone());
}

/// What a thread takes on at a time. The first two come first, since each file waits for them.
enum Task<'a> {
    Tables,
    Signatures,
    Rows(&'a [usize]),
    File(Range<usize>),
}

/// What one task adds to each of the file's sections.
struct Parts {
    macros: Code,
    public: Code,
    private: Code,
}

struct Writer<'a> {
    model: &'a Model,
    paths: Vec<(usize, Vec<Level<'a>>)>,
    /// Those whose launchers are wanted.
    runtimes: &'a [&'a dyn Runtime],
    types: Types<'a>,
    /// The attribute for each outermost item.
    lints: String,
}

impl Writer<'_> {
    /// The modules of one file, by their places among the paths. It opens the Rust modules that the file before it is
    /// not in, and closes those that the one after it is not in.
    fn file(&self, places: Range<usize>, tables: &Tables<'_>, signatures: &Signatures<'_>) -> Code {
        let (modules, rows, types) = (&self.paths[places.clone()], tables.rows, &self.types);
        let (first, path) = (&self.model.modules[modules[0].0], &modules[0].1);
        let path = &path[..path.len() - usize::from(first.variant.is_some())];
        let shared = |other| {
            self.paths.get(other).map_or(0, |(_, it): &(_, Vec<_>)| zip(path, it).take_while(|(a, b)| a == b).count())
        };
        let (before, after) = (shared(places.start.wrapping_sub(1)), shared(places.end));
        let mut code = Code::at(before);
        path.iter().enumerate().skip(before).for_each(|(depth, level)| self.open(level, depth, &mut code));
        let runtime = self.runtimes.iter().copied().find(|runtime| runtime.launches(first.language));
        let families = runtime.and_then(|runtime| Families::new(self.model, modules, runtime, types));
        for &(index, ref whole) in modules {
            let (module, numbers, depth) = (&self.model.modules[index], &tables.modules[index], whole.len());
            let variant = whole.get(path.len()).inspect(|level| self.open(level, path.len(), &mut code));
            Items { module, numbers, rows, types, runtime, signatures, index, depth }.write(&mut code);
            families.iter().for_each(|families| families.write_aliases(Some(index), signatures, &mut code));
            variant.iter().for_each(|_| code.close());
        }
        if let Some(families) = families {
            families.write_aliases(None, signatures, &mut code);
            families.write_tables(&mut code);
        }
        (after..path.len()).for_each(|_| code.close());
        code
    }

    fn open(&self, Level { ident, doc: (what, name) }: &Level<'_>, depth: usize, code: &mut Code) {
        code.doc(&format!("{what} {}.", docs::escape(name)));
        code.text.extend((depth == 0).then_some(&*self.lints));
        code.open(quote!(pub mod #ident));
    }

    /// For each file, the places of its modules among the paths.
    fn files(&self) -> Vec<Range<usize>> {
        let (file, mut end) = (|index: usize| &self.model.modules[index].file.key, 0);
        let range = |variants: &[_]| {
            end += variants.len();
            end - variants.len()..end
        };
        self.paths.chunk_by(|(a, _), (b, _)| file(*a) == file(*b)).map(range).collect()
    }

    fn registry(&self) -> Code {
        let (mut code, lints) = (Code::default(), allowed_lints(self.runtimes));
        if self.types.bindings.has_types() {
            code.open(quote! {
                /// The types that the kernels take, with the device's layout.
                #lints pub mod types
            });
            bindings::write_types(&self.types, self.runtimes, &mut code);
            code.close();
        }
        for runtime in self.runtimes {
            // rustdoc lists the methods of an alias only if it has a page for the type beneath.
            let wanted = ["launcher", "kernels"].map(|what| format!("{} {what}", runtime.name()));
            let (module, names) = (bindings::module_name(*runtime), names::allocate(Case::Camel, &[], wanted));
            let (launcher, kernels) = (&names[0], &names[1]);
            code.items(quote!(#[cfg(doc)] #[doc(inline)] pub use self::__tables::#module::{Kernels as #kernels, Launcher as #launcher};));
        }
        let mut modules = vec![Vec::new(); self.paths.len()];
        self.paths.iter().for_each(|(index, path)| modules[*index].extend(path.iter().map(|level| &level.ident)));
        let by_name = self.model.kernels_by_name().into_iter().flat_map(|(_, id)| [id.module, id.index]);
        let starts =
            self.model.modules.iter().scan(0, |next, it| Some(std::mem::replace(next, *next + it.kernels.len())));
        let bytes = |numbers: Vec<usize>| {
            Literal::byte_string(&Vec::from_iter(numbers.into_iter().flat_map(|it| (it as u32).to_le_bytes())))
        };
        let (by_name, starts) = (bytes(by_name.collect()), bytes(starts.collect()));
        code.items(quote! {
            /// Every module, kernel and header of this registry.
            #lints pub static REGISTRY: ::kernel_registry::Registry =
                __tables::registry(&[#(&#(#modules::)* MODULE),*], #by_name, #starts, &__tables::HEADERS, &__tables::contents::CONTENTS);
        });
        code
    }
}

/// Lints that a consumer may have turned on, and that say nothing useful about generated code.
fn allowed_lints(runtimes: &[&dyn Runtime]) -> TokenStream {
    let for_launchers = quote!(unused_variables, missing_debug_implementations, unnameable_types,);
    let for_launchers = Some(for_launchers).filter(|_| !runtimes.is_empty());
    quote! {
        #[allow(dead_code, unused_imports, unreachable_pub, unused_qualifications, nonstandard_style, #for_launchers
            clippy::all, clippy::pedantic, clippy::nursery)]
    }
}
