//! Finding nvcc and the host's compiler, and running nvcc.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::arguments;
use crate::base::Diagnostic;
use crate::host::{cargo, compiler};
use crate::ir::nvcc::Flags;

#[derive(Clone)]
pub struct Toolkit {
    nvcc: PathBuf,
    /// For when no flag names one.
    host_compiler: Option<String>,
    /// What nvcc says of itself, and what it compiles for.
    pub identity: String,
    pub is_windows: bool,
    /// Whether Rust links the C library statically.
    pub is_crt_static: bool,
}

impl Toolkit {
    /// Takes `NVCC` or the `PATH`, as `cc` does, and then the toolkit's usual homes.
    pub fn find(target: Option<&str>, out_dir: &Path) -> Result<Self, Diagnostic> {
        let system = if cfg!(windows) { "pc-windows-msvc" } else { "unknown-linux-gnu" };
        let this_machine = || format!("{}-{system}", std::env::consts::ARCH);
        let target = target.map_or_else(this_machine, str::to_owned);
        let (mut build, host) = (cc::Build::new(), cargo::variable("HOST").unwrap_or_else(|| target.clone()));
        build.cuda(true).target(&target).host(&host).opt_level(0).out_dir(out_dir);
        let tool = build.cargo_metadata(false).cargo_warnings(false).try_get_compiler();
        let tool =
            tool.map_err(|error| Diagnostic::error(format!("cannot find the host's C++ compiler for nvcc: {error}")))?;
        let of_target = || tool.args().iter().find_map(|flag| Some(flag.to_str()?.strip_prefix("-ccbin=")?.to_owned()));
        // CUDA 12.4 does not know the variable, so it becomes a flag.
        let host_compiler = cargo::variable("NVCC_CCBIN").filter(|name| !name.is_empty()).or_else(of_target);
        let features = cargo::variable("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
        let is_crt_static = features.split(',').any(|feature| feature == "crt-static");

        let homes = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(cargo::variable);
        let homes = homes.filter(|home| !home.is_empty()).chain(["/usr/local/cuda".into()]);
        let fallbacks =
            homes.map(|home| Path::new(&home).join("bin/nvcc")).filter(|_| cargo::variable("NVCC").is_none());
        for nvcc in [tool.path().to_owned()].into_iter().chain(fallbacks) {
            if let Some(output) = bare(&nvcc).arg("--version").output().ok().filter(|it| it.status.success()) {
                let identity = format!("{} {target}", String::from_utf8_lossy(&output.stdout));
                let nvcc =
                    if nvcc.components().count() > 1 { std::path::absolute(&nvcc).unwrap_or(nvcc) } else { nvcc };
                return Ok(Self {
                    nvcc,
                    host_compiler,
                    identity,
                    is_windows: target.contains("windows"),
                    is_crt_static,
                });
            }
        }
        Err(Diagnostic::error(format!("the build script asks for nvcc, but `{}` cannot be run", tool.path().display()))
            .help("install the CUDA toolkit and put nvcc on the PATH, or set NVCC or CUDA_PATH")
            .help("without the `.nvcc(…)` call, the kernels are compiled at run time by NVRTC"))
    }

    /// nvcc with the host's compiler that these flags ask for.
    pub fn command(&self, flags: &Flags) -> Command {
        let mut command = bare(&self.nvcc);
        let host_compiler = flags.host_compiler.as_ref().or(self.host_compiler.as_ref());
        command.args(host_compiler.map(|name| format!("-ccbin={}", arguments::program(name.as_ref()))));
        command
    }

    /// What the host's compiler needs to make an object that Rust can link.
    pub fn object_flag(&self) -> &'static str {
        match (self.is_windows, self.is_crt_static) {
            (false, _) => "-Xcompiler=-fPIC",
            (true, false) => "-Xcompiler=/MD",
            (true, true) => "-Xcompiler=/MT",
        }
    }
}

/// What the environment would tell nvcc is among our arguments already.
fn bare(nvcc: &Path) -> Command {
    let mut command = Command::new(nvcc);
    cargo::NVCC_SETTINGS.iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// Gives what it printed.
pub fn run(command: &mut Command, what: &str) -> Result<String, Diagnostic> {
    compiler::run("nvcc", command, "", what).map(|output| compiler::said(&output))
}
