//! A module's overrides, as specialisation constants, and its other constants.

use naga::{Expression, Handle, Literal, Override};

use super::types::scalar;
use crate::base::Map;
use crate::ir::SpecializationConstant;
use crate::ir::contract::Constant;

pub type Overrides = Map<Handle<Override>, SpecializationConstant>;

/// Those without an `@id` are numbered in the order in which they are written.
pub fn list(module: &naga::Module) -> Overrides {
    let mut written = Vec::from_iter(module.overrides.iter());
    written.sort_by_key(|(handle, _)| module.overrides.get_span(*handle).to_range().map(|range| range.start));
    let mut unnumbered = SpecializationConstant::UNNUMBERED..;
    let constant = |(handle, declared): (_, &Override)| {
        // One without a name is naga's own, for the length of an array.
        let name = declared.name.clone()?;
        let scalar = scalar(module.types[declared.ty].inner.scalar()?)?;
        let id = declared.id.map(u32::from).or_else(|| unnumbered.next())?;
        let default_bits = declared.init.and_then(|value| bits(value, module));
        Some((handle, SpecializationConstant { id, name, scalar, default_bits }))
    };
    written.into_iter().filter_map(constant).collect()
}

/// The value of a `const` that is an integer.
pub fn integer_constant(name: &str, module: &naga::Module, program: &str) -> Option<Constant> {
    const PROBE: &str = "kernel_registry_probe";
    let find = |name: &str, module: &naga::Module| {
        let (_, declared) = module.constants.iter().find(|(_, it)| it.name.as_deref() == Some(name))?;
        integer(declared.init, module)
    };
    // naga keeps none of an abstract type.
    let typed = || naga::front::wgsl::parse_str(&format!("{program}\nconst {PROBE}: i64 = {name};")).ok();
    Some(Constant::new(name, find(name, module).or_else(|| find(PROBE, &typed()?))?))
}

fn integer(value: Handle<Expression>, module: &naga::Module) -> Option<i128> {
    match module.global_expressions[value] {
        Expression::Constant(constant) => integer(module.constants[constant].init, module),
        Expression::Literal(Literal::Bool(value)) => Some(value.into()),
        Expression::Literal(Literal::I32(value)) => Some(value.into()),
        Expression::Literal(Literal::U32(value)) => Some(value.into()),
        Expression::Literal(Literal::I64(value)) => Some(value.into()),
        Expression::Literal(Literal::U64(value)) => Some(value.into()),
        _ => None,
    }
}

/// naga has folded all that depends on no override.
fn bits(value: Handle<Expression>, module: &naga::Module) -> Option<u64> {
    Some(match module.global_expressions[value] {
        Expression::Constant(constant) => return bits(module.constants[constant].init, module),
        Expression::ZeroValue(_) => 0,
        Expression::Literal(literal) => match literal {
            Literal::Bool(value) => value.into(),
            Literal::F16(value) => value.to_bits().into(),
            Literal::F32(value) => value.to_bits().into(),
            Literal::F64(value) => value.to_bits(),
            Literal::I16(value) => value.cast_unsigned().into(),
            Literal::I32(value) => value.cast_unsigned().into(),
            Literal::I64(value) => value.cast_unsigned(),
            Literal::U16(value) => value.into(),
            Literal::U32(value) => value.into(),
            Literal::U64(value) => value,
            Literal::AbstractInt(_) | Literal::AbstractFloat(_) => return None,
        },
        _ => return None,
    })
}
