//! The generated files as text.

use std::collections::BTreeMap;
use std::fs;

use kernel_registry_build::{Builder, Variant};

use crate::support::Tree;

const FILES: &[(&str, &str)] = &[
    (
        "k/blas/scale.cl",
        "#include \"../../common/pair.h\"\n/// Scales *pairs*.\nkernel void scale(REAL by, global Pair* pairs) {}\n",
    ),
    ("common/pair.h", "#pragma once\n#define K_TILE 16\ntypedef struct { char tag; REAL value; } Pair;\n"),
    ("k/open.cl", "kernel void open_ended(int n MORE_ARGS) {}\n"),
];

fn builder(tree: &Tree) -> Builder {
    Builder::new().dir(tree.path("k")).variant("blas/scale.cl", Variant::new("f32").define("REAL", "float"))
}

fn written(tree: &Tree, builder: &Builder) -> BTreeMap<String, String> {
    builder.read().unwrap().write(tree.path("out")).unwrap();
    let sources = fs::read_dir(tree.path("out/kernels.sources")).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| {
        (tree.relative(path.to_str().unwrap()), String::from_utf8_lossy(&fs::read(path).unwrap()).into())
    };
    sources.chain([tree.path("out/kernels.rs")]).map(read).collect()
}

#[test]
fn registry_with_launchers() {
    let tree = Tree::new(FILES);
    insta::assert_snapshot!(written(&tree, &builder(&tree).opencl_launchers().constants("^K_"))["out/kernels.rs"]);
}

#[test]
fn the_bytes_are_the_same_from_any_checkout() {
    let [first, second] = [Tree::new(FILES), Tree::new(FILES)];
    let all = |tree: &Tree| {
        written(tree, &builder(tree).include_dir(tree.path("common")).force_include(tree.path("common/pair.h")))
    };
    assert_eq!(all(&first), all(&second));
}

#[test]
fn unchanged_files_are_not_rewritten_and_stale_ones_go() {
    let tree = Tree::new(FILES);
    let before = written(&tree, &builder(&tree));
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1000);
    before.keys().for_each(|path| fs::File::open(tree.path(path)).unwrap().set_modified(long_ago).unwrap());
    let touched = |files: &BTreeMap<String, String>| {
        files.keys().filter(|path| tree.path(path).metadata().unwrap().modified().unwrap() != long_ago).count()
    };
    assert_eq!(touched(&written(&tree, &builder(&tree))), 0);

    tree.write("k/open.cl", "kernel void closed() {}\n");
    let after = written(&tree, &builder(&tree));
    // The Rust, the source, and the numbers with its hash.
    assert_eq!((after.len(), touched(&after)), (before.len(), 3));
}

#[test]
fn an_edit_of_a_body_changes_only_the_names_of_included_files() {
    let source = |body: &str| {
        format!("kernel void first(int n) {{{body}}}\n#include \"../common/pair.h\"\nkernel void next(Pair p) {{}}")
    };
    let tree = Tree::new(FILES);
    let [before, after] = ["", "\n    n += 1;\n"].map(|body| {
        tree.write("k/edited.cl", source(body));
        written(&tree, &builder(&tree).opencl_launchers()).remove("out/kernels.rs").unwrap()
    });
    let changed = Vec::from_iter(before.lines().zip(after.lines()).filter(|(old, new)| old != new).map(|(_, new)| new));
    assert_eq!((before.lines().count(), changed.len()), (after.lines().count(), 2), "{changed:#?}");
    assert!(changed.iter().all(|line| line.contains("include_str")), "{changed:#?}");
}

#[test]
fn a_mapping_must_be_of_a_type_in_use_and_to_a_type() {
    let tree = Tree::new(FILES);
    let mapped = |c_type, rust| tree.error(&builder(&tree).types().map_type(c_type, rust));
    assert!(mapped("Piar", "crate::Pair").contains("no kernel takes a type of that name"));
    assert!(mapped("Pair", "u8; fn injected() {}").contains("not the path of a Rust type"));
    assert!(tree.error(&builder(&tree).name("../escape")).contains("cannot be the name of a registry"));
}

#[test]
fn a_large_float_keeps_its_exponent() {
    let tree = Tree::new(&[("a.cl", "#define K_BIG 1e300\n#define K_TINY (-1e-45f)\nkernel void k() {}")]);
    let code = &written(&tree, &tree.builder().constants("^K_"))["out/kernels.rs"];
    assert!(code.contains("K_BIG: f64 = 1e300;") && code.contains("K_TINY: f32 = -1e-45;"), "{code}");
}
