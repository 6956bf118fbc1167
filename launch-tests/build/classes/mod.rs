//! The classes of the tests, written ones and seeded random ones, and the chains of free functions: each as OpenCL C
//! and compiled for the host.
//!
//! `RANDOM_CLASSES=1000..1100` gives the random classes of other seeds.

mod programs;

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

use kernel_registry_build::{Builder, Error, Warning};

const WRITTEN: [&str; 7] = ["ArraySum", "Filter", "ToneMapper", "Blur", "NBody", "RayTracer", "Tour"];
const VECTOR_MATH: &str = "../kernel-registry-build/src/front/classes";
const CLASSES_IN_A_FILE: usize = 6;

pub fn generate() -> Result<(), Error> {
    for path in ["classes", "chains", "build/classes", &format!("{VECTOR_MATH}/vector_math.h")] {
        println!("cargo::rerun-if-changed={path}");
    }
    let (out, seeds) = (PathBuf::from(env::var_os("OUT_DIR").unwrap()), seeds());
    let files = write_random(&out, &seeds);
    compile_for_host(&out);

    let builder = Builder::new().pipelines().opencl_launchers().pod().deny(Warning::All);
    builder.clone().name("chains").dir("chains").generate()?;
    let builder = builder.include_dir(VECTOR_MATH);
    WRITTEN.into_iter().fold(builder.clone().name("classes").dir("classes"), Builder::class).generate()?;
    let random = files.into_iter().fold(builder.name("random_classes").allow(Warning::SerialLoop), Builder::file);
    seeds.iter().fold(random, |builder, seed| builder.class(format!("Random{seed}"))).generate()
}

fn seeds() -> Vec<u64> {
    println!("cargo::rerun-if-env-changed=RANDOM_CLASSES");
    let parse = |text: &str| -> Option<Range<u64>> {
        let (start, end) = text.split_once("..")?;
        Some(start.parse::<u64>().ok()?..end.parse().ok()?).filter(|range| !range.is_empty())
    };
    let asked = env::var("RANDOM_CLASSES").map(|text| parse(&text).expect("RANDOM_CLASSES is a range such as 0..24"));
    asked.unwrap_or(0..24).collect()
}

/// Writes the classes, their part of the host's shim and their list of tests. Returns the files of the classes.
fn write_random(out: &Path, seeds: &[u64]) -> Vec<PathBuf> {
    let (mut files, mut includes, mut shims, mut cases) = (Vec::new(), String::new(), String::new(), String::new());
    for (number, seeds) in seeds.chunks(CLASSES_IN_A_FILE).enumerate() {
        let module = format!("batch{number}");
        let mut source = String::from(programs::INCLUDES);
        let _ = writeln!(includes, "#include \"{module}.h\"");
        let _ = writeln!(cases, "batch! {{ {module}:");
        for &seed in seeds {
            source += &programs::class(seed);
            let (mut trace, mut trace_args) = ("", String::new());
            if programs::has_stages(seed) {
                (trace, trace_args) = ("METHOD(Trace)", format!("Random{seed}TraceArgs"));
            }
            let members = programs::MEMBERS.map(|name| format!("MEMBER({name})")).join(" ");
            let _ = writeln!(shims, "    CLASS(Random{seed}, METHOD(Run) {trace} {members})");
            let _ = writeln!(cases, "    random{seed} Random{seed} Random{seed}RunArgs {trace_args};");
        }
        cases += "}\n";
        files.push(out.join(module + ".h"));
        fs::write(&files[number], source).unwrap();
    }
    let shim = format!(
        "#include \"host.h\"\n{includes}\nHost* make_random(const std::string& name) {{\n{shims}    return nullptr;\n}}\n"
    );
    fs::write(out.join("random_host.cpp"), shim).unwrap();
    fs::write(out.join("random_cases.rs"), cases).unwrap();
    files
}

fn compile_for_host(out: &Path) {
    let mut build = cc::Build::new();
    // A bare `char` is signed in OpenCL, and on the host only on some processors.
    build.warnings(false).flag("-w").flag("-ffp-contract=off").flag("-fsigned-char");
    build.clone().include("chains").file("build/classes/chains.c").compile("host_chains");
    build.cpp(true).std("c++17").includes(["classes", "build/classes", VECTOR_MATH]);
    build.files(["filter", "n_body", "ray_tracer", "tone_mapper"].map(|name| format!("classes/{name}.cpp")));
    build.file("build/classes/host.cpp").file(out.join("random_host.cpp")).compile("host_classes");
}
