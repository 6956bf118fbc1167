//! Which kernels a contract is for.

use serde_json::json;

use super::{COPY, contract, faults, faults_in, threads};
use crate::support::{Tree, column, module};

fn threads_in(file: &str, text: &str) -> Vec<String> {
    threads(&Tree::new(&[(file, text)]).builder().contracts())
}

#[test]
fn a_comment_is_only_for_the_first_call_below_it() {
    let text = "#define OP(name) KERNEL void name() {}\n#define TWO(a, b) OP(a) OP(b)\n#define TYPE(name) typedef int name;\n\
        #define EXPORT\n#define WRAP(code) typedef int before; code\n\
        /// A\nOP(a)\nOP(b)\n/// C\nOP(c) OP(d)\n/// E\nTWO(e, f)\n/// G\nOP(g)\nKERNEL void h() {}\n\
        /// Of a type.\nTYPE(t)\nOP(i)\n/// J\nEXPORT\nOP(j)\n/// K\nWRAP(KERNEL void k() {})";
    for (file, keyword) in [("a.cl", "kernel"), ("a.cu", "__global__")] {
        let docs = column(&module(file, &text.replace("KERNEL", keyword))["kernels"], "doc");
        assert_eq!(docs, json!(["A", "", "C", "", "E", "E", "G", "", "", "J", "K"]));
    }
}

#[test]
fn a_comment_keeps_its_empty_lines() {
    let text = "/// One.\n///\n/// Two.\n/*\n * Three.\n */\nkernel void k() {}";
    assert_eq!(module("a.cl", text)["kernels"][0]["doc"], "One.\n\nTwo.\n\nThree.");
}

#[test]
fn a_macro_gives_its_contract_to_the_calls_that_have_none() {
    let text = "/// @threads N\n#define OP(name) kernel void name() {}\n#define N 1\n\
        /// Only words.\nOP(a)\n/// @threads 2\nOP(b)\nOP(c)\nkernel void plain() {}";
    assert_eq!(threads_in("a.cl", text), ["a N", "b 2", "c N", "plain -"]);
    let text = "/// Text.\n/// @threads m\n#define OP(name) kernel void name() {}\nOP(a)\nOP(b)";
    let cause = "a.cl:2 `m` is neither an argument nor an integer constant whose value is known";
    assert_eq!(faults_in("a.cl", text), [cause, cause]);
}

#[test]
fn only_the_macro_that_makes_a_kernel_gives_it_a_contract() {
    let macros = "#define KERNEL kernel\n\
        /// @threads 1\n#define ONE(T) KERNEL void one_##T() {}\n/// @threads 2\n#define TWO(T) KERNEL void two_##T() {}\n\
        #define BARE(T) KERNEL void bare_##T() {}\n";
    for (calls, expected) in [
        ("#define ALL(T) ONE(T) BARE(T)\nALL(a)", &["one_a 1", "bare_a -"][..]),
        ("#define ALL(T) ONE(T) TWO(T) kernel void own() {}\nALL(a)", &["one_a 1", "two_a 2", "own -"]),
        ("#define EACH(F) F(a) F(b)\nEACH(TWO)", &["two_a 2", "two_b 2"]),
        ("#define BOTH(F) ONE(a) F(a)\nBOTH(BARE)", &["one_a 1", "bare_a -"]),
        ("#define ALIAS ONE\nALIAS(a)", &["one_a 1"]),
        ("#define KEEP(code) code\nKEEP(ONE(a))", &["one_a 1"]),
        ("/// @threads 3\n#define ALL(T) ONE(T) BARE(T)\nALL(a)", &["one_a 3", "bare_a 3"]),
    ] {
        assert_eq!(threads_in("a.cl", &format!("{macros}{calls}")), expected, "{calls}");
    }
}

#[test]
fn a_definition_without_a_comment_has_the_contract_of_its_prototype() {
    let tree = Tree::new(&[
        ("a.cuh", "#define N 2\n/// @threads N\n__global__ void k();"),
        ("a.cu", "#include \"a.cuh\"\n__global__ void k() {}"),
    ]);
    assert_eq!(threads(&tree.builder().contracts()), ["k N"]);
}

#[test]
fn versions_that_the_device_chooses_between_need_one_contract() {
    let text = |test: &str, keyword: &str, first: &str| {
        format!(
            "#if {test}\n/// {first}\n{keyword} void k(int n) {{}}\n#else\n/// @threads n/2\n{keyword} void k(int n) {{}}\n#endif"
        )
    };
    for (file, test, keyword) in
        [("a.cl", "defined(cl_khr_fp16)", "kernel"), ("a.cu", "__CUDA_ARCH__ >= 900", "__global__")]
    {
        for first in ["@threads n", "Has none."] {
            let tree = Tree::new(&[(file, &text(test, keyword, first))]);
            let builder = tree.builder().contracts().cuda_architecture(80);
            for builder in [builder.clone(), builder.clone().cuda_architecture(90)] {
                let faults = faults(&tree, &builder);
                assert!(
                    faults.len() == 1 && faults[0].ends_with("`k` has another contract here, or none"),
                    "{faults:?}"
                );
            }
            assert_eq!(threads(&builder.contract("k", "@threads 1")), ["k 1", "k 1"]);
        }
        let tree = Tree::new(&[(file, &text(test, keyword, "Faster. @threads n / 2"))]);
        assert_eq!(threads(&tree.builder().contracts().cuda_architecture(80))[1], "k n/2");
    }
}

#[test]
fn an_inactive_version_with_another_contract_has_none() {
    let text = |first| {
        format!(
            "#ifdef FAST\n/// @threads {first}\nkernel void k() {{}}\n#else\n/// @threads 2\nkernel void k() {{}}\n#endif"
        )
    };
    assert_eq!(threads_in("a.cl", &text(1)), ["k -", "k 2"]);
    assert_eq!(threads_in("a.cl", &text(2)), ["k 2", "k 2"]);
}

#[test]
fn overloads_have_their_own() {
    let text = "/// @threads 1 @length x = 1\n__global__ void k(int* x) {}\n\
        /// @threads 2 @length x = 1\n__global__ void k(const int* x) {}\n__global__ void k(float x) {}";
    assert_eq!(threads_in("a.cu", text), ["k 1", "k 2", "k -"]);
}

#[test]
fn the_last_contract_of_the_build_script_replaces_the_comment() {
    let text = "#define N 4\n/// @threads nonsense\nkernel void a() {}\nkernel void ab() {}\n/// @threads 1\nkernel void c() {}";
    let tree = Tree::new(&[("a.cl", text)]);
    assert_eq!(
        threads(&tree.builder().contract("^a", "@threads N").contract("a.cl#ab", "@threads 3")),
        ["a N", "ab 3", "c 1"]
    );
}

#[test]
fn a_fault_in_the_build_script_is_an_error_at_its_call() {
    let tree = Tree::new(&[("a.cl", COPY)]);
    for (pattern, text, below, cause) in [
        ("none", "@threads 1", 0, "no kernel matches \"none\", which has a contract"),
        ("copy", "threads n", 0, "this contract has no clause, such as `@threads n`"),
        ("copy", "@threads n", 0, "it has no `@length` for `x`, `y`"),
        ("copy", "@threads n\n@length x, y = é", 1, "`é` is neither an argument nor an integer constant"),
        ("copy", "@threads n @param n", 0, "`@param` is no tag; they are @threads, @checks_bounds"),
        ("copy", "requires n > 0 @threads n @length x, y = n", 0, "`requires n > 0` is no clause"),
        ("copy", "@threads n @length x, y = n\nrequires n > 0", 0, "`requires n > 0` is no clause"),
    ] {
        let (builder, line) = (tree.builder().contract(pattern, text), line!());
        let faults = faults(&tree, &builder);
        assert!(
            faults.len() == 1 && faults[0].starts_with(&format!("{}:{} {cause}", file!(), line + below)),
            "{faults:?}"
        );
    }
    assert!(tree.error(&tree.builder().contract("(", "@threads 1")).contains("unclosed group"));
}

const PIPELINE: &str = "#define PLANES 2
__device__ void kernel_load(unsigned tid, const int* from, int* value) { *value = from[tid]; }
__device__ void kernel_store(unsigned tid, const int* value, int* to) { to[tid] = *value; }
/// @length from = tid @length to = PLANES * tid
/// MORE
__device__ void spread(unsigned tid, const int* from, int* to) {
    int value;
    kernel_load(tid, from, &value);
    kernel_store(tid, &value, to);
}
__device__ void kernel2D_number(int width, int height, int* cells) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) cells[y * width + x] = 1;
}";

#[test]
fn pipelines_and_loop_kernels_know_their_threads() {
    let tree = Tree::new(&[("a.cu", PIPELINE)]);
    let builder = tree.builder().pipelines().contract("number$", "@length cells = width * height");
    let with_contracts = Vec::from_iter(threads(&builder).into_iter().filter(|it| !it.ends_with('-')));
    assert_eq!(with_contracts, ["kernel2D_numberGrid width", "spreadMega tid"]);
    let grid = contract(&builder, "kernel2D_numberGrid");
    assert_eq!((&grid["threads"], &grid["checks_bounds"]), (&json!(["width", "height"]), &json!(true)));
    for (clause, fault) in [
        ("@threads tid", "a.cu:5 a pipeline and a loop kernel know their threads and work-groups already"),
        ("@shared_bytes 64", "a.cu:4 a pipeline and a loop kernel get no dynamic shared memory"),
    ] {
        tree.write("a.cu", PIPELINE.replace("MORE", clause));
        assert_eq!(faults(&tree, &builder), [fault]);
    }
}
