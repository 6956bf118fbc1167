//! Classes: how they are found, what is made of them, and what is refused. `launch-tests` runs them against g++.

use kernel_registry_build::{Builder, Variant};
use serde_json::{Value, json};

use crate::support::{Random, Tree, column, json, kernel};

const HEADER: &str = "#pragma once
#include <vector>
#include <string>
/// Scales and sums.
class Stats {
public:
    /// Does both.
    void Run(const float* in, uint n);
    void Trace(uint tid, float* out) { float v; kernel_Load(tid, v); kernel_Store(tid, v, out); }
    std::string Describe() const { return [] { return \"host code\"; }(); }
    float m_gain = GAIN, m_sum, m_offset, m_unused;
    std::vector<float> m_scaled, m_spare;
private:
    void kernel1D_Scale(const float* in, uint n);
    void kernel1D_Sum(uint n) { m_sum = 0; for (uint i = 0; i < n; i++) m_sum += m_scaled[i]; }
    void kernel_Load(uint tid, float& v) { v = Scaled(tid); }
    void kernel_Store(uint tid, const float& v, float* out) { out[tid] = std::max(v, m_offset); }
    float Scaled(uint i) const { return m_scaled[i]; }
    std::string m_name = \"stats\";
};
";
const SOURCE: &str = "#include \"stats.h\"
void Stats::Run(const float* in, uint n) { kernel1D_Scale(in, n); kernel1D_Sum(n); }
void Stats::kernel1D_Scale(const float* in, uint n) {
    for (uint i = 0; i < n; i++) m_scaled[i] = in[i] * m_gain;
}
";

fn stats() -> (Tree, Builder) {
    let tree = Tree::new(&[("stats.h", HEADER), ("stats.cpp", SOURCE), ("main.cpp", "int main() { Stats stats; }")]);
    let builder = tree.builder().define("GAIN", "1.5f").class("Stats");
    (tree, builder)
}

/// Without the kernels that follow its functions.
fn functions(builder: &Builder, module: &str, variant: Option<&str>) -> String {
    let program = builder.read().unwrap().program(module, variant).unwrap();
    program.split_once("#line 1 \"<pipelines>\"").unwrap().0.split_once(module).unwrap().1.to_owned()
}

#[test]
fn a_class_becomes_functions_in_each_language() {
    let (tree, builder) = stats();
    let builder = builder.cuda_class("Stats");
    assert_eq!(tree.warnings(&builder), [""; 0]);
    insta::assert_snapshot!(functions(&builder, "stats.cpp", None) + &functions(&builder, "stats.cu", None));
}

#[test]
fn each_kernel_has_the_members_that_it_uses_and_the_fused_one_all_of_them() {
    let module = &json(&stats().1)["modules"][0];
    let members = |name: &str| {
        let uses = kernel(module, name)["uses"].as_array().unwrap().iter();
        Value::from_iter(uses.filter(|it| it["kind"] == "variable").map(|it| it["name"].clone()))
    };
    assert_eq!(members("kernel1D_ScaleLoop"), json!(["m_gain", "m_scaled"]));
    assert_eq!((members("kernel_LoadSplit"), members("kernel_StoreSplit")), (json!(["m_scaled"]), json!(["m_offset"])));
    assert_eq!(members("Stats_TraceMega"), json!(["m_offset", "m_scaled"]));
    let (class, fused) = (&module["classes"][0], kernel(module, "Stats_TraceMega"));
    assert_eq!(
        (&class["doc"], column(&class["methods"], "name")),
        (&json!("Scales and sums."), json!(["Trace", "Run"]))
    );
    assert_eq!(
        (&class["methods"][1]["doc"], &fused["file"], &fused["line"]),
        (&json!("Does both."), &json!("stats.h"), &json!(9))
    );
}

#[test]
fn a_variant_is_translated_with_its_own_defines() {
    let (_tree, builder) = stats();
    let builder =
        builder.variant("stats.cpp", Variant::new("one")).variant("stats.cpp", Variant::new("two").define("GAIN", 2));
    assert!(functions(&builder, "stats.cpp", Some("one")).contains("m_gain = 1.5f"));
    assert!(functions(&builder, "stats.cpp", Some("two")).contains("m_gain = 2.0f"));
}

#[test]
fn files_as_they_are_saved_give_the_same_program() {
    let (tree, builder) = stats();
    let clean = functions(&builder, "stats.cpp", None);
    tree.write("stats.h", [b"// \xe9\r\n", HEADER.replace('\n', "\r\n").as_bytes()].concat());
    let utf16 = format!("\u{feff}{}", SOURCE.trim_end());
    tree.write("stats.cpp", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(functions(&builder, "stats.cpp", None), clean);
}

#[test]
fn a_class_that_is_not_found_is_an_error() {
    let (tree, builder) = stats();
    assert!(
        tree.error(&builder.clone().class("Other"))
            .contains("no C++ file in the kernel folders defines the class `Other`")
    );
    tree.write("stats.cpp", SOURCE.lines().take(2).collect::<Vec<_>>().join("\n"));
    assert!(tree.error(&builder).contains("`kernel1D_Scale` is declared, but its definition is not found"));
}

const OUTSIDE: &str = "#include <vector>
template <class T> T twice(T x) { return x + x; } int twice(char x) { return 0; } int counter; union Bits { int i; float f; };
int down(int n) { return n ? down(n - 1) : 0; } struct Guard { int n; ~Guard() { n = 0; } }; struct Node { int* next; }; \
    struct Cache { mutable int hits; }; enum Side { LEFT }; struct Частица2 { int n; }; \
    float max(float a, float b) { return a; } float part(int x) { return x * 0.5f; }
struct C { int m, m_table[4]; std::vector<int> v; std::string name; int Next() { return m++; } \
    int Table(int i) { return m_table[i]; }
";

/// The error for a class with this in a loop kernel or a stage.
fn fault(method: &str) -> String {
    let tree = Tree::new(&[("c.h", &format!("{OUTSIDE}{method} }};"))]);
    let error =
        tree.builder().class("C").read().err().map(|error| tree.relative(&error.to_string())).unwrap_or_default();
    assert!(!error.contains("kgen_") && error.contains("--> c.h:"), "{method}: {error}");
    error
}

#[test]
fn a_container_does_not_hide_a_function_of_the_library() {
    let source = "struct C { std::vector<float> log, sin;
        void kernel1D_K(int n) { for (int i = 0; i < n; i++) log[i] = std::log(sin[i]); } };";
    let tree = Tree::new(&[("c.h", source)]);
    let program = functions(&tree.builder().class("C"), "c.h", None);
    assert!(program.contains("log_[i] = log(sin[i])"), "{program}");
}

#[test]
fn anything_outside_the_subset_is_an_error_with_its_line() {
    for (body, cause) in [
        ("p[i] = twice(i);", "it may be a template"),
        ("p[i] = counter;", "`counter` is a global or static variable"),
        ("Bits bits;", "the type `Bits`"),
        ("Guard guard;", "the type `Guard`"),
        ("Node node;", "the member `next`"),
        ("p[i] = name.size();", "std::string"),
        ("p[i] = rand();", "no function `rand`"),
        ("p[i] = [] { return 1; }();", "a lambda"),
        ("for (int x : m_table) p[i] += x;", "this form of `for`"),
        ("static int calls = 0;", "is static"),
        ("p[i] = *(float*)&i;", "a conversion from `int*` to `float*`"),
        ("p[i] = sizeof(float3);", "differs between the host and the devices"),
        ("int* q; q = p;", "needs an initialiser"),
        ("int own; int* q = &own; q = p;", "a pointer must always lead"),
        ("std::vector<int> own;", "only as a member"),
        ("v.resize(n);", "cannot grow on the device"),
        ("p[i] = v.back();", "`back` is not among"),
        ("float3 a, b; p[i] = a < b;", "is not translated for operands"),
        ("memcpy(p, m_table, 16);", "`count * sizeof(T)`"),
        ("C other = *this;", "is the class itself"),
        ("throw 1;", "`throw`"),
        ("const int& r = std::max(i, n);", "would refer to an argument"),
        ("const int* q = p; *(int*)q = 1;", "takes `const` away"),
        ("p[i] = max(i, n);", "not clear which `max`"),
        ("std::vector<Частица2> two[2];", "std::vector"),
        ("p[i] = (int)std::numeric_limits<Side>::max();", "is not translated"),
        ("Cache cache;", "mutable int"),
    ] {
        let error = fault(&format!("void kernel1D_K(int* p, int n) {{ for (int i = 0; i < n; i++) {{ {body} }} }}"));
        assert!(error.contains(cause) && error.contains("--> c.h:5:"), "{body}: {error}");
    }
    assert!(
        fault("void kernel1D_K(int n) { for (int i = 0; i < n; i++) m += down(i); }").contains("`down` is recursive")
    );
    assert!(fault("int Host() { return 1; }").contains("has no loop kernel"));
}

#[test]
fn what_a_serial_run_would_do_otherwise_is_an_error() {
    for (body, cause) in [
        ("p[i] = Next();", "`m` is written by more than one iteration"),
        ("m = i;", "`m` is written by more than one iteration"),
        ("m_table[p[i]]++;", "is written by more than one iteration"),
        ("m += i; p[i] = m;", "`m` is read by one iteration"),
        ("p[i] = p[n - 1 - i];", "is read by one iteration"),
        ("if (i % 2) p[i] = p[i - 1];", "is read by one iteration"),
        ("v.push_back(i); p[i] = v.size();", "`v.size` is read by one iteration"),
        ("v.push_back(v[i]);", "is read by one iteration"),
        ("p[i + 100] = p[i];", "is read by one iteration"),
        ("p[i] = p[i + m];", "is read by one iteration"),
        ("if (i == 5) m = p[i]; p[i] += m;", "`m` is read by one iteration"),
        ("p[i / m] += i;", "`p[i/m]` is written by more than one"),
        ("p[std::min(i, Table(1))]++;", "`p[min(i,Table(1))]` is written by more than one"),
        ("m += part(p[i]);", "that is no reduction"),
        ("m = m + part(p[i]);", "that is no reduction"),
        ("m = (char)(m + p[i]);", "that is no reduction"),
        ("if (p[i] > m) m = (char)p[i];", "that is no reduction"),
        ("if ((p[i] + n) * 2 < m) m = p[i] + n * 2;", "that is no reduction"),
    ] {
        let error = fault(&format!("void kernel1D_K(int* p, int n) {{ for (int i = 0; i < n; i++) {{ {body} }} }}"));
        assert!(error.contains(cause), "{body}: {error}");
    }
    let blur = "void kernel1D_Blur(const int* a, int* b, int n) { for (int i = 1; i < n; i++) b[i] = a[i - 1]; }";
    assert!(
        fault(&format!("{blur} void Run(int n) {{ kernel1D_Blur(v.data(), v.data(), n); }}"))
            .contains("is read by one")
    );
    assert!(
        fault("void kernel_S(uint tid) { m++; } void Run(uint tid) { kernel_S(tid); }")
            .contains("more than one thread")
    );
}

#[test]
fn a_place_that_the_bounds_keep_apart_may_be_read() {
    for body in [
        "p[i] += p[i + n];",
        "for (int k = 1; k < m; k++) p[k * n + i] += p[(k - 1) * n + i];",
        "for (int k = 1; k < m; k++) p[i * m + k] += p[i * m + k - 1];",
        "p[i / m * 64 + i % m] += i;",
        "p[i] += 1; p[i + 100] += 2;",
        "m_table[p[i]] = 1;",
    ] {
        let class =
            format!("{OUTSIDE}void kernel1D_K(int* p, int n) {{ for (int i = 0; i < n; i++) {{ {body} }} }} }};");
        let tree = Tree::new(&[("c.h", &class)]);
        assert_eq!(tree.warnings(&tree.builder().class("C")), [""; 0], "{body}");
    }
}

#[test]
fn a_constructor_that_is_not_run_is_a_warning() {
    let class = "#include <vector>\nstruct C { int m = 3; std::vector<int> v;\n C() { v.resize(9); }
        void kernel1D_K(int n) { for (int i = 0; i < n; i++) v[i] = m; } };";
    let tree = Tree::new(&[("c.h", class)]);
    let (builder, cause) = (tree.builder().class("C"), "the constructor of `C` is not run");
    assert!(matches!(&tree.warnings(&builder)[..], [only] if only.contains(cause) && only.contains("c.h:3")));
    assert!(functions(&builder, "c.h", None).contains("m = 3;"));
}

#[test]
fn a_contract_is_not_passed_over() {
    let (tree, builder) = stats();
    tree.write("stats.h", HEADER.replace("Does both.", "@length in = n"));
    assert!(tree.error(&builder.contracts()).contains("`Run` is a method of a class, and cannot have a contract"));
}

#[test]
fn a_mangled_class_gives_a_module_or_an_error_with_its_line() {
    let source = HEADER.replace("GAIN", "2") + &SOURCE.replace("#include \"stats.h\"", "");
    let words: Vec<_> = source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let (mut random, mut counts) = (Random(11), [0, 0]);
    for _ in 0..250 {
        let mut mangled = words.clone();
        for _ in 0..=random.below(2) {
            let odd =
                random.pick(&["", "::", "<", ">", "[", "]", "{", "}", "(", "=", ".", "++", "&", "*", "operator "]);
            let other = random.pick(&words);
            mangled[20 + random.below(words.len() - 20)] = random.pick(&[odd, other]);
        }
        let tree = Tree::new(&[("stats.cpp", &mangled.concat())]);
        let outcome = tree.builder().class("Stats").read();
        outcome.iter().for_each(|_| counts[0] += 1);
        if let Err(error) = outcome {
            assert!(tree.holds_the_places_of(&error), "{}\n{error}", mangled.concat());
            counts[1] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
}
