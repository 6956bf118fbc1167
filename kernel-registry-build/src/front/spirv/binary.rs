//! Bytes to words, and words to instructions.

use crate::base::{Diagnostic, SourceFile};

const MAGIC: u32 = 0x0723_0203;
const HEADER: usize = 5;
/// The specification's universal limit.
const LARGEST_BOUND: u32 = 4_194_303;

pub struct Fault {
    /// Counted from 0, the magic number.
    pub word: usize,
    pub cause: String,
}

impl Fault {
    pub fn in_file(self, file: &SourceFile) -> Diagnostic {
        Diagnostic::error(format!("{}: at word {}: {}", file.path.display(), self.word, self.cause))
    }
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub word: usize,
    pub opcode: u16,
    pub operands: &'a [u32],
}

/// The words of a file in either byte order, once its header has been checked.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>, Fault> {
    let fault = |word, cause: String| Err(Fault { word, cause });
    let (words, rest) = bytes.as_chunks::<4>();
    let decode = match words.first().copied().map(u32::from_le_bytes) {
        Some(MAGIC) | None => u32::from_le_bytes,
        Some(swapped) if swapped.swap_bytes() == MAGIC => u32::from_be_bytes,
        Some(other) => {
            return fault(0, format!("this is not SPIR-V: its magic number is {other:#010x}, not {MAGIC:#010x}"));
        }
    };
    if !rest.is_empty() || words.len() < HEADER {
        return fault(words.len(), "the file is cut short, in its header or in the middle of a word".into());
    }
    let words: Vec<_> = words.iter().copied().map(decode).collect();
    if words[3] > LARGEST_BOUND {
        return fault(3, format!("the id bound is {}, and may be at most {LARGEST_BOUND}", words[3]));
    }
    Ok(words)
}

/// Ends after the first fault.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = Result<Instruction<'_>, Fault>> {
    let mut next = HEADER;
    std::iter::from_fn(move || {
        let (word, first) = (next, *words.get(next)?);
        let count = (first >> 16) as usize;
        let operands = words.get(word + 1..word + count);
        next = if operands.is_some() { word + count } else { words.len() };
        let cause = match count {
            0 => "an instruction has a word count of zero",
            _ => "the file is cut short, in the middle of an instruction",
        };
        let instruction = operands.map(|operands| Instruction { word, opcode: first as u16, operands });
        Some(instruction.ok_or_else(|| Fault { word, cause: cause.into() }))
    })
}

impl Instruction<'_> {
    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault { word: self.word, cause: cause.into() }
    }

    /// The first operands, of which there have to be so many.
    pub fn first<const COUNT: usize>(&self) -> Result<[u32; COUNT], Fault> {
        let too_few = || self.fault(format!("the instruction with opcode {} has too few operands", self.opcode));
        self.operands.first_chunk().copied().ok_or_else(too_few)
    }

    /// The string that begins at an operand.
    pub fn string(&self, at: usize) -> Result<String, Fault> {
        let bytes: Vec<_> = self.operands.iter().skip(at).flat_map(|word| word.to_le_bytes()).collect();
        let length = bytes.iter().position(|&byte| byte == 0).ok_or_else(|| self.fault("a string has no end"))?;
        Ok(String::from_utf8_lossy(&bytes[..length]).into_owned())
    }
}
