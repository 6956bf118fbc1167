//! One pass over a module that files its instructions by id. Nothing is sized by the id bound, which a file can lie about.

use super::binary::{self, Fault, Instruction};
use super::numbers::{decoration, op};
use crate::base::{Map, Set, limits};

/// An id, and the index of a member or `WHOLE`.
type Target = (u32, u32);

const WHOLE: u32 = u32::MAX;

#[derive(Default)]
pub struct Index<'a> {
    pub capabilities: Vec<u32>,
    pub pointer_size: u64,
    pub entries: Vec<Entry>,
    /// By function: each mode with its operands.
    modes: Map<u32, Vec<&'a [u32]>>,
    pub strings: Vec<String>,
    pub types: Map<u32, Instruction<'a>>,
    /// Constants and global variables.
    pub values: Map<u32, Instruction<'a>>,
    pub functions: Map<u32, Function<'a>>,
    /// The constant that is the built-in `WorkgroupSize`.
    pub work_group_size: Option<u32>,
    names: Map<Target, String>,
    /// Each decoration with its operands.
    decorations: Map<Target, Vec<&'a [u32]>>,
    /// How deep each type is. A pointer that is declared ahead counts as no deeper than a number.
    depths: Map<u32, usize>,
}

pub struct Entry {
    pub word: usize,
    pub model: u32,
    pub function: u32,
    pub name: String,
}

#[derive(Default)]
pub struct Function<'a> {
    pub parameters: Vec<Instruction<'a>>,
    /// The functions that it calls and the global variables that it names.
    pub uses: Set<u32>,
}

/// More decorations than any one thing has. Groups could otherwise multiply them.
const MOST_DECORATIONS: usize = 64;

impl<'a> Index<'a> {
    pub fn new(words: &'a [u32]) -> Result<Self, Fault> {
        let (mut index, mut open) = (Self::default(), None);
        for instruction in binary::instructions(words) {
            let instruction = instruction?;
            match (instruction.opcode, &mut open) {
                (op::FUNCTION, None) => open = Some((instruction.first::<2>()?[1], Function::default())),
                (op::FUNCTION_END, Some(_)) => index.functions.extend(open.take()),
                (_, Some((_, function))) => index.add_to_function(instruction, function)?,
                (_, None) => index.add(instruction)?,
            }
        }
        let cut_short = |cause: &str| Fault { word: words.len(), cause: format!("the file is cut short: {cause}") };
        if open.is_some() || index.pointer_size == 0 {
            return Err(cut_short(if open.is_some() { "a function has no end" } else { "it has no memory model" }));
        }
        match index.entries.iter().find(|entry| !index.functions.contains_key(&entry.function)) {
            Some(entry) => Err(cut_short(&format!("the function of the entry point {:?} is missing", entry.name))),
            None => Ok(index),
        }
    }

    fn add(&mut self, instruction: Instruction<'a>) -> Result<(), Fault> {
        let operands = instruction.operands;
        match instruction.opcode {
            op::CAPABILITY => self.capabilities.extend(instruction.first::<1>()?),
            op::MEMORY_MODEL => self.pointer_size = if instruction.first()? == [1] { 4 } else { 8 },
            op::ENTRY_POINT => {
                let [model, function] = instruction.first()?;
                self.entries.push(Entry { word: instruction.word, model, function, name: instruction.string(2)? });
            }
            op::EXECUTION_MODE | op::EXECUTION_MODE_ID => {
                self.modes.entry(instruction.first::<2>()?[0]).or_default().push(&operands[1..])
            }
            op::STRING => {
                self.strings.extend(Some(instruction.string(1)?).filter(|text| text.starts_with("kernel_arg_type")))
            }
            op::NAME => self.names.extend([((instruction.first::<1>()?[0], WHOLE), instruction.string(1)?)]),
            op::MEMBER_NAME => self.names.extend([(instruction.first::<2>()?.into(), instruction.string(2)?)]),
            op::DECORATE => self.decorate((instruction.first::<2>()?[0], WHOLE), &operands[1..]),
            op::MEMBER_DECORATE => self.decorate((instruction.first::<3>()?[0], operands[1]), &operands[2..]),
            op::GROUP_DECORATE | op::GROUP_MEMBER_DECORATE => {
                let group = self.decorations.get(&(instruction.first::<1>()?[0], WHOLE)).cloned().unwrap_or_default();
                for target in operands[1..].chunks_exact(if instruction.opcode == op::GROUP_DECORATE { 1 } else { 2 }) {
                    let target = (target[0], target.get(1).copied().unwrap_or(WHOLE));
                    group.iter().for_each(|one| self.decorate(target, one));
                }
            }
            op::TYPE_FORWARD_POINTER => self.depths.extend([(instruction.first::<1>()?[0], 0)]),
            op::TYPE_VOID..=op::TYPE_PIPE | op::TYPE_ACCELERATION_STRUCTURE => self.add_type(instruction)?,
            op::CONSTANT_TRUE..=op::SPEC_CONSTANT_COMPOSITE => {
                self.values.extend([(instruction.first::<2>()?[1], instruction)])
            }
            op::VARIABLE | op::UNTYPED_VARIABLE => self.values.extend([(instruction.first::<3>()?[1], instruction)]),
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, target: Target, with: &'a [u32]) {
        if with == [decoration::BUILT_IN, decoration::WORK_GROUP_SIZE] && target.1 == WHOLE {
            self.work_group_size = Some(target.0);
        }
        let all = self.decorations.entry(target).or_default();
        all.extend((all.len() < MOST_DECORATIONS).then_some(with));
    }

    /// A type may only hold types that were declared before it, so one that is used early is part of a cycle. Types of
    /// extensions that are not read here have no entry, and count as declared.
    fn add_type(&mut self, instruction: Instruction<'a>) -> Result<(), Fault> {
        let [id] = instruction.first()?;
        let operands = instruction.operands;
        let parts = match instruction.opcode {
            op::TYPE_VECTOR | op::TYPE_MATRIX | op::TYPE_ARRAY => instruction.first::<3>().map(|_| &operands[1..2])?,
            op::TYPE_SAMPLED_IMAGE | op::TYPE_RUNTIME_ARRAY => instruction.first::<2>().map(|_| &operands[1..2])?,
            op::TYPE_POINTER => instruction.first::<3>().map(|_| &operands[2..3])?,
            op::TYPE_IMAGE => instruction.first::<8>().map(|_| &[][..])?,
            op::TYPE_STRUCT => &operands[1..],
            _ => &[],
        };
        let depth = parts.iter().map(|part| *self.depths.entry(*part).or_insert(EARLY) % EARLY + 1).max().unwrap_or(0);
        // A pointer may have been declared ahead.
        let is_repeat = self.types.insert(id, instruction).is_some() || instruction.opcode != op::TYPE_POINTER;
        let cause = match self.depths.insert(id, depth) {
            Some(EARLY) => format!("the type %{id} is used before it is declared: it is cyclic"),
            Some(_) if is_repeat => format!("the type %{id} is declared twice"),
            _ if depth > limits::NESTING => format!("types are nested more than {} deep", limits::NESTING),
            _ => return Ok(()),
        };
        Err(instruction.fault(cause))
    }

    fn add_to_function(&self, instruction: Instruction<'a>, function: &mut Function<'a>) -> Result<(), Fault> {
        if instruction.opcode == op::FUNCTION_PARAMETER {
            function.parameters.push(instruction.first::<2>().map(|_| instruction)?);
        } else if instruction.opcode == op::FUNCTION_CALL {
            function.uses.insert(instruction.first::<3>()?[2]);
        }
        let range = op::pointer_operands(instruction.opcode);
        let operands =
            instruction.operands.get(range.start..range.end.min(instruction.operands.len())).unwrap_or_default();
        function.uses.extend(operands.iter().filter(|id| self.values.get(*id).is_some_and(is_variable)).copied());
        Ok(())
    }

    /// The global variables that an entry point or a function it calls names.
    pub fn variables_of(&self, entry: &Entry) -> Result<Vec<&Instruction<'a>>, Fault> {
        let (mut open, mut seen, mut variables) = (vec![entry.function], Set::default(), Vec::new());
        while let Some(id) = open.pop() {
            match (self.functions.get(&id), self.values.get(&id)) {
                (Some(function), _) => open.extend(function.uses.iter().filter(|&&used| seen.insert(used))),
                (None, Some(value)) if is_variable(value) => variables.push(value),
                _ => {
                    let cause = format!("the entry point calls %{id}, which is missing: the file is cut short");
                    return Err(Fault { word: entry.word, cause });
                }
            }
        }
        variables.sort_by_key(|variable| variable.word);
        Ok(variables)
    }

    /// The operands of an execution mode that has three.
    pub fn mode(&self, entry: &Entry, wanted: u32) -> Option<[u32; 3]> {
        self.modes.get(&entry.function)?.iter().find_map(|mode| mode.strip_prefix(&[wanted])?.try_into().ok())
    }

    pub fn name(&self, id: u32) -> &str {
        self.member_name(id, WHOLE)
    }

    pub fn member_name(&self, id: u32, member: u32) -> &str {
        self.names.get(&(id, member)).map_or("", String::as_str)
    }

    /// The first operand of a decoration, or 0 if it has none.
    pub fn decoration(&self, id: u32, wanted: u32) -> Option<u32> {
        self.member_decoration(id, WHOLE, wanted)
    }

    pub fn member_decoration(&self, id: u32, member: u32, wanted: u32) -> Option<u32> {
        let found = self.decorations.get(&(id, member))?.iter().find(|one| one[0] == wanted)?;
        Some(found.get(1).copied().unwrap_or(0))
    }

    pub fn has_attribute(&self, id: u32, attribute: u32) -> bool {
        let mut all = self.decorations.get(&(id, WHOLE)).into_iter().flatten();
        all.any(|one| **one == [decoration::PARAMETER_ATTRIBUTE, attribute])
    }

    /// The bits of a scalar constant, or of a specialisation constant's default.
    pub fn default_bits(&self, id: u32) -> Option<u64> {
        let constant = self.values.get(&id)?;
        match (constant.opcode, &constant.operands[2..]) {
            (op::SPEC_CONSTANT_TRUE, _) => Some(1),
            (op::SPEC_CONSTANT_FALSE, _) => Some(0),
            (op::CONSTANT | op::SPEC_CONSTANT, [low]) => Some(u64::from(*low)),
            (op::CONSTANT | op::SPEC_CONSTANT, [low, high]) => Some(u64::from(*high) << 32 | u64::from(*low)),
            _ => None,
        }
    }

    /// The length of an array, unless specialisation can change it.
    pub fn length(&self, array: &Instruction<'_>) -> Option<u64> {
        let id = *array.operands.get(2).filter(|_| array.opcode == op::TYPE_ARRAY)?;
        self.values.get(&id).filter(|constant| constant.opcode == op::CONSTANT).and_then(|_| self.default_bits(id))
    }
}

/// The depth of an id that a type has used and nothing has declared yet.
const EARLY: usize = 1 << 20;

fn is_variable(value: &Instruction<'_>) -> bool {
    matches!(value.opcode, op::VARIABLE | op::UNTYPED_VARIABLE)
}
