//! Giving each kernel the contract that its comment or the build script has for it.

mod clauses;
mod formula;
mod scope;
mod versions;

use std::panic::Location;
use std::sync::Arc;

use self::scope::Scope;
use crate::base::{Diagnostic, Errors, Filter, Map, SourceFile, Span};
use crate::ir::contract::{Clause, clauses};
use crate::ir::{Kernel, Method, Module, Template};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub is_on: bool,
    pub is_trusted: bool,
    /// Each kernel takes the last whose pattern matches it.
    pub given: Vec<Given>,
}

/// A contract in the build script.
#[derive(Clone, Debug)]
pub struct Given {
    pub pattern: String,
    pub text: String,
    pub place: &'static Location<'static>,
}

/// A text that may have a contract.
struct Written<'a> {
    text: &'a str,
    /// A place that is right after it or, in the build script, at it.
    place: Span,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    OwnComment,
    /// That of its macro or its template.
    OtherComment,
    BuildScript,
}

pub fn attach(modules: &mut [Module], settings: &Settings) -> Result<(), Errors> {
    let filters = settings.given.iter().map(|given| Filter::of(&given.pattern)).collect::<Result<Vec<_>, _>>()?;
    let (mut errors, mut is_used) = (Map::default(), vec![false; filters.len()]);
    // Variants and instances mostly share their faults.
    let mut report = |error: Diagnostic| _ = errors.insert(error.key(), error);
    for module in modules {
        if !module.classes.is_empty() {
            module.classes.iter().flat_map(|class| &class.methods).filter_map(refusal).for_each(&mut report);
            continue;
        }
        let (mut contracts, mut is_given, templates) = (Vec::new(), Vec::new(), templates(module));
        for kernel in &module.kernels {
            let matches = |&index: &usize| is_meant(&filters[index], &settings.given[index], kernel, module);
            let given = (0..filters.len()).filter(matches).inspect(|&index| is_used[index] = true).last();
            let template = template_of(kernel, &templates);
            let written = match given {
                Some(index) => Some(settings.given[index].written()),
                None => comment(kernel, Origin::OwnComment).or_else(|| comment(template?, Origin::OtherComment)),
            };
            let read = |written| clauses::read(&written, Scope::new(kernel, template, module), settings.is_trusted);
            is_given.push(given.is_some());
            contracts.push(written.and_then(|written| read(written).map_err(&mut report).ok()?).map(Arc::new));
        }
        module.kernels.iter_mut().zip(contracts).for_each(|(kernel, contract)| kernel.contract = contract);
        versions::check(module, &is_given).into_iter().for_each(&mut report);
    }
    let unused = settings.given.iter().zip(is_used).filter(|(_, is_used)| !is_used).map(|(given, _)| {
        Diagnostic::error(format!("no kernel matches {:?}, which has a contract", given.pattern))
            .at(given.written().place)
    });
    let errors = Vec::from_iter(errors.into_values().chain(unused));
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// What a method may touch depends on members and containers, which a contract cannot name.
fn refusal(method: &Method) -> Option<Diagnostic> {
    let error = || Diagnostic::error(format!("`{}` is a method of a class, and cannot have a contract", method.name));
    clauses(&method.doc).iter().any(|clause| clause.tag.is_some()).then(|| error().at(method.span.clone()))
}

/// A pattern with a `#` is for `path#name`. A pipeline, a loop kernel and a chain also go by their function's name, and the
/// kernels of a split form have no contracts of their own.
fn is_meant(filter: &Filter, given: &Given, kernel: &Kernel, module: &Module) -> bool {
    let accepts = |name: &str| match given.pattern.contains('#') {
        true => filter.accepts(&format!("{}#{name}", module.file.key)),
        false => filter.accepts(name),
    };
    if kernel.args.iter().all(|arg| arg.extent.is_none() && !arg.is_frame()) {
        return accepts(&kernel.name);
    }
    let function = ["Mega", "Grid", "Control"].iter().find_map(|suffix| kernel.name.strip_suffix(suffix));
    function.is_some_and(|function| accepts(function) || accepts(&kernel.name))
}

fn comment(kernel: &Kernel, origin: Origin) -> Option<Written<'_>> {
    let own = Written { text: &kernel.doc, place: kernel.span.clone(), origin };
    let of_macro = kernel.macro_comment.iter();
    let of_macro = of_macro.map(|(text, place)| Written { text, place: place.clone(), origin: Origin::OtherComment });
    [own].into_iter().chain(of_macro).find(|it| clauses(it.text).iter().any(|clause| clause.tag.is_some()))
}

type Templates<'a> = Map<&'a str, Vec<&'a Kernel>>;

fn templates(module: &Module) -> Templates<'_> {
    let mut templates = Templates::default();
    let generic = module.kernels.iter().filter(|kernel| kernel.is_generic() && kernel.is_active());
    generic.for_each(|kernel| templates.entry(&kernel.name).or_default().push(kernel));
    templates
}

/// `None` also if overloads leave it in doubt.
fn template_of<'a>(kernel: &Kernel, templates: &Templates<'a>) -> Option<&'a Kernel> {
    let Some(Template::Instance(_)) = kernel.template else { return None };
    let namesakes = templates.get(&*kernel.name.template())?;
    let is_alike = |it: &&&Kernel| it.args.iter().map(|arg| &arg.name).eq(kernel.args.iter().map(|arg| &arg.name));
    match Vec::from_iter(namesakes.iter().filter(is_alike))[..] {
        [only] => Some(only),
        _ => None,
    }
}

impl Given {
    /// The build script need not be at hand, so its text stands in an empty file of that name.
    fn written(&self) -> Written<'_> {
        let above = "\n".repeat(self.place.line().saturating_sub(1) as usize);
        let file = SourceFile::in_memory(self.place.file(), above.clone() + &self.text);
        Written {
            text: &self.text,
            place: Span::new(&file, above.len() as u32, above.len() as u32),
            origin: Origin::BuildScript,
        }
    }
}

impl Written<'_> {
    /// A comment has lost its marks, so its lines are looked for in the file, from the last up to the clause's first.
    fn span(&self, clause: &Clause<'_>) -> Span {
        let (Span { file, start, .. }, rest) = (&self.place, &self.text[clause.start..]);
        let line = rest.lines().next().unwrap_or_default();
        let above = |end: usize, line: &str| file.text.get(..end)?.rfind(line);
        let found = match self.origin {
            Origin::BuildScript => Some(*start as usize + clause.start),
            _ => rest.lines().rev().try_fold(*start as usize, above).or_else(|| file.text.find(line)),
        };
        found.map_or(self.place.clone(), |at| Span::new(file, at as u32, (at + line.len()) as u32))
    }
}
