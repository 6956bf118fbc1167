//! Crates outside the workspace, built by Cargo as a user's would be.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::Tree;

pub struct Consumer {
    pub tree: Tree,
}

pub const INCLUDE: &str =
    "/// Generated.\npub mod kernels { include!(concat!(env!(\"OUT_DIR\"), \"/kernels.rs\")); }\n";

impl Consumer {
    /// `calls` goes between `Builder::new()` and `.generate()`.
    pub fn new(name: &str, edition: u32, runtime_options: &str, calls: &str, files: &[(&str, &str)]) -> Self {
        let (tree, workspace) = (Tree::new(files), Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
        let (runtime, build) = (workspace.join("kernel-registry"), workspace.join("kernel-registry-build"));
        let manifest = format!(
            "[package]\nname = {name:?}\nversion = \"0.0.0\"\nedition = \"{edition}\"\n[workspace]\n\
             [profile.dev]\ndebug = false\n\
             [dependencies]\nkernel-registry = {{ path = {runtime:?}, {runtime_options} }}\n\
             [build-dependencies]\nkernel-registry-build = {{ path = {build:?} }}\n"
        );
        tree.write("Cargo.toml", manifest.replace(",  }", " }"));
        tree.write("Cargo.lock", fs::read(workspace.join("Cargo.lock")).unwrap());
        let main = format!(
            "fn main() -> Result<(), kernel_registry_build::Error> {{\n    kernel_registry_build::Builder::new(){calls}.generate()\n}}\n"
        );
        tree.write("build.rs", format!("//! Build.\n{main}"));
        Self { tree }
    }

    pub fn add_build_features(&self, features: &str) {
        let manifest = fs::read_to_string(self.tree.path("Cargo.toml")).unwrap();
        self.tree.write(
            "Cargo.toml",
            format!("{}, features = [{features}] }}\n", manifest.trim_end_matches([' ', '}', '\n'])),
        );
    }

    /// All consumers share a target folder, so that the dependencies are compiled once.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(self.tree.root()).env("CARGO_TARGET_DIR", target_dir()).env("CARGO_TERM_COLOR", "never");
        // Each links the generator into its build script, which is many times larger with debug information.
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
        cargo.env("RUSTDOCFLAGS", "-Dwarnings").args(arguments);
        cargo
    }

    /// Gives standard error.
    #[track_caller]
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{messages}{}", String::from_utf8_lossy(&output.stdout));
        messages
    }

    #[track_caller]
    pub fn fail(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8_lossy(&output.stderr).into_owned()
    }
}

pub fn target_dir() -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("consumers")
}

const AWKWARD: &[(&str, &str)] = &[
    (
        "kernels/my-file.v2.cl",
        "/// Uses `ticks`, <b>tags</b>, [links], http://example.org and\n/// ```\n///     panic!()\n/// * lists\u{202e}\nkernel void fn(int self) {}",
    ),
    ("kernels/self/3d.cl", "kernel void Foo() {} kernel void foo() {} kernel void module() {} kernel void _() {}"),
    ("kernels/self/Type.cl", "kernel void matMul(global float4* a, image2d_t b) {} kernel void größe() {}"),
    (
        "kernels/self/type.cu",
        "texture<float> t; __constant__ int c[2]; namespace a { template <class T> __global__ void gen(T x) {} }",
    ),
    (
        "kernels/types.cl",
        "#include \"h \\\".h\"\nstruct S { char c; float3 v; union { int i; } u; };\nenum E { X };\nkernel void s(struct S s, enum E e) {}",
    ),
    (
        "kernels/aligned.cu",
        "struct T { float x[3]; }; typedef T __attribute__((aligned(16))) Wide; __global__ void wide(Wide w) {}",
    ),
    ("kernels/u32/gen.cl", "#if A\nkernel void off() {}\n#endif"),
];

#[test]
fn the_registry_answers_lookups() {
    let main = r##"
        use kernel_registry::{AddressSpace, ArgKind, Scalar, TypeKind};
        use kernels::REGISTRY;
        fn main() {
            let saxpy = REGISTRY.kernel("saxpy").unwrap();
            let source: &'static str = saxpy.source();
            assert!(std::ptr::eq(saxpy, &kernels::blas::saxpy::SAXPY) && source.starts_with("#include \"pair.h\"\n//"));
            assert_eq!((saxpy.doc(), saxpy.file(), saxpy.line(), saxpy.symbol()), ("Scales.", "blas/saxpy.cl", 3, Some("saxpy")));
            let pairs = saxpy.args()[1];
            assert_eq!((pairs.kind(), pairs.address_space(), pairs.is_const()), (ArgKind::Pointer, Some(AddressSpace::Global), true));
            let pair = pairs.ty().element().unwrap();
            assert_eq!((pair.kind(), pairs.element_size(), pair.fields()[1].offset()), (TypeKind::Struct, Some(32), Some(16)));
            assert_eq!((pair.fields()[1].ty().scalar(), pair.fields()[1].ty().count()), (Some(Scalar::F32), Some(3)));
            assert!(saxpy.program().contains("} Pair;") && !saxpy.program().contains("#include"));

            assert!(REGISTRY.header("blas/pair.h").unwrap().ends_with("} Pair;") && REGISTRY.header("host.h").is_none());
            assert!(REGISTRY.kernel("saxp").is_none() && REGISTRY.module("b.cu").unwrap().kernel("twin").is_some());
            assert_eq!((REGISTRY.kernels().count(), REGISTRY.modules().len()), (5, 6));
            let twins: Vec<_> = REGISTRY.kernels_named("twin").map(|kernel| kernel.module().path()).collect();
            assert_eq!(twins, ["c.cu", "d.cl", "b.cu", "a.cl"]);
            assert_eq!(REGISTRY.kernel("twin").unwrap().module().path(), "c.cu");
            assert_eq!(kernels::a::TWIN.condition(), Some("defined(LATER)"));
            assert_eq!([89, 90, 100].map(|device| kernels::hopper::MODULE.ptx_for(device).is_some()), [false, true, false]);
            assert_eq!(second::REGISTRY.kernels().count(), 1);
        }
        mod second { include!(concat!(env!("OUT_DIR"), "/second.rs")); }
    "##;
    let consumer = Consumer::new(
        "lookups",
        2024,
        "",
        ".dir(\"kernels/blas\").name(\"second\").generate()?;\n kernel_registry_build::Builder::new().dir(\"kernels\")",
        &[
            ("src/main.rs", &format!("{INCLUDE}{main}")),
            (
                "kernels/blas/saxpy.cl",
                "#include \"pair.h\"\r\n// Scales.\r\nkernel void saxpy(float a, global const Pair* pairs) {}",
            ),
            ("kernels/blas/pair.h", "typedef struct { char tag; float3 v; } Pair;"),
            ("kernels/host.h", "class Host {};"),
            ("kernels/a.cl", "#ifdef LATER\nkernel void twin() {}\n#endif"),
            ("kernels/b.cu", "static __global__ void twin() {}"),
            ("kernels/c.cu", "__global__ void twin() {}"),
            ("kernels/d.cl", "kernel void twin() {}"),
            ("kernels/hopper.ptx", ".version 8.0\n.target sm_90a"),
        ],
    );
    let messages = consumer.succeed(&["run"]);
    assert!(
        messages.contains("[duplicate-name] several kernels are called `twin` (kernels/c.cu:1 and kernels/d.cl:1)"),
        "{messages}"
    );
}

#[test]
fn any_name_works_without_warnings_in_every_edition_and_without_std() {
    let library = format!(
        "//! Library.\n#![no_std]\n#![forbid(unsafe_code)]\n#![deny(warnings, missing_docs, rust_2018_idioms, clippy::pedantic)]\n{INCLUDE}\
         /// Items.\npub static ALL: [&kernel_registry::Kernel; 8] = {{\nuse kernels::{{my_file_v2, self_, types_cl}};\n\
         [&my_file_v2::FN, &self_::_3d::FOO, &self_::_3d::FOO_2, &self_::_3d::MODULE_2, &self_::type_cl::MAT_MUL, \
          &self_::type_cu::A_GEN, &types_cl::S, &kernels::u32::r#gen::OFF] }};\n"
    );
    for edition in [2018, 2021, 2024] {
        let calls = ".dir(\"kernels\").types().allow(kernel_registry_build::Warning::MissingHeader)";
        let consumer = Consumer::new(&format!("edition{edition}"), edition, "default-features = false", calls, AWKWARD);
        consumer.tree.write("src/lib.rs", &library);
        consumer.tree.write("kernels/long.cl", format!("kernel void k(int {}, int last) {{}}", "n".repeat(300)));
        let messages = consumer.succeed(&["clippy"]);
        assert!(!messages.contains("warning"), "{messages}");
        if edition == 2024 {
            consumer.succeed(&["test", "--doc"]);
            consumer.succeed(&["doc", "--no-deps"]);
            let page = |path| fs::read_to_string(target_dir().join("doc/edition2024/kernels").join(path)).unwrap();
            assert!(page("long/static.K.html").contains("nn,\n    int last)"));
            let page = page("my_file_v2/static.FN.html");
            assert!(
                page.contains("Uses `ticks`, &lt;b&gt;tags&lt;/b&gt;, [links]")
                    && page.contains("void fn(\n    int self)"),
                "{page}"
            );
        }
    }
}

#[test]
fn the_script_reruns_for_each_change_and_for_nothing_else() {
    let files = [
        ("src/lib.rs", INCLUDE),
        ("kernels/a.cl", "#include \"../common/h.h\"\nkernel void a() {}"),
        ("common/h.h", ""),
        ("notes.txt", ""),
    ];
    let consumer = Consumer::new("reruns", 2024, "", ".dir(\"kernels\").include_dir(\"absent\")", &files);
    let tree = &consumer.tree;
    let reruns = || consumer.succeed(&["check", "-v"]).contains("/build-script-build`");
    assert!(reruns());
    assert!(!reruns());
    tree.write("notes.txt", "edited");
    assert!(!reruns());
    let changes: [&dyn Fn(); 5] = [
        &|| tree.write("kernels/sub/b.cl", "kernel void b() {}"),
        &|| tree.write("kernels/sub/b.cl", "kernel void c() {}"),
        &|| fs::rename(tree.path("kernels/sub/b.cl"), tree.path("kernels/sub/c.cl")).unwrap(),
        &|| fs::remove_file(tree.path("kernels/sub/c.cl")).unwrap(),
        &|| tree.write("common/h.h", "// edited"),
    ];
    for (index, change) in changes.iter().enumerate() {
        change();
        assert!(reruns(), "change {index}");
        assert!(!reruns(), "after change {index}");
    }
    let mut entries: Vec<_> = fs::read_dir(tree.root()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    entries.sort();
    assert_eq!(entries, ["Cargo.lock", "Cargo.toml", "build.rs", "common", "kernels", "notes.txt", "src"]);
}

#[test]
fn an_error_reads_like_a_compilers() {
    let consumer = Consumer::new(
        "broken",
        2024,
        "",
        ".dir(\"kernels\")",
        &[("src/lib.rs", INCLUDE), ("kernels/a.cl", "\n/* never closed")],
    );
    let messages = consumer.fail(&["check"]);
    let expected = "  error: unterminated comment\n    --> kernels/a.cl:2:1\n    |\n  2 | /* never closed\n    | ^^";
    assert!(messages.contains(expected), "{messages}");
}

#[test]
fn a_mangled_symbol_asks_for_the_feature_that_reads_it() {
    let files = [("src/lib.rs", ""), ("k/m.ptx", ".version 8.0\n.target sm_80\n.entry _Z1kv() {}")];
    let messages = Consumer::new("mangled", 2024, "", ".dir(\"k\")", &files).fail(&["check"]);
    assert!(messages.contains("k/m.ptx:3:") && messages.contains("the feature `demangle`"), "{messages}");
}

#[test]
fn a_mapped_type_of_the_wrong_size_is_a_compile_error() {
    let files = [("src/lib.rs", INCLUDE), ("kernels/k.cl", "kernel void k(float3 v) {}")];
    let consumer =
        Consumer::new("mapped", 2024, "", ".dir(\"kernels\").types().map_type(\"float3\", \"[f32; 3]\")", &files);
    assert!(
        consumer
            .fail(&["check"])
            .contains("`float3` has 16 bytes on the device, and the Rust type that it is mapped to does not")
    );
}

#[test]
fn a_mapped_type_that_cannot_hold_any_bytes_is_a_compile_error() {
    let files = [("kernels/k.cl", "enum E { A }; struct S { enum E e; }; kernel void k(struct S s) {}")];
    let calls = ".dir(\"kernels\").types().map_type(\"enum E\", \"crate::Own\")";
    let consumer = Consumer::new("invalid", 2024, "", calls, &files);
    let write = |own: &str| consumer.tree.write("src/lib.rs", format!("#![forbid(unsafe_code)]\n{INCLUDE}{own}"));
    for own in [
        "#[derive(Clone, Copy, Debug, PartialEq)] #[repr(u32)] pub enum Own { A, B }",
        "pub type Own = core::num::NonZeroU32;",
        "pub type Own = [bool; 4];",
    ] {
        write(own);
        let messages = consumer.fail(&["check"]);
        assert!(messages.contains("E0080") && messages.contains("invalid value"), "{messages}");
    }
    write("pub type Own = f32;");
    assert!(!consumer.succeed(&["clippy"]).contains("warning"));
}

#[test]
fn an_absent_include_folder_is_watched_while_a_header_is_missing() {
    let files = [("src/lib.rs", INCLUDE), ("kernels/a.cl", "#include \"cfg.h\"\nkernel void a() {}")];
    let consumer = Consumer::new("absent", 2024, "", ".dir(\"kernels\").include_dir(\"inc\")", &files);
    assert!(consumer.succeed(&["check"]).contains("missing-header"));
    consumer.tree.write("inc/cfg.h", "");
    assert!(!consumer.succeed(&["check"]).contains("missing-header"));
    assert!(!consumer.succeed(&["check", "-v"]).contains("/build-script-build`"));
}

#[test]
#[cfg(unix)]
fn the_script_reruns_when_a_linked_folder_is_pointed_elsewhere() {
    let files = [("src/lib.rs", INCLUDE), ("k1/a.cl", "kernel void a() {}"), ("k2/a.cl", "kernel void b() {}")];
    let consumer = Consumer::new("links", 2024, "", ".dir(\"k/\").include_dir(\"i\")", &files);
    let point = |link: &str, target: &str| {
        let _ = fs::remove_file(consumer.tree.path(link));
        std::os::unix::fs::symlink(target, consumer.tree.path(link)).unwrap();
    };
    let reruns = || consumer.succeed(&["check", "-v"]).contains("/build-script-build`");
    point("k", "k1");
    point("i", "k1");
    assert_eq!([reruns(), reruns()], [true, false]);
    for link in ["k", "i"] {
        point(link, "k2");
        assert_eq!([reruns(), reruns()], [true, false], "{link}");
    }
}

#[test]
fn no_path_has_the_name_of_the_packages_folder() {
    let main = r#"fn main() {
        let modules: Vec<_> = kernels::REGISTRY.modules().iter().map(|module| module.path()).collect();
        assert_eq!(modules, ["_/k.cl", "kernels/k.cl"]);
        assert_eq!(kernels::REGISTRY.header("_/common.h"), Some("// top"));
    }"#;
    let files = [
        ("src/main.rs", &*format!("{INCLUDE}{main}")),
        ("k.cl", ""),
        ("common.h", "// top"),
        ("kernels/k.cl", "#include <common.h>\nkernel void k() {}"),
        ("kernels/common.h", "// inner"),
    ];
    let calls = ".dir(\"kernels\").file(\"k.cl\").include_dir(\".\")";
    Consumer::new("checkout", 2024, "", calls, &files).succeed(&["run"]);
}
