//! The private statics that kernels and modules share: texts, signatures, arguments and types, each written once.
//!
//! All sources are referred to from this one Rust module. A second one would be another code generation unit, and the
//! compiler would give it a copy of its own. For the same reason a shared list is an array, and no reference to one.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use super::{Embedded, List, docs, put, spirv};
use crate::collections::Map;
use crate::hash;
use crate::model::{Arg, Edit, Kernel, Passing, Shape, Text, Type, Variable};
use crate::source::SourceFile;

#[derive(Default)]
pub struct Tables {
    pub code: String,
    /// Macros that expand to the signatures in the docs, which must stand before their use.
    pub macros: String,
    /// By their name in the sources folder.
    pub files: Vec<(String, Embedded)>,
    sources_folder: String,
    /// By their hash: the index in `F` of each text file, and the name of each other file.
    sources: Map<u64, usize>,
    binaries: Map<u64, String>,
    /// By the first letter of their names and a hash of their content.
    statics: Map<u64, Name>,
    signature_docs: Map<u64, String>,
    /// The kernels' details in `SHARED`, and by their hash the index of each.
    details: Vec<Name>,
    details_indices: Map<u64, usize>,
}

/// The name of a static.
#[derive(Clone, Copy)]
pub struct Name(char, usize);

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(self.0)?;
        self.1.fmt(f)
    }
}

impl Tables {
    pub fn new(sources_folder: String) -> Self {
        Self { sources_folder, ..Self::default() }
    }

    /// Writes the statics that can only be complete at the end: `SHARED`, `HEADERS`, and `F` for the text files.
    pub fn finish(&mut self, headers: &[(String, Arc<SourceFile>)]) {
        put!(self.code, "pub static SHARED: Shared = shared(&F, &[{}]);\n", List("&", &self.details));
        let rows: Vec<_> = headers.iter().map(|(path, file)| format!("({path:?}, F[{}])", self.source(file))).collect();
        put!(self.code, "pub static HEADERS: [(&str, &str); {}] = [{}];\n", rows.len(), List("", &rows));
        put!(self.code, "pub static F: [&str; {}] = [\n", self.sources.len());
        for (name, file) in &self.files {
            if let Embedded::Text(_) = file {
                put!(self.code, "include_str!(\"{}/{name}\"),\n", self.sources_folder);
            }
        }
        self.code += "];\n";
    }

    /// The name of the static with this content. `make` gives its value, if it is not there yet.
    pub fn intern(&mut self, letter: char, ty: &dyn Display, content: u64, make: &dyn Fn(&mut Self) -> String) -> Name {
        let key = hash::mix(content, letter as u64);
        if let Some(&name) = self.statics.get(&key) {
            return name;
        }
        let value = make(self);
        let name = Name(letter, self.statics.len());
        put!(self.code, "pub static {name}: {ty} = {value};\n");
        *self.statics.entry(key).or_insert(name)
    }

    /// The index in `SHARED` of the kernel details with this value.
    pub fn share_details(&mut self, value: &str) -> usize {
        let (content, next) = (hash::mix_str(0, value), self.details.len());
        let index = *self.details_indices.entry(content).or_insert(next);
        if index == next {
            let name = self.intern('K', &"KernelDetails", content, &|_| value.into());
            self.details.push(name);
        }
        index
    }

    pub fn source(&mut self, file: &Arc<SourceFile>) -> usize {
        let next = self.sources.len();
        let index = *self.sources.entry(file.hash).or_insert(next);
        if index == next {
            self.files.push((format!("{:016x}.txt", file.hash), Embedded::Text(file.clone())));
        }
        index
    }

    /// An expression for these bytes.
    pub fn bytes(&mut self, bytes: &Arc<[u8]>, extension: &str) -> String {
        let hash = hash::mix_bytes(0, bytes);
        let name = self.binaries.entry(hash).or_insert_with(|| {
            let name = format!("{hash:016x}.{extension}");
            self.files.push((name.clone(), Embedded::Binary(bytes.clone())));
            name
        });
        format!("include_bytes!(\"{}/{name}\")", self.sources_folder)
    }

    pub fn text(&mut self, text: &Text) -> Name {
        self.intern('X', &"Text", text.hash, &|this| {
            format!("text(F[{}], {:?}, &[{}])", this.source(&text.file), edits(text), List("&", &this.includes(text)))
        })
    }

    pub fn includes(&mut self, text: &Text) -> Vec<Name> {
        text.edits.iter().filter_map(|edit| Some(self.text(edit.include.as_ref()?))).collect()
    }

    pub fn signature(&mut self, kernel: &Kernel) -> Name {
        self.intern('S', &format_args!("[&Arg; {}]", kernel.args.len()), signature_hash(kernel), &|this| {
            format!("[{}]", List("", &kernel.args.iter().map(|arg| this.arg(arg)).collect::<Vec<_>>()))
        })
    }

    /// An attribute that ends a kernel's docs with its arguments.
    pub fn signature_doc(&mut self, kernel: &Kernel) -> &str {
        const LONGEST_REPEATED: usize = 256;
        let number = self.signature_docs.len();
        self.signature_docs.entry(signature_hash(kernel)).or_insert_with(|| {
            let text = docs::kernel_tail(kernel);
            if text.len() <= LONGEST_REPEATED {
                return format!("#[doc = {text:?}]");
            }
            put!(self.macros, "#[cfg(doc)] macro_rules! __signature_{number} {{ () => {{ {text:?} }}; }}\n");
            format!("#[cfg_attr(doc, doc = __signature_{number}!())]")
        })
    }

    fn arg(&mut self, arg: &Arg) -> Name {
        self.intern('A', &"&Arg", arg.fingerprint, &|this| {
            let (name, spelling, ty, kind) = (&arg.name, &arg.spelling, this.ty(&arg.ty), arg.kind());
            let mut value = format!("arg({name:?}, {spelling:?}, &{ty}, ArgKind::{kind:?})");
            match arg.passing {
                Passing::Pointer { space, is_const, is_restrict } => {
                    let space = space.map_or("None".into(), |space| format!("Some(AddressSpace::{space:?})"));
                    value = format!("with_pointer({value}, {space}, {is_const}, {is_restrict})");
                }
                Passing::Image(access) | Passing::Pipe(access) => {
                    value = format!("with_access({value}, Access::{access:?})")
                }
                Passing::Value | Passing::Sampler => {}
            }
            if let Some(resource) = arg.resource {
                value = format!("with_resource({value}, &{})", spirv::resource(resource));
            }
            if let Some(axis) = arg.extent {
                value = format!("with_extent({value}, {axis})");
            }
            format!("&{value}")
        })
    }

    pub fn ty(&mut self, ty: &Type) -> Name {
        self.intern('T', &"Type", ty.fingerprint, &|this| {
            let layout = ty.layout.map(|layout| [layout.size, layout.align]);
            let mut value = format!("ty({:?}, TypeKind::{:?}, {layout:?})", ty.name, ty.kind());
            if let Shape::Scalar(scalar) | Shape::Vector(scalar, _) | Shape::Enum(Some(scalar), _) = ty.shape {
                value = format!("with_scalar({value}, Scalar::{scalar:?})");
            }
            if let Shape::Pointer(element) | Shape::Array(element, _) = &ty.shape {
                value = format!("with_element({value}, &{})", this.ty(element));
            }
            match &ty.shape {
                Shape::Vector(_, lanes) => value = format!("with_count({value}, {lanes})"),
                Shape::Array(_, Some(count)) => value = format!("with_count({value}, {count})"),
                Shape::Record(record) => {
                    value = format!("with_fields({value}, &[");
                    for field in &record.fields {
                        put!(value, "field({:?}, &{}, {:?}), ", field.name, this.ty(&field.ty), field.offset);
                    }
                    value += "])";
                }
                Shape::Enum(_, enumerators) => {
                    let known: Vec<_> = enumerators.iter().filter_map(|it| Some((&it.name, it.value?))).collect();
                    value = format!("with_enumerators({value}, &{known:?})");
                }
                _ => {}
            }
            value
        })
    }

    pub fn variables(&mut self, variables: &[Arc<Variable>]) -> Name {
        let content = variables.iter().fold(0, |hash, variable| hash::mix(hash, variable_hash(variable)));
        self.intern('L', &format_args!("[&Variable; {}]", variables.len()), content, &|this| {
            format!("[{}]", List("&", &variables.iter().map(|variable| this.variable(variable)).collect::<Vec<_>>()))
        })
    }

    fn variable(&mut self, variable: &Variable) -> Name {
        self.intern('V', &"Variable", variable_hash(variable), &|this| {
            let (Variable { name, spelling, space, is_initialized, .. }, ty) = (variable, this.ty(&variable.ty));
            format!("variable({name:?}, {spelling:?}, &{ty}, AddressSpace::{space:?}, {is_initialized})")
        })
    }
}

/// In the form that the runtime's `Text` describes.
pub fn edits(text: &Text) -> String {
    let mut edits = String::new();
    for Edit { start, end, glue, include } in &text.edits {
        put!(edits, "{start},{end},{}:{glue}{}", glue.len(), if include.is_some() { "+" } else { "" });
    }
    edits
}

fn variable_hash(variable: &Variable) -> u64 {
    let hash = hash::mix_str(hash::mix_str(variable.ty.fingerprint, &variable.name), &variable.spelling);
    hash::mix(hash, (variable.space as u64) << 1 | u64::from(variable.is_initialized))
}

fn signature_hash(kernel: &Kernel) -> u64 {
    let (mut hash, mut args) = (kernel.incomplete.is_some().into(), &kernel.args[..]);
    while let [arg, rest @ ..] = args {
        (hash, args) = (hash::mix(hash, arg.fingerprint), rest);
    }
    hash
}
