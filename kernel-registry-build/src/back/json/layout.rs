//! Each object in a list gets a line of its own, so that the text is short and `grep` still finds one thing at a time.

use std::io::{Result, Write};

#[derive(Default)]
pub struct ObjectPerLine {
    /// The lists that are open.
    depth: usize,
    begins_item: bool,
    follows_object: bool,
}

impl serde_json::ser::Formatter for ObjectPerLine {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.depth += 1;
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        (self.depth, self.begins_item) = (self.depth - 1, false);
        out.write_all(b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        let separator = if std::mem::take(&mut self.follows_object) { "," } else { ", " };
        self.begins_item = true;
        out.write_all(if is_first { b"" } else { separator.as_bytes() })
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        if std::mem::take(&mut self.begins_item) {
            write!(out, "\n{:1$}{{", "", 2 * self.depth)
        } else {
            out.write_all(b"{")
        }
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.follows_object = true;
        out.write_all(b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        out.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }
}
