//! The split form: a kernel for each way in which a stage is called, and a plan for each control function.
//!
//! A kernel copies the locals that it names out of their scratch buffers, runs its statement, and copies them back. A
//! thread that has left has a bit set in `kgen_threadFlags`, and runs no stage while any bit is set. The bit of a
//! `break` is cleared when its loop ends, and that of `return` when the next run begins.

use std::fmt::Write;

use kernel_registry::pipeline::Input;

use super::control::{self, Action, Control, Statement, Variable};
use super::dialect::{self, Dialect};
use super::{Output, Wrapper, words};
use crate::collections::{Map, Set};
use crate::model::{Pipeline, Step};

const FLAGS: &str = "kgen_threadFlags";

pub fn write_all(controls: &[Control<'_>], dialect: &Dialect, output: &mut Output) -> Vec<Pipeline> {
    let all = controls.iter().flat_map(|control| control::actions(&control.statements));
    let tested = all.filter(|action| action.exit.is_some()).filter_map(Action::stage).collect();
    let mut writer = Writer { dialect, output, tested, kernels: Map::default(), names: Map::default() };
    controls.iter().zip(need_flags(controls)).map(|(control, has_flags)| writer.pipeline(control, has_flags)).collect()
}

/// A control function with an exit needs flags, and so do its stages, every control function that shares one of them,
/// and their stages in turn.
fn need_flags(controls: &[Control<'_>]) -> Vec<bool> {
    let actions: Vec<_> = controls.iter().map(|control| control::actions(&control.statements)).collect();
    let (mut needs, mut stages) = (vec![false; controls.len()], Set::default());
    loop {
        let is_reached =
            |action: &&Action<'_>| action.exit.is_some() || action.stage().is_some_and(|stage| stages.contains(stage));
        let Some(next) = (0..controls.len()).find(|&index| !needs[index] && actions[index].iter().any(is_reached))
        else {
            return needs;
        };
        needs[next] = true;
        stages.extend(actions[next].iter().filter_map(|action| action.stage()));
    }
}

struct Writer<'a> {
    dialect: &'a Dialect,
    output: &'a mut Output,
    /// The stages whose result some `if` tests.
    tested: Set<&'a str>,
    /// By their text with the variables numbered, the kernels that are written.
    kernels: Map<String, String>,
    /// How many kernels each stem has named.
    names: Map<String, usize>,
}

/// One control function on its way to a plan.
struct Plan<'a> {
    control: &'a Control<'a>,
    /// The locals that have a buffer, and `None` for the flags.
    scratch: Vec<Option<usize>>,
}

/// A kernel before it has a name.
#[derive(Default)]
struct Draft {
    types: String,
    parameters: Vec<String>,
    inputs: Vec<Input>,
    body: String,
}

impl Writer<'_> {
    fn pipeline(&mut self, control: &Control<'_>, has_flags: bool) -> Pipeline {
        let mut plan = Plan { control, scratch: has_flags.then_some(None).into_iter().collect() };
        let mut steps: Vec<_> = has_flags.then(|| self.clear(&plan, 0)).into_iter().collect();
        steps.extend(self.steps(&control.statements, &mut plan, 1));
        let name = |slot: &Option<usize>| slot.map_or(FLAGS, |local| control.locals[local].name).to_owned();
        let qualified =
            [&*control.function.namespace, &control.function.name.text].join("::").trim_start_matches("::").to_owned();
        Pipeline {
            fused: format!("{qualified}Mega"),
            name: qualified,
            scratch: plan.scratch.iter().map(|slot| (name(slot), 0)).collect(),
            steps,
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
        self.finish(
            draft,
            key,
            "kgen_clearFlags",
            &plan.control.function.name,
            "Clears the flags of early exits.",
            plan,
        )
    }

    fn launch(&mut self, action: &Action<'_>, plan: &mut Plan<'_>) -> Step {
        // Calls bind a stage alike if their kernels differ in nothing but the names of variables.
        let numbered = self.draft(action, plan, &|index, _| format!("kgen_{index}"));
        let key = format!("{} {:?} {}", numbered.types, numbered.parameters, numbered.body);
        let draft = self.draft(action, plan, &|_, name| name.to_owned());
        let (stem, doc) = match (action.stage(), action.initializes) {
            (Some(stage), _) => {
                (format!("{stage}Split"), format!("Runs the stage {stage} for the split form of a pipeline."))
            }
            (_, local) => (
                format!("kgen_init_{}", plan.control.locals[local.unwrap_or(0)].name),
                "Initialises a local for the split form of a pipeline.".into(),
            ),
        };
        self.finish(draft, key, &stem, &action.words[0], &doc, plan)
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
            draft.parameters.push(format!("{}unsigned* {FLAGS}", self.dialect.global));
            draft.inputs.push(Input::Scratch(0));
        }
        draft
    }

    /// `rename` gives the name of the n-th variable of the action, other than a thread id.
    fn draft(&self, action: &Action<'_>, plan: &mut Plan<'_>, rename: &dyn Fn(usize, &str) -> String) -> Draft {
        let (control, mut draft) = (plan.control, self.frame(plan));
        let (mut words, mut known, mut loads, mut stores) =
            (action.words.to_vec(), Vec::new(), String::new(), String::new());
        let target = action.initializes.map(|local| (None, Variable::Local(local)));
        for (at, variable) in
            target.into_iter().chain(action.variables.iter().map(|(at, variable)| (Some(*at), variable.clone())))
        {
            let index = known.iter().position(|(other, _)| *other == variable).unwrap_or(known.len());
            if index == known.len() {
                let name = at
                    .map_or_else(|| control.locals[action.initializes.unwrap_or(0)].name, |at| &action.words[at].text);
                let name = rename(index, name);
                known
                    .push((variable.clone(), self.bind(&variable, &name, plan, &mut draft, [&mut loads, &mut stores])));
            }
            at.into_iter().for_each(|at| words[at].text.clone_from(&known[index].1));
        }
        let mut statement = words::spell(&words);
        if let Some(local) = action.initializes.map(|local| &control.locals[local]) {
            let (slot, name) = (self.slot_type(local, &mut String::new()), known[0].1.trim_end_matches(".value"));
            let value = if local.bounds.is_empty() { statement } else { format!("{{ {statement} }}") };
            statement = format!("{slot} kgen_value = {value}; {name} = kgen_value");
        } else if action.stage().is_some_and(|stage| self.tested.contains(stage)) {
            draft.parameters.extend(["unsigned kgen_ifTrue".into(), "unsigned kgen_ifFalse".into()]);
            draft.inputs.extend(
                [true, false]
                    .map(|on| Input::Constant(action.exit.filter(|exit| exit.on == on).map_or(0, |exit| exit.flag))),
            );
            statement = format!("{FLAGS}[kgen_at] = {statement} ? kgen_ifTrue : kgen_ifFalse");
        }
        if plan.has_flags() {
            let _ = writeln!(draft.body, "    if ({FLAGS}[kgen_at]) return;");
        }
        let _ = write!(draft.body, "    {{\n{loads}        {statement};\n{stores}    }}\n");
        draft
    }

    /// Makes a variable known in a kernel under this name, and gives the expression for it.
    fn bind(
        &self,
        variable: &Variable,
        name: &str,
        plan: &mut Plan<'_>,
        draft: &mut Draft,
        [loads, stores]: [&mut String; 2],
    ) -> String {
        let control = plan.control;
        match variable {
            Variable::Parameter(index) => {
                let (arg, declaration) = &control.parameters[*index];
                if let Some(axis) = control.thread_ids.iter().position(|id| id == index) {
                    return format!("(({}){})", arg.spelling, dialect::id(axis));
                }
                draft.parameters.push(
                    declaration
                        .split(' ')
                        .map(|word| if word == arg.name { name } else { word })
                        .collect::<Vec<_>>()
                        .join(" "),
                );
                draft.inputs.push(Input::Argument(*index));
            }
            Variable::Counter(depth, ty) => {
                draft.parameters.push(format!("{} kgen_counter_{name}", self.dialect.counter));
                draft.inputs.push(Input::Counter(*depth));
                let _ = writeln!(loads, "        {ty} {name} = kgen_counter_{name};");
            }
            Variable::Local(index) => {
                let local = &control.locals[*index];
                let slot = self.slot_type(local, &mut draft.types);
                draft.parameters.push(format!("{}{slot}* kgen_slots_{name}", self.dialect.global));
                draft.inputs.push(Input::Scratch(plan.buffer(*index)));
                let _ = writeln!(loads, "        {slot} {name} = kgen_slots_{name}[kgen_at];");
                let _ = writeln!(stores, "        kgen_slots_{name}[kgen_at] = {name};");
                return if local.bounds.is_empty() { name.to_owned() } else { format!("{name}.value") };
            }
        }
        name.to_owned()
    }

    /// An array cannot be assigned, so its slot is a struct. That is added to `types`, on a line of its own.
    fn slot_type(&self, local: &control::Local<'_>, types: &mut String) -> String {
        if local.bounds.is_empty() {
            return local.ty.clone();
        }
        let member = format!("{} value {}", local.ty, local.bounds);
        let name = format!("kgen_Array{:08x}", crate::hash::mix_str(0, &member) >> 32);
        let _ = writeln!(types, "typedef struct {{ {member}; }} {name};");
        name
    }

    fn finish(
        &mut self,
        draft: Draft,
        key: String,
        stem: &str,
        origin: &crate::model::Word,
        doc: &str,
        plan: &Plan<'_>,
    ) -> Step {
        let (namespace, extents) = (&plan.control.function.namespace, plan.control.extent_names());
        let key = format!("{namespace} {key}");
        if !self.kernels.contains_key(&key) {
            for ty in draft.types.lines() {
                if self.kernels.insert(format!("{namespace} {ty}"), String::new()).is_none() {
                    self.dialect.declare(namespace, ty, &mut self.output.text);
                }
            }
            let count = self.names.entry(stem.to_owned()).or_default();
*count += 1;
            let name = if *count == 1 { stem.to_owned() } else { format!("{stem}_{count}") };
            let name =
                self.dialect.kernel(namespace, &name, &draft.parameters, &extents, &draft.body, &mut self.output.text);
            self.output.wrappers.push(Wrapper { name: name.clone(), origin: origin.clone(), doc: doc.into(), extents });
            self.kernels.insert(key.clone(), name);
        }
        Step::Launch(self.kernels[&key].clone(), draft.inputs)
    }
}

impl Plan<'_> {
    fn has_flags(&self) -> bool {
        self.scratch.first() == Some(&None)
    }

    /// The index of a local's buffer.
    fn buffer(&mut self, local: usize) -> usize {
        self.scratch.iter().position(|slot| *slot == Some(local)).unwrap_or_else(|| {
            self.scratch.push(Some(local));
            self.scratch.len() - 1
        })
    }
}
