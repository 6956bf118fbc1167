//! Reading a SPIR-V binary: its entry points, with their arguments or resources. No grammar is needed for that.

mod arguments;
mod binary;
mod constants;
#[cfg(feature = "spirv-grammar")]
pub mod grammar;
mod index;
mod local;
mod numbers;
mod resources;
mod types;

use std::sync::Arc;

use kernel_registry::Language;
use kernel_registry::spirv::ExecutionModel;

use self::binary::Fault;
use self::index::{Entry, Index};
use self::numbers::{decoration, mode, model};
use self::types::Types;
use crate::base::{Diagnostic, SourceFile, Span, hash};
use crate::front::{FileType, FrontEnd, Host, Job, Settings, read_each};
use crate::ir::{Binary, EntryPoint, Kernel, Module, Name};

#[cfg_attr(not(feature = "spirv-grammar"), expect(dead_code))]
pub struct SpirV<'a>(pub &'a Settings);

impl FrontEnd for SpirV<'_> {
    fn files(&self) -> FileType {
        FileType { language: Language::SpirV, extension: "spv", is_binary: true }
    }

    #[cfg_attr(not(feature = "spirv-grammar"), expect(unused_variables))]
    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        #[cfg(feature = "spirv-grammar")]
        if let Some(path) = &self.0.spirv_grammar {
            let grammar = match grammar::read(path, host.loader.bytes(path)) {
                Ok(grammar) => grammar,
                Err(error) => return (Vec::new(), vec![error]),
            };
            let inspect = |opcode, operands: &[u32]| {
                grammar.check(opcode, operands)?;
                Ok(grammar.instruction(opcode).map_or("", |instruction| instruction.name()).to_owned())
            };
            return read_each(jobs, |file| read(file, Some(&inspect)).map_err(|fault| fault.in_file(file)));
        }
        read_each(jobs, |file| read(file, None).map_err(|fault| fault.in_file(file)))
    }
}

/// Names an instruction from its opcode and operands, or says what is wrong with them.
type Inspector<'a> = &'a dyn Fn(u16, &[u32]) -> Result<String, String>;

fn read(file: &Arc<SourceFile>, inspector: Option<Inspector<'_>>) -> Result<Module, Fault> {
    let (kernels, binary) = reflect(&file.bytes, file, inspector)?;
    let mut module = Module::of_file(file, Language::SpirV, kernels);
    module.hash = hash::mix_bytes(0, &binary.bytes);
    module.compiled.spirv = Some(binary);
    Ok(module)
}

/// The entry points of a binary that is this file, or was made from it.
pub fn reflect(
    bytes: &[u8],
    file: &Arc<SourceFile>,
    inspector: Option<Inspector<'_>>,
) -> Result<(Vec<Kernel>, Binary), Fault> {
    let words = binary::words(bytes)?;
    let mut instructions = Vec::new();
    if let Some(inspect) = inspector {
        for instruction in binary::instructions(&words) {
            let instruction = instruction?;
            let name = inspect(instruction.opcode, instruction.operands).map_err(|cause| instruction.fault(cause))?;
            instructions.push((instruction.word, name));
        }
    }
    let index = Index::new(&words)?;
    let mut types = Types::new(&index);
    let kernels =
        index.entries.iter().map(|entry| kernel(entry, file, &index, &mut types)).collect::<Result<_, _>>()?;
    let capabilities = index.capabilities.clone();
    let constants = constants::of(&index);
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok((kernels, Binary { bytes, capabilities, constants, instructions }))
}

fn kernel(entry: &Entry, file: &Arc<SourceFile>, index: &Index<'_>, types: &mut Types<'_>) -> Result<Kernel, Fault> {
    let model = ExecutionModel::new(entry.model);
    let read_args = if model == ExecutionModel::KERNEL { arguments::of } else { resources::of };
    let args = read_args(entry, index, types)?;
    let (name, (size, size_ids)) = (&entry.name, work_group_size(entry, index));
    let plain = Kernel::new(Name::plain(name), Some(name.clone()), Span::new(file, 0, 0), args);
    let work_group_size = if let [Some(x), Some(y), Some(z)] = size { Some([x, y, z]) } else { None };
    let entry_point =
        EntryPoint { model, size_ids, size, local_bytes: local::bytes(entry, index), dropped: Vec::new() };
    Ok(Kernel { work_group_size, spirv: Some(entry_point), ..plain })
}

/// The default size, and the specialisation constants that can change it.
fn work_group_size(entry: &Entry, index: &Index<'_>) -> ([Option<u32>; 3], [Option<u32>; 3]) {
    let Some(ids) = size_constants(entry, index) else {
        return (index.mode(entry, mode::LOCAL_SIZE).map_or([None; 3], |size| size.map(Some)), [None; 3]);
    };
    let size = ids.map(|id| index.default_bits(id).and_then(|bits| u32::try_from(bits).ok()));
    (size, ids.map(|id| index.decoration(id, decoration::SPEC_ID)))
}

/// The constant for each axis, unless the size is a literal. The built-in overrides the execution modes.
fn size_constants(entry: &Entry, index: &Index<'_>) -> Option<[u32; 3]> {
    let has_groups = model::WITH_WORK_GROUPS.contains(&entry.model);
    let built_in = index.work_group_size.filter(|_| has_groups).and_then(|id| index.values.get(&id));
    let built_in = built_in.and_then(|value| <[u32; 3]>::try_from(value.operands.get(2..)?).ok());
    built_in.or_else(|| index.mode(entry, mode::LOCAL_SIZE_ID))
}
