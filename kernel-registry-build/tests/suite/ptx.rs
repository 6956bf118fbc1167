//! PTX as a module of its own, and beside its source.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Random, Tree, column, json, kernel, module};

const CURRENT: &str = r#"// .entry in_comment()
.version 8.4
.target sm_90a, debug
.address_size 64
.file 1 "/* {"
.extern .func (.param .b32 result) helper(.param .b64 x);
.extern .shared .align 16 .b8 dynamic[];
.const .align 4 .b8 _ZN6filter4tapsE[12] = {0, 0, 128, 63};
.visible .global .attribute(.managed) .align 8 .u64 counter, table[2][3];
.global .texref old_texture;
.func inner() { { .param .b32 x; } ld.global.u32 %r1, [%rd1]; }
.visible .entry add(
    .param .u64 .ptr.global.align 16 add_param_0,
    .param .align 16 .b8 add_param_1[32], /* ) */
    .param .v2 .f32 add_param_2, .param .s8 add_param_3
)
.reqntid 8, 4
.pragma "nounroll";
{ ret; }
.weak .entry _Z5scaleIfLi8EEvPT_(.param .u64 p) .maxntid 64, 2, 1 .minnctapersm 3 { // }
}
.section .debug_info { .b32 1 }
"#;

#[test]
fn a_lone_file_is_a_module() {
    let module = module("m.ptx", CURRENT);
    assert_eq!(
        [&module["language"], &module["ptx_version"], &module["architectures"]],
        [&json!("ptx"), &json!("8.4"), &json!([90])]
    );
    assert_eq!(column(&module["kernels"], "name"), json!(["add", "scale<float, 8>"]));
    let (add, scale) = (kernel(&module, "add"), kernel(&module, "scale<float, 8>"));
    assert_eq!(column(&add["args"], "kind"), json!(["pointer", "value", "value", "value"]));
    assert_eq!(
        (column(&add["args"], "size"), column(&add["args"], "align")),
        (json!([8, 32, 8, 1]), json!([8, 16, 8, 1]))
    );
    assert_eq!((&add["work_group_size"], &add["line"]), (&json!([8, 4, 1]), &json!(12)));
    assert_eq!(
        (&scale["symbol"], &scale["launch_bounds"]),
        (&json!("_Z5scaleIfLi8EEvPT_"), &json!({"max_threads": 128, "min_blocks": 3}))
    );
    assert_eq!(
        (column(&module["constants"], "name"), column(&module["constants"], "size")),
        (json!(["filter::taps"]), json!([12]))
    );
    assert_eq!(column(&module["globals"], "size"), json!([8, 48, null]));
}

#[test]
fn old_spellings_are_read() {
    let old = ".version 1.3\n.target sm_10, map_f64_to_f32\n.const[2] .f32 weights[4];\n.tex .u32 t;\n\
        .entry first\n{\n.reg .u32 %r<5>;\n.param .u32 __cudaparm_first_n;\n.param .u64 __cudaparm_first_data;\nexit;\n}\n\
        .entry second (.param .s32 __cudaparm_second_n)\n{ .param .u32 of_a_call; exit; }\n.entry none { exit; }";
    let module = module("m.ptx", old);
    assert_eq!(column(&kernel(&module, "first")["args"], "name"), json!(["n", "data"]));
    assert_eq!(column(&kernel(&module, "second")["args"], "size"), json!([4]));
    assert_eq!((&kernel(&module, "none")["args"], &module["constants"][0]["size"]), (&json!([]), &json!(16)));
}

fn entries(list: &[(&str, &str)]) -> String {
    let parameters =
        |types: &str| types.split_terminator(' ').map(|ty| format!(".param .{ty} p")).collect::<Vec<_>>().join(", ");
    list.iter().fold(".version 8.0\n.target sm_80\n".into(), |text, (symbol, types)| {
        format!("{text}.entry {symbol}({}) {{ }}\n", parameters(types))
    })
}

#[test]
fn beside_its_source_it_gives_each_kernel_its_exact_symbol() {
    let source = "__global__ void add2(int) {}\n__global__ void add(int) {}\n\
        __global__ void same(const float* p) {}\n__global__ void same(float* p) {}\n__global__ void same(int* p) {}\n\
        namespace a { __global__ void add(int) {} extern \"C\" __global__ void plain(MYSTERY_T m) {} }\n\
        static __global__ void unused() {}\ntemplate <class T, int N> __global__ void scale(T* data, T by) {}\n\
        #if __CUDA_ARCH__ == 800\n__global__ void ampere() {}\n#endif";
    let ptx = entries(&[
        ("_Z4samePi", "u64"),
        ("_Z4samePf", "u64"),
        ("_Z4samePKf", "u64"),
        ("_ZN1a3addEi", "u32"),
        ("_Z3addi", "u32"),
        ("_Z4add2i", "u32"),
        ("plain", "u16"),
        ("_Z6amperev", ""),
        ("_Z5scaleIdLi2EEvPT_S0_", "u64 f64"),
    ]);
    let found = json(&Tree::new(&[("m.cu", source), ("m.ptx", &ptx)]).builder());
    let module = &found["modules"][0];
    assert_eq!(column(&found["modules"], "path"), json!(["m.cu"]));
    let expected = json!([
        "_Z4add2i",
        "_Z3addi",
        "_Z4samePKf",
        "_Z4samePf",
        "_Z4samePi",
        "_ZN1a3addEi",
        "plain",
        null,
        null,
        "_Z6amperev",
        "_Z5scaleIdLi2EEvPT_S0_"
    ]);
    assert_eq!(column(&module["kernels"], "symbol"), expected);
    let instance = &kernel(module, "scale<double, 2>")["args"];
    assert_eq!(
        (column(instance, "name"), column(instance, "type")),
        (json!(["data", "by"]), json!(["double*", "double"]))
    );
    assert_eq!(kernel(module, "a::plain")["args"][0]["size"], 2);
}

#[test]
fn overloads_that_differ_only_in_inner_qualifiers_are_told_apart() {
    let overloads = [
        ("const float** p", "_Z1kPPKf"),
        ("float** p", "_Z1kPPf"),
        ("float* const* p", "_Z1kPKPf"),
        ("volatile int* p", "_Z1kPVi"),
        ("int& p", "_Z1kRi"),
        ("int* p", "_Z1kPi"),
        ("const float p[][4]", "_Z1kPA4_Kf"),
        ("float p[][4]", "_Z1kPA4_f"),
        ("cudaTextureObject_t p", "_Z1ky"),
        ("long p", "_Z1kl"),
    ];
    let source: String = overloads.iter().flat_map(|(list, _)| ["__global__ void k(", list, ") {}\n"]).collect();
    let mut list = overloads.map(|(_, symbol)| (symbol, "u64"));
    for _ in 0..2 {
        list.reverse();
        let found = json(&Tree::new(&[("m.cu", &source), ("m.ptx", &entries(&list))]).builder());
        assert_eq!(column(&found["modules"][0]["kernels"], "symbol"), json!(overloads.map(|(_, symbol)| symbol)));
    }
}

#[test]
fn overloads_on_types_of_an_unread_header_are_told_apart_however_they_are_spelled() {
    let overloads = [
        ("::lib::A*", "_Z1kPN3lib1AE"),
        ("::lib::B*", "_Z1kPN3lib1BE"),
        ("lib::F<1>*", "_Z1kPN3lib1FILb1EEE"),
        ("lib::F<0>*", "_Z1kPN3lib1FILb0EEE"),
        ("lib::V<struct G>*", "_Z1kPN3lib1VI1GEE"),
        ("lib::V<struct H>*", "_Z1kPN3lib1VI1HEE"),
    ];
    let source: String = overloads.iter().rev().flat_map(|(ty, _)| ["__global__ void k(", ty, " p) {}\n"]).collect();
    let ptx = entries(&overloads.map(|(_, symbol)| (symbol, "u64")));
    let found = json(&Tree::new(&[("m.cu", &source), ("m.ptx", &ptx)]).builder());
    let expected = Vec::from_iter(overloads.iter().rev().map(|(_, symbol)| symbol));
    assert_eq!(column(&found["modules"][0]["kernels"], "symbol"), json!(expected));
}

#[test]
fn overloads_that_cannot_be_told_apart_are_listed_from_the_ptx() {
    let source =
        "typedef const float* In; typedef float* Out;\n__global__ void k(In* p) {}\n__global__ void k(Out* p) {}";
    let tree = Tree::new(&[("m.cu", source), ("m.ptx", &entries(&[("_Z1kPPf", "u64"), ("_Z1kPPKf", "u64")]))]);
    let kernels = &json(&tree.builder())["modules"][0]["kernels"];
    assert_eq!(column(kernels, "symbol"), json!([null, null, "_Z1kPPf", "_Z1kPPKf"]));
    assert_eq!(column(&kernels[2]["args"], "name"), json!(["p"]));
}

#[test]
fn a_declaration_is_no_entry() {
    let ptx = ".version 8.0\r\n.target sm_80\r\n.extern .entry elsewhere();\r\n.entry child(\r\n.param .u32 n\r\n)\r\n;\r\n\
        .entry child(\r\n.param .u32 n\r\n)\r\n.pragma \"a\", \"b\";\r\n{ ret; }";
    assert_eq!(column(&module("m.ptx", ptx)["kernels"], "name"), json!(["child"]));
}

#[test]
fn parameters_that_disagree_are_shown_side_by_side() {
    let tree = Tree::new(&[
        ("m.cu", "extern \"C\" __global__ void k(float* x, double by) {}"),
        ("m.ptx", &entries(&[("k", "u64 f32")])),
    ]);
    assert_snapshot!(tree.error(&tree.builder()), @r#"
    error: the parameters of `k` are not those of its entry in the PTX
      --> m.cu:1:28
      |
    1 | extern "C" __global__ void k(float* x, double by) {}
      |                            ^
      |
      --> m.ptx:3:8
      |
    3 | .entry k(.param .u64 p, .param .f32 p) { }
      |        - its entry
      |
      = the source, with size/alignment: (float* x [8/8], double by [8/8])
      = the PTX, with size/alignment: (.u64 [8/8], .f32 [4/4])
      = help: compile the PTX from this source, with the defines that the build script gives
    "#);
    tree.write("m.ptx", entries(&[("k2", "u64 f64")]));
    assert!(tree.error(&tree.builder()).starts_with("error: the PTX has no entry for the kernel `k`"));
}

#[test]
fn instances_and_architectures_need_no_compiler() {
    let source = "namespace la { template <class T, int N = 4> __global__ void scale(const T* x, T by) {} }\n\
        #if __CUDA_ARCH__ >= 900\ntypedef double real;\n__global__ void hopper() {}\n#else\ntypedef float real;\n#endif\n__global__ void both(real x) {}";
    let tree = Tree::new(&[("m.cu", source)]);
    let builder = tree.builder().cuda_architecture("9.0").cuda_architecture("sm_80").instance("la::scale<short>");
    let kernels = &json(&builder)["modules"][0]["kernels"];
    assert_eq!(column(kernels, "name"), json!(["la::scale", "hopper", "both", "both", "la::scale<short, 4>"]));
    assert_eq!(column(kernels, "architectures"), json!([[80, 90], [90], [80], [90], [80, 90]]));
    assert_eq!(column(&kernels[4]["args"], "type"), json!(["const short*", "short"]));
    for (name, cause) in [
        ("scale<int>", "no module has an active kernel template"),
        ("la::scale<Nope>", "cannot make the instance"),
        ("la::scale<int>; int x", "cannot make"),
    ] {
        assert!(tree.error(&tree.builder().instance(name)).contains(cause), "{name}");
    }
    assert!(tree.error(&tree.builder().cuda_architecture("ampere")).contains("is no CUDA architecture"));
}

#[test]
fn a_broken_file_is_read_or_is_an_error_with_its_line() {
    let tree = Tree::new(&[("m.ptx", ".version 8.0\n.target sm_80\n.entry k(.param .u32 n) {\n")]);
    assert!(tree.error(&tree.builder()).contains("the file ends before this bracket is closed\n  --> m.ptx:3:25"));
    tree.write("m.ptx", "<html>");
    assert!(tree.error(&tree.builder()).starts_with("error: this is not PTX"));
    let (mut random, mut refused) = (Random(5), 0);
    for _ in 0..400 {
        let (start, text) = (
            random.below(CURRENT.len()),
            random.pick(&["", "(", "[", "é", ".align 0 ", "\"", "/*", "99999999999999999999"]),
        );
        let end = CURRENT.len().min(start + random.pick(&[0, 1, 9, 9999]));
        tree.write("m.ptx", [&CURRENT[..start], text, &CURRENT[end..]].concat());
        match tree.builder().cuda_launchers().read() {
            Ok(catalog) => {
                let read: serde_json::Value = serde_json::from_str(&catalog.to_json()).unwrap();
                assert_eq!(column(&read["modules"], "path"), json!(["m.ptx"]));
                catalog.write(tree.path(".out")).unwrap();
            }
            Err(error) => {
                assert!(tree.holds_the_places_of(&error), "{error}");
                refused += 1;
            }
        }
    }
    assert!((50..350).contains(&refused), "{refused}");
}

#[test]
fn a_pointer_has_the_space_that_is_given() {
    let text = ".version 7.0\n.target sm_80\n.entry k(.param .u64 .ptr .shared a, .param .u64 .ptr .const b,
        .param .u64 .ptr .align 1 c) { ret; }";
    let spaces = column(&module("a.ptx", text)["kernels"][0]["args"], "address_space");
    assert_eq!(spaces, json!(["local", "constant", "global"]));
}
