//! A self-contained program, kept as edits to shared files and put together on demand.

use core::fmt;

/// One inclusion of a file.
#[derive(Debug)]
pub struct Text {
    pub(crate) source: &'static str,
    /// One string compiles far faster than a list. It has `start,end,length:replacement` for each range of bytes to
    /// replace, in order, and then a `+` if the next of `includes` follows the replacement.
    pub(crate) edits: &'static str,
    pub(crate) includes: &'static [&'static Text],
}

impl Text {
    pub(crate) fn write(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        let (mut at, mut edits, mut includes) = (0, self.edits, self.includes.iter());
        while let Some((numbers, rest)) = edits.split_once(':') {
            let mut numbers = numbers.split(',').map(str::parse::<usize>);
            let [Some(Ok(start)), Some(Ok(end)), Some(Ok(length))] = [(); 3].map(|()| numbers.next()) else {
                return Err(fmt::Error);
            };
            out.write_str(&self.source[at..start])?;
            out.write_str(&rest[..length])?;
            (at, edits) = (end, &rest[length..]);
            if let Some(rest) = edits.strip_prefix('+') {
                includes.next().ok_or(fmt::Error)?.write(out)?;
                edits = rest;
            }
        }
        out.write_str(&self.source[at..])
    }
}
