//! The text of a chain: its frame, the kernel that runs its states, and a kernel for each parallel nest.

use std::fmt::Write;
use std::sync::Arc;

use super::machine::{Launch, Machine, STOPPED, parameter_name};
use super::reduce;
use crate::ir::{Arg, Chain, Loop, Segment};
use crate::passes::pipelines::{Output, Wrapper, frame};

/// The threads of a group for one, two and three axes.
const GROUPS: [&[u32]; 3] = [&[128], &[16, 8], &[8, 4, 4]];

pub fn write(machine: Machine<'_, '_>, parameters: &[(Arc<Arg>, String)], output: &mut Output) -> Chain {
    let (source, syntax) = (machine.source, &machine.source.syntax);
    let (function, copied) = (&source.functions[machine.root], Vec::from_iter(machine.copied.iter().copied()));
    let (name, namespace) = (&function.name.text, &function.namespace);
    let stem = output.free_name(&format!("kgen_{name}"));
    output.declare_types(&machine.types, namespace, syntax);
    syntax.declare(namespace, &frame_types(&machine, &stem), &mut output.text);

    let own = [format!("{}{stem}_Frame* kgen_frame", syntax.global), "unsigned kgen_flag".into()];
    let renamed = parameters.iter().map(|(arg, it)| frame::renamed(it, &arg.name, &parameter_name(arg)));
    let (renamed, load) =
        (Vec::from_iter(renamed.chain(own.clone())), format!("    {stem}_Variables kgen = kgen_frame->kgen;\n"));
    let resume =
        format!("{}void {stem}_resume({}) {{\n{load}{}}}\n", syntax.function, renamed.join(", "), states(&machine));
    syntax.declare(namespace, &resume, &mut output.text);

    let arguments = parameters.iter().map(|(arg, _)| format!("{}, ", arg.name));
    let body = format!("    {stem}_resume({}kgen_frame, kgen_flag);\n", String::from_iter(arguments));
    let declarations = Vec::from_iter(parameters.iter().map(|(_, it)| it.clone()).chain(own));
    let control = source.yielding(format!("{name}Control"));
    let control = syntax.write_kernel(namespace, &control, &declarations, &[], &body, &mut output.text);
    output.wrappers.push(Wrapper { copied: copied.clone(), ..Wrapper::of(function, control.clone(), Vec::new()) });

    let mut loops = Vec::new();
    for (index, launch) in machine.launches.iter().enumerate() {
        let mut kernel = |suffix: &str, extents: &[String], body: String, doc: &str| {
            let name = output.free_name(&source.yielding(format!("{}{suffix}", launch.origin.text)));
            let name =
                syntax.write_kernel(namespace, &name, &renamed, extents, &(load.clone() + &body), &mut output.text);
            let (doc, runs) =
                (format!("{doc} {} for {}.", launch.origin.text, function.name.text), launch.runs.clone());
            output.wrappers.push(Wrapper {
                runs,
                copied: copied.clone(),
                ..Wrapper::new(name.clone(), &launch.origin, &doc)
            });
            name.to_string()
        };
        loops.push(if launch.reductions.is_empty() {
            let extents =
                Vec::from_iter((1..=launch.counters.len()).map(|at| format!("kgen_frame->kgen_request[{at}]")));
            let kernel = kernel("Loop", &extents, launch.iteration(&frame::id), "Runs the loops of");
            Loop { kernel, group: GROUPS[extents.len() - 1].into(), join: None }
        } else {
            Loop {
                kernel: kernel("Loop", &[], reduce::first_pass(launch, index, syntax), "Runs the loops of"),
                group: vec![reduce::GROUP],
                join: Some(kernel("Join", &[], reduce::second_pass(launch, index, syntax), "Ends the reductions of")),
            }
        });
    }
    let name = namespace.member(Segment::new(name));
    Chain { name: name.to_string(), doc: function.doc.clone(), control: control.to_string(), frame_size: 0, loops }
}

fn frame_types(machine: &Machine<'_, '_>, stem: &str) -> String {
    let (long, members) =
        (machine.source.syntax.long, String::from_iter(machine.members.iter().map(|it| format!("    {it}\n"))));
    let partials =
        String::from_iter(machine.launches.iter().enumerate().map(|(index, launch)| reduce::partials(launch, index)));
    format!(
        "typedef struct {stem}_Variables {{\n    unsigned {long} kgen_counts[3];\n    unsigned kgen_next;\n{members}}} {stem}_Variables;\n\
         typedef struct {stem}_Frame {{\n    unsigned {long} kgen_request[4];\n    {stem}_Variables kgen;\n{partials}}} {stem}_Frame;\n"
    )
}

fn states(machine: &Machine<'_, '_>) -> String {
    let mut text = machine.pointers.concat()
        + &format!(
            "    unsigned kgen_state = kgen_flag ? 1 : kgen.kgen_next;\n    kgen_frame->kgen_request[0] = 0;\n    \
         while (kgen_state != {STOPPED}) switch (kgen_state) {{\n"
        );
    for (state, code) in machine.states.iter().enumerate().skip(1) {
        let _ = write!(text, "    case {state}:\n{code}");
    }
    text + "    }\n    kgen_frame->kgen = kgen;\n"
}

impl Launch {
    /// The statements that tell the host its threads.
    pub fn request(&self) -> String {
        let threads = |axis: usize| match self.reductions.is_empty() {
            true if axis < self.counters.len() => format!("kgen.kgen_counts[{axis}]"),
            false if axis == 0 => reduce::threads(self),
            _ => "1".into(),
        };
        Vec::from_iter((0..3).map(|axis| format!("kgen_frame->kgen_request[{}] = {};", axis + 1, threads(axis))))
            .join(" ")
    }

    /// Each counter has a scope of its own, as it had. `continue` ends the iteration.
    pub fn iteration(&self, position: &dyn Fn(usize) -> String) -> String {
        let counters = self.counters.iter().enumerate().rev();
        let counters = String::from_iter(
            counters.map(|(axis, (it, first))| format!("    {{ {it} = {first} + {};\n", position(axis))),
        );
        format!("{counters}    do {{ {} }} while (0);\n    {}\n", self.body, "}".repeat(self.counters.len()))
    }
}
