//! What users see of the launchers' types: in their own code, in rustc's messages and in rustdoc.

use std::fs;

use crate::consumer::{Consumer, INCLUDE, target_dir};

/// `axpy` and `twin` share a signature, as do `fill` and `refill`. The others have their own.
const KERNELS: &str = "
    kernel void axpy(uint n, global const float* x, global float* y) {}
    kernel void twin(uint n, global const float* x, global float* y) {}
    kernel void single(uint count, global const float* x, global float* y) {}
    kernel void fill(T value, global T* out) {}
    kernel void refill(T value, global T* out) {}
    kernel void idle() {}
    kernel void open(int n MORE) {}";

fn library(name: &str, rest: &str) -> Consumer {
    let lib = format!("//! Library.\n#![deny(warnings, missing_docs, unsafe_code)]\n{INCLUDE}{rest}");
    let files = [("kernels/k.cl", KERNELS), ("src/lib.rs", &lib)];
    Consumer::new(name, 2018, "features = [\"opencl3-0_12\"]", ".dir(\"kernels\").opencl_launchers()", &files)
}

#[test]
fn a_wrong_argument_is_one_compile_error_that_names_it() {
    let consumer = library("launches", "");
    let errors = |launcher: &str, body: &str| {
        let program = format!(
            "#![allow(unused)]
            use kernel_registry::opencl::opencl3::{{command_queue::CommandQueue, memory::Buffer}};
            use launches::kernels::k::*;
            fn main() {{}}
            unsafe fn go(it: &mut {launcher}, q: &CommandQueue, x: &Buffer<f32>, y: &mut Buffer<f32>, ints: &Buffer<i32>) {{
                {body};
            }}"
        );
        consumer.tree.write("src/bin/call.rs", program);
        let output = consumer.command(&["check", "--bin=call", "--message-format=short"]).output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap();
        let errors = Vec::from_iter(messages.lines().filter_map(|line| line.strip_prefix("src/bin/call.rs:6:")));
        assert_eq!(output.status.success(), errors.is_empty(), "{messages}");
        errors.iter().map(|error| format!("    {}\n", error.split_once(' ').unwrap().1)).collect::<String>()
    };
    let mut report = String::new();
    for (launcher, n) in [("Axpy", "n"), ("Single", "count")] {
        for fields in
            [": 1, x, y", ": 1.0, x, y", ": 1u64, x, y", ": 1, x: ints, y", ": 1, x, y: x", ": 1, x", ": 1, x, y, z: 1"]
        {
            let body = format!("it.launch(q, 1, {launcher}Args {{ {n}{fields} }})");
            report += &format!("{body}\n{}", errors(launcher, &body));
        }
    }
    for body in [
        "it.launch(q, 1, TwinArgs { n: 1, x, y })",
        "it.launch(q, 1, SingleArgs { count: 1, x, y })",
        "let shared = &*it; shared.launch(q, 1, AxpyArgs { n: 1, x, y })",
        "let _: Open",
    ] {
        report += &format!("{body}\n{}", errors("Axpy", body));
    }
    insta::assert_snapshot!(report);
}

#[test]
fn each_kernel_has_local_types_of_its_own() {
    let rest = "
        use kernel_registry::opencl::opencl3::{command_queue::CommandQueue, memory::Buffer};
        use kernel_registry::opencl::Program;
        use kernels::k::*;

        macro_rules! extend {
            ($([$($parameter:tt)*] $ty:ty),*) => { $(
                impl<$($parameter)*> $ty {
                    /// An inherent item.
                    pub const NAME: &'static str = stringify!($ty);
                }
                impl<$($parameter)*> From<u8> for $ty {
                    fn from(_: u8) -> Self { unimplemented!() }
                }
            )* };
        }
        extend!([] Axpy, [] Twin, [] Single, [] Idle, [T: Copy] Fill<T>, [T: Copy] Refill<T>);
        extend!([] AxpyArgs<'_>, ['a] TwinArgs<'a>, [] SingleArgs<'_>, [] IdleArgs, [T: Copy] FillArgs<'_, T>, [T: Copy] RefillArgs<'_, T>);

        /// A pattern and an update.
        pub fn shorter(args: AxpyArgs<'_>) -> AxpyArgs<'_> {
            let AxpyArgs { n, .. } = args;
            AxpyArgs { n: n - 1, ..args }
        }

        /// The type parameter is inferred, and need not be `'static`.
        #[allow(unsafe_code)]
        pub fn fill<T: Copy>(program: &Program, queue: &CommandQueue, value: T, out: &mut Buffer<T>) -> bool {
            unsafe { Fill::new(program).unwrap().launch(queue, 1, FillArgs { value, out }) }.is_ok()
        }

        const fn is_launcher<T: Send + Unpin + std::fmt::Debug + 'static>() {}
        const _: [(); 2] = [is_launcher::<Axpy>(), is_launcher::<Fill<f32>>()];";
    library("extended", rest).succeed(&["clippy"]);
}

#[test]
fn rustdoc_shows_each_kernels_arguments_and_its_launchers_methods() {
    library("documented", "").succeed(&["doc", "--no-deps"]);
    let folder = target_dir().join("doc/documented");
    let page = |name: &str| fs::read_to_string(folder.join(format!("kernels/k/type.{name}.html"))).unwrap();
    for (name, fields) in
        [("AxpyArgs", &["n", "x", "y"][..]), ("SingleArgs", &["count", "y"]), ("FillArgs", &["value", "out"])]
    {
        let page = page(name);
        assert!(fields.iter().all(|field| page.contains(&format!("id=\"structfield.{field}\""))), "{page}");
    }
    // A script adds the methods of the type beneath to the page of an alias.
    let script = "type.impl/documented/kernels/struct.OpenclLauncher.js";
    assert!(page("Axpy").contains(script), "{}", page("Axpy"));
    let methods = fs::read_to_string(target_dir().join("doc").join(script)).unwrap();
    assert!(methods.contains("method.launch") && methods.contains("documented::kernels::k::Axpy"), "{methods}");
}

#[test]
#[cfg(all(feature = "nvcc", target_os = "linux"))]
fn launchers_need_no_prelude_and_no_names_for_the_types_beneath() {
    let lib = "#![deny(warnings, unnameable_types)]
        #[no_implicit_prelude]
        pub mod kernels { ::core::include!(::core::concat!(::core::env!(\"OUT_DIR\"), \"/kernels.rs\")); }";
    let cuda = "extern \"C\" __global__ void a(int* x) {} extern \"C\" __global__ void b(int* x) {}";
    let files = [("kernels/k.cl", KERNELS), ("kernels/c.cu", cuda), ("src/lib.rs", lib)];
    let consumer = crate::nvcc::consumer("no_prelude", ".dir(\"kernels\").opencl_launchers().cuda_launchers()", &files);
    consumer.succeed(&["check", "--features=kernel-registry/opencl3-0_12"]);
}

#[test]
fn a_launcher_has_its_kernels_comment_and_a_handle_gives_way_to_a_kernels_name() {
    let source =
        "/// Sets *all*.\nkernel void kernels(global int* x) {}\nkernel void new(void) {}\nkernel void loop(void) {}";
    let uses = "use kernels::k::*;\npub fn f(it: &Kernels2) -> Option<(Kernels, New, Loop)> { Some((it.kernels().ok()?, it.new_2().ok()?, it.r#loop().ok()?)) }";
    let files = [("kernels/k.cl", source), ("src/lib.rs", &format!("{INCLUDE}{uses}"))];
    Consumer::new("commented", 2021, "features = [\"opencl3-0_12\"]", ".dir(\"kernels\").opencl_launchers()", &files)
        .succeed(&["doc", "--no-deps"]);
    let page = fs::read_to_string(target_dir().join("doc/commented/kernels/k/type.Kernels.html")).unwrap();
    assert!(page.contains("<p>Sets *all*.</p>"));
}

#[test]
fn a_setting_that_fits_nothing_is_an_error() {
    let tree = crate::support::Tree::new(&[("k.cl", KERNELS)]);
    for (pattern, name) in [("axpy", "n"), ("axpy", "out"), ("^x", "y")] {
        let error = tree.error(&tree.builder().read_only(pattern, ["y", name]));
        assert!(error.contains(&format!("no kernel that matches {pattern:?} has a pointer `{name}`")), "{error}");
    }
    assert!(tree.error(&tree.builder().types().vector_types("a; b")).contains("not the path of a Rust module"));
}

#[test]
fn two_registries_share_their_vectors_in_either_language() {
    let files = [
        ("a/m.cl", "typedef struct { char c; float3 v; } S; kernel void k(S s, float3 wide, int4 four) {}"),
        ("b/m.cu", "struct S { char c; float3 v; int4 four; double4 own; };\n__global__ void k(S s) {}"),
        (
            "src/lib.rs",
            "pub mod a { include!(concat!(env!(\"OUT_DIR\"), \"/a.rs\")); }
            pub mod b { include!(concat!(env!(\"OUT_DIR\"), \"/b.rs\")); }
            use kernel_registry::vector::{CudaFloat3, Float3};
            pub fn f(a: a::m::KArgs, b: b::types::S) -> (bool, [Float3; 2], CudaFloat3, b::types::Double4) {
                (a.four == b.four, [a.wide, a.s.v], b.v, b.own)
            }",
        ),
    ];
    let shared = ".vector_types(\"kernel_registry::vector\")";
    let calls = format!(
        "{shared}.dir(\"a\").name(\"a\").opencl_launchers().generate()?; kernel_registry_build::Builder::new(){shared}.dir(\"b\").name(\"b\").types()"
    );
    Consumer::new("vectors", 2021, "features = [\"opencl3-0_12\", \"vector\"]", &calls, &files).succeed(&["check"]);
}
