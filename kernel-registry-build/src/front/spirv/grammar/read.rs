//! From the JSON of a grammar to its tables.
//!
//! Until 2024 a second name was a second entry with the same number; since then it is in `aliases`. Both become one
//! record under the first name, so that nothing else has to know the difference.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;

use serde_json::Value;

use super::json;
use crate::ir::grammar::{
    Category, Class, Enumerant, Grammar, Instruction, List, Names, Operand, OperandKind, Quantifier, Text,
};

pub fn grammar(bytes: &[u8], path: &Path) -> Result<Grammar, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let root: Value = serde_json::from_slice(bytes).map_err(|error| format!("it is not JSON: {error}"))?;
    let instructions = json::required_list(&root, "instructions")?;
    let kinds = json::list(&root, "operand_kinds")?;

    let reader = Reader::new(kinds)?;
    let kinds = kinds.iter().zip(0..=u8::MAX).map(|(kind, index)| reader.kind(kind, index));
    let kinds = kinds.collect::<Result<List<_>, _>>()?;
    refuse_nested_composites(&kinds)?;
    let (instructions, instruction_names) = reader.instructions(instructions, &kinds)?;
    Ok(Grammar { origin: path.to_owned(), instructions, instruction_names, kinds })
}

/// What can be referred to by name before it is declared.
struct Reader<'a> {
    kinds: BTreeMap<&'a str, u8>,
    /// From any name of a capability to its first.
    capabilities: BTreeMap<&'a str, &'a str>,
}

/// An instruction or an enumerant: the grammar gives the two the same shape.
struct Record<'a, N> {
    number: N,
    name: &'a str,
    aliases: Vec<&'a str>,
    class: Option<&'a str>,
    operands: List<Operand>,
    capabilities: Vec<&'a str>,
}

/// What one sort of record and its fields are called.
struct Fields {
    noun: &'static str,
    name: &'static str,
    number: &'static str,
    operands: &'static str,
}

const INSTRUCTION: Fields = Fields { noun: "instruction", name: "opname", number: "opcode", operands: "operands" };
const ENUMERANT: Fields = Fields { noun: "enumerant", name: "enumerant", number: "value", operands: "parameters" };

impl<'a> Reader<'a> {
    fn new(kinds: &'a [Value]) -> Result<Self, String> {
        let mut reader = Self { kinds: BTreeMap::new(), capabilities: BTreeMap::new() };
        for (index, kind) in kinds.iter().enumerate() {
            let name = json::text(kind, "kind").map_err(|fault| format!("operand kind {}: {fault}", index + 1))?;
            let index = u8::try_from(index).map_err(|_| in_kind(name, "there are more than 256 kinds"))?;
            if reader.kinds.insert(name, index).is_some() {
                return Err(in_kind(name, "it is declared twice"));
            }
        }
        if let Some(&index) = reader.kinds.get("Capability") {
            let (capabilities, _) = json::list(&kinds[usize::from(index)], "enumerants")
                .and_then(|list| reader.records::<u32>(list, &ENUMERANT))
                .map_err(|fault| in_kind("Capability", &fault))?;
            for capability in capabilities {
                reader.capabilities.extend(capability.aliases.iter().map(|&alias| (alias, capability.name)));
            }
        }
        Ok(reader)
    }

    fn kind(&self, kind: &'a Value, index: u8) -> Result<OperandKind, String> {
        let name = json::text(kind, "kind")?;
        self.named_kind(kind, name, index).map_err(|fault| in_kind(name, &fault))
    }

    fn named_kind(&self, kind: &'a Value, name: &str, index: u8) -> Result<OperandKind, String> {
        let category = match json::optional_text(kind, "category")? {
            Some("BitEnum") => Category::BitEnum,
            Some("ValueEnum") => Category::ValueEnum,
            Some("Id") => Category::Id,
            Some("Literal") => Category::Literal,
            Some("Composite") => Category::Composite,
            _ => Category::Other,
        };
        let bases = json::texts(kind, "bases")?.iter().map(|base| self.kind_index(base)).collect::<Result<_, _>>()?;
        let (records, enumerant_names) = self.records(json::list(kind, "enumerants")?, &ENUMERANT)?;
        let enumerants = records.into_iter().map(|record| Enumerant {
            name: record.name.into(),
            aliases: owned(&record.aliases),
            value: record.number,
            parameters: record.operands,
            capabilities: owned(&record.capabilities),
        });
        Ok(OperandKind { name: name.into(), index, category, bases, enumerants: enumerants.collect(), enumerant_names })
    }

    fn instructions(&self, list: &'a [Value], kinds: &[OperandKind]) -> Result<(List<Instruction>, Names), String> {
        let has_parameters: Vec<_> =
            kinds.iter().map(|kind| kind.enumerants.iter().any(|value| !value.parameters.is_empty())).collect();
        let is_unbounded =
            |operand: &Operand| operand.quantifier == Quantifier::Repeated || has_parameters[usize::from(operand.kind)];
        let position = |operands: &[Operand], kind| {
            operands.iter().position(|operand| self.kinds.get(kind) == Some(&operand.kind))
        };
        let (records, names) = self.records(list, &INSTRUCTION)?;
        let instructions = records.into_iter().map(|record| Instruction {
            name: record.name.into(),
            aliases: owned(&record.aliases),
            opcode: record.number,
            class: match record.class {
                Some("Type-Declaration") => Class::TypeDeclaration,
                Some("Constant-Creation") => Class::ConstantCreation,
                Some("Debug") => Class::Debug,
                _ => Class::Other,
            },
            result_type: position(&record.operands, "IdResultType"),
            result_id: position(&record.operands, "IdResult"),
            is_unbounded: record.operands.iter().any(is_unbounded),
            operands: record.operands,
            capabilities: owned(&record.capabilities),
        });
        Ok((instructions.collect(), names))
    }

    /// One record per number, in order of number, and the index of their names.
    fn records<N>(&self, list: &'a [Value], fields: &Fields) -> Result<(Vec<Record<'a, N>>, Names), String>
    where
        N: Copy + Ord + TryFrom<u64>,
    {
        let noun = fields.noun;
        let mut records = BTreeMap::<N, Record<'a, N>>::new();
        let mut numbers = BTreeMap::new();
        for (index, item) in list.iter().enumerate() {
            let name = json::text(item, fields.name).map_err(|fault| format!("{noun} {}: {fault}", index + 1))?;
            let mut record = self.record(item, fields).map_err(|fault| format!("{noun} `{name}`: {fault}"))?;
            let aliases = record.aliases.split_off(0);
            let capabilities = record.capabilities.split_off(0);
            let first = records.entry(record.number).or_insert(record);
            for spelling in [name].into_iter().chain(aliases) {
                match numbers.entry(spelling) {
                    Entry::Occupied(known) if *known.get() == first.number => {}
                    Entry::Occupied(_) => {
                        return Err(format!("{noun} `{name}`: `{spelling}` already has another {}", fields.number));
                    }
                    Entry::Vacant(new) => {
                        new.insert(first.number);
                        first.aliases.extend((spelling != first.name).then_some(spelling));
                    }
                }
            }
            // A module holds only the number, so what enables one spelling enables them all.
            for capability in capabilities {
                let capability = self.capabilities.get(capability).unwrap_or(&capability);
                if !first.capabilities.contains(capability) {
                    first.capabilities.push(capability);
                }
            }
        }
        let records: Vec<_> = records.into_values().collect();
        let position = |number| records.partition_point(|record| record.number < number);
        let names = numbers.into_iter().map(|(name, number)| (name.into(), position(number))).collect();
        Ok((records, names))
    }

    fn record<N: TryFrom<u64>>(&self, item: &'a Value, fields: &Fields) -> Result<Record<'a, N>, String> {
        Ok(Record {
            number: json::number(item, fields.number)?,
            name: json::text(item, fields.name)?,
            aliases: json::texts(item, "aliases")?,
            class: json::optional_text(item, "class")?,
            operands: self.operands(json::list(item, fields.operands)?)?,
            capabilities: json::texts(item, "capabilities")?,
        })
    }

    /// Words carry no tags, so operands can only be told apart in this order: required, optional, one that repeats.
    fn operands(&self, list: &[Value]) -> Result<List<Operand>, String> {
        let mut previous = Quantifier::One;
        let operands = list.iter().zip(1_usize..).map(|(operand, number)| {
            let operand = self.operand(operand).map_err(|fault| format!("operand {number}: {fault}"))?;
            match (std::mem::replace(&mut previous, operand.quantifier), operand.quantifier) {
                (Quantifier::Repeated, _) => Err(format!("operand {number} follows a `*` operand")),
                (Quantifier::Optional, Quantifier::One) => {
                    Err(format!("operand {number} is required but follows an optional one"))
                }
                _ => Ok(operand),
            }
        });
        operands.collect()
    }

    fn operand(&self, operand: &Value) -> Result<Operand, String> {
        let quantifier = match json::optional_text(operand, "quantifier")? {
            None | Some("") => Quantifier::One,
            Some("?") => Quantifier::Optional,
            Some("*") => Quantifier::Repeated,
            Some(other) => return Err(format!("unknown quantifier `{other}`")),
        };
        Ok(Operand { kind: self.kind_index(json::text(operand, "kind")?)?, quantifier })
    }

    fn kind_index(&self, name: &str) -> Result<u8, String> {
        self.kinds.get(name).copied().ok_or_else(|| format!("unknown kind `{name}`"))
    }
}

/// A composite that held itself would have no end.
fn refuse_nested_composites(kinds: &[OperandKind]) -> Result<(), String> {
    for kind in kinds {
        let mut bases = kind.bases.iter().map(|&base| &kinds[usize::from(base)]);
        if let Some(base) = bases.find(|base| base.category == Category::Composite) {
            return Err(in_kind(&kind.name, &format!("its base `{}` is itself a composite", base.name)));
        }
    }
    Ok(())
}

fn in_kind(name: &str, fault: &str) -> String {
    format!("operand kind `{name}`: {fault}")
}

fn owned(texts: &[&str]) -> List<Text> {
    texts.iter().map(|&text| text.into()).collect()
}
