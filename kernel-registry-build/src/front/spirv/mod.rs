//! Reading a SPIR-V binary: its entry points, with their arguments or resources. No grammar is needed for that.

mod arguments;
mod binary;
#[cfg(feature = "spirv-grammar")]
pub mod grammar;
mod index;
mod numbers;
mod resources;
mod types;

use crate::base::{Diagnostic, Loader, SourceFile, Span, Threads, hash};
use std::sync::Arc;

use kernel_registry::Language;
use kernel_registry::spirv::ExecutionModel;

use self::binary::Fault;
use self::index::{Entry, Index};
use self::numbers::{decoration, mode, op};
use self::types::Types;
use crate::front::{FrontEnd, Job, Settings};
use crate::ir::{Binary, EntryPoint, Kernel, Module, Name, SpecializationConstant};

#[cfg_attr(not(feature = "spirv-grammar"), expect(dead_code))]
pub struct SpirV<'a>(pub &'a Settings);

impl FrontEnd for SpirV<'_> {
    fn language(&self) -> Language {
        Language::SpirV
    }

    fn extension(&self) -> &'static str {
        "spv"
    }

    fn is_binary(&self) -> bool {
        true
    }

    #[cfg_attr(not(feature = "spirv-grammar"), expect(unused_variables))]
    fn read(&self, jobs: &[Job], loader: &dyn Loader, _: Threads, diagnostics: &mut Vec<Diagnostic>) -> Vec<Module> {
        #[cfg(feature = "spirv-grammar")]
        if let Some(path) = &self.0.spirv_grammar {
            let grammar = grammar::read(path, loader.bytes(path));
            let Ok(grammar) = grammar.map_err(|error| diagnostics.push(error)) else { return Vec::new() };
            let inspect = |opcode, operands: &[u32]| {
                grammar.check(opcode, operands)?;
                Ok(grammar.instruction(opcode).map_or("", |instruction| instruction.name()).to_owned())
            };
            return read_all(jobs, Some(&inspect), diagnostics);
        }
        read_all(jobs, None, diagnostics)
    }
}

/// Names an instruction from its opcode and operands, or says what is wrong with them.
type Inspector<'a> = &'a dyn Fn(u16, &[u32]) -> Result<String, String>;

fn read_all(jobs: &[Job], inspector: Option<Inspector<'_>>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Module> {
    let module = |Job { file, .. }: &Job| {
        let error =
            |Fault { word, cause }| Diagnostic::error(format!("{}: at word {word}: {cause}", file.path.display()));
        read(file, inspector).map_err(|fault| diagnostics.push(error(fault))).ok()
    };
    jobs.iter().filter_map(module).collect()
}

fn read(file: &Arc<SourceFile>, inspector: Option<Inspector<'_>>) -> Result<Module, Fault> {
    let words = binary::words(&file.bytes)?;
    let mut instructions = Vec::new();
    if let Some(inspect) = inspector {
        for instruction in binary::instructions(&words) {
            let instruction = instruction?;
            instructions.push((
                instruction.word,
                inspect(instruction.opcode, instruction.operands).map_err(|cause| instruction.fault(cause))?,
            ));
        }
    }
    let index = Index::new(&words)?;
    let mut types = Types::new(&index);
    let kernels =
        index.entries.iter().map(|entry| kernel(entry, file, &index, &mut types)).collect::<Result<_, _>>()?;
    let capabilities = index.capabilities.clone();
    let constants = specialization_constants(&index);
    let bytes: Arc<[u8]> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut module = Module::without_source(file, Language::SpirV, kernels);
    module.hash = hash::mix_bytes(0, &bytes);
    module.compiled.spirv = Some(Binary { bytes, capabilities, constants, instructions });
    Ok(module)
}

fn kernel(entry: &Entry, file: &Arc<SourceFile>, index: &Index<'_>, types: &mut Types<'_>) -> Result<Kernel, Fault> {
    let model = ExecutionModel::new(entry.model);
    let args = if model == ExecutionModel::KERNEL {
        arguments::of(entry, index, types)?
    } else {
        resources::of(entry, index, types)?
    };
    let (work_group_size, size_ids) = work_group_size(entry, index);
    let spirv = Some(EntryPoint { model, size_ids });
    Ok(Kernel {
        work_group_size,
        spirv,
        ..Kernel::new(Name::plain(&entry.name), Some(entry.name.clone()), Span::new(file, 0, 0), args)
    })
}

/// The default size, and the specialisation constants that can change it. The built-in overrides the execution modes.
fn work_group_size(entry: &Entry, index: &Index<'_>) -> (Option<[u32; 3]>, [Option<u32>; 3]) {
    let modes = || index.modes.get(&entry.function).into_iter().flatten();
    let operands = |wanted| modes().find_map(|mode| <[u32; 3]>::try_from(mode.strip_prefix(&[wanted])?).ok());
    let has_groups = matches!(entry.model, 5 | 6 | 5267 | 5268 | 5364 | 5365);
    let built_in = index
        .work_group_size
        .filter(|_| has_groups)
        .and_then(|id| <[u32; 3]>::try_from(index.values.get(&id)?.operands.get(2..)?).ok());
    let Some(ids) = built_in.or_else(|| operands(mode::LOCAL_SIZE_ID)) else {
        return (operands(mode::LOCAL_SIZE), [None; 3]);
    };
    let [x, y, z] = ids.map(|id| index.default_bits(id).and_then(|bits| u32::try_from(bits).ok()));
    (x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]), ids.map(|id| index.decoration(id, decoration::SPEC_ID)))
}

fn specialization_constants(index: &Index<'_>) -> Vec<SpecializationConstant> {
    let specializable =
        index.values.iter().filter(|(_, value)| (op::SPEC_CONSTANT_TRUE..=op::SPEC_CONSTANT).contains(&value.opcode));
    let constant = |(&id, value): (&u32, &binary::Instruction<'_>)| {
        Some(SpecializationConstant {
            id: index.decoration(id, decoration::SPEC_ID)?,
            name: index.name(id).to_owned(),
            scalar: types::scalar(index.types.get(&value.operands[0])?)?,
            default_bits: index.default_bits(id)?,
        })
    };
    let mut constants: Vec<_> = specializable.filter_map(constant).collect();
    // A compiler may declare one id twice: once under its name, and once for the work-group size.
    constants.sort_by(|a, b| (a.id, &b.name, a.default_bits).cmp(&(b.id, &a.name, b.default_bits)));
    constants.dedup_by_key(|constant| constant.id);
    constants
}
