//! The command line, and the builder that it stands for.

mod reading;
mod writing;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use kernel_registry_build::Builder;

use self::reading::Reading;
use self::writing::Writing;

/// Reads OpenCL C, CUDA C++, PTX, GLSL, WGSL and SPIR-V kernels as their compilers would.
#[derive(Parser)]
#[command(name = "kernel-registry", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

const EXAMPLES: &str = "\
Examples:
  kernel-registry inspect kernels -I include -D REAL=float
  kernel-registry program kernels blas/saxpy.cl
  kernel-registry generate kernels --out-dir out --launchers opencl";

#[derive(Subcommand)]
pub enum Command {
    /// List the kernels with their arguments
    Inspect {
        /// Kernel folders or files
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write what a build script would: the registry and its sources
    Generate {
        /// Kernel folders or files
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out_dir: PathBuf,
        #[command(flatten)]
        writing: Writing,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print one module with its defines and includes in place
    Program {
        /// The kernel folder
        dir: PathBuf,
        /// The module's path below that folder, as `inspect` prints it
        module: String,
        #[command(flatten)]
        reading: Reading,
    },
    /// Compile one CUDA module with nvcc, and print its PTX after a record of its source
    Ptx {
        /// The kernel folder
        dir: PathBuf,
        /// The module's path below that folder, as `inspect` prints it
        module: String,
        /// Pass one argument to nvcc
        #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
        nvcc_flag: Vec<String>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print one instruction of a SPIR-V grammar as JSON
    Grammar {
        /// A `spirv.core.grammar.json`
        file: PathBuf,
        /// The instruction's name, such as OpIAdd, an alias of it, or its number
        #[arg(long, value_name = "NAME")]
        opcode: String,
    },
}

/// Whether a flag was given, and the call that it stands for.
type Switch = (bool, fn(Builder) -> Builder);

fn switch(builder: Builder, switches: &[Switch]) -> Builder {
    switches.iter().filter(|(is_on, _)| *is_on).fold(builder, |builder, (_, call)| call(builder))
}

fn value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, text)| (name.into(), text.into())).ok_or("expected a name, `=` and its text")
}
