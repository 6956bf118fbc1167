//! Seeded damage to valid sources. Whatever comes of it, nothing panics and what is written is well-formed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::{Random, Tree, column, json};

const OPENCL: (&str, &str) = ("sample.cl", include_str!("mutation/sample.cl"));
const CUDA: (&str, &str) = ("sample.cu", include_str!("mutation/sample.cu"));
const HEADER: (&str, &str) = ("common.h", include_str!("mutation/common.h"));

const INSERTIONS: &str = "(|)|{|}|[|]|<|>|>>|,|;|:|::|*|&|=|...|#|##|\\|\\\n|\n|\"|'|/*|*/|//|R\"(|é|\u{feff}|0|-1|\
    0xffffffffffffffff|1<<62|kernel |__global__ |struct |union |enum |typedef |template |namespace |using |sizeof|\
    void |const |__attribute__((aligned(|__VA_OPT__(|_Pragma(|defined|__asm4GCN |[[|\
    \n#if 0\n|\n#if X\n|\n#else\n|\n#endif\n|\
    \n#define |\n#undef |\n#include |\n#pragma pack(";

/// Words, and single other characters.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
        pieces.push(&rest[..length]);
        rest = &rest[length..];
    }
    pieces
}

fn mutated(text: &str, random: &mut Random) -> String {
    let (insertions, original) = (INSERTIONS.split('|').collect::<Vec<_>>(), pieces(text));
    let mut pieces = original.clone();
    for _ in 0..1 + random.below(6) {
        let at = random.below(pieces.len() + 1);
        let end = (at + 1 + random.below(12)).min(pieces.len());
        let from = random.below(original.len() - 12);
        match random.below(5) {
            0 => drop(pieces.drain(at..end)),
            1 => drop(pieces.splice(at..at, original[from..from + random.below(12)].iter().copied())),
            2 => drop(pieces.splice(at..end.min(at + 1), [original[from]])),
            _ => pieces.insert(at, random.pick(&insertions)),
        }
    }
    pieces.concat()
}

/// Takes the tree through every output. False if it was refused.
fn survives(tree: &Tree, module: &str) -> bool {
    let outputs = || match tree.builder().read() {
        Ok(catalog) => {
            let json: serde_json::Value = serde_json::from_str(&catalog.to_json()).unwrap();
            assert_eq!(json["modules"][0]["path"], module);
            assert!(catalog.warnings().all(|(kind, text)| text.starts_with(&format!("warning[{kind}]"))));
            assert!(!catalog.to_string().is_empty());
            catalog.program(module, None).unwrap();
            catalog.write(tree.path(".out")).unwrap();
            true
        }
        Err(error) => {
            assert!(tree.holds_the_places_of(&error), "an error without a true place: {error}");
            false
        }
    };
    catch_unwind(AssertUnwindSafe(outputs)).unwrap_or_else(|_| {
        let text = |name| String::from_utf8_lossy(&std::fs::read(tree.path(name)).unwrap()).into_owned();
        panic!("failed on this module:\n{}\nwith this header:\n{}", text(module), text(HEADER.0))
    })
}

/// Damages one file of the tree anew in each round. Most results must still be read, or the test would show little.
fn damage(module: (&str, &str), file: &str, mut next: impl FnMut(&mut Random) -> Vec<u8>) {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    let (tree, mut random) = (Tree::new(&[module, HEADER]), Random(module.1.len() as u64));
    let mut round = || {
        tree.write(file, next(&mut random));
        survives(&tree, module.0)
    };
    let read = (0..rounds).filter(|_| round()).count();
    assert!(read > rounds / 4, "only {read} of {rounds} were read");
}

#[test]
fn the_samples_are_read_whole() {
    let modules = &json(&Tree::new(&[OPENCL, CUDA, HEADER]).builder())["modules"];
    let names = [0, 1].map(|module| column(&modules[module]["kernels"], "name").to_string());
    insta::assert_snapshot!(names.join("\n"), @r#"
    ["map_negate","map_scale","step","sum","copy"]
    ["reduce","reduce<float, Mode::Add>","fast_16","slow"]
    "#);
}

#[test]
fn mutated_opencl() {
    damage(OPENCL, OPENCL.0, |random| mutated(OPENCL.1, random).into());
}

#[test]
fn mutated_cuda() {
    damage(CUDA, CUDA.0, |random| mutated(CUDA.1, random).into());
}

#[test]
fn mutated_header() {
    for module in [OPENCL, CUDA] {
        damage(module, HEADER.0, |random| mutated(HEADER.1, random).into());
    }
}

#[test]
fn truncated_files_with_stray_bytes() {
    for module in [OPENCL, CUDA] {
        damage(module, module.0, |random| {
            let mut bytes = module.1.as_bytes()[..1 + random.below(module.1.len())].to_vec();
            let at = random.below(bytes.len());
            bytes[at] = random.below(256) as u8;
            bytes
        });
    }
}
