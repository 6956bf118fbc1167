//! Runs a test on the example's recording driver.

use std::cell::RefCell;
use std::fs::File;
use std::process::Command;
use std::sync::Arc;
use std::{env, io, thread};

use cudarc::driver::CudaContext;
use kernel_registry::Module;
use kernel_registry::cuda::{self, Program};

pub struct Driver {
    pub context: Arc<CudaContext>,
    record: RefCell<File>,
}

impl Driver {
    /// The library search path is read when a process starts. So this runs the calling test again in a process that has
    /// the driver and these settings of it, and gives `None` once that has passed.
    pub fn start(settings: &[(&str, &str)]) -> Option<Self> {
        if let Some(record) = env::var_os("RECORD_FILE") {
            return Some(Self { context: cuda::context(0).unwrap(), record: File::open(record).unwrap().into() });
        }
        let folder = tempfile::tempdir().unwrap();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../example-app/tests/recording_driver.c");
        let library = folder.path().join("libcuda.so");
        assert!(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(library).status().unwrap().success());
        let path = format!("{}:{}", folder.path().display(), env::var("LD_LIBRARY_PATH").unwrap_or_default());
        let mut test = Command::new(env::current_exe().unwrap());
        test.args(["--exact", "--include-ignored", thread::current().name().unwrap()]);
        test.env("LD_LIBRARY_PATH", path).env("RECORD_FILE", folder.path().join("record"));
        let output = test.envs(settings.iter().copied()).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && text.contains(" 1 passed"), "{text}");
        None
    }

    /// Leaves the record empty.
    pub fn load(&self, module: &'static Module) -> Program {
        let program = Program::load(&self.context, module).unwrap();
        self.take();
        program
    }

    /// The lines that have been recorded since the last call.
    pub fn take(&self) -> Vec<String> {
        io::read_to_string(&mut *self.record.borrow_mut()).unwrap().lines().map(String::from).collect()
    }
}
