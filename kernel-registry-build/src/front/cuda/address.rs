//! C++ for the address of exactly one kernel.
//!
//! A name is not enough. Other kernels may have it, and so may functions that the reader never sees: a host wrapper, or
//! the toolkit's `max` and `norm`. The kernel's parameters, as spelled, choose among them.

use crate::base::Map;
use crate::ir::{Arg, Kernel, Name, Naming, Segment, Shape, Template, TemplateArgument, TemplateParameter, Type};

pub struct Address {
    /// Typedefs in the kernel's own namespace, where its spellings hold.
    pub declarations: String,
    /// More of those, after the checks' own templates: the type of its address, and under nvcc a use of that address.
    pub pointer: String,
    /// The name of that type.
    pub ty: String,
    pub expression: String,
}

/// What a module's kernels are called.
pub struct Names {
    counts: Map<Name, usize>,
    /// The parameters of each template.
    templates: Map<Name, Vec<Vec<TemplateParameter>>>,
}

impl Names {
    pub fn of<'k>(kernels: impl Iterator<Item = &'k Kernel>) -> Self {
        let mut names = Self { counts: Map::default(), templates: Map::default() };
        for kernel in kernels {
            *names.counts.entry(kernel.name.clone()).or_default() += 1;
            if kernel.is_active()
                && let Some(Template::Generic(parameters)) = &kernel.template
            {
                names.templates.entry(kernel.name.clone()).or_default().push(parameters.clone());
            }
        }
        names
    }
}

pub fn of(kernel: &Kernel, index: usize, names: &Names) -> Address {
    returning("void", kernel, index, names)
}

pub fn of_function(head: &Kernel, result: &Arg, index: usize, names: &Names) -> Address {
    returning(&result.spelling, head, index, names)
}

fn returning(result: &str, kernel: &Kernel, index: usize, names: &Names) -> Address {
    let name = kernel.name.template();
    let mut scope = Scope { namespace: name.scope(), index, typedefs: Vec::new() };
    let overloads = names.templates.get(&name).map_or(&[][..], Vec::as_slice);
    let has_pack = overloads.iter().flatten().any(|parameter| parameter.spelling.contains("..."));
    let plain = match (&kernel.address, kernel.name.arguments(), overloads) {
        (Some(given), ..) => format!("&::{}", given.trim_start_matches('&')),
        // To nvcc, `k<>` is also the instance whose pack is empty.
        (None, Some([]), _) if has_pack => format!("&::{name}"),
        (None, Some(arguments), [parameters, ..]) => format!("&::{name}<{} >", scope.typed(arguments, parameters)),
        _ => format!("&::{}", kernel.name),
    };
    let is_alone = names.counts[&kernel.name] == 1;
    // `decltype` may name an earlier parameter, which a list of types does not declare.
    let is_unspellable = kernel.incomplete.is_some()
        || kernel.is_doubtful
        || (is_alone && kernel.args.iter().any(|arg| arg.written.has_decltype));
    // An instance's spellings are put together by the reader, so they are relied on only where they must be.
    let is_named_whole = |arguments: &[_]| match overloads {
        [only] => only.len() == arguments.len() && !has_pack,
        _ => overloads.is_empty(),
    };
    if is_unspellable || (kernel.template.is_some() && kernel.name.arguments().is_none_or(is_named_whole)) {
        return scope.address(&format!("decltype({plain})"), plain);
    }
    let spell = |arg: &Arg| built_in(arg).filter(|_| is_alone).unwrap_or_else(|| arg.spelling.replace("##", ""));
    let parameters: Vec<_> = kernel.args.iter().map(|arg| spell(arg)).collect();
    let function = scope.declare(result, &format!("({})", parameters.join(", ")));
    let pointer = scope.qualified("pointer");
    if has_pack {
        // `pick` and a cast would both make one more instance, whose pack has only what the name gives.
        return scope.address(&format!("{function}*"), format!("{pointer}{{{plain}}}"));
    }
    // Where the spelling does not fit, `pick` takes the only function there is, and the checks say what differs.
    let picked = format!("decltype(::kernel_registry_checks::pick< {function}>::from({plain}, 0))");
    scope.address(&picked, format!("({pointer}){plain}"))
}

/// The type in keywords alone. A typedef may not mean the same at the end of the file: `byte` is ambiguous after
/// `using namespace std`. This loses a `volatile` that a typedef hides, so overloaded kernels keep their spelling.
fn built_in(arg: &Arg) -> Option<String> {
    // `int64_t` is a `long` to nvcc, and a `long long` to NVRTC.
    let is_plain = is_built_in(arg.payload())
        && !arg.payload().name.ends_with("long")
        && !arg.written.has_volatile
        && !arg.written.indirections.iter().any(|it| it.is_reference);
    let qualifier = if arg.points_to_const() { "const " } else { "" };
    is_plain.then(|| format!("{qualifier}{}", arg.ty.name))
}

/// Whether it is a scalar of the language, and not of the toolkit.
pub fn is_built_in(ty: &Type) -> bool {
    matches!(ty.shape, Shape::Scalar(_)) && matches!(ty.naming, Naming::Spelled)
}

struct Scope {
    namespace: Name,
    index: usize,
    typedefs: Vec<String>,
}

impl Scope {
    /// Gives the typedef's qualified name.
    fn declare(&mut self, before: &str, after: &str) -> String {
        let word = format!("type_{}", self.typedefs.len());
        self.typedefs.push(format!("typedef {before} {}{after};", self.name(&word)));
        self.qualified(&word)
    }

    fn name(&self, word: &str) -> String {
        format!("kernel_registry_{word}_{}", self.index)
    }

    fn qualified(&self, word: &str) -> String {
        format!("::{}", self.namespace.member(Segment::new(&self.name(word))))
    }

    /// Inside the namespace of the checks, their names would hide those that a template's arguments are written with.
    fn address(&self, pointer: &str, expression: String) -> Address {
        let (ty, keep) = (self.name("pointer"), self.name("keep"));
        let pointer = format!(
            "typedef {pointer} {ty};\n#ifdef KERNEL_REGISTRY_KEEP\nvoid* {keep} = (void*){expression};\n#endif\n"
        );
        let declarations = self.enclosed(self.typedefs.join(" "));
        Address { declarations, pointer: self.enclosed(pointer), ty: self.qualified("pointer"), expression }
    }

    fn enclosed(&self, text: String) -> String {
        self.namespace.path().iter().rev().fold(text, |inside, name| format!("namespace {name} {{ {inside} }}"))
    }

    /// An instance's name has a number where its template may want an enumerator, so numbers are cast.
    fn typed(&mut self, arguments: &[TemplateArgument], parameters: &[TemplateParameter]) -> String {
        let value_type = |at: usize| parameters.get(at)?.value_type.as_ref();
        let spell = |(at, argument): (usize, &TemplateArgument)| match (argument, value_type(at)) {
            (TemplateArgument::Integer(_) | TemplateArgument::Bool(_), Some(ty)) if ty != "bool" => {
                format!("({}){argument}", self.declare(ty, ""))
            }
            _ => argument.to_string(),
        };
        arguments.iter().enumerate().map(spell).collect::<Vec<_>>().join(", ")
    }
}
