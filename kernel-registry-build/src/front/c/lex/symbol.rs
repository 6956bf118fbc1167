//! Interned spellings. Comparing two tokens, or looking one up, is integer work.

use super::{Keyword, Spellings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

macro_rules! known {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }
        $(pub const $name: Symbol = Symbol(Known::$name as u32);)*
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known! {
    EMPTY ""
    OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}"
    COMMA "," SEMICOLON ";" COLON ":" SCOPE "::" QUESTION "?" ELLIPSIS "..." ASSIGN "=" HASH "#" HASH_HASH "##"
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" TILDE "~" NOT "!" AMPERSAND "&" PIPE "|" CARET "^"
    LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!=" SHIFT_LEFT "<<" SHIFT_RIGHT ">>"
    AND "&&" OR "||"
    ZERO "0" ONE "1" TRUE "true" FALSE "false"
    DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" COUNTER "__COUNTER__"
    HAS_INCLUDE "__has_include" HAS_INCLUDE_NEXT "__has_include_next"
    C_LINKAGE "\"C\"" SHARED "__shared__" FINAL "final" TEXTURE "texture" PIPE_WORD "pipe" GENERIC "generic"
    ASSEMBLY "__asm4GCN" CPLUSPLUS "__cplusplus" PRAGMA "_Pragma" GLOBAL "global"
}

pub struct Symbols {
    entries: Vec<Entry>,
    /// Open addressing over a power of two. A slot holds a hash and an index plus one, or zeros.
    slots: Box<[(u32, u32)]>,
}

struct Entry {
    text: Box<str>,
    keyword: Keyword,
}

impl Symbols {
    pub fn new(keywords: Spellings) -> Self {
        let mut symbols = Self { entries: Vec::new(), slots: vec![(0, 0); 4096].into() };
        for text in KNOWN {
            symbols.intern(text);
        }
        for (text, keyword) in Keyword::all(keywords) {
            let symbol = symbols.intern(text);
            symbols.entries[symbol.0 as usize].keyword = keyword;
        }
        symbols
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.intern_word(text).0
    }

    pub fn intern_word(&mut self, text: &str) -> (Symbol, Keyword) {
        let mut bytes = text.as_bytes();
        let mut hash = 0x811c_9dc5_u64;
        while let [byte, rest @ ..] = bytes {
            hash = ((hash ^ *byte as u64) * 0x0100_0193) & 0xffff_ffff;
            bytes = rest;
        }
        let (hash, mask) = (hash as u32, self.slots.len() - 1);
        let mut slot = hash as usize & mask;
        while self.slots[slot].1 != 0 {
            let (found, index) = self.slots[slot];
            if found == hash {
                let entry = &self.entries[index as usize - 1];
                if *entry.text == *text {
                    return (Symbol(index - 1), entry.keyword);
                }
            }
            slot = (slot + 1) & mask;
        }
        self.entries.push(Entry { text: text.into(), keyword: Keyword::None });
        self.slots[slot] = (hash, self.entries.len() as u32);
        if self.entries.len() * 2 > mask {
            self.grow();
        }
        (Symbol(self.entries.len() as u32 - 1), Keyword::None)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.entries[symbol.0 as usize].text
    }

    fn grow(&mut self) {
        let mut slots = vec![(0, 0); self.slots.len() * 4].into_boxed_slice();
        let mask = slots.len() - 1;
        for &(hash, index) in self.slots.iter().filter(|(_, index)| *index != 0) {
            let mut slot = hash as usize & mask;
            while slots[slot].1 != 0 {
                slot = (slot + 1) & mask;
            }
            slots[slot] = (hash, index);
        }
        self.slots = slots;
    }
}
