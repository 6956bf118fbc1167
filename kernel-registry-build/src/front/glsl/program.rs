//! A module's self-contained program, which is what glslc compiles.
//!
//! Defines and forced includes follow the `#version`, since nothing may come before that. Each `#include` that the
//! compiler may come to has its header in its place. Where that cannot be, it becomes an `#error`.

use std::sync::Arc;

use super::branches::Branches;
use super::condition::is_loose;
use super::flags::Flags;
use super::numbering::{Numbering, line_name, plain};
use super::outline::{Directive, Kind, LINE_NAMES, Outline, macro_key};
use crate::base::{Diagnostic, Loader, Map, Search, SourceFile, Span, hash, limits};
use crate::front::c;
use crate::ir::{Edit, Text};

/// How often a file may be open at once. glslc itself has no limit, and never ends.
const RECURSION: usize = 8;
const MOST_INCLUSIONS: usize = 20_000;

pub struct Program {
    pub text: Arc<Text>,
    /// The same without the user's own `#line`s, if it has any.
    pub with_true_lines: Option<Arc<Text>>,
    /// Each with a hash of its text and of the paths that its includes lead to. The module's own is the first.
    pub files: Map<String, (Arc<SourceFile>, u64)>,
    /// A hash of the defines and the forced includes.
    pub settings: u64,
}

/// By path. The modules that one thread reads share them.
pub type Outlines = Map<String, Arc<Outline>>;

struct Walk<'a> {
    loader: &'a dyn Loader,
    outlines: &'a mut Outlines,
    flags: &'a Flags,
    branches: Branches,
    /// For each open conditional, the number of insertions before it.
    counts: Vec<usize>,
    /// How often lines have been put in that the user did not write there.
    insertions: usize,
    inclusions: usize,
    open: Vec<Arc<SourceFile>>,
    files: Map<String, (Arc<SourceFile>, u64)>,
    lines: Lines,
}

/// What becomes of the user's own `#line`s.
#[derive(Clone, Copy)]
enum Lines {
    Kept,
    Dropped,
}

impl Program {
    pub fn new(
        file: &Arc<SourceFile>,
        flags: &Flags,
        loader: &dyn Loader,
        outlines: &mut Outlines,
    ) -> Result<Self, Diagnostic> {
        let mut program = Self::with(Lines::Kept, file, flags, loader, outlines)?;
        let outlines_of_files = program.files.values().filter_map(|(file, _)| outlines.get(&file.key));
        if outlines_of_files.flat_map(|outline| &outline.directives).any(|it| matches!(it.kind, Kind::Line(_))) {
            program.with_true_lines = Some(Self::with(Lines::Dropped, file, flags, loader, outlines)?.text);
        }
        Ok(program)
    }

    fn with(
        lines: Lines,
        file: &Arc<SourceFile>,
        flags: &Flags,
        loader: &dyn Loader,
        outlines: &mut Outlines,
    ) -> Result<Self, Diagnostic> {
        let (branches, counts, insertions, inclusions, open, files) = Default::default();
        let mut walk = Walk { loader, outlines, flags, branches, counts, insertions, inclusions, open, files, lines };
        walk.files.insert(line_name(file), (file.clone(), file.hash));
        let defines = flags.defines.iter().map(c::definition).collect::<Result<String, _>>()?;
        for define in &flags.defines {
            walk.branches.define(macro_key(define.macro_name()), is_loose(&define.value));
        }

        let outline = walk.outline(file);
        let version = outline.directives.first().filter(|first| matches!(first.kind, Kind::Version));
        let (at, line) = version.map_or((0, 1), |version| (version.end, file.line(version.end) + 1));
        let mut edits =
            vec![insertion(at, format!("\n#extension {LINE_NAMES} : enable\n#line 1 \"<defines>\"\n{defines}"))];
        let (forced, mut settings) = (loader.forced_includes(), hash::mix_str(0, &defines));
        for directive in &Outline::new(&forced.text).directives {
            let Kind::Include { name, .. } = &directive.kind else { continue };
            let Some(header) = loader.load(name, &forced, Search::Quoted, false) else { continue };
            settings = hash::mix_str(settings, name);
            edits.push(Edit { include: Some(walk.header(&header?)?), ..insertion(at, String::new()) });
        }
        edits.push(insertion(at, Numbering::new(file).resumption(line) + if version.is_some() { "" } else { "\n" }));
        let text = walk.text(file, edits)?;
        if text.length > limits::PROGRAM_SIZE {
            let message =
                format!("with its includes in place, the module is larger than {} MiB", limits::PROGRAM_SIZE >> 20);
            return Err(Diagnostic::error(message).at(Span::new(file, 0, 0)));
        }
        Ok(Self { text, with_true_lines: None, files: walk.files, settings })
    }
}

impl Walk<'_> {
    fn header(&mut self, file: &Arc<SourceFile>) -> Result<Arc<Text>, Diagnostic> {
        self.inclusions += 1;
        self.files.entry(line_name(file)).or_insert((file.clone(), file.hash));
        self.text(file, vec![insertion(0, Numbering::new(file).resumption(1) + "\n")])
    }

    /// One inclusion of a file, which begins with these edits.
    fn text(&mut self, file: &Arc<SourceFile>, mut edits: Vec<Edit>) -> Result<Arc<Text>, Diagnostic> {
        self.open.push(file.clone());
        let outline = self.outline(file);
        let mut numbering = Numbering::new(file);
        for directive in &outline.directives {
            if matches!(self.lines, Lines::Kept) {
                numbering.follow(directive, &self.branches);
            }
            let earlier = self.branches.depth().checked_sub(1).map(|last| self.counts[last]);
            let resume = || insertion(directive.end, numbering.resumption(file.line(directive.end) + 1));
            match directive.kind {
                Kind::Line(_) if matches!(self.lines, Lines::Dropped) => {
                    // Its line ends stay, since they count in a skipped branch too.
                    let replacement =
                        file.text[directive.start as usize..directive.end as usize].matches('\n').collect();
                    edits.push(Edit { start: directive.start, end: directive.end, replacement, include: None });
                }
                Kind::Version | Kind::Line(_) => {}
                Kind::LineNames | Kind::Include { .. } if self.branches.is_reached() == Some(false) => {}
                // glslc would complain of each `#line` of ours.
                Kind::LineNames => {
                    self.insertions += 1;
                    edits.extend([insertion(directive.end, format!("\n#extension {LINE_NAMES} : enable")), resume()]);
                }
                Kind::Define { name, is_loose } => self.branches.define(name, is_loose),
                Kind::Undefine(name) => self.branches.undefine(name),
                Kind::If(ref test) => {
                    self.counts.truncate(self.branches.depth());
                    self.counts.push(self.insertions);
                    self.branches.begin(test);
                }
                Kind::Else(ref test) => self.branches.go_on(test),
                Kind::Endif => self.branches.end(),
                Kind::Include { ref name, is_quoted } => {
                    self.insertions += 1;
                    edits.extend([self.include(name, is_quoted, directive, file)?, resume()]);
                }
            }
            if self.branches.depth() > limits::CONDITIONAL_NESTING {
                let message = format!("conditionals are nested more than {} deep", limits::CONDITIONAL_NESTING);
                return Err(Diagnostic::error(message).at(Span::new(file, directive.start, directive.end)));
            }
            // A `#line` in a skipped branch does nothing, so the count is set right after each branch with one.
            if matches!(directive.kind, Kind::Else(_) | Kind::Endif) && earlier.is_some_and(|it| it < self.insertions) {
                edits.push(resume());
            }
        }
        self.open.pop();
        // A last line without a line end, or one that ends in a backslash, must not run into what follows.
        if !file.text.ends_with('\n') || file.text.ends_with("\\\n") {
            edits.push(insertion(file.text.len() as u32, "\n\n".into()));
        }
        Ok(Text::new(file.clone(), edits))
    }

    fn include(
        &mut self,
        name: &str,
        is_quoted: bool,
        &Directive { start, end, .. }: &Directive,
        from: &Arc<SourceFile>,
    ) -> Result<Edit, Diagnostic> {
        let span = Span::new(from, start, end);
        if self.inclusions >= MOST_INCLUSIONS {
            return Err(Diagnostic::error(format!("the module has more than {MOST_INCLUSIONS} includes")).at(span));
        }
        let fault = match self.find(name, is_quoted, from).and_then(|header| self.check(header)) {
            Ok(header) => {
                // Another file of that name may come to hide this one.
                let (_, hash) = &mut self.files[&line_name(from)];
                *hash = hash::mix_str(*hash, &header.key);
                return Ok(Edit { start, end, replacement: String::new(), include: Some(self.header(&header)?) });
            }
            Err(fault) => fault,
        };
        if self.branches.is_reached() == Some(true) {
            return Err(if fault.span.is_some() { fault } else { fault.at(span) });
        }
        // The loader's messages have paths, which are no part of the output.
        let is_ours = fault.message.starts_with("the header");
        let cause = plain(&if is_ours { fault.message } else { unreadable(name).message });
        Ok(Edit { start, end, replacement: format!("#error \"{cause}\""), include: None })
    }

    fn find(&self, name: &str, is_quoted: bool, from: &SourceFile) -> Result<Arc<SourceFile>, Diagnostic> {
        let by_flag = || self.flags.folders.iter().find_map(|folder| self.loader.load_in(folder, name, false));
        let found = self.loader.load(name, from, if is_quoted { Search::Quoted } else { Search::Angled }, false);
        found.or_else(|| Some(by_flag()?.ok_or_else(|| unreadable(name)))).unwrap_or_else(|| {
            let error = Diagnostic::error(format!("the header `{name}` is not found"));
            let folder = (self.branches.is_reached() == Some(true)).then(|| self.loader.suggest(name, from)).flatten();
            let help = |folder| format!("add `.include_dir({folder:?})`, or `-I` for the CLI");
            Err(folder.map(help).into_iter().fold(error, Diagnostic::help))
        })
    }

    /// Whether a header can stand in the place of its `#include`.
    fn check(&mut self, header: Arc<SourceFile>) -> Result<Arc<SourceFile>, Diagnostic> {
        let outline = self.outline(&header);
        let fault = |cause| Diagnostic::error(format!("the header `{}` {cause}", header.key));
        if let Some(at) = outline.open_comment {
            Err(fault("has a comment without an end").at(Span::new(&header, at, at + 1)))
        } else if self.branches.is_reached().is_none() && !outline.is_balanced() {
            Err(fault("has an `#if` without its `#endif`, or the reverse"))
        } else if self.open.iter().filter(|open| open.key == header.key).count() >= RECURSION {
            Err(fault("includes itself without end").help("give it a guard: glslc ignores `#pragma once`"))
        } else if self.open.len() > limits::INCLUDE_DEPTH {
            Err(fault("is included through too many others"))
        } else {
            Ok(header)
        }
    }

    fn outline(&mut self, file: &SourceFile) -> Arc<Outline> {
        self.outlines.entry(file.key.clone()).or_insert_with(|| Arc::new(Outline::new(&file.text))).clone()
    }
}

fn unreadable(name: &str) -> Diagnostic {
    Diagnostic::error(format!("the header `{name}` cannot be read"))
}

fn insertion(at: u32, replacement: String) -> Edit {
    Edit { start: at, end: at, replacement, include: None }
}
