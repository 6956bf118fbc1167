//! From nvcc's arguments, in all their spellings and from all their sources, to what they mean.

use std::path::PathBuf;
use std::{fs, vec};

use super::{folders, words};
use crate::base::Diagnostic;
use crate::host::cargo;
use crate::ir::nvcc::{Argument, Flags, Folder, Forced, Macro, Role};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Define,
    Undefine,
    Folder(Role),
    Include,
    Standard,
    Architecture,
    OptionsFile,
    HostCompiler,
    HostOptions,
    Relocatable,
    Runtime,
    DeviceRuntime,
    /// Its value is for another program, and may look like a flag of nvcc.
    PassedOn,
}

/// The flags with a value that matter to us. A name of one letter may have its value right after it.
const KINDS: [(&str, Kind); 14] = [
    ("-D --define-macro", Kind::Define),
    ("-U --undefine-macro", Kind::Undefine),
    ("-I --include-path", Kind::Folder(Role::Plain)),
    ("-isystem --system-include", Kind::Folder(Role::System)),
    ("-include --pre-include", Kind::Include),
    ("-std --std", Kind::Standard),
    ("-arch --gpu-architecture -gencode --generate-code -code --gpu-code", Kind::Architecture),
    ("-optf --options-file", Kind::OptionsFile),
    ("-ccbin --compiler-bindir", Kind::HostCompiler),
    ("-Xcompiler --compiler-options", Kind::HostOptions),
    ("-rdc --relocatable-device-code", Kind::Relocatable),
    ("-cudart --cudart", Kind::Runtime),
    ("-cudadevrt --cudadevrt", Kind::DeviceRuntime),
    (
        "-Xptxas --ptxas-options -Xlinker --linker-options -Xnvlink --nvlink-options -Xarchive --archive-options \
         -Xcudafe -Xcicc -Xfatbin -run-args --run-args",
        Kind::PassedOn,
    ),
];

/// Whose spellings the flags in `-Xcompiler` have.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum HostCompiler {
    #[default]
    Gnu,
    Msvc,
}

/// Those of GCC and clang. Each may have its value right after it.
const GNU_KINDS: [(&str, Kind); 6] = [
    ("-D", Kind::Define),
    ("-U", Kind::Undefine),
    ("-I", Kind::Folder(Role::Plain)),
    ("-isystem", Kind::Folder(Role::System)),
    ("-iquote", Kind::Folder(Role::Quoted)),
    ("-include", Kind::Include),
];

/// Those of `cl`, likewise.
const MSVC_KINDS: [(&str, Kind); 4] = [
    ("/D -D", Kind::Define),
    ("/U -U", Kind::Undefine),
    ("/I -I", Kind::Folder(Role::Plain)),
    ("/FI -FI", Kind::Include),
];

impl HostCompiler {
    /// The name and the kind of the flag that a word begins with.
    fn recognize(self, word: &str) -> Option<(&'static str, Kind)> {
        names(if self == Self::Msvc { &MSVC_KINDS } else { &GNU_KINDS }).find(|(name, _)| word.starts_with(name))
    }
}

/// How deep options files may name others, which ends a circle of them.
const DEEPEST: usize = 16;

/// What has been read. nvcc puts all that is for the host's compiler first, so that is kept apart.
#[derive(Default)]
struct Parser {
    flags: Flags,
    host: Flags,
    compiler: HostCompiler,
    /// A flag of the host's compiler whose value is in the next `-Xcompiler`.
    host_flag: Option<String>,
    depth: usize,
}

pub fn parse(arguments: &[Argument], compiler: HostCompiler) -> Result<Flags, Diagnostic> {
    let of_variable = |name| words::of_variable(&cargo::variable(name).unwrap_or_default());
    let (mut parser, mut run, mut written) = (Parser { compiler, ..Parser::default() }, Vec::new(), Vec::new());
    parser.read(of_variable("NVCC_PREPEND_FLAGS"))?;
    parser.flags.default_architectures = std::mem::take(&mut parser.flags.architectures);
    for argument in arguments {
        match argument {
            Argument::Flag(flag) => run.push(flag.clone()),
            Argument::Define(name, value) => {
                written.append(&mut parser.read(std::mem::take(&mut run))?);
                parser.flags.macros.push((name.clone(), Some(value.clone())));
            }
        }
    }
    written.append(&mut parser.read(run)?);
    parser.read(of_variable("NVCC_APPEND_FLAGS"))?;

    let Parser { mut flags, host, host_flag, .. } = parser;
    if let Some(name) = host_flag {
        return Err(Diagnostic::error(format!("the flag `{name}` in nvcc's `-Xcompiler` has no value")));
    }
    flags.macros.splice(..0, host.macros);
    flags.headers.forced.splice(..0, host.headers.forced);
    flags.headers.folders.splice(..0, host.headers.folders);
    flags.headers.folders.sort_by_key(|folder| folder.role);
    Ok(Flags { written, standard: host.standard.or(flags.standard), ..flags })
}

impl Parser {
    /// Gives back the arguments that are not about macros.
    fn read(&mut self, arguments: Vec<String>) -> Result<Vec<String>, Diagnostic> {
        let (mut rest, mut written) = (arguments.into_iter(), Vec::new());
        while let Some(flag) = rest.next() {
            let Some((name, kind, joined)) = recognize(&flag) else {
                match &*flag {
                    // These also ask for an object, which is for us to say.
                    "-dc" | "--device-c" => self.flags.is_relocatable = true,
                    "-dw" | "--device-w" => self.flags.is_relocatable = false,
                    _ => self.flags.others.push(flag.clone()),
                }
                written.push(flag);
                continue;
            };
            let value = value_of(name, joined, &mut rest)?;
            self.take(name, kind, &value)?;
            if !matches!(kind, Kind::Define | Kind::Undefine) {
                written.push(if joined.is_some() { flag.clone() } else { format!("{name}={value}") });
            }
        }
        Ok(written)
    }

    fn take(&mut self, name: &str, kind: Kind, value: &str) -> Result<(), Diagnostic> {
        let flags = &mut self.flags;
        match kind {
            Kind::Define | Kind::Undefine => {
                words::defines(value).into_iter().for_each(|it| add(flags, kind, it, false))
            }
            Kind::Folder(_) | Kind::Include => {
                words::paths(value).into_iter().for_each(|it| add(flags, kind, it, false))
            }
            Kind::Standard => {
                flags.standard = year(value);
                flags.others.retain(|flag| !flag.starts_with("--std="));
                flags.others.push(format!("--std={value}"));
            }
            Kind::Architecture => flags.architectures.push(format!("{name}={value}")),
            Kind::OptionsFile => words::paths(value).into_iter().try_for_each(|path| self.read_file(path.into()))?,
            Kind::HostCompiler => flags.host_compiler = Some(value.replace('"', "")),
            Kind::HostOptions => self.read_host(value),
            Kind::Relocatable => flags.is_relocatable = one_of(name, value, &["true", "false"])? == "true",
            Kind::Runtime => flags.runtime = Some(one_of(name, value, &["none", "shared", "static"])?),
            Kind::DeviceRuntime => flags.device_runtime = Some(one_of(name, value, &["none", "static"])?),
            Kind::PassedOn => flags.others.push(format!("{name}={value}")),
        }
        Ok(())
    }

    fn read_file(&mut self, path: PathBuf) -> Result<(), Diagnostic> {
        let fault = |cause| Diagnostic::error(format!("cannot read nvcc's options file `{}`: {cause}", path.display()));
        if self.depth == DEEPEST {
            return Err(fault(format!("such files name one another more than {DEEPEST} deep")));
        }
        let text = fs::read_to_string(&path).map_err(|error| fault(error.to_string()))?;
        self.flags.options_files.push(path);
        self.depth += 1;
        self.read(words::of_file(&text))?;
        self.depth -= 1;
        Ok(())
    }

    /// Takes out what bears on preprocessing.
    fn read_host(&mut self, list: &str) {
        let (compiler, is_gnu) = (self.compiler, self.compiler == HostCompiler::Gnu);
        let mut all = Vec::from_iter(self.host_flag.take());
        all.extend(if is_gnu { words::of_host(list).unwrap_or_default() } else { words::of_msvc(list) });
        let mut standard = all.iter().filter_map(|word| {
            year(word.trim_start_matches(['-', '/']).strip_prefix("std")?.strip_prefix(['=', ':'])?)
        });
        self.host.standard = standard.next_back().or(self.host.standard.take());
        if all.iter().all(|word| compiler.recognize(word).is_none()) {
            self.flags.others.push(format!("-Xcompiler={list}"));
            return;
        }
        let mut rest = all.into_iter();
        while let Some(word) = rest.next() {
            match compiler.recognize(&word) {
                None if is_gnu => self.flags.others.push(words::for_host(&word)),
                None => self.flags.others.push(words::for_msvc(&word)),
                Some((name, kind)) if word != name => add(&mut self.host, kind, word[name.len()..].into(), is_gnu),
                Some((_, kind)) => match rest.next() {
                    Some(value) => add(&mut self.host, kind, value, is_gnu),
                    None => self.host_flag = Some(word),
                },
            }
        }
    }
}

/// The flag's name, and its value if that is in the same argument.
fn recognize(flag: &str) -> Option<(&'static str, Kind, Option<&str>)> {
    names(&KINDS).find_map(|(name, kind)| match flag.strip_prefix(name)? {
        "" => Some((name, kind, None)),
        // A variant's options are not cut at the space before a value.
        rest => Some((name, kind, Some(rest.strip_prefix(['=', ' ']).or((name.len() == 2).then_some(rest))?))),
    })
}

fn names(kinds: &'static [(&str, Kind)]) -> impl Iterator<Item = (&'static str, Kind)> {
    kinds.iter().flat_map(|&(names, kind)| names.split(' ').map(move |name| (name, kind)))
}

fn value_of(name: &str, joined: Option<&str>, rest: &mut vec::IntoIter<String>) -> Result<String, Diagnostic> {
    let value = joined.map(|value| value.trim_start().to_owned()).or_else(|| rest.next());
    value.ok_or_else(|| Diagnostic::error(format!("nvcc's flag `{name}` has no value")))
}

fn one_of(name: &str, value: &str, allowed: &[&str]) -> Result<String, Diagnostic> {
    let word = allowed.iter().find(|word| word.eq_ignore_ascii_case(value.trim_matches('"')));
    let error =
        || Diagnostic::error(format!("nvcc's flag `{name}` takes one of {}, not {value:?}", allowed.join(", ")));
    word.map(|&word| word.to_owned()).ok_or_else(error)
}

fn add(flags: &mut Flags, kind: Kind, value: String, is_hosts: bool) {
    match kind {
        Kind::Define => flags.macros.push(definition(&value)),
        Kind::Undefine => flags.macros.push((value, None)),
        Kind::Folder(role) => {
            let path = PathBuf::from(value);
            flags.headers.folders.push(Folder { is_library: folders::is_library(&path), path, role });
        }
        _ => flags.headers.forced.push(Forced { name: value, is_hosts }),
    }
}

/// Reads what follows `-D`.
pub fn definition(text: &str) -> Macro {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    (name.to_owned(), Some(value.to_owned()))
}

/// The `17` of `c++17` and `gnu++17`.
pub fn year(standard: &str) -> Option<String> {
    Some(standard.trim_matches('"').split_once("++")?.1.to_owned())
}
