//! What each clause of a contract means, and whether they say all that `run` must know.

use kernel_registry::__private::contract::{Operator, Source, Term};
use kernel_registry::{AddressSpace, Language};

use super::formula::{Outcome, Parser};
use super::scope::{Place, Scope, is_chain};
use super::{Origin, Written};
use crate::base::{Diagnostic, limits};
use crate::ir::contract::{Clause, Contract, Formula, Tag, clauses};
use crate::ir::{Passing, Shape};

/// `None` for a kernel of which too little is known yet.
pub fn read(written: &Written<'_>, mut scope: Scope<'_>, is_trusted: bool) -> Result<Option<Contract>, Diagnostic> {
    let (all, name) = (clauses(written.text), &scope.kernel.name);
    let fault = |clause: &Clause<'_>, cause: String| {
        Diagnostic::error(format!("in the contract of `{}`: {cause}", name.template())).at(written.span(clause))
    };
    let Some(first) = all.iter().find(|clause| clause.tag.is_some()).or(all.first()) else {
        return Err(Diagnostic::error("this contract has no clause, such as `@threads n`").at(written.place.clone()));
    };
    if all.len() > limits::CLAUSES {
        return Err(fault(&all[limits::CLAUSES], format!("there are more than {} clauses", limits::CLAUSES)));
    }
    if let Some(prose) = prose(written.text, &all).filter(|_| written.origin == Origin::BuildScript) {
        return Err(fault(first, format!("`{prose}` is no clause")));
    }
    for clause in &all {
        let outcome = match clause.tag {
            Some(tag) => read_clause(tag, &mut Parser::new(clause.body, &mut scope)),
            None => check_other_tag(clause.word, written.origin),
        };
        outcome.map_err(|cause| fault(clause, cause))?;
    }
    if scope.lacks_names || scope.kernel.is_generic() {
        return Ok(None);
    }
    match complete(&mut scope) {
        Err(_) if scope.is_lenient() => return Ok(None),
        outcome => outcome.map_err(|cause| fault(first, cause))?,
    }
    let line =
        |clause: &Clause<'_>| clause.tag.map(|_| format!("@{} {}", clause.word, clause.body).trim_end().to_owned());
    let unseen_text =
        (written.origin != Origin::OwnComment).then(|| Vec::from_iter(all.iter().filter_map(line)).join("\n"));
    Ok(Some(Contract { is_trusted, unseen_text, ..scope.contract }))
}

/// The first text between the clauses.
fn prose<'a>(text: &'a str, all: &[Clause<'a>]) -> Option<&'a str> {
    let ends = all.iter().map(|clause| clause.start).chain([text.len()]);
    let starts = [0].into_iter().chain(all.iter().map(|clause| clause.end));
    starts.zip(ends).map(|(start, end)| text[start..end].trim()).find(|between| !between.is_empty())
}

/// A slip in a tag would drop a condition in silence.
fn check_other_tag(word: &str, origin: Origin) -> Outcome<()> {
    let outline = |word: &str| {
        let mut letters = Vec::from_iter(word.to_lowercase().chars().filter(|c| !"_s".contains(*c)));
        letters.sort_unstable();
        letters
    };
    match Tag::ALL.iter().find(|(name, _)| outline(name) == outline(word)) {
        Some((name, _)) => Err(format!("`@{word}` is no tag, and `@{name}` is one")),
        None if origin == Origin::BuildScript => {
            Err(format!("`@{word}` is no tag; they are @{}", Tag::ALL.map(|(name, _)| name).join(", @")))
        }
        None => Ok(()),
    }
}

fn read_clause(tag: Tag, parser: &mut Parser<'_, '_, '_>) -> Outcome<()> {
    let has_extents = parser.scope.kernel.args.iter().any(|arg| arg.extent.is_some());
    match tag {
        Tag::Threads | Tag::WorkGroup if has_extents || is_chain(parser.scope.kernel, parser.scope.module) => {
            return Err("a pipeline and a loop kernel know their threads and work-groups already".into());
        }
        Tag::Threads => set_axes("threads", parser.list(Parser::formula)?, &mut parser.scope.contract.threads)?,
        Tag::WorkGroup => {
            let size = parser.list(Parser::formula)?;
            check_work_group(&size, parser.scope)?;
            set_axes("work_group", size, &mut parser.scope.contract.work_group)?;
        }
        Tag::ChecksBounds => parser.scope.contract.checks_bounds = true,
        Tag::Requires => {
            let condition = parser.formula()?;
            parser.scope.contract.conditions.push(condition);
        }
        Tag::Length => {
            let names = parser.list(Parser::name)?;
            parser.expect("=")?;
            let length = count(parser.formula()?)?;
            names.into_iter().try_for_each(|name| set_length(name, &length, parser.scope))?;
        }
        Tag::SharedBytes if !matches!(parser.scope.language, Language::Cuda | Language::Ptx) => {
            return Err("only CUDA has dynamic shared memory".into());
        }
        Tag::SharedBytes => {
            let bytes = count(parser.formula()?)?;
            parser.scope.contract.shared.push((bytes, 1));
        }
        Tag::Nullable | Tag::WriteOnly => {
            parser.list(Parser::name)?.into_iter().try_for_each(|name| mark(name, tag, parser.scope))?;
        }
    }
    parser.end()
}

fn count(formula: Formula) -> Outcome<Formula> {
    match formula.terms[..] {
        [Term::Number(number @ ..0)] => Err(format!("`{}` is {number}, and a count cannot be negative", formula.text)),
        _ => Ok(formula),
    }
}

fn set_axes(tag: &str, given: Vec<Formula>, axes: &mut Vec<Formula>) -> Outcome<()> {
    if !axes.is_empty() {
        return Err(format!("there is a second `@{tag}`"));
    }
    if given.len() > 3 {
        return Err(format!("`@{tag}` has {} axes, and a launch has at most 3", given.len()));
    }
    *axes = given.into_iter().map(count).collect::<Outcome<_>>()?;
    Ok(())
}

/// A shader's size may follow its constants, so only the call can tell there.
fn check_work_group(size: &[Formula], scope: &Scope<'_>) -> Outcome<()> {
    let is_fixed = scope.kernel.spirv.as_ref().is_none_or(|entry| entry.size_ids == [None; 3]);
    let required = scope.kernel.work_group_size.filter(|_| is_fixed && !scope.lacks_names);
    for axis in 0..3 {
        let [Term::Number(stated)] = *size.get(axis).map_or(&[Term::Number(1)][..], |it| &it.terms) else { continue };
        if stated == 0 && !scope.lacks_names {
            return Err("a work-group cannot be empty".into());
        }
        if let Some(required) = required.filter(|required| i128::from(required[axis]) != stated) {
            return Err(format!("the kernel's work-groups are of {required:?}"));
        }
    }
    Ok(())
}

fn set_length(name: &str, length: &Formula, scope: &mut Scope<'_>) -> Outcome<()> {
    match scope.place(name)? {
        Place::Memory(index) => {
            let memory = &mut scope.contract.memory[index];
            if matches!(scope.kernel.bound_args()[memory.arg].passing, Passing::Image(_)) {
                return Err(format!("`{name}` is an image; write `@requires width({name}) >= …`"));
            }
            if memory.least.replace(length.clone()).is_some() {
                return Err(format!("`{name}` has a second `@length`; write `max(…, …)`"));
            }
        }
        Place::Shared(unit) => scope.contract.shared.push((length.clone(), unit)),
        Place::Unknown => {}
    }
    Ok(())
}

fn mark(name: &str, tag: Tag, scope: &mut Scope<'_>) -> Outcome<()> {
    let memory = match scope.place(name)? {
        Place::Memory(index) => &mut scope.contract.memory[index],
        Place::Shared(_) => return Err(format!("`{name}` is no argument")),
        Place::Unknown => return Ok(()),
    };
    let arg = &scope.kernel.bound_args()[memory.arg];
    let is_buffer = matches!(arg.passing, Passing::Pointer { space, .. } if space != Some(AddressSpace::Local));
    match tag {
        _ if !is_buffer => return Err(format!("`{name}` is no buffer")),
        Tag::Nullable if arg.resource.is_some() => {
            return Err(format!("`{name}` is a shader's binding, which is never null"));
        }
        Tag::Nullable => memory.is_nullable = true,
        _ if !memory.is_written => return Err(format!("the kernel cannot write to `{name}`")),
        _ => memory.is_read = false,
    }
    Ok(())
}

/// Adds what a pipeline knows, and names what is missing.
fn complete(scope: &mut Scope<'_>) -> Outcome<()> {
    let (kernel, args) = (scope.kernel, scope.kernel.bound_args());
    if let Some(unknown) = kernel.unknown_bound_args() {
        return Err(format!("`{unknown}` may stand for more arguments"));
    }
    let mut extents = Vec::from_iter(args.iter().zip(0..).filter(|(arg, _)| arg.extent.is_some()));
    extents.sort_by_key(|(arg, _)| arg.extent);
    let is_generated = !extents.is_empty() || is_chain(kernel, scope.module);
    for (arg, index) in extents {
        let Shape::Scalar(scalar) = arg.ty.shape else { return Err(format!("the type of `{}` is unknown", arg.name)) };
        let terms =
            vec![Term::Apply(Operator::Max), scope.input(&arg.name, Source::Value(index, 0, scalar)), Term::Number(0)];
        scope.contract.threads.push(Formula { text: arg.name.clone(), terms });
        scope.contract.checks_bounds = true;
    }
    let contract = &scope.contract;
    if let Some(arg) = args.iter().find(|arg| arg.payload().holds_pointer()) {
        return Err(format!("`{}` holds a pointer, and `run` takes only memory whose length it knows", arg.name));
    }
    let pointers = contract.memory.iter().filter(|it| matches!(args[it.arg].passing, Passing::Pointer { .. }));
    let missing = Vec::from_iter(pointers.clone().filter(|it| it.least.is_none()).map(|it| &*args[it.arg].name));
    let sizeless =
        pointers.filter(|it| it.unit.is_none() && scope.language != Language::OpenCl).map(|it| &args[it.arg]).next();
    if contract.threads.is_empty() && !is_generated {
        Err("it has no `@threads`".into())
    } else if missing.contains(&"") {
        Err("a pointer has no name that `@length` could give".into())
    } else if !missing.is_empty() {
        Err(format!("it has no `@length` for `{}`", missing.join("`, `")))
    } else if is_generated && (kernel.dynamic_shared || !contract.shared.is_empty()) {
        Err("a pipeline and a loop kernel get no dynamic shared memory".into())
    } else if kernel.dynamic_shared && contract.shared.is_empty() {
        Err("it has neither a `@length` for the `extern __shared__` array nor `@shared_bytes`".into())
    } else if let Some(arg) = sizeless {
        Err(format!("the size of the elements of `{}` is unknown", arg.name))
    } else {
        Ok(())
    }
}
