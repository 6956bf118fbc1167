//! Errors and warnings as data. Only this folder turns them into text.

mod group;
mod render;
mod warning;

pub use group::{WarningGroup, group};
pub use render::render;
pub use warning::{Levels, Warning};

use crate::base::Span;

#[derive(Clone)]
pub struct Diagnostic {
    /// `None` for an error.
    pub kind: Option<Warning>,
    /// Names the cause. Warnings with the same message are reported as one.
    pub message: String,
    pub span: Option<Span>,
    /// Other places that explain it, such as the include and macro chain.
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
}

/// A phase fails with all the errors that it has found.
pub type Errors = Vec<Diagnostic>;

impl From<Diagnostic> for Errors {
    fn from(error: Diagnostic) -> Self {
        vec![error]
    }
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { kind: None, message: message.into(), span: None, related: Vec::new(), notes: Vec::new() }
    }

    pub fn warning(kind: Warning, message: impl Into<String>) -> Self {
        // It may quote a name of any length.
        const LONGEST: usize = 300;
        let mut message = message.into();
        if let Some((end, _)) = message.char_indices().nth(LONGEST) {
            message.replace_range(end.., "...");
        }
        Self { kind: Some(kind), ..Self::error(message) }
    }

    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn help(mut self, help: impl AsRef<str>) -> Self {
        self.notes.push(format!("help: {}", help.as_ref()));
        self
    }

    pub fn is_error(&self) -> bool {
        self.kind.is_none()
    }

    /// Equal for one fault that several variants or instances report.
    pub fn key(&self) -> (String, Option<(u64, u32)>) {
        (self.message.clone(), self.span.as_ref().map(Span::place))
    }
}
