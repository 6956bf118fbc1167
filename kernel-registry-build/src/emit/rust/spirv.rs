//! The statics of a SPIR-V module: its words, and what its entry points share.

use kernel_registry::spirv::Resource;

use super::put;
use super::tables::Tables;
use crate::model::{Binary, EntryPoint, SpecializationConstant};

/// Writes `__WORDS` and `__BINARY` into the file's Rust module.
pub fn write(binary: &Binary, tables: &mut Tables, code: &mut String) {
    let (bytes, length) = (tables.bytes(&binary.bytes, "spv"), binary.bytes.len() / 4);
    put!(code, "static __WORDS: [u32; {length}] = t::words({bytes});\n");
    put!(code, "static __BINARY: t::Binary = t::binary(&__WORDS, &{:?}, &[", binary.capabilities);
    for SpecializationConstant { id, name, scalar, default_bits } in &binary.constants {
        put!(code, "t::specialization_constant({id}, {name:?}, t::Scalar::{scalar:?}, {default_bits}), ");
    }
    *code += "]);\n";
}

pub fn with_entry_point(kernel: &str, EntryPoint { model, size_ids: [x, y, z] }: EntryPoint) -> String {
    format!(
        "t::with_entry_point({kernel}, &t::entry_point(&__BINARY, {}, [t::{x:?}, t::{y:?}, t::{z:?}]))",
        model.number()
    )
}

pub fn resource(resource: Resource) -> String {
    let (set, binding, descriptor) = (resource.set(), resource.binding(), resource.descriptor());
    let (count, is_read_only) = (resource.count(), resource.is_read_only());
    format!("resource({set}, {binding}, spirv::Descriptor::{descriptor:?}, {count:?}, {is_read_only})")
}
