//! The specialisation constants of a module.

use super::binary::Instruction;
use super::index::Index;
use super::numbers::{decoration, op};
use super::types;
use crate::base::Set;
use crate::ir::SpecializationConstant;

/// By rising id.
///
/// `local_size_x_id` declares a constant of its own, which may share its id with one of the source's and has another
/// default. The source's is the one with a name, or in optimised code the one with another default than the size has.
pub fn of(index: &Index<'_>) -> Vec<SpecializationConstant> {
    let specializable =
        index.values.iter().filter(|(_, value)| (op::SPEC_CONSTANT_TRUE..=op::SPEC_CONSTANT).contains(&value.opcode));
    let constant = |(&id, value): (&u32, &Instruction<'_>)| {
        Some(SpecializationConstant {
            id: index.decoration(id, decoration::SPEC_ID)?,
            name: index.name(id).to_owned(),
            scalar: types::scalar(index.types.get(&value.operands[0])?)?,
            default_bits: Some(index.default_bits(id)?),
        })
    };
    let axes = index.entries.iter().flat_map(|entry| super::size_constants(entry, index)).flatten();
    let sizes = Set::from_iter(axes.map(|id| (index.decoration(id, decoration::SPEC_ID), index.default_bits(id))));
    let rank = |it: &SpecializationConstant| (sizes.contains(&(Some(it.id), it.default_bits)), it.default_bits);
    let mut constants: Vec<_> = specializable.filter_map(constant).collect();
    constants.sort_by(|a, b| (a.id, &b.name, rank(a)).cmp(&(b.id, &a.name, rank(b))));
    constants.dedup_by_key(|constant| constant.id);
    constants
}
