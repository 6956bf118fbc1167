//! Reading a module again, under each way that the choices behind a declaration may go.
//!
//! There is a bound on how often, which keeps the time linear. Beyond it, what was to be confirmed is unknown.

use std::rc::Rc;
use std::sync::Arc;

use super::{Found, Job, Reader, Trace, merge};
use crate::base::{Filter, Map, Set, limits};
use crate::front::c::{Data, Depends, Scenario, Symbol, lex_fragment};
use crate::ir::{Arg, HostFunction, Kernel, Number, Passing, Shape, Texture, Type, Variable};

/// What one reading has found.
#[derive(Default)]
pub struct Reading {
    pub kernels: Vec<Found>,
    pub variables: Vec<(Arc<Variable>, Depends)>,
    pub textures: Vec<Texture>,
    pub host_functions: Vec<(Arc<HostFunction>, Depends)>,
    /// Sorted by name.
    pub constants: Map<String, (Number, Depends)>,
    skipped: Vec<(u32, Depends)>,
    /// The index of each kernel, in a further reading.
    places: Map<((u64, u32), String), usize>,
    /// The same by name, unless that is overloaded.
    names: Map<String, Option<usize>>,
}

impl Reading {
    pub fn kernel(&self, like: &Kernel) -> Option<&Found> {
        Some(&self.kernels[*self.places.get(&place(like))?])
    }

    /// That kernel, or the one that another branch has in its place.
    fn version_of(&self, like: &Kernel) -> Option<&Found> {
        self.kernel(like).or_else(|| Some(&self.kernels[(*self.names.get(&like.name.to_string())?)?]))
    }
}

pub fn place(kernel: &Kernel) -> ((u64, u32), String) {
    (kernel.span.place(), kernel.name.to_string())
}

/// The further readings of one module.
pub struct Readings<'a> {
    job: &'a Job,
    constants: Option<&'a Filter>,
    done: Map<Scenario, Option<Rc<Reading>>>,
}

impl<'a> Readings<'a> {
    pub fn new(job: &'a Job, constants: Option<&'a Filter>) -> Self {
        Self { job, constants, done: Map::default() }
    }
}

/// Finds something in a reading, with what it depends on and the choices that it would not be there without.
pub type Find<'a, T> = &'a dyn Fn(&Reading) -> Option<(T, Depends, Depends)>;

/// What else something may be, each with the macro to blame. `None` stands for all that there was no room to try.
pub type Alternatives<T> = Vec<(Option<T>, Symbol)>;

impl Reader<'_> {
    /// Takes what the reading that has just ended has found.
    pub(super) fn reading(&mut self, constants: Option<&Filter>) -> Reading {
        self.mark_lasting_constants();
        let mut host_functions = Vec::new();
        for data in &self.data {
            if let Data::HostFunction(function) = data {
                let name = self.preprocessor.symbols.intern(function.symbol());
                host_functions.push((function.clone(), self.preprocessor.name_depends(name)));
            }
        }
        let (variables, textures) = merge::data(std::mem::take(&mut self.data));
        let kernels = merge::kernels(std::mem::take(&mut self.kernels), self.preprocessor.target);
        let mut reading = Reading {
            kernels,
            textures,
            host_functions,
            skipped: self.preprocessor.skipped_branches(),
            ..Reading::default()
        };
        for variable in variables {
            let name = self.preprocessor.symbols.intern(&variable.name);
            reading.variables.push((variable, self.preprocessor.name_depends(name)));
        }
        // The predefined macros are the first text that is lexed.
        let from = self.predefined.text.len() as u32;
        for value in
            constants.map(|it| self.preprocessor.macro_values(from, &|name| it.accepts(name))).unwrap_or_default()
        {
            let Some(number) = self.parser(&value.tokens).number() else { continue };
            reading.constants.insert(self.preprocessor.symbols.text(value.name).to_owned(), (number, value.depends));
        }
        reading.constants.sort_keys();
        reading
    }

    /// `None` if the module has been read too often, or runs into a limit. One with a fault has nothing in it.
    pub(super) fn read_again(&mut self, scenario: &Scenario, readings: &mut Readings<'_>) -> Option<Rc<Reading>> {
        if !readings.done.contains_key(scenario) && readings.done.len() < limits::READINGS {
            let outcome = self.read(readings.job, scenario).map(|_| self.reading(readings.constants));
            let mut reading = outcome.unwrap_or_default();
            reading.places = reading.kernels.iter().zip(0..).map(|(found, at)| (place(&found.kernel), at)).collect();
            for ((_, name), &at) in &reading.places {
                reading.names.entry(name.clone()).and_modify(|only| *only = None).or_insert(Some(at));
            }
            readings.done.insert(scenario.clone(), (!self.is_exhausted()).then(|| Rc::new(reading)));
        }
        readings.done.get(scenario)?.clone()
    }

    /// Reads the module with every other combination of the choices that something in these branches depends on.
    pub(super) fn alternatives<T>(
        &mut self,
        scenario: &Scenario,
        readings: &mut Readings<'_>,
        branches: &[u32],
        find: Find<'_, T>,
    ) -> Alternatives<T> {
        let (mut open, mut found) = (vec![(scenario.clone(), None, Depends::NONE)], Vec::new());
        while let Some((mut scenario, blamed, inherited)) = open.pop() {
            let Some(reading) = self.read_again(&scenario, readings) else {
                found.extend(blamed.map(|name| (None, name)));
                break;
            };
            let (depends, around) = if let Some((value, depends, around)) = find(&reading) {
                found.extend(blamed.map(|name| (Some(value), name)));
                (depends, around)
            } else {
                // One choice has taken it away, and another may bring it back.
                let skipped = reading.skipped.iter().filter(|(branch, _)| branches.contains(branch));
                (skipped.fold(inherited, |all, &(_, depends)| self.preprocessor.both(all, depends)), Depends::NONE)
            };
            let fixed = Vec::from_iter(self.preprocessor.choices(around).map(|it| (it.branch, it.holds)));
            let mut decided = Set::from_iter(fixed.iter().chain(&scenario.decisions).map(|it| it.0));
            let choices = self.preprocessor.choices(depends).filter(|choice| decided.insert(choice.branch));
            let choices = Vec::from_iter(choices.take(limits::CHOICES + 1));
            if choices.len() > limits::CHOICES {
                found.push((None, choices[0].name));
                break;
            }
            if blamed.is_none() {
                scenario.decisions.extend(fixed);
            }
            for choice in choices {
                let decisions = [&scenario.decisions[..], &[(choice.branch, !choice.holds)]].concat();
                open.push((Scenario { decisions, ..scenario.clone() }, Some(choice.name), depends));
                scenario.decisions.push((choice.branch, choice.holds));
            }
        }
        found
    }

    /// Makes all of a kernel unknown that is not the same in each alternative. Gives the first macro to blame.
    ///
    /// With `has_versions`, a kernel of the same name in another branch is an alternative too.
    pub(super) fn keep_what_holds(
        &mut self,
        kernel: &mut Kernel,
        has_versions: bool,
        scenario: &Scenario,
        readings: &mut Readings<'_>,
    ) -> Option<Symbol> {
        let (like, mut blamed) = (kernel.clone(), None);
        let trace = self.read_again(scenario, readings)?.kernel(&like)?.trace.clone();
        let (branches, needs_readings) = (&trace.branches, has_versions || !trace.settled.covers(kernel));
        let head = |it: &Reading| {
            if has_versions {
                return it.version_of(&like).map(|it| (it.kernel.clone(), it.trace.version, Depends::NONE));
            }
            it.kernel(&like).map(|it| (it.kernel.clone(), it.trace.head, it.trace.around))
        };
        for (other, name) in
            if needs_readings { self.alternatives(scenario, readings, branches, &head) } else { Vec::new() }
        {
            let before = (kernel.args.clone(), kernel.incomplete.clone(), kernel.work_group_size, kernel.launch_bounds);
            self.keep_common(kernel, &like, other.as_ref(), &trace, name);
            if before != (kernel.args.clone(), kernel.incomplete.clone(), kernel.work_group_size, kernel.launch_bounds)
            {
                blamed.get_or_insert(name);
            }
        }
        if self.preprocessor.target.dialect.is_always_confirmed
            && like.incomplete.is_none()
            && (kernel.args != like.args || kernel.incomplete.is_some())
        {
            kernel.presumed = Some(like.args.clone());
        }
        let body = |it: &Reading| it.kernel(&like).map(|it| (it.kernel.shared.clone(), it.trace.body, it.trace.around));
        for (other, name) in
            if has_sized_shared(&like) { self.alternatives(scenario, readings, branches, &body) } else { Vec::new() }
        {
            for variable in kernel.shared.iter_mut().filter(|it| it.ty.layout.is_some()) {
                if other.as_ref().is_none_or(|other| other.iter().any(|it| it.name == variable.name && it != variable))
                {
                    forget_type(variable);
                    blamed.get_or_insert(name);
                }
            }
        }
        blamed
    }

    /// `first` is the kernel as it was read. Without `other`, only what the trace has as settled is kept.
    pub(super) fn keep_common(
        &mut self,
        kernel: &mut Kernel,
        first: &Kernel,
        other: Option<&Kernel>,
        Trace { spellings, settled, .. }: &Trace,
        name: Symbol,
    ) {
        let outline = |arg: &Arc<Arg>| match arg.passing {
            Passing::Pointer { space, is_const, .. } => {
                (arg.name.clone(), Passing::Pointer { space, is_const, is_restrict: false })
            }
            passing => (arg.name.clone(), passing),
        };
        let agreeing =
            other.map_or(0, |it| first.args.iter().zip(&it.args).take_while(|(a, b)| a.name == b.name).count());
        let differs =
            |it: &Kernel| !it.args.iter().map(outline).eq(first.args.iter().map(outline)) || it.incomplete.is_some();
        if other.map_or(!settled.list, differs) {
            kernel.incomplete.get_or_insert_with(|| self.preprocessor.symbols.text(name).to_owned());
        }
        for (at, arg) in kernel.args.iter_mut().enumerate() {
            let is_same = other
                .map_or(settled.args.get(at) == Some(&true), |it| at < agreeing && it.args[at].ty == first.args[at].ty);
            if !is_same && !arg.payload().lacks_size() && !matches!(arg.ty.shape, Shape::Image | Shape::Sampler) {
                *arg = self.without_type(arg, spellings.get(at).unwrap_or(&arg.spelling));
            }
        }
        kernel
            .work_group_size
            .take_if(|size| other.map_or(!settled.attributes, |it| it.work_group_size != Some(*size)));
        kernel
            .launch_bounds
            .take_if(|bounds| other.map_or(!settled.attributes, |it| it.launch_bounds != Some(*bounds)));
    }

    /// The argument with this spelling, whose words are then all that is known of its type.
    fn without_type(&mut self, arg: &Arg, spelling: &str) -> Arc<Arg> {
        let words = spelling.split(['*', '&', '[']).next().unwrap_or_default();
        let tokens = lex_fragment(words, 0, self.preprocessor.target.is_cpp(), &mut self.preprocessor.symbols);
        let ty = arg.with_payload(Type::unknown(self.parser(&[]).spell_type(&tokens))).ty.clone();
        let mut unknown = Arg::new(arg.name.clone(), spelling.to_owned(), ty, arg.passing);
        unknown.written = arg.written.clone();
        Arc::new(unknown)
    }
}

pub fn forget_type(variable: &mut Arc<Variable>) {
    Arc::make_mut(variable).ty = Type::unknown(variable.spelling.clone());
}

/// Whether anything is known of a kernel that its body decides.
pub fn has_sized_shared(kernel: &Kernel) -> bool {
    kernel.shared.iter().any(|variable| variable.ty.layout.is_some())
}
