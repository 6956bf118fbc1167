//! The flags that say how sources are read.

use std::path::PathBuf;

use clap::Args;
use kernel_registry_build::{Builder, Glslc, Language, Warning};

use super::{switch, value};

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
        builder = switch(
            builder,
            &[
                (self.wgsl, Builder::wgsl),
                (self.preprocess_wgsl, Builder::preprocess_wgsl),
                (self.contracts, Builder::contracts),
                (self.families, Builder::families),
                (self.pipelines, Builder::pipelines),
                (self.minify, Builder::minify),
            ],
        );
        builder = self.assume_undefined.iter().fold(builder, Builder::assume_undefined);
        for (name, value) in self.assume_defined.iter().map(|text| define(text)) {
            builder = builder.assume_defined(name, value);
        }
        for (name, value) in self.defines.iter().map(|text| define(text)) {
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

fn define(text: &str) -> (&str, &str) {
    text.split_once('=').unwrap_or((text, "1"))
}

fn warning(name: &str) -> Result<Warning, String> {
    name.parse::<Warning>().map_err(|error| error.to_string().trim_start_matches("error: ").to_owned())
}
