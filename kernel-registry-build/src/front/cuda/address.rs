//! C++ for the address of exactly one kernel.
//!
//! A name is not enough. Other kernels may have it, and so may functions that the reader never sees: a host wrapper, or
//! the toolkit's `max` and `norm`. The kernel's parameters, as spelled, choose among them.

use crate::base::hash::Map;
use crate::front::ptx::split_list;
use crate::ir::{Arg, Kernel, Module, Passing, Shape, Template, Type};

pub struct Address {
    /// Typedefs in the kernel's own namespace, where its spellings hold.
    pub declarations: String,
    /// The type that the checks are to declare as `pointer_<index>`.
    pub pointer: String,
    pub expression: String,
}

/// What a module's kernels are called.
pub struct Names {
    counts: Map<String, usize>,
    /// The parameters of each template.
    templates: Map<String, Vec<Vec<String>>>,
}

impl Names {
    pub fn of(module: &Module) -> Self {
        let mut names = Self { counts: Map::default(), templates: Map::default() };
        module.kernels.iter().for_each(|kernel| *names.counts.entry(kernel.name.clone()).or_default() += 1);
        for kernel in module.kernels.iter().filter(|kernel| kernel.is_active()) {
            if let Some(Template::Generic(parameters)) = &kernel.template {
                names.templates.entry(kernel.name.clone()).or_default().push(parameters.clone());
            }
        }
        names
    }
}

pub fn of(kernel: &Kernel, index: usize, names: &Names) -> Address {
    let (name, arguments) = kernel.name.split_once('<').unwrap_or((&kernel.name, ""));
    let mut scope = Scope { path: name.rsplit_once("::").map(|(path, _)| path), index, typedefs: Vec::new() };
    let overloads = names.templates.get(name).map_or(&[][..], Vec::as_slice);
    let plain = match (&kernel.address, arguments.strip_suffix('>'), overloads) {
        (Some(given), ..) => format!("&::{}", given.trim_start_matches('&')),
        (None, Some(arguments), [parameters, ..]) => format!("&::{name}<{} >", scope.typed(arguments, parameters)),
        _ => format!("&::{}", kernel.name),
    };
    let is_alone = names.counts[&kernel.name] == 1;
    // `decltype` may name an earlier parameter, which a list of types does not declare.
    let is_unspellable =
        kernel.incomplete.is_some() || (is_alone && kernel.args.iter().any(|arg| arg.spelling.contains("decltype")));
    // An instance's spellings are put together by the reader, so they are relied on only where they must be.
    if is_unspellable || (kernel.template.is_some() && overloads.len() < 2) {
        return Address {
            declarations: scope.declarations(),
            pointer: format!("decltype({plain})"),
            expression: plain,
        };
    }
    let spell = |arg: &Arg| built_in(arg).filter(|_| is_alone).unwrap_or_else(|| arg.spelling.clone());
    let parameters: Vec<_> = kernel.args.iter().map(|arg| spell(arg)).collect();
    let function = scope.declare("void", &format!("({})", parameters.join(", ")));
    Address {
        declarations: scope.declarations(),
        // Where the spelling does not fit, `pick` takes the only function there is, and the checks say what differs.
        pointer: format!("decltype(pick< {function}>::from({plain}, 0))"),
        expression: format!("(::kernel_registry_checks::pointer_{index}){plain}"),
    }
}

/// The type in keywords alone. A typedef may not mean the same at the end of the file: `byte` is ambiguous after
/// `using namespace std`. This loses a `volatile` that a typedef hides, so overloaded kernels keep their spelling.
fn built_in(arg: &Arg) -> Option<String> {
    let is_plain = is_built_in(arg.payload()) && !arg.spelling.contains("volatile") && !arg.spelling.contains('&');
    let qualifier = if matches!(arg.passing, Passing::Pointer { is_const: true, .. }) { "const " } else { "" };
    is_plain.then(|| format!("{qualifier}{}", arg.ty.name))
}

/// Whether it is a scalar of the language, and not of the toolkit.
pub fn is_built_in(ty: &Type) -> bool {
    matches!(ty.shape, Shape::Scalar(_))
        && !ty.name.starts_with("__nv_")
        && ty.name != "__half"
        && !ty.name.contains("::")
}

struct Scope<'a> {
    path: Option<&'a str>,
    index: usize,
    typedefs: Vec<String>,
}

impl Scope<'_> {
    /// Gives the typedef's qualified name.
    fn declare(&mut self, before: &str, after: &str) -> String {
        let name = format!("kernel_registry_type_{}_{}", self.index, self.typedefs.len());
        self.typedefs.push(format!("typedef {before} {name}{after};"));
        self.path.map_or_else(|| format!("::{name}"), |path| format!("::{path}::{name}"))
    }

    fn declarations(&self) -> String {
        let namespaces = self.path.into_iter().flat_map(|path| path.rsplit("::"));
        namespaces.fold(self.typedefs.join(" "), |inside, name| format!("namespace {name} {{ {inside} }}"))
    }

    /// An instance's name has a number where its template may want an enumerator, so numbers are cast.
    fn typed(&mut self, arguments: &str, parameters: &[String]) -> String {
        let mut arguments = split_list(arguments);
        for (at, (argument, parameter)) in arguments.iter_mut().zip(parameters).enumerate() {
            let (ty, _) = type_and_name(parameter);
            let is_earlier = |word| parameters[..at].iter().any(|earlier| type_and_name(earlier).1 == word);
            let is_deduced =
                ty.split(is_not_in_word).any(|word| !word.is_empty() && (word == "auto" || is_earlier(word)));
            if argument.parse::<i128>().is_ok() && !is_deduced && !ty.contains("...") {
                *argument = format!("({}){argument}", self.declare(ty, ""));
            }
        }
        arguments.join(", ")
    }
}

/// Of a template's parameter, such as `Mode M = Mode::Add`. The name may be empty.
fn type_and_name(parameter: &str) -> (&str, &str) {
    let declaration = parameter.split('=').next().unwrap_or_default().trim_end();
    match declaration.rsplit_once(' ') {
        Some((ty, name)) if !name.contains(is_not_in_word) && !matches!(ty, "const" | "enum") => (ty, name),
        _ => (declaration, ""),
    }
}

fn is_not_in_word(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}
