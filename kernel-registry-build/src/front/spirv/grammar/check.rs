//! Holding the words of one instruction against the operands that the grammar gives it.
//!
//! Operands still to be read wait on a stack and not in calls, because a grammar may let parameters nest without end.

use crate::ir::grammar::{Category, Grammar, Operand, OperandKind, Quantifier};

impl Grammar {
    /// Says what is wrong with an instruction, given the words after its first.
    ///
    /// The width of a literal that depends on a type is not known here, so any width passes.
    pub(crate) fn check(&self, opcode: u16, operand_words: &[u32]) -> Result<(), String> {
        let instruction = self.instruction(opcode).ok_or_else(|| format!("unknown opcode {opcode}"))?;
        let mut walk = Walk { grammar: self, words: operand_words, pending: Vec::new() };
        walk.expect(instruction.operands());
        walk.finish().map_err(|fault| format!("`{}` {fault}", instruction.name()))
    }
}

struct Walk<'a> {
    grammar: &'a Grammar,
    words: &'a [u32],
    /// The next operand is the last.
    pending: Vec<Operand>,
}

impl Walk<'_> {
    fn finish(mut self) -> Result<(), String> {
        while let Some(operand) = self.pending.pop() {
            if self.words.is_empty() && operand.quantifier != Quantifier::One {
                continue;
            }
            if operand.quantifier == Quantifier::Repeated {
                self.pending.push(operand);
            }
            self.read(&self.grammar.kinds[usize::from(operand.kind)])?;
        }
        match self.words.len() {
            0 => Ok(()),
            extra => Err(format!("has too many words: {extra} after its last operand")),
        }
    }

    fn expect(&mut self, operands: &[Operand]) {
        self.pending.extend(operands.iter().rev());
    }

    fn read(&mut self, kind: &OperandKind) -> Result<(), String> {
        match (kind.category, kind.name()) {
            // The cases of `OpSwitch`, whose literals are as wide as the selector. One case is a literal and a label.
            (Category::Composite, "PairLiteralIntegerIdRef") => {
                self.word(kind)?;
                self.word(kind)?;
                self.words = &[];
            }
            (Category::Composite, _) if !kind.bases.is_empty() => {
                let bases = kind.bases.iter().rev();
                self.pending.extend(bases.map(|&kind| Operand { kind, quantifier: Quantifier::One }));
            }
            (Category::ValueEnum, _) => {
                let value = self.word(kind)?;
                let enumerant = kind.enumerant(value);
                self.expect(enumerant.ok_or_else(|| format!("has an unknown `{}`: {value}", kind.name))?.parameters());
            }
            (Category::BitEnum, _) => {
                let mask = self.word(kind)?;
                for bit in (0..u32::BITS).rev().map(|shift| 1 << shift).filter(|bit| mask & bit != 0) {
                    let unknown = || format!("has an unknown `{}` bit: {bit:#x}", kind.name);
                    self.expect(kind.enumerant(bit).ok_or_else(unknown)?.parameters());
                }
            }
            (Category::Literal, "LiteralString") => {
                let mut word = self.word(kind)?;
                while !word.to_le_bytes().contains(&0) {
                    word = self.word(kind).map_err(|_| "has too few words: a string has no end")?;
                }
            }
            (Category::Id, _) | (Category::Literal, "LiteralInteger" | "LiteralFloat" | "LiteralExtInstInteger") => {
                self.word(kind)?;
            }
            (Category::Literal, "LiteralSpecConstantOpInteger") => {
                let opcode = self.word(kind)?;
                if u16::try_from(opcode).ok().and_then(|opcode| self.grammar.instruction(opcode)).is_none() {
                    return Err(format!("names the unknown opcode {opcode}"));
                }
                self.skip_rest();
            }
            // `LiteralContextDependentNumber`, or a kind whose encoding is not known.
            _ => {
                self.word(kind)?;
                self.skip_rest();
            }
        }
        Ok(())
    }

    fn word(&mut self, kind: &OperandKind) -> Result<u32, String> {
        let word = self.words.split_off_first().copied();
        word.ok_or_else(|| format!("has too few words: `{}` is missing", kind.name))
    }

    /// After an operand of unknown width, nothing says where the next begins.
    fn skip_rest(&mut self) {
        self.words = &[];
        self.pending.clear();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Checks the words against `OpX`, whose operands are written as `Kind`, `Kind?` or `Kind*`.
    fn check(operands: &str, words: &[u32]) -> String {
        grammar(operands).check(1, words).err().unwrap_or("ok".into())
    }

    fn grammar(operands: &str) -> Grammar {
        let list = |text: &str| -> Value {
            let operands = text.split_whitespace().map(|text| text.split_at(text.trim_end_matches(['?', '*']).len()));
            operands.map(|(kind, quantifier)| json!({"kind": kind, "quantifier": quantifier})).collect()
        };
        let grammar = json!({
            "instructions": [{"opname": "OpX", "opcode": 1, "operands": list(operands)}],
            "operand_kinds": [
                {"category": "Id", "kind": "IdRef"},
                {"category": "Literal", "kind": "LiteralString"},
                {"category": "Literal", "kind": "LiteralContextDependentNumber"},
                {"category": "Literal", "kind": "LiteralSpecConstantOpInteger"},
                {"category": "Composite", "kind": "Pair", "bases": ["IdRef", "Mode"]},
                {"category": "Composite", "kind": "PairLiteralIntegerIdRef", "bases": ["IdRef", "IdRef"]},
                {"category": "Composite", "kind": "Empty"},
                {"category": "ValueEnum", "kind": "Mode", "enumerants": [
                    {"enumerant": "Plain", "value": 0},
                    {"enumerant": "Banks", "value": 1, "parameters": list("IdRef*")},
                    {"enumerant": "Nested", "value": 2, "parameters": list("Mode")}]},
                {"category": "BitEnum", "kind": "Mask", "enumerants": [
                    {"enumerant": "Low", "value": "0x1", "parameters": list("IdRef")},
                    {"enumerant": "High", "value": "0x80000000", "parameters": list("Mode")}]}]});
        super::super::read::grammar(grammar.to_string().as_bytes(), "grammar.json".as_ref()).unwrap()
    }

    #[test]
    fn sound_instructions_pass() {
        let cases: &[(&str, &[u32])] = &[
            ("", &[]),
            ("IdRef IdRef?", &[7]),
            ("IdRef IdRef? IdRef*", &[7, 8, 9, 10]),
            ("LiteralString IdRef", &[0x6e69_616d, 0, 7]),
            ("Mode", &[1, 7, 8, 9]),
            ("Mask? Mask?", &[0x8000_0001, 7, 0, 1, 7]),
            ("Mask", &[0]),
            ("Pair*", &[7, 0, 8, 0]),
            ("PairLiteralIntegerIdRef*", &[1, 0, 7]),
            ("LiteralContextDependentNumber", &[1, 2]),
            ("LiteralSpecConstantOpInteger", &[1, 7, 8]),
            ("Empty*", &[1, 2]),
        ];
        for (operands, words) in cases {
            assert_eq!(check(operands, words), "ok", "{operands}");
        }
    }

    #[test]
    fn each_fault_is_named() {
        let cases: &[(&str, &[u32], &str)] = &[
            ("IdRef IdRef", &[7], "has too few words: `IdRef` is missing"),
            ("IdRef?", &[7, 8, 9], "has too many words: 2 after its last operand"),
            ("LiteralString", &[0x6e69_616d], "has too few words: a string has no end"),
            ("Mode", &[3], "has an unknown `Mode`: 3"),
            ("Mask", &[5, 7], "has an unknown `Mask` bit: 0x4"),
            ("Mask", &[0x8000_0001, 0, 7], "has an unknown `Mode`: 7"),
            ("Pair*", &[7, 0, 8], "has too few words: `Mode` is missing"),
            ("PairLiteralIntegerIdRef*", &[1], "has too few words: `PairLiteralIntegerIdRef` is missing"),
            ("LiteralContextDependentNumber", &[], "has too few words: `LiteralContextDependentNumber` is missing"),
            ("LiteralSpecConstantOpInteger", &[0x1_0001], "names the unknown opcode 65537"),
        ];
        for (operands, words, fault) in cases {
            assert_eq!(check(operands, words), format!("`OpX` {fault}"));
        }
        assert_eq!(grammar("").check(2, &[]), Err("unknown opcode 2".into()));
    }

    #[test]
    fn parameters_may_nest_as_deep_as_an_instruction_is_long() {
        assert_eq!(check("Mode", &vec![2; 65_534]), "`OpX` has too few words: `Mode` is missing");
    }
}
