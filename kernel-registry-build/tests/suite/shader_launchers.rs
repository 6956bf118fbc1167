//! What rustc and rustdoc make of the launchers of compute shaders. `shader-tests` runs them.

#![cfg(feature = "wgsl")]

use std::fs;

use crate::consumer::{Consumer, INCLUDE, target_dir};

const WGSL: &str = "
    @group(0) @binding(0) var<uniform> a: f32;
    @group(0) @binding(1) var<storage> x: array<f32>;
    @group(0) @binding(2) var<storage, read_write> y: array<f32>;
    override Ok: f32 = -1.5;
    @compute @workgroup_size(1) fn main() { y[0] = a * x[0] * Ok; }
    @compute @workgroup_size(1) fn constants() {}
    @fragment fn paint() {}";

const GLSL: &str = "#version 450
    layout(constant_id = 4) const int type = -2147483647 - 1;
    layout(push_constant) uniform Factor { float a; };
    layout(binding = 0) readonly buffer X { float x[]; };
    layout(binding = 0) readonly buffer Pairs { vec2 pairs[]; };
    layout(binding = 1) buffer Y { float y[]; };
    void main() { y[type] = a * x[0] * pairs[0].x; }";

const ARRAYS: &str = "#version 450
    layout(binding = 0) buffer Each { float value; } all[2];
    void main() { all[0].value = all[1].value; }";

#[test]
#[ignore = "needs glslc"]
fn a_swapped_missing_or_mistyped_argument_does_not_compile() {
    let lib = format!("//! Library.\n#![deny(warnings, missing_docs)]\n#![forbid(unsafe_code)]\n{INCLUDE}");
    let files = [
        ("kernels/web.wgsl", WGSL),
        ("kernels/native.comp", GLSL),
        ("kernels/arrays.comp", ARRAYS),
        ("src/lib.rs", &lib),
    ];
    let calls = ".dir(\"kernels\").wgsl().glsl(kernel_registry_build::Glslc::new()).wgpu_launchers().ash_launchers()";
    let consumer = Consumer::new("dispatches", 2018, "features = [\"ash-0_38\", \"wgpu-31\"]", calls, &files);
    consumer.add_build_features("\"wgsl\"");
    let mut report = String::new();
    for (library, module, target, args) in
        [("wgpu", "web", "&wgpu::Queue", "WebArgs"), ("ash", "native", "ash::vk::CommandBuffer", "NativeArgs")]
    {
        let all = [
            "a: 1.0, x, y",
            "a: 1.0, x: y, y: x",
            "a: 1.0, x",
            "a: 1, x, y",
            "a: 1.0, x: ints, y",
            "a: 1.0, x, y: ints",
        ];
        let function = |(index, fields)| {
            let parameters = format!("to: {target}, x: &Buffer<f32>, y: &mut Buffer<f32>, ints: &mut Buffer<i32>");
            format!("unsafe fn f{index}(it: &Kernels, {parameters}) {{ it.launch(to, 1, {args} {{ {fields} }}); }}\n")
        };
        let head = format!(
            "#![allow(unused)] use {{dispatches::kernels::{module}::*, kernel_registry::{library}::{{{library}, Buffer}}}};"
        );
        let functions = String::from_iter(all.iter().enumerate().map(function));
        consumer.tree.write("src/bin/call.rs", format!("{head} fn main() {{}}\n{functions}"));
        let messages = consumer.fail(&["check", "--bin=call", "--message-format=short"]);
        for (fields, line) in all.iter().zip(2..) {
            let errors =
                messages.lines().filter_map(|it| it.strip_prefix(&format!("src/bin/call.rs:{line}:"))?.split_once(' '));
            report +=
                &format!("{args} {{ {fields} }}\n{}", String::from_iter(errors.map(|(_, it)| format!("    {it}\n"))));
        }
    }
    insta::assert_snapshot!(report);

    consumer.succeed(&["doc", "--lib", "--no-deps"]);
    let page = |path: &str| fs::read_to_string(target_dir().join("doc/dispatches/kernels").join(path)).unwrap();
    assert!(page("arrays/static.MAIN.html").contains("all is an array of descriptors"));
    assert!(page("web/struct.Constants2.html").contains("By default -1.5"));
}
