//! The `kernel-registry` command. It exits with 0 on success, 1 for bad input and 2 for bad usage.

mod args;
mod terminal;

use std::io::{self, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use kernel_registry_build::grammar::Grammar;
use kernel_registry_build::{Builder, Catalog, Error, Nvcc, Warning};

use crate::args::{Cli, Command};

fn main() -> ExitCode {
    let output = match run(Cli::parse().command) {
        Ok(output) => output,
        Err(error) => return fail(error),
    };
    match io::stdout().write_all(output.as_bytes()).and_then(|()| io::stdout().flush()) {
        // A reader that has seen enough, such as `head`, is no fault.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => fail(format!("error: cannot write the output: {error}")),
        _ => ExitCode::SUCCESS,
    }
}

/// Gives what belongs on standard output.
fn run(command: Command) -> Result<String, Box<dyn std::error::Error>> {
    match command {
        Command::Inspect { paths, json, reading } => {
            let catalog = read(reading.builder(&paths))?;
            Ok(if json { catalog.to_json() } else { catalog.to_string() })
        }
        Command::Generate { paths, out_dir, writing, reading } => {
            // The process ends sooner than a large catalog is freed.
            ManuallyDrop::new(read(writing.apply(reading.builder(&paths).out_dir(&out_dir)))?).write(out_dir)?;
            Ok(String::new())
        }
        Command::Program { dir, module, reading } => {
            let module = module.trim_start_matches("./");
            let builder = reading.builder(&[dir]).include_paths(exactly(module)).allow(Warning::NoKernels);
            Ok(read(builder)?.program(module, None)?)
        }
        Command::Ptx { dir, module, nvcc_flag, reading } => {
            let module = module.trim_start_matches("./");
            let work = tempfile::tempdir().map_err(|error| format!("error: cannot make a folder for nvcc: {error}"))?;
            let builder = reading.builder(&[dir]).include_paths(exactly(module)).allow(Warning::NoKernels);
            let nvcc = nvcc_flag.iter().fold(Nvcc::ptx(), Nvcc::flag);
            Ok(read(builder.out_dir(work.path()).nvcc(nvcc))?.ptx(module)?)
        }
        Command::Grammar { file, opcode } => instruction(&file, &opcode),
    }
}

fn instruction(file: &Path, name_or_number: &str) -> Result<String, Box<dyn std::error::Error>> {
    let grammar = Grammar::load(file)?;
    let found = match name_or_number.parse() {
        Ok(opcode) => grammar.instruction(opcode),
        Err(_) => grammar.instruction_named(name_or_number),
    };
    let instruction = found.ok_or_else(|| {
        let help = "give a name with its `Op`, such as `OpIAdd`, or a number";
        format!("error: `{}` has no instruction `{name_or_number}`\n = help: {help}", file.display())
    })?;
    let json = serde_json::json!({
        "opcode": instruction.opcode(),
        "name": instruction.name(),
        "min_operands": instruction.min_operands(),
        "max_operands": instruction.max_operands(),
    });
    Ok(format!("{json}\n"))
}

fn read(builder: Builder) -> Result<Catalog, Error> {
    let catalog = terminal::with_progress("Reading", || builder.read())?;
    for (_, warning) in catalog.warnings() {
        terminal::report(&(warning + "\n\n"));
    }
    Ok(catalog)
}

/// A pattern that matches this text and no other.
fn exactly(text: &str) -> String {
    format!("^{}$", text.chars().map(|c| format!("\\x{{{:x}}}", u32::from(c))).collect::<String>())
}

fn fail(message: impl std::fmt::Display) -> ExitCode {
    terminal::report(&format!("{message}\n"));
    ExitCode::FAILURE
}
