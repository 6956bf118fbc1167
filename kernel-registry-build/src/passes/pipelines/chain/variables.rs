//! Where a chain keeps its variables, and how its kernels name them.
//!
//! Each kernel has a private copy `kgen` of the frame's variables. A pointer is not valid in the next launch, so it is
//! kept as an offset from something that every kernel has.

use super::machine::Machine;
use crate::base::{Diagnostic, Map, Set};
use crate::ir::code::{Expr, ExprKind, Operator, Routine, Statement, StatementKind, Variable, Words};
use crate::ir::{Arg, Shape, Type};
use crate::passes::pipelines::local::{self, Local};
use crate::passes::pipelines::loops::dependence::Outer;

/// One call of a function that is written out.
pub struct Call<'a> {
    pub routine: &'a Routine,
    /// For each of its variables that outlives a launch.
    pub variables: Vec<Option<Outer>>,
    /// The words at which it launches something.
    pub stops: Vec<usize>,
    /// The locals for which their values stand.
    constants: Set<usize>,
}

const LONGEST_CONSTANT: usize = 1000;

/// By its first word, where a run of words ends and what stands for it.
pub type Replacements = Map<usize, (usize, String)>;

impl<'a> Call<'a> {
    pub fn new(routine: &'a Routine) -> Self {
        Self { routine, variables: vec![None; routine.variables.len()], stops: Vec::new(), constants: Set::default() }
    }

    /// Whether a variable is not named again once something is launched after its declaration.
    fn is_short_lived(&self, index: usize) -> bool {
        let start = self.routine.variables[index].declarator.start;
        let last =
            self.routine.mentions.iter().filter(|(_, own)| **own == index).map(|(at, _)| *at).max().unwrap_or(start);
        let all = self.routine.body.iter().flatten().flat_map(Statement::parts);
        let repeats = |it: &&Statement| matches!(it.kind, StatementKind::Loop(_)) && it.words.contains(&last);
        let is_inside = |it: &&Statement| {
            it.words.start > start || it.children().first().is_some_and(|first| first.words.start >= start)
        };
        let end = all.filter(repeats).filter(is_inside).map(|it| it.words.end).max().unwrap_or(last);
        !self.stops.iter().any(|stop| (start..end).contains(stop))
    }

    /// Whether a local is an integer that a `case` or a template may name, and needs no address.
    fn is_constant(&self, index: usize, value: &Expr) -> bool {
        let is_known = |it: &Expr| match it.kind {
            ExprKind::Variable(index) => self.constants.contains(&index),
            ExprKind::Literal(_) | ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Convert(_) => true,
            _ => false,
        };
        let is_address = |it: &Expr| matches!(&it.kind, ExprKind::Address(place) if place.is_variable(index));
        let (variable, body) = (&self.routine.variables[index], self.routine.body.iter().flatten());
        variable.is_const
            && variable.ty.is_integer()
            && value.parts().all(is_known)
            && !body.flat_map(Statement::expressions).any(is_address)
    }

    fn name(&self, index: usize) -> Option<String> {
        let address = match self.variables[index].as_ref()? {
            Outer::Value(name) => return Some(name.clone()),
            Outer::Shared(base, None) | Outer::Copied(base, None) => base.clone(),
            Outer::Shared(base, Some(offset)) | Outer::Copied(base, Some(offset)) => format!("({base} + {offset})"),
        };
        Some(if self.routine.variables[index].is_reference { format!("(*{address})") } else { address })
    }
}

impl<'a> Machine<'a, '_> {
    pub fn spell(&self, words: &Words, call: &Call<'_>) -> String {
        self.spell_with(words, call, &Replacements::default())
    }

    pub fn spell_with(&self, words: &Words, call: &Call<'_>, replacements: &Replacements) -> String {
        let (mut all, mut at) = (Vec::new(), words.start);
        while at < words.end {
            let name = || call.name(*call.routine.mentions.get(&at)?);
            let word = || (at + 1, name().unwrap_or_else(|| self.source.code.words[at].text.clone()));
            let text;
            (at, text) = replacements.get(&at).cloned().unwrap_or_else(word);
            all.push(text);
        }
        all.join(" ")
    }

    /// Adds a variable to the frame.
    pub fn keep(&mut self, ty: &str, name: &str) -> String {
        let name = format!("kgen_{}_{name}", self.members.len());
        self.members.push(format!("{ty} {name};"));
        format!("kgen.{name}")
    }

    /// Keeps a parameter's value, unless it is a handle that all kernels are given.
    pub fn keep_parameter(&mut self, arg: &Arg, value: &str) -> Outer {
        if matches!(arg.ty.shape, Shape::Image | Shape::Sampler) {
            return Outer::Value(value.into());
        }
        let name = self
            .keep(&Vec::from_iter(arg.spelling.split(' ').filter(|word| local::is_kept(word))).join(" "), &arg.name);
        self.emit(format_args!("{name} = {value};"));
        Outer::Value(name)
    }

    /// Keeps a local, and runs its initialiser, which these words are.
    pub fn declare(
        &mut self,
        index: usize,
        value: Option<&Expr>,
        words: &Words,
        call: &mut Call<'a>,
    ) -> Result<(), Diagnostic> {
        let (variable, code) = (&call.routine.variables[index], self.source.code);
        let fault = |cause| {
            code.error(
                variable.declarator.start,
                format!("`{}` cannot be kept between launches: {cause}", variable.name),
            )
        };
        if variable.is_indirect() {
            let value = value.ok_or_else(|| fault("a pointer needs an initialiser"))?;
            let kept = self.pointer(value, index, call.routine, call);
            let is_plain = kept.is_err() && call.is_short_lived(index) && !variable.is_static;
            call.variables[index] = Some(if is_plain { self.plain_pointer(variable, value, call) } else { kept? });
            return Ok(());
        }
        let is_copy = matches!(&code.words[words.clone()], [sign, first, ..] if sign.text == "=" && first.text != "{");
        if is_copy && value.is_some_and(|it| call.is_constant(index, it)) {
            let (ty, value) = (&variable.ty.name, self.spell(&(words.start + 1..words.end), call));
            // A constant that names another twice would double with each.
            if value.len() <= LONGEST_CONSTANT {
                call.variables[index] = Some(Outer::Value(format!("(({ty})({value}))")));
                call.constants.insert(index);
                return Ok(());
            }
        }
        if variable.is_static || !self.can_store(variable) {
            return Err(fault("it is static or shared, holds a pointer, or has no known type"));
        }
        let local = Local::new(variable, call.routine, self.source)?;
        let ty = local.slot_type(&mut self.types);
        let slot = self.keep(&ty, local.name);
        call.variables[index] = Some(Outer::Value(local.inside(&slot)));
        let mut value = self.spell(words, call);
        if local.is_array && !value.is_empty() {
            value = format!("= {{ {} }}", value.trim_start_matches('='));
        }
        if !value.is_empty() || self.source.syntax.is_cpp && matches!(variable.ty.innermost().shape, Shape::Record(_)) {
            self.emit(format_args!("{{ {ty} kgen_value {value}; {slot} = kgen_value; }}"));
        }
        Ok(())
    }

    /// A type that is only named here may have a size once the frame is read.
    fn can_store(&self, variable: &Variable) -> bool {
        let is_opaque = |ty: &Type| matches!(ty.shape, Shape::Image | Shape::Sampler) || ty.is_called("event_t");
        let ty = variable.ty.innermost();
        !(is_opaque(ty) || ty.holds_pointer() || ty.is_unknown() && self.source.is_auto(variable))
    }

    /// Declares a pointer outside the frame. One stands for a reference too.
    fn plain_pointer(&mut self, variable: &Variable, value: &Expr, call: &Call<'_>) -> Outer {
        let (name, code) = (format!("kgen_pointer{}", self.pointers.len()), self.source.code);

        let (address, pointee) =
            if variable.is_reference { ("&", Some(&variable.ty)) } else { ("", variable.ty.pointee()) };
        let ty = match pointee {
            Some(ty) if self.source.is_auto(variable) => {
                format!("{}{}*", if variable.is_const { "const " } else { "" }, ty.name)
            }
            _ => {
                let stars =
                    code.words[variable.declarator.clone()].iter().filter(|word| matches!(&*word.text, "*" | "&"));
                self.source.spell(&variable.specifiers) + &"*".repeat(stars.count())
            }
        };
        self.pointers.push(format!("    {ty} {name};\n"));
        self.emit(format_args!("{name} = {address}({});", self.spell(&value.words, call)));
        Outer::Value(if variable.is_reference { format!("(*{name})") } else { name })
    }

    /// Binds a routine's pointer or reference to a value of the call's.
    pub fn pointer(
        &mut self,
        value: &Expr,
        index: usize,
        routine: &Routine,
        call: &Call<'_>,
    ) -> Result<Outer, Diagnostic> {
        let (variable, code) = (&routine.variables[index], self.source.code);
        let moves = |it: &&Expr| match &it.kind {
            ExprKind::Address(place) => place.is_variable(index),
            _ => it.target().is_some_and(|target| target.is_variable(index)),
        };
        let mut all = routine.body.iter().flatten().flat_map(Statement::expressions);
        if let Some(it) = all.find(moves).filter(|_| !variable.is_reference) {
            return Err(code.error(
                it.words.start,
                format!("the pointer `{}` outlives a launch, so it cannot be changed", variable.name),
            ));
        }
        let found = if variable.is_reference { self.base_of_place(value, call) } else { self.base(value, call) };
        let (base, is_moved, is_copied) = found.ok_or_else(|| {
            let message =
                "a pointer that outlives a launch must be a parameter or the address of a variable, with any offset";
            code.error(value.words.start, message)
        })?;
        let offset = is_moved.then(|| self.keep(self.source.syntax.long, &variable.name));
        if let Some(offset) = &offset {
            let (address, value) = (if variable.is_reference { "&" } else { "" }, self.spell(&value.words, call));
            self.emit(format_args!("{offset} = {address}({value}) - {base};"));
        }
        Ok(if is_copied { Outer::Copied(base, offset) } else { Outer::Shared(base, offset) })
    }

    /// What a pointer is an offset from, whether that may not be 0, and whether it leads into the frame.
    fn base(&self, pointer: &Expr, call: &Call<'_>) -> Option<(String, bool, bool)> {
        match &pointer.kind {
            _ if matches!(pointer.ty.shape, Shape::Array(..)) => {
                self.fixed_place(pointer, call).map(|(it, is_copied)| (it, false, is_copied))
            }
            ExprKind::Variable(index) => match call.variables[*index].clone()? {
                Outer::Shared(base, offset) => Some((base, offset.is_some(), false)),
                Outer::Copied(base, offset) => Some((base, offset.is_some(), true)),
                Outer::Value(_) => None,
            },
            ExprKind::Binary(Operator::Add | Operator::Subtract, start, _) => {
                self.base(start, call).map(|it| (it.0, true, it.2))
            }
            ExprKind::Address(place) => self.base_of_place(place, call),
            // A class's only globals are its tables.
            ExprKind::Unknown(..) if self.source.is_class && pointer.words.len() == 1 => {
                Some((self.source.spell(&pointer.words), false, false))
            }
            _ => None,
        }
    }

    fn base_of_place(&self, place: &Expr, call: &Call<'_>) -> Option<(String, bool, bool)> {
        match &place.kind {
            ExprKind::Index(whole, _) => self.base(whole, call).map(|it| (it.0, true, it.2)),
            ExprKind::Deref(pointer) => self.base(pointer, call),
            ExprKind::Variable(index) if call.routine.variables[*index].is_reference => self.base(place, call),
            _ => self.fixed_place(place, call).map(|(it, is_copied)| (format!("(&{it})"), false, is_copied)),
        }
    }

    /// A place that is the same whenever it is named, and whether it is in the frame.
    fn fixed_place(&self, place: &Expr, call: &Call<'_>) -> Option<(String, bool)> {
        let mut whole = place;
        while let ExprKind::Field(inner, _) | ExprKind::Deref(inner) = &whole.kind {
            whole = inner;
        }
        let is_copied = match whole.kind {
            ExprKind::Variable(index) if call.constants.contains(&index) => return None,
            ExprKind::Variable(index) => !matches!(call.variables[index].as_ref()?, Outer::Shared(..)),
            ExprKind::Unknown(_, ref operands) if operands.is_empty() => false,
            _ => return None,
        };
        Some((format!("({})", self.spell(&place.words, call)), is_copied))
    }
}
