//! Finding nvcc, the host's compiler and the CUDA runtime library.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::base::Diagnostic;
use crate::host::cargo;

pub struct Toolkit {
    nvcc: PathBuf,
    /// `-ccbin`, as `cc` chose it for the target.
    host_flags: Vec<OsString>,
    /// What nvcc says of itself, which host compiler it is given, and what the environment tells it.
    pub identity: String,
    target: String,
}

impl Toolkit {
    /// Takes `NVCC` or the `PATH`, as `cc` does, and then the toolkit's usual homes.
    pub fn find(target: Option<&str>, out_dir: &Path) -> Result<Self, Diagnostic> {
        let this_machine = || format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
        let target = target.map_or_else(this_machine, str::to_owned);
        let (mut build, host) = (cc::Build::new(), cargo::variable("HOST").unwrap_or_else(|| target.clone()));
        build.cuda(true).target(&target).host(&host).opt_level(0).out_dir(out_dir);
        let tool = build.cargo_metadata(false).cargo_warnings(false).try_get_compiler();
        let tool =
            tool.map_err(|error| Diagnostic::error(format!("cannot find the host's C++ compiler for nvcc: {error}")))?;
        let host_flags: Vec<_> =
            tool.args().iter().filter(|flag| flag.to_string_lossy().starts_with("-ccbin")).cloned().collect();

        let homes =
            ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(cargo::variable).chain(["/usr/local/cuda".into()]);
        let fallbacks =
            homes.map(|home| Path::new(&home).join("bin/nvcc")).filter(|_| cargo::variable("NVCC").is_none());
        for nvcc in [tool.path().to_owned()].into_iter().chain(fallbacks) {
            if let Some(output) = Command::new(&nvcc).arg("--version").output().ok().filter(|it| it.status.success()) {
                let (version, settings) =
                    (String::from_utf8_lossy(&output.stdout), cargo::NVCC_SETTINGS.map(cargo::variable));
                let identity = format!("{version} {host_flags:?} {target} {settings:?}");
                // It is run in other folders than this one.
                let nvcc =
                    if nvcc.components().count() > 1 { std::path::absolute(&nvcc).unwrap_or(nvcc) } else { nvcc };
                return Ok(Self { nvcc, host_flags, identity, target });
            }
        }
        Err(Diagnostic::error(format!("the build script asks for nvcc, but `{}` cannot be run", tool.path().display()))
            .help("install the CUDA toolkit and put nvcc on the PATH, or set NVCC or CUDA_PATH")
            .help("without the `.nvcc(…)` call, the kernels are compiled at run time by NVRTC"))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.nvcc);
        command.args(&self.host_flags);
        command
    }

    pub fn is_windows(&self) -> bool {
        self.target.contains("windows")
    }

    /// The folder above nvcc's, with links followed.
    pub fn home(&self) -> Option<PathBuf> {
        let folders = std::env::split_paths(&cargo::variable("PATH").unwrap_or_default()).collect::<Vec<_>>();
        let executable = self.nvcc.with_extension(std::env::consts::EXE_EXTENSION);
        let mut candidates = folders.iter().map(|folder| folder.join(&executable)).chain([executable.clone()]);
        Some(candidates.find_map(|path| path.canonicalize().ok())?.parent()?.parent()?.to_owned())
    }

    /// The directives that link the CUDA runtime and the C++ library.
    pub fn runtime_links(&self) -> Vec<String> {
        let folders = self.home().into_iter().flat_map(|home| ["lib64", "lib", "lib/x64"].map(|name| home.join(name)));
        let search = |folder: PathBuf| format!("rustc-link-search=native={}", folder.display());
        let mut links: Vec<_> = folders.filter(|folder| folder.is_dir()).map(search).collect();
        links.push("rustc-link-lib=cudart_static".into());
        links.extend((!self.is_windows()).then(|| "rustc-link-lib=stdc++".into()));
        links
    }
}
