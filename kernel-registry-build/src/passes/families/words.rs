//! Telling which words of a name stand for types.

use std::sync::Arc;

use kernel_registry::Language;
use kernel_registry::Scalar::{self, *};

use crate::base::{Diagnostic, Map, words};
use crate::ir::{Kernel, Model, Segment, Shape, TemplateArgument, Titles, Type};

/// Each with C's name for it, the words that always mean it, and those that do only where an argument has the type:
/// `scan_long` may be for long rows.
const NUMBERS: [(Scalar, &str, &str, &str); 13] = [
    (F16, "half", "f16 fp16 float16", "half"),
    (Bf16, "__nv_bfloat16", "bf16 bfloat16", ""),
    (F32, "float", "f32 fp32 float32", "float"),
    (F64, "double", "f64 fp64 float64", "double"),
    (I8, "signed char", "i8 int8", "char"),
    (U8, "unsigned char", "u8 uint8", "uchar"),
    (I16, "short", "i16 int16", "short"),
    (U16, "unsigned short", "u16 uint16", "ushort"),
    (I32, "int", "i32 int32", "int"),
    (U32, "unsigned int", "u32 uint32", "uint"),
    (I64, "long long", "i64 int64", "long"),
    (U64, "unsigned long long", "u64 uint64", "ulong"),
    (Bool, "bool", "", "bool"),
];

const SMALL_FLOATS: [(&str, &str); 2] =
    [("__nv_fp8_e4m3", "f8_e4m3 f8e4m3 fp8_e4m3"), ("__nv_fp8_e5m2", "f8_e5m2 f8e5m2 fp8_e5m2")];

/// A name without its types.
#[derive(Default)]
pub struct Parts {
    /// `None` stands in the place of each type.
    pub words: Vec<Option<String>>,
    pub types: Vec<Arc<Type>>,
}

pub struct Vocabulary<'a> {
    /// By their words in lower case, with `_` between them.
    meanings: Map<String, Meaning<'a>>,
    /// The most words that one entry has.
    longest: usize,
    /// The first type of each name that a kernel of each language takes.
    named: Map<(Language, &'a str), &'a Arc<Type>>,
}

#[derive(Clone, Copy)]
enum Meaning<'a> {
    Number { scalar: Scalar, name: &'static str, is_certain: bool },
    Named(&'a str),
}

impl<'a> Vocabulary<'a> {
    /// `added` has the user's words, each with the name of its type.
    pub fn new(model: &'a Model, added: &'a [(String, String)]) -> Result<Self, Diagnostic> {
        let (mut meanings, mut named) = (Map::default(), Map::default());
        let mut add = |list: &str, meaning| meanings.extend(list.split_whitespace().map(|it| (it.to_owned(), meaning)));
        for (scalar, name, certain, possible) in NUMBERS {
            add(certain, Meaning::Number { scalar, name, is_certain: true });
            add(possible, Meaning::Number { scalar, name, is_certain: false });
        }
        SMALL_FLOATS.into_iter().for_each(|(name, list)| add(list, Meaning::Named(name)));
        let wanted = Vec::from_iter(SMALL_FLOATS.iter().map(|it| it.0).chain(added.iter().map(|it| &*it.1)));
        for module in &model.modules {
            for ty in module.kernels.iter().flat_map(payloads) {
                for name in wanted.iter().filter(|name| ty.is_called(name)) {
                    named.entry((module.language, *name)).or_insert(ty);
                }
            }
        }
        for (word, name) in added {
            if !named.keys().any(|(_, known)| known == name) {
                return Err(Diagnostic::error(format!(
                    "{word:?} cannot stand for `{name}`: no kernel takes that type"
                ))
                .help("it needs a known size, and a typedef goes by the type beneath it"));
            }
            add(&words(word).to_lowercase(), Meaning::Named(name));
        }
        let longest = meanings.keys().map(|words: &String| words.split('_').count()).max().unwrap_or(0);
        Ok(Self { meanings, longest, named })
    }

    /// Adds a kernel's name. A template's argument is a type even if it has no word.
    pub fn add_name(&self, kernel: &Kernel, language: Language, titles: &Titles, parts: &mut Parts) {
        for Segment { identifier, arguments } in kernel.path() {
            let mut title = identifier.clone();
            for argument in arguments.iter().flatten() {
                match argument {
                    TemplateArgument::Type { ty, is_const: false, .. } if is_parameter(ty) => {
                        self.add_words(&std::mem::take(&mut title), kernel, language, parts);
                        parts.add_type(ty.clone());
                    }
                    _ => titles.add_words(&identifier, argument, &mut title),
                }
            }
            self.add_words(&title, kernel, language, parts);
        }
    }

    pub fn add_words(&self, text: &str, kernel: &Kernel, language: Language, parts: &mut Parts) {
        let text = words(text);
        let mut rest = &Vec::from_iter(text.split_terminator('_'))[..];
        while let [first, ..] = rest {
            let as_type = |length| {
                Some((length, self.type_for(&rest.get(..length)?.join("_").to_lowercase(), kernel, language)?))
            };
            let found = (1..=self.longest).rev().find_map(as_type);
            rest = &rest[found.as_ref().map_or(1, |(length, _)| *length)..];
            match found {
                Some((_, ty)) => parts.add_type(ty),
                None => parts.words.push(Some((*first).to_owned())),
            }
        }
    }

    /// As the kernel's own arguments have it, if they do.
    fn type_for(&self, words: &str, kernel: &Kernel, language: Language) -> Option<Arc<Type>> {
        match *self.meanings.get(words)? {
            Meaning::Named(name) => {
                payloads(kernel).find(|ty| ty.is_called(name)).or(self.named.get(&(language, name)).copied()).cloned()
            }
            Meaning::Number { scalar, name, is_certain } => {
                let own = payloads(kernel).filter(|ty| matches!(ty.shape, Shape::Scalar(it) if it == scalar));
                let name = match (language, scalar) {
                    (Language::Cuda, F16) => "__half",
                    (Language::OpenCl, I64 | U64) => name.trim_end_matches(" long"),
                    _ => name,
                };
                own.min_by_key(|ty| ty.is_pointer_sized)
                    .cloned()
                    .or_else(|| is_certain.then(|| Type::scalar(name, scalar)))
            }
        }
    }
}

impl Parts {
    pub fn add_type(&mut self, ty: Arc<Type>) {
        self.words.push(None);
        self.types.push(ty);
    }
}

/// Whether a Rust type stands for it and for little else. All pointers are one number there.
pub fn is_parameter(ty: &Type) -> bool {
    ty.layout.is_some() && !matches!(ty.shape, Shape::Pointer(_) | Shape::Array(..))
}

fn payloads(kernel: &Kernel) -> impl Iterator<Item = &Arc<Type>> {
    kernel.bound_args().iter().map(|arg| arg.payload()).filter(|ty| is_parameter(ty))
}
