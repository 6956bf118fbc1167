//! Kernels whose name is pasted from a macro that comes at run time.
//!
//! `CAT(scale_, T)` may well be meant as `scale_T`. A piece counts as such a macro only where the source cannot compile
//! without it, or cannot come to the kernel.

use super::{Found, Reader};
use crate::base::Set;
use crate::front::c::preprocess::{pieces, spell_pieces};
use crate::front::c::{Keyword, Token, flag};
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
    /// Nothing for a name that is written out.
    pub(super) fn pieces_of(&mut self, name: Token, body: &[Token]) -> Vec<Piece> {
        if !name.has(flag::PASTED) {
            return Vec::new();
        }
        let all = pieces(name, &self.preprocessor.state, &self.preprocessor.symbols);
        let all = Vec::from_iter(all.into_iter().map(|(text, is_exposed)| (text.to_owned(), is_exposed)));
        let declares_types =
            body.iter().any(|it| it.keyword.is_tag() || matches!(it.keyword, Keyword::Typedef | Keyword::Using));
        let has_libraries = self.preprocessor.has_unread_header();
        let piece = |(text, is_exposed): (String, bool)| {
            let word = self.preprocessor.symbols.intern(&text);
            let as_type = body.windows(2).find(|pair| pair[0].is(word) && pair[1].is_identifier());
            let is_unknown_type =
                as_type.is_some_and(|pair| !declares_types && !self.parser(&[]).names_type(pair[0].symbol));
            let is_needed =
                self.preprocessor.needs_macro(word) || (is_unknown_type && self.must_be_macro(&text, has_libraries));
            Piece { text, is_exposed, is_needed }
        };
        all.into_iter().map(piece).collect()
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
