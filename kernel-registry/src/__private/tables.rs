//! The constructors of the tables. Each takes only what always has a value, since rustc's time goes by the size of
//! the generated code.

use crate::gcn::{Block, Param};
use crate::pipeline::{Pipeline, Scratch, Step};
use crate::registry::details::{Binary, Compiled, KernelDetails, ModuleDetails, Shared};
use crate::registry::text::Text;
use crate::registry::*;
use crate::spirv::{Descriptor, EntryPoint, ExecutionModel, Resource, SpecializationConstant};

type Str = &'static str;
type List<T> = &'static [T];

pub const fn registry(modules: List<&Module>, by_name: List<u8>, headers: List<(Str, Str)>) -> Registry {
    Registry { modules, by_name: by_name.as_chunks().0.as_chunks().0, headers }
}

pub const fn shared(sources: List<Str>, kernels: List<&KernelDetails>) -> Shared {
    Shared { sources, kernels }
}

pub const fn text(source: Str, edits: Str, includes: List<&Text>) -> Text {
    Text { source, edits, includes }
}

pub const fn module(
    path: Str,
    hash: u64,
    source: u32,
    edits: Str,
    details: &'static ModuleDetails,
    kernels: List<&Kernel>,
) -> Module {
    Module { path, hash, source, edits, kernels, details }
}

pub const fn module_details(
    shared: &'static Shared,
    language: Language,
    prelude: &'static Text,
    includes: List<&Text>,
    options: List<Str>,
) -> ModuleDetails {
    ModuleDetails {
        shared,
        language,
        prelude,
        includes,
        variant: None,
        options,
        variables: &[],
        textures: &[],
        constants: &[],
        words: None,
        pipelines: &[],
        gcn_blocks: &[],
        compiled: &const { compiled(&[], &[], &[], None, None) },
    }
}

pub const fn compiled(
    architectures: List<u32>,
    newest: List<Option<u32>>,
    ptx: List<Str>,
    fatbin: Option<List<u8>>,
    checks: Option<Str>,
) -> Compiled {
    Compiled { architectures, newest, ptx, fatbin, checks }
}

pub const fn kernel(name: Str, module: &'static Module, details: u32, line: u32) -> Kernel {
    Kernel { name, module, line, details, entry_point: None }
}

pub const fn with_entry_point(kernel: Kernel, entry_point: &'static EntryPoint) -> Kernel {
    Kernel { entry_point: Some(entry_point), ..kernel }
}

pub const fn kernel_details(args: List<&Arg>) -> KernelDetails {
    KernelDetails {
        args,
        symbol: None,
        complete: true,
        file: None,
        doc: "",
        condition: None,
        defined: true,
        external: true,
        template: None,
        work_group_size: None,
        launch_bounds: None,
        shared: &[],
        dynamic_shared: false,
        uses: &[],
        architectures: &[],
        address: None,
    }
}

pub const fn launch_bounds(max_threads: u32, min_blocks: Option<u32>) -> Option<LaunchBounds> {
    Some(LaunchBounds { max_threads, min_blocks })
}

pub const fn object(name: Str, spelling: Str, ty: &'static Type, kind: ArgKind, access: Option<Access>) -> Arg {
    let (address_space, resource, extent) = (None, None, None);
    Arg { name, spelling, ty, kind, address_space, access, is_const: false, is_restrict: false, resource, extent }
}

pub const fn value(name: Str, spelling: Str, ty: &'static Type) -> Arg {
    object(name, spelling, ty, ArgKind::Value, None)
}

pub const fn pointer(
    name: Str,
    spelling: Str,
    ty: &'static Type,
    space: Option<AddressSpace>,
    is_const: bool,
    is_restrict: bool,
) -> Arg {
    Arg { address_space: space, is_const, is_restrict, ..object(name, spelling, ty, ArgKind::Pointer, None) }
}

pub const fn with_resource(arg: Arg, resource: &'static Resource) -> Arg {
    Arg { resource: Some(resource), ..arg }
}

pub const fn with_extent(arg: Arg, axis: u8) -> Arg {
    Arg { extent: Some(axis), ..arg }
}

pub const fn ty(name: Str, kind: TypeKind, layout: Option<[u64; 2]>) -> Type {
    Type { name, kind, layout, scalar: None, element: None, count: None, fields: &[], enumerators: &[] }
}

pub const fn with_scalar(ty: Type, scalar: Scalar) -> Type {
    Type { scalar: Some(scalar), ..ty }
}

pub const fn with_element(ty: Type, element: &'static Type) -> Type {
    Type { element: Some(element), ..ty }
}

pub const fn with_count(ty: Type, count: u64) -> Type {
    Type { count: Some(count), ..ty }
}

pub const fn with_fields(ty: Type, fields: List<Field>) -> Type {
    Type { fields, ..ty }
}

pub const fn with_enumerators(ty: Type, enumerators: List<(Str, i128)>) -> Type {
    Type { enumerators, ..ty }
}

pub const fn field(name: Str, ty: &'static Type, offset: Option<u64>) -> Field {
    Field { name, ty, offset }
}

pub const fn variable(name: Str, spelling: Str, ty: &'static Type, space: AddressSpace, initialized: bool) -> Variable {
    Variable { name, spelling, ty, address_space: space, is_initialized: initialized }
}

pub const fn texture(name: Str, ty: &'static Type, dimensions: Option<u8>, read_mode: Option<ReadMode>) -> Texture {
    Texture { name, ty, dimensions, read_mode }
}

pub const fn pipeline(name: Str, fused: &'static Kernel, scratch: List<Scratch>, steps: List<Step>) -> Pipeline {
    Pipeline { name, fused, scratch, steps }
}

pub const fn scratch(name: Str, slot_size: u64) -> Scratch {
    Scratch { name, slot_size }
}

pub const fn gcn_block(
    name: Str,
    params: List<Param>,
    [body, code]: [Str; 2],
    file: Str,
    range: [u32; 2],
    [line, body_line]: [u32; 2],
    condition: Option<Str>,
) -> Block {
    Block { name, params, body, code, file, range, line, body_line, condition }
}

pub const fn gcn_param(name: Str, spelling: Str, gcn_type: Str) -> Param {
    Param { name, spelling, gcn_type }
}

pub const fn entry_point(binary: &'static Binary, model: u32, size_ids: [Option<u32>; 3]) -> EntryPoint {
    EntryPoint { binary, model: ExecutionModel::new(model), size_ids }
}

pub const fn resource(set: u32, binding: u32, descriptor: Descriptor, count: Option<u32>, read_only: bool) -> Resource {
    Resource { set, binding, descriptor, count, is_read_only: read_only }
}

pub const fn specialization_constant(id: u32, name: Str, scalar: Scalar, default_bits: u64) -> SpecializationConstant {
    SpecializationConstant { id, name, scalar, default_bits }
}

pub const fn binary(words: List<u32>, capabilities: List<u32>, constants: List<SpecializationConstant>) -> Binary {
    Binary { words, capabilities, constants }
}

/// Little-endian bytes as aligned words. A loop over them would be too slow for the compiler to evaluate.
#[allow(unsafe_code)]
pub const fn words<const WORDS: usize>(bytes: &[u8]) -> [u32; WORDS] {
    assert!(bytes.len() == 4 * WORDS);
    // SAFETY: there are as many bytes as the words have, and any bytes are a word.
    let mut words = unsafe { bytes.as_ptr().cast::<[u32; WORDS]>().read_unaligned() };
    let mut at = 0;
    while cfg!(target_endian = "big") && at < WORDS {
        words[at] = words[at].swap_bytes();
        at += 1;
    }
    words
}
