//! What pipelines generate and refuse. `launch-tests` runs them.

use serde_json::{Value, json};

use crate::support::{Tree, column, json, kernel};
use crate::work::{assert_linear, trees};

const SHRINK: &str = "void kernel_load(uint tid, global const float* src, float* v) { *v = src[tid]; }
void kernel_store(uint tid, const float* v, global float* dst) { dst[tid] = *v; }
bool kernel_halve(uint tid, float* v) { *v *= 0.5f; return *v > 1.0f; }
/// Halves until small.
void shrink(uint n, uint tid, global const float* src, global float* dst) {
    float v;
    kernel_load(tid, src, &v);
    for (uint i = 0; i < n; i++) { if (!kernel_halve(tid, &v)) break; }
    kernel_store(tid, &v, dst);
}
";

fn read(name: &str, text: &str) -> Value {
    json(&Tree::new(&[(name, text)]).builder().pipelines())["modules"][0].take()
}

#[test]
fn the_generated_source_and_plan() {
    let tree = Tree::new(&[("m.cl", SHRINK)]);
    let program = tree.builder().pipelines().read().unwrap().program("m.cl", None).unwrap();
    let plan = &read("m.cl", SHRINK)["pipelines"][0];
    insta::assert_snapshot!(format!("{}{}\n{}", program.split_once(SHRINK).unwrap().1, plan["scratch"], plan["steps"]));
    assert_eq!(json(&tree.builder())["modules"][0]["kernels"], json!([]));
}

#[test]
fn the_fused_kernel_is_an_ordinary_entry_with_its_thread_ids_marked() {
    let module = read("m.cl", SHRINK);
    let fused = kernel(&module, "shrinkMega");
    assert_eq!(
        (column(&fused["args"], "name"), column(&fused["args"], "extent")),
        (json!(["n", "tid", "src", "dst"]), json!([null, 0, null, null]))
    );
    assert_eq!(
        (&fused["doc"], &fused["file"], &fused["line"]),
        (&json!("Halves until small."), &json!("m.cl"), &json!(5))
    );
}

#[test]
fn the_fused_kernel_joins_what_its_stages_use() {
    let source = "typedef double real; __constant__ float gain, unused; texture<float> tex;
        __device__ real helper() { return gain + helper(); }
        __device__ void kernel_a(int* count) { atomicAdd(count, helper()); }
        __device__ void kernel_b(int unused) { real x = helper() + tex1Dfetch(tex, unused) * gain; }
        __device__ void both(int tid, int* count) { kernel_a(count); kernel_b(tid); kernel_a(count); }";
    let module = read("m.cu", source);
    assert_eq!(
        column(&kernel(&module, "bothMega")["uses"], "name"),
        json!(["helper", "kernel_a", "kernel_b", "gain", "tex", "atomics", "fp64"])
    );
}

#[test]
fn flags_spread_through_shared_stages_and_no_further() {
    let stages: String =
        ["a", "b", "c", "d"].map(|name| format!("bool kernel_{name}(uint tid) {{ return 1; }}\n")).concat();
    let controls = "void far(uint tid) { kernel_c(tid); }\nvoid near(uint tid) { kernel_b(tid); kernel_c(tid); }\n\
        void exits(uint tid) { if (kernel_a(tid)) return; kernel_b(tid); }\nvoid apart(uint tid) { kernel_d(tid); }";
    let module = read("m.cl", &(stages + controls));
    let has_flags = |list: &Value| column(list, "name").as_array().unwrap().contains(&json!("kgen_threadFlags"));
    assert_eq!([0, 1, 2, 3].map(|index| has_flags(&module["pipelines"][index]["scratch"])), [true, true, true, false]);
    assert_eq!(
        ["a", "b", "c", "d"].map(|name| has_flags(&kernel(&module, &format!("kernel_{name}Split"))["args"])),
        [true, true, true, false]
    );
}

#[test]
fn calls_that_bind_a_stage_alike_share_its_kernel() {
    let source = "bool kernel_s(uint tid, float* v, float by) { return 1; }
        void one(uint tid, float p) { float a, b; kernel_s(tid, &a, p); if (kernel_s(tid, &b, p)) return; kernel_s(tid, &a, b); }
        void two(float q, uint tid) { float c; kernel_s(tid, &c, q); }";
    let names = column(&read("m.cl", source)["kernels"], "name");
    assert_eq!(names, json!(["oneMega", "twoMega", "kgen_clearFlags", "kernel_sSplit", "kernel_sSplit_2"]));
}

#[track_caller]
fn assert_refused(head: &str, cases: &[(&str, &str)]) {
    for (body, cause) in cases {
        let tree =
            Tree::new(&[("m.cl", &format!("bool kernel_s(uint tid, float* v) {{ return 1; }}\n{head}\n{body} }}"))]);
        let error = tree.error(&tree.builder().pipelines());
        assert!(error.contains(cause) && error.contains("--> m.cl:3:"), "{body}: {error}");
    }
}

#[test]
fn anything_else_in_a_control_function_is_an_error_with_its_line() {
    assert_refused(
        "void c(uint tid, uint n, global float* p) { float v; kernel_s(tid, &v);",
        &[
            ("v = 1;", "can hold only"),
            ("p[tid] = v;", "can hold only"),
            ("while (n) kernel_s(tid, &v);", "can hold only"),
            ("barrier(0);", "can hold only"),
            ("return;", "can hold only"),
            ("float* alias = &v;", "can hold only"),
            ("if (v > 1) return;", "an `if` in a control function"),
            ("if (kernel_s(tid, &v)) break;", "an `if` in a control function"),
            ("if (kernel_s(tid, &v)) return; else kernel_s(tid, &v);", "an `if` in a control function"),
            ("if (kernel_s(tid, &v) && n) return;", "must stand alone"),
            ("bool hit = kernel_s(tid, &v);", "cannot assign, or call a stage"),
            ("kernel_s(n++, &v);", "cannot assign"),
            ("kernel_s(tid, (float*)&n);", "cannot change a parameter"),
            ("for (uint i = 0; i < tid; i++) {}", "the same in all threads"),
            ("for (uint i = 0; i <= n; i++) {}", "not of the form"),
            ("kernel_missing(tid);", "is not defined"),
            ("float kgen_threadFlags;", "is kept for the code"),
            ("} void cMega() {", "is kept for the code"),
            ("} void no_ids(uint tidY) { kernel_s(tidY, 0);", "needs integer thread ids"),
            ("float list[] = {1, 2};", "must be written out"),
            ("const int size = 2; float list[size];", "must be written out"),
            ("} void same(uint tid, int same) { kernel_s(tid, 0);", "the same name"),
            ("} typedef struct { float* to; } R; void d(uint tid) { R r; kernel_s(tid, r.to);", "holds a pointer"),
            ("} typedef struct { float a[2]; } P; void d(uint tid, P p) { kernel_s(tid, p.a);", "cannot change a"),
            ("DATA_T unknown; kernel_s(tid, &unknown);", "the size of the local `unknown` is unknown"),
        ],
    );
}

/// The error for this CUDA source, or nothing.
pub fn cuda_fault(source: &str) -> String {
    let tree = Tree::new(&[("m.cu", source)]);
    tree.builder().pipelines().read().err().map(|error| error.to_string()).unwrap_or_default()
}

#[test]
fn a_parameter_is_passed_by_reference_only_as_const() {
    let fault = |call: &str| {
        cuda_fault(&format!(
            "struct C {{ int a[2], n; int* to; }}; __device__ int next(int& n) {{ return n++; }}
            __device__ void kernel_ref(int& n) {{}} __device__ void kernel_pointer(int* n) {{}}
            __device__ void kernel_read(const int& n, const int* a) {{}}
            __device__ void c(int tid, int n, C c0, C* all) {{ for (int i = 0; i < n; i++) {call}; }}"
        ))
    };
    let changing = ["ref(n)", "ref((i))", "ref(tid)", "ref(c0.a[1])", "pointer(c0.a)", "read(next(n), 0)"];
    for call in changing {
        assert!(fault(&format!("kernel_{call}")).contains("cannot change a parameter"), "{call}");
    }
    for call in ["read(n, &i)", "read(c0.n, c0.a)", "ref(c0.to[tid])", "pointer(&all[tid].n)", "ref(all->a[n & 1])"] {
        assert_eq!(fault(&format!("kernel_{call}")), "", "{call}");
    }
}

#[test]
fn only_what_is_meant_as_a_control_function_is_one() {
    let stage = "__host__ __device__ void kernel_s(int tid) {}";
    assert_eq!(cuda_fault(&format!("{stage} int main() {{ while (1) kernel_s(0); }}")), "");
    assert_eq!(cuda_fault("struct F; __device__ int size(int tid, F& f) { return f.kernel_size(); }"), "");
    assert_eq!(read("m.cl", "kernel void kernel_a(int n) {} void helper() { kernel_a(1); }")["pipelines"].get(0), None);
    let control = "__device__ void c(int tid) { kernel_s(tid); }";
    assert!(cuda_fault(&format!("{stage} template <int N> {control}")).contains("it is a template"));
    assert!(cuda_fault(&format!("{stage} {control} {}", control.replace("int", "long"))).contains("is overloaded"));
}

#[test]
fn a_split_kernel_uses_its_stage_and_its_arguments() {
    let source = "constant float gain = 1; bool kernel_s(float by) { return 1; }
        void c(uint tid) { if (kernel_s(gain)) return; }";
    let module = read("m.cl", source);
    assert_eq!(column(&kernel(&module, "kernel_sSplit")["uses"], "name"), json!(["kernel_s", "gain"]));
    assert_eq!(kernel(&module, "kgen_clearFlags")["uses"].get(0), None);
}

#[test]
#[ignore = "needs valgrind"]
fn many_stages_and_control_functions_are_planned_in_linear_work() {
    let sources = |count: usize| {
        let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
        let stages = each(&|i| format!("bool kernel_s{i}(int* v) {{ return 1; }}\n"));
        let pair = |i| format!("void c{i}(int tid) {{ int v; kernel_s{i}(&v); kernel_s{}(&v); }}\n", (i + 1) % count);
        let (calls, list) = (each(&|i| format!("int v{i}; if (kernel_s{i}(&v{i})) return;")), "1,".repeat(25 * count));
        [
            format!("{stages}{}void exits(int tid) {{ int v; if (kernel_s0(&v)) return; }}", each(&pair)),
            format!("{stages}void all(int tid) {{ {calls} }}"),
            format!("void kernel1D_k(int n) {{ for (int i = 0; i < n; i++) {{ int t[] = {{ {list} }}; }} }}"),
        ]
    };
    let outcomes = assert_linear(120, |tree| tree.builder().pipelines(), |count| trees("m.cl", sources(count)));
    let counts = |module: Value| ["pipelines", "kernels"].map(|list| module[list].as_array().unwrap().len());
    assert_eq!(
        outcomes.into_iter().map(Result::unwrap).map(counts).collect::<Vec<_>>(),
        [[121, 242], [1, 122], [0, 1]]
    );
}

/// Each step launches a kernel of the module with one input for each argument, and each input exists.
fn is_consistent(module: &Value, pipeline: &Value, steps: &Value) -> bool {
    let arguments = |name: &Value| &kernel(module, name.as_str().unwrap())["args"];
    let sources = [("argument", arguments(&pipeline["fused"])), ("scratch", &pipeline["scratch"])];
    let exists = |input: &Value| {
        sources.iter().all(|(kind, list)| input[kind].as_u64().is_none_or(|index| list.get(index as usize).is_some()))
    };
    steps.as_array().unwrap().iter().all(|step| match step["inputs"].as_array() {
        Some(inputs) => {
            inputs.len() == arguments(&step["kernel"]).as_array().unwrap().len() && inputs.iter().all(exists)
        }
        None => exists(&step["bound"]) && is_consistent(module, pipeline, &step["steps"]),
    })
}

#[test]
fn mangled_pipelines_give_a_consistent_plan_or_an_error_with_its_line() {
    let grid =
        "void kernel1D_k ( int n , int * p ) { for ( int i = 0 ; i < n ; i ++ ) { int & a = p [ i ] ; a ++ ; } }";
    let device = (SHRINK.to_owned() + grid).replace("void ", "__device__ void ").replace("bool ", "__device__ bool ");
    let mut random = crate::support::Random(7);
    for (name, source) in [("m.cl", SHRINK), ("m.cu", &*device.replace("global ", ""))] {
        let words: Vec<_> = source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let (mut planned, mut refused) = (0, 0);
        for _ in 0..400 {
            let mut mangled = words.clone();
            for _ in 0..=random.below(3) {
                let odd = random.pick(&["", "::", "<", ">", "[", "]", "{", "}", "=", ".", "++", "&", "else "]);
                let other = random.pick(&words);
                mangled[random.below(words.len())] = random.pick(&[odd, other]);
            }
            let text = mangled.concat();
            let tree = Tree::new(&[(name, &text)]);
            match tree.builder().pipelines().read() {
                Ok(catalog) => {
                    let module = &serde_json::from_str::<Value>(&catalog.to_json()).unwrap()["modules"][0];
                    for pipeline in module["pipelines"].as_array().unwrap() {
                        assert!(is_consistent(module, pipeline, &pipeline["steps"]), "{text}\n{pipeline:#}");
                        planned += 1;
                    }
                }
                Err(error) => {
                    assert!(tree.holds_the_places_of(&error), "{text}\n{error}");
                    refused += 1;
                }
            }
        }
        assert!(planned > 40 && refused > 40, "{name}: {planned} planned, {refused} refused");
    }
}

/// Constructors, references, a pointer from one local to another, and qualified and templated stages.
const CPP: &str = "namespace n {
    struct Path { int weight = 3; const int* seed; };
    struct Rng { const int step; int state; __device__ Rng(int seed, int step) : step(step), state(seed) {} };
    __device__ void kernel_link(Path& path, const Rng& rng) { path.seed = &rng.state; }
    template <int N> __device__ bool kernel_next(Rng& rng) { return (rng.state += N * rng.step) % 3; }
}
__device__ void kernel_out(const n::Path* paths, int with, int& out) { out = paths->weight * *paths->seed + with; }
__device__ void walk(int tid, int* out) {
    n::Path paths[2];
    n::Rng rng(tid, 2), other{tid, 5};
    int offset = tid + 1;
    n::kernel_link(paths[0], rng);
    for (int i = 0; i < 2; i++) if (!n::kernel_next<2>(rng)) break;
    kernel_out(paths, other.step + offset, out[tid]);
}
#define x 0
";

#[test]
#[cfg(target_os = "linux")]
fn cuda_locals_are_constructed_and_keep_their_addresses() {
    use crate::support::{run, tool};
    let tree = Tree::new(&[("m.cu", CPP)]);
    let program = tree.builder().pipelines().read().unwrap().program("m.cu", None).unwrap();
    let mut host = "#include <new>\n#include <stdlib.h>\n#define __device__\n#define __global__
        struct { unsigned x; } blockIdx, blockDim, threadIdx;
        struct Buffer { void* at = calloc(8, 64); template <class T> operator T*() { return (T*)at; } } scratch[8];
        int argument0 = 8, argument1[8], expected[8];
        #define EACH for (auto& [id] = threadIdx = {0}; id < 8; id++)\n"
        .to_owned();
    fn calls(steps: &Value) -> String {
        let input = |input: &Value| match input.as_object().unwrap().iter().next().unwrap() {
            (kind, index) if kind == "scratch" => format!("scratch[{index}]"),
            (kind, index) if kind == "argument" => format!("argument{index}"),
            (_, number) => number.to_string(),
        };
        let call = |step: &Value| match step["inputs"].as_array() {
            Some(all) => {
                let inputs: Vec<_> = all.iter().map(input).collect();
                format!("EACH {}({});\n", step["kernel"].as_str().unwrap(), inputs.join(", "))
            }
            None => calls(&step["steps"]).repeat(2),
        };
        steps.as_array().unwrap().iter().map(call).collect()
    }
    let split = calls(&read("m.cu", CPP)["pipelines"][0]["steps"]);
    host += &format!(
        "{program}int main() {{ {split} EACH {{ walk(id, expected); if (expected[id] != argument1[id]) return 1; }} }}"
    );
    tree.write("host.cpp", host);
    run(tool("CXX", "c++").current_dir(tree.root()).args(["-std=c++17", "host.cpp", "-o", "host"]));
    run(&mut std::process::Command::new(tree.path("host")));
}

#[test]
#[cfg(all(feature = "nvcc", target_os = "linux"))]
#[ignore = "needs nvcc"]
fn the_cuda_forms_compile_bind_and_are_launched_by_the_plan() {
    use crate::consumer::INCLUDE;
    use crate::nvcc::{consumer, recorded};
    let shrink =
        SHRINK.replace("global ", "").replace("void ", "__device__ void ").replace("bool ", "__device__ bool ");
    let more = "namespace n { struct P { float3 x; }; __device__ void kernel_p(P* p, float* t) {}
        __device__ void cube(int tidX, int tidY, int tidZ) { P p = {}; float t[2]; kernel_p(&p, t); }
        __device__ void kernel1D_fill(int size, float* out) { for (int i = 0; i < size; i++) out[i] = 1; } }";
    let main = "fn main() {
        use kernel_registry::{cuda, pipeline::Form};
        use kernels::m::*;
        assert!(MODULE.kernels().len() == 18 && MODULE.kernels().iter().all(|kernel| MODULE.ptx().unwrap().contains(kernel.symbol().unwrap())));
        let context = cuda::context(0).unwrap();
        let (stream, mut shrink) = (context.default_stream(), ShrinkPipeline::new(&cuda::Program::load(&context, &MODULE).unwrap()).unwrap());
        let (src, mut dst) = (stream.alloc_zeros(1).unwrap(), stream.alloc_zeros(1).unwrap());
        for form in [Form::Fused, Form::Split] {
            unsafe { shrink.run(&stream, form, ShrinkMegaArgs { n: 2, tid: 65, src: &src, dst: &mut dst }) }.unwrap();
        }
    }";
    let calls = ".dir(\"k\").pipelines().cuda_launchers().nvcc(kernel_registry_build::Nvcc::ptx())";
    let consumer = consumer(
        "cuda_pipeline",
        calls,
        &[("k/m.cu", &(shrink + more + CPP)), ("src/main.rs", &format!("{INCLUDE}{main}"))],
    );
    let sizes = [
        ("shrinkMega", "4 4 8 8"),
        ("kgen_clearFlags", "4 8 4"),
        ("kernel_loadSplit", "4 8 8 8"),
        ("kernel_halveSplit", "4 8 8 4 4"),
        ("kernel_storeSplit", "4 8 8 8"),
    ];
    let named = [("1", "src"), ("2", "dst"), ("3", "flags"), ("4", "v")];
    let launches = named.iter().fold(recorded(&consumer, &sizes), |text, (number, name)| {
        text.replace(&format!("000000000{number}000000"), name)
    });
    let expected = "load .target sm_80
launch shrinkMega 02000000 41000000 src dst
launch kgen_clearFlags 41000000 flags 00000000
launch kernel_loadSplit 41000000 flags src v
launch kernel_halveSplit 41000000 flags v 00000000 02000000
launch kernel_halveSplit 41000000 flags v 00000000 02000000
launch kgen_clearFlags 41000000 flags fdffffff
launch kernel_storeSplit 41000000 flags v dst
";
    assert_eq!(launches.replace(" 2x1x1 64x1x1 0", ""), expected);
}

#[test]
fn a_split_kernel_has_each_macro_that_could_change_a_plan_with_it() {
    let source = "void kernel_s(uint tid) { IN_STAGE; }
        void first(uint tid) { kernel_s(tid); /* } */
        #if ONE
            for (int i = 0; i < 2; i++) { kernel_s(tid); }
        #endif
        #if TWO
            kernel_s(tid);
        #endif
        }
        #ifndef THREE
        #include \"second.h\"
        #endif\n";
    let second = "void second(uint tid) { for (int i = 0; i < FOUR; i++) kernel_s(tid); }";
    let tree = Tree::new(&[("m.cl", source), ("second.h", second)]);
    let builder = tree.builder().pipelines().define("FOUR", 4).define("IN_STAGE", 0);
    builder.out_dir(tree.path("out")).generate().unwrap();
    let baked = r#"[("FOUR",Some("4")),("ONE",None),("THREE",None),("TWO",None)]"#;
    assert!(tree.read("out/kernels.rs").replace(char::is_whitespace, "").contains(baked));
}
