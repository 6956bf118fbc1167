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
        text += &format!("layout(binding = {index}, {rules}) buffer B{index} {{ {members}uint last; }} b{index};\n");
    }
    let uses = String::from_iter((0..3 * BLOCKS).map(|index| format!("b{index}.last = 0; ")));
    format!("{text}void main() {{ {uses}}}\n")
}

/// The place and the offset of each member, of the last element of each array, and of each matrix's second vector.
fn places(types: &Value, id: &Value, (outer, start): (&str, u64), all: &mut Vec<(String, u64)>) {
    for member in types[id.as_str().unwrap()]["members"].as_array().unwrap() {
        let mut place = format!("{outer}.{}", member["name"].as_str().unwrap());
        let (mut offset, mut stride) = (start + member["offset"].as_u64().unwrap(), member["array_stride"].as_u64());
        all.push((place.clone(), offset));
        // The innermost comes first, and only the outermost's stride is given.
        let mut lengths = Vec::from_iter(member["array"].as_array().into_iter().flatten().filter_map(Value::as_u64));
        while let Some(length) = lengths.pop() {
            (place, offset) = (format!("{place}[{}]", length - 1), offset + (length - 1) * stride.unwrap());
            all.push((place.clone(), offset));
            stride = lengths.last().map(|inner| stride.unwrap() / inner);
        }
        if let Some(stride) =
            member["matrix_stride"].as_u64().filter(|_| !types[member["type"].as_str().unwrap()].is_object())
        {
            all.push((format!("{place}[1]"), offset + stride));
        } else if types[member["type"].as_str().unwrap()].is_object() {
            places(types, &member["type"], (&place, offset), all);
        }
    }
}

#[test]
#[ignore = "needs glslc and spirv-cross"]
fn random_blocks_have_the_offsets_that_glslc_gives_them() {
    let seed = std::env::var("LAYOUT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let calls = ".dir(\"k\").types().glsl(kernel_registry_build::Glslc::new().flag(\"--target-env=vulkan1.2\"))";
    let consumer = Consumer::new("glsl_layout", 2024, "", calls, &[("k/m.comp", &shader(&mut Random(seed)))]);
    let tree = &consumer.tree;
    tree.write("m.spv", super::by_hand(tree, "--target-env=vulkan1.2 k/m.comp"));
    let reflection = run(Command::new("spirv-cross").arg(tree.path("m.spv")).arg("--reflect"));
    let (reflection, mut main, mut count) = (serde_json::from_str::<Value>(&reflection).unwrap(), String::new(), 0);
    for block in reflection["ssbos"].as_array().unwrap() {
        let (name, size, mut all) = (block["name"].as_str().unwrap(), &block["block_size"], Vec::new());
        places(&reflection["types"], &block["type"], ("v", 0), &mut all);
        main += &format!("{{ let v = kernels::m::types::{name}::default(); assert!(size_of_val(&v) >= {size});\n");
        for (place, offset) in &all {
            main += &format!("is_at(&v, &raw const {place}, {offset}, \"{name} {place}\");\n");
        }
        (main, count) = (main + "}\n", count + all.len());
    }
    assert!(count > 500, "{count}");
    let is_at = "fn is_at<T, U>(whole: *const T, part: *const U, offset: usize, what: &str) {\n\
        assert_eq!(part.addr() - whole.addr(), offset, \"{what}\"); }";
    tree.write("src/main.rs", format!("{INCLUDE}{is_at}\nfn main() {{\n{main}}}"));
    consumer.succeed(&["run"]);
}
