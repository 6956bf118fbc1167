//! The flags that say what `generate` writes.

use std::path::PathBuf;

use clap::Args;
use kernel_registry_build::Builder;

use super::{switch, value};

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
        switch(
            builder,
            &[
                (self.size_t_is_usize, Builder::size_t_is_usize),
                (self.template_dollars, Builder::template_dollars),
                (self.types, Builder::types),
                (self.c_table, Builder::c_table),
            ],
        )
    }
}
