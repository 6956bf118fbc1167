//! The split form: a kernel for each way in which a stage is called, and a plan for each control function.
//!
//! An OpenCL kernel copies the locals that it names out of their scratch buffers, runs its statement, and copies them
//! back, since stages take private pointers. A CUDA kernel works on the slots themselves, so that constructors run once
//! and pointers to locals stay valid. A thread that has left has a bit set in `kgen_threadFlags`, and runs no stage
//! while any bit is set. The bit of a `break` is cleared when its loop ends, and that of `return` when the next run
//! begins.

use std::fmt::Write;

use kernel_registry::pipeline::Input;

use super::control::{self, Action, Control, Kind, Statement, Variable};
use super::local::Local;
use super::{Output, Wrapper, frame, spell};
use crate::base::{Map, Set};
use crate::ir::Syntax;
use crate::ir::{Name, Segment};
use crate::ir::{Pipeline, Step, Word};

const FLAGS: &str = "kgen_threadFlags";

pub fn write_all(controls: &[Control<'_>], syntax: &Syntax, output: &mut Output) -> Vec<Pipeline> {
    let all = controls.iter().flat_map(|control| control::actions(&control.statements));
    let tested = all.filter(|action| action.exit.is_some()).filter_map(Action::stage).collect();
    let mut writer = Writer { syntax, output, tested, kernels: Map::default() };
    controls.iter().zip(need_flags(controls)).map(|(control, has_flags)| writer.pipeline(control, has_flags)).collect()
}

/// A control function with an exit needs flags, and so do its stages, every control function that shares one of them,
/// and their stages in turn.
fn need_flags(controls: &[Control<'_>]) -> Vec<bool> {
    let actions: Vec<_> = controls.iter().map(|control| control::actions(&control.statements)).collect();
    let mut callers = Map::<&str, Vec<usize>>::default();
    for (index, all) in actions.iter().enumerate() {
        all.iter().filter_map(|action| action.stage()).for_each(|stage| callers.entry(stage).or_default().push(index));
    }
    let has_exit = |&index: &usize| actions[index].iter().any(|action| action.exit.is_some());
    let (mut needs, mut open) = (vec![false; controls.len()], (0..controls.len()).filter(has_exit).collect::<Vec<_>>());
    while let Some(index) = open.pop() {
        if !std::mem::replace(&mut needs[index], true) {
            for stage in actions[index].iter().filter_map(|action| action.stage()) {
                open.append(callers.entry(stage).or_default());
            }
        }
    }
    needs
}

struct Writer<'a> {
    syntax: &'a Syntax,
    output: &'a mut Output,
    /// The stages whose result some `if` tests.
    tested: Set<&'a str>,
    /// By their text with the variables numbered, the kernels that are written, as indices of wrappers.
    kernels: Map<String, usize>,
}

/// One control function on its way to a plan.
struct Plan<'a> {
    control: &'a Control<'a>,
    /// The locals that have a buffer, and `None` for the flags.
    scratch: Vec<Option<usize>>,
    /// The index of each local's buffer.
    buffers: Map<usize, usize>,
}

/// A kernel before it has a name.
#[derive(Default)]
struct Draft {
    types: String,
    parameters: Vec<String>,
    inputs: Vec<Input>,
    body: String,
    /// What follows the statement.
    stores: String,
}

impl Writer<'_> {
    fn pipeline(&mut self, control: &Control<'_>, has_flags: bool) -> Pipeline {
        let mut plan =
            Plan { control, scratch: has_flags.then_some(None).into_iter().collect(), buffers: Map::default() };
        let mut steps: Vec<_> = has_flags.then(|| self.clear(&plan, 0)).into_iter().collect();
        steps.extend(self.steps(&control.statements, &mut plan, 1));
        let name = |slot: &Option<usize>| slot.map_or(FLAGS, |local| control.locals[local].name).to_owned();
        let qualified = control.function.namespace.member(Segment::new(&control.function.name.text)).to_string();
        Pipeline {
            fused: format!("{qualified}Mega"),
            name: qualified,
            scratch: plan.scratch.iter().map(|slot| (name(slot), 0)).collect(),
            steps,
            wrapping_bounds: control.wrapping_bounds.clone(),
        }
    }

    /// `depth` is that of a loop among these statements, counted from 1.
    fn steps(&mut self, statements: &[Statement<'_>], plan: &mut Plan<'_>, depth: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        for statement in statements {
            match statement {
                Statement::Action(action) => steps.push(self.launch(action, plan)),
                Statement::Loop { start, bound, body } => {
                    steps.push(Step::Loop(*start, *bound, self.steps(body, plan, depth + 1)));
                    if control::actions(body)
                        .iter()
                        .any(|action| action.exit.is_some_and(|exit| exit.flag == 1 << depth))
                    {
                        steps.push(self.clear(plan, !(1 << depth)));
                    }
                }
            }
        }
        steps
    }

    /// Keeps only these flags.
    fn clear(&mut self, plan: &Plan<'_>, keep: u32) -> Step {
        let mut draft = self.frame(plan);
        draft.parameters.push("unsigned kgen_keep".into());
        draft.inputs.push(Input::Constant(keep));
        let _ = writeln!(draft.body, "    {FLAGS}[kgen_at] &= kgen_keep;");
        let key = format!("{:?} {}", draft.parameters, draft.body);
        let wrapper = plan.wrapper("kgen_clearFlags", &plan.control.function.name, "Clears the flags of early exits.");
        self.finish(draft, key, wrapper, plan)
    }

    fn launch(&mut self, action: &Action<'_>, plan: &mut Plan<'_>) -> Step {
        // Calls bind a stage alike if their kernels differ in nothing but the names of variables.
        let numbered = self.draft(action, plan, &|index, _| format!("kgen_{index}"));
        let key = format!("{} {:?} {}", numbered.types, numbered.parameters, numbered.body);
        let draft = self.draft(action, plan, &|_, name| name.to_owned());
        let name = &action.name.text;
        let (stem, doc) = match action.kind {
            Kind::Call => (format!("{name}Split"), format!("Runs the stage {name} for the split form of a pipeline.")),
            _ => (format!("kgen_init_{name}"), "Initialises a local for the split form of a pipeline.".into()),
        };
        let is_free = |at: &usize| action.variables.binary_search_by_key(at, |(at, _)| *at).is_err();
        let runs = (0..action.words.len()).filter(is_free).map(|at| action.words[at].clone()).collect();
        self.finish(draft, key, Wrapper { runs, ..plan.wrapper(&stem, action.name, &doc) }, plan)
    }

    /// The extents, the thread's offset, and the flags if the plan has them.
    fn frame(&self, plan: &Plan<'_>) -> Draft {
        let (control, extents) = (plan.control, plan.control.extent_names());
        let offset = match &extents[..] {
            [x, y, _] => format!("(kgen_z * {y} + kgen_y) * {x} + kgen_x"),
            [x, _] => format!("kgen_y * {x} + kgen_x"),
            _ => "kgen_x".into(),
        };
        let mut draft = Draft { body: format!("    const size_t kgen_at = {offset};\n"), ..Draft::default() };
        draft.parameters.extend(
            control
                .thread_ids
                .iter()
                .map(|&index| format!("{} {}", control.parameters[index].0.spelling, control.parameters[index].0.name)),
        );
        draft.inputs.extend(control.thread_ids.iter().copied().map(Input::Argument));
        if plan.has_flags() {
            draft.parameters.push(format!("{}unsigned* {FLAGS}", self.syntax.global));
            draft.inputs.push(Input::Scratch(0));
        }
        draft
    }

    /// `rename` gives the name of the n-th variable of the action.
    fn draft(&self, action: &Action<'_>, plan: &mut Plan<'_>, rename: &dyn Fn(usize, &str) -> String) -> Draft {
        let mut draft = self.frame(plan);
        let mut words = action.words.to_vec();
        let mut known = Map::default();
        if plan.has_flags() {
            let _ = writeln!(draft.body, "    if ({FLAGS}[kgen_at]) return;");
        }
        // In a block, the variables can hide the extents.
        draft.body += "    {\n";
        let target = rename(0, &action.name.text);
        if let Kind::Copy(local) | Kind::Construct(local) = action.kind {
            known.insert(Variable::Local(local), self.bind(&Variable::Local(local), &target, plan, &mut draft));
        }
        for (at, variable) in &action.variables {
            let name = rename(known.len(), &words[*at].text);
            let expression =
                known.entry(variable.clone()).or_insert_with(|| self.bind(variable, &name, plan, &mut draft));
            words[*at].text.clone_from(expression);
        }
        let statement = match action.kind {
            Kind::Copy(local) | Kind::Construct(local) => {
                self.initialize(&plan.control.locals[local], &target, action.kind, spell(&words))
            }
            Kind::Call if self.tested.contains(&*action.name.text) => {
                let flag = |on| action.exit.filter(|exit| exit.on == on).map_or(0, |exit| exit.flag);
                draft.parameters.extend(["unsigned kgen_ifTrue".into(), "unsigned kgen_ifFalse".into()]);
                draft.inputs.extend([true, false].map(|on| Input::Constant(flag(on))));
                format!("{FLAGS}[kgen_at] = {} ? kgen_ifTrue : kgen_ifFalse", spell(&words))
            }
            Kind::Call => spell(&words),
        };
        let _ = write!(draft.body, "        {statement};\n{}    }}\n", draft.stores);
        draft
    }

    /// The statement that gives the local of this name its first value.
    fn initialize(&self, local: &Local<'_>, name: &str, kind: Kind, value: String) -> String {
        let slot = local.slot_type(&mut String::new());
        let value = if local.is_array && !value.is_empty() { format!("{{ {value} }}") } else { value };
        if !self.syntax.is_cpp {
            return format!("{slot} kgen_value = {value}; {name} = kgen_value");
        }
        let is_expression = matches!(kind, Kind::Copy(_)) && !value.starts_with('{');
        let value = if is_expression { format!("({value})") } else { value };
        format!("typedef {slot} kgen_Slot; ::new ((void*)(kgen_slots_{name} + kgen_at)) kgen_Slot{value}")
    }

    /// Makes a variable known in a kernel under this name, and gives the expression for it.
    fn bind(&self, variable: &Variable, name: &str, plan: &mut Plan<'_>, draft: &mut Draft) -> String {
        let control = plan.control;
        match variable {
            Variable::Parameter(index) => {
                let (arg, declaration) = &control.parameters[*index];
                if let Some(axis) = control.thread_ids.iter().position(|id| id == index) {
                    let _ = writeln!(draft.body, "        {} {name} = {};", arg.spelling, frame::id(axis));
                } else {
                    draft.parameters.push(frame::renamed(declaration, &arg.name, name));
                    draft.inputs.push(Input::Argument(*index));
                }
            }
            Variable::Counter(depth, ty) => {
                draft.parameters.push(format!("{} kgen_counter_{name}", self.syntax.long));
                draft.inputs.push(Input::Counter(*depth));
                let _ = writeln!(draft.body, "        {ty} {name} = kgen_counter_{name};");
            }
            Variable::Local(index) => {
                let local = &control.locals[*index];
                let slot = local.slot_type(&mut draft.types);
                draft.parameters.push(format!("{}{slot}* kgen_slots_{name}", self.syntax.global));
                draft.inputs.push(Input::Scratch(plan.buffer(*index)));
                if self.syntax.is_cpp {
                    let _ =
                        writeln!(draft.body, "        [[maybe_unused]] {slot}& {name} = kgen_slots_{name}[kgen_at];");
                } else {
                    let _ = writeln!(draft.body, "        {slot} {name} = kgen_slots_{name}[kgen_at];");
                    let _ = writeln!(draft.stores, "        kgen_slots_{name}[kgen_at] = {name};");
                }
                return local.inside(name);
            }
        }
        name.to_owned()
    }

    /// Writes the kernel, unless one with this key is written. The wrapper's name is only the stem of its name.
    fn finish(&mut self, draft: Draft, key: String, mut wrapper: Wrapper, plan: &Plan<'_>) -> Step {
        let namespace = &plan.control.function.namespace;
        let key = format!("{namespace} {key}");
        if !self.kernels.contains_key(&key) {
            self.output.declare_types(&draft.types, namespace, self.syntax);
            let (name, Draft { parameters, body, .. }) = (self.output.free_name(&wrapper.name), &draft);
            wrapper.name =
                self.syntax.write_kernel(namespace, &name, parameters, &wrapper.extents, body, &mut self.output.text);
            self.kernels.insert(key.clone(), self.output.wrappers.len());
            self.output.wrappers.push(wrapper);
        }
        // Each plan that has it is stale once a macro changes its own control function.
        let wrapper = &mut self.output.wrappers[self.kernels[&key]];
        if wrapper.copied.last() != Some(&plan.control.index) {
            wrapper.copied.push(plan.control.index);
        }
        Step::Launch(wrapper.name.to_string(), draft.inputs)
    }
}

impl Plan<'_> {
    fn has_flags(&self) -> bool {
        self.scratch.first() == Some(&None)
    }

    fn wrapper(&self, stem: &str, origin: &Word, doc: &str) -> Wrapper {
        Wrapper { extents: self.control.extent_names(), ..Wrapper::new(Name::plain(stem), origin, doc) }
    }

    /// The index of a local's buffer.
    fn buffer(&mut self, local: usize) -> usize {
        *self.buffers.entry(local).or_insert_with(|| {
            self.scratch.push(Some(local));
            self.scratch.len() - 1
        })
    }
}
