//! Cuts the examples out of the manual, and generates what they refer to.
//!
//! An example with a `main` stands as it is. Any other goes into a function, after what `given/<page>.rs` declares. A
//! block of C or C++ that begins with `// kernels/<path>` joins the files of `kernels/`.

use std::fs;
use std::path::{Path, PathBuf};

use kernel_registry_build::grammar::Grammar;
use kernel_registry_build::{Builder, Error, Variant, Warning};
use walkdir::WalkDir;

fn main() -> Result<(), Error> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let _ = fs::remove_dir_all(out.join("kernels"));
    for file in files("../kernels") {
        write(&out.join(file.strip_prefix("..").unwrap()), &fs::read(&file).unwrap());
    }
    let mut examples = String::new();
    for page in files("../README.md").chain(files("../docs")) {
        let (name, text) = (page.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&page).unwrap());
        for (number, block) in text.split("\n```").skip(1).step_by(2).enumerate() {
            match block.split_once('\n').unwrap() {
                ("rust", code) => examples += &example(name, number, code),
                ("c" | "cpp", code) if code.starts_with("// kernels/") => {
                    write(&out.join(&code.lines().next().unwrap()[3..]), code.as_bytes());
                }
                _ => {}
            }
        }
    }
    write(&out.join("examples.rs"), examples.as_bytes());
    println!("cargo::rerun-if-changed=given");
    Grammar::load("given/grammar.json")?.generate()?;
    let builder = Builder::new();
    #[cfg(feature = "shaders")]
    let builder =
        builder.glsl(kernel_registry_build::Glslc::new().paths("^shaders/")).ash_launchers().wgsl().wgpu_launchers();
    // SAFETY: the kernels that the examples run keep their contracts.
    #[allow(unsafe_code)]
    let builder = unsafe { builder.trust_contracts() };
    builder
        .dir(out.join("kernels"))
        .variant("blas/scale.cl", Variant::new("f32").define("REAL", "float"))
        .pipelines()
        .class("Stats")
        .families()
        .opencl_launchers()
        .cuda_launchers()
        .deny(Warning::All)
        .allow(Warning::UnknownType)
        .generate()
}

fn example(page: &str, number: usize, code: &str) -> String {
    let given = fs::read_to_string(format!("given/{page}.rs")).unwrap_or_default();
    let ignore = if code.contains("opencl::") { "#[ignore = \"needs OpenCL\"]" } else { "" };
    let items = match code {
        _ if code.starts_with("// src/main.rs") => format!("{code}\n#[test] {ignore} fn runs() {{ crate::run(main) }}"),
        _ if code.contains("fn main(") => code.to_owned(),
        _ => format!("use crate::*;\nfn example() -> Outcome {{\n{given}let _ = {{\n{code}\n}};\nOk(())\n}}"),
    };
    let only = if page == "shaders" { "#[cfg(feature = \"shaders\")]" } else { "" };
    format!("{only} mod {}_{number} {{\n{items}\n}}\n", page.to_lowercase().replace('-', "_"))
}

fn files(path: &str) -> impl Iterator<Item = PathBuf> {
    println!("cargo::rerun-if-changed={path}");
    WalkDir::new(path).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path()).filter(|it| it.is_file())
}

fn write(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
