//! The work-group memory of a shader. A driver may add padding, so this is the least that it takes.

use super::index::{Entry, Index};
use super::numbers::{decoration, op, storage};
use crate::base::Map;

pub fn bytes(entry: &Entry, index: &Index<'_>) -> u32 {
    let (mut sizes, mut plain, mut blocks) = (Map::default(), 0u32, 0);
    for variable in
        index.variables_of(entry).into_iter().flatten().filter(|variable| variable.operands[2] == storage::WORKGROUP)
    {
        let pointer = index.types.get(&variable.operands[0]).filter(|it| it.opcode == op::TYPE_POINTER);
        let Some(id) = pointer.map(|pointer| pointer.operands[2]) else { continue };
        match (size(id, index, &mut sizes), index.decoration(id, decoration::BLOCK)) {
            // All blocks begin at one address.
            (size, Some(_)) => blocks = blocks.max(size),
            (size, None) => plain = plain.saturating_add(size),
        }
    }
    plain.saturating_add(blocks)
}

/// An array whose length can be specialised counts as empty.
fn size(id: u32, index: &Index<'_>, known: &mut Map<u32, u32>) -> u32 {
    let (None, Some(declaration)) = (known.get(&id), index.types.get(&id)) else {
        return known.get(&id).copied().unwrap_or(0);
    };
    let (operands, mut size) = (declaration.operands, |id| size(id, index, known));
    let found = match declaration.opcode {
        // As Vulkan counts it against its limit.
        op::TYPE_BOOL => 4,
        op::TYPE_INT | op::TYPE_FLOAT => operands.get(1).map_or(0, |bits| bits / 8),
        op::TYPE_VECTOR | op::TYPE_MATRIX => size(operands[1]).saturating_mul(operands[2]),
        op::TYPE_ARRAY => {
            size(operands[1]).saturating_mul(index.length(declaration).unwrap_or(0).try_into().unwrap_or(u32::MAX))
        }
        op::TYPE_STRUCT => operands[1..].iter().map(|&member| size(member)).fold(0, u32::saturating_add),
        op::TYPE_POINTER => index.pointer_size as u32,
        _ => 0,
    };
    known.insert(id, found);
    found
}
