//! GLSL modules: their kernels, and what their code keeps and loses when it is optimised.

mod builds;
mod includes;
mod layout;

use std::process::Command;

use kernel_registry_build::{Builder, Glslc, Language, Variant, Warning};
use serde_json::{Value, json};

use crate::support::{Tree, column, json, run};

const SCALE: &str = "#version 450
layout(constant_id = 0) const uint BLOCK = 32;
layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer X { REAL x[]; };
layout(binding = 1) buffer Y { REAL y[]; };
layout(binding = 2) buffer Trace { uint trace[]; };
layout(push_constant) uniform Settings { uint depth; } settings;

// Scales by the block.
void main() {
    y[gl_GlobalInvocationID.x] = x[gl_WorkGroupSize.x] * BLOCK;
    if (false) trace[0] = settings.depth;
}
";

fn glsl(tree: &Tree) -> Builder {
    tree.builder().glsl(Glslc::new())
}

fn main_of(builder: &Builder) -> Value {
    json(builder)["modules"][0]["kernels"][0].take()
}

/// Runs glslc as a user would, and gives what it makes.
fn by_hand(tree: &Tree, arguments: &str) -> Vec<u8> {
    run(Command::new("glslc").current_dir(tree.root()).args(arguments.split(' ')).args(["-o", ".by-hand"]));
    std::fs::read(tree.path(".by-hand")).unwrap()
}

/// The code that is embedded for a tree's only module.
fn embedded(builder: &Builder) -> Vec<u8> {
    let out = Tree::new(&[]);
    builder.read().unwrap().write(out.root()).unwrap();
    out.contents().into_iter().find(|(path, _)| path.ends_with(".spv")).unwrap().1
}

#[test]
fn a_file_is_a_module_only_if_it_is_asked_for() {
    let tree = Tree::new(&[("a.comp", SCALE)]);
    assert_eq!(json(&tree.builder())["modules"], json!([]));
    assert_eq!(json(&tree.builder().glsl(Glslc::new().paths("^b")))["modules"], json!([]));
}

#[test]
#[ignore = "needs glslc"]
fn optimised_code_is_embedded_with_the_names_of_its_source() {
    let tree = Tree::new(&[("a.comp", SCALE)]);
    let builder = tree.builder().define("REAL", "float").glsl(Glslc::new().flag("-O"));
    assert_eq!(embedded(&builder), by_hand(&tree, "-O -DREAL=float a.comp"));
    let module = &json(&builder)["modules"][0];
    assert_eq!((&module["language"], &module["options"]), (&json!("glsl"), &json!(["-DREAL=float", "-O"])));
    assert_eq!(
        module["spirv"]["specialization_constants"],
        json!([{ "id": 0, "name": "BLOCK", "type": "u32", "default_bits": 32 }])
    );
    let main = &module["kernels"][0];
    assert_eq!(column(&main["args"], "name"), json!(["X", "Y", "Trace", "settings"]));
    assert_eq!(column(&main["args"], "binding"), json!([0, 1, 2, null]));
    assert_eq!((&main["line"], &main["doc"]), (&json!(10), &json!("Scales by the block.")));
}

#[test]
#[ignore = "needs glslc"]
fn bare_defines_reserved_guards_and_skipped_pragmas_mean_what_they_do_to_glslc() {
    let header = |guard| {
        format!("#ifndef {guard}\n#define {guard}\n#include \"x.h\"\n#include \"y.h\"\n#include \"z.h\"\n#endif\n")
    };
    let shader = "#version 450\n#include \"x.h\"\n#ifdef VERTEX\n#pragma shader_stage(vertex)\n#endif\n\
        layout(local_size_x = BARE + 4) in;\nvoid main() {}\n";
    let [x, y, z] = ["__X__", "__Y__", "__Z__"].map(header);
    let tree = Tree::new(&[("a.glsl", shader), ("x.h", &x), ("y.h", &y), ("z.h", &z)]);
    let builder = tree.builder().extension("glsl", Language::Glsl).glsl(Glslc::new().flag("-DBARE"));
    assert_eq!(embedded(&builder), by_hand(&tree, "-DBARE -fshader-stage=comp a.glsl"));
}

/// The operands of the entry point in the generated code, without white space.
fn entry_point(tree: &Tree, builder: &Builder) -> String {
    builder.read().unwrap().write(tree.path(".out")).unwrap();
    let code = String::from_iter(tree.read(".out/kernels.rs").split_whitespace());
    let (_, operands) = code.split_once("t::entry_point(").unwrap();
    operands[..operands.find(';').unwrap()].replace("::core::option::Option::", "").replace("t::", "")
}

#[test]
#[ignore = "needs glslc"]
fn what_the_optimiser_removes_is_listed() {
    let tree = Tree::new(&[("a.comp", SCALE)]);
    let with = |flag| entry_point(&tree, &tree.builder().define("REAL", "float").glsl(Glslc::new().flag(flag)));
    assert!(with("-O").contains(",&[Some((0,2)),None])"), "{}", with("-O"));
    assert!(with("-O0").contains(",&[])"), "{}", with("-O0"));
}

#[test]
#[ignore = "needs glslc"]
fn work_group_memory_counts_what_is_used_and_cannot_be_specialised() {
    let shader = "#version 450\nlayout(constant_id = 0) const uint N = 8; struct S { vec2 a; bool b; };\n\
        shared S s[10]; shared mat4 m; shared float open[N]; shared float unused[99];\n\
        void fill() { m[0].x = open[0]; }\nvoid main() { fill(); s[1].a.x = 1; }";
    let tree = Tree::new(&[("a.comp", shader)]);
    assert!(entry_point(&tree, &glsl(&tree)).contains("],184,&[]"), "{}", entry_point(&tree, &glsl(&tree)));
}

#[test]
#[ignore = "needs glslc"]
fn a_shared_id_has_the_default_of_the_source_in_an_optimised_binary() {
    for (environment, size) in [("1.0", ""), ("1.3", ""), ("1.2", "local_size_x = 4, "), ("1.3", "local_size_x = 64, ")]
    {
        let tree = Tree::new(&[("a.comp", &SCALE.replace("local_size_x_id", &format!("{size}local_size_x_id")))]);
        tree.write("a.spv", by_hand(&tree, &format!("-O -DREAL=float --target-env=vulkan{environment} a.comp")));
        let constants = &json(&tree.builder())["modules"][0]["spirv"]["specialization_constants"];
        assert_eq!(*constants, json!([{ "id": 0, "name": "", "type": "u32", "default_bits": 32 }]), "{environment}");
    }
}

#[test]
#[ignore = "needs glslc"]
fn a_buffer_reference_has_the_type_of_its_block() {
    let shader = "#version 450\n#extension GL_EXT_buffer_reference : require\n\
        layout(buffer_reference) buffer Node; layout(buffer_reference) buffer Floats { float at[]; };\n\
        layout(buffer_reference) buffer Edge { Node to; Floats weights; };\n\
        layout(buffer_reference) buffer Node { int value; Node next; Edge edges[2]; };\n\
        layout(push_constant) uniform Push { Node first; Edge last; };\n\
        void main() { first.edges[1].to.value = int(last.weights.at[0]); }";
    let tree = Tree::new(&[("a.comp", shader)]);
    let structs = &json(&glsl(&tree))["modules"][0]["structs"];
    let described = |it: &Value| json!([it["name"], it["size"], column(&it["fields"], "type")]);
    assert_eq!(
        json!(Vec::from_iter(structs.as_array().unwrap().iter().map(described))),
        json!([
            ["Push", 16, ["Node*", "Edge*"]],
            ["Node", 32, ["int", "Node*", "Edge*[2]"]],
            ["Edge", 16, ["Node*", "float*"]]
        ])
    );
    glsl(&tree).types().read().unwrap().write(tree.path(".out")).unwrap();
    let code = String::from_iter(tree.read(".out/kernels.rs").split_whitespace());
    assert_eq!(code.matches("pubstructNode").count() + code.matches("pubstructEdge").count(), 2);
    assert!(code.contains("pubfirst:u64"));
}

#[test]
#[ignore = "needs glslc"]
fn a_variant_overrides_the_flags_which_override_the_builder() {
    let tree = Tree::new(&[("a.comp", SCALE), ("b.comp", SCALE), ("c.comp", SCALE)]);
    let builder = tree.builder().define("REAL", "uint").assume_defined("UNTOLD", 1);
    let builder = builder
        .glsl(Glslc::new().paths("^[ab]").flag("-DREAL=vec2").file_flag("^b", "-Os"))
        .glsl(Glslc::new())
        .variant("a.comp", Variant::new("wide").define("REAL", "dvec4").option("-O -fubo-binding-base compute 2"))
        .variant("a.comp", Variant::new("plain"));
    let modules = &json(&builder)["modules"];
    let wide = json!(["-DREAL=dvec4", "-O", "-fubo-binding-base", "compute", "2"]);
    assert_eq!(column(modules, "options"), json!([wide, ["-DREAL=vec2"], ["-DREAL=vec2", "-Os"], ["-DREAL=uint"]]));
    let size = |module: &Value| module["kernels"][0]["args"][0]["element_size"].clone();
    assert_eq!(Vec::from_iter(modules.as_array().unwrap().iter().map(size)), [32, 8, 8, 4]);
    assert_eq!(tree.warnings(&builder), [""; 0]);
    assert_eq!(json(&builder.exclude_kernels("main"))["modules"][0]["kernels"], json!([]));
}

#[test]
#[ignore = "needs glslc"]
fn the_stage_is_that_of_the_extension_or_of_the_pragma() {
    let (plain, vertex) =
        ("#version 450\nvoid main() {}", "#version 450\n#pragma shader_stage(vertex)\nvoid main() {}");
    let tree = Tree::new(&[("a.frag", plain), ("b.glsl", plain), ("c.glsl", vertex)]);
    let modules = &json(&glsl(&tree).extension("frag", Language::Glsl).extension("glsl", Language::Glsl))["modules"];
    let stages = modules.as_array().unwrap().iter().map(|module| &module["kernels"][0]["execution_model"]);
    assert_eq!(Vec::from_iter(stages), ["Fragment", "GLCompute", "Vertex"]);
}

#[test]
#[ignore = "needs glslc"]
fn the_doc_is_above_the_main_that_is_compiled_or_else_at_the_top() {
    let shader = "#version 450\n// Of the\n// file.\n\n// Not this.\nvoid main();\n\
        #if N == 1\n/* One. */\nvoid\nmain(void) {}\n#elif N == 2\n#include \"main.glsl\"\n#else\nvoid main() {}\n#endif";
    let tree = Tree::new(&[("a.comp", shader), ("main.glsl", "void domain() {}\n/// Two.\nvoid main() {}")]);
    let place = |n| {
        let main = main_of(&glsl(&tree).define("N", n));
        json!([main["file"], main["line"], main["doc"]])
    };
    assert_eq!(
        json!([place(1), place(2), place(3)]),
        json!([["a.comp", 10, "One."], ["main.glsl", 3, "Two."], ["a.comp", 14, "Of the\nfile."]])
    );
}

#[test]
#[ignore = "needs glslc"]
fn warnings_come_through_and_from_the_cache_too() {
    let tree = Tree::new(&[("k/a.comp", "#version 450\n#extension GL_none : warn\nvoid main() {}")]);
    let builder = glsl(&tree).out_dir(tree.path(".out")).deny(Warning::All);
    for _ in 0..2 {
        let expected = "warning[glslc]: k/a.comp:2: warning: '#extension' : extension not supported: GL_none";
        assert_eq!(tree.warnings(&builder), [expected]);
    }
    assert!(tree.error(&builder.deny(Warning::Glslc)).starts_with("error[glslc]"));
}

#[test]
fn a_flag_that_changes_the_output_and_a_define_of_two_lines_are_refused() {
    let tree = Tree::new(&[("a.comp", SCALE)]);
    let with = |flag| tree.error(&tree.builder().glsl(Glslc::new().flag(flag)));
    assert_eq!(with("-S"), "error: the flag `-S` for a.comp would keep glslc from giving SPIR-V");
    assert_eq!(with("-I"), "error: the flag `-I` for a.comp lacks its folder");
    assert!(with("-DA=1\n#error").starts_with("error: cannot define \"A\""));
}

#[test]
#[ignore = "needs glslc"]
fn a_missing_or_old_version_is_a_short_error() {
    for version in ["", "#version 140\n"] {
        let tree = Tree::new(&[("a.comp", &format!("{version}void main() {{}}"))]);
        let error = tree.error(&glsl(&tree));
        assert!(error.len() < 1000, "{} bytes", error.len());
        assert!(error.starts_with("error: glslc cannot compile a.comp\na.comp: error: #version: "), "{error}");
    }
}

#[test]
#[ignore = "needs glslc"]
fn a_pragma_that_is_reached_overrides_the_extension_and_a_flag_overrides_both() {
    let shader = "#version 450\n#if N > 1\n#include \"stage.h\"\n#endif\nvoid main() {}";
    for (name, flags, stage) in [
        ("a.comp", "-DN=2", "Vertex"),
        ("a.comp", "-DN=1", "GLCompute"),
        ("a.frag", "-DN=2", "Vertex"),
        ("a.frag", "-DN=1", "Fragment"),
        ("a.comp", "-DN=2 -fshader-stage=frag", "Fragment"),
    ] {
        let tree = Tree::new(&[(name, shader), ("stage.h", "# pragma shader_stage ( vertex )\n")]);
        let builder = tree.builder().extension("frag", Language::Glsl);
        let builder = builder.glsl(flags.split(' ').fold(Glslc::new(), Glslc::flag));
        assert_eq!(main_of(&builder)["execution_model"], stage, "{name} {flags}");
        assert_eq!(embedded(&builder), by_hand(&tree, &format!("{flags} {name}")));
    }
    let tree = Tree::new(&[("a.glsl", shader), ("stage.h", "#pragma shader_stage(vertex)\n")]);
    assert_eq!(main_of(&glsl(&tree).extension("glsl", Language::Glsl))["execution_model"], "GLCompute");
}

#[test]
#[ignore = "needs glslc"]
fn the_extension_that_names_files_is_in_no_message() {
    for name in ["all", "GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive"] {
        for behaviour in ["warn", "disable"] {
            let shader = format!(
                "#version 450\n#extension {name} : {behaviour}\n#extension GL_none : warn\n\
                #if N > 1\n#include \"h\"\n#endif\nvoid main() {{}}"
            );
            let tree = Tree::new(&[("a.comp", &shader), ("h", "")]);
            let expected = "warning[glslc]: a.comp:3: warning: '#extension' : extension not supported: GL_none";
            assert_eq!(tree.warnings(&glsl(&tree)), [expected], "{shader}");
        }
    }
}
