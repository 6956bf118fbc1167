//! Finding the kernels of a file whose names differ only in types, and whose signatures differ only in the same.
//!
//! A kernel's types are the words for types in its name and its variant's, and its template's arguments. Kernels with
//! the same other words are candidates. Each argument is then either fixed or one of the types, whichever holds for most
//! of them, and the rest drop out.

mod words;

use std::sync::Arc;

use self::words::{Parts, Vocabulary, is_parameter};
use crate::base::{Diagnostic, Map, Set};
use crate::ir::{Arg, Family, Kernel, KernelId, Member, Model, Module, Passing, Shape, Titles, Type};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub is_on: bool,
    /// Each with the name of its type.
    pub words: Vec<(String, String)>,
}

struct Candidate<'a> {
    kernel: &'a Kernel,
    id: KernelId,
    parts: Parts,
    /// Those of its variant's name.
    variant: Parts,
    /// That of a family which has no words.
    title: Option<&'a str>,
}

/// With all its types.
type Typed<'a> = (&'a Candidate<'a>, Vec<Arc<Type>>);

pub fn find(model: &Model, settings: &Settings) -> Result<Vec<Family>, Diagnostic> {
    let vocabulary = Vocabulary::new(model, &settings.words)?;
    let (modules, mut families) = (Vec::from_iter(model.modules.iter().enumerate()), Vec::new());
    for file in modules.chunk_by(|(_, a), (_, b)| a.file.key == b.file.key) {
        let titles = Titles::among(file.iter().flat_map(|(_, module)| &module.kernels));
        let all = file.iter().flat_map(|&(index, module)| candidates(index, module, &vocabulary, &titles));
        let mut all = Vec::from_iter(all);
        add_types_of_variants(&mut all);
        let mut groups = Map::<_, Vec<_>>::default();
        for candidate in &all {
            groups.entry((&candidate.parts.words, &candidate.variant.words)).or_default().push(candidate);
        }
        families.extend(groups.into_values().filter_map(family));
    }
    Ok(families)
}

fn candidates<'a>(
    index: usize,
    module: &'a Module,
    vocabulary: &Vocabulary<'_>,
    titles: &Titles,
) -> Vec<Candidate<'a>> {
    let is_known = |kernel: &Kernel| {
        kernel.is_defined
            && !kernel.is_generic()
            && !kernel.is_unmatched
            && kernel.unknown_bound_args().is_none()
            && !kernel.bound_args().iter().any(|arg| arg.ty.lacks_size())
    };
    let candidate = |(at, kernel): (usize, &'a Kernel)| {
        let (mut parts, mut variant) = Default::default();
        let title = module.title_of_main(kernel);
        if title.is_none() {
            vocabulary.add_name(kernel, module.language, titles, &mut parts);
        }
        module.variant.iter().for_each(|name| vocabulary.add_words(name, kernel, module.language, &mut variant));
        Candidate { kernel, id: KernelId { module: index, index: at }, parts, variant, title }
    };
    module.kernels.iter().enumerate().filter(|(_, kernel)| is_known(kernel)).map(candidate).collect()
}

/// Variants such as `single` and `wide` name no types. Theirs are those in which a kernel's signatures differ, if that
/// tells each variant from the others.
fn add_types_of_variants(all: &mut [Candidate<'_>]) {
    let mut by_name = Map::<_, Vec<_>>::default();
    for candidate in all.iter_mut().filter(|it| it.kernel.is_active() && !it.variant.words.is_empty()) {
        by_name.entry(&candidate.kernel.name).or_default().push(candidate);
    }
    for mut versions in by_name.into_values() {
        let first = versions[0].kernel;
        if versions.iter().all(|it| !it.variant.types.is_empty())
            || !versions.iter().all(|it| is_alike(it.kernel, first))
        {
            continue;
        }
        let mut columns = Vec::new();
        for at in 0..first.bound_args().len() {
            let column = Vec::from_iter(versions.iter().map(|it| it.kernel.bound_args()[at].payload()));
            if column.iter().any(|ty| *ty != column[0]) && !columns.contains(&column) {
                columns.push(column);
            }
        }
        let row = |index: usize| Vec::from_iter(columns.iter().map(|column| column[index].clone()));
        let rows = Vec::from_iter((0..versions.len()).map(row));
        let is_unique = |(index, row): (usize, &Vec<_>)| !rows[..index].iter().any(|other| are_same(other, row));
        if rows.len() > 1 && rows.iter().flatten().all(|ty| is_parameter(ty)) && rows.iter().enumerate().all(is_unique)
        {
            for (candidate, types) in versions.iter_mut().zip(rows) {
                candidate.variant = Parts { words: vec![None; types.len()], types };
            }
        }
    }
}

fn family(all: Vec<&Candidate<'_>>) -> Option<Family> {
    let all = Vec::from_iter(all.into_iter().map(|it| (it, [&it.parts.types[..], &it.variant.types].concat())));
    // Each branch of an `#if` may define it.
    let is_outdone = |(it, types): &Typed<'_>| {
        all.iter().any(|(other, known)| are_same(known, types) && other.kernel.preference() < it.kernel.preference())
    };
    let mut members = Vec::from_iter(all.iter().filter(|it| !is_outdone(it)).cloned());
    let fellows = |kernel: &Kernel| members.iter().filter(|(it, _)| is_alike(it.kernel, kernel)).count();
    let usual = members
        .chunk_by(|a, b| is_alike(a.0.kernel, b.0.kernel))
        .rev()
        .map(|run| run[0].0.kernel)
        .max_by_key(|kernel| fellows(kernel))?;
    members.retain(|(it, _)| is_alike(it.kernel, usual));
    let mut parameters = Vec::new();
    for at in 0..usual.bound_args().len() {
        let holds = |role: Role<'_>, (it, types): &Typed<'_>| {
            let payload = it.kernel.bound_args()[at].payload();
            match role {
                Role::Fixed(ty) => is_same(payload, ty),
                Role::Parameter(index) => is_same(payload, &types[index]),
            }
        };
        let fixed = Set::from_iter(members.iter().map(|(it, _)| &**it.kernel.bound_args()[at].payload()));
        let roles = fixed.into_iter().map(Role::Fixed).chain((0..members[0].1.len()).map(Role::Parameter));
        let merit = |&role: &Role<'_>| {
            let payloads =
                members.iter().filter(|it| holds(role, it)).map(|(it, _)| it.kernel.bound_args()[at].payload());
            let payloads = Vec::from_iter(payloads);
            (payloads.len(), payloads.iter().any(|ty| !is_same(ty, payloads[0])))
        };
        // Of equals the last is taken, which is a fixed type before a parameter that does not vary.
        let role = roles.rev().max_by_key(merit)?;
        members.retain(|member| holds(role, member));
        parameters.push(if let Role::Parameter(index) = role { Some(index) } else { None });
    }
    let mut members = without_rivals(&members);
    let [(first, _), _, ..] = members[..] else { return None };
    let is_of_variants = members.iter().any(|(it, _)| it.id.module != first.id.module);
    if !is_of_variants {
        // The types in the name of their one variant are the same for all.
        let count = first.parts.types.len();
        members.iter_mut().for_each(|(_, types)| types.truncate(count));
        parameters.iter_mut().for_each(|parameter| *parameter = parameter.filter(|&index| index < count));
    }
    let words = first.parts.words.iter().chain(first.variant.words.iter().filter(|_| is_of_variants));
    let name = Vec::from_iter(words.flatten().map(String::as_str)).join("_");
    let name = Some(name).filter(|name| !name.is_empty()).or(first.title.map(str::to_owned))?;
    let members = Vec::from_iter(members.into_iter().map(|(it, types)| Member { id: it.id, types }));
    Some(Family { name, parameters, members })
}

/// Of `k<long>` and `k<long long>` either will do. Nothing tells whether `k_f32` or `k_float` is meant.
fn without_rivals<'a>(members: &[Typed<'a>]) -> Vec<Typed<'a>> {
    let is_kept = |(it, types): &&Typed<'a>| {
        let mut rivals = members.iter().filter(|(_, other)| are_same(other, types)).map(|(other, _)| other);
        let is_first = rivals.next().is_some_and(|first| first.id == it.id);
        is_first && rivals.all(|other| other.kernel.name.template() == it.kernel.name.template())
    };
    members.iter().filter(is_kept).cloned().collect()
}

/// What the payload of one argument is in each member.
#[derive(Clone, Copy)]
enum Role<'a> {
    Fixed(&'a Type),
    Parameter(usize),
}

/// Whether the signatures are the same but for their payloads.
fn is_alike(a: &Kernel, b: &Kernel) -> bool {
    fn outline(arg: &Arc<Arg>) -> (&str, Passing) {
        match arg.passing {
            Passing::Pointer { space, .. } => {
                (&arg.name, Passing::Pointer { space, is_const: !arg.is_written(), is_restrict: false })
            }
            passing => (&arg.name, passing),
        }
    }
    let (a, b) = (a.bound_args(), b.bound_args());
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| outline(a) == outline(b) && a.descriptors() == b.descriptors())
}

/// `long` and `long long` may be one type to Rust.
fn is_same(a: &Type, b: &Type) -> bool {
    matches!((&a.shape, &b.shape), (Shape::Scalar(a), Shape::Scalar(b)) if a == b) || a == b
}

fn are_same(a: &[Arc<Type>], b: &[Arc<Type>]) -> bool {
    a.iter().zip(b).all(|(a, b)| is_same(a, b))
}
