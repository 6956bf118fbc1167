//! Which files become modules and headers, and under which paths.

use kernel_registry_build::{Builder, Language};
use serde_json::json;

use crate::support::{Tree, column, json};

const KERNEL: &str = "kernel void k(global int* a) {}\n";

fn paths(builder: &Builder) -> serde_json::Value {
    column(&json(builder)["modules"], "path")
}

#[test]
fn modules_are_the_cl_and_cu_files_in_sorted_order() {
    let files =
        ["z.cl", "a/y.cu", "a/b/x.CL", "a.cl", "notes.txt", "host.cpp", ".hidden/h.cl", "._z.cl", "target/t.cl"];
    let tree = Tree::new(&files.map(|path| (path, "")));
    tree.write("target/CACHEDIR.TAG", "");
    assert_eq!(paths(&tree.builder()), json!(["a.cl", "a/b/x.CL", "a/y.cu", "z.cl"]));
}

#[test]
fn folders_and_single_files_mix_and_may_overlap() {
    let tree = Tree::new(&[("one/a.cl", ""), ("one/sub/b.cl", ""), ("two/c.cu", ""), ("two/d.cu", "")]);
    let builder = Builder::new().file(tree.path("two/c.cu")).dir(tree.path("one")).dir(tree.path("one/sub"));
    assert_eq!(paths(&builder), json!(["a.cl", "c.cu", "sub/b.cl"]));
}

#[test]
fn equal_names_in_different_folders_get_those_folders_in_front() {
    let include = "#include \"common.h\"\n";
    let tree = Tree::new(&[
        ("cpu/src/blur.cl", include),
        ("cpu/src/common.h", "// cpu"),
        ("gpu/src/blur.cl", include),
        ("gpu/src/common.h", "// gpu"),
        ("gpu/src/only.cl", ""),
    ]);
    let found = json(&Builder::new().dir(tree.path("cpu/src")).dir(tree.path("gpu/src")));
    assert_eq!(column(&found["modules"], "path"), json!(["cpu/src/blur.cl", "gpu/src/blur.cl", "only.cl"]));
    assert_eq!(found["headers"], json!(["cpu/src/common.h", "gpu/src/common.h"]));
}

#[test]
fn a_header_is_embedded_if_any_branch_includes_it_or_it_is_listed() {
    let module = "#include \"used.h\"\n#if 0\n#include \"dead.h\"\n#endif\n#define NAME \"computed.h\"\n\
        void f() {\n#ifdef LATER\n#include NAME\n#endif\n}\n#include \"../outside.h\"\n#include <lib/api.h>\n";
    let headers = ["k/used.h", "k/deep.h", "k/computed.h", "k/host.h", "k/listed.h", "outside.h", "include/lib/api.h"];
    let tree = Tree::new(&headers.map(|path| (path, "")));
    tree.write("k/m.cl", module);
    tree.write("k/dead.h", "#include \"deep.h\"");
    let builder = Builder::new().dir(tree.path("k")).include_dir(tree.path("include")).header(tree.path("k/listed.h"));
    assert_eq!(
        json(&builder)["headers"],
        json!(["../outside.h", "computed.h", "dead.h", "deep.h", "lib/api.h", "listed.h", "used.h"])
    );
}

#[test]
fn a_header_is_also_known_by_its_path_below_an_include_folder() {
    let tree = Tree::new(&[("src/gpu/m.cl", "#include \"gpu/types.h\""), ("src/gpu/types.h", "")]);
    let builder = Builder::new().dir(tree.path("src/gpu")).include_dir(tree.path("src"));
    assert_eq!(json(&builder)["headers"], json!(["gpu/types.h", "types.h"]));
}

#[test]
fn filters_pick_paths_and_kernel_names() {
    let kernels = "kernel void add_1() {} kernel void add_x() {} kernel void ADD_2() {} kernel void mul_3() {}";
    let tree = Tree::new(&[("blas/a.cl", kernels), ("blas/a_test.cl", ""), ("image/b.cl", "")]);
    let builder = tree
        .builder()
        .include_paths("^blas/")
        .exclude_paths(r"_test\.cl$")
        .include_kernels(r"(?i)^add_\w")
        .exclude_kernels("x$");
    assert_eq!(paths(&builder), json!(["blas/a.cl"]));
    assert_eq!(column(&json(&builder)["modules"][0]["kernels"], "name"), json!(["add_1", "ADD_2"]));
    assert!(tree.error(&tree.builder().include_paths("(")).starts_with("error: the pattern `(` is not valid"));
}

#[test]
fn other_extensions_can_be_mapped_to_a_language() {
    let tree = Tree::new(&[("a.ocl", KERNEL), ("b.cuh", "__global__ void g() {}")]);
    let found = json(&tree.builder().extension(".ocl", Language::OpenCl).extension("cuh", Language::Cuda));
    assert_eq!(column(&found["modules"], "language"), json!(["opencl", "cuda"]));
    assert!(tree.error(&Builder::new().file(tree.path("a.ocl"))).contains("`a.ocl` belongs to no kernel language"));
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_a_loop_is_reported() {
    use std::os::unix::fs::symlink;
    let tree = Tree::new(&[("k/own.cl", ""), ("elsewhere/linked.cl", KERNEL)]);
    symlink(tree.path("elsewhere"), tree.path("k/folder")).unwrap();
    symlink(tree.path("elsewhere/linked.cl"), tree.path("k/file.cl")).unwrap();
    symlink(tree.path("k"), tree.path("k/again")).unwrap();
    let builder = Builder::new().dir(tree.path("k"));
    assert_eq!(paths(&builder), json!(["file.cl", "folder/linked.cl", "own.cl"]));
    assert_eq!(
        tree.warnings(&builder),
        ["warning[bad-link]: the link `k/again` makes a loop: it leads to a folder above it"]
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "// Größe\n#define ARGS global int* a, \\\n    int n\nkernel void k(ARGS) {}\n";
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect::<Vec<_>>();
    let tree = Tree::new(&[("m.cl", clean)]);
    let expected = tree.builder().read().unwrap().to_json();
    let line_ends = ["\r\n", "\r"].map(|end| clean.replace('\n', end).into_bytes());
    for bytes in [format!("\u{feff}{clean}").into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        .into_iter()
        .chain(line_ends)
    {
        tree.write("m.cl", bytes);
        assert_eq!(tree.builder().read().unwrap().to_json(), expected);
        assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
    }
    tree.write("m.cl", clean.trim_end());
    assert_eq!(
        json(&tree.builder())["modules"][0]["kernels"],
        serde_json::from_str::<serde_json::Value>(&expected).unwrap()["modules"][0]["kernels"]
    );
}

#[test]
fn bytes_that_are_not_utf8_are_replaced_with_a_warning() {
    let tree = Tree::new(&[]);
    tree.write("m.cl", b"kernel void k(int n) {}\n// Gr\xf6\xdfe\n");
    assert_eq!(json(&tree.builder())["modules"][0]["kernels"][0]["name"], "k");
    let warning = &tree.warnings(&tree.builder())[0];
    assert!(
        warning.starts_with("warning[encoding]: bytes that are not UTF-8") && warning.contains("m.cl:2:6"),
        "{warning}"
    );
}

#[test]
fn the_content_hash_covers_includes_and_defines_and_nothing_else() {
    let tree = Tree::new(&[("m.cl", "#ifdef X\n#include \"h.h\"\n#endif"), ("h.h", "// 1"), ("other.cl", "")]);
    let hash = |builder: &Builder| json(builder)["modules"][0]["hash"].clone();
    let first = hash(&tree.builder());
    tree.write("other.cl", "// edited");
    assert_eq!(hash(&tree.builder()), first);
    assert_ne!(hash(&tree.builder().define("Y", 1)), first);
    tree.write("h.h", "// 2");
    assert_ne!(hash(&tree.builder()), first);
}
