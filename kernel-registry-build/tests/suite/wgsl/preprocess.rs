//! The preprocessor on WGSL.

use kernel_registry_build::Variant;
use serde_json::json;

use super::{MAIN, head};
use crate::support::{Tree, column, json, sizes};

fn program(text: &str) -> String {
    let tree = Tree::new(&[("m.wgsl", text)]);
    tree.builder().preprocess_wgsl().read().unwrap().program("m.wgsl", None).unwrap()
}

#[test]
fn what_has_no_macros_stays_as_it_is() {
    let text = "/* a /* nested\n#error no\n*/ isn't \"closed */\n// goes no further \\\n\
        const größe = 0x1p4f + 1e-3 + .5; // here\u{2028}const CHAR_BIT = 0xfe+1u;\n\
        @must_use fn f(a: array<vec2<u32>,2>)->u32 { var b = a[0].x>>1u; b >>= 2u; b--; return b%2u; }";
    assert_eq!(program(text), text);
}

#[test]
fn macros_are_replaced_and_tokens_stay_apart() {
    let definitions = "#define T vec2<f32> // note\n#define N 3\n#define LESS -1\n#define OP <\n#define NONE\n\
        #define ID(x) x\n#define SWAP(a, b) (b - a)\n#define CAT(a, b) a##b\n#define MASK 0xfe-N\n#define größe 2\n\
        #define LONG 1 + \\\n 2 /* a /* b */\n c */ + 3\n";
    for (written, expected) in [
        ("alias A = array<T, N>;", "alias A = array<vec2<f32>, 3>;"),
        ("alias A = array<T>;", "alias A = array<vec2<f32>>;"),
        ("const a = 1-LESS;", "const a = 1- -1;"),
        ("const a = 1 OP N; // N", "const a = 1 < 3; // N"),
        ("const a = 0xfe+N + MASK;", "const a = 0xfe+3 + 0xfe -3;"),
        ("ID(const)ID(a)NONE=SWAP(N,\n größe);", "const a=( 2 - 3);"),
        ("const CAT(a, N) = CAT(1, u) >> 1u;", "const aN = 1u >> 1u;"),
        ("const a = LONG;", "const a = 1 + 2 + 3;"),
        ("const a =\n#if N > 2 /* yes */\n1\n#else\n2\n#endif\n;", "const a = /* yes */ 1 ;"),
        ("enable subgroups;\nconst subgroups = 1;", "const subgroups = 1;"),
        ("enable subgroups, f16;", "enable f16;"),
        ("enable f16, subgroups;", "enable f16, ;"),
    ] {
        let program = program(&format!("{definitions}{written}"));
        let tail = program.rsplit_once("// note").map_or(&*program, |(_, tail)| tail);
        assert_eq!(Vec::from_iter(tail.split_whitespace()).join(" "), expected, "{written}");
    }
}

#[test]
fn headers_and_variants_make_the_program() {
    let main =
        "#include \"types.tmpl\"\n#include <kernel.tmpl>\n#undef NAME\n#define NAME second\n#include <kernel.tmpl>";
    let types = "#pragma once\n#define REAL f32\n#define WIDTH \\\n 32\n#ifdef HALF\nenable f16;\n#endif\n\
        /* a /* b */ c */ @group(0) @binding(0) var<storage, read_write> x: array<REAL>;\n#define NAME first // last";
    let kernel =
        "#include \"../k/types.tmpl\"\n// Clears.\n@compute @workgroup_size(WIDTH, ROWS)\nfn NAME() { x[0] = 0; }";
    let tree = Tree::new(&[("k/m.wgsl", main), ("k/types.tmpl", types), ("include/kernel.tmpl", kernel)]);
    let half = Variant::new("half").define("HALF", 1).define("REAL", "f16").define("WIDTH", 64);
    let builder = kernel_registry_build::Builder::new().dir(tree.path("k")).include_dir(tree.path("include"));
    let builder = builder.header_text("rows.h", "#define ROWS 2").force_include("rows.h").preprocess_wgsl();
    let builder = builder.variant("m.wgsl", Variant::new("plain")).variant("m.wgsl", half);
    let all = json(&builder);
    assert_eq!(all["headers"], json!(["kernel.tmpl", "types.tmpl"]));
    assert_eq!(column(&all["modules"], "options"), json!([[], ["-DHALF=1", "-DREAL=f16", "-DWIDTH=64"]]));
    for (index, width, size) in [(0, 32, "4"), (1, 64, "2")] {
        let kernels = &all["modules"][index]["kernels"];
        assert_eq!(column(kernels, "name"), json!(["first", "second"]));
        let place = ["file", "line", "doc", "work_group_size"].map(|field| kernels[1][field].clone());
        assert_eq!(json!(place), json!(["kernel.tmpl", 4, "Clears.", [width, 2, 1]]));
        assert_eq!(sizes(&kernels[0]), size);
    }

    // The program stands alone.
    let catalog = builder.minify().read().unwrap();
    let alone = super::module(&catalog.program("m.wgsl", Some("half")).unwrap());
    assert_eq!(column(&alone["kernels"], "args"), column(&all["modules"][1]["kernels"], "args"));
    // C's minifier would cut a nested comment short.
    catalog.write(tree.path("out")).unwrap();
    assert_eq!(tree.embedded_texts("out/kernels.sources").iter().filter(|text| text.contains("#pragma")).count(), 1);
}

#[test]
fn errors_are_where_the_user_wrote_them() {
    let outer = format!("#define BAD nothing\n#if 0\n\n#endif\n#include \"h.tmpl\"\n{MAIN} {{\n  AFTER\n}}");
    for (header, message, place) in [
        ("#define AFTER\n\nconst a = missing;", "`missing`", "h.tmpl:3"),
        ("#define AFTER\n#if 0\n#else\nconst a =\n#if 1\nBAD\n#endif\n;\n#endif", "`nothing`", "h.tmpl:6"),
        ("#define AFTER missing();\nconst a = 1;\n", "`missing`", "m.wgsl:7"),
        (
            "#define AFTER\n@group(0) @binding(0) var<uniform> u: u32;\nfn f() {\n u = 1;\n}",
            "destination for a store",
            "h.tmpl:4",
        ),
        ("\n#error no type // given", "#error no type", "h.tmpl:2"),
        ("\n#include \"gone.tmpl\"", "`gone.tmpl` is not found", "h.tmpl:2"),
        ("\n#include <math.h>", "`math.h` is not found", "h.tmpl:2"),
        ("\n#import a::b", "`#import` is no directive", "h.tmpl:2"),
        ("\n#if 1 +\n#endif", "", "h.tmpl:2"),
        ("\n#ifdef A", "unterminated `#if`", "h.tmpl:2"),
        ("\n/* a /* b */", "unterminated", "h.tmpl:2"),
    ] {
        let tree = Tree::new(&[("m.wgsl", &outer), ("h.tmpl", header)]);
        let error = tree.error(&tree.builder().preprocess_wgsl().variant("m.wgsl", Variant::new("one")));
        assert!(error.contains(message) && error.contains("in the variant `one`"), "{error}");
        assert_eq!(head(&error).1, place, "{error}");
        // The line is shown as it was written.
        assert!(!header.contains("// given") || error.contains("// given"), "{error}");
    }
}

#[test]
fn a_comment_documents_only_the_call_that_is_right_below_it() {
    let text = "#define ONE(a) @compute @workgroup_size(1) fn a() {}\n#define TWO(a, b) ONE(a) ONE(b)\n\
        #define FIXED ONE(fixed)\n#define VALUE const value = 1;\n#define NONE\n\
        // A.\nONE(a)\nONE(b)\n// C.\nONE(c)\n// Both.\nTWO(d,\n e)\nTWO(f, g)\n// Fixed.\nFIXED ONE(h)\n\
        // Value.\nVALUE\n@compute @workgroup_size(1) fn i() {}\n// J.\nNONE\nONE(j)";
    let all = json(&Tree::new(&[("m.wgsl", text)]).builder().preprocess_wgsl());
    let docs = json!(["A.", "", "C.", "Both.", "Both.", "", "", "Fixed.", "", "", "J."]);
    assert_eq!(column(&all["modules"][0]["kernels"], "doc"), docs);
}

#[test]
fn a_sign_after_a_hexadecimal_number_is_an_operator_everywhere() {
    let text = "#define N 2\n#define OWN 0xE-N\n#include \"h\"\nconst a = 0x1.e+N;\n\
        #if 0xfe+1 == 255 && OWN == 12 && GIVEN == 32\n@compute @workgroup_size(GIVEN, OWN, 0xe-N-b) fn main() {}\n#endif";
    let tree = Tree::new(&[("m.wgsl", text), ("h", "const b = 0xe-0xe+N;")]);
    let builder = tree.builder().preprocess_wgsl().define("GIVEN", "0xe+1");
    let builder = builder.variant("m.wgsl", Variant::new("one").define("GIVEN", "0x1e+N"));
    let module = &json(&builder)["modules"][0];
    assert_eq!(module["options"], json!(["-DGIVEN=0x1e+N"]));
    assert_eq!(module["kernels"][0]["work_group_size"], json!([32, 12, 10]));
    tree.write("h", "const b = 0xe+0xe+0xe+0xe+1;\n#error\n");
    assert!(tree.error(&builder).contains("--> h:2:1\n"), "{}", tree.error(&builder));
}

#[test]
fn a_default_is_overridden_whatever_comments_it_has() {
    for default in [
        "#define N 1 /* a\n b */",
        "#define N 1 /* a\n b */ + 2",
        "#define N /* a\n /* b */\n */ 1 \\\n + /* c\n */ 2",
        "#define /* a\n */ N 1",
        "#define \\\n N 1 \\\n",
        "/* a\n */ #define N 1",
        "#undef N /* a\n */",
    ] {
        let tree = Tree::new(&[("m.wgsl", &format!("{default}\n@compute @workgroup_size(N) fn main() {{}}"))]);
        let all = json(&tree.builder().preprocess_wgsl().define("N", 8));
        assert_eq!(all["modules"][0]["kernels"][0]["work_group_size"], json!([8, 1, 1]), "{default}");
    }
}
