//! Names that mean nothing else in OpenCL C or CUDA. A name of the user's is kept wherever it can be.

use regex::Regex;

use crate::base::Set;
use crate::ir::Shape;
use crate::ir::code::{Callee, Class, Code, ExprKind, Statement};

/// The keywords, types and variables that C++ lacks, and the functions that generated code calls.
const RESERVED: &str = "kernel global local constant private generic restrict read_only write_only read_write pipe \
    half quad complex imaginary uniform uchar ushort uint ulong vec_step typeof kgen dim3 threadIdx blockIdx blockDim \
    gridDim warpSize barrier get_global_id get_local_id get_group_id atomic_inc atomic_dec NULL NAN INFINITY MAXFLOAT \
    linux unix errno stdin stdout stderr EOF";
const RESERVED_STARTS: [&str; 13] =
    ["kgen_", "__", "cl_", "CL_", "CLK_", "M_", "FLT_", "DBL_", "HALF_", "FP_", "HUGE_", "CUDA", "cudaError"];
const LANES: &str = "bool char uchar short ushort int uint long ulong longlong ulonglong float double half";

#[derive(Clone)]
pub struct Names {
    /// All that the source has, and all that were given out.
    taken: Set<String>,
    /// Those that no variable may hide: of types and of containers.
    outer: Set<String>,
    /// Those of containers that would hide a function of the library that is called.
    hiding: Set<String>,
}

fn is_reserved(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    RESERVED.split(' ').any(|it| it == name)
        || RESERVED_STARTS.iter().any(|start| name.starts_with(start))
        || stem != name && LANES.split(' ').any(|it| it == stem)
        || name.ends_with("_t")
        || name.ends_with("_MAX")
        || name.ends_with("_MIN")
}

/// A message about the translation, with the names of the source.
pub fn as_written(message: &str) -> String {
    const GENERATED: [(&str, &str); 6] = [
        ("kgen_(data|sizes|this)->", ""),
        (r"\[kgen_i\]", "[…]"),
        (r"\(kgen_copy[0-9]+=(.*?),&kgen_copy[0-9]+\)", "&$1"),
        (r"kgen_([a-z0-9]+)_[a-zA-Z0-9_]+\(", "$1("),
        (r",kgen_(data|sizes)[a-zA-Z0-9_,]*\)|(\()kgen_(data|sizes)[a-zA-Z0-9_,]*\)", "$2)"),
        (r"_[0-9]+\(", "("),
    ];
    GENERATED.into_iter().fold(message.to_owned(), |message, (pattern, written)| match Regex::new(pattern) {
        Ok(pattern) => pattern.replace_all(&message, written).into_owned(),
        Err(_) => message,
    })
}

impl Names {
    pub fn new(code: &Code, classes: &[Class]) -> Self {
        let (outer, hiding) = Default::default();
        let mut names = Self { taken: code.words.iter().map(|word| word.text.clone()).collect(), outer, hiding };
        let expressions = code.routines.iter().flat_map(|it| it.body.iter().flatten()).flat_map(Statement::expressions);
        let called = Set::from_iter(expressions.filter_map(|it| match &it.kind {
            ExprKind::Call(Callee::Other(name), _) => Some(name),
            _ => None,
        }));
        let variables = code.routines.iter().flat_map(|it| it.variables.iter().chain([&it.result]));
        let mut open = Vec::from_iter(variables.map(|it| &it.ty).chain(classes.iter().map(|it| &it.ty)));
        let mut seen = Set::default();
        while let Some(ty) = open.pop() {
            if let Shape::Record(record) = &ty.shape {
                let containers = record.fields.iter().filter(|it| it.ty.is_container()).map(|it| &it.name);
                names.hiding.extend(containers.clone().filter(|name| called.contains(name)).cloned());
                let containers = containers.map(|name| names.member(name));
                names.outer.extend(Vec::from_iter(containers.chain(ty.name.rsplit("::").next().map(str::to_owned))));
            }
            open.extend(ty.parts().filter(|part| seen.insert(&part.name)));
        }
        names
    }

    /// A name that nothing has: this one, or else it with a number.
    pub fn fresh(&mut self, stem: &str) -> String {
        if self.taken.insert(stem.into()) { stem.into() } else { self.numbered(stem) }
    }

    /// OpenCL has hundreds of functions, and none whose name ends in `_` and a number.
    pub fn numbered(&mut self, stem: &str) -> String {
        (1..).map(|number| format!("{stem}_{number}")).find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    /// A struct keeps its name unless another has it, or it may be a built-in's, as those in lower case are.
    pub fn ty<'n>(&mut self, qualified: &str, mut others: impl Iterator<Item = &'n String>) -> String {
        let name = qualified.rsplit("::").next().unwrap_or_default();
        let capital = name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect::<String>();
        let is_own = name == capital && !is_reserved(name) && !others.any(|other| other == name);
        if is_own { capital } else { self.fresh(capital.trim_start_matches('_')) }
    }

    pub fn member(&self, name: &str) -> String {
        if is_reserved(name) || self.hiding.contains(name) { self.changed(name) } else { name.into() }
    }

    /// `hidden` has the functions of the library that its routine calls.
    pub fn variable(&self, name: &str, hidden: &Set<&str>) -> String {
        if self.outer.contains(&self.member(name)) || hidden.contains(name) {
            self.changed(&self.changed(name))
        } else {
            self.member(name)
        }
    }

    fn changed(&self, name: &str) -> String {
        let start = if RESERVED_STARTS.iter().any(|start| name.starts_with(start)) { "own_" } else { "" };
        let mut all = (1..).map(|length| format!("{start}{name}{}", "_".repeat(length)));
        all.find(|name| !self.taken.contains(name)).unwrap_or_default()
    }
}
