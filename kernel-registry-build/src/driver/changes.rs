//! What a module that is read again must leave as it was, since it is part of the Rust code.

use kernel_registry::__private::chain;
use kernel_registry::pipeline as built;

use crate::base::Diagnostic;
use crate::ir::{Chain, Class, Loop, Method, Model, Module, Pipeline, Shape, Step, Type};

/// `now` has only the one module.
pub fn check(now: &Model, built: &kernel_registry::Module) -> Result<(), Diagnostic> {
    let has = |is_same: &dyn Fn(&Module) -> bool| now.modules.iter().any(is_same);
    let changed = |what: &str, name: &str, part: &str| {
        let error = Diagnostic::error(format!("the {what} `{name}` has changed since the program was built"));
        Err(error.help(format!("its {part} is part of the Rust code, so build that again")))
    };
    for class in chain::classes(built) {
        if !has(&|now| now.classes.iter().any(|it| is_same_class(now, it, class))) {
            return changed("class", class.name, "layout");
        }
    }
    for pipeline in built.pipelines() {
        if !has(&|now| now.pipelines.iter().any(|it| is_same_pipeline(it, pipeline))) {
            return changed("control function", pipeline.name(), "plan");
        }
    }
    for chain in chain::chains(built) {
        if !has(&|now| now.chains.iter().any(|it| is_same_chain(now, it, chain))) {
            return changed("control function", chain.name, "plan");
        }
    }
    Ok(())
}

fn is_same_class(module: &Module, now: &Class, built: &chain::Class) -> bool {
    let pipelines = built.constructor.module().pipelines();
    let is_same = |now: &Method, built: &chain::Method| {
        (&*now.name, &*now.function, now.parameters) == (built.name, built.function, built.parameters)
            && pipelines.iter().filter(|it| it.name() == built.function).all(|it| has_same_args(module, it.fused()))
    };
    now.name == built.name
        && has_same_args(module, built.constructor)
        && built.methods.iter().all(|built| now.methods.iter().any(|now| is_same(now, built)))
}

/// A smaller frame still fits into the buffer.
fn is_same_chain(module: &Module, now: &Chain, built: &chain::Chain) -> bool {
    let is_same = |(now, built): (&Loop, &chain::Loop)| {
        (&*now.kernel, &*now.group, now.join.as_deref())
            == (built.kernel.name(), built.group, built.join.map(|it| it.name()))
    };
    now.name == built.name
        && now.frame_size <= built.frame_size
        && now.loops.len() == built.loops.len()
        && now.loops.iter().zip(built.loops).all(is_same)
        && has_same_args(module, built.control)
}

/// Members are handed over by the names of the parameters.
fn has_same_args(module: &Module, built: &kernel_registry::Kernel) -> bool {
    module.kernels.iter().filter(|now| *now.name == *built.name()).any(|now| {
        now.args.len() == built.args().len()
            && now.args.iter().zip(built.args()).all(|(a, b)| a.name == b.name() && is_same_type(&a.ty, b.ty()))
    })
}

fn is_same_type(now: &Type, built: &kernel_registry::Type) -> bool {
    (&*now.name, now.size()) == (built.name(), built.size())
        && match &now.shape {
            Shape::Pointer(inner) | Shape::Array(inner, _) => built.element().is_none_or(|it| is_same_type(inner, it)),
            Shape::Record(record) => {
                record.fields.len() == built.fields().len()
                    && record.fields.iter().zip(built.fields()).all(|(now, built)| {
                        (&*now.name, now.offset) == (built.name(), built.offset()) && is_same_type(&now.ty, built.ty())
                    })
            }
            _ => true,
        }
}

fn is_same_pipeline(now: &Pipeline, built: &built::Pipeline) -> bool {
    now.name == built.name()
        && now.wrapping_bounds == chain::wrapping_bounds(built)
        && now.scratch.iter().map(|(_, size)| *size).eq(built.scratch().iter().map(built::Scratch::slot_size))
        && are_same(&now.steps, built.steps())
}

fn are_same(now: &[Step], built: &[built::Step]) -> bool {
    let is_same = |pair: (&Step, &built::Step)| match pair {
        (Step::Launch(name, inputs), &built::Step::Launch(kernel, built)) => name == kernel.name() && inputs == built,
        (Step::Loop(start, bound, body), &built::Step::Loop(built_start, built_bound, built)) => {
            (*start, *bound) == (built_start, built_bound) && are_same(body, built)
        }
        _ => false,
    };
    now.len() == built.len() && now.iter().zip(built).all(is_same)
}
