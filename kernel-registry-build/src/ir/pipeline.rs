//! The functions that pipelines are made from, and the plans that come of them.

use std::sync::Arc;

use kernel_registry::pipeline::Input;

use super::contract::Constant;
use super::{Arg, Name, Type};
use crate::base::Span;

/// What a module has beside its kernels.
pub struct Functions {
    pub list: Vec<Function>,
    /// The names of its kernels and variables.
    pub other_names: Vec<String>,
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
    /// Along the first axis, that of a thread in its group and that of the group.
    pub local_id: &'static str,
    pub group_id: &'static str,
    /// What stands before a function that kernels call, and before a variable that a group shares.
    pub function: &'static str,
    pub local: &'static str,
    pub barrier: &'static str,
}

impl Syntax {
    /// For a language in which no kernel is generated.
    #[cfg(any(feature = "wgsl", feature = "pipelines"))]
    pub const NONE: Self = Self {
        is_cpp: false,
        kernel: "",
        global: "",
        long: "",
        thread_ids: [""; 3],
        local_id: "",
        group_id: "",
        function: "",
        local: "",
        barrier: "",
    };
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
    pub result: Option<Arc<Type>>,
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
    /// The signed arguments that bound a loop and are compared as unsigned. The plan does not hold if one is negative.
    pub wrapping_bounds: Vec<usize>,
}

#[derive(Clone)]
pub enum Step {
    Launch(String, Vec<Input>),
    Loop(i64, Input, Vec<Step>),
}

/// A function that runs loop kernels one after another.
///
/// All its kernels take the function's parameters, then `kgen_frame`, and last the `unsigned` `kgen_flag`. The host
/// launches `control` in one thread, with the flag 1 the first time and 0 later. That runs up to the next loop, and
/// leaves four 64-bit numbers at the start of the frame: which of `loops` is due, counted from 1 and 0 at the end, and
/// its threads along each axis. For a loop, the flag is 1 on a CPU.
pub struct Chain {
    pub name: String,
    pub doc: String,
    pub control: String,
    pub frame_size: u64,
    pub loops: Vec<Loop>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Loop {
    /// It checks its bounds.
    pub kernel: String,
    /// The threads of a work-group, along each axis that it has.
    pub group: Vec<u32>,
    /// If it reduces: the kernel that follows in one work-group. Both must then have groups of just that size.
    pub join: Option<String>,
}

/// A C++ class, whose methods have become functions.
pub struct Class {
    pub name: String,
    pub doc: String,
    /// The kernel that gives the members their first values, in one thread. It takes `kgen_data`, a struct of the
    /// members, if there are any; `kgen_sizes`, if there are containers; and then those, by their own names.
    ///
    /// `kgen_sizes` has three 32-bit numbers for each container: its size, its capacity, and how many elements were
    /// pushed for which it had no room.
    pub constructor: String,
    pub methods: Vec<Method>,
}

/// A control function of a class.
pub struct Method {
    pub name: String,
    pub doc: String,
    pub span: Span,
    /// The name of its pipeline or its chain.
    pub function: String,
    /// How many parameters it has of its own. Some of the constructor's follow them, under the same names.
    pub parameters: usize,
}

/// What a generated kernel uses. The order is that of the runtime's `Use`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum UseKind {
    Function,
    Variable,
    Texture,
    Feature,
}
