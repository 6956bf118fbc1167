//! Carrying out a directive.

use std::rc::Rc;

use super::Preprocessor;
use super::budget::cost;
use super::definition::{Macro, Visibility};
use crate::base::Warning;
use crate::front::c::{Column, Counter, Directive, DirectiveKind, Kind, LexedFile, Symbol, Token};

impl Preprocessor<'_> {
    /// Gives the event that the reader is to hear of, if any.
    pub(super) fn directive(&mut self, index: usize) -> Option<Kind> {
        let top = self.frames.len() - 1;
        let frame = &mut self.frames[top];
        frame.directive = index;
        let (file, is_repeat) = (frame.file.clone(), frame.is_repeat);
        let directive = &file.directives[index];
        if !is_repeat {
            // By its length too, since a deferred body is one token.
            self.budget.earn(directive.tokens.len() + (directive.end - directive.start) as usize / cost::TEXT);
        } else if directive.definition.get() == 0 {
            let text = (directive.end - directive.start) as usize / cost::BYTES_PER_TOKEN;
            self.spend_on_text(cost::TEXT + 4 * directive.tokens.len() + text, file.tokens[directive.token]);
            if self.error.is_some() {
                return None;
            }
        }
        match directive.kind {
            DirectiveKind::If(_) | DirectiveKind::Elif(_) | DirectiveKind::Else => return self.branch(&file, index),
            DirectiveKind::Endif => return self.end_conditional(),
            DirectiveKind::Include | DirectiveKind::IncludeNext => return self.include(&file, index),
            DirectiveKind::Define => self.define(&file, directive),
            DirectiveKind::Undef => self.undefine(&file, directive),
            DirectiveKind::Pragma => {
                self.budget.begin_call();
                self.pragma(&directive.tokens);
            }
            DirectiveKind::Line => self.line(&file, directive),
            DirectiveKind::Error => {
                self.note_error();
                let message = format!("#error {}", Token::join(&directive.tokens, &self.symbols));
                self.warn(Warning::ErrorDirective, message, file.directive_span(directive));
            }
            DirectiveKind::Unknown(name) => {
                let message = format!("`#{}` is no directive", self.symbols.text(name));
                self.warn(Warning::Preprocessor, message, file.directive_span(directive));
            }
            DirectiveKind::Ignored => {}
        }
        if self.is_traced
            && let Some(name) = directive.changed_macro()
        {
            self.trace_change(name, true);
        }
        None
    }

    fn define(&mut self, file: &LexedFile, directive: &Directive) {
        let id = match self.parse_definition(directive) {
            Ok(id) => id,
            Err(fault) => return self.warn(Warning::Preprocessor, fault, file.directive_span(directive)),
        };
        self.install(id);
    }

    /// The id of the macro that a `#define` makes.
    pub(super) fn parse_definition(&mut self, directive: &Directive) -> Result<u32, &'static str> {
        if directive.definition.get() == 0 {
            let mut definition = Macro::parse(&directive.tokens)?;
            definition.disturbs_bodies |= definition.has_pragma && self.may_outlast_body(&definition.body);
            directive.definition.set(self.add_macro(definition));
        }
        Ok(directive.definition.get())
    }

    fn undefine(&mut self, file: &LexedFile, directive: &Directive) {
        match directive.subject() {
            Some(name) => self.uninstall(name),
            None => {
                self.warn(Warning::Preprocessor, "`#undef` is not followed by a name", file.directive_span(directive))
            }
        }
    }

    fn line(&mut self, file: &LexedFile, directive: &Directive) {
        let operands = self.expanded_operands(&directive.tokens);
        let span = file.directive_span(directive);
        let Some(line) = operands.first().and_then(|number| number.spelling(&self.symbols).parse::<u32>().ok()) else {
            return self.warn(Warning::Preprocessor, "`#line` is not followed by a line number", span);
        };
        let top = self.frames.len() - 1;
        let frame = &mut self.frames[top];
        frame.line_offset = i64::from(line) - i64::from(span.file.line(span.end)) - 1;
        frame.name = operands.get(1).filter(|name| name.kind == Kind::String).map(|name| name.symbol).or(frame.name);
    }

    pub(super) fn add_macro(&mut self, definition: Macro) -> u32 {
        self.macros.push(Rc::new(definition));
        self.macros.len() as u32
    }

    pub(super) fn install(&mut self, id: u32) {
        let Macro { name, disturbs_bodies, fingerprint, visibility, .. } = **self.macro_by_id(id);
        self.state.set(Column::Macro, name.0, id);
        if disturbs_bodies && !matches!(visibility, Visibility::SkippedBranches) {
            self.state.set_counter(Counter::WatchBodies, 1);
        }
        self.add_to_history(fingerprint ^ visibility as u64);
        if let Some(exploration) = &mut self.exploration {
            exploration.definitions.push(id);
        }
    }

    pub(super) fn uninstall(&mut self, name: Symbol) {
        self.state.set(Column::Macro, name.0, 0);
        self.state.set(Column::Undefined, name.0, 1);
        self.add_to_history(name.0.into());
    }

    /// The macro of this name, even if only some contexts see it.
    pub(super) fn macro_named(&self, name: Symbol) -> Option<&Rc<Macro>> {
        match self.state.get(Column::Macro, name.0) {
            0 => None,
            id => Some(self.macro_by_id(id)),
        }
    }

    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        matches!(self.macro_named(name), Some(found) if !matches!(found.visibility, Visibility::SkippedBranches))
    }
}
