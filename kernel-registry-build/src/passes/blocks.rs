//! The arguments that a shader's launcher takes: one for each binding, under the name that the shader's code uses.

use std::sync::Arc;

use kernel_registry::__private::resource;
use kernel_registry::spirv::Descriptor;

use crate::base::{Set, words};
use crate::ir::{Arg, Module, Passing, Shape};

pub fn bind(modules: &mut [Module]) {
    for kernel in modules.iter_mut().flat_map(|module| &mut module.kernels).filter(|kernel| kernel.spirv.is_some()) {
        let args = Vec::from_iter(kernel.args.iter().map(as_used));
        let args = Vec::from_iter(args.chunk_by(can_join).map(join));
        kernel.presumed = Some(args).filter(|args| *args != kernel.args);
    }
}

/// A block without an instance name goes by its member if it has only one, and is then of that member's type.
fn as_used(arg: &Arc<Arg>) -> Arc<Arg> {
    let Some(members) = &arg.open_members else { return arg.clone() };
    let [name] = &members[..] else { return arg.with_name(&words(&arg.name).to_lowercase()) };
    let (payload, arg) = (arg.payload(), arg.with_name(name));
    match &payload.shape {
        // The elements of a run-time array have taken the block's place already.
        Shape::Record(block) if payload.name == arg.spelling => match &block.fields[..] {
            [only] if only.ty.size() == payload.size() => arg.with_payload(only.ty.clone()),
            _ => arg,
        },
        _ => arg,
    }
}

/// Uniform blocks are passed as values, of which a binding can have only one.
fn can_join(a: &Arc<Arg>, b: &Arc<Arg>) -> bool {
    a.binding() == b.binding()
        && a.descriptors() == b.descriptors()
        && a.descriptors().is_some_and(|it| it.0 != Descriptor::UniformBuffer)
}

/// The shortest name is taken, as `data` among `data_v4` and its kin: a compiler lists them in the order of their use.
fn join(all: &[Arc<Arg>]) -> Arc<Arg> {
    let first = all.iter().min_by_key(|arg| (arg.name.len(), &arg.name)).unwrap_or(&all[0]);
    let Some(it) = first.resource.filter(|_| all.len() > 1) else { return first.clone() };
    let (mut joined, is_const) =
        (Arg::clone(first), all.iter().flat_map(|arg| arg.resource).all(|it| it.is_read_only()));
    joined.resource = Some(resource(it.set(), it.binding(), it.descriptor(), it.count(), is_const));
    if let Passing::Pointer { is_const: own, .. } = &mut joined.passing {
        *own = is_const;
        let payloads = Set::from_iter(all.iter().map(|arg| arg.payload().clone()));
        joined.aliases = if payloads.len() > 1 { payloads.into_iter().collect() } else { Vec::new() };
    }
    Arc::new(joined)
}
