//! Entry points, resources, overrides, capabilities and errors.

use kernel_registry_build::{Language, Variant, Warning};
use serde_json::{Value, json};

use super::{MAIN, head, module};
use crate::support::{Random, Tree, column, json, kernel, sizes};

const SHADER: &str = "enable wgpu_binding_array;
struct Scene { rotation: mat3x3f, count: u32 }
struct Counted { count: atomic<u32>, items: array<vec4f> }
struct Wrapped { items: array<vec3f> }
@group(3) @binding(1) var<storage, read_write> counted: Counted;
@group(0) @binding(7) var<storage> wrapped: Wrapped;
@group(0) @binding(2) var<uniform> scene: Scene;
@group(0) @binding(2) var<storage, read_write> tally: array<atomic<i32>>;
@group(1) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(1) var atlas: binding_array<texture_2d_array<f32>, 4>;
@group(1) @binding(2) var nearest: sampler;
@group(2) @binding(0) var<storage> unused: array<f32>;
var<immediate> origin: vec2i;
var<workgroup> scratch: array<f32, 5>;

// Not this.

/// Paints,
/* /* and */ counts. */
@compute
@workgroup_size(8, 4)
fn paint() {
    let at = atomicAdd(&counted.count, scene.count);
    textureStore(picture, origin, colour() + wrapped.items[at].x + scratch[0]);
}
fn colour() -> vec4f { return textureSampleLevel(atlas[1], nearest, vec2f(), 0, 0.0); }
@compute @workgroup_size(64) fn add() { atomicAdd(&tally[0], 1); }
@fragment fn shade() -> @location(0) vec4f { return vec4f(scene.rotation[0], 1.0); }
";

#[test]
fn each_entry_point_has_the_resources_that_it_uses() {
    let module = module(SHADER);
    assert_eq!((&module["language"], &module["spirv"]), (&json!("wgsl"), &Value::Null));
    let kernels = &module["kernels"];
    assert_eq!(column(kernels, "name"), json!(["paint", "add", "shade"]));
    assert_eq!(column(kernels, "execution_model"), json!(["GLCompute", "GLCompute", "Fragment"]));
    assert_eq!(column(kernels, "work_group_size"), json!([[8, 4, 1], [64, 1, 1], null]));
    assert_eq!(column(kernels, "line"), json!([22, 27, 28]));
    assert_eq!(column(kernels, "doc"), json!(["Paints,\n/* and */ counts.", "", ""]));

    let row = |arg: &Value| {
        let fields = ["name", "resolved_type", "kind", "set", "binding", "descriptor", "count", "read_only"];
        fields.map(|field| arg[field].to_string()).join(" ").replace('"', "")
    };
    let rows = |name| Vec::from_iter(kernel(&module, name)["args"].as_array().unwrap().iter().map(row));
    assert_eq!(
        rows("paint"),
        [
            "scene Scene* pointer 0 2 uniform_buffer 1 true",
            "wrapped padded vec3* pointer 0 7 storage_buffer 1 true",
            "picture image2d_t image 1 0 storage_image 1 false",
            "atlas image2d_array_t image 1 1 sampled_image 4 true",
            "nearest sampler_t sampler 1 2 sampler 1 true",
            "counted Counted* pointer 3 1 storage_buffer 1 false",
            "origin ivec2 value null null null null null",
        ]
    );
    assert_eq!(rows("add"), ["tally int* pointer 0 2 storage_buffer 1 false"]);
    let paint = kernel(&module, "paint");
    assert_eq!(sizes(paint), "64 16 ? ? ? 16 8");
    assert_eq!(paint["args"][2]["type"], "texture_storage_2d<rgba8unorm,write>");
    assert_eq!(paint["args"][2]["access"], "write_only");
}

#[test]
fn overrides_have_ids_and_the_defaults_that_depend_on_no_other() {
    let module = module(
        "enable f16;
        override twice = width * 2;
        override width: u32 = 4 * BASE;
        @id(7) override depth = 2;
        override gain: f32;
        override shift = -3;
        override is_fast = true;
        override half: f16 = 1.0;
        override same = BASE;
        const BASE = 8u;
        var<workgroup> scratch: array<f32, width + 1>;
        @compute @workgroup_size(width, 3, same) fn plain() { scratch[0] = gain; }
        @compute @workgroup_size(depth * 2, depth) fn computed() {}",
    );
    let overrides = &module["overrides"];
    assert_eq!(
        column(overrides, "name"),
        json!(["depth", "twice", "width", "gain", "shift", "is_fast", "half", "same"])
    );
    assert_eq!(column(overrides, "id"), json!([7, 65536, 65537, 65538, 65539, 65540, 65541, 65542]));
    assert_eq!(column(overrides, "type"), json!(["i32", "u32", "u32", "f32", "i32", "bool", "f16", "u32"]));
    assert_eq!(column(overrides, "default_bits"), json!([2, null, 32, null, 0xffff_fffd_u32, 1, 0x3c00, 8]));
    assert_eq!([0, 1].map(|index| overrides[index]["numbered"].clone()), [true, false]);
    assert_eq!(column(&module["kernels"], "work_group_size"), json!([[32, 3, 8], null]));
    assert_eq!(column(&module["kernels"], "work_group_size_ids"), json!([[65537, null, 65542], [null, 7, null]]));
}

#[test]
fn a_module_needs_only_the_capabilities_that_naga_asks_for() {
    let buffer = |ty| format!("@group(0) @binding(0) var<storage, read_write> b: {ty};");
    for (declarations, body, expected) in [
        (buffer("u32"), "b = pack2x16float(vec2f());", ""),
        ("enable f16;".into(), "", "9"),
        (format!("enable wgpu_f64; {}", buffer("f64")), "b = 1.0lf;", "10"),
        (buffer("i64"), "b = 1li;", "11"),
        (buffer("atomic<u64>"), "atomicAdd(&b, 1lu);", "11, 12"),
        (format!("enable wgpu_int16; {}", buffer("array<u16>")), "b[0] = b[1];", "22"),
        (format!("enable f16; {}", buffer("f16")), "b = subgroupAdd(b);", "9, 61"),
        ("enable wgpu_ray_query;".into(), "var query: ray_query;", "4472"),
        ("enable wgpu_binding_array;".into(), "", "5302"),
        ("enable wgpu_cooperative_matrix;".into(), "", "6022"),
        (buffer("atomic<f32>"), "atomicAdd(&b, 1.0);", "6033"),
    ] {
        let tree = Tree::new(&[("m.wgsl", &format!("{declarations} {MAIN} {{ {body} }}"))]);
        tree.builder().wgsl().read().unwrap().write(tree.path("out")).unwrap();
        let code = tree.read("out/kernels.rs");
        let listed = code.split_once("t::binary(&__WORDS, &[").unwrap().1.split_once(']').unwrap().0;
        assert_eq!(listed, expected, "{declarations}");
    }
}

#[test]
fn errors_name_the_file_and_the_line() {
    for (text, message, line, help) in [
        ("\nfn f() {\n  let größe = 1\n}", "expected `;`", 4, ""),
        ("fn f() {\n  g();\n}", "no definition in scope for identifier: `g`", 2, ""),
        ("fn f() {\n\n", "expected statement", 1, ""),
        ("@group(0) @binding(0) var<uniform> u: u32;\nfn f() {\n  u = 1;\n}", "destination for a store", 3, ""),
        ("\n@compute @workgroup_size(0)\nfn main() {}", "Workgroup size is out of range", 3, ""),
        ("\n#include \"a.wgsl\"", "expected global item", 2, "preprocess_wgsl"),
        ("enable f16;\nenable subgroups;", "subgroups", 2, "remove it"),
    ] {
        let tree = Tree::new(&[("m.wgsl", text)]);
        let error = tree.error(&tree.builder().wgsl());
        assert!(error.contains(message) && error.contains(help), "{error}");
        assert_eq!(head(&error).1, format!("m.wgsl:{line}"), "{error}");
    }
}

#[test]
fn a_chain_that_would_end_the_stack_of_naga_is_an_error() {
    for (link, end, longest) in [("x +", "x;", 3990), ("if x == 1 {} else", "{}", 995)] {
        let start = if end == "{}" { "" } else { "_ =" };
        let shader = |length| {
            format!("fn f(x: u32) {{\n{}}}", format!("{start} {}{end}", format!("{link} ").repeat(length)).repeat(2))
        };
        assert_eq!(module(&shader(longest))["kernels"], json!([]));
        let tree = Tree::new(&[("m.wgsl", &shader(10 * longest))]);
        let error = tree.error(&tree.builder().wgsl());
        assert!(error.contains("more than 4000 operators") && error.contains("m.wgsl:2"), "{error}");
    }
}

#[test]
fn it_is_read_only_on_request_and_has_no_macros() {
    let tree = Tree::new(&[("m.wgsl", &format!("const N = 1; {MAIN} {{}}")), ("other.txt", "")]);
    assert_eq!(json(&tree.builder())["modules"], json!([]));
    let error = tree.error(&tree.builder().extension("txt", Language::Wgsl));
    assert!(error.contains("other.txt") && error.contains("`--wgsl`"), "{error}");

    let catalog = tree.builder().wgsl().define("N", 2).minify().read().unwrap();
    assert_eq!(catalog.program("m.wgsl", None).unwrap(), tree.read("m.wgsl"));
    let error = tree.error(&tree.builder().wgsl().variant("m.wgsl", Variant::new("two").define("N", 2)));
    assert!(error.contains("WGSL has none") && error.contains("preprocess_wgsl"), "{error}");
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let read = |bytes: &[u8], is_preprocessed: bool| {
        let tree = Tree::new(&[]);
        tree.write("m.wgsl", bytes);
        let builder = tree.builder().wgsl().allow(Warning::Encoding);
        let mut module = json(&if is_preprocessed { builder.preprocess_wgsl() } else { builder })["modules"][0].take();
        module["hash"].take();
        module
    };
    let utf16 = Vec::from_iter(format!("\u{feff}{SHADER}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = [SHADER.as_bytes(), b"// gr\xf6\xdfe"].concat();
    let texts = [format!("\u{feff}{SHADER}"), SHADER.replace('\n', "\r\n"), SHADER.trim_end().to_owned()];
    let clean = read(SHADER.as_bytes(), false);
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        assert_eq!(read(&bytes, false), clean);
        assert_eq!(read(&bytes, true), clean);
    }
}

#[test]
fn a_damaged_file_is_read_or_has_an_error_in_it() {
    let (mut random, tree) = (Random(17), Tree::new(&[]));
    let source = format!("#define ID(x) x\n#if 1\n{}#endif\n", SHADER.replace("origin,", "ID(origin),"));
    for round in 0..200 {
        let mut text = if round % 2 == 0 { SHADER } else { &source }.to_owned();
        let at = random.below(text.len() - 8);
        let new = random.pick(&["", "/*", "*/", "//", "é", "\u{2028}", "\"", "'", "\\\n", "\n#", "{", "}", "(", "ID("]);
        text.replace_range(at..at + random.below(8), new);
        tree.write("m.wgsl", &text);
        let builder = if round % 2 == 0 { tree.builder().wgsl() } else { tree.builder().preprocess_wgsl() };
        if let Err(error) = builder.read() {
            assert!(tree.holds_the_places_of(&error) && !error.to_string().contains("crashed"), "{error}\n{text}");
        }
    }
}
