//! Remembering what `##` made a name of, since one of the pieces may be a macro that is only given at run time.

use super::Preprocessor;
use super::definition::Visibility;
use crate::base::limits;
use crate::front::c::{Column, Kind, State, Symbol, Symbols, Token, flag};

/// In the text that a name's pieces are kept as, this stands before each that a macro would have replaced.
const EXPOSED: &str = "?";

/// The pieces of a pasted name, each with whether it may be a macro. Any other token is one piece.
pub fn pieces<'a>(token: Token, state: &State, symbols: &'a Symbols) -> Vec<(&'a str, bool)> {
    if !token.has(flag::PASTED) {
        return vec![(token.spelling(symbols), token.has(flag::EXPOSED) && token.is_identifier())];
    }
    let text = symbols.text(Symbol(state.get(Column::Pieces, token.symbol.0)));
    text.split(' ').map(|piece| (piece.trim_start_matches(EXPOSED), piece.starts_with(EXPOSED))).collect()
}

/// `scale_##T`: the name with `##` on each side of a piece that is a macro.
pub fn spell_pieces(pieces: &[(impl AsRef<str>, bool)]) -> String {
    let runs = pieces.chunk_by(|a, b| !a.1 && !b.1);
    Vec::from_iter(runs.map(|run| String::from_iter(run.iter().map(|(piece, _)| piece.as_ref())))).join("##")
}

impl Preprocessor<'_> {
    /// Gives the flags for the token that was made of these two.
    pub(super) fn note_paste(&mut self, made: Token, [left, right]: [Token; 2]) -> u16 {
        if (left.flags | right.flags) & (flag::EXPOSED | flag::PASTED) == 0 || !matches!(made.kind, Kind::Name) {
            return 0;
        }
        let all = [left, right].map(|operand| pieces(operand, &self.state, &self.symbols)).concat();
        if all.len() > limits::NESTING || !all.iter().any(|(_, is_exposed)| *is_exposed) {
            return 0;
        }
        let text = all.iter().flat_map(|&(piece, is_exposed)| [" ", if is_exposed { EXPOSED } else { "" }, piece]);
        let text = String::from_iter(text.skip(1));
        self.state.set(Column::Pieces, made.symbol.0, self.symbols.intern(&text).0);
        flag::PASTED
    }

    /// Whether the source does not come here without a macro of this name, or stops at an `#error` without it.
    pub fn needs_macro(&self, name: Symbol) -> bool {
        match self.macro_named(name) {
            Some(found) => found.visibility == Visibility::Conditions,
            None => self.state.get(Column::Needed, name.0) != 0,
        }
    }

    /// For an `#error`: the names that its conditional found missing are needed.
    pub(super) fn note_error(&mut self) {
        let Some(conditional) = self.conditionals.last() else { return };
        let file = self.files.get(conditional.file).file.clone();
        for token in &*file.directives[file.directives[conditional.branch].first].tokens {
            self.state.set(Column::Needed, token.symbol.0, 1);
            self.add_to_history(token.symbol.0.into());
        }
    }
}
