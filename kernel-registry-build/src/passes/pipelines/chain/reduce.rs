//! A nest with reductions, in two passes.
//!
//! Each work-group takes a run of the iterations. Its threads reduce into variables of their own, join those as a tree
//! in local memory, and leave one result in the frame. One more group joins these in the same way, into the targets.
//!
//! On a GPU neighbouring threads take neighbouring iterations. A CPU runs a group's threads one after another, so there
//! each takes a run of its own.

use std::fmt::Write;

use super::machine::{Launch, Reduced};
use crate::ir::{Shape, Syntax};
use crate::passes::pipelines::loops::reduction::Operation;

/// The threads of a group, a power of two.
pub const GROUP: u32 = 64;
const MOST_GROUPS: u32 = 4096;
/// The iterations that a thread has at least, unless there are too few.
const SHARE: u32 = 4;

/// The frame's members for the groups' results.
pub fn partials(launch: &Launch, index: usize) -> String {
    each(launch, |at, it| format!("    {} kgen_partials{index}_{at}[{MOST_GROUPS}];\n", it.ty.name))
}

fn total(launch: &Launch) -> String {
    Vec::from_iter((0..launch.counters.len()).map(|axis| format!("kgen.kgen_counts[{axis}]"))).join(" * ")
}

pub fn threads(launch: &Launch) -> String {
    let groups = format!("({} - 1) / {} + 1", total(launch), GROUP * SHARE);
    format!("{GROUP} * ({groups} < {MOST_GROUPS} ? {groups} : {MOST_GROUPS})")
}

pub fn first_pass(launch: &Launch, index: usize, syntax: &Syntax) -> String {
    let position = |axis: usize| {
        let quotient = String::from_iter((0..axis).map(|inner| format!(" / kgen.kgen_counts[{inner}]")));
        let is_outermost = axis + 1 == launch.counters.len();
        if is_outermost {
            format!("kgen_at{quotient}")
        } else {
            format!("kgen_at{quotient} % kgen.kgen_counts[{axis}]")
        }
    };
    let (start, total, group, iteration) =
        (start(launch, syntax), total(launch), syntax.group_id, launch.iteration(&position));
    let results =
        each(launch, |at, _| format!("        kgen_frame->kgen_partials{index}_{at}[{group}] = kgen_tree{at}[0];\n"));
    format!(
        "{start}    const size_t kgen_total = {total}, kgen_run = (kgen_total - 1) / kgen_groups + 1;
    const size_t kgen_share = (kgen_run - 1) / {GROUP} + 1, kgen_step = kgen_flag ? 1 : {GROUP};
    const size_t kgen_first = {group} * kgen_run + kgen_thread * (kgen_flag ? kgen_share : 1);
    size_t kgen_end = ({group} + 1) * kgen_run;
    if (kgen_end > kgen_total) kgen_end = kgen_total;
    if (kgen_end > kgen_first + kgen_share * kgen_step) kgen_end = kgen_first + kgen_share * kgen_step;
    for (size_t kgen_at = kgen_first; kgen_at < kgen_end; kgen_at += kgen_step)\n{iteration}{}    \
        if (kgen_thread == 0) {{\n{results}    }}\n",
        tree(launch, syntax)
    )
}

pub fn second_pass(launch: &Launch, index: usize, syntax: &Syntax) -> String {
    let gather = each(launch, |at, it| {
        join(it, &format!("kgen_own{at}"), &format!("kgen_frame->kgen_partials{index}_{at}[kgen_at]"), syntax)
    });
    let results = each(launch, |at, it| join(it, &it.target, &format!("kgen_tree{at}[0]"), syntax));
    format!(
        "{}    for (size_t kgen_at = kgen_thread; kgen_at < kgen_groups; kgen_at += {GROUP}) {{\n{gather}    }}\n{}    \
         if (kgen_thread == 0) {{\n{results}        kgen_frame->kgen = kgen;\n    }}\n",
        start(launch, syntax),
        tree(launch, syntax)
    )
}

fn each(launch: &Launch, text: impl Fn(usize, &Reduced) -> String) -> String {
    launch.reductions.iter().enumerate().map(|(at, it)| text(at, it)).collect()
}

/// A minimum or a maximum may take its target's value any number of times, so that is where it begins.
fn start(launch: &Launch, syntax: &Syntax) -> String {
    let own = each(launch, |at, Reduced { operation, target, ty }| {
        let zero = if syntax.is_cpp { "{}" } else { "0" };
        let (ty, first) = (&ty.name, if *operation == Operation::Sum { zero } else { target });
        format!("    {} {ty} kgen_tree{at}[{GROUP}];\n    {ty} kgen_own{at} = {first};\n", syntax.local)
    });
    format!(
        "{own}    const size_t kgen_thread = {}, kgen_groups = kgen_frame->kgen_request[1] / {GROUP};\n",
        syntax.local_id
    )
}

fn tree(launch: &Launch, syntax: &Syntax) -> String {
    let stores = each(launch, |at, _| format!("    kgen_tree{at}[kgen_thread] = kgen_own{at};\n"));
    let joins = each(launch, |at, it| {
        join(it, &format!("kgen_tree{at}[kgen_thread]"), &format!("kgen_tree{at}[kgen_thread + kgen_half]"), syntax)
    });
    format!(
        "{stores}    for (size_t kgen_half = {}; kgen_half > 0; kgen_half /= 2) {{\n        {};\n        \
         if (kgen_thread < kgen_half) {{\n{joins}        }}\n    }}\n",
        GROUP / 2,
        syntax.barrier
    )
}

/// Lane by lane, since CUDA's vectors have no operators. A NaN gives way, as it does to `fmin`.
fn join(it: &Reduced, target: &str, other: &str, syntax: &Syntax) -> String {
    let lane = |at: u8| {
        if syntax.is_cpp { format!(".{}", ["x", "y", "z", "w"][usize::from(at) % 4]) } else { format!(".s{at:x}") }
    };
    let lanes =
        if let Shape::Vector(_, lanes) = it.ty.shape { (0..lanes).map(lane).collect() } else { vec![String::new()] };
    let mut text = format!("        {{ {} kgen_a = {target}, kgen_b = {other};", it.ty.name);
    for lane in lanes {
        let (a, b) = (format!("kgen_a{lane}"), format!("kgen_b{lane}"));
        let is_nan = if it.ty.is_floating() { format!(" || {a} != {a}") } else { String::new() };
        let _ = match it.operation {
            Operation::Sum => write!(text, " {a} += {b};"),
            Operation::Min => write!(text, " if ({b} < {a}{is_nan}) {a} = {b};"),
            Operation::Max => write!(text, " if ({b} > {a}{is_nan}) {a} = {b};"),
        };
    }
    format!("{text} {target} = kgen_a; }}\n")
}
