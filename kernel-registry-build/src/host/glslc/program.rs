//! Finding glslc, and running it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::base::{Diagnostic, hash};
use crate::host::{cargo, compiler};
use crate::ir::glslc::Task;

pub struct Glslc {
    path: PathBuf,
    /// A hash of what it says of itself.
    pub identity: u64,
}

/// What glslc calls the program, until a `#line` names a file.
const UNNAMED: &str = "<stdin>";

impl Glslc {
    /// Takes `GLSLC`, or else the `PATH` and then the Vulkan SDK.
    pub fn find() -> Result<Self, Diagnostic> {
        let variable = |name| cargo::variable(name).filter(|value| !value.is_empty());
        let named = variable("GLSLC");
        let in_sdk = variable("VULKAN_SDK").filter(|_| named.is_none()).map(|sdk| Path::new(&sdk).join("bin/glslc"));
        let first = named.unwrap_or("glslc".into());
        for path in [PathBuf::from(&first)].into_iter().chain(in_sdk) {
            if let Some(output) = Command::new(&path).arg("--version").output().ok().filter(|it| it.status.success()) {
                return Ok(Self { path, identity: hash::mix_bytes(0, &output.stdout) });
            }
        }
        Err(Diagnostic::error(format!("GLSL needs glslc, but `{first}` cannot be run"))
            .help("install it, from the Vulkan SDK or from a package called `glslc` or `shaderc`")
            .help("put it on the PATH, or set GLSLC or VULKAN_SDK"))
    }

    /// Gives what it makes, and its warnings. A stage among the task's arguments comes later than this one, and holds.
    pub fn run(
        &self,
        task: &Task,
        program: &str,
        stage: Option<&str>,
        more: &[&str],
    ) -> Result<(Vec<u8>, String), Diagnostic> {
        let mut command = Command::new(&self.path);
        command.args(stage.map(|stage| format!("-fshader-stage={stage}")));
        command.args(&task.arguments).args(more).args(["-o", "-", "-"]);
        match compiler::run_quoting(messages, "glslc", &mut command, program, &task.title()) {
            Ok(output) => {
                let warnings = messages(&output).replace(UNNAMED, &task.module);
                Ok((output.stdout, warnings))
            }
            Err(error) => Err(Diagnostic { message: error.message.replace(UNNAMED, &task.module), ..error }),
        }
    }
}

/// The standard output has none. For a `#version` that is missing or too old, it has all of glslang's built-ins.
fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
