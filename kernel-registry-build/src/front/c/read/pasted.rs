//! Kernels whose name is pasted from a macro that comes at run time.
//!
//! `CAT(scale_, T)` may well be meant as `scale_T`. A piece counts as such a macro only where the source cannot compile
//! without it, or cannot come to the kernel.

use super::{Found, Reader};
use crate::base::Set;
use crate::front::c::preprocess::{pieces, spell_pieces};
use crate::front::c::{Keyword, Kind, Symbol, Token, flag, symbol};
use crate::ir::{Segment, Shape, Type};

/// A piece of a kernel's name.
#[derive(Clone)]
pub struct Piece {
    text: String,
    /// Whether a macro of this name would have replaced it.
    is_exposed: bool,
    /// Whether its surroundings have shown that there must be one.
    is_needed: bool,
}

impl Reader<'_> {
    /// Nothing for a name that is written out, unless all of it is such a macro.
    pub(super) fn pieces_of(&mut self, name: Token, head: &[Token], body: &[Token]) -> Vec<Piece> {
        if !name.has(flag::PASTED) {
            let text = || name.spelling(&self.preprocessor.symbols).to_owned();
            let is_macro = self.preprocessor.needs_macro(name.symbol);
            return Vec::from_iter(is_macro.then(|| Piece { text: text(), is_exposed: true, is_needed: true }));
        }
        let all = pieces(name, &self.preprocessor.state, &self.preprocessor.symbols);
        let all = Vec::from_iter(all.into_iter().map(|(text, is_exposed)| (text.to_owned(), is_exposed)));
        let declares_types =
            body.iter().any(|it| it.keyword.is_tag() || matches!(it.keyword, Keyword::Typedef | Keyword::Using));
        let has_libraries = self.preprocessor.has_unread_header();
        let code = [head, body].concat();
        let piece = |(text, is_exposed): (String, bool)| {
            let word = self.preprocessor.symbols.intern(&text);
            let (state, symbols) = (&self.preprocessor.state, &self.preprocessor.symbols);
            let has_word = |it: Token| {
                it.is(word) || (it.has(flag::PASTED) && pieces(it, state, symbols).contains(&(&text, true)))
            };
            let as_type = body.windows(2).find(|pair| pair[1].is_identifier() && has_word(pair[0]));
            let is_unknown_type =
                as_type.is_some_and(|pair| !declares_types && !self.parser(&[]).names_type(pair[0].symbol));
            // The compiler's own functions and variables, which are not listed, all have small letters.
            let is_undeclared = !has_libraries
                && !text.contains(char::is_lowercase)
                && !self.parser(&[]).is_declared(word)
                && self.is_used_first(word, &code);
            let is_needed = self.preprocessor.needs_macro(word)
                || is_undeclared
                || (is_unknown_type && self.must_be_macro(&text, has_libraries));
            Piece { text, is_exposed, is_needed }
        };
        all.into_iter().map(piece).collect()
    }

    /// Whether the first mention of a word, other than as a member, stands where nothing is declared.
    fn is_used_first(&self, word: Symbol, code: &[Token]) -> bool {
        use symbol::*;
        let selects = |token: Token| matches!(token.spelling(&self.preprocessor.symbols), "." | "->" | "::");
        let Some(&[earlier, before, _, after]) = code.windows(4).find(|it| it[2].is(word) && !selects(it[1])) else {
            return false;
        };
        let follows_operator = match before.symbol {
            STAR => earlier.kind == Kind::Number || earlier.is(CLOSE_BRACKET),
            // A structured binding.
            OPEN_BRACKET => !after.is(COMMA),
            AMPERSAND | AND | GREATER | COMMA | COLON | SEMICOLON => false,
            OPEN_BRACE | CLOSE_BRACE | CLOSE_PAREN | CLOSE_BRACKET => false,
            _ => before.kind == Kind::Punct,
        };
        follows_operator || matches!(after.symbol, STAR | SLASH | PERCENT | PLUS | MINUS)
    }

    /// Calls each such kernel `scale_##T`, and takes its symbol away.
    pub(super) fn forget_pasted_names(&self, kernels: &mut [Found], has_libraries: bool) {
        if kernels.iter().all(|found| found.pieces.is_empty()) {
            return;
        }
        let words =
            Set::from_iter(unknown_words(kernels).into_iter().filter(|word| self.must_be_macro(word, has_libraries)));
        for Found { kernel, pieces, .. } in kernels.iter_mut().filter(|found| found.kernel.template.is_none()) {
            let is_macro = |it: &Piece| it.is_exposed && (it.is_needed || words.contains(&it.text));
            if pieces.iter().any(is_macro) {
                let name = spell_pieces(&Vec::from_iter(pieces.iter().map(|piece| (&piece.text, is_macro(piece)))));
                (kernel.name, kernel.symbol) = (kernel.name.scope().member(Segment::new(&name)), None);
            }
        }
    }

    /// For a type that no source declares. With host code it may be a library's, whose headers are not read.
    fn must_be_macro(&self, word: &str, has_libraries: bool) -> bool {
        !self.preprocessor.target.dialect.has_host_code || !(has_libraries || word.contains(char::is_lowercase))
    }
}

/// The words of the types and array bounds in these kernels' arguments that no source declares.
fn unknown_words(kernels: &[Found]) -> Vec<String> {
    let kernels = kernels.iter().map(|found| &found.kernel).filter(|kernel| !kernel.is_generic());
    let mut open = Vec::from_iter(kernels.flat_map(|kernel| &kernel.args).map(|arg| &**arg.payload()));
    let (mut seen, mut words) = (Set::<&Type>::default(), Vec::new());
    while let Some(ty) = open.pop() {
        let unknown = match &ty.shape {
            _ if !ty.lacks_size() || !seen.insert(ty) => continue,
            Shape::Unknown => &*ty.name,
            Shape::Array(..) => ty.name.split_once('[').map_or("", |(_, bounds)| bounds),
            _ => "",
        };
        words.extend(unknown.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
        open.extend(ty.parts().map(|part| &**part));
    }
    words
}
