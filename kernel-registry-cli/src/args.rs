//! The command line, and the builder that it stands for.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use kernel_registry_build::{Builder, Glslc, Language, Warning};

/// Reads OpenCL C, CUDA C++, PTX and SPIR-V kernels as their compilers would.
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

#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub struct Writing {
    /// The name of the generated files, without `.rs`
    #[arg(long, default_value = "kernels")]
    name: String,
    /// Add Rust types with the device's layout
    #[arg(long)]
    types: bool,
    /// Add typed launchers, and the types that they take
    #[arg(long, value_name = "BACK_END", value_parser = ["opencl", "cuda", "wgpu", "ash"])]
    launchers: Vec<String>,
    /// Make CUDA's size_t a usize, and its ptrdiff_t an isize
    #[arg(long)]
    size_t_is_usize: bool,
    /// Add a constant for each macro whose name matches
    #[arg(long, value_name = "REGEX")]
    constants: Vec<String>,
    /// Fill in this C or C++ template: FILE.in becomes DIR/FILE
    #[arg(long, value_name = "FILE")]
    template: Vec<PathBuf>,
    /// Put this text for @NAME@ in the templates
    #[arg(long, value_name = "NAME=TEXT", value_parser = value)]
    value: Vec<(String, String)>,
    /// Fill in ${NAME} in the templates too, as CMake's configure_file does
    #[arg(long)]
    template_dollars: bool,
    /// List headers by their path below this folder [default: the first -I that holds them]
    #[arg(long, value_name = "DIR")]
    header_root: Option<PathBuf>,
    /// Write the C table: a header and a source with get_kernel_source and get_kernel_header
    #[arg(long)]
    c_table: bool,
    /// Write the C table with this before the names of its functions
    #[arg(long, value_name = "PREFIX")]
    c_prefix: Option<String>,
    /// Write what the output depends on, for Make, Ninja or CMake
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

impl Writing {
    pub fn apply(self, mut builder: Builder) -> Builder {
        builder = self.constants.iter().fold(builder.name(self.name), Builder::constants);
        builder = self.template.iter().fold(builder, Builder::template);
        builder = self.value.iter().fold(builder, |builder, (name, text)| builder.template_value(name, text));
        builder = self.header_root.iter().fold(builder, Builder::header_root);
        builder = self.c_prefix.iter().fold(builder, Builder::c_prefix);
        builder = self.depfile.iter().fold(builder, Builder::depfile);
        for back_end in self.launchers {
            builder = match &*back_end {
                "cuda" => builder.cuda_launchers(),
                "wgpu" => builder.wgpu_launchers(),
                "ash" => builder.ash_launchers(),
                _ => builder.opencl_launchers(),
            };
        }
        builder = if self.size_t_is_usize { builder.size_t_is_usize() } else { builder };
        builder = if self.template_dollars { builder.template_dollars() } else { builder };
        builder = if self.types { builder.types() } else { builder };
        if self.c_table { builder.c_table() } else { builder }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro, as 1 if no value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Read as if the device's compiler defined this macro, and do not tell it to
    #[arg(long, value_name = "NAME[=VALUE]")]
    assume_defined: Vec<String>,
    /// Read as if neither the compiler nor an unread header defined this macro
    #[arg(long, value_name = "NAME")]
    assume_undefined: Vec<String>,
    /// Include this header before every module
    #[arg(long, value_name = "HEADER")]
    force_include: Vec<PathBuf>,
    /// Embed this header even if nothing includes it
    #[arg(long, value_name = "FILE")]
    header: Vec<PathBuf>,
    /// Read files with this extension as `opencl`, `cuda`, `ptx`, `spirv`, `glsl` or `wgsl`
    #[arg(long, value_name = "EXT=LANGUAGE", value_parser = extension)]
    extension: Vec<(String, Language)>,
    /// Keep only the modules whose path matches
    #[arg(long, value_name = "REGEX")]
    include_paths: Vec<String>,
    /// Leave out the modules whose path matches
    #[arg(long, value_name = "REGEX")]
    exclude_paths: Vec<String>,
    /// Keep only the kernels whose name matches
    #[arg(long, value_name = "REGEX")]
    include_kernels: Vec<String>,
    /// Leave out the kernels whose name matches
    #[arg(long, value_name = "REGEX")]
    exclude_kernels: Vec<String>,
    /// Read CUDA for this architecture, such as 80 or sm_90a [default: 75]
    #[arg(long, value_name = "ARCH")]
    cuda_architecture: Vec<String>,
    /// List this instance of a kernel template, such as 'scale<float, 8>'
    #[arg(long, value_name = "NAME")]
    instance: Vec<String>,
    /// Check SPIR-V modules against this `spirv.core.grammar.json`, and list their instructions
    #[arg(long, value_name = "FILE")]
    grammar: Option<PathBuf>,
    /// Read `.comp` files too, and compile them with glslc
    #[arg(long)]
    glsl: bool,
    /// Pass one argument to glslc
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true, requires = "glsl")]
    glslc_flag: Vec<String>,
    /// Read `.wgsl` files too
    #[arg(long)]
    wgsl: bool,
    /// Read `.wgsl` files too, and run the C preprocessor on them first
    #[arg(long)]
    preprocess_wgsl: bool,
    /// Read the contracts in the kernels' comments, and give their launchers a `run` that checks each call
    #[arg(long)]
    contracts: bool,
    /// Group the kernels that differ only in types, and give each group a generic launcher
    #[arg(long)]
    families: bool,
    /// Let a word in kernels' names stand for a type in families, such as c64=float2
    #[arg(long, value_name = "WORD=TYPE", value_parser = value)]
    type_word: Vec<(String, String)>,
    /// Generate kernels from stages, control functions and loop kernels
    #[arg(long)]
    pipelines: bool,
    /// Translate a C++ class to OpenCL C
    #[arg(long, value_name = "NAME")]
    class: Vec<String>,
    /// Translate a C++ class to CUDA; the module of `stats.cpp` is `stats.cu`
    #[arg(long, value_name = "NAME")]
    cuda_class: Vec<String>,
    /// Drop comments and indentation from the sources
    #[arg(long)]
    minify: bool,
    /// Silence a kind of warning, by the name in its brackets, such as `duplicate-name`, or `all`
    #[arg(long, value_name = "KIND", value_parser = warning)]
    allow: Vec<Warning>,
    /// Make a kind of warning, or `all`, an error
    #[arg(long, value_name = "KIND", value_parser = warning)]
    deny: Vec<Warning>,
    /// The host whose C++ ABI CUDA follows, such as x86_64-pc-windows-msvc [default: this machine]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
}

impl Reading {
    pub fn builder(self, paths: &[PathBuf]) -> Builder {
        let mut builder = paths.iter().fold(Builder::new(), Builder::dir);
        builder = self.include_dirs.iter().fold(builder, Builder::include_dir);
        builder = self.force_include.iter().fold(builder, Builder::force_include);
        builder = self.header.iter().fold(builder, Builder::header);
        builder = self.include_paths.iter().fold(builder, Builder::include_paths);
        builder = self.exclude_paths.iter().fold(builder, Builder::exclude_paths);
        builder = self.include_kernels.iter().fold(builder, Builder::include_kernels);
        builder = self.exclude_kernels.iter().fold(builder, Builder::exclude_kernels);
        builder = self.cuda_architecture.iter().fold(builder, Builder::cuda_architecture);
        builder = self.instance.iter().fold(builder, Builder::instance);
        builder = self.class.iter().fold(builder, Builder::class);
        builder = self.cuda_class.iter().fold(builder, Builder::cuda_class);
        builder = self.grammar.iter().fold(builder, Builder::spirv_grammar);
        builder = self.target.iter().fold(builder, Builder::target);
        builder = self.type_word.iter().fold(builder, |builder, (word, ty)| builder.type_word(word, ty));
        if self.glsl {
            builder = builder.glsl(self.glslc_flag.iter().fold(Glslc::new(), Glslc::flag));
        }
        if self.wgsl {
            builder = builder.wgsl();
        }
        if self.preprocess_wgsl {
            builder = builder.preprocess_wgsl();
        }
        if self.contracts {
            builder = builder.contracts();
        }
        if self.families {
            builder = builder.families();
        }
        if self.pipelines {
            builder = builder.pipelines();
        }
        if self.minify {
            builder = builder.minify();
        }
        builder = self.assume_undefined.iter().fold(builder, Builder::assume_undefined);
        for define in &self.assume_defined {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            builder = builder.assume_defined(name, value);
        }
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            builder = builder.define(name, value);
        }
        for (extension, language) in self.extension {
            builder = builder.extension(extension, language);
        }
        // A single kind overrides `all`, wherever each stands.
        for is_all in [true, false] {
            let is_due = |kind: &Warning| (*kind == Warning::All) == is_all;
            builder = self.allow.iter().copied().filter(is_due).fold(builder, Builder::allow);
            builder = self.deny.iter().copied().filter(is_due).fold(builder, Builder::deny);
        }
        builder
    }
}

fn extension(text: &str) -> Result<(String, Language), &'static str> {
    match text.split_once('=') {
        Some((extension, "opencl")) => Ok((extension.into(), Language::OpenCl)),
        Some((extension, "cuda")) => Ok((extension.into(), Language::Cuda)),
        Some((extension, "ptx")) => Ok((extension.into(), Language::Ptx)),
        Some((extension, "glsl")) => Ok((extension.into(), Language::Glsl)),
        Some((extension, "spirv")) => Ok((extension.into(), Language::SpirV)),
        Some((extension, "wgsl")) => Ok((extension.into(), Language::Wgsl)),
        _ => Err("expected an extension and `=opencl`, `=cuda`, `=ptx`, `=spirv`, `=glsl` or `=wgsl`"),
    }
}

fn value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, text)| (name.into(), text.into())).ok_or("expected a name, `=` and its text")
}

fn warning(name: &str) -> Result<Warning, String> {
    name.parse::<Warning>().map_err(|error| error.to_string().trim_start_matches("error: ").to_owned())
}
