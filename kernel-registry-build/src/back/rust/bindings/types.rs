//! Which Rust type stands for each device type. `definitions` writes the ones that have to be generated.

use std::sync::Arc;

use kernel_registry::{Language, Scalar};

use crate::back::rust::names::{self, Case, Ident};
use crate::base::hash;
use crate::base::hash::{Map, Set};
use crate::ir::{Bindings, Field, Layout, Model, Module, Shape, Type, lane_name};

pub struct Types<'a> {
    bindings: &'a Bindings,
    /// In the order in which they were met, each after its members.
    pub definitions: Vec<Definition>,
    /// By a type's fingerprint, the index of its definition.
    indices: Map<u64, usize>,
    /// By the hash of a Rust definition. A header gives the same one in OpenCL and in CUDA if the layouts agree.
    by_content: Map<u64, usize>,
    /// The user's types that are in use, with the type that each stands for.
    pub mapped: Vec<(&'a str, Arc<Type>)>,
    met: Set<u64>,
}

pub struct Definition {
    pub ty: Arc<Type>,
    pub layout: Layout,
    /// Its name if it were the only one.
    pub plain_name: String,
    /// Given once all are known.
    pub ident: Ident,
    language: Language,
}

impl<'a> Types<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (definitions, indices, by_content, mapped, met) = Default::default();
        let mut types = Self { bindings: &model.bindings, definitions, indices, by_content, mapped, met };
        for module in model.modules.iter().filter(|_| model.bindings.has_types()) {
            for (ty, name) in roots(module) {
                types.add(ty, name, module.language);
            }
        }
        types.name_all();
        types
    }

    /// `place` names the type if it has no name of its own.
    fn add(&mut self, ty: &Arc<Type>, place: &str, language: Language) {
        let Some(mut layout) = ty.layout.filter(|_| self.met.insert(ty.fingerprint)) else { return };
        // A typedef can align a struct beyond its size, which Rust cannot. The driver copies such an argument anyway.
        while layout.size % layout.align != 0 {
            layout.align /= 2;
        }
        if let Some(rust) = self.mapping(ty) {
            return self.mapped.push((rust, ty.clone()));
        }
        let plain_name = names::convert(own_name(ty).unwrap_or(place), Case::Camel);
        let mut content = hash::mix_str(hash::mix(layout.size, layout.align), &plain_name);
        match &ty.shape {
            Shape::Array(element, _) => return self.add(element, place, language),
            Shape::Record(record) => {
                for (index, field) in record.fields.iter().enumerate() {
                    self.add(&field.ty, &format!("{plain_name} {}", field_name(field, index)), language);
                    content = hash::mix(
                        hash::mix_str(self.identity(content, &field.ty), &field.name),
                        field.offset.unwrap_or(0),
                    );
                }
            }
            Shape::Vector(scalar, lanes) => content = hash::mix(content, (*scalar as u64) << 8 | u64::from(*lanes)),
            Shape::Enum(_, items) => {
                content = items.iter().fold(content, |hash, item| {
                    hash::mix(hash::mix_str(hash, &item.name), item.value.unwrap_or(0) as u64)
                });
            }
            Shape::Opaque => {}
            _ => return,
        }
        let index = *self.by_content.entry(hash::mix(content, ty.kind() as u64)).or_insert(self.definitions.len());
        self.indices.insert(ty.fingerprint, index);
        if index == self.definitions.len() {
            self.definitions.push(Definition { ty: ty.clone(), layout, ident: Ident::default(), plain_name, language });
        }
    }

    /// Adds to a hash what tells one Rust type from another, before any has its final name.
    fn identity(&self, hash: u64, ty: &Type) -> u64 {
        match (self.indices.get(&ty.fingerprint), &ty.shape) {
            (Some(&index), _) => hash::mix(hash, index as u64),
            (None, Shape::Array(element, length)) if self.mapping(ty).is_none() => {
                self.identity(hash::mix(!hash, length.unwrap_or(0)), element)
            }
            (None, _) => hash::mix_str(hash, &self.rust(ty, "").unwrap_or_default()),
        }
    }

    /// CUDA's `float3` is not OpenCL's: where both are in use, it is `CudaFloat3`.
    fn name_all(&mut self) {
        let opencl = self.definitions.iter().filter(|definition| definition.language == Language::OpenCl);
        let opencl: Set<_> = opencl.map(|definition| &definition.plain_name).collect();
        let prefix = |it: &Definition| {
            if it.language == Language::Cuda && opencl.contains(&it.plain_name) { "Cuda" } else { "" }
        };
        let wanted: Vec<_> = self.definitions.iter().map(|it| [prefix(it), &it.plain_name].concat()).collect();
        for (definition, ident) in
            self.definitions.iter_mut().zip(names::allocate(Case::Camel, &[], wanted.iter().map(String::as_str)))
        {
            definition.ident = ident;
        }
    }

    fn mapping(&self, ty: &Type) -> Option<&'a str> {
        self.bindings.mapping(ty)
    }

    /// The Rust type, given the path to the module of generated types. `None` if the type has no known size.
    pub fn rust(&self, ty: &Type, types: &str) -> Option<String> {
        let layout = ty.layout?;
        if let Some(rust) = self.mapping(ty) {
            return Some(rust.to_owned());
        }
        Some(match (&ty.shape, self.indices.get(&ty.fingerprint)) {
            (_, Some(&index)) => format!("{types}{}", self.definitions[index].ident),
            (Shape::Scalar(it), _) => scalar(*it),
            (Shape::Pointer(_), _) => scalar(if layout.size == 8 { Scalar::U64 } else { Scalar::U32 }),
            (Shape::Array(element, length), _) => format!("[{}; {}]", self.rust(element, types)?, (*length)?),
            _ => return None,
        })
    }

    /// The Rust type of one lane of a vector.
    pub fn lane(&self, lane: Scalar) -> String {
        self.mapped_lane(lane).unwrap_or_else(|| scalar(lane))
    }

    pub fn mapped_lane(&self, lane: Scalar) -> Option<String> {
        let mapped = self.bindings.mapped.iter().rev().find(|(name, _)| Some(&**name) == lane_name(lane));
        mapped.map(|(_, rust)| rust.clone())
    }

    /// The definitions that a module's kernels and variables lead to.
    pub fn used_by(&self, module: &Module) -> Vec<&Definition> {
        let (mut open, mut seen, mut used): (Vec<_>, _, _) =
            (roots(module).map(|(ty, _)| ty).collect(), Set::default(), Vec::new());
        while let Some(ty) = open.pop() {
            if !seen.insert(ty.fingerprint) || self.mapping(ty).is_some() {
                continue;
            }
            used.extend(self.indices.get(&ty.fingerprint));
            match &ty.shape {
                Shape::Array(element, _) => open.push(element),
                Shape::Record(record) if ty.layout.is_some() => {
                    open.extend(record.fields.iter().map(|field| &field.ty))
                }
                _ => {}
            }
        }
        used.sort();
        used.dedup();
        used.into_iter().map(|&index: &usize| &self.definitions[index]).collect()
    }
}

/// The types that the host supplies, each with the name of its argument or variable.
fn roots(module: &Module) -> impl Iterator<Item = (&Arc<Type>, &str)> {
    let args = module.kernels.iter().flat_map(|kernel| &kernel.args).map(|arg| (arg.payload(), &*arg.name));
    let variables =
        module.variables.iter().filter(|variable| module.language != Language::OpenCl && variable.is_host_visible());
    args.chain(variables.map(|variable| (&variable.ty, &*variable.name)))
}

fn own_name(ty: &Type) -> Option<&str> {
    (!ty.name.ends_with("(unnamed)")).then(|| ty.bare_name())
}

/// A base class is named after its type, and an anonymous member after its place.
pub fn field_name(field: &Field, index: usize) -> String {
    match own_name(&field.ty) {
        _ if !field.name.is_empty() => field.name.clone(),
        Some(base) => names::convert(base, Case::Snake),
        None => format!("anon{index}"),
    }
}

/// `bool` is a byte: the device's memory may hold anything, and Rust's `bool` may not.
pub fn scalar(scalar: Scalar) -> String {
    match scalar {
        Scalar::F16 => "::kernel_registry::data::Half".into(),
        Scalar::Bf16 => "::kernel_registry::data::Bfloat16".into(),
        Scalar::Bool => "u8".into(),
        _ => format!("{scalar:?}").to_lowercase(),
    }
}
