//! All of a module or a kernel that others may have alike, as one shared static.

use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::names::Ident;
use super::tables::{Key, Tables};
use super::tokens::{Expr, Ref, call, updated};
use crate::ir::{Compiled, GcnBlock, Kernel, KernelTarget, LaunchBounds, Module, Texture, UseKind, Variable};

/// Adds fields for `updated` if they differ from the usual, since the compiler's time goes by the size of the code.
macro_rules! set {
    ($fields:ident if $differs:expr => $($name:ident: $value:expr),+) => {
        if $differs {
            $(let value = Expr($value); $fields.extend(quote!($name: #value,));)+
        }
    };
}

impl<'m> Tables<'m> {
    /// Gives their index.
    pub fn kernel_details(&mut self, kernel: &'m Kernel, module: &Module) -> usize {
        let Kernel { symbol, doc, condition, is_defined, is_external, work_group_size, uses, .. } = kernel;
        let Kernel { shared, dynamic_shared, targets, address, template, .. } = kernel;
        let (mut fields, file) = (TokenStream::new(), &kernel.span.file.key);
        set!(fields if symbol.as_deref() != Some(&*kernel.name) => symbol: Some(symbol));
        set!(fields if kernel.incomplete.is_some() => complete: false);
        set!(fields if kernel.presumed.is_some() => presumed: Some(self.rows.reference(kernel.bound_args())));
        set!(fields if *file != module.file.key => file: Some(file));
        set!(fields if !doc.is_empty() => doc: self.string(doc));
        set!(fields if condition.is_some() => condition: condition.as_deref().map(|text| self.string(text)));
        set!(fields if !is_defined || !is_external => defined: is_defined, external: is_external);
        set!(fields if template.is_some() => template: Some(Ref(kernel.template_parameters())));
        set!(fields if work_group_size.is_some() => work_group_size: work_group_size);
        set!(fields if kernel.launch_bounds.is_some() => launch_bounds: kernel.launch_bounds.map(launch_bounds));
        set!(fields if !uses.is_empty() => uses: Ref(Vec::from_iter(uses.iter().map(used))));
        set!(fields if !kernel.baked.is_empty() => baked: self.macros(&kernel.baked));
        set!(fields if !targets.is_empty() || address.is_some() => architectures: Ref(kernel.architectures()), address: address);
        set!(fields if needs_targets(kernel, module) => targets: Ref(Vec::from_iter(targets.iter().map(|it| self.kernel_target(it, kernel)))));
        set!(fields if !shared.is_empty() => shared: self.rows.reference(shared));
        set!(fields if *dynamic_shared => dynamic_shared: true);
        set!(fields if kernel.contract.is_some() => contract: kernel.contract.as_deref().map(|it| Ref(self.contracts.name(it))));
        let entry = self.kernel_details.entry((self.rows.number(&kernel.args), fields.to_string()));
        let index = entry.index();
        let usual = || call!(kernel_details(self.rows.reference(&kernel.args)));
        entry.or_insert_with(|| updated(quote!(KernelDetails), fields, usual()).to_string());
        index
    }

    fn kernel_target(&self, target: &KernelTarget, kernel: &Kernel) -> TokenStream {
        let (bounds, shared) =
            (target.launch_bounds.map(launch_bounds), self.variables(&target.shared, &kernel.shared));
        call!(kernel_target(target.architecture, bounds, target.work_group_size, shared))
    }

    /// A target's list, which has no row of its own if it equals the plain one.
    fn variables(&self, own: &Vec<Arc<Variable>>, plain: &Vec<Arc<Variable>>) -> TokenStream {
        if own.is_empty() {
            return quote!(&[]);
        }
        self.rows.reference(if own == plain { plain } else { own })
    }

    pub fn module_details(&mut self, module: &'m Module) -> Ident {
        let Module { variant, compiled, variables, targets, textures, gcn_blocks, options, .. } = module;
        let prelude = self.text(&module.prelude);
        let options =
            self.intern(Key::Options(options), &|_| (quote!(&[&str]), Expr(Ref(&options[..])).into_token_stream()));
        let includes = self.includes(&module.text);
        let mut fields = TokenStream::new();
        set!(fields if variant.is_some() => variant: variant);
        set!(fields if !compiled.architectures.is_empty() || compiled.checks.is_some() => compiled: Ref(self.compiled(compiled)));
        set!(fields if !compiled.constant_checks.is_empty() => constants: Ref(&compiled.constant_checks));
        set!(fields if !compiled.assumed.is_empty() => assumed: self.macros(&compiled.assumed));
        set!(fields if !variables.is_empty() => variables: self.rows.reference(variables));
        set!(fields if !targets.is_empty() => targets: Ref(Vec::from_iter(targets.iter().map(|it| it.architecture))));
        set!(fields if targets.iter().any(|it| it.variables != *variables) =>
            target_variables: Ref(Vec::from_iter(targets.iter().map(|it| self.variables(&it.variables, variables)))));
        set!(fields if !textures.is_empty() => textures: Ref(Vec::from_iter(textures.iter().map(|it| self.texture(it)))));
        set!(fields if !gcn_blocks.is_empty() => gcn_blocks: Ref(Vec::from_iter(gcn_blocks.iter().map(gcn_block))));
        let key = Key::ModuleDetails(
            module.language,
            [prelude.clone(), options.clone()],
            includes.clone(),
            fields.to_string(),
        );
        self.intern(key, &|_| {
            let includes = Ref(Vec::from_iter(includes.iter().map(Ref)));
            let usual = call!(module_details(quote!(&SHARED), module.language, Ref(&prelude), includes, options));
            (quote!(ModuleDetails), updated(quote!(ModuleDetails), fields.clone(), usual))
        })
    }

    fn macros(&mut self, macros: &'m [(String, Option<String>)]) -> Ident {
        self.intern(Key::Macros(macros), &|_| (quote!(&[(&str, Option<&str>)]), Expr(Ref(macros)).into_token_stream()))
    }

    fn compiled(&mut self, Compiled { architectures, symbols, ptx, fatbin, checks, .. }: &Compiled) -> TokenStream {
        let ptx = Vec::from_iter(ptx.iter().map(|file| self.contents.source(file)));
        let checks = checks.as_ref().map(|file| self.contents.source(file));
        let fatbin =
            fatbin.as_ref().map(|bytes| self.contents.bytes(bytes, "fatbin")).map(|path| quote!(include_bytes!(#path)));
        let symbols = Vec::from_iter(symbols.iter().filter(|(name, symbol)| ***name != ***symbol));
        call!(compiled(Ref(architectures), Ref(symbols), Ref(ptx), fatbin, checks))
    }

    fn texture(&mut self, Texture { name, ty, dimensions, read_mode, .. }: &'m Texture) -> TokenStream {
        call!(texture(name, self.rows.reference(&**ty), dimensions, read_mode))
    }
}

/// Whether its plain values and the numbers of its architectures fall short of telling what each target has.
fn needs_targets(kernel: &Kernel, module: &Module) -> bool {
    let is_plain = |it: &KernelTarget| {
        (it.launch_bounds, it.work_group_size, &it.shared)
            == (kernel.launch_bounds, kernel.work_group_size, &kernel.shared)
    };
    let has_number = |number| kernel.targets.iter().any(|it| it.architecture.number() == number);
    !kernel.targets.iter().all(is_plain)
        || module.targets.iter().any(|it| has_number(it.architecture.number()) != kernel.is_in(it.architecture))
}

fn launch_bounds(bounds: LaunchBounds) -> TokenStream {
    call!(launch_bounds(bounds.max_threads, bounds.min_blocks))
}

fn used((kind, name): &(UseKind, String)) -> TokenStream {
    match kind {
        UseKind::Function => quote!(pipeline::Use::Function(#name)),
        UseKind::Variable => quote!(pipeline::Use::Variable(#name)),
        UseKind::Texture => quote!(pipeline::Use::Texture(#name)),
        UseKind::Feature => quote!(pipeline::Use::Feature(#name)),
    }
}

fn gcn_block(GcnBlock { name, span, params, body, code, body_line, condition }: &GcnBlock) -> TokenStream {
    let params = Vec::from_iter(params.iter().map(|it| call!(gcn_param(it.name, it.spelling, it.gcn_type))));
    let (range, lines) = ([span.start, span.end], [span.line(), *body_line]);
    call!(gcn_block(name, Ref(params), [body, code], span.file.key, range, lines, condition))
}
