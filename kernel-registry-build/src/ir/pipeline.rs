//! The functions that pipelines are made from, and the plans that come of them.

use std::sync::Arc;

use kernel_registry::pipeline::Input;

use super::contract::Constant;
use super::{Arg, Name, Type};
use crate::base::Span;

/// What a module has beside its kernels.
pub struct Functions {
    pub list: Vec<Function>,
    /// The macros that would expand the functions' words once more at the module's end.
    pub macros: Vec<String>,
    pub syntax: Syntax,
}

/// How a language spells the frame of a kernel.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub is_cpp: bool,
    pub kernel: &'static str,
    /// What stands before the type of a buffer's elements.
    pub global: &'static str,
    /// A signed type of 64 bits.
    pub long: &'static str,
    /// A thread's index in the whole range, along each axis.
    pub thread_ids: [&'static str; 3],
}

/// A function that is no kernel.
pub struct Function {
    pub name: Word,
    /// The CUDA namespace that it stands in, or nothing.
    pub namespace: Name,
    pub doc: String,
    /// Those that a contract may name.
    pub constants: Vec<Constant>,
    pub is_on_device: bool,
    pub is_template: bool,
    /// `None` if they could not all be read. Each has its declaration as written.
    pub parameters: Option<Vec<(Arc<Arg>, String)>>,
    /// Between its braces.
    pub body: Vec<Word>,
}

/// A token after macro expansion.
#[derive(Clone)]
pub struct Word {
    pub text: String,
    pub span: Span,
    pub class: WordClass,
    /// Whether it is the name of a macro, and came out of that macro.
    pub is_own_expansion: bool,
}

#[derive(Clone)]
pub enum WordClass {
    /// A name that is neither a keyword nor a type.
    Name,
    /// A word that may be part of a type, and the type if it is all of one.
    Type(Option<Arc<Type>>),
    Other,
}

pub struct Pipeline {
    pub name: String,
    /// Kernels go by their names.
    pub fused: String,
    /// Each with the size of a slot.
    pub scratch: Vec<(String, u64)>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    Launch(String, Vec<Input>),
    Loop(i64, Input, Vec<Step>),
}

/// What a generated kernel uses. The order is that of the runtime's `Use`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum UseKind {
    Function,
    Variable,
    Texture,
    Feature,
}
