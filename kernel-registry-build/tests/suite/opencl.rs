//! Declarations in OpenCL C.

use serde_json::{Value, json};

use crate::support::{Tree, column, json, kernel, module};

/// The arguments of the kernel `k`.
fn args(source: &str) -> Value {
    kernel(&module("a.cl", source), "k")["args"].clone()
}

#[test]
fn specifiers_and_attributes_come_in_any_order() {
    let size = "__attribute__((reqd_work_group_size(8, 2 * 2, 1)))";
    for head in [
        "kernel SIZE void k(int n)",
        "SIZE __kernel void k(int n)",
        "__kernel void SIZE k(int n)",
        "void kernel SIZE k(int n)",
        "kernel void k(int n) SIZE",
        "extern kernel __attribute__((vec_type_hint(float4))) SIZE void k(int n)",
        "kernel __attribute__((noinline, __reqd_work_group_size__(8, 4, 1))) void\nk\n(int n)",
        "kernel_exec(8, float4) SIZE void k(int n)",
        "kernel SIZE void (k)(int n)",
        "typedef void nothing; kernel SIZE nothing k(int n)",
        "kernel kernel SIZE void k(register int (n) __attribute__((unused)))",
    ] {
        let read = module("a.cl", &format!("{} {{}}", head.replace("SIZE", size)));
        assert_eq!(column(&read["kernels"], "name"), json!(["k"]), "{head}");
        let k = kernel(&read, "k");
        assert_eq!((&k["symbol"], &k["work_group_size"]), (&json!("k"), &json!([8, 4, 1])), "{head}");
        assert_eq!(column(&k["args"], "name"), json!(["n"]), "{head}");
    }
}

#[test]
fn an_argument_has_its_spelling_and_its_resolved_type() {
    let args = args("typedef float real; kernel void k(__global const real *restrict x, long unsigned int n) {}");
    let expected = json!([
        {"name": "x", "type": "__global const real* restrict", "resolved_type": "float*", "kind": "pointer", "size": 8,
         "align": 8, "address_space": "global", "const": true, "restrict": true, "element_size": 4},
        {"name": "n", "type": "long unsigned int", "resolved_type": "ulong", "kind": "value", "size": 8, "align": 8},
    ]);
    assert_eq!(args, expected);
}

#[test]
fn qualifiers_belong_to_the_right_level() {
    let args = args(
        "typedef global const short* input; typedef local int cell; typedef global char* bytes;
         kernel void k(float const global* a, global float* const b, constant int* c, input d, cell* restrict e,
                       const bytes f, global volatile void* g, local double h[], global float (*i)[4],
                       global const int j[restrict 2][3]) {}",
    );
    let spaces = "global global constant global local global global local global global";
    assert_eq!(column(&args, "address_space"), spaces.split(' ').collect::<Value>());
    assert_eq!(column(&args, "const"), json!([true, false, true, true, false, false, false, false, false, true]));
    assert_eq!(column(&args, "restrict"), json!([false, false, false, false, true, false, false, false, false, true]));
    assert_eq!(column(&args, "element_size"), json!([4, 4, 4, 2, 4, 1, null, 8, 16, 12]));
}

#[test]
fn images_samplers_and_pipes_have_their_kind_and_access() {
    let args = args(
        "typedef write_only image3d_t volume;
         kernel void k(image2d_t a, __write_only image2d_array_t b, image1d_t read_write c, volume d,
                       const sampler_t e, write_only pipe float4 f, pipe int g) {}",
    );
    assert_eq!(column(&args, "kind"), json!(["image", "image", "image", "image", "sampler", "pipe", "pipe"]));
    let access = json!(["read_only", "write_only", "read_write", "write_only", null, "write_only", "read_only"]);
    assert_eq!(column(&args, "access"), access);
}

#[test]
fn words_that_are_keywords_elsewhere_can_be_names() {
    let args = args(
        "typedef int count;
         kernel void k(int class, int new, int template, int pipe, int generic, int final, short count, int N) {}",
    );
    assert_eq!(column(&args, "name"), json!(["class", "new", "template", "pipe", "generic", "final", "count", "N"]));
}

#[test]
fn typedefs_vectors_enums_structs_and_unions_have_sizes() {
    let args = args(
        "enum mode { A, B }; typedef uchar3 rgb; typedef rgb pixel; union either { pixel p; long l[2]; };
         struct mode_t { char c; enum mode m; }; typedef struct mode_t mode; struct handle;
         kernel void k(enum mode a, pixel b, union either c, mode d, global struct handle* e) {}",
    );
    assert_eq!(column(&args, "size"), json!([4, 4, 16, 8, 8]));
    assert_eq!(column(&args, "align"), json!([4, 4, 8, 4, 8]));
    assert_eq!(args[4]["element_size"], Value::Null);
}

#[test]
fn a_struct_may_be_defined_after_the_kernel() {
    let args = args("typedef struct s s; kernel void k(global s* p) {} struct s { int a[3]; };");
    assert_eq!(args[0]["element_size"], 12);
}

#[test]
fn what_a_body_declares_stays_inside_it() {
    let source = "typedef int t; struct s { char c; };
        void helper(void) { typedef long t; struct s { long l; }; }
        kernel void k(t a, struct s b) { typedef char t; }";
    assert_eq!(column(&args(source), "size"), json!([4, 1]));
}

#[test]
fn an_empty_list_and_void_have_no_arguments() {
    let read = module("a.cl", "kernel void a() {} kernel void b(void) {}");
    assert_eq!(column(&read["kernels"], "args"), json!([[], []]));
    assert_eq!(column(&read["kernels"], "complete"), json!([true, true]));
}

#[test]
fn the_comment_right_above_is_the_doc() {
    let source = "// Licence.\n
/**
 * Adds.
 *
 * Twice.
 */
__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void block() {} // Trails.
kernel void bare() {}
/// One.
/// Two.
kernel void lines() {}
#define MAKE(name) kernel void name() {}
// Made.
MAKE(made)
// Apart.

kernel void apart() {}";
    let docs = column(&module("a.cl", source)["kernels"], "doc");
    assert_eq!(docs, json!(["Adds.\n\nTwice.", "", "One.\nTwo.", "Made.", ""]));
}

#[test]
fn a_kernel_has_the_file_and_line_of_its_name() {
    let tree = Tree::new(&[
        ("sub/make.h", "#define MAKE(name) kernel void name() {}\nkernel void shared() {}"),
        ("a.cl", "#include \"sub/make.h\"\nkernel void\nown() {}\n\nMAKE(made)"),
    ]);
    let kernels = &json(&tree.builder())["modules"][0]["kernels"];
    assert_eq!(column(kernels, "file"), json!(["sub/make.h", "a.cl", "a.cl"]));
    assert_eq!(column(kernels, "line"), json!([2, 3, 5]));
}

#[test]
fn a_prototype_and_its_definition_are_one_kernel() {
    let source = "// Early.
        kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(global int*, int);
        kernel void k(global int* out, int n) {}
        kernel void k(global int* other, int m);
        kernel void elsewhere(int n); kernel void elsewhere(int n);";
    let read = module("a.cl", source);
    assert_eq!(column(&read["kernels"], "defined"), json!([true, false]));
    let k = kernel(&read, "k");
    assert_eq!(column(&k["args"], "name"), json!(["out", "n"]));
    assert_eq!((&k["doc"], &k["line"], &k["work_group_size"]), (&json!("Early."), &json!(3), &json!([2, 1, 1])));
}

#[test]
fn other_text_is_no_kernel() {
    let source = r#"constant char s[] = "kernel void a() {";
        /* kernel void b() {} */ int my_kernel(int kernel_size) { return '}' + (int){1}; }
        struct point origin(void) { struct point p = {0}; return p; }
        float (*row(global float* m))[4] { return 0; }
        int old_style(a, b) int a; int b; { return a; }
        kernel void k() {};;"#;
    let tree = Tree::new(&[("a.cl", source)]);
    assert_eq!(column(&json(&tree.builder())["modules"][0]["kernels"], "name"), json!(["k"]));
    assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
}

#[test]
fn a_parameter_that_is_spelled_alike_follows_its_own_modules_types() {
    let source = |member| {
        format!(
            "#include \"h.h\"\nstruct S {{ {member} m; }}; typedef {member} own;\nkernel void k(Late a, own b, struct S c) {{}}"
        )
    };
    let tree = Tree::new(&[("h.h", "typedef struct S Late;"), ("a.cl", &source("char")), ("b.cl", &source("long"))]);
    let modules = &json(&tree.builder())["modules"];
    assert_eq!(
        [0, 1].map(|index| column(&modules[index]["kernels"][0]["args"], "size")),
        [json!([1, 1, 1]), json!([8, 8, 8])]
    );
}
