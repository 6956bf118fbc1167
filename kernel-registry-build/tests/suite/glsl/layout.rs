//! Random blocks: where rustc puts each part of a generated type, against where spirv-cross says that glslc put it.

use std::process::Command;

use serde_json::Value;

use crate::consumer::{Consumer, INCLUDE};
use crate::support::{Random, run};

const STRUCTS: usize = 12;
const BLOCKS: usize = 12;
const TYPES: &str = "float int bool double float16_t uint8_t int16_t uint64_t vec2 vec3 vec4 ivec3 dvec2 dvec3 f16vec3 \
    u8vec2 u8vec3 i16vec4 mat2 mat3 mat4 mat2x3 mat3x2 mat4x3 dmat3 dmat2x4 f16mat3x2";

/// They may be of the structs before this one.
fn members(random: &mut Random, structs: usize, is_block: bool) -> String {
    let member = |index| {
        let ty = match random.below(4) {
            0 if structs > 0 => format!("S{}", random.below(structs)),
            _ => random.pick(&Vec::from_iter(TYPES.split(' '))).to_owned(),
        };
        let order = if is_block && random.below(3) == 0 { "layout(row_major) " } else { "" };
        format!("{order}{ty} f{index}{}; ", random.pick(&["", "", "", "", "[1]", "[3]", "[2][3]"]))
    };
    (0..3 + structs % 3).map(member).collect()
}

fn shader(random: &mut Random) -> String {
    let mut text = "#version 450\n#extension GL_EXT_scalar_block_layout : require\n\
        #extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        .to_owned();
    text.extend((0..STRUCTS).map(|index| format!("struct S{index} {{ {}}};\n", members(random, index, false))));
    for index in 0..3 * BLOCKS {
        let (rules, members) = (["std140", "std430", "scalar"][index % 3], members(random, STRUCTS, true));
        text += &format!("layout(binding = {index}, {rules}) buffer B{index} {{ {members}uint end; }} b{index};\n");
    }
    // Chance seldom puts a member in the padding of an array's last element.
    let last = 3 * BLOCKS;
    text += &format!(
        "struct Tail {{ double a; float b; }}; struct Outer {{ Tail f0[2][3]; }};\n\
         layout(binding = {last}, scalar) buffer B{last} {{ Outer f0[2]; uint end; }} b{last};\n"
    );
    let uses = String::from_iter((0..=last).map(|index| format!("b{index}.end = 0; ")));
    format!("{text}void main() {{ {uses}}}\n")
}

/// Rust that goes from the struct at `p`, which lies at `start`, to each member, to the last element of each array, and
/// to each matrix's second vector. What follows the struct begins at `limit`.
fn checks(types: &Value, id: &Value, start: u64, limit: u64) -> String {
    let (members, mut code) = (types[id.as_str().unwrap()]["members"].as_array().unwrap(), String::new());
    let offset_of = |member: &Value| start + member["offset"].as_u64().unwrap();
    let step = |path: &str, offset: u64| format!("let p = step!(v, (*p){path}, {offset});\n");
    for (index, member) in members.iter().enumerate() {
        let (mut offset, limit) = (offset_of(member), members.get(index + 1).map_or(limit, offset_of));
        code += &format!("{{ {}", step(&format!(".{}", member["name"].as_str().unwrap()), offset));
        // The innermost comes first, and only the outermost's stride is given.
        let mut lengths = Vec::from_iter(member["array"].as_array().into_iter().flatten().filter_map(Value::as_u64));
        let mut size = member["array_stride"].as_u64().unwrap_or(0) * lengths.last().unwrap_or(&0);
        while let Some(length) = lengths.pop() {
            let path = if length > 1 && offset + size > limit { ".last".into() } else { format!("[{}]", length - 1) };
            size /= length;
            offset += (length - 1) * size;
            code += &step(&path, offset);
        }
        if types[member["type"].as_str().unwrap()].is_object() {
            code += &checks(types, &member["type"], offset, limit);
        } else if let Some(stride) = member["matrix_stride"].as_u64() {
            code += &step("[1]", offset + stride);
        }
        code += "}\n";
    }
    code
}

/// A step asserts where a part lies, and looks through an `Unaligned` around it.
const STEP: &str = "#![allow(unused)]
struct Part<T>(*const T);
impl<T: Copy> Part<kernel_registry::data::Unaligned<T>> { fn inner(self) -> *const T { self.0.cast() } }
trait Plain<T> { fn inner(self) -> *const T; }
impl<T> Plain<T> for Part<T> { fn inner(self) -> *const T { self.0 } }
#[track_caller] fn is_at(whole: usize, part: usize, offset: usize) { assert_eq!(part - whole, offset) }
macro_rules! step { ($v:ident, $place:expr, $offset:expr) => {{
    let part = unsafe { &raw const $place };
    is_at($v, part as usize, $offset);
    Part(part).inner()
}} }
";

#[test]
#[ignore = "needs glslc and spirv-cross"]
fn random_blocks_have_the_offsets_that_glslc_gives_them() {
    let seed = std::env::var("LAYOUT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let calls = ".dir(\"k\").types().glsl(kernel_registry_build::Glslc::new().flag(\"--target-env=vulkan1.2\"))";
    let consumer = Consumer::new("glsl_layout", 2024, "", calls, &[("k/m.comp", &shader(&mut Random(seed)))]);
    let tree = &consumer.tree;
    tree.write("m.spv", super::by_hand(tree, "--target-env=vulkan1.2 k/m.comp"));
    let reflection = run(Command::new("spirv-cross").arg(tree.path("m.spv")).arg("--reflect"));
    let (reflection, mut main) = (serde_json::from_str::<Value>(&reflection).unwrap(), String::new());
    for block in reflection["ssbos"].as_array().unwrap() {
        let (name, size) = (block["name"].as_str().unwrap(), &block["block_size"]);
        main += &format!(
            "(|| {{ let block = kernels::m::types::{name}::default(); assert!(size_of_val(&block) >= {size});\n\
             let p = &raw const block; let v = p as usize;\n{}}})();\n",
            checks(&reflection["types"], &block["type"], 0, u64::MAX)
        );
    }
    assert!(main.matches("step!").count() > 500 && main.contains("(*p).last"));
    tree.write("src/main.rs", format!("{STEP}{INCLUDE}fn main() {{\n{main}}}"));
    consumer.succeed(&["run"]);
}
