//! When glslc runs in a Cargo build, and what is left without it.

use std::fs;

use kernel_registry_build::{Glslc, Variant};

use crate::consumer::{Consumer, INCLUDE};
use crate::support::{Tree, json, run};

const SHADER: &str = "#version 450\n#include \"all.glsl\"\n#if N == 1\n#include <one.glsl>\n#endif\n\
    layout(binding = 0) buffer B { Item items[]; };\n// Clears.\nvoid main() { items[0].a = N; }";
const FILES: [(&str, &str); 4] = [
    ("k/a.comp", SHADER),
    ("k/b.comp", "#version 450\nvoid main() {}"),
    ("k/all.glsl", "struct Item { int a; };"),
    ("far/one.glsl", ""),
];

fn consumer(name: &str, options: &str, main: &str) -> Consumer {
    let variant = |n| format!(".variant(\"a.comp\", kernel_registry_build::Variant::new(\"n{n}\").define(\"N\", {n}))");
    let calls = format!(
        ".dir(\"k\").include_dir(\"near\").include_dir(\"far\").types().deny(kernel_registry_build::Warning::All)\
         .glsl(kernel_registry_build::Glslc::new(){options}){}{}",
        variant(1),
        variant(2)
    );
    let consumer = Consumer::new(name, 2024, "", &calls, &FILES);
    consumer.tree.write("src/main.rs", format!("{INCLUDE}fn main() {{ {main} }}"));
    consumer
}

#[test]
#[cfg(unix)]
#[ignore = "needs glslc"]
fn an_edit_of_a_header_compiles_only_the_variants_that_include_it() {
    use std::os::unix::fs::PermissionsExt;

    let (consumer, tools) = (consumer("glsl_cache", "", ""), Tree::new(&[]));
    let script = "#!/bin/sh\ncase \"$*\" in --version) cat \"$0.version\" ;; *-E*) ;; *) echo >> \"$0.log\" ;; esac\n\
        exec glslc \"$@\"\n";
    tools.write("spy", script);
    // The cache of the last run of this test is still there.
    tools.write("spy.version", tools.root().to_str().unwrap());
    fs::set_permissions(tools.path("spy"), fs::Permissions::from_mode(0o755)).unwrap();
    let compiled_after = |path: &str, text: &str| {
        consumer.tree.write(path, text);
        tools.write("spy.log", "");
        run(consumer.command(&["check"]).env("GLSLC", tools.path("spy")));
        tools.read("spy.log").len()
    };
    assert_eq!(compiled_after("k/unused.glsl", ""), 3);
    assert_eq!(compiled_after("k/all.glsl", FILES[2].1), 0);
    assert_eq!(compiled_after("far/one.glsl", "#define ONE\n\n"), 1);
    assert_eq!(compiled_after("near/one.glsl", "#define NEAR\n"), 1);
    assert_eq!(compiled_after("k/all.glsl", "struct Item { float a; };"), 2);
    tools.write("spy.version", "2");
    assert_eq!(compiled_after("k/unused.glsl", ""), 3);
}

#[test]
#[ignore = "needs glslc"]
fn kept_code_gives_the_whole_api_without_glslc_until_its_source_changes() {
    let main = "let main = &kernels::a::n1::MAIN; let _ = kernels::a::n1::types::Item::new(1);\n\
        let words = main.spirv().unwrap().words();\n\
        print!(\"{:x} {} {} {}\", words[0], main.args().len(), main.doc(), main.source().len());";
    let first = consumer("glsl_kept", ".flag(\"-O\").keep_in(\"k/compiled\")", main);
    let expected = format!("7230203 1 Clears. {}", SHADER.len());
    assert_eq!(run(&mut first.command(&["run"])), expected);
    first.succeed(&["check"]);
    assert!(!first.succeed(&["check", "-v"]).contains("Running"));

    let copy = Consumer { tree: Tree::new(&[]) };
    first.tree.contents().iter().for_each(|(path, content)| copy.tree.write(path, content));
    let without = |verb| {
        let mut command = copy.command(&[verb]);
        command.env("GLSLC", copy.tree.path("none"));
        command
    };
    assert_eq!(run(&mut without("run")), expected);
    assert_eq!(run(without("run").env("DOCS_RS", "1")), expected);
    copy.tree.write("k/all.glsl", "struct Item { uint a; };");
    let error = String::from_utf8(without("check").output().unwrap().stderr).unwrap();
    assert!(error.contains("error: GLSL needs glslc, but `") && error.contains("set GLSLC or VULKAN_SDK"), "{error}");
}

#[test]
fn without_glslc_or_kept_code_docs_have_the_programs_and_say_what_is_missing() {
    let main = "let main = &kernels::a::n1::MAIN; assert!(main.spirv().is_none() && !main.has_complete_args());\n\
        let (module, builder) = (&kernels::a::n2::MODULE, kernel_registry_build::Builder::new().dir(\"k\"));\n\
        assert!(module.program().contains(\"#define N 2\") && module.program().contains(\"struct Item\"));\n\
        assert_eq!(builder.include_dir(\"far\").reload(module).unwrap(), module.program());";
    let consumer = consumer("glsl_docs", "", main);
    let dependency = format!("[dependencies.kernel-registry-build]\npath = {:?}\n", env!("CARGO_MANIFEST_DIR"));
    consumer.tree.write("Cargo.toml", consumer.tree.read("Cargo.toml") + &dependency);
    let output = consumer.command(&["run"]).env("DOCS_RS", "1").env("GLSLC", "./none").output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && messages.contains("[glslc] there is no glslc"), "{messages}");
    assert!(messages.contains("Glslc::keep_in"), "{messages}");
}

#[test]
#[ignore = "needs glslc"]
fn the_cache_survives_damage_and_keeps_only_what_is_current_or_not_ours() {
    let (tree, out) = (Tree::new(&FILES), Tree::new(&[("kernels.glslc/0123456789abcdef.glslc", "Mine.")]));
    let builder = tree.builder().glsl(Glslc::new()).out_dir(out.root());
    let with = |n| builder.clone().variant("k/a.comp", Variant::new("v").define("N", n));
    let (expected, before) = (json(&with(2)), out.contents());
    for (path, content) in before.iter().filter(|(_, content)| content.len() > 100) {
        out.write(path, [&content[..content.len() - 8], &[0xff; 8]].concat());
    }
    assert_eq!((json(&with(2)), out.contents()), (expected, before.clone()));
    assert_ne!(json(&with(3))["modules"][0]["hash"], json(&with(4))["modules"][0]["hash"]);
    assert_eq!((before.len(), out.contents().len()), (3, 3));
    assert_eq!(out.read("kernels.glslc/0123456789abcdef.glslc"), "Mine.");
}
