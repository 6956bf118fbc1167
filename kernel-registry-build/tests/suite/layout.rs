//! Sizes, alignments and offsets, held against the compilers.

mod generator;

use std::fmt::Write;

use serde_json::{Value, json};

use self::generator::Generator;
use crate::support::{Tree, column, json, kernel, module, run, tool};

#[test]
#[ignore = "needs clang"]
fn random_records_agree_with_clang() {
    check_random_records("a.cl", 90);
}

#[test]
#[ignore = "needs nvcc"]
fn random_records_agree_with_nvcc() {
    check_random_records("a.cu", 85);
}

/// `LAYOUT_SEEDS` asks for more batches than the usual two.
fn check_random_records(file: &str, least_percent_known: usize) {
    const RECORDS: usize = 400;
    let seeds = std::env::var("LAYOUT_SEEDS").map_or(2, |count| count.parse().unwrap());
    let is_cuda = file.ends_with(".cu");
    let (mut known, mut all) = (0, 0);
    for seed in 0..seeds {
        let mut generator = Generator::new(seed, is_cuda);
        (0..8).for_each(|_| generator.add_enum());
        (0..RECORDS).for_each(|_| generator.add_record());
        generator.add_unfollowed_pragma();
        (0..4).for_each(|_| generator.add_record());
        let (keyword, space) = if is_cuda { ("__global__", "") } else { ("kernel", "global") };
        let mut source = generator.source;
        for record in &generator.records {
            writeln!(source, "{keyword} void take_{0}({space} {0}* p) {{}}", record.name).unwrap();
        }
        let read = module(file, &source);
        let mut assertions = Assertions::new(file, &source);
        for record in &generator.records {
            let ours = structure(&read, &record.name);
            all += 1;
            if ours["size"].is_null() {
                continue;
            }
            known += 1;
            let context = record.text.replace('\n', " ");
            assertions.layout(&record.name, ours, &context);
            let offsets = offsets(&read, ours, &record.fields);
            for (field, offset) in record.fields.iter().zip(offsets) {
                assertions.add(&format!("OFFSET({}, {field}) == {offset}", record.name), &context);
            }
        }
        assertions.check();
    }
    println!("{known} of {all} layouts are known");
    assert!(known * 100 >= all * least_percent_known, "only {known} of {all} layouts are known");
}

fn structure<'a>(module: &'a Value, name: &str) -> &'a Value {
    let mut structs = module["structs"].as_array().unwrap().iter();
    structs
        .find(|found| found["name"].as_str().unwrap().rsplit(' ').next() == Some(name))
        .unwrap_or_else(|| panic!("no struct `{name}`"))
}

/// The offsets of these members, which are in order. Those of an anonymous member end in `a` and `b`.
fn offsets(module: &Value, record: &Value, names: &[String]) -> Vec<u64> {
    let fields = record["fields"].as_array().unwrap();
    let mut anonymous = fields.iter().filter(|field| field["type"].as_str().unwrap().ends_with("(unnamed)"));
    let offset = |field: &Value| field["offset"].as_u64().unwrap();
    let mut offsets = Vec::new();
    for name in names.iter().filter(|name| !name.ends_with('b')) {
        if let Some(field) = fields.iter().find(|field| field["name"] == **name) {
            offsets.push(offset(field));
            continue;
        }
        let start = offset(anonymous.next().unwrap());
        let inner = module["structs"].as_array().unwrap().iter().find(|inner| inner["fields"][0]["name"] == **name);
        offsets.extend(inner.unwrap()["fields"].as_array().unwrap().iter().map(|field| start + offset(field)));
    }
    assert_eq!(offsets.len(), names.len());
    offsets
}

/// A source with static assertions of our figures, for its compiler to confirm.
struct Assertions {
    file: String,
    text: String,
}

impl Assertions {
    fn new(file: &str, source: &str) -> Self {
        Self { file: file.to_owned(), text: format!("{source}\n#define OFFSET(T, m) __builtin_offsetof(T, m)\n") }
    }

    fn add(&mut self, assertion: &str, context: &str) {
        let keyword = if self.file.ends_with(".cu") { "static_assert" } else { "_Static_assert" };
        writeln!(self.text, "{keyword}({assertion}, {:?});", format!("{assertion}: {context}")).unwrap();
    }

    fn layout(&mut self, ty: &str, ours: &Value, context: &str) {
        assert!(!ours["size"].is_null(), "the size of `{ty}` is unknown");
        self.add(&format!("sizeof({ty}) == {} && __alignof__({ty}) == {}", ours["size"], ours["align"]), context);
    }

    fn check(self) {
        let tree = Tree::new(&[(&self.file, &self.text)]);
        let (mut compiler, options) = if self.file.ends_with(".cu") {
            // `-c` and not `--ptx`, so that the host's compiler has to agree as well.
            (tool("NVCC", "nvcc"), "-std=c++17 -c -w")
        } else {
            (tool("CLANG", "clang-15"), "-cl-std=CL2.0 -target spir64 -fsyntax-only -w")
        };
        run(compiler.args(options.split(' ')).arg(&self.file).current_dir(tree.root()));
    }
}

/// The JSON of an argument of each of these types.
fn arguments(file: &str, prelude: &str, types: &[String]) -> Vec<Value> {
    let keyword = if file.ends_with(".cu") { "__global__" } else { "kernel" };
    let parameters: Vec<_> = types.iter().enumerate().map(|(index, ty)| format!("{ty} a{index}")).collect();
    let read = module(file, &format!("{prelude}\n{keyword} void k({}) {{}}", parameters.join(", ")));
    let args = kernel(&read, "k")["args"].as_array().unwrap().clone();
    assert_eq!(args.len(), types.len());
    args
}

fn check_types(file: &str, prelude: &str, types: &[String]) {
    let args = arguments(file, prelude, types);
    let unknown: Vec<_> = types.iter().zip(&args).filter(|(_, arg)| arg["size"].is_null()).map(|(ty, _)| ty).collect();
    assert!(unknown.is_empty(), "sizes are unknown: {unknown:?}");
    let mut assertions = Assertions::new(file, prelude);
    for (ty, arg) in types.iter().zip(&args) {
        assertions.layout(ty, arg, "");
    }
    assertions.check();
}

/// Every way to join one word from each list.
fn combinations(lists: &[&str]) -> Vec<String> {
    let extend = |starts: Vec<String>, list: &&str| {
        starts.iter().flat_map(|start| list.split('|').map(move |word| format!("{start}{}", word.trim()))).collect()
    };
    lists.iter().fold(vec![String::new()], extend)
}

#[test]
#[ignore = "needs clang"]
fn built_in_types_agree_with_clang() {
    let types = [
        combinations(&["char|uchar|short|ushort|int|uint|long|ulong|half|float|double", "|2|3|4|8|16"]),
        combinations(&["atomic_", "int|uint|long|ulong|float|double|flag|size_t|intptr_t|uintptr_t|ptrdiff_t"]),
        combinations(&["bool|size_t|ptrdiff_t|intptr_t|uintptr_t|cl_mem_fence_flags|unsigned|long unsigned int"]),
    ];
    check_types("a.cl", "#pragma OPENCL EXTENSION all : enable", &types.concat());
}

#[test]
#[ignore = "needs nvcc"]
fn built_in_types_agree_with_nvcc() {
    let headers = "array complex cstddef cstdint utility cuComplex.h cuda.h cuda_bf16.h cuda_fp16.h cuda_fp4.h \
        cuda_fp6.h cuda_fp8.h cuda/std/array cuda/std/complex cuda/std/cstdint cuda/std/utility thrust/complex.h";
    let prelude: String = headers.split(' ').map(|header| format!("#include <{header}>\n")).collect();
    let types = [
        combinations(&["char|uchar|short|ushort|int|uint|long|ulong|longlong|ulonglong|float|double", "1|2|3|4"]),
        combinations(&["long|ulong|longlong|ulonglong|double", "4_16a|4_32a"]),
        combinations(&["|std::|cuda::std::", "int|uint", "|_least", "8_t|16_t|32_t|64_t"]),
        combinations(&["|std::", "size_t|ptrdiff_t|intptr_t|uintptr_t|intmax_t|uintmax_t"]),
        combinations(&["half|__half|nv_half|__nv_half|nv_bfloat16|__nv_bfloat16", "|2"]),
        combinations(&["__half|__half2|__nv_bfloat16|__nv_bfloat162", "_raw"]),
        combinations(&["__nv_fp8", "|x2|x4", "_e4m3|_e5m2|_e8m0|_storage_t"]),
        combinations(&["__nv_fp6", "|x2|x4", "_e2m3|_e3m2|_storage_t"]),
        combinations(&["__nv_fp4", "|x2|x4", "_e2m1|_storage_t"]),
        combinations(&["std|cuda::std|thrust", "::complex", "<float>|<double>"]),
        combinations(&["std|cuda::std", "::array<short3, 5>|::pair<char, double>|::pair<int, short>"]),
        combinations(&["cuda", "TextureObject_t|SurfaceObject_t|Stream_t|Event_t|Array_t|GraphExec_t|Error_t"]),
        combinations(&["cudaExtent|cudaPos|cudaPitchedPtr|CUtexObject|CUsurfObject|CUdeviceptr|CUtensorMap|dim3"]),
        combinations(&["cuComplex|cuFloatComplex|cuDoubleComplex|ushort|uint|ulong|ssize_t|std::byte"]),
        combinations(&["bool|wchar_t|char16_t|char32_t|long long|unsigned __int128|__int128_t|__uint128_t"]),
    ];
    check_types("a.cu", &prelude, &types.concat());
}

/// The toolkit's wheels that the tests install have no cuRAND. These are the figures of cuRAND 10.4.
#[test]
fn curand_states_have_their_layout() {
    let states = "|XORWOW|Philox4_32_10|MRG32k3a|Sobol32|ScrambledSobol32|Sobol64|ScrambledSobol64";
    for suffix in ["", "_t"] {
        let args = json!(arguments("a.cu", "", &combinations(&["curandState", states, suffix])));
        assert_eq!(column(&args, "size"), json!([48, 48, 64, 48, 140, 140, 536, 536]));
        assert_eq!(column(&args, "align"), json!([8, 8, 16, 8, 4, 4, 8, 8]));
    }
}

/// The names of the types in a fixture that begin with this word and a capital.
fn names_in(fixture: &str, prefix: &str) -> Vec<String> {
    let words = fixture.split(|c: char| !c.is_alphanumeric());
    let is_wanted = |word: &&str| word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let mut names: Vec<_> = words.filter(is_wanted).map(str::to_owned).collect();
    names.sort();
    names.dedup();
    assert!(!names.is_empty());
    names
}

#[test]
#[ignore = "needs clang"]
fn written_cases_agree_with_clang() {
    let fixture = include_str!("layout/cases.cl");
    check_types("a.cl", fixture, &names_in(fixture, "Case"));
}

#[test]
#[ignore = "needs nvcc"]
fn written_cases_agree_with_nvcc() {
    let fixture = include_str!("layout/cases.cu");
    check_types("a.cu", fixture, &names_in(fixture, "Case"));
}

#[test]
fn three_lanes_take_the_room_of_four_only_in_opencl() {
    let source = "typedef struct { char tag; float3 v; } S;";
    for (file, size, align) in [("a.cl", 32, 16), ("a.cu", 16, 4)] {
        let arg = &arguments(file, source, &["S".into()])[0];
        assert_eq!((&arg["size"], &arg["align"]), (&json!(size), &json!(align)));
    }
}

#[test]
fn long_follows_the_target_only_in_cuda() {
    let parameters = "(long a, ulong2 b, size_t c, S d) {}";
    let record = "typedef struct { char c; long l; } S;";
    let tree = Tree::new(&[
        ("a.cl", &format!("{record} kernel void a{parameters}")),
        ("b.cu", &format!("{record} __global__ void b{parameters}")),
    ]);
    for (triple, sizes) in [
        ("x86_64-unknown-linux-gnu", [8, 16, 8, 16]),
        ("aarch64-unknown-linux-gnu", [8, 16, 8, 16]),
        ("x86_64-pc-windows-msvc", [4, 8, 8, 8]),
    ] {
        let modules = &json(&tree.builder().target(triple))["modules"];
        assert_eq!(column(&modules[0]["kernels"][0]["args"], "size"), json!([8, 16, 8, 16]), "{triple}");
        assert_eq!(column(&modules[1]["kernels"][0]["args"], "size"), json!(sizes), "{triple}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_conformance_command_passes_and_can_fail() {
    let conformance = |tree: &Tree| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/conformance");
        let output = std::process::Command::new(script).arg(tree.root()).arg("-DREAL=float").output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let tree = Tree::new(&[("a.cl", "kernel void k(global REAL* x, read_only image2d_t i, sampler_t s, int3 n) {}")]);
    let (code, report) = conformance(&tree);
    assert!(code == Some(0) && report.contains("1 of 1 kernels exact"), "{report}");

    // The reader cannot know which compiler a driver has.
    tree.write("b.cl", "#ifdef __clang__\n#define T long\n#else\n#define T int\n#endif\nkernel void b(T n) {}");
    let (code, report) = conformance(&tree);
    assert!(code == Some(1) && report.contains("argument 0 has size null, but the compiler has 8"), "{report}");
}

#[test]
fn packing_that_outlasts_a_method_or_a_template_is_unknown() {
    for (function, size) in [
        ("void f() { PACK }", json!(9)),
        ("struct O { void f() { PACK } };", Value::Null),
        ("template <class T> void f() { PACK }", Value::Null),
        ("template <class T> void f() { PACK _Pragma(\"pack()\") }", json!(16)),
    ] {
        let source = format!("#define PACK _Pragma(\"pack(1)\")\n{function}\nstruct S {{ char c; double d; }};");
        assert_eq!(arguments("a.cu", &source, &["S".into()])[0]["size"], size, "{function}");
    }
}
