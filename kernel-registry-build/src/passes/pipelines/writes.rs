//! Finding what makes one iteration of a loop kernel depend on another: a write to anything that the iterations share, such as a
//! sum. A write is in order if its place depends on every counter.

use std::sync::Arc;

use super::words::{self, Header, Words, error};
use crate::base::{Diagnostic, Map, Set};
use crate::ir::{Arg, Passing, Shape, Word, WordClass};

/// The axes that a value depends on, as bits: at all, and other than through a load from memory.
#[derive(Clone, Copy, Default)]
struct Reach {
    any: u8,
    direct: u8,
    /// Whether it may be an address in one of the buffers.
    is_address: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    /// A parameter or a counter, or a reference to one of those or into a buffer.
    Shared,
    Value,
    Pointer,
    /// To another of the iteration's own variables.
    Reference,
}

/// The variables in scope.
#[derive(Default)]
struct Scopes<'a> {
    /// The innermost of each name is last.
    variables: Map<&'a str, Vec<(Storage, Reach)>>,
    /// In the order of their declarations, with `None` where a block opens.
    declared: Vec<Option<&'a str>>,
}

pub fn check(body: &[Word], headers: &[Header<'_>], parameters: &[(Arc<Arg>, String)]) -> Result<(), Diagnostic> {
    let mut scopes = Scopes::default();
    for (arg, _) in parameters {
        let reach = Reach { is_address: arg.passing != Passing::Value, ..Reach::default() };
        scopes.declare(&arg.name, Storage::Shared, reach);
    }
    for (axis, header) in headers.iter().enumerate().rev() {
        let reach = Reach { any: 1 << axis, direct: 1 << axis, is_address: false };
        scopes.declare(&header.counter.text, Storage::Shared, reach);
    }
    let all = (1 << headers.len()) - 1;
    let mut initializers = Set::default();
    for (at, word) in body.iter().enumerate() {
        let before = |count| at.checked_sub(count).map_or(";", |at| &body[at].text);
        if matches!((before(2), before(1)), (_, ";" | "{" | "}") | ("for" | "if", "(")) {
            initializers.extend(scopes.declaration(&body[at..]).into_iter().map(|offset| at + offset));
        }
        match &*word.text {
            "{" => scopes.declared.push(None),
            "}" => scopes.close(),
            _ if words::is_assignment(word) && !initializers.contains(&at) => scopes.write(body, at, all)?,
            _ => {}
        }
    }
    Ok(())
}

impl<'a> Scopes<'a> {
    fn declare(&mut self, name: &'a str, storage: Storage, reach: Reach) {
        self.variables.entry(name).or_default().push((storage, reach));
        self.declared.push(Some(name));
    }

    fn close(&mut self) {
        while let Some(Some(name)) = self.declared.pop() {
            self.variables.get_mut(name).and_then(Vec::pop);
        }
    }

    fn get(&self, word: &Word) -> Option<(Storage, Reach)> {
        self.variables.get(&*word.text)?.last().copied()
    }

    /// Declares the variables of the statement, if it is a declaration, and gives the indices of their `=`.
    fn declaration(&mut self, statement: &'a [Word]) -> Vec<usize> {
        let mut words = Words { rest: statement, fallback: &statement[0] };
        let mut signs = Vec::new();
        let specifiers = words.specifiers();
        // A typedef, a macro or `auto` may stand for a pointer.
        let is_value =
            |word: &Word| matches!(&word.class, WordClass::Type(Some(ty)) if !matches!(ty.shape, Shape::Pointer(_)));
        while !specifiers.is_empty() && self.get(&specifiers[0]).is_none() {
            let mut storage = if specifiers.iter().any(is_value) { Storage::Value } else { Storage::Pointer };
            while matches!(words.peek(), "*" | "&" | "&&")
                || matches!(words.rest, [Word { class: WordClass::Type(None), .. }, ..])
            {
                match &*words.take(1)[0].text {
                    "*" => storage = Storage::Pointer,
                    "&" | "&&" => storage = Storage::Reference,
                    _ => {}
                }
            }
            let [name @ Word { class: WordClass::Name, .. }] = words.take(1) else { break };
            while words.group("[").is_some() {}
            let sign = statement.len() - words.rest.len();
            signs.extend(words.consume("=").then_some(sign));
            let value = words.until(&[",", ";", ")", "}"]);
            let (storage, reach) = match storage {
                Storage::Reference if self.is_shared(value) => (Storage::Shared, self.reach(value, true)),
                _ => (storage, self.reach(value, false)),
            };
            self.declare(&name.text, storage, reach);
            if !words.consume(",") {
                break;
            }
        }
        signs
    }

    /// Whether these words name a place outside the iteration's own variables.
    fn is_shared(&self, place: &[Word]) -> bool {
        let is_indirect = place.iter().enumerate().any(|(at, word)| match &*word.text {
            "*" => !words::follows_operand(place, at),
            text => matches!(text, "[" | "->"),
        });
        match root(place).map(|root| self.get(root)) {
            None | Some(Some((Storage::Value, _))) => false,
            Some(Some((Storage::Pointer | Storage::Reference, reach))) => reach.is_address && is_indirect,
            Some(Some((Storage::Shared, _)) | None) => true,
        }
    }

    /// Checks the assignment or the increment at this index. `all` has the bit of each axis.
    fn write(&mut self, body: &[Word], at: usize, all: u8) -> Result<(), Diagnostic> {
        let target = target(body, at);
        let Some(root) = root(target) else { return Ok(()) };
        let value = Words { rest: &body[at + 1..], fallback: root }.until(&[";", ",", ")", "]"]);
        if !self.is_shared(target) {
            let value = self.reach(value, false);
            if let Some((_, reach)) = self.variables.get_mut(&*root.text).and_then(|all| all.last_mut()) {
                (reach.any, reach.direct) = (reach.any | value.any, reach.direct | value.direct);
                reach.is_address |= value.is_address;
            }
            return Ok(());
        }
        // An index that is loaded may repeat, which a scatter can bear and a histogram cannot.
        let is_target = |words: &[Word]| words.iter().zip(target).all(|(a, b)| a.text == b.text);
        let is_update = body[at].text != "=" || value.windows(target.len()).any(is_target);
        let place = self.reach(target, true);
        let is_in_memory = self.get(root).is_none_or(|(_, reach)| reach.is_address);
        if is_in_memory && all == if is_update { place.direct } else { place.any } {
            return Ok(());
        }
        let message = format!(
            "`{}` is written by more than one iteration of the loops: a reduction cannot become a grid kernel",
            words::spell(target).replace(' ', "")
        );
        Err(error(root, message).help("use an atomic function, or give each iteration an element of its own"))
    }

    /// `is_place`: the subscripts of the first variable choose what is written, and are no load.
    fn reach(&self, words: &[Word], mut is_place: bool) -> Reach {
        let (mut total, mut load_end) = (Reach::default(), 0);
        for at in words::variables(words).filter(|&at| matches!(words[at].class, WordClass::Name)) {
            let is_root = std::mem::take(&mut is_place);
            let Some((_, own)) = self.get(&words[at]) else { continue };
            let is_subscripted = words.get(at + 1).is_some_and(|next| next.text == "[");
            let is_load = is_subscripted && !is_root && (at == 0 || words[at - 1].text != "&");
            total.any |= own.any;
            if at >= load_end {
                total.direct |= own.direct;
                total.is_address |= own.is_address && !is_load || is_root && is_subscripted;
                if is_load && own.is_address {
                    load_end = at + 1 + words::group_length(&words[at + 1..]).unwrap_or(0);
                }
            }
        }
        total
    }
}

/// The variable that a place is, or is reached through.
fn root(place: &[Word]) -> Option<&Word> {
    words::variables(place).map(|at| &place[at]).find(|word| matches!(word.class, WordClass::Name))
}

/// What the assignment or the increment at this index writes to.
fn target(body: &[Word], at: usize) -> &[Word] {
    let is_postfix = words::follows_operand(body, at) && !operand_before(body, at).is_empty();
    if body[at].text.ends_with('=') || is_postfix {
        return operand_before(body, at);
    }
    Words { rest: &body[at + 1..], fallback: &body[at] }.until(&[";", ",", ")", "]", "=", "<", ">", "+", "-"])
}

/// The words before an operator that are its operand. In `*p++` that is `p`.
fn operand_before(body: &[Word], at: usize) -> &[Word] {
    let mut start = at;
    let mut depth = 0;
    let mut group_end = at;
    while start > 0 {
        let word = &body[start - 1];
        match &*word.text {
            ";" => break,
            ")" | "]" => {
                group_end = if depth == 0 { start } else { group_end };
                depth += 1;
            }
            "(" | "[" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            "if" | "for" | "while" => return &body[group_end..at],
            "." | "->" | "::" => {}
            "*" | "++" | "--" if body[at].text.ends_with('=') => {}
            text if matches!(word.class, WordClass::Other) || matches!(text, "else" | "do") => break,
            _ => {}
        }
        start -= 1;
    }
    &body[start..at]
}
