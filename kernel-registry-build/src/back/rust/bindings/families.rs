//! The generic launchers of a file's families.
//!
//! A private module has a struct and a marker for each signature, and a marker for each family. Its members are listed
//! twice: as `impl`s, by which rustc refuses other types, and as a table for lookup at run time.

use std::sync::Arc;

use kernel_registry::Scalar;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::launchers;
use super::runtime::{Argument, Generics, Runtime, why_no_launcher};
use super::{Signatures, Types};
use crate::back::rust::items::kernel_idents;
use crate::back::rust::tokens::ancestor;
use crate::back::rust::tree::Level;
use crate::back::rust::{Case, Code, Expr, Ident, contracts, docs, names};
use crate::base::Map;
use crate::ir::{Family, Member, Model, Shape, Type};

pub struct Families<'a> {
    model: &'a Model,
    runtime: &'a dyn Runtime,
    /// Those of the file's Rust module.
    depth: usize,
    /// By the text of their fields.
    signatures: Map<(usize, String), Signature>,
    all: Vec<Launcher<'a>>,
}

struct Signature {
    parameters: Vec<Ident>,
    /// Those of the struct: the lifetime and the types that its fields have.
    generics: TokenStream,
    fields: TokenStream,
    launch: TokenStream,
}

struct Launcher<'a> {
    family: &'a Family,
    signature: usize,
    /// The Rust types of each, and the path of its kernel in the file's module.
    members: Vec<(Vec<TokenStream>, TokenStream)>,
}

impl<'a> Families<'a> {
    /// `modules` has the index and the path of each of the file's modules.
    pub fn new(
        model: &'a Model,
        modules: &[(usize, Vec<Level<'_>>)],
        runtime: &'a dyn Runtime,
        types: &Types<'_>,
    ) -> Option<Self> {
        let is_here = |family: &&Family| modules.iter().any(|(index, _)| *index == family.members[0].id.module);
        let families = Some(Vec::from_iter(model.families.iter().filter(is_here))).filter(|all| !all.is_empty())?;
        let depth = modules[0].1.len() - usize::from(model.modules[modules[0].0].variant.is_some());
        let paths: Map<_, _> = modules
            .iter()
            .map(|(index, path)| (*index, (path.get(depth), kernel_idents(&model.modules[*index]))))
            .collect();
        let mut this = Self { model, runtime, depth, signatures: Map::default(), all: Vec::new() };
        for family in families {
            let member = |(Member { id, .. }, types): (&Member, _)| {
                let (variant, idents) = &paths[&id.module];
                let (variant, ident) = (variant.iter().map(|level| &level.ident), &idents[id.index]);
                (types, quote!(#(#variant::)* #ident))
            };
            if why_no_launcher(model.kernel(family.members[0].id), runtime).is_none() {
                let members = Vec::from_iter(distinct(family, types).into_iter().map(member));
                if !members.is_empty() {
                    let signature = this.add_signature(family, types);
                    this.all.push(Launcher { family, signature, members });
                }
            }
        }
        Some(this)
    }

    fn add_signature(&mut self, family: &Family, types: &Types<'_>) -> usize {
        let (kernel, count) = (self.model.kernel(family.members[0].id), family.members[0].types.len());
        let name = |index: usize| {
            if count <= 4 { Ident::own(&"TUVW"[index..=index]) } else { Ident::numbered("T", index) }
        };
        let (parameters, idents) = (Vec::from_iter((0..count).map(name)), names::arguments(kernel));
        let mut fields = TokenStream::new();
        let mut values = Vec::new();
        for ((arg, field), parameter) in kernel.bound_args().iter().zip(&idents).zip(&family.parameters) {
            // Neither the first member's own type must show through, nor the other blocks that it has on a binding.
            let (payload, rust) = match parameter {
                Some(index) => (Type::unknown(String::new()), Some(parameters[*index].to_token_stream())),
                None => (arg.payload().clone(), types.qualified(arg.payload())),
            };
            let Argument { ty, value } = self.runtime.argument(&arg.with_payload(payload), field, rust);
            fields.extend(quote!(pub #field: #ty,));
            values.push(value);
        }
        let lifetime = kernel.bound_args().iter().any(|arg| self.runtime.borrows(arg)).then(|| quote!('a,));
        let used = parameters.iter().zip(0..).filter(|(_, index)| family.parameters.contains(&Some(*index)));
        let used = used.map(|(ident, _)| ident);
        let generics = quote!(<#lifetime #(#used),*>);
        let launch = self.runtime.signature_items(&Generics::default(), quote!(Self::Args<'_>), &values);
        let entry = self.signatures.entry((count, fields.to_string()));
        let index = entry.index();
        entry.or_insert(Signature { parameters, generics, fields, launch });
        index
    }

    /// The private module, which stands in the file's.
    pub fn write_tables(&self, code: &mut Code) {
        let (import, alias, root) = (self.runtime.import(), self.runtime.alias(), ancestor(self.depth + 1));
        code.open(quote!(mod __families));
        code.items(quote! {
            pub(super) use ::kernel_registry::__private::#import;
            use ::kernel_registry::__private::family as f;
            use #root types as ty;
        });
        let (markers, bound) = (self.markers(), self.runtime.value_bound());
        for (number, Signature { parameters, generics, fields, launch }) in self.signatures.values().enumerate() {
            let ([types, args], mut tables) = (Signature::idents(number), Vec::new());
            for (it, marker) in self.all.iter().zip(&markers).filter(|(it, _)| it.signature == number) {
                let (name, index) = (&it.family.name, Expr(tables.len()));
                code.row(quote!(pub enum #marker {} impl f::Named for #marker { const INDEX: usize = #index; }));
                for (index, (list, _)) in it.members.iter().enumerate() {
                    let index = Expr(index);
                    code.row(quote!(impl f::Has<#types<#(#list),*>> for #marker { const INDEX: usize = #index; }));
                }
                let members =
                    it.members.iter().map(|(list, path)| quote!(f::member::<#types<#(#list),*>>(&super::#path)));
                tables.push(quote!(f::Table(#name, &[#(#members),*])));
            }
            let (table, length) = (Ident::numbered("FAMILIES_", number), Expr(tables.len()));
            let list = if let [only] = &parameters[..] { quote!(#only) } else { quote!((#(#parameters),*)) };
            code.list(quote!(static #table: [f::Table; #length]), tables);
            code.row(quote!(pub struct #args #generics { #fields }));
            code.row(quote!(pub struct #types<#(#parameters),*>(::core::marker::PhantomData<(#(#parameters,)*)>);));
            code.row(quote! {
                impl<#(#parameters: 'static),*> f::Types for #types<#(#parameters),*> {
                    type List = #list;
                    fn families() -> &'static [f::Table] { &#table }
                }
                impl<#(#parameters: #bound + 'static),*> #alias::FamilySignature for #types<#(#parameters),*> {
                    type Args<'a> = #args #generics;
                    #launch
                }
            });
        }
        code.close();
    }

    /// The aliases in one Rust module: that of a module of the model, or that around a file's variants.
    pub fn write_aliases(&self, module: Option<usize>, signatures: &Signatures<'_>, code: &mut Code) {
        let here = Vec::from_iter(self.all.iter().zip(self.markers()).filter(|(it, _)| it.family.module() == module));
        let taken = module.map(|index| launchers::taken_names(&self.model.modules[index], signatures.of_module(index)));
        let taken = Vec::from_iter(taken.iter().flatten().map(Ident::as_str));
        let wanted = here.iter().flat_map(|(it, _)| {
            let names = |name: &str| [name.to_owned(), format!("{name} args"), format!("any {name}")];
            let is_free = |name: &String| !taken.contains(&&*names::convert(name, Case::Camel));
            Some(names(&it.family.name))
                .filter(|all| all.iter().all(is_free))
                .unwrap_or_else(|| names(&format!("{} family", it.family.name)))
        });
        let is_variant = module.is_some_and(|index| self.model.modules[index].variant.is_some());
        let (above, alias) = (ancestor(usize::from(is_variant)), self.runtime.alias());
        let private = quote!(#above __families);
        for ((it, marker), idents) in here.iter().zip(names::allocate(Case::Camel, &taken, wanted).chunks(3)) {
            let (Signature { parameters, generics, .. }, [types, args]) =
                (&self.signatures[it.signature], Signature::idents(it.signature));
            let (name, own_args, any) = (&idents[0], &idents[1], &idents[2]);
            let (family, trust) = (quote!(#private::#alias::Family), self.trust(it.signature));
            code.doc(&self.doc(it));
            code.items(quote!(pub type #name<#(#parameters),*> = #family<#private::#types<#(#parameters),*>, #private::#marker #trust>;));
            code.doc(&format!("The arguments of [`type@{name}`]."));
            code.items(quote!(pub type #own_args #generics = #private::#args #generics;));
            code.doc(&format!("[`type@{name}`], or any other family of this file that has its signature."));
            code.items(
                quote!(pub type #any<#(#parameters),*> = #family<#private::#types<#(#parameters),*>, () #trust>;),
            );
        }
    }

    /// The last parameter of the families with a signature, if any of their members has a contract.
    fn trust(&self, signature: usize) -> Option<TokenStream> {
        let mut members = self.all.iter().filter(|it| it.signature == signature).flat_map(|it| &it.family.members);
        let trust = contracts::trust(members.find_map(|member| self.model.kernel(member.id).contract.as_deref())?);
        Some(quote!(, ::kernel_registry::__private::#trust))
    }

    /// rustc shows these names in its messages.
    fn markers(&self) -> Vec<Ident> {
        let taken = Vec::from_iter((0..self.signatures.len()).flat_map(Signature::idents));
        names::allocate(
            Case::Camel,
            &Vec::from_iter(taken.iter().map(Ident::as_str)),
            self.all.iter().map(|it| &it.family.name),
        )
    }

    fn doc(&self, Launcher { family, .. }: &Launcher<'_>) -> String {
        let row = |Member { id, types }: &Member| {
            let types = Vec::from_iter(types.iter().map(|ty| &*ty.name)).join(", ");
            let variant = self.model.modules[id.module].variant.iter().map(|name| format!(" in {name}"));
            let kernel = self.model.kernel(*id);
            let name = format!("{}{}", kernel.name, String::from_iter(variant));
            let inactive = kernel.shown_condition().map(|it| format!(", inactive unless {}", docs::escape(&it)));
            format!("\n- {}: {}{}", docs::escape(&types), docs::escape(&name), inactive.unwrap_or_default())
        };
        let rows = String::from_iter(family.members.iter().map(row));
        format!("Launches the kernel of the family {} for these types.\n{rows}", docs::escape(&family.name))
    }
}

impl Signature {
    /// Those of its marker and of its struct.
    fn idents(number: usize) -> [Ident; 2] {
        [Ident::numbered("Types", number), Ident::numbered("Args", number)]
    }
}

/// The members with their Rust types. One Rust type may stand for several: `u16` for itself and, by a mapping, for
/// `half`. It then means itself, and is not used if it only stands in for others.
fn distinct<'f>(family: &'f Family, types: &Types<'_>) -> Vec<(&'f Member, Vec<TokenStream>)> {
    let mut by_rust = Map::<_, Vec<_>>::default();
    for member in &family.members {
        if let Some(list) = member.types.iter().map(|ty| types.qualified(ty)).collect::<Option<Vec<_>>>() {
            by_rust.entry(quote!(#(#list),*).to_string()).or_default().push((member, list));
        }
    }
    let is_stood_in =
        |ty: &&Arc<Type>| types.bindings.mapping(ty).is_some() || matches!(ty.shape, Shape::Scalar(Scalar::Bool));
    let count = |(member, _): &(&Member, _)| member.types.iter().filter(is_stood_in).count();
    let choose = |mut rivals: Vec<_>| {
        let least = rivals.iter().map(count).min()?;
        rivals.retain(|rival| count(rival) == least);
        rivals.pop().filter(|_| rivals.is_empty())
    };
    by_rust.into_values().filter_map(choose).collect()
}
