//! Random structs, against what naga itself makes of them.

use std::fmt::Write;

use naga::proc::Layouter;
use naga::{ArraySize, TypeInner};
use serde_json::json;

use super::{MAIN, module};
use crate::support::{Random, column};

/// A shader with a buffer of each struct.
pub fn random_shader(seed: u64, structs: usize) -> String {
    let (mut random, mut text, mut body) = (Random(seed), "enable f16, wgpu_f64;\n".to_owned(), String::new());
    // Those that have a size and are small, and so may be members.
    let mut nestable = Vec::new();
    for index in 0..structs {
        let (count, mut is_nestable) = (1 + random.below(5), true);
        writeln!(text, "struct S{index} {{").unwrap();
        for member in 0..count {
            let (scalar, float) =
                (random.pick(&["f32", "i32", "u32", "f16", "u64"]), random.pick(&["f32", "f16", "f64"]));
            let (n, m) = (2 + random.below(3), 2 + random.below(3));
            let (mut ty, mut size) = match random.below(6) {
                0 => (scalar.to_owned(), "@size(24)"),
                1 | 2 => (format!("vec{n}<{scalar}>"), "@size(40)"),
                3 => (format!("mat{n}x{m}<{float}>"), ""),
                4 if !nestable.is_empty() => {
                    is_nestable &= random.below(2) == 0;
                    (format!("S{}", random.pick(&nestable)), "")
                }
                _ => ("atomic<u32>".to_owned(), "@size(8)"),
            };
            while random.below(4) == 0 {
                (ty, size) = (format!("array<{ty}, {}>", 1 + random.below(3)), "");
            }
            if member > 0 && member + 1 == count && random.below(4) == 0 {
                (ty, size, is_nestable) = (format!("array<{ty}>"), "", false);
            }
            let attribute = random.pick(&["", "", "", "", size, "@align(64)"]);
            writeln!(text, "    {attribute} m{member}: {ty},").unwrap();
        }
        writeln!(text, "}}\n@group(0) @binding({index}) var<storage, read_write> b{index}: S{index};").unwrap();
        write!(body, "_ = &b{index};").unwrap();
        nestable.extend(is_nestable.then_some(index));
    }
    format!("{text}{MAIN} {{ {body} }}\n")
}

/// The name of each struct, its size without a run-time array, and the offset and size of each member.
pub fn layouts(text: &str) -> Vec<(String, u32, Vec<[u32; 2]>)> {
    let (shader, mut layouter) = (naga::front::wgsl::parse_str(text).unwrap(), Layouter::default());
    layouter.update(shader.to_ctx()).unwrap();
    let is_unsized = |ty| matches!(shader.types[ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. });
    let layout = |(handle, ty): (_, &naga::Type)| {
        let TypeInner::Struct { members, .. } = &ty.inner else { return None };
        let size = members.iter().find(|it| is_unsized(it.ty)).map_or(layouter[handle].size, |tail| tail.offset);
        let members = members.iter().map(|it| [it.offset, if is_unsized(it.ty) { 0 } else { layouter[it.ty].size }]);
        Some((ty.name.clone()?, size, members.collect()))
    };
    shader.types.iter().filter_map(layout).collect()
}

#[test]
fn random_structs_have_the_layout_that_naga_gives_them() {
    for seed in 0..20 {
        let text = random_shader(seed, 25);
        let (module, expected) = (module(&text), layouts(&text));
        assert_eq!(expected.len(), 25);
        for (name, size, members) in expected {
            let namesakes =
                Vec::from_iter(module["structs"].as_array().unwrap().iter().filter(|it| it["name"] == name));
            let [ours] = namesakes[..] else { panic!("{name} has {} layouts in\n{text}", namesakes.len()) };
            let [offsets, sizes] = [0, 1].map(|part| json!(Vec::from_iter(members.iter().map(|it| it[part]))));
            let found = (&ours["size"], column(&ours["fields"], "offset"), column(&ours["fields"], "size"));
            assert_eq!(found, (&json!(size), offsets, sizes), "{name} in\n{text}");
        }
    }
}
