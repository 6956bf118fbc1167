//! Macro calls: finding the arguments, and the built-in macros.

use std::ops::Range;
use std::rc::Rc;

use super::budget::cost;
use super::definition::{Builtin, Form, Macro, Visibility};
use super::{Origin, Preprocessor};
use crate::base::{Diagnostic, Warning, limits};
use crate::front::c::{Column, Counter, Kind, Token, flag, symbol};

/// The arguments of one call.
pub struct Arguments {
    pub tokens: Rc<[Token]>,
    pub ranges: Vec<Range<usize>>,
    /// Whether the call has no variable arguments, not even an empty one.
    pub omits_variadic: bool,
    /// The space before the last argument. The arguments themselves begin without one.
    pub last_space: u16,
}

impl Preprocessor<'_> {
    /// Replaces a macro's name, and its arguments, by its body. False if the name stays as it is.
    pub(super) fn expand(&mut self, name: &mut Token, id: u32) -> bool {
        let mut definition = self.macro_by_id(id).clone();
        if let [deferred @ Token { kind: Kind::Deferred, .. }] = *definition.body {
            definition = self.read_deferred(id, deferred);
        }
        let definition = &*definition;
        if definition.expanding.get() {
            name.flags |= flag::PAINTED;
            return false;
        }
        match definition.visibility {
            Visibility::Everywhere => {}
            Visibility::Conditions if self.in_condition => {}
            Visibility::SkippedBranches if !self.in_condition && self.rely_on_skipped_definition() => {}
            _ => return false,
        }
        if self.nesting == 0 && matches!(self.cursor.origin, Origin::File | Origin::Text) {
            self.budget.begin_call();
        }
        let (tokens, origin) = match definition.form {
            Form::Builtin(builtin) => return self.expand_builtin(name, builtin),
            Form::Object if !definition.pastes => {
                (definition.body.clone(), Origin::Body { id, position: name.position })
            }
            Form::Object => (self.replace(definition, *name, None), Origin::Replacement { id }),
            Form::Function { .. } if !self.consume_open_paren() => return false,
            Form::Function { parameters, variadic } => match self.arguments(*name, parameters, variadic) {
                Some(arguments) => (self.replace(definition, *name, Some(arguments)), Origin::Replacement { id }),
                None => {
                    name.flags |= flag::PAINTED;
                    return false;
                }
            },
        };
        // A long body may come to nothing, and a short one to much.
        let length = if tokens.len() > definition.body.len() { tokens.len() } else { definition.body.len() };
        self.spend(length + cost::CALL, *name);
        self.expansions += !self.in_condition as u64;
        if let Some(traced) = &mut self.traced {
            traced.push(id);
        }
        self.carried_flags = name.flags & (flag::SPACE | flag::MARGIN);
        self.push(tokens, origin);
        true
    }

    /// Gives a macro the body that the lexer put off.
    fn read_deferred(&mut self, id: u32, deferred: Token) -> Rc<Macro> {
        let tokens = self.files.at(deferred.position).definition(deferred, &mut self.symbols);
        let slot = &mut self.macros[id as usize - 1];
        if let Ok(Macro { body, pastes, .. }) = Macro::parse(&tokens) {
            *slot = Rc::new(Macro { body, pastes, ..Macro::clone(slot) });
        }
        slot.clone()
    }

    /// Looks for the `(` of a call, past the ends of macros but not of files, and not past a directive.
    fn consume_open_paren(&mut self) -> bool {
        loop {
            if self.cursor.at == self.cursor.end {
                if matches!(self.cursor.origin, Origin::File | Origin::Isolated) {
                    return false;
                }
                self.pop();
                continue;
            }
            let token = self.cursor.tokens[self.cursor.at];
            if matches!(token.kind, Kind::Placemarker) {
                self.cursor.at += 1;
                self.carried_flags |= token.flags;
                continue;
            }
            if matches!(token.kind, Kind::Fold) {
                self.cursor.at += 1;
                self.unfold(token);
                continue;
            }
            self.cursor.at += token.is(symbol::OPEN_PAREN) as usize;
            return token.is(symbol::OPEN_PAREN);
        }
    }

    /// Reads up to the `)` of a call. With the wrong number of arguments, warns and leaves them to be read as text.
    fn arguments(&mut self, name: Token, parameters: usize, variadic: bool) -> Option<Arguments> {
        let mut tokens = vec![Token::new(Kind::Punct, symbol::OPEN_PAREN, name.position)];
        let (mut ranges, mut start, mut depth, mut last_space) = (Vec::new(), 1, 1, 0);
        self.nesting += 1;
        while depth > 0 {
            let mut token = self.next_unexpanded();
            match token.kind {
                Kind::End => break,
                Kind::Name => {
                    let id = self.state.get(Column::Macro, token.symbol.0);
                    if id != 0 && self.macro_by_id(id).expanding.get() {
                        token.flags |= flag::PAINTED;
                    }
                }
                _ => depth += token.is(symbol::OPEN_PAREN) as i32 - token.is(symbol::CLOSE_PAREN) as i32,
            }
            if tokens.len() == start {
                (last_space, token.flags) = (token.flags & flag::SPACE, token.flags & !flag::SPACE);
            }
            if depth == 0 || (depth == 1 && token.is(symbol::COMMA) && !(variadic && ranges.len() + 1 == parameters)) {
                ranges.push(start..tokens.len());
                start = tokens.len() + 1;
            }
            tokens.push(token);
        }
        self.nesting -= 1;
        self.spend(tokens.len(), name);
        if depth > 0 {
            let message = format!("the call of the macro `{}` has no closing `)`", name.spelling(&self.symbols));
            self.fail(Diagnostic::error(message).at(self.span(name)));
            return None;
        }
        // `F()` is no argument at all if `F` can do without one.
        if tokens.len() == 2 && parameters == usize::from(variadic) {
            ranges.clear();
        }
        let omits_variadic = variadic && ranges.len() + 1 == parameters;
        if omits_variadic {
            ranges.push(0..0);
        }
        if ranges.len() != parameters {
            let message =
                format!("the macro `{}` is given the wrong number of arguments", name.spelling(&self.symbols));
            self.warn(Warning::Preprocessor, message, self.span(name));
            // Calls among them may be wrong too, and each copies them again.
            self.spend(4 * tokens.len(), name);
            self.push(tokens.into(), Origin::Text);
            return None;
        }
        Some(Arguments { tokens: tokens.into(), ranges, omits_variadic, last_space })
    }

    /// Runs `read` with these tokens as the whole input.
    pub(super) fn isolated<T>(&mut self, tokens: Rc<[Token]>, range: Range<usize>, read: fn(&mut Self) -> T) -> T {
        if self.nesting >= limits::NESTING {
            let message = format!("macro calls are nested more than {} deep", limits::NESTING);
            self.fail(Diagnostic::error(message).at(self.span(tokens[range.start.min(tokens.len() - 1)])));
        }
        let (cursors, frames) = (self.suspended.len(), self.frames.len());
        self.push(tokens, Origin::Isolated);
        if self.error.is_none() {
            (self.cursor.at, self.cursor.end) = (range.start, range.end);
        }
        self.carried_flags = 0;
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        self.unwind(cursors, frames);
        result
    }

    /// The tokens with all their macros expanded.
    pub(super) fn expanded(&mut self, tokens: Rc<[Token]>, range: Range<usize>) -> Vec<Token> {
        self.isolated(tokens, range, Self::read_to_end)
    }

    /// The operands of a directive, with all their macros expanded.
    pub(super) fn expanded_operands(&mut self, tokens: &Rc<[Token]>) -> Vec<Token> {
        self.budget.begin_call();
        if tokens.is_empty() { Vec::new() } else { self.expanded(tokens.clone(), 0..tokens.len()) }
    }

    pub(super) fn read_to_end(&mut self) -> Vec<Token> {
        let mut tokens = Vec::new();
        loop {
            let token = self.next();
            if matches!(token.kind, Kind::End) {
                return tokens;
            }
            tokens.push(token);
        }
    }

    pub(super) fn define_builtins(&mut self) {
        let builtins = [
            ("__FILE__", Builtin::File),
            ("__LINE__", Builtin::Line),
            ("__COUNTER__", Builtin::Counter),
            ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
            ("_Pragma", Builtin::Pragma),
            ("__has_include", Builtin::Operator),
            ("__has_include_next", Builtin::Operator),
        ];
        for (name, builtin) in builtins {
            let name = self.symbols.intern(name);
            let id = self.add_macro(Macro::new(name, Form::Builtin(builtin), Vec::new()));
            self.install(id);
        }
    }

    /// Turns the token into the built-in macro's value. True if nothing is left of it.
    fn expand_builtin(&mut self, name: &mut Token, builtin: Builtin) -> bool {
        let (kind, text) = match builtin {
            Builtin::Operator => return false,
            // In an argument it waits for the rescan, so that it acts in its place.
            Builtin::Pragma => return self.nesting == 0 && self.pragma_operator(*name),
            Builtin::File => {
                let frame = self.frame();
                let key = || super::substitute::quote(&frame.file.source.key);
                (Kind::String, frame.name.map_or_else(key, |name| self.symbols.text(name).to_owned()))
            }
            Builtin::Line => {
                (Kind::Number, (i64::from(self.span(*name).line()) + self.frame().line_offset).to_string())
            }
            Builtin::IncludeLevel => (Kind::Number, (self.frames.len() - 1).to_string()),
            Builtin::Counter => {
                let count = self.state.counter(Counter::Expansions);
                self.state.set_counter(Counter::Expansions, count + 1);
                self.add_to_history(name.symbol.0.into());
                (Kind::Number, count.to_string())
            }
        };
        self.spend(cost::TEXT + text.len() / cost::BYTES_PER_TOKEN, *name);
        (name.kind, name.symbol) = (kind, self.symbols.intern(&text));
        false
    }
}
