//! The constructors of the tables. Each takes only what always has a value, since rustc's time goes by the size of
//! the generated code.

use crate::gcn::{Block, Param};
use crate::pipeline::{Pipeline, Scratch, Step};
use crate::registry::contents::Contents;
use crate::registry::details::{Binary, CHUNK, Compiled, KernelDetails, KernelTarget, ModuleDetails, Shared};
use crate::registry::text::Text;
use crate::registry::*;
use crate::spirv::{Descriptor, EntryPoint, ExecutionModel, Resource, SpecializationConstant};

type Str = &'static str;
type Ref<T> = &'static T;
type List<T> = &'static [T];

/// A `pub const fn` for each `name(parameters) -> Type { fields }`.
macro_rules! constructors {
    ($($name:ident $parameters:tt -> $ty:ident $fields:tt)*) => { $(pub const fn $name $parameters -> $ty { $ty $fields })* };
}

constructors! {
    registry(modules: List<&Module>, by_name: List<u8>, starts: List<u8>, headers: List<(Str, u32)>, contents: Ref<Contents>) ->
        Registry { modules, by_name: by_name.as_chunks().0.as_chunks().0, starts: starts.as_chunks().0, headers, contents }
    contents(sources: List<Str>, numbers: List<u8>, edits: Str) -> Contents { sources, numbers: numbers.as_chunks().0, edits }
    shared(contents: Ref<Contents>, kernels: List<&[KernelDetails]>) -> Shared { contents, kernels }
    text(numbers: u32, includes: List<&Text>) -> Text { numbers, includes }

    module(path: Str, numbers: u32, details: Ref<ModuleDetails>, kernels: List<&Kernel>) ->
        Module { path, numbers, kernels, details }
    module_details(shared: Ref<Shared>, language: Language, prelude: Ref<Text>, includes: List<&Text>, options: List<Str>) ->
        ModuleDetails {
            shared, language, prelude, includes, options, variant: None, words: None,
            variables: &[], textures: &[], constants: &[], assumed: &[], pipelines: &[], gcn_blocks: &[],
            chains: &[], classes: &[], targets: &[], target_variables: &[],
            compiled: &const { compiled(&[], &[], &[], None, None) },
        }
    compiled(numbers: List<u32>, symbols: List<(Str, Str)>, ptx: List<u32>, fatbin: Option<List<u8>>, checks: Option<u32>) ->
        Compiled { architectures: numbers, symbols, ptx, fatbin, checks }
    architecture(number: u32, suffix: Option<char>) -> Architecture { number, suffix }

    kernel(name: Str, module: Ref<Module>, index: u32, details: u32) ->
        Kernel { name, module, index, details, entry_point: None }
    with_entry_point(kernel: Kernel, entry_point: Ref<EntryPoint>) -> Kernel { entry_point: Some(entry_point), ..kernel }
    kernel_details(args: List<&Arg>) -> KernelDetails {
        args, doc: "", complete: true, defined: true, external: true, dynamic_shared: false,
        presumed: None, symbol: None, file: None, condition: None, template: None, work_group_size: None, launch_bounds: None,
        address: None, contract: None, shared: &[], uses: &[], baked: &[], architectures: &[], targets: &[],
    }
    kernel_target(
        architecture: Architecture, launch_bounds: Option<LaunchBounds>, work_group_size: Option<[u32; 3]>,
        shared: List<&Variable>
    ) -> KernelTarget { architecture, launch_bounds, work_group_size, shared }
    launch_bounds(max_threads: u32, min_blocks: Option<u32>) -> LaunchBounds { max_threads, min_blocks }

    object(name: Str, spelling: Str, ty: Ref<Type>, kind: ArgKind, access: Option<Access>) -> Arg {
        name, spelling, ty, kind, access,
        address_space: None, is_const: false, is_restrict: false, resource: None, extent: None, has_aliases: false,
    }
    value(name: Str, spelling: Str, ty: Ref<Type>) -> Arg { ..object(name, spelling, ty, ArgKind::Value, None) }
    pointer(name: Str, spelling: Str, ty: Ref<Type>, space: Option<AddressSpace>, is_const: bool, is_restrict: bool) ->
        Arg { address_space: space, is_const, is_restrict, ..object(name, spelling, ty, ArgKind::Pointer, None) }
    with_resource(arg: Arg, resource: Ref<Resource>) -> Arg { resource: Some(resource), ..arg }
    with_aliases(arg: Arg) -> Arg { has_aliases: true, ..arg }
    with_extent(arg: Arg, axis: u8) -> Arg { extent: Some(axis), ..arg }

    ty(name: Str, kind: TypeKind, layout: Option<[u64; 2]>) ->
        Type { name, kind, layout, scalar: None, element: None, count: None, fields: &[], enumerators: &[] }
    with_scalar(ty: Type, scalar: Scalar) -> Type { scalar: Some(scalar), ..ty }
    with_element(ty: Type, element: Ref<Type>) -> Type { element: Some(element), ..ty }
    with_count(ty: Type, count: u64) -> Type { count: Some(count), ..ty }
    with_fields(ty: Type, fields: List<Field>) -> Type { fields, ..ty }
    with_enumerators(ty: Type, enumerators: List<(Str, i128)>) -> Type { enumerators, ..ty }
    field(name: Str, ty: Ref<Type>, offset: Option<u64>) -> Field { name, ty, offset }

    variable(name: Str, spelling: Str, ty: Ref<Type>, address_space: AddressSpace, is_initialized: bool) ->
        Variable { name, spelling, ty, address_space, is_initialized }
    texture(name: Str, ty: Ref<Type>, dimensions: Option<u8>, read_mode: Option<ReadMode>) ->
        Texture { name, ty, dimensions, read_mode }

    pipeline(name: Str, fused: Ref<Kernel>, scratch: List<Scratch>, steps: List<Step>) ->
        Pipeline { name, fused, scratch, steps, wrapping_bounds: &[] }
    with_wrapping_bounds(pipeline: Pipeline, wrapping_bounds: List<usize>) -> Pipeline { wrapping_bounds, ..pipeline }
    scratch(name: Str, slot_size: u64) -> Scratch { name, slot_size }

    gcn_block(
        name: Str, params: List<Param>, [body, code]: [Str; 2], file: Str, range: [u32; 2], [line, body_line]: [u32; 2],
        condition: Option<Str>
    ) -> Block { name, params, body, code, file, range, line, body_line, condition }
    gcn_param(name: Str, spelling: Str, gcn_type: Str) -> Param { name, spelling, gcn_type }

    binary(words: List<u32>, capabilities: List<u32>, constants: List<SpecializationConstant>) ->
        Binary { words, capabilities, constants }
    entry_point(
        binary: Ref<Binary>, model: u32, size_ids: [Option<u32>; 3], size: [Option<u32>; 3], local_bytes: u32,
        dropped: List<Option<(u32, u32)>>
    ) -> EntryPoint { binary, model: ExecutionModel::new(model), size_ids, size, local_bytes, dropped }
    resource(set: u32, binding: u32, descriptor: Descriptor, count: Option<u32>, is_read_only: bool) ->
        Resource { set, binding, descriptor, count, is_read_only }
    specialization_constant(id: u32, name: Str, scalar: Scalar, default_bits: u64, has_default: bool) ->
        SpecializationConstant { id, name, scalar, default_bits, has_default }
}

/// The arguments of some signatures, one after another. `indices` are little-endian: one literal compiles far faster than
/// a list of references.
pub const fn pick<const COUNT: usize>(args: List<&[Arg]>, indices: &[u8]) -> [Ref<Arg>; COUNT] {
    let (mut picked, mut at) = ([const { &value("", "", &const { ty("", TypeKind::Void, None) }) }; COUNT], 0);
    while at < COUNT {
        let index = u32::from_le_bytes(indices.as_chunks().0[at]) as usize;
        picked[at] = &args[index / CHUNK][index % CHUNK];
        at += 1;
    }
    picked
}

/// `&list[start..start + count]`, which no constant may have.
pub const fn part<T>(list: &[T], start: usize, count: usize) -> &[T] {
    list.split_at(start).1.split_at(count).0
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
