//! The command as a user runs it.

use std::fs;
use std::process::{Command, Output};

use insta::assert_snapshot;
use tempfile::TempDir;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let module = "#include <pair.h>\nconstant float weights[3] = {1, 2, 3};\n\
        kernel void NAME(scale)(REAL by, global const Pair* pairs, image2d_t image) {}\n#if FAST\nkernel void fast() {}\n#endif\n";
    for (path, text) in [("k/blas/a+b.cl", module), ("include/pair.h", "typedef struct { int a, b; } Pair;\n")] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn run(folder: &TempDir, arguments: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernel-registry"));
    let Output { status, stdout, stderr } = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

const OPTIONS: &str = "-I include -DREAL=double -D NAME(x)=x##_2";

#[test]
fn wgsl_is_read_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let shader = "override gain = 1.0;\n@group(1) @binding(0) var<storage, read_write> x: array<REAL>;\n\
        @compute @workgroup_size(64) fn scale() { x[0] *= gain; }\n";
    fs::write(folder.path().join("m.wgsl"), shader).unwrap();
    assert!(run(&folder, "inspect .").1.contains("0 kernels"));
    let (status, _, error) = run(&folder, "inspect . --wgsl -DREAL=f32");
    assert!(status == Some(1) && error.contains("m.wgsl:2:"), "{error}");
    assert_eq!(run(&folder, "program . m.wgsl --preprocess-wgsl -DREAL=f32").1, shader.replace("REAL", "f32"));
    assert_eq!(
        run(&folder, "inspect . --preprocess-wgsl -DREAL=f32").1,
        "m.wgsl\n  scale  (GLCompute, line 3, work-group 64x1x1)\n    x  array<f32>  set 1, binding 0, storage_buffer\n  \
         gain: override, f32\n\n1 kernel in 1 module\n"
    );
}

#[test]
fn inspect_prints_a_table() {
    let (code, table, messages) = run(&folder(), &format!("inspect k {OPTIONS}"));
    assert_eq!((code, &*messages), (Some(0), ""));
    assert_snapshot!(table, @"
    blas/a+b.cl
      scale_2  (line 3)
        by     double              8 bytes
        pairs  global const Pair*  elements of 8 bytes
        image  image2d_t           read_only image
      fast  (line 5, inactive: needs FAST)
      weights: constant float[3], 12 bytes

    2 kernels (1 inactive) in 1 module
    ");
}

#[test]
fn inspect_prints_json() {
    let (_, json, _) = run(&folder(), &format!("inspect k --json {OPTIONS} -DFAST"));
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(&json).unwrap()).unwrap();
    assert_snapshot!(pretty);
}

#[test]
fn generate_writes_the_registry() {
    let folder = folder();
    assert_eq!(
        run(&folder, &format!("generate k --out-dir new/out --launchers opencl {OPTIONS}")),
        (Some(0), String::new(), String::new())
    );
    assert!(fs::read_to_string(folder.path().join("new/out/kernels.rs")).unwrap().contains("pub struct Scale2Args"));
}

#[test]
fn program_prints_one_module_whole() {
    let folder = folder();
    fs::write(folder.path().join("k/other.cl"), "/* never closed").unwrap();
    let (code, program, _) = run(&folder, &format!("program k blas/a+b.cl {OPTIONS}"));
    assert_eq!(code, Some(0));
    assert_snapshot!(program, @r#"
    #ifndef REAL
    #define REAL double
    #endif
    #ifndef NAME
    #define NAME(x) x##_2
    #endif
    #line 1 "blas/a+b.cl"
    #line 1 "pair.h"
    typedef struct { int a, b; } Pair;

    #line 2 "blas/a+b.cl"
    constant float weights[3] = {1, 2, 3};
    kernel void NAME(scale)(REAL by, global const Pair* pairs, image2d_t image) {}
    #if FAST
    kernel void fast() {}
    #endif
    "#);
}

#[test]
fn grammar_prints_one_instruction() {
    let folder = folder();
    let grammar = r#"{"operand_kinds": [{"category": "Id", "kind": "IdRef"}], "instructions": [
        {"opname": "OpMany", "aliases": ["OpManyKHR"], "opcode": 7, "operands": [{"kind": "IdRef"}, {"kind": "IdRef", "quantifier": "*"}]}]}"#;
    fs::write(folder.path().join("g.json"), grammar).unwrap();
    let expected = "{\"max_operands\":null,\"min_operands\":1,\"name\":\"OpMany\",\"opcode\":7}\n";
    assert_eq!(run(&folder, "grammar g.json --opcode OpManyKHR"), (Some(0), expected.into(), String::new()));
    assert_eq!(run(&folder, "grammar g.json --opcode 7").1, expected);
    assert_eq!(run(&folder, "grammar g.json --opcode OpNone").0, Some(1));
}

#[test]
fn warnings_exit_0_bad_input_1_and_bad_usage_2() {
    let folder = folder();
    let (code, _, messages) = run(&folder, "inspect k -DNAME(x)=x");
    assert!(code == Some(0) && messages.contains("help: add `.include_dir(\"include\")`"), "{messages}");
    for (arguments, expected) in [
        ("inspect k --deny all --allow no-kernels", 1),
        ("inspect absent", 1),
        ("program k absent.cl", 1),
        ("inspect", 2),
        ("inspect k --allow nonsense", 2),
        ("generate k", 2),
    ] {
        let (code, output, messages) = run(&folder, arguments);
        assert!(
            code == Some(expected) && output.is_empty() && messages.starts_with("error"),
            "{arguments}: {messages}"
        );
    }
}

#[test]
fn generate_fills_a_template_and_writes_a_depfile() {
    let folder = folder();
    fs::write(folder.path().join("a #$.txt.in"), "@WHO@").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernel-registry"));
    command
        .current_dir(&folder)
        .args(format!("generate k --out-dir k/out --value WHO=a=b --depfile d {OPTIONS}").split(' '));
    assert!(command.args(["--template", "a #$.txt.in"]).status().unwrap().success());
    assert_eq!(fs::read_to_string(folder.path().join("k/out/a #$.txt")).unwrap(), "a=b");
    let root = format!("{}/", folder.path().canonicalize().unwrap().display());
    assert_snapshot!(fs::read_to_string(folder.path().join("d")).unwrap().replace(&root, ""));
}

#[test]
fn messages_have_colour_only_where_it_is_wanted() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernel-registry"));
    command.args(["inspect", "absent"]).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    assert!(command.output().unwrap().stderr.starts_with(b"error: cannot read"));
    assert!(command.env("CLICOLOR_FORCE", "1").output().unwrap().stderr.starts_with(b"\x1b[1m\x1b[31merror\x1b[0m"));
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let (folder, (reader, writer)) = (folder(), std::io::pipe().unwrap());
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernel-registry"));
    command.current_dir(&folder).args(["inspect", "k"]).stderr(writer.try_clone().unwrap()).stdout(writer);
    assert!(command.status().unwrap().success());
}

#[test]
#[ignore = "needs nvcc"]
fn ptx_is_printed_with_a_record_that_finds_it_stale() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| fs::write(folder.path().join(path), text).unwrap();
    write("m.cu", "__global__ void k(float* x) { *x = 1 / *x; }");
    // A shell empties the file before the command runs.
    write("m.ptx", "");
    let (code, ptx, messages) = run(&folder, "ptx . m.cu --cuda-architecture 80 --nvcc-flag --use_fast_math");
    assert_eq!((code, &*messages), (Some(0), ""));
    assert!(ptx.contains(".target sm_80") && ptx.contains(".approx"), "{ptx}");
    write("m.ptx", &ptx);
    assert_eq!(run(&folder, "inspect . --deny all").0, Some(0));
    write("m.cu", "__global__ void k(float* x) { *x = 2 / *x; }");
    let (code, _, messages) = run(&folder, "inspect .");
    assert!(code == Some(0) && messages.contains("`m.cu` has changed since `m.ptx` was made from it"), "{messages}");
}

#[test]
#[ignore = "needs glslc"]
fn glsl_is_inspected_generated_and_printed_when_it_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let shader = "#version 450\nlayout(binding = 3) buffer B { REAL b[]; } out_;\nvoid main() { out_.b[0] = 1; }\n";
    fs::write(folder.path().join("a.comp"), shader).unwrap();
    assert!(run(&folder, "inspect .").2.contains("no kernel was found"));
    assert!(run(&folder, "inspect . --glsl -DREAL=float --glslc-flag -O").1.contains("out_  B  set 0, binding 3"));
    assert!(run(&folder, "program . a.comp --glsl -DREAL=int").1.contains("\n#define REAL int\n"));
    assert_eq!(run(&folder, "generate a.comp --glsl -DREAL=int --out-dir out").0, Some(0));
    assert_eq!(fs::read_dir(folder.path().join("out/kernels.glslc")).unwrap().count(), 1);
    let (code, _, error) = run(&folder, "inspect . --glsl");
    assert!(code == Some(1) && error.contains("\na.comp:2: error: "), "{error}");
}

#[test]
#[cfg(unix)]
#[ignore = "needs glslc"]
fn glslc_is_found_in_the_sdk_unless_another_is_named() {
    let (folder, path) = (tempfile::tempdir().unwrap(), std::env::var_os("PATH").unwrap());
    let glslc = std::env::split_paths(&path).map(|it| it.join("glslc")).find(|it| it.is_file()).unwrap();
    fs::create_dir(folder.path().join("bin")).unwrap();
    std::os::unix::fs::symlink(glslc, folder.path().join("bin/glslc")).unwrap();
    fs::write(folder.path().join("a.comp"), "#version 450\nvoid main() {}\n").unwrap();
    let succeeds = |sdk: &str, named: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kernel-registry"));
        command.current_dir(&folder).args(["inspect", ".", "--glsl"]).env("PATH", "none");
        command.env("VULKAN_SDK", sdk).env("GLSLC", named).output().unwrap().status.success()
    };
    let outcomes = [succeeds("", ""), succeeds(".", ""), succeeds(".", "none"), succeeds("", "bin/glslc")];
    assert_eq!(outcomes, [false, true, false, true]);
}

#[test]
fn contracts_are_read_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let write =
        |clauses| fs::write(folder.path().join("m.cl"), format!("/// {clauses}\nkernel void k(global int* x) {{}}"));
    write("@threads 4").unwrap();
    assert_eq!(run(&folder, "inspect .").0, Some(0));
    let (status, _, error) = run(&folder, "inspect . --contracts");
    assert!(status == Some(1) && error.contains("no `@length` for `x`") && error.contains("m.cl:1:5"), "{error}");
    write("@threads 4 @length x = 2 * 4").unwrap();
    assert!(run(&folder, "inspect . --json --contracts").1.contains(r#""length": "2 * 4""#));
    assert!(run(&folder, "inspect . --json").1.contains(r#""contract": null"#));
}

#[test]
fn an_error_ends_its_line() {
    let (status, _, error) = run(&folder(), "inspect missing");
    assert!(status == Some(1) && error.ends_with('\n') && !error.ends_with("\n\n"), "{error:?}");
}
