//! Contracts: their clauses, where they stand, and their faults.

mod consumers;
mod operands;
mod places;
mod random;

use kernel_registry_build::Builder;
use serde_json::{Value, json};

use crate::support::{Tree, json, kernel};

const COPY: &str = "kernel void copy(uint n, global const float* x, global float* y) {}";

/// The contract of this kernel in the first module.
fn contract(builder: &Builder, name: &str) -> Value {
    kernel(&json(builder)["modules"][0], name)["contract"].clone()
}

/// That of the kernel `k` in a file.
fn contract_in(file: &str, text: &str) -> Value {
    contract(&Tree::new(&[(file, text)]).builder().contracts(), "k")
}

/// Each kernel of the first module with the text of its threads, if it has a contract.
fn threads(builder: &Builder) -> Vec<String> {
    let line = |it: &Value| {
        format!("{} {}", it["name"].as_str().unwrap(), it["contract"]["threads"][0].as_str().unwrap_or("-"))
    };
    json(builder)["modules"][0]["kernels"].as_array().unwrap().iter().map(line).collect()
}

/// Each error as `file:line message`, without the words that all have.
fn faults(tree: &Tree, builder: &Builder) -> Vec<String> {
    let fault = |error: &str| {
        let message = error.lines().next().unwrap();
        let place = error.split_once("--> ").unwrap().1.lines().next().unwrap().rsplit_once(':').unwrap().0;
        let cause = message.strip_prefix("in the contract of `").map_or(message, |it| it.split_once("`: ").unwrap().1);
        format!("{place} {cause}")
    };
    tree.error(builder).split("error: ").skip(1).map(fault).collect()
}

fn faults_in(file: &str, text: &str) -> Vec<String> {
    let tree = Tree::new(&[(file, text)]);
    faults(&tree, &tree.builder().contracts())
}

#[test]
fn contracts_are_off_by_default() {
    let tree = Tree::new(&[(
        "a.cl",
        &format!("/// @threads n @length x, y = n\n{COPY}\n/// @threads ?\nkernel void k() {{}}"),
    )]);
    assert_eq!(threads(&tree.builder()), ["copy -", "k -"]);
    assert_eq!(faults(&tree, &tree.builder().contracts()), ["a.cl:3 expected a number or a name, found `?`"]);
}

#[test]
fn the_json_has_every_clause() {
    let text = "/// Does much. Write to me@threads.org about `@length`.
        /// @param n The width.
        /// @threads n, ceil_div(m, 2) @checks_bounds
        /// @work_group 16, 4
        /// @requires n % 4 == 0
        /// @requires m > 0
        /// @length x, bias = n * m
        /// @length y = length(x)
        /// @length tile = 64
        /// @nullable bias, y
        /// @write_only y
        kernel void k(uint n, int m, global const float* x, constant float* bias, global void* y, local int* tile) {}";
    let length = |name, length, nullable, write_only| json!({ "name": name, "length": length, "nullable": nullable, "write_only": write_only });
    let expected = json!({
        "threads": ["n", "ceil_div(m, 2)"],
        "checks_bounds": true,
        "work_group": ["16", "4"],
        "requires": ["n % 4 == 0", "m > 0"],
        "lengths": [
            length("x", "n * m", false, false),
            length("bias", "n * m", true, false),
            length("y", "length(x)", true, true),
            length("tile", "64", false, false),
        ],
        "shared": [],
    });
    assert_eq!(contract_in("a.cl", text), expected);
    assert_eq!(contract_in("a.cl", &format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
}

#[test]
fn dynamic_shared_memory_is_named_or_counted_in_bytes() {
    let shared = |text| contract_in("a.cu", text)["shared"].take();
    let inside = "/// @threads n @length tile = 2 * n\n__global__ void k(int n) { extern __shared__ double tile[]; }";
    assert_eq!(shared(inside), json!([{ "length": "2 * n", "element_size": 8 }]));
    let outside = "extern __shared__ short tile[];\n/// @threads n @length tile = n @shared_bytes 64\n__global__ void k(int n) { tile[0] = 1; }";
    assert_eq!(shared(outside), json!([{ "length": "n", "element_size": 2 }, { "length": "64", "element_size": 1 }]));
    let indirect = "__device__ void f() { extern __shared__ int a[]; }\n/// @threads 1\n__global__ void k() { f(); }";
    assert_eq!(
        faults_in("a.cu", indirect),
        ["a.cu:2 it has neither a `@length` for the `extern __shared__` array nor `@shared_bytes`"]
    );
}

#[test]
fn a_clause_goes_on_only_where_an_operator_stands_at_the_break() {
    for (comment, expected) in [
        ("/// @requires n\n/// is the count", "n"),
        ("/// @requires n +\n/// 1", "n + 1"),
        ("/// @requires n\n///     * 2", "n * 2"),
        ("/// @requires n\n///     != 3", "n != 3"),
        ("/// @requires n\n///     == 3", "n == 3"),
        ("/// @requires min(\n/// n,\n/// 2\n/// )", "min( n, 2 )"),
        ("/** @requires n\n *  * 2\n */", "n * 2"),
        ("/// @requires n\n///\n/// - a list", "n"),
    ] {
        let text = format!("/// @threads n\n{comment}\nkernel void k(int n) {{}}");
        for text in [text.replace('\n', "\r\n"), text] {
            assert_eq!(contract_in("a.cl", &text)["requires"], json!([expected]), "{text}");
        }
    }
}

#[test]
fn a_malformed_clause_is_an_error_at_its_line() {
    for (clause, cause) in [
        ("@threads n", "there is a second `@threads`"),
        ("@work_group 1, 1, 1, 1", "`@work_group` has 4 axes, and a launch has at most 3"),
        ("@work_group 0", "a work-group cannot be empty"),
        ("@work_group", "expected a number or a name at the end of the clause"),
        ("@checks_bounds always", "expected the end of the clause, found `always`"),
        ("@require n", "`@require` is no tag, and `@requires` is one"),
        ("@lenght y = n", "`@lenght` is no tag, and `@length` is one"),
        ("@requires m", "`m` is neither an argument nor an integer constant whose value is known"),
        ("@requires 0 < n < 8", "comparisons cannot be chained; join them with `&&`"),
        ("@requires (n", "expected `)` at the end of the clause"),
        ("@requires n ? 1", "expected `:` at the end of the clause"),
        ("@requires n = 1", "expected the end of the clause, found `=`"),
        ("@requires n > 1.5", "`1` does not begin an integer"),
        ("@requires 08", "`08` does not begin an integer"),
        ("@requires 1 / 0", "`1 / 0` divides by zero"),
        ("@requires 1 << 127", "`1 << 127` is beyond 128 bits"),
        ("@requires 1 >> -1", "`1 >> -1` shifts by a negative number"),
        ("@requires abs(n)", "`abs` is none of min, max, ceil_div, length, width, height and depth"),
        ("@requires min(n)", "expected `,`, found `)`"),
        ("@requires a > 0", "`a` does not give an integer"),
        ("@requires x[0]", "`x` is not passed by value; the host knows only `length(x)`"),
        ("@requires v.z", "`v` has no member `z` whose place is known"),
        ("@requires v[2]", "`v` has no element 2 whose place is known"),
        ("@requires v[n]", "the subscript `n` is no constant"),
        ("@requires s.bits", "`s` has no member `bits` whose place is known"),
        ("@requires length(n)", "`n` is no pointer, buffer or image"),
        ("@requires width(x)", "`x` is no image, and has a `length`"),
        ("@requires length(image)", "`image` is an image, and has a `width`"),
        ("@requires n × 2", "expected the end of the clause, found `×`"),
        ("@length x = 1", "`x` has a second `@length`; write `max(…, …)`"),
        ("@length y n", "expected `=`, found `n`"),
        ("@length y = -1", "`-1` is -1, and a count cannot be negative"),
        ("@length z = 1", "the kernel has no argument `z`"),
        ("@length image = 1", "`image` is an image; write `@requires width(image) >= …`"),
        ("@nullable tile", "`tile` is no buffer"),
        ("@write_only x", "the kernel cannot write to `x`"),
        ("@shared_bytes 4", "only CUDA has dynamic shared memory"),
    ] {
        // The prose repeats the clause, so that only its place tells the right line.
        let text = format!(
            "struct S {{ int bits : 3; }};\n/// @threads n @length x, tile = n\n/// {clause}\n///\n/// See `{clause}`.\n\
             kernel void k(int n, float a, int2 v, struct S s, global const int* x, global int* y, local int* tile, image2d_t image) {{}}"
        );
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            assert_eq!(faults_in("a.cl", &text), [format!("a.cl:3 {cause}")]);
        }
    }
}

#[test]
fn an_incomplete_contract_is_an_error_at_its_first_clause() {
    let text = "struct P { global int* to; };
        /// Text.
        /// @length x = 1
        kernel void a(global int* x) {}
        /// @threads 1
        kernel void b(global int* x, local int* y) {}
        /// @threads 1
        kernel void c(struct P p) {}
        /// @threads 1 @length p = 1
        kernel void d(global struct P* p) {}
        /// @threads 64
        /// @work_group 32
        __attribute__((reqd_work_group_size(64, 1, 1))) kernel void e() {}";
    let expected = [
        "a.cl:3 it has no `@threads`",
        "a.cl:5 it has no `@length` for `x`, `y`",
        "a.cl:7 `p` holds a pointer, and `run` takes only memory whose length it knows",
        "a.cl:9 `p` holds a pointer, and `run` takes only memory whose length it knows",
        "a.cl:12 the kernel's work-groups are of [64, 1, 1]",
    ];
    assert_eq!(faults_in("a.cl", text), expected);
    let text =
        "/// @threads 1\n__global__ void a(int*) {}\n/// @threads 1 @length x = 1\n__global__ void b(Other* x) {}";
    let expected =
        ["a.cu:1 a pointer has no name that `@length` could give", "a.cu:3 the size of the elements of `x` is unknown"];
    assert_eq!(faults_in("a.cu", text), expected);
}

#[test]
fn clauses_and_their_words_are_limited() {
    let with = |clauses: String| format!("/// @threads n\n{clauses}kernel void k(int n) {{}}");
    let many = |count| with("/// @requires n\n".repeat(count));
    assert_eq!(contract_in("a.cl", &many(1023))["requires"].as_array().unwrap().len(), 1023);
    assert_eq!(faults_in("a.cl", &many(1024)), ["a.cl:1025 there are more than 1024 clauses"]);
    let nested = |depth| with(format!("/// @requires {}-n{}\n", "(".repeat(depth), ")".repeat(depth)));
    assert!(contract_in("a.cl", &nested(127)).is_object());
    for text in [nested(128), nested(100_000), with(format!("/// @requires {}n\n", "!".repeat(100_000)))] {
        let tree = Tree::new(&[("a.cl", &text)]);
        let error = tree.error(&tree.builder().contracts());
        assert!(error.contains("a clause has more than 256 words") && error.contains("a.cl:2"), "{error}");
    }
}
