//! SPIR-V modules, against spirv-cross and against the reading of their OpenCL C source.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::consumer::{Consumer, INCLUDE};
use crate::support::{Random, Tree, column, json, kernel, run, tool};

const EXAMPLE: &[u8] = include_bytes!("../../../kernels/blas/polynomial.spv");

const SHADER: &str = "#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8, local_size_y = 4, local_size_x_id = 7) in;
layout(constant_id = 2) const float GAIN = 1.5;
layout(constant_id = 3) const bool FAST = true;
layout(constant_id = 4) const int SHIFT = -3;
struct Body { vec3 position; float mass; vec3 velocity; };
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; int value; };
layout(set = 0, binding = 0) uniform Scene { mat3 rotation; layout(row_major) mat4x2 rows; float weights[3]; Body bodies[2]; dvec2 wide; } scene;
layout(set = 0, binding = 1) readonly buffer Bodies { Body items[]; } bodies;
layout(set = 1, binding = 0) buffer Counted { uint count; vec4 items[]; } counted[3];
layout(set = 1, binding = 1) buffer Unused { float never[]; };
layout(set = 2, binding = 0, rgba8) writeonly uniform image2D target;
layout(set = 2, binding = 1) uniform sampler2D atlas[];
layout(set = 2, binding = 2) uniform texture3D volume;
layout(set = 2, binding = 3) uniform sampler nearest;
layout(set = 2, binding = 4) uniform samplerBuffer table;
layout(set = 2, binding = 5, r32ui) uniform uimageBuffer tally;
layout(push_constant) uniform Push { layout(offset = 16) ivec3 origin; Node list; } push;
float helper() { return bodies.items[0].mass + textureLod(sampler3D(volume, nearest), vec3(0), 0).x; }
void main() {
    uint at = atomicAdd(counted[1].count, 1) + imageAtomicAdd(tally, 0, 1u) + gl_WorkGroupSize.x;
    vec4 colour = textureLod(atlas[at], vec2(0), 0) + texelFetch(table, SHIFT) + scene.weights[1] * GAIN + helper();
    if (FAST) imageStore(target, push.origin.xy + push.list.next.value, colour);
}
";

fn compile_shader(tree: &Tree, environment: &str) {
    tree.write("m.comp", SHADER);
    run(Command::new("glslangValidator").current_dir(tree.root()).args([
        "--target-env",
        environment,
        "m.comp",
        "-o",
        "m.spv",
    ]));
}

/// Holds the offsets and strides of a struct against those of a type in spirv-cross's reflection.
fn assert_same_members(module: &Value, name: &Value, reflection: &Value, id: &Value) {
    let ours = module["structs"].as_array().unwrap().iter().find(|found| found["name"] == *name).unwrap();
    let theirs = &reflection["types"][id.as_str().unwrap()]["members"];
    assert_eq!(
        (column(&ours["fields"], "name"), column(&ours["fields"], "offset")),
        (column(theirs, "name"), column(theirs, "offset"))
    );
    for (field, member) in ours["fields"].as_array().unwrap().iter().zip(theirs.as_array().unwrap()) {
        if let Some(stride) = member["array_stride"].as_u64() {
            assert_eq!(field["size"], stride * member["array"][0].as_u64().unwrap());
        } else if let Some(stride) = member["matrix_stride"].as_u64() {
            assert_eq!(field["size"], stride * if member["row_major"] == true { 2 } else { 3 });
        }
    }
}

#[test]
#[ignore = "needs glslang and spirv-cross"]
fn shaders_agree_with_spirv_cross() {
    // These have `BufferBlock`, the `StorageBuffer` class, and `LocalSizeId`.
    for environment in ["vulkan1.0", "vulkan1.2", "vulkan1.3"] {
        let tree = Tree::new(&[]);
        compile_shader(&tree, environment);
        let reflection: Value = serde_json::from_str(&run(Command::new("spirv-cross")
            .arg(tree.path("m.spv"))
            .args(["--reflect", "--remove-unused-variables"])))
        .unwrap();
        let module = &json(&tree.builder())["modules"][0];
        let (main, mut compared) = (kernel(module, "main"), 0);
        let args = main["args"].as_array().unwrap();
        for (list, descriptors) in [
            ("ubos", "uniform_buffer"),
            ("ssbos", "storage_buffer"),
            ("images", "storage_image storage_texel_buffer"),
            ("textures", "combined_image_sampler uniform_texel_buffer"),
            ("separate_images", "sampled_image uniform_texel_buffer"),
            ("separate_samplers", "sampler"),
        ] {
            for theirs in reflection[list].as_array().unwrap().iter().filter(|resource| resource["name"] != "Unused") {
                let ours = args
                    .iter()
                    .find(|arg| (&arg["set"], &arg["binding"]) == (&theirs["set"], &theirs["binding"]))
                    .unwrap();
                assert!(descriptors.split(' ').any(|name| ours["descriptor"] == name), "{ours} {theirs}");
                assert_eq!(ours["count"].as_u64().unwrap_or(0), theirs["array"][0].as_u64().unwrap_or(1));
                assert_eq!(
                    ours["read_only"] == true,
                    theirs["readonly"] == true || !matches!(list, "ssbos" | "images")
                );
                match theirs["name"].as_str().unwrap() {
                    "Scene" | "Counted" => {
                        assert_eq!(ours["element_size"], theirs["block_size"]);
                        assert_same_members(module, &theirs["name"], &reflection, &theirs["type"]);
                    }
                    "Bodies" => assert_eq!(
                        ours["element_size"],
                        reflection["types"][theirs["type"].as_str().unwrap()]["members"][0]["array_stride"]
                    ),
                    _ => {}
                }
                compared += 1;
            }
        }
        assert_eq!((compared, args.len()), (9, 10));
        assert_same_members(module, &args[9]["type"], &reflection, &reflection["push_constants"][0]["type"]);
        assert_eq!(
            [&main["execution_model"], &main["work_group_size"], &main["work_group_size_ids"]],
            [&json!("GLCompute"), &json!([8, 4, 1]), &json!([7, null, null])]
        );
        let constants = &module["spirv"]["specialization_constants"];
        let mut their_ids: Vec<_> =
            reflection["specialization_constants"].as_array().unwrap().iter().map(|it| it["id"].as_u64()).collect();
        their_ids.sort();
        their_ids.dedup();
        assert_eq!(column(constants, "id"), json!(their_ids));
        assert_eq!(column(constants, "default_bits"), json!([1.5f32.to_bits(), 1, -3i32 as u32, 8]));
        assert_eq!(column(constants, "type"), json!(["f32", "bool", "i32", "u32"]));
    }
}

#[test]
#[ignore = "needs glslang"]
fn a_shaders_structs_compile_with_its_offsets() {
    let main = "fn main() { use kernels::m::types::*; use std::mem::offset_of;\n\
        assert_eq!((offset_of!(Scene, weights), size_of::<Scene>(), offset_of!(Push, origin), size_of::<Body>()), (80, 208, 16, 32));\n\
        assert!(kernels::m::MAIN.spirv().unwrap().capabilities().contains(&1)); }";
    let consumer = Consumer::new(
        "shader",
        2024,
        "",
        ".dir(\".\").types()",
        &[("src/main.rs", &format!("#![forbid(unsafe_code)]\n{INCLUDE}{main}"))],
    );
    compile_shader(&consumer.tree, "vulkan1.2");
    assert!(!consumer.succeed(&["run"]).contains("warning"));
}

#[test]
#[ignore = "needs glslang"]
fn in_scalar_layout_a_member_may_begin_in_the_padding_of_a_struct() {
    let shader = "#version 450\n#extension GL_EXT_scalar_block_layout : require\nstruct Sum { double value; float weight; };\n\
        layout(binding = 0, scalar) buffer Block { Sum sum; float after; };\nvoid main() { after = sum.weight; }";
    let main = "fn main() { use kernels::m::types::Block; assert_eq!((std::mem::offset_of!(Block, after), size_of::<Block>()), (12, 16)); }";
    let files = [("m.comp", shader), ("src/main.rs", &format!("{INCLUDE}{main}"))];
    let consumer = Consumer::new("scalar_layout", 2024, "", ".dir(\".\").types()", &files);
    run(Command::new("glslangValidator").current_dir(consumer.tree.root()).args(["-V", "m.comp", "-o", "m.spv"]));
    assert!(!consumer.succeed(&["run"]).contains("warning"));
}

const KERNELS: &str = "typedef struct { float3 p; char c; short s[3]; } P;
typedef struct __attribute__((packed)) { char c; int i; } Packed;
struct __attribute__((aligned(32))) Wide { int x; };
typedef union { uint words[6]; ulong2 pair; } Either;
__attribute__((reqd_work_group_size(4, 2, 1)))
kernel void pointers(global const float* restrict x, constant P* p, local int* l, global void* raw, global half* h, global const Packed* q) {}
kernel void values(P p, Packed q, struct Wide w, Either e, uchar u, short s, long l, float3 f, int2 i, double d) {}
kernel void objects(read_only image2d_t a, write_only image2d_array_t b, read_only image1d_buffer_t c, sampler_t s) {}
kernel void none(void) {}
";

#[test]
#[ignore = "needs clang and llvm-spirv"]
fn kernels_agree_with_their_source() {
    let tree = Tree::new(&[("m.cl", KERNELS)]);
    let flags =
        "-c -cl-std=CL1.2 -target spir64 -O0 -emit-llvm -Xclang -no-opaque-pointers -cl-kernel-arg-info m.cl -o m.bc";
    run(tool("CLANG", "clang-15").current_dir(tree.root()).args(flags.split(' ')));
    for keeps_types in [true, false] {
        let option = keeps_types.then_some("--preserve-ocl-kernel-arg-type-metadata-through-string");
        run(tool("LLVM_SPIRV", "llvm-spirv-15").current_dir(tree.root()).args(["m.bc", "-o", "m.spv"]).args(option));
        let modules = &json(&tree.builder())["modules"];
        assert_eq!(column(&modules[1]["kernels"], "name"), column(&modules[0]["kernels"], "name"));
        for source in modules[0]["kernels"].as_array().unwrap() {
            let binary = kernel(&modules[1], source["name"].as_str().unwrap());
            assert_eq!(
                (&binary["work_group_size"], &binary["execution_model"]),
                (&source["work_group_size"], &json!("Kernel"))
            );
            let kept: &[_] = if keeps_types { &["const", "element_size"] } else { &[] };
            for field in ["name", "kind", "size", "align", "address_space", "restrict", "access"].iter().chain(kept) {
                assert_eq!(column(&binary["args"], field), column(&source["args"], field), "{field} in {binary:#}");
            }
        }
        let values = column(&kernel(&modules[1], "values")["args"], "type");
        assert_eq!([&values[5], &values[6]], ["short", if keeps_types { "long" } else { "ulong" }]);
    }
}

#[test]
#[ignore = "needs glslang"]
fn a_padded_struct_without_a_name_is_called_after_its_place() {
    let shader = "#version 450\nstruct S { float f; }; layout(binding = 0) uniform B { S s[2]; };\n\
        shared float x; void main() { x = s[0].f; }";
    let tree = Tree::new(&[("a.comp", shader)]);
    run(Command::new("glslangValidator").args(["-V", "-g0", "a.comp", "-o", "a.spv"]).current_dir(tree.root()));
    tree.builder().types().read().unwrap().write(tree.path("out")).unwrap();
    assert!(fs::read_to_string(tree.path("out/kernels.rs")).unwrap().contains("pub struct UnnamedM0 {"));
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn example_words() -> Vec<u32> {
    EXAMPLE.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn either_byte_order_gives_the_same_module() {
    let tree = Tree::new(&[]);
    tree.write("m.spv", EXAMPLE);
    let little = json(&tree.builder());
    assert_eq!(
        column(&little["modules"][0]["kernels"][0]["args"], "name"),
        json!(["x", "y", "polynomial", "settings"])
    );
    tree.write("m.spv", example_words().iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>());
    assert_eq!(json(&tree.builder()), little);
    tree.write("other.spv", EXAMPLE);
    assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
}

#[test]
fn a_broken_module_is_an_error_with_its_word_offset() {
    let module =
        |instructions: &[u32]| bytes(&[&[0x0723_0203, 0x1_0000, 0, 9, 0, 3 << 16 | 14, 0, 1], instructions].concat());
    let deep: Vec<_> = (1..100_000).flat_map(|id| [3 << 16 | 30, id + 1, id]).collect();
    let cases = [
        (EXAMPLE[..50].to_vec(), "at word 12: the file is cut short"),
        (EXAMPLE[..32].to_vec(), "at word 7: the file is cut short, in the middle of an instruction"),
        (EXAMPLE[..EXAMPLE.len() - 4].to_vec(), "the file is cut short: a function has no end"),
        (Vec::new(), "at word 0: the file is cut short"),
        (b"#version 450\nvoid main() {}\n".to_vec(), "at word 0: this is not SPIR-V: its magic number is 0x72657623"),
        (module(&[17]), "at word 8: an instruction has a word count of zero"),
        (bytes(&[0x0723_0203, 0x1_0000, 0, u32::MAX, 0]), "at word 3: the id bound is 4294967295"),
        (module(&[3 << 16 | 30, 1, 1]), "at word 8: the type %1 is used before it is declared: it is cyclic"),
        (module(&[3 << 16 | 30, 1, 2, 3 << 16 | 29, 2, 1]), "at word 11: the type %2 is used before it is declared"),
        (module(&deep), "types are nested more than 256 deep"),
    ];
    let tree = Tree::new(&[]);
    for (content, expected) in cases {
        tree.write("m.spv", content);
        let error = tree.error(&tree.builder());
        assert!(error.starts_with("error: m.spv: ") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_mutated_module_is_read_or_is_an_error_with_its_word_offset() {
    let (tree, mut random, mut refused) = (Tree::new(&[]), Random(6), 0);
    for _ in 0..1500 {
        let mut words = example_words();
        for _ in 0..1 + random.below(3) {
            let (at, other) = (random.below(words.len() * 2 / 3), random.below(words.len()));
            let choices = [
                random.below(64) as u32,
                words[at] ^ 1 << random.below(32),
                words[other],
                words[at] & !0xffff | random.below(76) as u32,
            ];
            words[at] = random.pick(&choices);
        }
        fs::write(tree.path("m.spv"), bytes(&words)).unwrap();
        match tree.builder().pod().read() {
            Ok(catalog) => {
                let read: Value = serde_json::from_str(&catalog.to_json()).unwrap();
                assert_eq!(column(&read["modules"], "path"), json!(["m.spv"]));
                catalog.write(tree.path(".out")).unwrap();
            }
            Err(error) => {
                let error = tree.relative(&error.to_string());
                let offset = error.strip_prefix("error: m.spv: at word ").and_then(|rest| rest.split(':').next());
                assert!(offset.is_some_and(|offset| offset.parse::<usize>().unwrap() <= words.len()), "{error}");
                refused += 1;
            }
        }
    }
    assert!((200..1300).contains(&refused), "{refused}");
}

#[test]
#[cfg(feature = "spirv-grammar")]
#[ignore = "needs spirv-headers, spirv-tools and glslang"]
fn a_grammar_checks_and_names_each_instruction() {
    let tree = Tree::new(&[]);
    compile_shader(&tree, "vulkan1.3");
    let builder = tree.builder().spirv_grammar("/usr/include/spirv/unified1/spirv.core.grammar.json");
    let listing = run(Command::new("spirv-dis").arg(tree.path("m.spv")));
    let expected: Vec<_> =
        listing.lines().filter_map(|line| line.split_whitespace().find(|word| word.starts_with("Op"))).collect();
    assert_eq!(column(&json(&builder)["modules"][0]["spirv"]["instructions"], "name"), json!(expected));

    let mut words = example_words();
    words[6] = 4_000_000;
    tree.write("m.spv", bytes(&words));
    assert!(tree.builder().read().is_ok());
    assert!(tree.error(&builder).starts_with("error: m.spv: at word 5: "));
}

#[test]
fn a_binary_has_no_program_text() {
    let tree = Tree::new(&[]);
    tree.write("m.spv", EXAMPLE);
    let error = tree.builder().read().unwrap().program("m.spv", None).unwrap_err();
    assert_eq!(error.to_string(), "error: `m.spv` is a SPIR-V binary, and has no program text");
}
