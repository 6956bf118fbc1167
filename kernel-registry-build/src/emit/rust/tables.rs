//! The private statics that kernels and modules share: texts, signatures, arguments and types, each written once.
//!
//! All sources are referred to from this one Rust module. A second one would be another code generation unit, and the
//! compiler would give it a copy of its own.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::names::ident;
use super::{Code, Embedded, docs, opencl, option, spirv};
use crate::hash::{self, Map};
use crate::model::{Arg, Compiled, GcnBlock, GcnParam, Kernel, Number, Passing, Shape, Text, Texture, Type, Variable};
use crate::source::SourceFile;

pub struct Tables {
    pub code: Code,
    /// Macros that expand to the signatures in the docs, which must stand before their use.
    pub macros: Code,
    pub sources: BTreeMap<String, Embedded>,
    sources_folder: String,
    /// By the first letter of their names and a hash of their content.
    statics: Map<u64, Ident>,
    signature_docs: Map<u64, TokenStream>,
}

/// The name of a fieldless variant of one of the runtime's enums.
pub fn variant(value: impl Debug) -> Ident {
    ident(&format!("{value:?}"))
}

impl Tables {
    pub fn new(sources_folder: String) -> Self {
        let (code, macros, sources, statics, signature_docs) = Default::default();
        Self { code, macros, sources, sources_folder, statics, signature_docs }
    }

    /// The name of the static with this content. `make` gives its type and its value, if it is not there yet.
    fn intern(
        &mut self,
        letter: char,
        content: u64,
        make: impl FnOnce(&mut Self) -> (TokenStream, TokenStream),
    ) -> Ident {
        let key = hash::mix(content, letter as u64);
        if let Some(name) = self.statics.get(&key) {
            return name.clone();
        }
        let (ty, value) = make(self);
        let name = ident(&format!("{letter}{}", self.statics.len()));
        self.code.item(quote!(pub static #name: #ty = #value;));
        self.statics.insert(key, name.clone());
        name
    }

    fn source(&mut self, file: &Arc<SourceFile>) -> Ident {
        self.intern('F', file.hash, |this| {
            let name = format!("{:016x}.txt", file.hash);
            let path = format!("{}/{name}", this.sources_folder);
            this.sources.insert(name, Embedded::Text(file.clone()));
            (quote!(&str), quote!(include_str!(#path)))
        })
    }

    pub fn headers(&mut self, headers: &[(String, Arc<SourceFile>)]) -> Ident {
        self.intern('H', 0, |this| {
            let (paths, sources): (Vec<_>, Vec<_>) =
                headers.iter().map(|(path, file)| (path, this.source(file))).unzip();
            (quote!(&[(&str, &str)]), quote!(&[#((#paths, #sources)),*]))
        })
    }

    pub fn text(&mut self, text: &Text) -> Ident {
        self.intern('X', text.hash, |this| {
            let source = this.source(&text.file);
            let edits = text.edits.iter().map(|edit| {
                let (start, end, glue) =
                    (Literal::u32_unsuffixed(edit.start), Literal::u32_unsuffixed(edit.end), &edit.glue);
                match edit.include.as_ref().map(|included| this.text(included)) {
                    Some(included) => quote!(Edit::include(#start, #end, #glue, &#included)),
                    None => quote!(Edit::replace(#start, #end, #glue)),
                }
            });
            (quote!(Text), quote!(Text::new(#source, &[#(#edits),*])))
        })
    }

    /// The path by which the generated code can include these bytes.
    pub fn embed(&mut self, bytes: &Arc<[u8]>, extension: &str) -> String {
        let name = format!("{:016x}.{extension}", hash::mix_bytes(0, bytes));
        let path = format!("{}/{name}", self.sources_folder);
        self.sources.insert(name, Embedded::Binary(bytes.clone()));
        path
    }

    pub fn compiled(&mut self, compiled: &Compiled) -> Ident {
        let Compiled { architectures, newest, ptx, fatbin, checks, .. } = compiled;
        let newest = newest.iter().copied().map(option);
        let ptx: Vec<_> = ptx.iter().map(|file| self.source(file)).collect();
        let checks = option(checks.as_ref().map(|file| self.source(file)));
        let fatbin =
            option(fatbin.as_ref().map(|bytes| self.embed(bytes, "fatbin")).map(|path| quote!(include_bytes!(#path))));
        let value = quote!(Compiled::new(&[#(#architectures),*], &[#(#newest),*], &[#(#ptx),*], #fatbin, #checks));
        self.intern('C', hash::mix_str(0, &value.to_string()), |_| (quote!(Compiled), value))
    }

    pub fn options(&mut self, options: &[String]) -> Ident {
        let content = options.iter().fold(0, |hash, option| hash::mix_str(hash, option));
        self.intern('O', content, |_| (quote!(&[&str]), quote!(&[#(#options),*])))
    }

    pub fn constants(&mut self, constants: &[(String, Number)]) -> Ident {
        let (words, conditions): (Vec<_>, Vec<_>) =
            constants.iter().filter_map(|(name, value)| opencl::constant_claim(name, *value)).unzip();
        let content = conditions.iter().fold(0, |hash, condition| hash::mix_str(hash, condition));
        self.intern('N', content, |_| (quote!(&[(&str, &str)]), quote!(&[#((#words, #conditions)),*])))
    }

    /// The static with the kernel's arguments, and an expression for their text in its docs.
    pub fn signature(&mut self, kernel: &Kernel) -> (Ident, TokenStream) {
        const LONGEST_REPEATED: usize = 256;
        let content =
            kernel.args.iter().fold(kernel.incomplete.is_some().into(), |hash, arg| hash::mix(hash, arg.fingerprint));
        let name = self.intern('S', content, |this| {
            let args = kernel.args.iter().map(|arg| this.arg(arg));
            (quote!(&[&Arg]), quote!(&[#(&#args),*]))
        });
        let doc = self.signature_docs.entry(content).or_insert_with(|| {
            let text = docs::kernel_tail(kernel);
            if text.len() <= LONGEST_REPEATED {
                return text.into_token_stream();
            }
            let name = ident(&format!("__kernel_signature_{}", name.to_string().to_lowercase()));
            self.macros.item(quote!(macro_rules! #name { () => { #text }; }));
            quote!(#name!())
        });
        (name, doc.clone())
    }

    fn arg(&mut self, arg: &Arg) -> Ident {
        self.intern('A', arg.fingerprint, |this| {
            let (name, spelling, ty, kind) = (&arg.name, &arg.spelling, this.ty(&arg.ty), variant(arg.kind()));
            let details = match arg.passing {
                Passing::Pointer { space, is_const, is_restrict } => {
                    let space = option(space.map(variant).map(|space| quote!(AddressSpace::#space)));
                    quote!(.with_pointer(#space, #is_const, #is_restrict))
                }
                Passing::Image(access) | Passing::Pipe(access) => {
                    let access = variant(access);
                    quote!(.with_access(Access::#access))
                }
                Passing::Value | Passing::Sampler => TokenStream::new(),
            };
            let extent = arg.extent.map(|axis| quote!(.with_extent(#axis)));
            let resource = arg.resource.map(spirv::resource);
            (quote!(Arg), quote!(Arg::new(#name, #spelling, &#ty, ArgKind::#kind) #details #resource #extent))
        })
    }

    fn ty(&mut self, ty: &Type) -> Ident {
        self.intern('T', ty.fingerprint, |this| {
            let layout = option(
                ty.layout.map(|layout| [layout.size, layout.align]).map(|[size, align]| quote!([#size, #align])),
            );
            let (name, kind) = (&ty.name, variant(ty.kind()));
            let mut value = quote!(Type::new(#name, TypeKind::#kind, #layout));
            if let Shape::Scalar(scalar) | Shape::Vector(scalar, _) | Shape::Enum(Some(scalar), _) = ty.shape {
                let scalar = variant(scalar);
                value.extend(quote!(.with_scalar(Scalar::#scalar)));
            }
            if let Shape::Pointer(element) | Shape::Array(element, _) = &ty.shape {
                let element = this.ty(element);
                value.extend(quote!(.with_element(&#element)));
            }
            match &ty.shape {
                Shape::Vector(_, lanes) => value.extend([u64::from(*lanes)].map(|count| quote!(.with_count(#count)))),
                Shape::Array(_, Some(count)) => value.extend(quote!(.with_count(#count))),
                Shape::Record(record) => {
                    let fields = record.fields.iter().map(|field| {
                        let (name, ty, offset) = (&field.name, this.ty(&field.ty), option(field.offset));
                        quote!(Field::new(#name, &#ty, #offset))
                    });
                    value.extend(quote!(.with_fields(&[#(#fields),*])));
                }
                Shape::Enum(_, enumerators) => {
                    let known = enumerators.iter().filter_map(|item| {
                        let (name, number) = (&item.name, Literal::i128_unsuffixed(item.value?));
                        Some(quote!((#name, #number)))
                    });
                    value.extend(quote!(.with_enumerators(&[#(#known),*])));
                }
                _ => {}
            }
            (quote!(Type), value)
        })
    }

    pub fn variables(&mut self, variables: &[Arc<Variable>]) -> Ident {
        let content = variables.iter().fold(0, |hash, variable| hash::mix(hash, variable_hash(variable)));
        self.intern('L', content, |this| {
            let variables = variables.iter().map(|variable| this.variable(variable));
            (quote!(&[&Variable]), quote!(&[#(&#variables),*]))
        })
    }

    fn variable(&mut self, variable: &Variable) -> Ident {
        self.intern('V', variable_hash(variable), |this| {
            let Variable { name, spelling, is_initialized, .. } = variable;
            let (ty, space) = (this.ty(&variable.ty), variant(variable.space));
            (quote!(Variable), quote!(Variable::new(#name, #spelling, &#ty, AddressSpace::#space, #is_initialized)))
        })
    }

    pub fn gcn_blocks(&mut self, blocks: &[GcnBlock]) -> Ident {
        let values = blocks.iter().map(|GcnBlock { name, span, params, body, code, body_line, condition }| {
            let params = params
                .iter()
                .map(|GcnParam { name, spelling, gcn_type }| quote!(gcn::Param::new(#name, #spelling, #gcn_type)));
            let (file, line, start, end) = (&span.file.key, span.line(), span.start, span.end);
            let condition = option(condition.as_ref());
            quote!(gcn::Block::new(#name, &[#(#params),*], [#body, #code], #file, [#start, #end], [#line, #body_line], #condition))
        });
        let value = quote!(&[#(#values),*]);
        self.intern('G', hash::mix_str(0, &value.to_string()), |_| (quote!(&[gcn::Block]), value))
    }

    pub fn textures(&mut self, textures: &[Texture]) -> Ident {
        let values = textures.iter().map(|texture| {
            let (name, ty, dimensions) = (&texture.name, self.ty(&texture.ty), option(texture.dimensions));
            let mode = option(texture.read_mode.map(variant).map(|mode| quote!(ReadMode::#mode)));
            quote!(Texture::new(#name, &#ty, #dimensions, #mode))
        });
        let value = quote!(&[#(#values),*]);
        self.intern('U', hash::mix_str(0, &value.to_string()), |_| (quote!(&[Texture]), value))
    }
}

fn variable_hash(variable: &Variable) -> u64 {
    let hash = hash::mix_str(hash::mix_str(variable.ty.fingerprint, &variable.name), &variable.spelling);
    hash::mix(hash, (variable.space as u64) << 1 | u64::from(variable.is_initialized))
}
