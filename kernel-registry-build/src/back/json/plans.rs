//! The plans of pipelines, chains and classes.

use kernel_registry::__private::Word;
use kernel_registry::pipeline::Input;
use serde_json::{Value, json};

use super::{object, put};
use crate::ir::{Chain, Class, Loop, Method, Pipeline, Step};

object!(Pipeline, |pipeline, map| {
    let scratch =
        Vec::from_iter(pipeline.scratch.iter().map(|(name, size)| json!({ "name": name, "slot_size": size })));
    put!(map; "name": pipeline.name, "fused": pipeline.fused, "scratch": scratch, "steps": pipeline.steps);
    if !pipeline.wrapping_bounds.is_empty() {
        put!(map; "wrapping_bounds": pipeline.wrapping_bounds);
    }
});

object!(Step, |step, map| match step {
    Step::Launch(kernel, inputs) => put!(map; "kernel": kernel, "inputs": Vec::from_iter(inputs.iter().map(input))),
    Step::Loop(start, bound, body) => put!(map; "start": start, "bound": input(bound), "steps": body),
});

object!(Chain, |it, map| {
    put!(map; "name": it.name, "doc": it.doc, "control": it.control, "frame_size": it.frame_size, "loops": it.loops);
});

object!(Loop, |it, map| put!(map; "kernel": it.kernel, "group": it.group, "join": it.join));

object!(Class, |it, map| {
    put!(map; "name": it.name, "doc": it.doc, "constructor": it.constructor, "methods": it.methods);
});

object!(Method, |it, map| {
    put!(map; "name": it.name, "doc": it.doc, "function": it.function, "parameters": it.parameters);
});

fn input(input: &Input) -> Value {
    match *input {
        Input::Argument(index) | Input::Scratch(index) | Input::Counter(index) => json!({ input.word(): index }),
        Input::Constant(number) => json!({ input.word(): number }),
        _ => Value::Null,
    }
}
