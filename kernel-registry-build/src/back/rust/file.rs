//! The generated file, put together from parts that threads write at once.

use std::iter::zip;
use std::sync::LazyLock;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::items::Items;
use super::rows::Rows;
use super::tables::Tables;
use super::tree::{self, Level};
use super::{Bindings, Code, NOTICE, Runtime, Types, bindings, docs};
use crate::back::Settings;
use crate::base::Threads;
use crate::ir::{Model, Output, sources_folder};

pub fn write(model: &Model, settings: &Settings, runtimes: &[&dyn Runtime], output: &mut Output) {
    let (rows, (writer, registry)) = Threads::All.join(
        || Rows::new(model),
        || {
            let (types, lints) = (Types::new(model, &settings.bindings), Code::of(allowed_lints(&settings.bindings)));
            let writer = Writer { model, paths: tree::paths(model), runtimes, types, lints };
            let registry = writer.registry();
            (writer, registry)
        },
    );
    // The rows come before the modules, since they define macros for them.
    let tables = LazyLock::new(|| Tables::new(model, &rows, sources_folder(settings.name())));
    let batches = rows.count().div_ceil(ROWS);
    let write = |part: usize| {
        let (mut public, mut private) = (Code::default(), Code::at(1));
        match part.checked_sub(1) {
            None => _ = LazyLock::force(&tables),
            Some(batch) if batch < batches => {
                rows.write(batch * ROWS..rows.count().min(part * ROWS), &mut private, &mut public)
            }
            Some(later) => public = writer.module(later - batches, &tables),
        }
        [public, private]
    };
    let written = Threads::All.map(1 + batches + model.modules.len(), || write);

    // The interface is the form of the runtime's `__private` that the code is written for.
    let (mut header, mut code, version) = (Code::default(), Code::default(), env!("CARGO_PKG_VERSION"));
    header.open(quote!(::kernel_registry::__private::generated!));
    header.items(quote!(version #version, interface 2;));
    code.text.extend(written.iter().map(|[public, _]| &*public.text).chain([&*registry.text, &writer.lints]));
    code.open(quote!(mod __tables));
    code.items(quote! { pub use ::kernel_registry::__private::*; });
    code.text.extend(written.iter().map(|[_, private]| &*private.text).chain([&*tables.code.text]));
    runtimes.iter().for_each(|runtime| code.items(runtime.table_items(model, &writer.types, &rows)));
    code.close();
    output.add(format!("{}.rs", settings.name()), [NOTICE, &header.text, &code.text, "}\n"].concat());
    output.embedded.extend(tables.files.clone());
}

/// How many one thread writes at a time.
const ROWS: usize = 64;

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
    /// Opens the Rust modules that the one before it is not in, and closes those that the one after it is not in.
    fn module(&self, place: usize, tables: &Tables<'_>) -> Code {
        let ((index, path), rows, types) = (&self.paths[place], tables.rows, &self.types);
        let shared = |other| {
            self.paths.get(other).map_or(0, |(_, it): &(_, Vec<_>)| zip(path, it).take_while(|(a, b)| a == b).count())
        };
        let (first, last) = (shared(place.wrapping_sub(1)), shared(place + 1));
        let (module, mut code) = (&self.model.modules[*index], Code::at(first));
        for (depth, Level { ident, doc: (what, name) }) in path.iter().enumerate().skip(first) {
            code.doc(&format!("{what} {}.", docs::escape(name)));
            code.text.extend((depth == 0).then_some(&*self.lints));
            code.open(quote!(pub mod #ident));
        }
        let runtime = self.runtimes.iter().copied().find(|runtime| runtime.launches(module.language));
        Items { module, numbers: &tables.modules[*index], rows, types, runtime, depth: path.len() }.write(&mut code);
        (last..path.len()).for_each(|_| code.close());
        code
    }

    fn registry(&self) -> Code {
        let (mut code, lints) = (Code::default(), allowed_lints(self.types.bindings));
        if self.types.bindings.has_types() {
            code.open(quote! {
                /// The types that the kernels take, with the device's layout.
                #lints pub mod types
            });
            bindings::write_types(&self.types, self.runtimes, &mut code);
            code.close();
        }
        let mut modules = vec![Vec::new(); self.paths.len()];
        self.paths.iter().for_each(|(index, path)| modules[*index].extend(path.iter().map(|level| &level.ident)));
        let by_name = self.model.kernels_by_name().into_iter().flat_map(|(_, indices)| indices);
        let by_name = Literal::byte_string(&Vec::from_iter(by_name.flat_map(|index| (index as u32).to_le_bytes())));
        code.items(quote! {
            /// Every module, kernel and header of this registry.
            #lints pub static REGISTRY: ::kernel_registry::Registry =
                __tables::registry(&[#(&#(#modules::)* MODULE),*], #by_name, &__tables::HEADERS);
        });
        code
    }
}

/// Lints that a consumer may have turned on, and that say nothing useful about generated code.
fn allowed_lints(bindings: &Bindings) -> TokenStream {
    // To allow `unsafe_code` is an error in a crate that forbids it, so only launchers do.
    let for_launchers =
        quote!(unused_variables, unsafe_code, missing_debug_implementations, clippy::undocumented_unsafe_blocks,);
    let for_launchers = Some(for_launchers).filter(|_| !bindings.launchers.is_empty());
    quote! {
        #[allow(dead_code, unused_imports, unreachable_pub, unused_qualifications, nonstandard_style, #for_launchers
            clippy::all, clippy::pedantic, clippy::nursery)]
    }
}
