//! Asm4GCN blocks. `launch-tests` runs the kernels around them.

use serde_json::json;

use crate::support::{Tree, column, json, module};

const MIXED: &str = r#"#define WIDTH 4
// __asm4GCN commented(int) { }
constant char text[] = "__asm4GCN quoted(int) { }";
__asm4GCN add(float*,
    uint) {
    #define WIDTH 8 // a brace: }
    #if it's no C
    #s_pool s20/* } */s21 /* two
    lines */ "}" { }
} ;
kernel void after(global float (*rows)[WIDTH]) {}
__asm4GCN none(void) {} kernel void last() {}
"#;

#[test]
fn a_block_is_listed_with_its_places_and_is_no_kernel() {
    let module = module("m.cl", MIXED);
    assert_eq!(column(&module["kernels"], "name"), json!(["after", "last"]));
    assert_eq!(module["kernels"][0]["args"][0]["element_size"], 16);
    assert_eq!(column(&module["gcn_blocks"], "name"), json!(["add", "none"]));
    let (add, start, end) =
        (&module["gcn_blocks"][0], MIXED.find("\n__asm4GCN add").unwrap() + 1, MIXED.find("} ;").unwrap());
    assert_eq!([&add["line"], &add["body_line"], &add["range"]], [&json!(4), &json!(5), &json!([start, end + 3])]);
    assert_eq!(add["body"], MIXED[MIXED.find("uint) {").unwrap() + 7..end]);
    assert_eq!(add["code"], "\n    #define WIDTH 8 \n    #if it's no C\n    #s_pool s20 s21 \n \"}\" { }\n");
    assert_eq!(column(&add["params"], "name"), json!(["auto_gen_var_name_0", "auto_gen_var_name_1"]));
    assert_eq!(module["gcn_blocks"][1]["params"], json!([]));
}

#[test]
fn the_program_lacks_the_blocks_and_keeps_every_line() {
    let tree = Tree::new(&[("m.cl", &MIXED.replace('\n', "\r\n"))]);
    for builder in [tree.builder(), tree.builder().minify()] {
        let program = builder.read().unwrap().program("m.cl", None).unwrap();
        let lines: Vec<_> = program.lines().skip(1).map(str::trim).collect();
        assert_eq!(lines[3..], ["", "", "", "", "", "", "", MIXED.lines().nth(10).unwrap(), "kernel void last() {}"]);
    }
}

#[test]
fn minifying_moves_a_block_and_leaves_it_whole() {
    let block = "__asm4GCN  a() {  it's  /* kept */ }";
    let tree = Tree::new(&[("m.cl", &format!("/* gone */   {block} /* gone */\n"))]);
    assert_eq!(json(&tree.builder().minify())["modules"][0]["gcn_blocks"][0]["range"], json!([0, block.len()]));
}

#[test]
fn a_block_ends_at_its_own_brace() {
    for body in [r" '\'' '}' '\}' ", " my__asm4GCN __asm4GCN2 ", "\\\n x \\\n"] {
        let block = format!("__asm4GCN f() {{{body}}}");
        let module = module("m.cl", &format!("{block}\\\n kernel void k() {{}}"));
        let found = &module["gcn_blocks"][0];
        assert_eq!([&found["body"], &found["range"]], [&json!(body), &json!([0, block.len()])]);
        assert_eq!(column(&module["kernels"], "name"), json!(["k"]));
    }
}

#[test]
fn every_bad_block_is_reported() {
    let tree = Tree::new(&[("m.cl", "__asm4GCN f(half) {}\n__asm4GCN g(float2) {}")]);
    let error = tree.error(&tree.builder());
    assert!(error.contains("`half` is no type") && error.contains("`float2` is no type"), "{error}");
}

#[test]
fn every_type_has_its_gcn_type() {
    let cases = [
        (
            "s4u",
            "void*,global const float4 * restrict p,struct S**,int* __attribute__((x)) q,int a[],uint,unsigned,unsigned int x",
        ),
        ("s1i", "char,signed char"),
        ("s2i", "short,signed short,short int"),
        ("s4i", "int,signed int,signed,const int n"),
        ("s8i", "long,signed long,long int"),
        ("s1u", "uchar,unsigned char,const uchar"),
        ("s2u", "ushort,unsigned short"),
        ("s8u", "ulong n,unsigned long,long unsigned int"),
        ("s4f", "float"),
        ("s8f", "double"),
        ("s4b", "bool"),
    ];
    for (expected, list) in cases {
        let params = &module("m.cl", &format!("__asm4GCN f({list}) {{}}"))["gcn_blocks"][0]["params"];
        assert_eq!(column(params, "gcn_type"), json!(vec![expected; list.split(',').count()]), "{list}");
    }
}

#[test]
fn a_name_is_kept_with_a_warning() {
    let tree = Tree::new(&[("m.cl", "__asm4GCN f(uint,\n float* data) {}")]);
    let params = &json(&tree.builder())["modules"][0]["gcn_blocks"][0]["params"];
    assert_eq!(params[1], json!({"name": "data", "type": "float*", "gcn_type": "s4u"}));
    let warnings = tree.warnings(&tree.builder());
    assert!(
        matches!(&warnings[..], [only] if only.contains("[gcn-param-name]") && only.contains("m.cl:2:")),
        "{warnings:?}"
    );
}

#[test]
fn blocks_follow_conditionals_headers_and_missing_braces() {
    let source = "#include \"h.h\"\n#if 0\n__asm4GCN dead(half) {\n#endif\n}\n__asm4GCN is prose\n#endif\n\
        #ifdef FAST\n__asm4GCN fast() {}\n#endif\nvoid open() { f();\n  __asm4GCN late() {}\n[[maybe_unused]] int x;";
    let tree = Tree::new(&[("a.cl", source), ("b.cl", source), ("h.h", "__asm4GCN shared() {}")]);
    for module in json(&tree.builder())["modules"].as_array().unwrap() {
        assert_eq!(column(&module["gcn_blocks"], "name"), json!(["shared", "fast", "late"]));
        assert_eq!(column(&module["gcn_blocks"], "condition"), json!([null, "defined(FAST)", null]));
        assert_eq!(module["gcn_blocks"][0]["file"], "h.h");
    }
}

#[test]
fn a_bad_block_is_an_error_with_its_line() {
    for (block, cause) in [
        ("__asm4GCN f(int,\nfloat4) {}", "`float4` is no type"),
        ("__asm4GCN f(int,\nvoid) {}", "`void` is no type"),
        ("__asm4GCN f(\nunsigned float) {}", "`unsigned float` is no type"),
        ("__asm4GCN f(\nlong long n) {}", "`long long` is no type"),
        ("__asm4GCN f(\nstruct S s) {}", "`struct S` is no type"),
        ("\n__asm4GCN f(int,) {}", "is no type"),
        ("\n__asm4GCN f() { s_nop\nkernel void k() {}", "never closed"),
        ("\n__asm4GCN f() { s_nop\n__asm4GCN g() {} }", "never closed"),
        ("\n__asm4GCN f();", "must be written"),
        ("\n__asm4GCN", "must be written"),
        ("__asm4GCN f() {\n v_mov v[[=i]] }", "text template"),
        ("\n__asm4GCN f[[=i]]() {}", "text template"),
        ("__asm4GCN f() {}\nkernel void k() { [[for (int i = 0; i < 2; i++) {]] [[}]] }", "text template"),
    ] {
        let tree = Tree::new(&[("m.cl", block)]);
        let error = tree.error(&tree.builder());
        assert!(error.contains(cause) && error.contains("--> m.cl:2:"), "{block}: {error}");
    }
}
