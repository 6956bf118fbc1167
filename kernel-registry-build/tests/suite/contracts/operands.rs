//! What the names in a contract stand for, in each language.

use kernel_registry_build::{Builder, Glslc, Variant};

use super::{contract, faults, faults_in, threads};
use crate::support::Tree;

/// The generated code without its spaces, and the texts that are embedded beside it.
fn generated(builder: &Builder) -> (String, String) {
    let out = Tree::new(&[]);
    builder.read().unwrap().write(out.root()).unwrap();
    let texts = out.contents().into_iter().filter(|(path, _)| path != "kernels.rs");
    (out.read("kernels.rs").replace(' ', ""), texts.map(|(_, it)| String::from_utf8_lossy(&it).into_owned()).collect())
}

fn captures(builder: &Builder, pattern: &str) -> Vec<String> {
    let (pattern, (code, _)) = (regex_lite::Regex::new(pattern).unwrap(), generated(builder));
    let words =
        |it: regex_lite::Captures<'_>| Vec::from_iter(it.iter().skip(1).flatten().map(|it| it.as_str())).join(" ");
    pattern.captures_iter(&code).map(words).collect()
}

/// Each formula that has been worked out, with its value.
fn values(builder: &Builder) -> Vec<String> {
    captures(builder, r#"Formula\("([^"]*[A-Za-z][^"]*)",&\[contract::Term::Number\((-?\d+)[^)]*\),?\]\)"#)
}

/// Each input, with where `run` gets it.
fn inputs(builder: &Builder) -> Vec<String> {
    let all = captures(builder, r#"\("([^"]*)",contract::Source::(\w+)\((\d+)(?:,(\d+))?(?:,[\w:]*::(\w+))?\)"#);
    assert!(!all.is_empty(), "{}", generated(builder).0);
    all
}

/// The bytes before the first element of each memory, and those of one element.
fn elements(builder: &Builder) -> Vec<String> {
    captures(builder, r"head:(\d+),unit:[\w:]*Some\((\d+)\)")
}

#[test]
fn parts_of_values_are_read_at_their_offsets() {
    let text = "enum Mode { A, B };
        typedef struct { char tag; uint4 size; long strides[3]; union { short low; int all; }; enum Mode mode; } P;
        /// @threads p.size.z, p.size.s3, p.strides[1 + 1]
        /// @requires p.low + p.mode + v[1] + width(image) + height(image) + depth(image)
        /// @length x = length(y) @length y = 1
        kernel void k(global float4* x, P p, uchar2 v, image3d_t image, global void* y) {}";
    let tree = Tree::new(&[("a.cl", text)]);
    let expected = [
        "p.size.z Value 1 24 U32",
        "p.size.s3 Value 1 28 U32",
        "p.strides[1+1] Value 1 48 I64",
        "p.low Value 1 56 I16",
        "p.mode Value 1 60 U32",
        "v[1] Value 2 1 U8",
        "width(image) Extent 3 0",
        "height(image) Extent 3 1",
        "depth(image) Extent 3 2",
        "length(y) Length 2",
    ];
    assert_eq!(inputs(&tree.builder().contracts()), expected);
    let elements = elements(&tree.builder().contracts());
    assert_eq!([&elements[0], elements.last().unwrap()], ["0 16", "0 1"]);

    let text = "struct Base { int rows; }; struct P : Base { bool wide; }; enum class E : short { A };
        /// @threads p.rows, p.wide, e @requires flag == true
        __global__ void k(P p, E e, bool flag) {}";
    let expected = ["p.rows Value 0 0 I32", "p.wide Value 0 4 Bool", "e Value 1 0 I16", "flag Value 2 0 Bool"];
    assert_eq!(inputs(&Tree::new(&[("a.cu", text)]).builder().contracts()), expected);
}

#[test]
fn a_constant_is_as_it_is_at_the_kernel() {
    let text = "enum { ROWS = 3 };\nconstant int COLUMNS = ROWS + 2;\n#define TILE (4 + GIVEN)\n\
        /// @threads TILE, ROWS, COLUMNS\nkernel void a() {}\n#undef TILE\n#define TILE 0x10u\n\
        /// @threads TILE\nkernel void b() {}\n#undef TILE\n\
        /// @threads ROWS\nkernel void c(int ROWS) {}";
    let tree = Tree::new(&[("a.cl", text)]);
    let builder = tree.builder().contracts().define("GIVEN", 4);
    assert_eq!(values(&builder), ["TILE 8", "ROWS 3", "COLUMNS 5", "TILE 16"]);
    assert_eq!(inputs(&builder), ["ROWS Value 0 0 I32"]);
}

#[test]
fn each_variant_has_its_own_values() {
    let tree = Tree::new(&[("a.cl", "/// @threads TILE\nkernel void k() {}")]);
    let variant = |name, tile| Variant::new(name).define("TILE", tile);
    let builder = tree.builder().contracts().variant("a.cl", variant("small", 4)).variant("a.cl", variant("large", 32));
    let mut values = values(&builder);
    values.sort();
    assert_eq!(values, ["TILE 32", "TILE 4"]);
}

#[test]
fn cuda_has_namespaces_and_constant_expressions() {
    let text = "constexpr int twice(int n) { return 2 * n; }
        constexpr int N = 1;
        struct Shape { static constexpr int DEPTH = 7; };
        namespace config { enum class Size { ROWS = 3 }; constexpr unsigned N = twice(5);
        /// @threads N, ::N, Size::ROWS @requires Shape::DEPTH
        __global__ void k() {} }
        /// @threads config::N
        __global__ void outside() {}";
    let tree = Tree::new(&[("a.cu", text)]);
    assert_eq!(
        values(&tree.builder().contracts()),
        ["Shape::DEPTH 7", "N 10", "::N 1", "Size::ROWS 3", "config::N 10"]
    );
}

#[test]
fn an_instance_has_the_contract_and_the_macros_of_its_template() {
    let text = "constexpr int N = 1000;\n#define TILE 8\n\
        /// @threads N * TILE + WIDE @length x = n @length tile = n
        template <class T, int N, bool WIDE = true> __global__ void k(int n, T* x) { extern __shared__ T tile[]; }
        #undef TILE\n#define TILE 100\ntemplate __global__ void k<short, 2, false>(int, short*);";
    let tree = Tree::new(&[("a.cu", text)]);
    let builder = tree.builder().contracts().instance("k<double, 3>");
    assert_eq!(threads(&builder), ["k -", "k<short, 2, false> N * TILE + WIDE", "k<double, 3, true> N * TILE + WIDE"]);
    assert_eq!(values(&builder), ["N*TILE+WIDE 16", "N*TILE+WIDE 25"]);
    assert_eq!(elements(&builder), ["0 2", "0 8"]);
    assert_eq!(contract(&builder, "k<double, 3, true>")["shared"][0]["element_size"], 8);

    let text = "/// @threads T\ntemplate <class T> __global__ void k() {}\ntemplate __global__ void k<int>();\n\
        /// @threads (\ntemplate <class T> __global__ void unused() {}";
    let expected = [
        "a.cu:1 the template's `T` is no known integer in `k<int>`",
        "a.cu:4 expected a number or a name at the end of the clause",
    ];
    assert_eq!(faults_in("a.cu", text), expected);
}

#[test]
fn what_depends_on_the_device_has_no_value() {
    for definition in ["#define N 4\n#else\n#define N 8", "enum { N = 4 };\n#else\nenum { N = 8 };"] {
        let kernel = "/// @threads N\n__kernel void k() {}";
        let text = format!("#ifdef cl_khr_fp64\n{definition}\n#endif\n{kernel}");
        assert_eq!(faults_in("a.cl", &text), ["a.cl:6 `N` has no one value here: it depends on `cl_khr_fp64`"]);

        let text =
            format!("#if __CUDA_ARCH__ >= 900\n{definition}\n#endif\n{}", kernel.replace("__kernel", "__global__"));
        let tree = Tree::new(&[("a.cu", &text)]);
        let builder = tree.builder().contracts().cuda_architecture(80);
        assert_eq!(values(&builder.clone().cuda_architecture(86)), ["N 8"]);
        let expected = ["a.cu:6 `N` has no one value here: it depends on `__CUDA_ARCH__`"];
        assert_eq!(faults(&tree, &builder.cuda_architecture(90)), expected);
    }
    let tree = Tree::new(&[("a.cl", "/// @threads N\nkernel void k() {}")]);
    assert_eq!(faults(&tree, &tree.builder().contracts().define_at_run_time("N")).len(), 1);

    let text = "#if __CUDA_ARCH__ >= 900\n#define T double\n#else\n#define T float\n#endif\n\
        /// @threads 1 @length tile = 1\n__global__ void k() { extern __shared__ T tile[]; }";
    let tree = Tree::new(&[("a.cu", text)]);
    assert_eq!(
        faults(&tree, &tree.builder().contracts().cuda_architecture(80).cuda_architecture(90)),
        ["a.cu:6 the kernel has no argument `tile`, and no such `extern __shared__` array of one type"]
    );
}

#[test]
fn an_inactive_kernel_has_the_values_that_hold_once_it_is_switched_on() {
    let text = "#define SAME 2\n#ifdef FAST\n#define N 32\n#else\n#define N 8\n#endif\n#ifdef FAST\n\
        /// @threads N\nkernel void changed() {}\n/// @threads SAME\nkernel void same() {}\n\
        /// @threads UNKNOWN\nkernel void unknown() {}\n#endif";
    let tree = Tree::new(&[("a.cl", text)]);
    assert_eq!(values(&tree.builder().contracts()), ["N 32", "SAME 2"]);
    assert_eq!(threads(&tree.builder().contracts())[2], "unknown -");
}

#[test]
fn the_compiler_is_to_confirm_the_constants_that_last() {
    let text = "#define GONE 1\n#define KEPT 2\n/// @threads GONE, KEPT\nkernel void k() {}\n#undef GONE";
    let (code, texts) = generated(&Tree::new(&[("a.cl", text)]).builder().contracts().opencl_launchers());
    let all = code + &texts.replace(' ', "");
    assert!(all.contains("(KEPT)==2U") && !all.contains("(GONE)"), "{all}");
}

#[test]
fn ptx_takes_a_contract_from_the_build_script() {
    let text = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k(.param .u32 n) { ret; }";
    let tree = Tree::new(&[("a.ptx", text)]);
    let builder = tree.builder().contract("^k$", "@threads n @shared_bytes 4 * n");
    assert_eq!(contract(&builder, "k")["shared"][0]["length"], "4 * n");
    assert_eq!(inputs(&builder), ["n Value 0 0 U32"]);
}

const GLSL: &str = "#version 450
#define TILE 16
#define SUM 1 + 2
const uint ROWS = 3u;
layout(constant_id = 7) const uint BLOCK = 32;
layout(local_size_x_id = 7) in;
layout(binding = 0) buffer Samples { uint count; vec4 samples[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) uniform Shape { uint strides[2]; } shape;
layout(push_constant) uniform Push { float a; uint n; };

/// CONTRACT
void main() { samples[0].x = x[shape.strides[1] + n + BLOCK]; }
";
const GLSL_CONTRACT: &str = "@threads n * BLOCK @length samples = shape.strides[1] @length x = length(samples)";
const GLSL_INPUTS: [&str; 4] =
    ["n Value 3 4 U32", "BLOCK Constant 7", "shape.strides[1] Value 2 16 U32", "length(samples) Length 0"];

#[test]
#[ignore = "needs glslc"]
fn glsl_has_blocks_and_constants() {
    let with = |clause| Tree::new(&[("a.comp", &GLSL.replace("CONTRACT", &format!("{GLSL_CONTRACT}\n/// {clause}")))]);
    let builder = |tree: &Tree| tree.builder().glsl(Glslc::new()).define("GIVEN", 5).contracts();
    let tree = with("@requires TILE @requires ROWS @requires GIVEN");
    assert_eq!(values(&builder(&tree)), ["TILE 16", "ROWS 3", "GIVEN 5"]);
    assert_eq!(inputs(&builder(&tree)), GLSL_INPUTS);
    assert_eq!(elements(&builder(&tree)), ["16 16", "0 4"]);
    for (clause, cause) in [
        ("@requires SUM", "`SUM` is neither an argument nor an integer constant whose value is known"),
        ("@requires count", "`count` is not passed by value; the host knows only `length(count)`"),
        ("@nullable x", "`x` is a shader's binding, which is never null"),
    ] {
        let tree = with(clause);
        assert_eq!(faults(&tree, &builder(&tree)), [format!("a.comp:13 {cause}")]);
    }
}

#[test]
#[ignore = "needs glslc"]
fn spirv_takes_a_contract_by_its_file() {
    let tree = Tree::new(&[("a.comp", GLSL)]);
    for name in ["a.spv", "b.spv"] {
        crate::support::run(std::process::Command::new("glslc").current_dir(tree.root()).args(["a.comp", "-o", name]));
    }
    let builder = tree.builder().contract("a.spv#main", GLSL_CONTRACT);
    assert_eq!(inputs(&builder), GLSL_INPUTS);
    assert!(crate::support::json(&builder)["modules"][1]["kernels"][0]["contract"].is_null());
}

#[cfg(feature = "wgsl")]
#[test]
fn wgsl_has_constants_of_any_integer_type_and_overrides() {
    let text = "const N = 4; const HUGE = N << 33; const M: u32 = N * 2; const HALF = 0.5;
        @id(5) override BLOCK: u32 = 8;
        struct Shape { scale: f32, size: vec2u }
        struct Samples { count: u32, all: array<vec2f> }
        @group(0) @binding(0) var<uniform> shape: Shape;
        @group(0) @binding(1) var<storage, read_write> samples: Samples;
        /// @threads shape.size.y * BLOCK @length samples = N
        /// @requires M @requires HUGE
        @compute @workgroup_size(BLOCK) fn main() { samples.all[0].x = shape.scale; }";
    let tree = Tree::new(&[("a.wgsl", text)]);
    let builder = tree.builder().wgsl().contracts();
    assert_eq!(values(&builder), ["M 8", "HUGE 34359738368", "N 4"]);
    assert_eq!(inputs(&builder), ["shape.size.y Value 0 12 U32", "BLOCK Constant 5"]);
    assert_eq!(elements(&builder), ["8 8"]);
    assert_eq!(values(&builder.clone().contract("main", "@threads N + 1 @length samples = 1")), ["N+1 5"]);
    tree.write("a.wgsl", text.replace("@requires M", "@requires HALF"));
    let expected = ["a.wgsl:8 `HALF` is neither an argument nor an integer constant whose value is known"];
    assert_eq!(faults(&tree, &builder), expected);
}
