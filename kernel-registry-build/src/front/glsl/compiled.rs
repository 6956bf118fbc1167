//! A module's kernel from what glslc has made: its arguments from the plain code, and the optimised code to embed.

use std::sync::Arc;

use super::outline::Outline;
use super::program::Program;
use crate::base::{Diagnostic, SourceFile, Span};
use crate::front::{comment, spirv};
use crate::ir::glslc::Built;
use crate::ir::{Binary, Kernel};

pub fn read(built: &Built, program: &Program) -> Result<(Vec<Kernel>, Binary), Diagnostic> {
    let file = &program.text.file;
    let reflect = |bytes| {
        spirv::reflect(bytes, file, None).map_err(|fault| {
            Diagnostic::error(format!("cannot read what glslc has made of {}: {}", file.key, fault.cause))
        })
    };
    let (mut kernels, mut binary) = reflect(&built.plain)?;
    if !built.optimised.is_empty() {
        let (optimised, code) = reflect(&built.optimised)?;
        kernels.iter_mut().zip(optimised).for_each(|(kernel, optimised)| note_changes(kernel, &optimised));
        binary = Binary { constants: binary.constants, ..code };
    }
    let span = built.main.as_ref().and_then(|(name, line)| place(&program.files.get(name)?.0, *line));
    let doc = span.as_ref().map(comment_above).filter(|doc| !doc.is_empty()).unwrap_or_else(|| leading_comment(file));
    for kernel in &mut kernels {
        (kernel.span, kernel.doc) = (span.clone().unwrap_or(Span::new(file, 0, 0)), doc.clone());
    }
    Ok((kernels, binary))
}

fn note_changes(kernel: &mut Kernel, optimised: &Kernel) {
    let (Some(entry), Some(actual)) = (&mut kernel.spirv, &optimised.spirv) else { return };
    let is_dropped = |wanted: &_| !optimised.args.iter().any(|arg| arg.binding() == *wanted);
    entry.dropped = kernel.args.iter().map(|arg| arg.binding()).filter(is_dropped).collect();
    // Several blocks may share a binding.
    entry.dropped.dedup();
    entry.local_bytes = actual.local_bytes;
}

/// The start of a line, if the file has it.
fn place(file: &Arc<SourceFile>, line: u32) -> Option<Span> {
    let range = (1..=file.line(file.text.len() as u32)).contains(&line).then(|| file.line_range(line))?;
    Some(Span::new(file, range.start as u32, range.start as u32))
}

fn comment_above(Span { file, start, .. }: &Span) -> String {
    comment::text(comment::above(&file.text, &Outline::new(&file.text).comments, *start as usize, None))
}

/// The comments that a file begins with, before or right after its `#version`, up to a blank line.
pub fn leading_comment(file: &SourceFile) -> String {
    let (text, Outline { comments, .. }) = (&*file.text, Outline::new(&file.text));
    let (mut found, mut at) = (Vec::new(), 0);
    for (start, end) in comments.into_iter().map(|(start, end)| (start as usize, end as usize)) {
        let gap = &text[at..start];
        let belongs = match found.is_empty() {
            true => gap.lines().all(|line| line.trim().is_empty() || line.starts_with("#version")),
            false => gap.trim().is_empty() && gap.matches('\n').count() <= 1,
        };
        if !belongs {
            break;
        }
        found.insert(0, &text[start..end]);
        at = end;
    }
    comment::text(found)
}
