//! Loop kernels and chains of them: what their iterations may do, and what is generated. `launch-tests` runs them.

use serde_json::{Value, json};

use crate::pipelines::cuda_fault;
use crate::support::{Tree, column, json, kernel};

const HELPERS: &str = "int at(int x, int y, int pitch) { return y * pitch + x; } \
    void bump(global int* cell) { *cell += 1; } int read(global int* p, int i) { return p[i]; } \
    static inline float half_of(int x) { return x * 0.5f; } static inline unsigned int twice(int x) { return 2 * x; }";
const LOOPS: &str = "for (int y = 0; y < h; y++) for (int x = 0; x < w; x++)";

/// The module with this body for a loop kernel, or the error, which must be at the body's line.
fn read(body: &str) -> Result<Value, String> {
    let head = "void kernel2D_k(int w, int h, int total, global int* p, global float4* v) {";
    let tree = Tree::new(&[("m.cl", &format!("{HELPERS}\n{head}\n{} }}", body.replace("LOOPS", LOOPS)))]);
    match tree.builder().pipelines().read() {
        Ok(_) => Ok(json(&tree.builder().pipelines())["modules"][0].take()),
        Err(error) => Err(tree.relative(&error.to_string())),
    }
}

#[track_caller]
fn assert_refused(cause: &str, bodies: &[&str]) {
    for body in bodies {
        let error = read(body).err().unwrap_or_default();
        assert!(error.contains(cause) && error.contains(" m.cl:"), "{body}: {error}");
    }
}

#[test]
fn loops_that_cannot_be_a_range_are_refused() {
    assert_refused(
        "perfectly nested",
        &[
            "p[0] = 1;",
            "for (int y = 0; y < h; y++)",
            "for (int y = 0; y < h; y++) { for (int x = 0; x < w; x++) {} p[y] = 0; }",
        ],
    );
    assert_refused("not of the form", &["for (int y = 0; y < h; y += 2) for (int x = 0; x < w; x++) {}"]);
    assert_refused("no iteration changes", &["for (int y = 0; y < h; y++) for (int x = 0; x < y; x++) {}"]);
    assert_refused("jumps out of the loops", &["LOOPS if (x) break;", "LOOPS { return; }", "LOOPS goto end; end: ;"]);
}

#[test]
fn a_write_that_iterations_share_is_refused() {
    assert_refused(
        "is written by more than one iteration",
        &[
            "LOOPS p[y] += x;",
            "LOOPS p[x + y] = x;",
            "LOOPS p[y * w + x / 2] = x;",
            "LOOPS *p *= x;",
            "LOOPS *p += 0.5f;",
            "LOOPS *p += half_of(x);",
            "LOOPS *p += sqrt(v[x].x);",
            "LOOPS *p = *p - 2 * convert_float(x);",
            "LOOPS *p += x ? 1 : sin(v[x].x);",
            "LOOPS *p += max(-log(v[x].x), 0);",
            "LOOPS p[p[y * w + x]]++;",
            "LOOPS p[p[y * w + x]] = p[p[y * w + x]] + 1;",
            "LOOPS { global int* row = p + y; if (x) ++row[0]; }",
            "LOOPS { global int* all = p; all[0] = x + y; }",
            "LOOPS bump(p + at(0, y, w));",
            "LOOPS p++;",
            "LOOPS x++;",
            "int last[2]; LOOPS last[x & 1] = y;",
            "LOOPS { { int total = x + y; } total = x; }",
        ],
    );
}

#[test]
fn a_read_of_what_another_iteration_writes_is_refused() {
    assert_refused(
        "by one iteration while another may write it",
        &[
            "LOOPS if (x > 0) p[y * w + x] += p[y * w + x - 1];",
            "LOOPS p[at(x, y, w)] = read(p, at(x, y + 1, w));",
            "LOOPS for (int k = 1; k < 3; k++) p[y * w + x] += p[y * w + x + k];",
            "LOOPS { total += x; p[y * w + x] = total; }",
            "LOOPS { total += x; total = max(total, y); }",
            "LOOPS h += x;",
            "LOOPS *p += p[y * w + x];",
        ],
    );
}

#[test]
fn independent_iterations_become_one_kernel() {
    for body in [
        "LOOPS bump(&p[at(x, y, total)]);",
        "LOOPS p[2 * (y * w + x)] = p[2 * (y * w + x) + 1];",
        "LOOPS v[y * w + x].x = v[y * w + x + 1].y;",
        "LOOPS if ((x + y) % 2) p[y * w + x] = p[y * w + x - 1];",
        "LOOPS p[(y * w + x / 2) + x % 2 * total] += 1;",
        "LOOPS for (int k = 0; k < 3; k++) p[3 * (y * w + x) + k] += p[3 * (y * w + x)];",
        "LOOPS if (x == 0) p[y] = y;",
        "LOOPS p[y * 256 + x % 256] = x;",
        "LOOPS if (v[y * w + x].x < 0) *p = 1;",
        "LOOPS p[1 + atomic_inc(p)] = x;",
        "LOOPS p[x / 2 + y] = 0;",
        "LOOPS if (x < 8) p[y * w + x] += p[y * w + x + 8];",
        "LOOPS for (int k = total; k < 9 * total; k += total) p[y * w + x] += p[y * w + x + k];",
        "LOOPS { float whole; v[y * w + x].w = fract(v[y * w + x].w, &whole); }",
    ] {
        assert_eq!(
            read(body).map(|module| column(&module["kernels"], "name")),
            Ok(json!(["kernel2D_kGrid"])),
            "{body}"
        );
    }
}

#[test]
fn each_form_of_a_reduction_is_a_tree_in_two_passes() {
    for body in [
        "LOOPS *p += x;",
        "LOOPS p[total]--;",
        "LOOPS *p += abs(x - y) * popcount(x) + (isnan(v[x].x) ? 1 : convert_int_rte(v[x].y));",
        "LOOPS { p[0] += (int)sqrt(v[x].x); p[1] += sqrt(v[x].x) < 2; p[2] += at(x, y, w) + twice(x); }",
        "LOOPS *p = *p + x - y;",
        "LOOPS { p[0] = min(x, p[0]); if (y > p[1]) p[1] = y; p[2] = p[2] < x ? x : p[2]; }",
        "float4 sum = 0; LOOPS sum += v[y * w + x]; p[0] = sum.x;",
        "LOOPS v->y = fmax(v->y, (float)p[y * w + x]);",
    ] {
        let module = read(body).unwrap_or_else(|error| panic!("{body}: {error}"));
        let expected = json!([{"kernel": "kernel2D_kLoop", "group": [64], "join": "kernel2D_kJoin"}]);
        assert_eq!(module["chains"][0]["loops"], expected, "{body}");
    }
}

#[test]
fn a_sum_into_an_integer_goes_by_the_result_of_a_cuda_function() {
    let fault = |head: &str| {
        cuda_fault(&format!(
            "{head} {{ return x; }}
            __device__ void kernel1D_k(int n, int* sum) {{ for (int i = 0; i < n; i++) *sum += term(i); }}"
        ))
    };
    assert_eq!(fault("static __device__ __forceinline__ long long term(int x)"), "");
    assert_eq!(fault("__host__ __device__ inline auto term(int x) -> short"), "");
    assert!(fault("__device__ float term(int x)").contains("no reduction"));
    assert!(fault("__device__ auto term(float x)").contains("no reduction"));
}

#[test]
fn cpp_that_is_not_understood_is_left_to_the_compiler() {
    let fault = |body: &str| {
        cuda_fault(&format!(
            "struct P {{ float x; int n; }}; __device__ float& element(float* p, int i) {{ return p[i]; }}
            __device__ void kernel1D_k(int n, P* ps, float* out, int* to) {{
                for (int i = 0; i < n; i++) {{ {body} }} }}"
        ))
    };
    for body in [
        "P& p = ps[i]; p.x += 1; p.n++;",
        "auto* p = &ps[i]; p->x *= 2; ++p->n;",
        "DATA_T sum = 0; ns::Vec<3> v(1); sum += 1; v[0] = sum; v.at(1) = 2; out[i] = (DATA_T)sum;",
        "for (int k = 0, m = 1; k < 3; k++, m *= 2) out[i] += m;",
        "float sums[2] = {ps->x, 0}; sums[0] += 1; float& first = sums[0]; first = 2;",
        "struct P p; p.x = 1; ps[to[i]] = p; if (i) ++ps[i].n; else ps[i].n--;",
        "float* cell = out + 2 * i; *cell++ = 1; *cell = 2; *(out + i) += 1;",
        "int sum = 0; for (int k : {1, 2}) { if (k > i) break; sum += k; } to[i] = sum;",
        "auto [a, b] = pair<int, 2>(i); a += b; asm volatile(\"\" : \"+r\"(a)); to[i] = a;",
        "auto twice = [](float x) { return 2 * x; }; out[i] = twice(out[i]);",
        "element(out, i) += 1;",
        "reinterpret_cast<float4*>(out)[i] = float4{}; static_assert(sizeof(P) == 8, \"\");",
    ] {
        assert_eq!(fault(body), "", "{body}");
    }
    for body in ["float& sum = *out; sum += i;", "int& size = n; size = i;", "P& p = ps[to[i]]; p.n++;", "global++;"] {
        assert!(fault(body).contains("by more than one iteration"), "{body}");
    }
}

const KERNELS: &str =
    "void kernel1D_sum(global const float* x, int n, float* sum) { for (int i = 0; i < n; i++) *sum += x[i]; }
void kernel1D_scale(global float* x, int n, float by) { for (int i = 0; i < n; i++) x[i] *= by; }\n";

#[test]
fn a_function_that_calls_loop_kernels_is_a_chain() {
    let control = "/// Makes the sum 1.
        void normalize_all(global float* x, int n) { float sum = 0; kernel1D_sum(x, n, &sum); kernel1D_scale(x + 1, n - 1, 1 / sum); }";
    let tree = Tree::new(&[("m.cl", &format!("{KERNELS}{control}"))]);
    let module = &json(&tree.builder().pipelines().include_kernels("nothing"))["modules"][0];
    assert_eq!(
        (column(&module["chains"], "name"), &module["chains"][0]["doc"]),
        (json!(["normalize_all"]), &json!("Makes the sum 1."))
    );
    assert_eq!(
        column(&kernel(module, "normalize_allControl")["args"], "name"),
        json!(["x", "n", "kgen_frame", "kgen_flag"])
    );
    let program = tree.builder().pipelines().read().unwrap().program("m.cl", None).unwrap();
    insta::assert_snapshot!(program.split_once(control).unwrap().1);
}

#[test]
fn one_that_cannot_be_a_chain_stays_a_function_with_a_warning() {
    for (body, cause) in [
        ("x++; kernel1D_scale(x, n, 2);", "cannot be changed"),
        ("kernel1D_scale(n ? x : x + 1, n, 2);", "must be a parameter or the address"),
        ("kernel1D_scale(x, n, 2), n++;", "a statement of its own"),
        ("kernel1D_scale(x, n, 2); c(x, n / 2);", "it is recursive"),
        ("again: kernel1D_scale(x, n, 2); if (--n) goto again;", "cannot be made of this"),
        ("sampler_t nearest = 0; kernel1D_scale(x, n, 2);", "cannot be kept"),
        ("Unread value; kernel1D_scale(x, n, 2);", "cannot be stored"),
    ] {
        let tree = Tree::new(&[(
            "m.cl",
            &format!(
                "{KERNELS}void c(global float* x, int n) {{ {body} }}\nvoid d(global float* x) {{ float sum; kernel1D_sum(x, 1, &sum); }}"
            ),
        )]);
        let builder = tree.builder().pipelines().deny(kernel_registry_build::Warning::All);
        let warnings = tree.warnings(&builder).concat();
        assert!(
            warnings.contains("[no-chain]") && warnings.contains(cause) && warnings.contains("m.cl:3"),
            "{body}: {warnings}"
        );
    }
}

#[test]
fn the_kernels_of_a_chain_give_way_to_the_users_names() {
    let source = "void kernel1D_fill(int n, global int* x) { for (int i = 0; i < n; i++) x[i] = 1; }
        void both(global int* x) { kernel1D_fill(4, x); }
        kernel void bothControl(global int* x) { both(x); }";
    for other in ["constant int kernel1D_fillLoop[1] = {0};", "void f(int kernel1D_fillLoop) {}"] {
        let tree = Tree::new(&[("m.cl", &format!("{source} {other}"))]);
        let chain = &json(&tree.builder().pipelines())["modules"][0]["chains"][0];
        assert_eq!(chain["control"], "kgen_bothControl");
        assert_eq!(chain["loops"][0]["kernel"], "kgen_kernel1D_fillLoop", "{other}");
    }
}

#[test]
fn a_caller_that_cannot_be_a_kernel_leaves_the_module_as_it_was() {
    let fill = "void kernel1D_fill(int n, SPACE float* x) { for (int i = 0; i < n; i++) x[i] = 1; }";
    for (file, caller, cause) in [
        ("m.cl", "void c(SPACE float* x, size_t n) { kernel1D_fill(n, x); }", "no kernel take `size_t n`"),
        ("m.cl", "void c(SPACE float* x, bool b) { kernel1D_fill(b, x); }", "no kernel take `bool b`"),
        ("m.cu", "void c(float* x) { kernel1D_fill(1, x); } void c(float* x, int n) {}", "is overloaded"),
        ("m.cu", "void c(float* x) { glm::vec3 v; kernel1D_fill(1, x); }", "cannot be stored"),
        ("m.cu", "void c(float* x) { auto n = sqrtf(*x); kernel1D_fill(n, x); }", "has no known type"),
    ] {
        let (space, head) = if file == "m.cl" { ("global", "void") } else { ("", "__device__ void") };
        let tree = Tree::new(&[(file, &format!("{fill} {caller}").replace("SPACE", space).replace("void", head))]);
        let builder = tree.builder().pipelines();
        assert!(tree.warnings(&builder).concat().contains(cause), "{caller}");
        assert_eq!(column(&json(&builder)["modules"][0]["kernels"], "name"), json!(["kernel1D_fillGrid"]), "{caller}");
    }
}

#[test]
fn a_constant_before_the_loops_is_still_one_in_them() {
    let source = "template <int N> __device__ int times(int x) { return N * x; }
        __device__ void kernel1D_k(int n, int* p) { const int two = 2, four = two * two;
            for (int i = 0; i < n; i++) p[i] = times<four>(i); }";
    let tree = Tree::new(&[("m.cu", source)]);
    let program = tree.builder().pipelines().read().unwrap().program("m.cu", None).unwrap();
    assert!(program.contains("times < ((int)(((int)(2)) * ((int)(2)))) > ( i )"), "{program}");
}

#[test]
fn of_several_loops_one_that_cannot_be_parallel_is_a_warning() {
    let source = "void kernel1D_k(int n, int m, global int* p) { int h = 0;
        for (int k = 0; k < m; k++) h = h * 31 + k;
        for (int i = 0; i < n; i++) p[i] = h; }";
    let tree = Tree::new(&[("m.cl", source)]);
    let warnings = tree.warnings(&tree.builder().pipelines());
    assert!(
        matches!(&warnings[..], [only] if only.contains("a loop runs in one thread: `h`") && only.contains("m.cl:2"))
    );
    assert_eq!(
        column(&json(&tree.builder().pipelines())["modules"][0]["chains"][0]["loops"], "kernel"),
        json!(["kernel1D_kLoop"])
    );
}

#[test]
fn deep_or_doubling_code_ends_in_an_error() {
    let calls = String::from_iter((1..15).map(|i| {
        format!(
            "void kernel1D_{i}(int n) {{ kernel1D_{0}(n); kernel1D_{0}(n); for (int i = 0; i < n; i++); }}\n",
            i - 1
        )
    }));
    let tree = Tree::new(&[("m.cl", &format!("void kernel1D_0(int n) {{ for (int i = 0; i < n; i++); }}\n{calls}"))]);
    assert!(tree.error(&tree.builder().pipelines()).contains("too many calls"));
    let sum = format!("total = 1{}; LOOPS;", " + 1".repeat(100_000));
    assert_refused("nested more than 512 deep", &[&sum, &format!("{} total = 1; LOOPS;", "if (w)".repeat(2000))]);
}
