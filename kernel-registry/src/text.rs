//! A self-contained program, kept as edits to shared files and put together on demand.

use core::fmt;

/// One inclusion of a file.
#[derive(Debug)]
pub struct Text {
    pub(crate) source: &'static str,
    /// In order, and not overlapping.
    edits: &'static [Edit],
}

/// Replaces a byte range of a file by `glue`, and then by another file if there is one.
#[derive(Debug)]
pub struct Edit {
    start: u32,
    end: u32,
    glue: &'static str,
    include: Option<&'static Text>,
}

#[doc(hidden)]
impl Text {
    pub const fn new(source: &'static str, edits: &'static [Edit]) -> Self {
        Self { source, edits }
    }

    pub(crate) fn write(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut at = 0;
        for edit in self.edits {
            out.write_str(&self.source[at..edit.start as usize])?;
            out.write_str(edit.glue)?;
            if let Some(text) = edit.include {
                text.write(out)?;
            }
            at = edit.end as usize;
        }
        out.write_str(&self.source[at..])
    }
}

#[doc(hidden)]
impl Edit {
    pub const fn replace(start: u32, end: u32, glue: &'static str) -> Self {
        Self { start, end, glue, include: None }
    }

    pub const fn include(start: u32, end: u32, glue: &'static str, text: &'static Text) -> Self {
        Self { start, end, glue, include: Some(text) }
    }
}
