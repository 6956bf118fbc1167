//! Which Rust type stands for each device type. `definitions` writes the ones that have to be generated.

use std::sync::Arc;

use kernel_registry::__private::Word;
use kernel_registry::{Language, Scalar, TypeKind};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::settings::{Bindings, lane_name};
use crate::back::rust::{Case, Expr, Ident, names};
use crate::base::{Map, Set};
use crate::ir::{Arg, Enumerator, Field, Layout, Member, Model, Module, Shape, Type};

pub struct Types<'a> {
    pub bindings: &'a Bindings,
    /// In the order in which they were met, each after its members.
    pub definitions: Vec<Definition<'a>>,
    /// For each type that was met, the index of its definition if it has one.
    indices: Map<&'a Type, Option<usize>>,
    /// In the order of the definitions.
    contents: Set<(String, Layout, TypeKind, Content<'a>)>,
    /// Those that a type of the user's stands for.
    pub mapped: Vec<&'a Type>,
    /// The payloads of each binding that has several blocks.
    pub aliases: Set<&'a [Arc<Type>]>,
}

pub struct Definition<'a> {
    pub ty: &'a Type,
    pub layout: Layout,
    /// Its name if it were the only one.
    pub plain_name: String,
    /// Final once all are known.
    pub ident: Ident,
    language: Language,
}

/// The inside of a Rust definition. A header gives the same one in OpenCL and in CUDA if the layouts agree.
#[derive(PartialEq, Eq, Hash)]
enum Content<'a> {
    /// The name, the offset and the Rust type of each.
    Fields(Vec<(&'a str, Option<u64>, String)>),
    Lanes(Scalar, u8),
    Enumerators(&'a [Enumerator]),
    Bytes,
}

impl<'a> Types<'a> {
    pub fn new(model: &'a Model, bindings: &'a Bindings) -> Self {
        let (definitions, indices, contents, mapped) = Default::default();
        let shaders = model.modules.iter().filter(|it| it.compiled.spirv.is_some()).flat_map(|it| &it.kernels);
        let aliases = shaders.flat_map(|it| it.bound_args()).map(|arg| &*arg.aliases).filter(|all| !all.is_empty());
        let mut types = Self { bindings, definitions, indices, contents, mapped, aliases: aliases.collect() };
        for module in model.modules.iter().filter(|_| bindings.has_types()) {
            roots(module).for_each(|(ty, name)| types.add(ty, name, module.language));
        }
        // These come last, so that they take no name from the others.
        for Member { id, types: own } in model.families.iter().flat_map(|family| &family.members) {
            own.iter()
                .filter(|_| bindings.has_types())
                .for_each(|ty| types.add(ty, "", model.modules[id.module].language));
        }
        for function in model.modules.iter().flat_map(Module::linked_functions) {
            for arg in function.head.args.iter().chain(&function.result) {
                let pointees = std::iter::successors(Some(&arg.ty), |ty| {
                    ty.parts().find(|_| matches!(ty.shape, Shape::Pointer(_)))
                });
                pointees.for_each(|ty| types.add(ty, &arg.name, Language::Cuda));
            }
        }
        for module in model.modules.iter().filter(|_| bindings.has_types()) {
            referenced(module).into_iter().for_each(|(ty, name)| types.add(ty, name, module.language));
        }
        types.name_all();
        types
    }

    /// `place` names the type if it has no name of its own.
    fn add(&mut self, ty: &'a Type, place: &str, language: Language) {
        let Some(mut layout) = ty.layout.filter(|_| !self.indices.contains_key(ty)) else { return };
        self.indices.insert(ty, None);
        // A typedef can align a struct beyond its size, which Rust cannot. The driver copies such an argument anyway.
        while layout.size % layout.align != 0 {
            layout.align /= 2;
        }
        if self.bindings.mapping(ty).is_some() {
            return self.mapped.push(ty);
        }
        let plain_name = names::convert(ty.own_name().unwrap_or(place), Case::Camel);
        let content = match &ty.shape {
            Shape::Array(element, _) => return self.add(element, place, language),
            Shape::Record(record) => {
                let field = |(index, field): (_, &'a Field)| {
                    self.add(&field.ty, &format!("{plain_name} {}", field_name(field, index)), language);
                    (&*field.name, field.offset, self.qualified(&field.ty).unwrap_or_default().to_string())
                };
                Content::Fields(record.fields.iter().enumerate().map(field).collect())
            }
            Shape::Vector(scalar, lanes) => Content::Lanes(*scalar, *lanes),
            Shape::Enum(_, enumerators) => Content::Enumerators(enumerators),
            Shape::Opaque => Content::Bytes,
            _ => return,
        };
        let (index, is_new) = self.contents.insert_full((plain_name.clone(), layout, ty.kind(), content));
        self.indices.insert(ty, Some(index));
        if is_new {
            self.definitions.push(Definition { ty, layout, ident: Ident::numbered("T", index), plain_name, language });
        }
    }

    /// CUDA's `float3` is not OpenCL's: where both are in use, it is `CudaFloat3`.
    fn name_all(&mut self) {
        let opencl = self.definitions.iter().filter(|definition| definition.language == Language::OpenCl);
        let opencl: Set<_> = opencl.map(|definition| &definition.plain_name).collect();
        let prefix = |it: &Definition<'_>| {
            if it.language == Language::Cuda && opencl.contains(&it.plain_name) { "Cuda" } else { "" }
        };
        let wanted: Vec<_> = self.definitions.iter().map(|it| [prefix(it), &it.plain_name].concat()).collect();
        for (definition, ident) in self.definitions.iter_mut().zip(names::allocate(Case::Camel, &[], &wanted)) {
            definition.ident = ident;
        }
    }

    fn mapping(&self, ty: &Type) -> Option<TokenStream> {
        self.bindings.mapping(ty)?.parse().ok()
    }

    /// The Rust type inside the module of generated types. `None` if the type has no known size.
    pub fn rust(&self, ty: &Type) -> Option<TokenStream> {
        self.below(ty, &TokenStream::new())
    }

    /// The same in a module that has imported that one as `ty`.
    pub fn qualified(&self, ty: &Type) -> Option<TokenStream> {
        self.below(ty, &quote!(ty::))
    }

    /// That of what the host supplies. For a binding with several blocks, it is a type that stands for them all.
    pub fn payload(&self, arg: &Arg) -> Option<TokenStream> {
        if arg.aliases.is_empty() {
            return self.qualified(arg.payload());
        }
        let marker = aliases_ident(self.aliases.get_index_of(&*arg.aliases)?);
        arg.aliases.iter().all(|ty| ty.layout.is_some()).then(|| quote!(ty::#marker))
    }

    fn below(&self, ty: &Type, path: &TokenStream) -> Option<TokenStream> {
        let layout = ty.layout?;
        self.mapping(ty).or_else(|| match (&ty.shape, self.definition(ty)) {
            (_, Some(Definition { ident, .. })) => Some(quote!(#path #ident)),
            (Shape::Scalar(it), _) if ty.is_pointer_sized && self.bindings.size_t_is_usize => {
                Some(if matches!(it, Scalar::U32 | Scalar::U64) { quote!(usize) } else { quote!(isize) })
            }
            (Shape::Scalar(it), _) => Some(scalar(*it)),
            (Shape::Pointer(_), _) => Some(scalar(if layout.size == 8 { Scalar::U64 } else { Scalar::U32 })),
            (Shape::Array(element, length), _) => {
                let (element, length) = (self.below(element, path)?, Expr((*length)?));
                Some(quote!([#element; #length]))
            }
            _ => None,
        })
    }

    fn definition(&self, ty: &Type) -> Option<&Definition<'a>> {
        Some(&self.definitions[(*self.indices.get(ty)?)?])
    }

    /// The user's type for one lane of a vector.
    pub fn mapped_lane(&self, lane: Scalar) -> Option<TokenStream> {
        self.bindings.mapped.iter().rfind(|(name, _)| Some(&**name) == lane_name(lane))?.1.parse().ok()
    }

    /// The definitions that a module's kernels and variables lead to.
    pub fn used_by(&self, module: &Module) -> Vec<&Definition<'a>> {
        let reached = self.reached([module]).into_iter();
        let mut used = Vec::from_iter(reached.filter_map(|ty| self.indices.get(ty).copied().flatten()));
        used.sort();
        used.dedup();
        used.into_iter().map(|index| &self.definitions[index]).collect()
    }

    /// The types of these modules that a generated or a mapped Rust type stands for, one for each definition.
    pub fn bound<'m>(&self, modules: impl IntoIterator<Item = &'m Module>) -> Vec<&'m Type> {
        let mut defined = Set::default();
        let is_bound = |ty: &&Type| match self.indices.get(*ty) {
            Some(Some(definition)) => defined.insert(definition),
            _ => ty.layout.is_some() && self.bindings.mapping(ty).is_some(),
        };
        self.reached(modules).into_iter().filter(is_bound).collect()
    }

    /// The types that the host supplies to these modules, and those that their Rust types hold.
    fn reached<'m>(&self, modules: impl IntoIterator<Item = &'m Module>) -> Set<&'m Type> {
        let roots = modules
            .into_iter()
            .flat_map(|module| roots(module).chain(referenced(module)))
            .take_while(|_| self.bindings.has_types());
        let (mut open, mut seen) = (Vec::from_iter(roots.map(|(ty, _)| ty)), Set::default());
        while let Some(ty) = open.pop() {
            if seen.insert(ty) && self.bindings.mapping(ty).is_none() {
                let is_held = matches!(ty.shape, Shape::Array(..))
                    || (matches!(ty.shape, Shape::Record(_)) && ty.layout.is_some());
                open.extend(ty.parts().filter(|_| is_held).map(|part| &**part));
            }
        }
        seen
    }
}

/// The types that the host supplies, each with the name of its argument or variable.
fn roots(module: &Module) -> impl Iterator<Item = (&Type, &str)> {
    // A shader has the same types with and without its launcher, which takes fewer.
    let args = module.kernels.iter().flat_map(|it| if it.spirv.is_some() { &it.args } else { it.bound_args() });
    let args = args.map(|arg| (&**arg.payload(), &*arg.name));
    let variables =
        module.variables.iter().filter(|variable| module.language != Language::OpenCl && variable.is_host_visible());
    args.chain(variables.map(|variable| (&*variable.ty, &*variable.name)))
}

pub fn aliases_ident(index: usize) -> Ident {
    Ident::numbered("__Blocks", index)
}

/// What the buffer references of a shader point to, each with the name of its member. The host fills those too.
fn referenced(module: &Module) -> Vec<(&Type, &str)> {
    let mut open = Vec::from_iter(roots(module).take_while(|_| module.compiled.spirv.is_some()));
    let (mut seen, mut found) = (Set::default(), Vec::new());
    while let Some((ty, name)) = open.pop() {
        match &ty.shape {
            _ if !seen.insert(ty) => {}
            Shape::Record(record) => open.extend(record.fields.iter().rev().map(|it| (&*it.ty, &*it.name))),
            Shape::Array(element, _) => open.push((element, name)),
            Shape::Pointer(pointee) => {
                found.push((&**pointee, name));
                open.push((pointee, name));
            }
            _ => {}
        }
    }
    found
}

/// A base class is named after its type, and an anonymous member after its place.
pub fn field_name(field: &Field, index: usize) -> String {
    match field.ty.own_name() {
        _ if !field.name.is_empty() => field.name.clone(),
        Some(base) => names::convert(base, Case::Snake),
        None => format!("anon{index}"),
    }
}

/// `bool` is a byte: the device's memory may hold anything, and Rust's `bool` may not.
pub fn scalar(scalar: Scalar) -> TokenStream {
    match scalar {
        Scalar::F16 => quote!(::kernel_registry::data::Half),
        Scalar::Bf16 => quote!(::kernel_registry::data::Bfloat16),
        Scalar::Bool => quote!(u8),
        _ => format_ident!("{}", scalar.word()).into_token_stream(),
    }
}
