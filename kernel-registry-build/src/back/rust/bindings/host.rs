//! Rust declarations of a static library's host functions.

use std::sync::Arc;

use kernel_registry::Scalar;
use proc_macro2::TokenStream;
use quote::quote;

use super::passing::is_passed_alike;
use crate::back::rust::{Case, Code, Types, docs, names};
use crate::ir::{Arg, HostFunction, Module, Shape, Type};

/// `root` leads from the module to the registry. With `has_cudarc`, handles are those of `cudarc`.
pub fn write(module: &Module, types: &Types<'_>, has_cudarc: bool, root: &TokenStream, code: &mut Code) {
    let (all, rust) = (module.linked_functions(), Rust { types, has_cudarc });
    if all.is_empty() {
        return;
    }
    let (mut doc, mut declarations) = (String::from("The host functions that this file defines."), Vec::new());
    for (function, ident) in all.iter().zip(names::allocate(Case::Field, &[], all.iter().map(|it| it.symbol()))) {
        match rust.signature(function) {
            Ok(signature) => declarations.push((function, ident, signature)),
            Err(cause) => doc += &docs::escape(&format!("\n\n{} has no declaration: {cause}.", function.symbol())),
        }
    }
    code.doc(&doc);
    code.open(quote!(pub mod host));
    code.items(quote!(use super::#root types as ty;));
    code.open(quote!(#[allow(unsafe_code, improper_ctypes)] unsafe extern "C"));
    for (function, ident, signature) in declarations {
        let (symbol, comment) = (function.symbol(), &function.head.doc);
        code.doc(&docs::escape(&if comment.is_empty() {
            format!("The host function {symbol}.")
        } else {
            comment.clone()
        }));
        code.items(quote!(#[link_name = #symbol] pub fn #ident #signature;));
    }
    code.close();
    code.close();
}

struct Rust<'a> {
    types: &'a Types<'a>,
    has_cudarc: bool,
}

impl Rust<'_> {
    fn signature(&self, HostFunction { head, result, has_namesake }: &HostFunction) -> Result<TokenStream, String> {
        if *has_namesake {
            return Err("another module or variant defines it too, and the linker may take either".into());
        }
        if let Some(unknown) = &head.incomplete {
            return Err(format!("{unknown} may stand for more arguments"));
        }
        let convert = |arg: &Arc<Arg>| {
            self.argument(arg).ok_or_else(|| format!("Rust may not pass {} by value as C++ does", arg.ty.name))
        };
        let (fields, args) = (names::arguments(head), head.args.iter().map(convert).collect::<Result<Vec<_>, _>>()?);
        let result = result.as_ref().ok_or("its result's type is unknown")?;
        let result = (!matches!(result.ty.shape, Shape::Void)).then(|| convert(result)).transpose()?.into_iter();
        Ok(quote!((#(#fields: #args),*) #(-> #result)*))
    }

    fn argument(&self, arg: &Arg) -> Option<TokenStream> {
        match &arg.ty.shape {
            Shape::Scalar(Scalar::Bool) => Some(quote!(bool)),
            Shape::Pointer(pointee) => {
                let inner = arg.written.indirections.iter().rev().skip(1).map(|it| it.is_const);
                Some(self.pointer(pointee, arg.points_to_const(), &Vec::from_iter(inner)))
            }
            _ => self
                .special(&arg.ty)
                .or_else(|| self.types.qualified(&arg.ty).filter(|_| is_passed_alike(&arg.ty, self.types))),
        }
    }

    /// `inner` says of each pointer beneath whether it leads to a constant.
    fn pointer(&self, pointee: &Type, is_const: bool, inner: &[bool]) -> TokenStream {
        let target = match &pointee.shape {
            Shape::Pointer(next) => {
                Some(self.pointer(next, inner.first() == Some(&true), inner.get(1..).unwrap_or_default()))
            }
            _ => self.special(pointee).or_else(|| self.types.qualified(pointee)),
        };
        let target = target.unwrap_or_else(|| quote!(::core::ffi::c_void));
        if is_const { quote!(*const #target) } else { quote!(*mut #target) }
    }

    /// The types that mean more on the host than their bytes.
    fn special(&self, ty: &Type) -> Option<TokenStream> {
        let sys = quote!(::kernel_registry::cuda::cudarc::driver::sys);
        Some(match (&*ty.name, &ty.shape) {
            _ if self.types.bindings.mapping(ty).is_some() => return None,
            ("char", _) => quote!(::core::ffi::c_char),
            ("cudaError_t", Shape::Opaque) => quote!(::core::ffi::c_uint),
            ("cudaStream_t" | "CUstream", Shape::Opaque) if self.has_cudarc => quote!(#sys::CUstream),
            ("cudaEvent_t" | "CUevent", Shape::Opaque) if self.has_cudarc => quote!(#sys::CUevent),
            (
                "cudaStream_t" | "CUstream" | "cudaEvent_t" | "CUevent" | "cudaArray_t" | "cudaGraphExec_t",
                Shape::Opaque,
            ) => {
                quote!(*mut ::core::ffi::c_void)
            }
            _ => return None,
        })
    }
}
