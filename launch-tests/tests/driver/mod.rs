//! Runs tests of this binary again, in a process whose OpenCL library is `shim.c`.

use std::process::Command;
use std::{env, fs};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver");

/// `filter` picks the tests, and `settings` are the shim's variables.
pub fn run(filter: &[&str], settings: &[(&str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libshim.so");
    let flags = ["-shared", "-fPIC", &format!("{HERE}/shim.c"), "-Wl,--no-as-needed", "-lOpenCL", "-ldl", "-o"];
    output(Command::new("cc").args(flags).arg(&library));
    let mut tests = Command::new(env::current_exe().unwrap());
    tests.arg("--include-ignored").args(filter).envs(settings.iter().copied());
    let report = output(tests.env("OPENCL_DYLIB_PATH", library).env("SHIM_BUILDS", folder.path().join("builds")));
    assert!(folder.path().join("builds").exists(), "nothing was built through the shim:\n{report}");
}

/// The number of builds so far. `None` outside of [`run`].
pub fn builds() -> Option<u64> {
    Some(fs::metadata(env::var_os("SHIM_BUILDS")?).map_or(0, |file| file.len()))
}

/// The command with which each clang that `scripts/tools` names checks a program.
pub fn old_clangs() -> Vec<String> {
    let paths = env::var_os("OLD_CLANGS").expect("`scripts/tools` sets OLD_CLANGS");
    let flags = format!("-cc1 -triple spir64-unknown-unknown -cl-std=CL1.2 -fsyntax-only -include '{HERE}/builtins.h'");
    env::split_paths(&paths).map(|clang| format!("'{}' {flags}", clang.display())).collect()
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}:\n{text}");
    text
}
