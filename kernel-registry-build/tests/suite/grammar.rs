//! The SPIR-V grammar: lookups in small grammars, and emitted tables against the `spirv.h` of published ones.
#![cfg(feature = "spirv-grammar")]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use kernel_registry_build::grammar::{Category, Class, Grammar, Quantifier};
use serde_json::{Value, json};

use crate::support::{Random, Tree, run, tool};

/// Operands written as `Kind`, `Kind?` or `Kind*`.
fn operands(text: &str) -> Value {
    let operand = |text: &str| match text.split_at(text.trim_end_matches(['?', '*', '+']).len()) {
        (kind, "") => json!({"kind": kind}),
        (kind, quantifier) => json!({"kind": kind, "quantifier": quantifier}),
    };
    text.split_whitespace().map(operand).collect()
}

fn sample() -> Value {
    json!({
    "revision": 1, "from_the_future": {"a": []},
    "instructions": [
        {"opname": "OpZed", "opcode": 9, "aliases": ["OpAlias"], "capabilities": ["ShaderKHR"], "provisional": true},
        {"opname": "OpName", "opcode": 5, "class": "Debug", "operands": operands("IdRef LiteralString")},
        {"opname": "OpTypeX", "opcode": 1, "class": "Type-Declaration", "operands": operands("IdResult Dim?")},
        {"opname": "OpConstantX", "opcode": 2, "class": "Constant-Creation",
         "operands": operands("IdResultType IdResult Pair*")},
        {"opname": "OpSample", "opcode": 3, "class": "Image", "operands": operands("IdRef Mask")},
        {"opname": "OpCopy", "opcode": "0xFFFF", "operands": operands("IdScope Mask? Mask?")},
        {"opname": "OpDuplicate", "opcode": 9, "capabilities": ["Shader", "Matrix"]}],
    "operand_kinds": [
        {"category": "Id", "kind": "IdResultType"},
        {"category": "Id", "kind": "IdResult"},
        {"category": "Id", "kind": "IdRef"},
        {"category": "Id", "kind": "IdScope"},
        {"category": "Literal", "kind": "LiteralString", "doc": "Text."},
        {"category": "Composite", "kind": "Pair", "bases": ["IdRef", "IdScope"]},
        {"category": "ValueEnum", "kind": "Scope", "enumerants": [
            {"enumerant": "Queue", "value": 5, "aliases": ["QueueKHR"]},
            {"enumerant": "Device", "value": 1, "capabilities": ["ShaderKHR"]},
            {"enumerant": "AnotherQueue", "value": 5}]},
        {"category": "ValueEnum", "kind": "Dim", "enumerants": [{"enumerant": "1D", "value": 0}]},
        {"category": "BitEnum", "kind": "Mask", "enumerants": [
            {"enumerant": "None", "value": "0x0000"},
            {"enumerant": "Top", "value": "0x80000000", "parameters": operands("IdRef Dim*")}]},
        {"category": "ValueEnum", "kind": "ScopeEmpty"},
        {"category": "ValueEnum", "kind": "Capability", "enumerants": [
            {"enumerant": "Matrix", "value": 0},
            {"enumerant": "Shader", "value": 1, "aliases": ["ShaderKHR"], "capabilities": ["Matrix"]}]},
        {"category": "Novel", "kind": "Novel"}]})
}

fn load(grammar: &Value) -> Result<Grammar, String> {
    let tree = Tree::new(&[("g.json", &grammar.to_string())]);
    Grammar::load(tree.path("g.json")).map_err(|error| tree.relative(&error.to_string()))
}

#[test]
fn names_and_aliases_give_the_opcode_and_the_opcode_its_first_name() {
    let grammar = std::thread::spawn(|| std::sync::Arc::new(load(&sample()).unwrap())).join().unwrap();
    for name in ["OpZed", "OpAlias", "OpDuplicate"] {
        assert_eq!(grammar.instruction_named(name).unwrap().opcode(), 9);
    }
    assert_eq!(grammar.instruction(9).unwrap().name(), "OpZed");
    assert_eq!(Vec::from_iter(grammar.instruction(9).unwrap().aliases()), ["OpAlias", "OpDuplicate"]);
    assert_eq!(Vec::from_iter(grammar.instructions().iter().map(|op| op.opcode())), [1, 2, 3, 5, 9, 0xffff]);
    assert!(grammar.instruction(4).is_none() && grammar.instruction_named("Zed").is_none());
}

#[test]
fn an_instruction_has_its_class_results_and_operand_counts() {
    let grammar = load(&sample()).unwrap();
    for (name, expected) in [
        ("OpZed", (Class::Other, None, None, 0, Some(0))),
        ("OpName", (Class::Debug, None, None, 2, Some(2))),
        ("OpTypeX", (Class::TypeDeclaration, None, Some(0), 1, Some(2))),
        ("OpConstantX", (Class::ConstantCreation, Some(0), Some(1), 2, None)),
        ("OpSample", (Class::Other, None, None, 2, None)),
        ("OpCopy", (Class::Other, None, None, 1, None)),
    ] {
        let op = grammar.instruction_named(name).unwrap();
        let found = (op.class(), op.result_type_index(), op.result_id_index(), op.min_operands(), op.max_operands());
        assert_eq!(found, expected, "{name}");
    }
    let operands = grammar.instruction(1).unwrap().operands().iter();
    let operands = operands.map(|operand| (grammar.operand_kind(operand.kind()).unwrap().name(), operand.quantifier()));
    assert_eq!(Vec::from_iter(operands), [("IdResult", Quantifier::One), ("Dim", Quantifier::Optional)]);
}

#[test]
fn operand_kinds_are_found_by_name_by_index_and_under_an_id() {
    let grammar = load(&sample()).unwrap();
    let kind = |name| grammar.operand_kind_named(name).unwrap();
    assert_eq!((kind("Pair").index(), kind("Pair").category()), (5, Category::Composite));
    assert_eq!(kind("Pair").bases(), [2, 3]);
    assert_eq!(grammar.operand_kind(6).unwrap().name(), "Scope");
    assert!(grammar.operand_kind(12).is_none() && grammar.operand_kind_named("Id").is_none());
    let under = |name| grammar.underlying_kind(kind(name)).map(|kind| kind.name());
    assert_eq!(["IdScope", "IdRef", "Scope"].map(under), [Some("Scope"), None, None]);
}

#[test]
fn enumerants_and_capabilities_are_found_by_any_name_and_by_value() {
    let grammar = load(&sample()).unwrap();
    let scope = grammar.operand_kind_named("Scope").unwrap();
    for name in ["Queue", "QueueKHR", "AnotherQueue"] {
        assert_eq!(scope.enumerant_named(name).unwrap().value(), 5);
        let (kind, enumerant) = grammar.qualified_enumerant(&format!("Scope{name}")).unwrap();
        assert_eq!((kind.name(), enumerant.name()), ("Scope", "Queue"));
    }
    assert_eq!(scope.enumerant(5).unwrap().name(), "Queue");
    assert!(scope.enumerant(2).is_none() && scope.enumerant_named("1D").is_none());
    assert!(grammar.qualified_enumerant("Scope").is_none());

    assert_eq!(grammar.capability_named("ShaderKHR").unwrap().value(), 1);
    assert_eq!(Vec::from_iter(grammar.capability(1).unwrap().capabilities()), ["Matrix"]);
    assert_eq!(Vec::from_iter(scope.enumerant(1).unwrap().capabilities()), ["Shader"]);
    assert_eq!(Vec::from_iter(grammar.instruction(9).unwrap().capabilities()), ["Shader", "Matrix"]);
}

#[test]
fn every_published_form_loads() {
    let grammar = load(&sample()).unwrap();
    assert_eq!(grammar.qualified_enumerant("Dim1D").unwrap().1.name(), "1D");
    let (_, top) = grammar.qualified_enumerant("MaskTop").unwrap();
    assert_eq!((top.value(), top.parameters()[1].quantifier()), (1 << 31, Quantifier::Repeated));
    assert!(grammar.operand_kind_named("ScopeEmpty").unwrap().enumerants().is_empty());
    assert_eq!(grammar.operand_kind_named("Novel").unwrap().category(), Category::Other);
    let classless = load(&json!({"instructions": [{"opname": "OpTypeVoid", "opcode": 19}]})).unwrap();
    assert_eq!(classless.instruction(19).unwrap().class(), Class::Other);
}

#[test]
fn a_fault_names_the_file_and_the_instruction_or_kind() {
    let (op, kind) = ("/instructions/1", "/operand_kinds/7/enumerants/0");
    let range = |number, bits| format!("is {number}, which is not an unsigned {bits}-bit number");
    let of_op = |field, value, fault: &str| (op, field, value, format!("instruction `OpName`: {fault}"));
    let of_kind =
        |field, value, fault: &str| (kind, field, value, format!("operand kind `Dim`: enumerant `1D`: {fault}"));
    for (owner, field, value, fault) in [
        of_op("operands", operands("IdRef What"), "operand 2: unknown kind `What`"),
        of_op("operands", operands("IdRef+"), "operand 1: unknown quantifier `+`"),
        of_op("operands", operands("IdRef? IdRef"), "operand 2 is required but follows an optional one"),
        of_op("operands", operands("IdRef* IdRef?"), "operand 2 follows a `*` operand"),
        of_op("operands", json!(1), "`operands` is not a list"),
        of_op("opcode", json!(65536), &format!("`opcode` {}", range("65536", 16))),
        of_op("opcode", json!(-1), &format!("`opcode` {}", range("-1", 16))),
        of_op("opcode", Value::Null, "`opcode` is missing"),
        of_op("aliases", json!(["OpZed"]), "`OpZed` already has another opcode"),
        of_kind("value", json!("0x100000000"), &format!("`value` {}", range("\"0x100000000\"", 32))),
        of_kind("parameters", operands("What"), "operand 1: unknown kind `What`"),
        (op, "opname", json!(1), "instruction 2: `opname` is not a string".into()),
        ("", "instructions", Value::Null, "`instructions` is missing".into()),
        ("/operand_kinds/0", "kind", json!("Dim"), "operand kind `Dim`: it is declared twice".into()),
        (
            "/operand_kinds/5",
            "bases",
            json!(["Pair"]),
            "operand kind `Pair`: its base `Pair` is itself a composite".into(),
        ),
    ] {
        let mut grammar = sample();
        grammar.pointer_mut(owner).unwrap()[field] = value;
        assert_eq!(load(&grammar).unwrap_err(), format!("error: cannot load the SPIR-V grammar `g.json`: {fault}"));
    }
}

#[test]
fn there_may_be_256_kinds_and_no_more() {
    let with = |count| {
        let kinds: Value = (0..count).map(|index| json!({"category": "Id", "kind": format!("K{index}")})).collect();
        load(&json!({"instructions": [], "operand_kinds": kinds}))
    };
    assert_eq!(with(256).unwrap().operand_kind(255).unwrap().name(), "K255");
    assert!(with(257).unwrap_err().ends_with("operand kind `K256`: there are more than 256 kinds"));
}

#[test]
fn a_missing_or_damaged_file_is_an_error_that_names_it() {
    let tree = Tree::new(&[]);
    let load = || Grammar::load(tree.path("g.json")).err().map(|error| tree.relative(&error.to_string()));
    let mut errors = vec![load().unwrap()];
    let mut random = Random(1);
    for _ in 0..500 {
        let mut bytes = sample().to_string().into_bytes();
        let at = random.below(bytes.len());
        bytes[at] = random.pick(b"09x*?-\"[\xff");
        tree.write("g.json", bytes);
        errors.extend(load());
    }
    assert!(errors.len() > 250, "{}", errors.len());
    assert!(errors.iter().all(|error| error.starts_with("error: cannot load the SPIR-V grammar `g.json`: ")));
}

/// The test runs itself again, because `generate` reads the environment and prints to standard output.
#[test]
fn generate_watches_the_json_and_leaves_an_equal_file_alone() {
    if let Some(path) = std::env::var_os("GRAMMAR_TO_GENERATE") {
        return Grammar::load(path).unwrap().generate().unwrap_or_else(|error| println!("{error}"));
    }
    let tree = Tree::new(&[("g.json", &sample().to_string()), ("out/spirv_grammar.rs", "stale")]);
    let mut script = Command::new(std::env::current_exe().unwrap());
    script.args(["--exact", "grammar::generate_watches_the_json_and_leaves_an_equal_file_alone", "--nocapture"]);
    script.env("GRAMMAR_TO_GENERATE", tree.path("g.json"));
    assert!(run(script.env_remove("OUT_DIR")).contains("error: `OUT_DIR` is not set"));
    assert!(tree.relative(&run(script.env("OUT_DIR", tree.path("out")))).contains("cargo::rerun-if-changed=g.json\n"));

    let output = tree.path("out/spirv_grammar.rs");
    assert!(fs::read_to_string(&output).unwrap().contains("\"OpZed\""));
    fs::File::options().write(true).open(&output).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    run(&mut script);
    assert_eq!(output.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);

    let error = load(&sample()).unwrap().write(tree.path("none/g.rs")).unwrap_err().to_string();
    assert!(tree.relative(&error).starts_with("error: cannot write `none/g.rs`"), "{error}");
}

#[test]
fn write_replaces_only_its_own_file() {
    let tree = Tree::new(&[("g.json", &sample().to_string()), ("mine.rs", "// mine")]);
    let grammar = Grammar::load(tree.path("g.json")).unwrap();
    let error = |path| grammar.write(tree.path(path)).unwrap_err().to_string();
    assert!(error("g.json").contains("it is an input") && error("mine.rs").contains("not written by kernel-registry"));
    tree.write("g.rs", "// Generated by kernel-registry-build 0.1.0. Do not edit.\n");
    grammar.write(tree.path("g.rs")).unwrap();
    assert!(tree.read("g.rs").contains("\"OpZed\""));
}

/// Prints what the lookups answer for every name, in the spelling of `spirv.h`, and then all the data.
const LISTING: &str = r#"
use tables::spirv::GRAMMAR;
fn main() {
    for op in GRAMMAR.instructions() {
        assert_eq!(GRAMMAR.instruction(op.opcode()).unwrap().name(), op.name());
        for name in op.aliases().chain([op.name()]) {
            println!("Spv{name} = {},", GRAMMAR.instruction_named(name).unwrap().opcode());
        }
    }
    for capability in GRAMMAR.operand_kind_named("Capability").unwrap().enumerants() {
        assert_eq!(GRAMMAR.capability(capability.value()).unwrap().name(), capability.name());
        for name in capability.aliases().chain([capability.name()]) {
            println!("SpvCapability{name} = {},", GRAMMAR.capability_named(name).unwrap().value());
        }
    }
    println!("{:?}", (GRAMMAR.instructions(), GRAMMAR.operand_kinds()));
}"#;

/// Compiles the emitted module without `std`, sees that it holds what was loaded, and returns its listing.
fn emitted_listing(grammar: &Grammar, edition: &str) -> String {
    let library = "//! Tables.\n#![no_std]\n#![forbid(unsafe_code)]\n#![deny(warnings, missing_docs, unreachable_pub)]\n\
        /// Used.\npub mod spirv { include!(\"g.rs\"); }\nmod unused { include!(\"g.rs\"); }\n";
    let tree = Tree::new(&[("tables.rs", library), ("listing.rs", LISTING)]);
    grammar.write(tree.path("g.rs")).unwrap();
    let rustc = |args: &[&str]| run(tool("RUSTC", "rustc").current_dir(tree.root()).args(args));
    rustc(&["--edition", edition, "--crate-type=lib", "tables.rs"]);
    rustc(&["--edition=2024", "--extern=tables=libtables.rlib", "listing.rs"]);
    let listing = run(&mut Command::new(tree.path("listing")));
    let loaded = format!("{:?}\n", (grammar.instructions(), grammar.operand_kinds()));
    listing.strip_suffix(&loaded).expect("the emitted data differs from the loaded data").into()
}

#[test]
fn emitted_tables_compile_without_std_and_names_stay_text() {
    let name = "Op\"}; \\ */ \u{202e}\nfn";
    let mut grammar = sample();
    grammar["instructions"][1]["opname"] = name.into();
    let listing = emitted_listing(&load(&grammar).unwrap(), "2018");
    for line in [&format!("Spv{name} = 5,"), "SpvOpDuplicate = 9,", "SpvCapabilityShaderKHR = 1,"] {
        assert!(listing.contains(line), "no {line} in {listing}");
    }
}

fn agree_with_header(folder: &Path) -> Grammar {
    let grammar = Grammar::load(folder.join("spirv.core.grammar.json")).unwrap();
    let listing = emitted_listing(&grammar, "2024");
    let header = fs::read_to_string(folder.join("spirv.h")).unwrap();
    let enumerators = |name: &str| {
        let (_, rest) = header.split_once(&format!("typedef enum {name}_ {{")).unwrap();
        rest.split_once('}').unwrap().0.trim().lines().map(str::trim).filter(|line| !line.ends_with("0x7fffffff,"))
    };
    let theirs: BTreeSet<_> = enumerators("SpvOp").chain(enumerators("SpvCapability")).collect();
    assert!(theirs.len() > 300);
    assert_eq!(Vec::from_iter(theirs.symmetric_difference(&listing.lines().collect())), [&""; 0]);

    // The header of 1.0 has no `SpvHasResultAndType`.
    if header.contains("SpvHasResultAndType") {
        let cases: BTreeSet<_> = header.lines().filter_map(|line| line.trim().strip_prefix("case Spv")).collect();
        for op in grammar.instructions() {
            let (id, ty) = (op.result_id_index().is_some(), op.result_type_index().is_some());
            let case = |name| format!("{name}: *hasResult = {id}; *hasResultType = {ty}; break;");
            assert!(op.aliases().chain([op.name()]).any(|name| cases.contains(&*case(name))), "{}", op.name());
        }
    }
    for (name, least, most) in [("OpIAdd", 4, Some(4)), ("OpDecorate", 2, None), ("OpVariable", 3, Some(4))] {
        let op = grammar.instruction_named(name).unwrap();
        assert_eq!((op.min_operands(), op.max_operands()), (least, most), "{name}");
    }
    let capabilities = grammar.operand_kind_named("Capability").unwrap().enumerants().len();
    let (opcodes, kinds) = (grammar.instructions().len(), grammar.operand_kinds().len());
    println!("{folder:?}: {opcodes} opcodes, {capabilities} capabilities, {} names, {kinds} kinds", theirs.len());
    grammar
}

#[test]
#[ignore = "needs spirv-headers"]
fn tables_of_the_1_0_grammar_agree_with_its_header() {
    let grammar = agree_with_header("/usr/include/spirv/1.0".as_ref());
    assert!(grammar.instructions().iter().all(|op| op.class() == Class::Other));
}

#[test]
#[ignore = "needs spirv-headers"]
fn tables_of_the_unified_grammar_agree_with_its_header() {
    let grammar = agree_with_header("/usr/include/spirv/unified1".as_ref());
    assert_eq!(grammar.instruction_named("OpSDotKHR").unwrap().name(), "OpSDot");
}

#[test]
#[ignore = "needs a current SPIR-V grammar from conda-forge"]
fn tables_of_a_current_grammar_agree_with_its_header() {
    let folder = std::env::var_os("SPIRV_CURRENT_HEADERS").expect("`scripts/tools` sets SPIRV_CURRENT_HEADERS");
    agree_with_header(folder.as_ref());
    assert!(fs::read_to_string(Path::new(&folder).join("spirv.core.grammar.json")).unwrap().contains("\"aliases\""));
}
