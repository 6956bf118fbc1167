//! Filled templates and the C table, compiled and run.

use std::fs;
use std::process::Command;

use kernel_registry_build::Builder;

use crate::support::{Tree, run, tool};

const TEMPLATE: &str = r#"#include <cstdio>
#include <map>
#include <string>
// Write to someone@example.org or @ someone else. ${KEPT}
namespace @SPACE@ {
@KER_LIST_EXTERN@
@KER_HEADERS_EXTERN@
const std::map<std::string, const char *> all = { @KER_LIST_ENTRIES@ @KER_HEADER_LIST_ENTRIES@ };
}
int main() { for (auto &entry : lists::all) std::printf("%s=%s|", entry.first.c_str(), entry.second); }
"#;

/// Everything that a C string could get wrong, after a kernel of this name.
fn awkward(name: &str, length: usize) -> String {
    let head = format!("kernel void {name}() {{}}\n// ??/ ???= \"\\\" )==\" \t\u{1}7 é1 @SPACE@ %s ");
    head.clone() + &"x".repeat(length - head.len())
}

fn tree() -> Tree {
    Tree::new(&[
        (
            "k/a.cl",
            "#include <lib/h.h>\n#include \"own.h\"\nkernel void twin() {}\n#if X\nkernel void camelCase() {}\n#endif",
        ),
        ("k/sub/a.cl", "kernel void twin() {}"),
        ("k/fits.cl", &awkward("fits", 65_534)),
        ("k/long.cl", &awkward("large", 70_000)),
        ("k/own.h", ""),
        ("src/include/lib/h.h", "\u{feff}// h\r\n"),
        ("list.cpp.in", TEMPLATE),
    ])
}

fn builder(tree: &Tree) -> Builder {
    Builder::new().dir(tree.path("k")).include_dir(tree.path("src/include"))
}

fn compile_and_run(tree: &Tree, mut compiler: Command, arguments: &str) -> String {
    run(compiler
        .current_dir(tree.path("out"))
        .args("-Wall -Wextra -pedantic -Werror -o app".split(' '))
        .args(arguments.split(' ')));
    run(&mut Command::new(tree.path("out/app")))
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_filled_template_gives_every_file_byte_for_byte() {
    let tree = tree();
    let builder = builder(&tree).template(tree.path("list.cpp.in")).template_value("SPACE", "lists");
    let (a, fits, large) =
        (fs::read_to_string(tree.path("k/a.cl")).unwrap(), awkward("fits", 65_534), awkward("large", 70_000));
    for (builder, headers) in [
        (builder.clone(), format!("large={large}|lib/h.h=// h\n|")),
        (builder.header_root(tree.path("src")), format!("include/lib/h.h=// h\n|large={large}|")),
    ] {
        builder.read().unwrap().write(tree.path("out")).unwrap();
        let printed = compile_and_run(&tree, tool("CXX", "c++"), "-std=c++11 list.cpp");
        assert!(printed == format!("camelCase={a}|fits={fits}|{headers}own.h=|twin={a}|"));
    }
    let filled = fs::read_to_string(tree.path("out/list.cpp")).unwrap();
    assert!(filled.contains("someone@example.org or @ someone else. ${KEPT}") && filled.is_ascii());
    // MSVC's limits: a piece of a string is short, and the longer file is no string.
    assert!(
        filled.lines().all(|line| line.len() < 16_380)
            && filled.contains("void fits")
            && !filled.contains("void large")
    );
}

#[test]
#[ignore = "needs a C++ compiler"]
fn definitions_may_stand_twice_or_unused() {
    let tree = Tree::new(&[("m.cl", "#include \"h.h\"\nkernel void k() {}"), ("h.h", "")]);
    let list = "@KER_LIST_EXTERN@ @KER_HEADERS_EXTERN@ entry @NAME@[] = { @KER_LIST_ENTRIES@ };\n";
    let lists = list.replace("@NAME@", "a") + &list.replace("@NAME@", "b");
    let main = "int main() { std::printf(\"%s %s\", a[0].name, b[0].name); }";
    tree.write(
        "list.cpp.in",
        format!("#include <cstdio>\nstruct entry {{ const char *name, *text; }};\n{lists}{main}"),
    );
    tree.builder().template(tree.path("list.cpp.in")).read().unwrap().write(tree.path("out")).unwrap();
    assert_eq!(compile_and_run(&tree, tool("CXX", "c++"), "-Wunused-const-variable list.cpp"), "k k");
}

/// Each path in the entries of a filled template, with the first line of its text.
fn entries(tree: &Tree, builder: Builder, template: &str) -> Vec<String> {
    tree.write("list.in", template);
    builder.template(tree.path("list.in")).read().unwrap().write(tree.path("out")).unwrap();
    let filled = fs::read_to_string(tree.path("out/list")).unwrap();
    let entry = |line: &str| {
        let (key, name) = line.strip_prefix("    { \"")?.strip_suffix(" },")?.split_once("\", ")?;
        let text = filled.split_once(&format!("{name}[] =\n"))?.1.split(['"', '\\']).nth(1)?;
        Some(format!("{key}: {text}"))
    };
    filled.lines().filter_map(entry).collect()
}

#[test]
fn each_header_is_listed_once_whatever_paths_and_texts_meet() {
    let source = "#include \"h.h\"\n#include \"lib/h.h\"\n#include \"lib/lib/h.h\"\n#include \"copy.h\"";
    let files = [("h.h", "int a;"), ("lib/h.h", "int b;"), ("lib/lib/h.h", "int c;"), ("copy.h", "int a;")];
    let tree = Tree::new(&files);
    tree.write("m.cl", source);
    let builder = tree.builder().header_root(tree.path("lib"));
    for builder in [builder.clone(), builder.minify()] {
        let listed = entries(&tree, builder, "@KER_HEADERS_EXTERN@ @KER_HEADER_LIST_ENTRIES@\n");
        assert_eq!(listed, ["copy.h: int a;", "h.h: int a;", "lib/h.h: int b;", "lib/lib/h.h: int c;"]);
    }
}

#[test]
fn a_kernel_comes_from_the_module_that_it_is_written_in() {
    let tree = Tree::new(&[("a.cl", "#include \"b.cl\"\n"), ("b.cl", "kernel void k() {}")]);
    assert_eq!(entries(&tree, tree.builder(), "@KER_LIST_EXTERN@ @KER_LIST_ENTRIES@\n"), ["k: kernel void k() {}"]);
}

#[test]
fn the_c_table_answers_lookups() {
    let tree = tree();
    builder(&tree).c_table().read().unwrap().write(tree.path("out")).unwrap();
    let empty = Builder::new().dir(tree.path("src")).name("empty").c_prefix("no_");
    empty.read().unwrap().write(tree.path("out")).unwrap();
    let main = r#"#include <stdio.h>
        #include "kernels.h"
        #include "empty.h"
        int main(void) {
            printf("%s|%s|%.11s|", get_kernel_source("large"), get_kernel_header("lib/h.h"), get_kernel_source("camelCase"));
            return get_kernel_source("twi") || get_kernel_source(NULL) || get_kernel_header("a.cl") || no_get_kernel_source("twin")
                || no_get_kernel_header("") || get_kernel_source("twin") != get_kernel_source("camelCase");
        }
    "#;
    tree.write("out/main.c", main);
    let printed = compile_and_run(&tree, tool("CC", "cc"), "-std=c99 main.c kernels.c empty.c");
    assert!(printed == awkward("large", 70_000) + "|// h\n|#include <l|");
}

#[test]
fn a_bad_template_is_an_error() {
    let tree =
        Tree::new(&[("m.cl", ""), ("a.c.in", "\n@KER_LIST_ENTRIES@\n@OTHER@"), ("kernels.c.in", ""), ("plain.c", "")]);
    let error = |name| tree.error(&tree.builder().c_table().template(tree.path(name)));
    insta::assert_snapshot!(error("a.c.in"));
    assert!(error("kernels.c.in").contains("two of the files to write are called `kernels.c`"));
    assert!(
        error("plain.c").contains("does not end in `.in`") && error("absent.in").contains("cannot read `absent.in`")
    );
    assert!(tree.error(&tree.builder().c_prefix("a(); ")).contains("cannot begin the name of a C function"));
}

#[test]
#[cfg(feature = "cc")]
fn the_builder_links_the_table() {
    use crate::consumer::{Consumer, INCLUDE};
    let main = r#"
        unsafe extern "C" { fn get_kernel_source(name: *const std::ffi::c_char) -> *const std::ffi::c_char; }
        fn main() {
            let from_c = unsafe { std::ffi::CStr::from_ptr(get_kernel_source(c"k".as_ptr())) };
            assert_eq!(from_c.to_str().unwrap(), kernels::m::K.source());
            let block = &kernels::m::MODULE.gcn_blocks()[0];
            assert_eq!((&kernels::m::K.source()[block.range()], block.code()), ("__asm4GCN b(int) { x/**/y }", " x y "));
            assert_eq!((block.name(), block.line(), block.params()[0].gcn_type()), ("b", 2, "s4i"));
        }"#;
    let files =
        [("k/m.cl", "kernel void k() {}\n__asm4GCN b(int) { x/**/y }\n"), ("src/main.rs", &format!("{INCLUDE}{main}"))];
    let consumer = Consumer::new("c_table", 2024, "", ".dir(\"k\").link_c_table()", &files);
    consumer.add_build_features("\"cc\"");
    consumer.succeed(&["run"]);
}
