//! Matching the instances that a source lists under other names than the compiler gives them.
//!
//! The reader cannot work out `k<round_up(5)>`, but the compiled code must have it. So if one entry fits it better than
//! all others, that is the one.

use crate::base::{Map, Set};
use crate::ir::{Entry, Kernel, Name, Template, TemplateArgument};

use super::overload::has_same_layout;

/// For some entries, by their index, that of the kernel. Marks the kernels that several entries fit equally well.
///
/// `are_emitted` says whether each instance is sure to have an entry. Otherwise all its arguments must match.
pub fn claims<'a>(kernels: &mut [Kernel], entries: &'a [Entry], are_emitted: bool) -> Map<usize, usize> {
    let names = |entry: &'a Entry| entry.instances.iter().chain([&entry.kernel]).map(key);
    let emitted = Set::from_iter(entries.iter().flat_map(names));
    let listed = Set::from_iter(kernels.iter().map(key));
    let mut claims = Map::default();
    for (index, kernel) in kernels.iter_mut().enumerate().filter(|(_, it)| it.is_defined && !emitted.contains(&key(it)))
    {
        let (template, mut is_in_doubt) = (kernel.name.template(), false);
        for target in kernel.targets.iter().filter(|_| kernel.name.arguments().is_some()) {
            let is_open = |(_, entry): &(usize, &'a Entry)| {
                entry.kernel.is_in(target.architecture)
                    && has_same_layout(kernel, &entry.kernel)
                    && !names(entry).any(|name| listed.contains(&name))
            };
            let score = |(at, entry): (usize, &Entry)| {
                let readings = entry.instances.iter().filter(|it| it.name.template() == template);
                Some((readings.filter_map(|it| likeness(kernel, it, are_emitted)).max()?, at))
            };
            let scores = Vec::from_iter(entries.iter().enumerate().filter(is_open).filter_map(score));
            let best = scores.iter().map(|(score, _)| score).max();
            match Vec::from_iter(scores.iter().filter(|(score, _)| Some(score) == best))[..] {
                [&(_, at)] if !claims.contains_key(&at) => drop(claims.insert(at, index)),
                ref rivals => is_in_doubt |= !rivals.is_empty(),
            }
        }
        kernel.is_unmatched = is_in_doubt;
    }
    for (&at, &index) in &claims {
        entries[at].instances.iter().for_each(|emitted| qualify(&mut kernels[index], emitted));
    }
    claims
}

/// The source may write `neg` where the compiler has `ops::neg`.
fn qualify(listed: &mut Kernel, emitted: &Kernel) {
    let (Some(Template::Instance(ours)), Some(Template::Instance(theirs))) = (&mut listed.template, &emitted.template)
    else {
        return;
    };
    for (ours, theirs) in ours.iter_mut().zip(theirs) {
        if matches!(ours, TemplateArgument::Named(_)) && ours.to_string() == theirs.to_string() {
            ours.clone_from(theirs);
        }
    }
}

/// A name may leave out what a pack has deduced.
fn key(kernel: &Kernel) -> (Name, usize) {
    (kernel.name.clone(), kernel.args.len())
}

/// How many arguments are equal, and how many of those also in what does not display: the `Sum` of `Sum::apply`, or an
/// enumerator's name. `None` if one is known to differ.
fn likeness(listed: &Kernel, emitted: &Kernel, may_differ: bool) -> Option<(usize, usize)> {
    use TemplateArgument::{Enumerator, Named, Spelled};
    let (Some(Template::Instance(ours)), Some(Template::Instance(theirs))) = (&listed.template, &emitted.template)
    else {
        return None;
    };
    let is_open = |it: &TemplateArgument| matches!(it, Named(_) | Spelled(_));
    let is_same = |pair: (&TemplateArgument, &TemplateArgument)| match pair {
        (Named(a), Named(b)) => a == b,
        (Enumerator(a, _), Enumerator(b, _)) => a == b,
        _ => false,
    };
    ours.iter().zip(theirs).try_fold((0, 0), |(equal, same), (a, b)| match a.to_string() == b.to_string() {
        true => Some((equal + 1, same + usize::from(is_same((a, b))))),
        // One that was left to its default has no spelling.
        false => (a.to_string().is_empty() || may_differ && (is_open(a) || is_open(b))).then_some((equal, same)),
    })
}
