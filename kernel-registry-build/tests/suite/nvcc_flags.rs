//! nvcc's flags reach the reader, and ours reach nvcc. Each build has nvcc confirm what was read.

#![cfg(all(feature = "nvcc", target_os = "linux"))]

use kernel_registry_build::{Builder, Nvcc, Variant, Warning};
use serde_json::json;

use crate::support::{Tree, column, json, kernel, run, sizes, tool};

const WIDE: &str = "#if WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n\
    extern \"C\" __global__ void k(real x) {}";

/// `@` stands for the tree's folder.
fn builder(tree: &Tree, flags: &[&str]) -> Builder {
    let flags = flags.iter().map(|flag| flag.replace('@', tree.root().to_str().unwrap()));
    Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).nvcc(flags.fold(Nvcc::ptx(), Nvcc::flag))
}

fn sizes_of_k(builder: &Builder) -> String {
    sizes(kernel(&json(builder)["modules"][0], "k"))
}

#[test]
#[ignore = "needs nvcc"]
fn each_spelling_of_a_macro_means_what_it_does_to_nvcc() {
    let tree = Tree::new(&[("k/m.cu", ""), ("inner", "-D \"J=a b\"\r\n-DK=1\\\\,2 -DL=\\\\\\\"s\\\\\\\"")]);
    tree.write("outer", format!("-DI1 -optf {}", tree.path("inner").display()));
    let flags = r#"-DA1|-D|A2|-D=A3=3|--define-macro=B1,B2=2|--define-macro|B3, B4=|-DC=1\,2|-DD="x,y"|-DE=\"z\"|-DF(a\,b)=a+b
        |-DG1,G2,G3,G4|-UG1|-U|G2|--undefine-macro=G3,G5|-DG5|-DH=1|-Xcompiler|-DH=2,-DH2 -D H3|--compiler-options=-Wall,-D
        |-Xcompiler=H4=4,-UH3,-UA1|--options-file=@/outer|-DM=\\$x|-Xptxas|-O2"#;
    let flags = Vec::from_iter(flags.split('|').map(|flag| flag.trim().replace('@', tree.root().to_str().unwrap())));
    let macros = |flags: &[String]| {
        let listing = run(tool("NVCC", "nvcc").args(["-E", "-Xcompiler=-dM"]).args(flags).arg(tree.path("k/m.cu")));
        let define = |line: &str| line["#define ".len()..].replacen(' ', "=", 1);
        std::collections::BTreeSet::from_iter(listing.lines().map(define))
    };
    let theirs = Vec::from_iter(macros(&flags).difference(&macros(&[])).map(|define| format!("-D{define}")));
    let module = &json(&builder(&tree, &Vec::from_iter(flags.iter().map(String::as_str))))["modules"][0];
    let options = module["options"].as_array().unwrap().iter().map(|option| option.as_str().unwrap());
    let mut ours = Vec::from_iter(options.filter(|option| option.starts_with("-D")));
    ours.sort();
    assert_eq!(ours, theirs);
    assert_eq!(ours.len(), 21);
}

#[test]
#[ignore = "needs nvcc"]
fn the_last_word_on_a_macro_holds_for_the_reader_and_for_nvcc() {
    let tree = Tree::new(&[("k/m.cu", WIDE)]);
    let with = |flags: &[&str], variant| builder(&tree, flags).variant("m.cu", variant);
    for (builder, expected) in [
        (builder(&tree, &["--define-macro=OTHER,WIDE"]), "8"),
        (builder(&tree, &["-D", "WIDE"]).define("WIDE", 0), "8"),
        (builder(&tree, &["-U", "WIDE"]).define("WIDE", 1), "4"),
        (with(&["-DWIDE"], Variant::new("v").define("WIDE", 0)), "4"),
        (with(&[], Variant::new("v").define("WIDE", 0).option("--define-macro A,WIDE -O3")), "8"),
        (with(&[], Variant::new("v").option("-Xcompiler -DWIDE")), "8"),
    ] {
        assert_eq!((&*sizes_of_k(&builder), tree.warnings(&builder)), (expected, vec![]), "{builder:?}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_define_stays_text_on_the_command_line() {
    let values =
        [r#""a, b""#, r#""$HOME `echo x` $(echo y)""#, r#""\"\\\n""#, "'\"'", "f(1, 2) ; 'x' & $y", r#""%\\""#];
    let mut source = "#define TEXT_(...) #__VA_ARGS__\n#define TEXT(...) TEXT_(__VA_ARGS__)\n\
        constexpr bool same(const char* a, const char* b) { return *a == *b && (!*a || same(a + 1, b + 1)); }\n"
        .to_owned();
    let mut early = String::new();
    for (index, value) in values.iter().enumerate() {
        source += &format!("static_assert(same(TEXT(V{index}), R\"--({value})--\"), \"V{index}\");\n");
        early += &format!("#ifndef V{index}\n#error not on the command line\n#endif\n");
    }
    source += "template <class A, class B> struct Two { A a; B b; };\n\
        static_assert(SUM(1, 2) == 3 && same(LINE, \"a\\n\"), \"\");\nextern \"C\" __global__ void k(PAIR p) {}";
    let tree = Tree::new(&[("k/m.cu", &source), ("early.h", &early)]);
    let flags = ["-include", "@/early.h", "-DPAIR=Two<int, double>", "-DSUM(a,b)=a+b", r#"-DLINE="a\n""#];
    let define = |builder: Builder, (index, value)| builder.define(format!("V{index}"), value);
    assert_eq!(sizes_of_k(&values.iter().enumerate().fold(builder(&tree, &flags), define)), "16");
}

#[test]
#[ignore = "needs nvcc"]
fn defines_come_before_the_runtimes_header_unless_they_would_rewrite_it() {
    let source = "__global__ void k(T x, char (*y)[size]) {}\nint wait() { return cudaStreamSynchronize(0); }";
    let tree = Tree::new(&[("k/m.cu", source)]);
    let builder = Builder::new().dir(tree.path("k")).out_dir(tree.path("out"));
    let builder = builder.nvcc(Nvcc::static_library("stream").flag("-Dsize=3")).define("T", "double");
    assert_eq!(sizes_of_k(&builder.define("CUDA_API_PER_THREAD_DEFAULT_STREAM", 1)), "8 3");
    let symbols = run(std::process::Command::new("nm").arg("-u").arg(tree.path("out/kernels.nvcc/libstream.a")));
    assert!(symbols.contains("cudaStreamSynchronize_ptsz"), "{symbols}");
}

#[test]
#[ignore = "needs nvcc"]
fn what_other_flags_define_is_known() {
    for (flags, test) in [
        (&["-std", "c++14"][..], "__cplusplus == 201402L"),
        (&["-std=c++14", "--std=c++17"], "__cplusplus == 201703L"),
        (&["--std", "c++20"], "__cplusplus == 202002L"),
        (&["-Xcompiler", "-std=c++14", "-std=c++14"], "__cplusplus == 201402L"),
        (&["-rdc", "true"], "defined __CUDACC_RDC__ && !defined __CUDACC_DEBUG__"),
        (&["--default-stream=per-thread"], "CUDA_API_PER_THREAD_DEFAULT_STREAM"),
    ] {
        let tree = Tree::new(&[("k/m.cu", &WIDE.replace("WIDE", test))]);
        assert_eq!(sizes_of_k(&builder(&tree, flags)), "8", "{flags:?}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn the_headers_of_flags_are_read_and_not_embedded() {
    let includes =
        "#include <a.h>\n#include \"b.h\"\n#include <c.h>\n#include <d.h>\n#include \"e.h\"\n#include <f.h>\n";
    let tree = Tree::new(&[
        ("k/m.cu", &format!("{includes}__global__ void k(A a, B b, C c, D d, E e, F f, G g, H h, I i) {{}}")),
        ("system/a.h", "#error -I comes first"),
        ("one/a.h", "#include \"below/a.h\"\n#include_next <a.h>"),
        ("one/below/a.h", "#define HIDDEN_COUNT 1"),
        ("t,w $o/a.h", "struct A { char x[HIDDEN_COUNT]; };"),
        ("t,w $o/b.h", "struct B { char x[2]; };"),
        ("three/c.h", "struct C { char x[3]; };"),
        ("system/d.h", "struct D { char x[4]; };"),
        ("quoted/e.h", "struct E { char x[5]; };"),
        ("host/f.h", "struct F { char x[6]; };"),
        ("g.h", "struct G { char x[7]; };"),
        ("three/h.h", "struct H { G g; char x; };"),
        ("i.h", "typedef char I;"),
    ]);
    let flags = "-isystem|@/system|-I@/one|--include-path=\"@/t,w $o\",@/three|-Xcompiler|-iquote,@/quoted,-I@/host|\
        --pre-include=@/g.h,h.h|-Xcompiler=-include @/i.h";
    let builder = builder(&tree, &Vec::from_iter(flags.split('|'))).deny(Warning::All);
    assert_eq!(sizes_of_k(&builder), "1 2 3 4 5 6 7 8 1");
    builder.read().unwrap().write(tree.path("out")).unwrap();
    assert!(!tree.embedded_texts("out/kernels.sources").concat().contains("char x["));
}

#[test]
#[ignore = "needs nvcc"]
fn a_header_that_both_a_flag_and_the_program_reach_comes_once() {
    let common = ("k/common.h", "#pragma once\nstruct S { short a, b, c; };");
    let module = |includes: &str| format!("{includes}\n#include \"common.h\"\n__global__ void k(S s) {{}}");
    for (includes, flags) in [
        ("#include \"below/inner.h\"", &["-I@/k"][..]),
        ("#include <outer.h>", &["-I@/other", "-I@/k"]),
        ("", &["-include", "@/k/common.h"]),
    ] {
        let (inner, outer) = (("k/below/inner.h", "#include \"common.h\""), ("other/outer.h", "#include <common.h>"));
        let tree = Tree::new(&[("k/m.cu", &module(includes)), common, inner, outer]);
        assert_eq!(sizes_of_k(&builder(&tree, flags).deny(Warning::All)), "6", "{flags:?}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn libraries_and_what_the_reader_cannot_take_are_left_to_nvcc() {
    let includes =
        "#include <cuda_fp16.h>\n#include <cublas_v2.h>\n#include \"big.h\"\n#include <odd.h>\n#include <own.h>\n";
    let kernel = |name| format!("template <class X> __global__ void {name}() {{}}\n");
    let tree = Tree::new(&[
        ("k/m.cu", &format!("{includes}__global__ void k(Own* a, __half* b, Big* c, Handle* d, Odd* e) {{}}")),
        ("blas/cublas_v2.h", &(kernel("blas") + "struct Handle { int x; };")),
        ("big/big.h", &(kernel("big") + "struct Big { int x; };")),
        ("big/more.h", &"// More.\n".repeat(200_000)),
        ("own/odd.h", "#ifndef BIG_ENOUGH\n#error configure it\n#endif\nstruct Odd { int x; };"),
        ("big/configure.h", "#define BIG_ENOUGH"),
        ("own/own.h", "struct Own { char x[3]; };"),
    ]);
    let toolkit = format!("-I{}/include", std::env::var("CUDA_PATH").unwrap());
    let builder = builder(&tree, &[&toolkit, "-I@/blas,@/big,@/own", "-include=configure.h"]);
    let builder = builder.deny(Warning::All).allow(Warning::UnknownType);
    assert_eq!(sizes_of_k(&builder), "3 2 ? ? ?");
    assert_eq!(column(&json(&builder)["modules"][0]["kernels"], "name"), json!(["k"]));
    assert!(builder.read().unwrap().program("m.cu", None).unwrap().contains(includes));
}

#[test]
#[ignore = "needs nvcc"]
fn an_instance_is_read_with_its_modules_headers() {
    let source = "#include <item.h>\ntemplate <class X> __global__ void k(X x) {}";
    let (narrow, wide) = (("a/item.h", "struct Item { short x; };"), ("b/item.h", "struct Item { double x; };"));
    let tree = Tree::new(&[("k/a.cu", source), ("k/b.cu", source), ("k/c.cu", source), narrow, wide]);
    let flag = |folder| format!("-I{}", tree.path(folder).display());
    let settings = Nvcc::ptx().file_flag("^[ac]", flag("a")).file_flag("^b", flag("b"));
    let builder = Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).nvcc(settings).instance("k<Item>");
    let modules = &json(&builder)["modules"];
    assert_eq!([0, 1, 2].map(|index| sizes(kernel(&modules[index], "k<Item>"))), ["2", "8", "2"]);
}

#[test]
fn a_bad_flag_is_named() {
    let tree = Tree::new(&[("k/m.cu", WIDE)]);
    tree.write("circle", format!("-optf {}", tree.path("circle").display()));
    for (flags, expected) in [
        (&["-O3", "-D"][..], "nvcc's flag `-D` has no value"),
        (&["-Xcompiler=-I"], "the flag `-I` in nvcc's `-Xcompiler` has no value"),
        (&["-rdc=yes"], "nvcc's flag `-rdc` takes one of true, false, not \"yes\""),
        (&["-optf=@/absent"], "cannot read nvcc's options file `absent`"),
        (&["-optf=@/circle"], "such files name one another more than 16 deep"),
    ] {
        let error = tree.error(&builder(&tree, flags));
        assert!(error.contains(expected), "{error}");
    }
}
