//! Compiling one module.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::toolkit::{Toolkit, run};
use super::{arguments, cache, cannot_use, folders, messages, prelude};
use crate::base::{Diagnostic, SourceFile, hash};
use crate::ir::Artifact;
use crate::ir::nvcc::{Built, Task};

/// What nvcc printed, kept so that a result from the cache has its warnings.
const MESSAGES: &str = "messages";

/// Compilers hardly warn of a system header, which keeps our checks from tripping a `-Werror`.
const QUIET: &str = "#if defined(__GNUC__) || defined(__clang__)\n#pragma GCC system_header\n#endif\n";

/// One module in its own folder, where nvcc runs, so that no absolute path gets into the result.
pub struct Unit<'a> {
    pub task: &'a Task,
    toolkit: &'a Toolkit,
    /// All but those of macros.
    arguments: Vec<String>,
    pub folder: PathBuf,
    /// The source's name without `.cu`. Unnamed namespaces are told apart by it when objects are linked.
    stem: String,
}

pub struct Outcome {
    pub built: Built,
    /// Those that nvcc read.
    pub headers: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Unit<'a> {
    pub fn new(task: &'a Task, toolkit: &'a Toolkit, home: &Path) -> Self {
        let Task { flags, source, checks, switches, constants, artifact, architectures, .. } = task;
        let mut arguments = [arguments::general(flags), arguments::of_headers(flags)].concat();
        // PTX is made in one run for each architecture.
        if *artifact != Artifact::Ptx {
            arguments.extend([&*flags.default_architectures, &flags.architectures].concat());
        }
        arguments.extend(artifact.is_library().then(|| toolkit.object_flag().into()));
        let name = hash::mix_str(hash::mix_str(0, &task.module), task.variant.as_deref().unwrap_or_default());
        let (macros, steps) = (&flags.macros, flags.toolkit.as_ref().map(|facts| facts.steps));
        let settings = format!(
            "{name} {artifact:?} {architectures:?} {arguments:?} {macros:?} {switches:?} {constants:?} {steps:?}"
        );
        let texts = [source, checks, &settings, &toolkit.identity];
        let key = texts.into_iter().fold(folders::findable_headers(flags), |key, text| hash::mix_str(key, text));
        Self { task, toolkit, arguments, folder: home.join(format!("{key:016x}")), stem: format!("m{name:016x}") }
    }

    pub fn build(&self, names: &prelude::Names) -> Result<Outcome, Diagnostic> {
        let headers = match cache::valid_headers(&self.folder) {
            Some(headers) => headers,
            None => self.compile(names)?,
        };
        self.collect(headers).map_err(|error| cannot_use(&self.folder, &error))
    }

    pub fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.stem))
    }

    fn compile(&self, names: &prelude::Names) -> Result<Vec<PathBuf>, Diagnostic> {
        let (Self { task, stem, .. }, io_fault) = (self, |error| cannot_use(&self.folder, &error));
        let _ = fs::remove_dir_all(&self.folder);
        fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.file("cu"), "")).map_err(io_fault)?;
        let macros = names.macro_arguments(task, self.toolkit, &self.file("cu"))?;
        // nvcc names what is `static` after the file's first external name. Without a fit one it takes its process's
        // id, and one kernel would have another symbol in each run, and so for each architecture.
        let first = if task.artifact.is_library() { String::new() } else { format!("int {stem} = 0;\n") };
        // The empty line ends a last line that has a backslash.
        fs::write(self.file("cu"), format!("{first}{}\n\n#include \"{stem}.h\"\n", task.source)).map_err(io_fault)?;
        let (mut rules, mut said) = (String::new(), String::new());
        for invocation in self.invocations() {
            said += &self.run(&[&*invocation, &macros].concat())?;
            rules += &fs::read_to_string(self.folder.join("rules.d")).map_err(io_fault)?;
        }
        // What `--keep` leaves is tens of megabytes.
        for path in self.folder.read_dir().map_err(io_fault)?.flatten().map(|entry| entry.path()) {
            if !["cu", "ptx", "fatbin", "o"].iter().any(|kept| path.extension() == Some(kept.as_ref())) {
                let _ = fs::remove_file(path);
            }
        }
        fs::write(self.folder.join(MESSAGES), said).and_then(|()| cache::stamp(&self.folder, &rules)).map_err(io_fault)
    }

    /// A check that does not even compile is left out, and nvcc is run again. A macro that nothing uses need not
    /// compile, and a header that was not read may have given a kernel's words another meaning.
    fn run(&self, invocation: &[String]) -> Result<String, Diagnostic> {
        let Task { module, constants, switches, checks, .. } = self.task;
        let (mut constants, mut switches) = (Vec::from_iter(constants), Vec::from_iter(switches));
        let (mut checks, mut notes) = (&**checks, String::new());
        loop {
            // The other checks undefine macros, so they come last.
            let parts = constants.iter().chain(&switches).map(|(_, text)| &**text);
            let text = String::from_iter([QUIET].into_iter().chain(parts).chain([checks]));
            fs::write(self.file("h"), text).map_err(|error| cannot_use(&self.folder, &error))?;
            let mut command = self.toolkit.command(&self.task.flags);
            command.current_dir(&self.folder).args(invocation).args(&self.arguments);
            let error = match run(command.args(["-MD", "-MF", "rules.d", &format!("{}.cu", self.stem)]), module) {
                Ok(said) => return Ok(notes + &said),
                Err(error) => error,
            };
            let (count, is_left_out) =
                (constants.len() + switches.len(), |file: &str| messages::is_ill_formed(&error.message, file));
            constants.retain(|(file, _)| !is_left_out(file));
            let mut leave_out = |is_due: &dyn Fn(&str) -> bool| {
                notes.extend(switches.extract_if(.., |(file, _)| is_due(file)).map(|it| messages::unconfirmed(&it.0)));
                constants.len() + switches.len() < count
            };
            // Our name for an instance may make another one, and nvcc does not say who asked for that.
            let may_be_ours = messages::is_in_instance(&error.message) && !messages::has_false_check(&error.message);
            if !leave_out(&is_left_out) && !leave_out(&|file| may_be_ours && file.contains('<')) {
                if checks.is_empty() || !is_left_out("bindings") || messages::has_false_check(&error.message) {
                    return Err(error);
                }
                checks = "";
                notes += &messages::unconfirmed("bindings");
            }
        }
    }

    /// A fatbin or an object is made in one run, which `--keep` makes leave its PTX behind for binding.
    fn invocations(&self) -> Vec<Vec<String>> {
        let (stem, architectures) = (&self.stem, &self.task.architectures);
        let words = |text: String| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let mode = match self.task.artifact {
            Artifact::Ptx => {
                let invocation = |it| words(format!("-ptx -arch=compute_{it} -o {stem}.{it}.ptx"));
                return architectures.iter().map(invocation).collect();
            }
            Artifact::Fatbin => format!("-fatbin -o {stem}.fatbin --keep"),
            Artifact::Library(_) => format!("-c -o {stem}.o --keep"),
        };
        vec![[words(mode), arguments::of_code(architectures)].concat()]
    }

    fn collect(&self, headers: Vec<PathBuf>) -> io::Result<Outcome> {
        let paths = self.folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()?;
        let read = |path: &PathBuf| {
            let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
            Ok(SourceFile::new(self.task.module.clone(), path.clone(), 0, text))
        };
        let ptx = paths.iter().filter(|path| path.extension() == Some("ptx".as_ref()));
        let ptx = ptx.map(read).collect::<io::Result<_>>()?;
        let fatbin = (self.task.artifact == Artifact::Fatbin).then(|| fs::read(self.file("fatbin"))).transpose()?;
        let warnings = messages::warnings(&fs::read_to_string(self.folder.join(MESSAGES))?, &self.task.module);
        Ok(Outcome { built: Built { ptx, fatbin }, headers, warnings })
    }
}
