//! The preprocessor, token for token against `gcc -E`.
//!
//! `gcc` lays out its output as it likes, so both sides are compared as lists of spellings. Spacing shows where it
//! matters: inside the strings that `#` makes.

mod directives;
mod generated;
mod lexing;
mod macros;

use std::fs;
use std::process::{Command, Output};
use std::sync::{Arc, LazyLock};

use kernel_registry::Language;

use super::{Loader, Preprocessor};
use crate::base::{Opened, Search, SourceFile};
use crate::front::c::{Kind, Symbols, Target, lex_fragment};
use crate::front::{cuda, opencl};

const BOTH: [Language; 2] = [Language::OpenCl, Language::Cuda];
const INCLUDE_DIRS: [&str; 2] = ["first/", "second/"];

/// Files by path and text. The first is the module.
type Tree<'a> = [(&'a str, &'a str)];

struct Memory(Vec<Arc<SourceFile>>);

impl Memory {
    fn new(files: &Tree<'_>) -> Self {
        Self(files.iter().map(|&(path, text)| SourceFile::in_memory(path, text.to_owned())).collect())
    }
}

impl Loader for Memory {
    fn load(&self, name: &str, from: &SourceFile, search: Search, _: bool) -> Option<Opened> {
        let beside = &from.key[..from.key.rfind('/').map_or(0, |slash| slash + 1)];
        let holder = INCLUDE_DIRS.iter().position(|folder| search == Search::Next && from.key.starts_with(folder));
        let folders = (search == Search::Quoted).then_some(&beside).into_iter();
        let mut paths = folders.chain(&INCLUDE_DIRS[holder.map_or(0, |at| at + 1)..]).map(|at| format!("{at}{name}"));
        paths.find_map(|path| self.0.iter().find(|file| file.key == path)).cloned().map(Ok)
    }

    fn forced_includes(&self) -> Arc<SourceFile> {
        SourceFile::in_memory("", String::new())
    }

    #[cfg(feature = "spirv-grammar")]
    fn bytes(&self, _: &std::path::Path) -> std::io::Result<Vec<u8>> {
        Err(std::io::ErrorKind::NotFound.into())
    }

    fn suggest(&self, _: &str, _: &SourceFile) -> Option<String> {
        None
    }
}

/// What one module came to.
struct Reading {
    tokens: Vec<String>,
    /// The messages of its warnings and of its error.
    faults: Vec<String>,
}

fn target(language: Language) -> Target {
    match language {
        Language::Cuda => Target::of_host(&cuda::DIALECT, Some("x86_64-unknown-linux-gnu")),
        _ => Target::portable(&opencl::DIALECT),
    }
}

fn read(preprocessor: &mut Preprocessor<'_>, source: &Arc<SourceFile>) -> Reading {
    preprocessor.begin_module(&super::Scenario { reports_branches: true, ..super::Scenario::default() });
    let id = preprocessor.files.add(source, &mut preprocessor.symbols).ok().unwrap();
    preprocessor.begin_file(id);
    let mut tokens = Vec::new();
    loop {
        let token = preprocessor.next();
        match token.kind {
            Kind::End => break,
            Kind::SkippedBranch | Kind::HeaderStart | Kind::HeaderEnd => {}
            _ => tokens.push(token.spelling(&preprocessor.symbols).to_owned()),
        }
    }
    let faults = preprocessor.warnings.iter().chain(&preprocessor.error).map(|fault| fault.message.clone()).collect();
    Reading { tokens, faults }
}

fn ours(language: Language, files: &Tree<'_>) -> Reading {
    let memory = Memory::new(files);
    let module = memory.0[0].clone();
    read(&mut Preprocessor::new(target(language), &memory), &module)
}

fn gcc(language: Language, files: &Tree<'_>) -> Output {
    // Without `g++`, GNU C2x stands in: it has raw strings and digit separators too.
    static HAS_CPP: LazyLock<bool> =
        LazyLock::new(|| Command::new("gcc").args(["-E", "-xc++", "-"]).output().is_ok_and(|run| run.status.success()));
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let dialect = match language {
        Language::Cuda if *HAS_CPP => ["-xc++", "-std=gnu++20"],
        Language::Cuda => ["-xc", "-std=gnu2x"],
        _ => ["-xc", "-std=gnu17"],
    };
    let mut command = Command::new("gcc");
    command.args(["-E", "-P", "-w", "-undef", "-nostdinc", "-fsigned-char", "-fno-diagnostics-show-caret"]);
    command.args(dialect).args(INCLUDE_DIRS.map(|folder| format!("-I{folder}"))).arg(files[0].0);
    command.env("LC_ALL", "C").current_dir(folder.path()).output().expect("cannot run gcc")
}

/// The tokens of `gcc`'s output, without the pragmas that it passes on to the compiler.
fn spellings(language: Language, output: &str) -> Vec<String> {
    let text: String = output.split_inclusive('\n').filter(|line| !line.starts_with("#pragma")).collect();
    let mut symbols = Symbols::new(target(language).dialect.keywords);
    let tokens = lex_fragment(&text, 0, language == Language::Cuda, &mut symbols);
    tokens.iter().map(|token| token.spelling(&symbols).to_owned()).collect()
}

#[track_caller]
fn agree_in(language: Language, files: &Tree<'_>) {
    let (reading, output) = (ours(language, files), gcc(language, files));
    assert!(output.status.success(), "gcc failed:\n{}", String::from_utf8_lossy(&output.stderr));
    let expected = spellings(language, &String::from_utf8(output.stdout).unwrap());
    assert!(!expected.is_empty(), "the case shows nothing");
    assert_eq!(reading.faults, [""; 0], "{language:?}");
    let same = reading.tokens.iter().zip(&expected).take_while(|(ours, theirs)| ours == theirs).count();
    let from_there = |tokens: &[String]| tokens[same.saturating_sub(4)..].join("·");
    assert!(
        reading.tokens == expected,
        "{language:?}\nours: {}\ngcc:  {}",
        from_there(&reading.tokens),
        from_there(&expected)
    );
}

#[track_caller]
fn agree_on_tree(files: &Tree<'_>) {
    for language in BOTH {
        agree_in(language, files);
    }
}

#[track_caller]
fn agree(text: &str) {
    agree_on_tree(&[("main.c", text)]);
}

/// Our tokens with a space between each two, for what `gcc` cannot judge.
#[track_caller]
fn spaced(language: Language, text: &str) -> String {
    let reading = ours(language, &[("main.c", text)]);
    assert_eq!(reading.faults, [""; 0]);
    reading.tokens.join(" ")
}
