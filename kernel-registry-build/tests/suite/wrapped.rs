//! Sources that are wrapped in `R"( … )"` for a C++ `#include`.

use kernel_registry_build::Builder;
use serde_json::json;

use crate::support::{Tree, column, json, kernel, module, run, tool};

/// The texts that the registry embeds.
fn embedded(builder: &Builder) -> Vec<String> {
    let out = Tree::new(&[]);
    builder.read().unwrap().write(out.root()).unwrap();
    out.embedded_texts("kernels.sources/")
}

#[test]
fn the_wrapper_is_dropped_and_each_line_keeps_its_number() {
    let text = "// A licence.\nR\"(\n#define T float\nkernel void a(T x) {}\n)\"\n\
        // A string is short.\nR\"(\nkernel void b(int y) {}\n)\"\n// The end.\n";
    let tree = Tree::new(&[("m.cl", text)]);
    let found = json(&tree.builder())["modules"][0].take();
    assert_eq!(column(&found["kernels"], "line"), json!([4, 8]));
    assert_eq!(kernel(&found, "a")["args"][0]["size"], 4);
    assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
    let expected =
        "// A licence.\n\n#define T float\nkernel void a(T x) {}\n\n\n\nkernel void b(int y) {}\n\n// The end.\n";
    assert_eq!(embedded(&tree.builder()), [expected]);
    assert!(tree.builder().read().unwrap().program("m.cl", None).unwrap().contains(expected));
}

const FORMS: [&str; 7] = [
    "R\"(\nkernel void k(int a) {}\n)\"",
    "/* R\"( */\nu8R\"(kernel void k(int a) {})\";\n",
    "R\"cl(\nkernel void k(int a) { printf(\"(%d)\", a); }\n)cl\",\n",
    "R\"(kernel vo)\"\nR\"(id k(int a) {})\"",
    "R\"(#define ARGS int )\"\nR\"(a\n)\" R\"x(kernel void k(ARGS) {})x\"",
    "#ifndef HIGHLIGHTING\nR\"(\nkernel void k(int a) {}\n)\"\n#endif\n",
    "R\"(\nkernel void k(int a) {} // the last)\" /* a\n comment */\n",
];

#[test]
fn each_form_of_raw_string_is_read() {
    for text in FORMS {
        let found = module("m.cl", text);
        assert_eq!(column(&kernel(&found, "k")["args"], "name"), json!(["a"]), "{text}");
    }
    assert_eq!(module("m.cu", "R\"(\n__global__ void k(int a) {}\n)\"")["kernels"][0]["line"], 2);
}

#[test]
#[ignore = "needs clang"]
fn the_program_of_each_form_compiles() {
    for text in FORMS {
        let tree = Tree::new(&[("m.cl", text)]);
        tree.write("program", tree.builder().read().unwrap().program("m.cl", None).unwrap());
        let arguments = "-x cl -cl-std=CL1.2 -target spir64 -S -emit-llvm -o - program".split(' ');
        assert!(run(tool("CLANG", "clang").current_dir(tree.root()).args(arguments)).contains("void @k(i32"), "{text}");
    }
}

#[test]
fn a_header_is_unwrapped_however_it_comes() {
    let wrapped = |name: &str| format!("R\"(\ntypedef short {name};\n)\"");
    let tree = Tree::new(&[
        ("m.cl", "R\"(\n#include \"a.h\"\n#include \"c.h\"\nkernel void k(A a, B b, C c) {}\n)\""),
        ("a.h", &wrapped("A")),
        ("b.h", &wrapped("B")),
        ("d.h", &wrapped("D")),
    ]);
    let builder =
        tree.builder().force_include(tree.path("b.h")).header_text("c.h", wrapped("C")).header(tree.path("d.h"));
    assert_eq!(column(&json(&builder)["modules"][0]["kernels"][0]["args"], "size"), json!([2, 2, 2]));
    let texts = embedded(&builder);
    assert!(texts.iter().all(|text| !text.contains("R\"(")) && texts.contains(&"\ntypedef short D;\n".into()));
}

#[test]
fn a_string_that_cuda_code_includes_stays_a_string() {
    let tree = Tree::new(&[
        ("host.cu", "const char* text =\n#include \"wrapped.cu\"\n;\n__global__ void own() {}"),
        ("wrapped.cu", "R\"(\n__global__ void inner() {}\n)\""),
    ]);
    let modules = json(&tree.builder())["modules"].take();
    assert_eq!([0, 1].map(|it| column(&modules[it]["kernels"], "name")), [json!(["own"]), json!(["inner"])]);
    let catalog = tree.builder().read().unwrap();
    assert_eq!(["host.cu", "wrapped.cu"].map(|it| catalog.program(it, None).unwrap().contains("R\"(")), [true, false]);
}

#[test]
fn a_broken_wrapper_is_an_error_at_its_place() {
    let error = |text: &str| {
        let tree = Tree::new(&[("m.cl", text)]);
        tree.error(&tree.builder())
    };
    let open = error("\nR\"x(\nkernel void k() {}\n)\"");
    assert!(open.starts_with("error: unterminated raw string\n  --> m.cl:2:1") && open.contains("`)x\"`"), "{open}");
    let early = error("R\"(\nkernel void k() { printf(\"()\"); }\n)\"");
    assert!(early.contains("outside the raw string") && early.contains("m.cl:2:30"), "{early}");
    assert!(error("// One.\nR\"(\n\n/* open\n)\"").contains("m.cl:4:1"));
}
