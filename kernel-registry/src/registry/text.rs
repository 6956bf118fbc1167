//! A self-contained program, kept as edits to shared files and put together on demand.

use core::fmt;

use super::contents::Contents;

/// One inclusion of a file.
#[derive(Debug)]
pub struct Text {
    /// The first of its numbers: the index of its source, and the start and the end of its edits.
    ///
    /// Those have `start,end,length:replacement` for each range of bytes to replace, in order, and then a `+` if the next of
    /// `includes` follows the replacement.
    pub(crate) numbers: u32,
    pub(crate) includes: &'static [&'static Text],
}

impl Text {
    pub(crate) const fn source(&self, contents: &Contents) -> &'static str {
        contents.source(contents.number(self.numbers) as u32)
    }

    pub(crate) fn write(&self, contents: &Contents, out: &mut dyn fmt::Write) -> fmt::Result {
        let [first, last] = [1, 2].map(|offset| contents.number(self.numbers + offset) as usize);
        let (source, mut edits) = (self.source(contents), &contents.edits[first..last]);
        let (mut at, mut includes) = (0, self.includes.iter());
        while let Some((numbers, rest)) = edits.split_once(':') {
            let mut numbers = numbers.split(',').map(str::parse::<usize>);
            let [Some(Ok(start)), Some(Ok(end)), Some(Ok(length))] = [(); 3].map(|()| numbers.next()) else {
                return Err(fmt::Error);
            };
            out.write_str(&source[at..start])?;
            out.write_str(&rest[..length])?;
            (at, edits) = (end, &rest[length..]);
            if let Some(rest) = edits.strip_prefix('+') {
                includes.next().ok_or(fmt::Error)?.write(contents, out)?;
                edits = rest;
            }
        }
        out.write_str(&source[at..])
    }
}
