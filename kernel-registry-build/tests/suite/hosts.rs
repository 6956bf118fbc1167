//! What differs on Windows: the spellings of paths, the size of `long`, and nvcc with Microsoft's compiler.

use std::process::Command;

use kernel_registry_build::Builder;
use serde_json::json;

use crate::support::{Tree, column, json, run};

const WINDOWS: &str = "x86_64-pc-windows-msvc";

const NESTED: &[(&str, &str)] = &[
    (
        "k/blas/dense/a.cl",
        "#include \"..\\util\\near.h\"\r\n#include <lib\\far.h>\r\nkernel void a(Near n, Far f) {}\r\n",
    ),
    ("k/blas/util/near.h", "#pragma once\r\ntypedef short Near;\r\n"),
    ("k/blas0.cl", "#include \"blas/util/near.h\"\nkernel void b(Near n) {}\n"),
    ("my include/lib/far.h", "#include \"..\\..\\apart.h\"\ntypedef Apart Far;\n"),
    ("apart.h", "typedef double Apart;\n"),
];

fn nested(tree: &Tree) -> Builder {
    Builder::new().dir(tree.path("k")).include_dir(tree.path("my include"))
}

/// All the Rust that was written to `out`.
fn code(tree: &Tree) -> String {
    let files = tree.contents().into_iter().filter(|(path, _)| path.ends_with(".rs"));
    files.map(|(_, text)| String::from_utf8(text).unwrap()).collect()
}

/// Runs the named test again as a build script in the tree, and gives its directives.
fn directives(test: &str, tree: &Tree, variables: &[(&str, &str)]) -> Vec<String> {
    let mut script = Command::new(std::env::current_exe().unwrap());
    script.args(["--exact", &format!("hosts::{test}"), "--nocapture"]).current_dir(tree.root());
    script.env("IS_BUILD_SCRIPT", "1").env("OUT_DIR", tree.path("out")).envs(variables.iter().copied());
    run(&mut script).lines().filter_map(|line| Some(line.split_once("cargo::")?.1.to_owned())).collect()
}

fn is_build_script() -> bool {
    std::env::var_os("IS_BUILD_SCRIPT").is_some()
}

#[test]
fn no_backslash_of_an_include_reaches_a_key_a_line_directive_or_generated_code() {
    let tree = Tree::new(NESTED);
    let (builder, catalog) = (nested(&tree), nested(&tree).read().unwrap());
    let found = json(&builder);
    assert_eq!(column(&found["modules"], "path"), json!(["blas/dense/a.cl", "blas0.cl"]));
    assert_eq!(found["headers"], json!(["../apart.h", "blas/util/near.h", "lib/far.h"]));
    assert_eq!(column(&found["modules"][0]["kernels"][0]["args"], "size"), json!([2, 8]));

    let program = catalog.program("blas/dense/a.cl", None).unwrap();
    assert!(program.contains("#line 1 \"blas/util/near.h\"") && !program.contains(['\\', '\r']), "{program}");

    catalog.write(tree.path("out")).unwrap();
    let code = code(&tree).replace(' ', "");
    let embedded = Vec::from_iter(code.split("include_str!(\"").skip(1).map(|rest| rest.split_once('"').unwrap().0));
    assert!(embedded.len() >= NESTED.len(), "{code}");
    for path in embedded {
        assert!(!path.contains(['\\', ':']) && tree.path("out").join(path).is_file(), "{path}");
    }
}

#[test]
fn a_depfile_has_slashes_and_no_verbatim_path() {
    let tree = Tree::new(NESTED);
    let write = || nested(&tree).depfile(tree.path("out/k.d")).read().unwrap().write(tree.path("out")).unwrap();
    write();
    let rule = tree.read("out/k.d").replace(" \\\n", "\n").replace("\\ ", " ");
    assert!(!rule.contains(['\\', '?']) && rule.contains("/my include/lib/far.h:\n"), "{rule}");
    let mut inputs = rule.lines().filter_map(|line| line.strip_suffix(':'));
    assert!(inputs.all(|path| std::path::Path::new(path).exists()), "{rule}");

    // Only a file that is known for one of ours is replaced.
    tree.write("k/new.cl", "");
    write();
    assert!(tree.read("out/k.d").contains("/k/new.cl:"));
}

#[test]
fn cargo_is_told_no_verbatim_path() {
    if is_build_script() {
        return Builder::new().dir("k").include_dir("my include").generate().unwrap();
    }
    let tree = Tree::new(NESTED);
    let all = directives("cargo_is_told_no_verbatim_path", &tree, &[]);
    let watched = Vec::from_iter(all.iter().filter_map(|it| it.strip_prefix("rerun-if-changed=")));
    assert!(!watched.concat().contains('?'), "{all:?}");
    let real = |path: &str| tree.root().join(path).canonicalize().unwrap();
    assert_eq!(Vec::from_iter(watched.into_iter().map(real)), ["apart.h", "k", "my include"].map(real));
}

#[test]
fn a_message_has_no_verbatim_path() {
    let files = [("k/a.cl", "#include \"../apart.h\"\n"), ("apart.h", "#include \"far.h\"\n"), ("lib/far.h", "")];
    let tree = Tree::new(&files);
    let warnings = tree.warnings(&Builder::new().dir(tree.path("k"))).concat();
    assert!(warnings.contains("apart.h:1") && warnings.contains("lib") && !warnings.contains('?'), "{warnings}");
}

#[test]
#[cfg(windows)]
fn each_spelling_of_a_folder_gives_the_same_registry() {
    let tree = Tree::new(NESTED);
    let root = tree.root().to_str().unwrap();
    let spellings = [root.replace('\\', "/"), root.to_uppercase(), root.to_lowercase(), format!(r"\\?\{root}")];
    for spelling in spellings.iter().map(std::path::Path::new) {
        let builder = Builder::new().dir(spelling.join("K")).include_dir(spelling.join("My Include"));
        assert_eq!(json(&builder), json(&nested(&tree)), "{spelling:?}");
        assert_eq!(json(&builder.dir(tree.path("k"))), json(&nested(&tree)), "{spelling:?}");
    }
}

#[test]
#[cfg(windows)]
fn a_header_is_read_once_under_another_case_or_a_drive_letter() {
    let tree = Tree::new(&[("k/sub/once.h", "#pragma once\nkernel void once(short n) {}\n")]);
    let whole = tree.path("k/sub/once.h").display().to_string();
    let names = [r"sub\once.h", "SUB/Once.H", &whole, &whole.to_lowercase()];
    tree.write("k/a.cl", names.map(|name| format!("#include \"{name}\"\n")).concat());
    let builder = Builder::new().dir(tree.path("k"));
    assert_eq!(tree.warnings(&builder), [""; 0]);
    assert_eq!(column(&json(&builder)["modules"][0]["kernels"], "name"), json!(["once"]));
    assert!(!json(&builder)["headers"].to_string().contains([':', '\\']));
}

#[test]
#[cfg(all(feature = "nvcc", windows))]
fn without_a_target_nvcc_compiles_for_windows() {
    if is_build_script() {
        // The stand-in writes nothing.
        return drop(
            Builder::new().dir("k").out_dir("out").nvcc(kernel_registry_build::Nvcc::static_library("m")).read(),
        );
    }
    let tree = Tree::new(&[("k/m.cu", ""), ("nvcc.cmd", "@echo %* >>\"%~dp0log\"\r\n")]);
    directives(
        "without_a_target_nvcc_compiles_for_windows",
        &tree,
        &[("NVCC", tree.path("nvcc.cmd").to_str().unwrap())],
    );
    assert!(tree.read("log").contains("/MD"), "{}", tree.read("log"));
}

#[test]
fn launchers_and_types_take_a_long_of_the_targets_size() {
    let source = "struct S { char tag; long count; unsigned long mask; size_t size; };
        __global__ void k(long number, unsigned long* out, S s, long long wide, int64_t fixed) {}";
    for (triple, signed, unsigned) in [(WINDOWS, "i32", "u32"), ("aarch64-apple-darwin", "i64", "u64")] {
        let tree = Tree::new(&[("k/m.cu", source)]);
        let builder = Builder::new().dir(tree.path("k")).target(triple).cuda_launchers();
        builder.read().unwrap().write(tree.path("out")).unwrap();
        let code = code(&tree).replace([' ', '\n'], "").replace("::core::primitive::", "");
        let fields = [("count", signed), ("mask", unsigned), ("number", signed), ("wide", "i64"), ("fixed", "i64")];
        for (name, ty) in fields {
            assert!(code.contains(&format!("pub{name}:{ty}")), "{triple}: {name} is no {ty} in {code}");
        }
    }
}

#[cfg(all(feature = "nvcc", unix))]
mod msvc {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use kernel_registry_build::Nvcc;

    use super::*;

    /// Logs its arguments, tells of a toolkit as nvcc does on Windows, and writes a kernel that takes a 4-byte `long`.
    const STAND_IN: &str = r##"#!/bin/sh
        top=$(dirname "$0")/..
        echo "$@" >>"$top/log"
        case "$*" in *--dryrun*)
            printf '#$ %s\r\n' "TOP=$top" "INCLUDES=\"-I$top/include\"  " "LIBRARIES=  \"/LIBPATH:$top/lib/own\"" \
                'cl.exe -D__CUDA_ARCH__=750 -nologo -E -TP "-IC:\CUDA\bin/../include" -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=4'
        esac
        while [ $# -gt 1 ]; do
            case $1 in -o | -MF) : >"$2" ;; esac
            [ "$1" != -c ] || echo '.version 8.4 .target sm_75 .address_size 64
                .visible .entry k(.param .u32 k_param_0) { ret; }' >kept.ptx
            shift
        done"##;

    /// The arguments of each run of nvcc, and what is linked.
    fn build(test: &str, source: &str, variables: &[(&str, &str)]) -> (Tree, Vec<String>, Vec<String>) {
        let tree = Tree::new(&[("k/m.cu", source), ("cuda/bin/nvcc", STAND_IN), ("cuda/lib/own/cudart.lib", "")]);
        tree.write("my include/found.h", "#define FOUND\n");
        tree.write("forced.h", "#define FORCED\n");
        let nvcc = tree.path("cuda/bin/nvcc");
        fs::set_permissions(&nvcc, fs::Permissions::from_mode(0o755)).unwrap();
        let usual = [("TARGET", WINDOWS), ("HOST", WINDOWS), ("NVCC", nvcc.to_str().unwrap()), ("CXX", "cl.exe")];
        let all = directives(&format!("msvc::{test}"), &tree, &[&usual, variables].concat());
        assert!(!all.iter().any(|it| it.starts_with("warning")), "{all:?}");
        let links = all.iter().filter_map(|it| Some(tree.relative(it.strip_prefix("rustc-link-")?))).collect();
        let runs = tree.read("cuda/log").lines().map(|line| tree.relative(line)).collect();
        (tree, runs, links)
    }

    fn generate() {
        Builder::new().dir("k").nvcc(Nvcc::static_library("sums")).generate().unwrap();
    }

    #[track_caller]
    fn with<'a>(runs: &'a [String], flag: &str) -> &'a str {
        runs.iter().find(|run| run.split(' ').any(|it| it == flag)).unwrap_or_else(|| panic!("no {flag} in {runs:#?}"))
    }

    const KERNEL: &str = "extern \"C\" __global__ void k(long n) {}\n";

    #[test]
    fn a_library_has_microsofts_name_and_rusts_c_runtime() {
        if is_build_script() {
            return generate();
        }
        for (features, runtime) in [("sse2", "-Xcompiler=/MD"), ("crt-static,sse2", "-Xcompiler=/MT")] {
            let variables = [("CARGO_CFG_TARGET_FEATURE", features), ("NVCC_APPEND_FLAGS", "-rdc=true")];
            let (_tree, runs, links) = build("a_library_has_microsofts_name_and_rusts_c_runtime", KERNEL, &variables);
            assert!(with(&runs, "-c").contains(runtime) && with(&runs, "-dlink").contains(runtime), "{runs:#?}");
            assert!(with(&runs, "-lib").starts_with("-ccbin=cl.exe -lib -o out/kernels.nvcc/sums.lib "), "{runs:#?}");
            assert!(!runs.concat().contains("-fPIC"), "{runs:#?}");
            let folders = ["search=native=out/kernels.nvcc", "search=native=cuda/lib/own", "search=native=cuda/lib"];
            assert_eq!(links, [&["lib=static=sums"], &folders[..], &["lib=cudadevrt", "lib=cudart_static"]].concat());
        }
    }

    #[test]
    fn the_flags_of_cl_reach_the_reader() {
        if is_build_script() {
            return generate();
        }
        let source = format!(
            "#include <found.h>\n#if defined FOUND && defined FORCED && A == 2 && B && !defined GONE \
             && __CUDACC_VER_MINOR__ == 4\n{KERNEL}#else\n#error a flag was not read\n#endif\n"
        );
        let flags = r#"-Xcompiler=/DA=2,-DB,/DGONE,/UGONE,/utf-8,/Fdout\pdb\,/I"my include",/FIforced.h,/std:c++20"#;
        let (_tree, runs, _) = build("the_flags_of_cl_reach_the_reader", &source, &[("NVCC_APPEND_FLAGS", flags)]);
        let compilation = with(&runs, "-c");
        for part in
            [r"-Xcompiler=/utf-8 -Xcompiler=/Fdout\pdb\ ", "/std:c++20", "-Imy include", "-include=forced.h", "-DA=2"]
        {
            assert!(compilation.contains(part), "no {part} in {compilation}");
        }
    }
}
