//! C++ for the address of exactly one kernel.
//!
//! A name is not enough. Other kernels may have it, and so may functions that the reader never sees: a host wrapper, or
//! the toolkit's `max` and `norm`. The kernel's parameters, as spelled, choose among them.

use crate::base::Map;
use crate::ir::{
    Arg, Kernel, Module, Name, Naming, Segment, Shape, Template, TemplateArgument, TemplateParameter, Type,
};

pub struct Address {
    /// Typedefs in the kernel's own namespace, where its spellings hold.
    pub declarations: String,
    /// The type that the checks are to declare as `pointer_<index>`.
    pub pointer: String,
    pub expression: String,
}

/// What a module's kernels are called.
pub struct Names {
    counts: Map<Name, usize>,
    /// The parameters of each template.
    templates: Map<Name, Vec<Vec<TemplateParameter>>>,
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
    let name = kernel.name.template();
    let mut scope = Scope { namespace: name.scope(), index, typedefs: Vec::new() };
    let overloads = names.templates.get(&name).map_or(&[][..], Vec::as_slice);
    let plain = match (&kernel.address, kernel.name.arguments(), overloads) {
        (Some(given), ..) => format!("&::{}", given.trim_start_matches('&')),
        (None, Some(arguments), [parameters, ..]) => format!("&::{name}<{} >", scope.typed(arguments, parameters)),
        _ => format!("&::{}", kernel.name),
    };
    let is_alone = names.counts[&kernel.name] == 1;
    // `decltype` may name an earlier parameter, which a list of types does not declare.
    let is_unspellable = kernel.incomplete.is_some()
        || kernel.is_doubtful
        || (is_alone && kernel.args.iter().any(|arg| arg.written.has_decltype));
    // An instance's spellings are put together by the reader, so they are relied on only where they must be.
    if is_unspellable || (kernel.template.is_some() && overloads.len() < 2) {
        let pointer = format!("decltype({plain})");
        return Address { declarations: scope.declarations(), pointer, expression: plain };
    }
    let spell = |arg: &Arg| built_in(arg).filter(|_| is_alone).unwrap_or_else(|| arg.spelling.replace("##", ""));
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
    let is_plain = is_built_in(arg.payload())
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
        let name = format!("kernel_registry_type_{}_{}", self.index, self.typedefs.len());
        self.typedefs.push(format!("typedef {before} {name}{after};"));
        format!("::{}", self.namespace.member(Segment::new(&name)))
    }

    fn declarations(&self) -> String {
        let namespaces = self.namespace.path().iter().rev();
        namespaces.fold(self.typedefs.join(" "), |inside, name| format!("namespace {name} {{ {inside} }}"))
    }

    /// An instance's name has a number where its template may want an enumerator, so numbers are cast.
    fn typed(&mut self, arguments: &[TemplateArgument], parameters: &[TemplateParameter]) -> String {
        let value_type = |at: usize| parameters.get(at)?.value_type.as_ref();
        let spell = |(at, argument): (usize, &TemplateArgument)| match (argument, value_type(at)) {
            (TemplateArgument::Integer(value), Some(ty)) => format!("({}){value}", self.declare(ty, "")),
            _ => argument.to_string(),
        };
        arguments.iter().enumerate().map(spell).collect::<Vec<_>>().join(", ")
    }
}
