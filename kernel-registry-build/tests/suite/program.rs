//! Self-contained programs. GCC's preprocessor is the oracle: a program, alone in an empty folder, must give the tokens
//! that its tree gives, on the same lines of the same files, whatever is defined at run time.

use std::process::Command;

use kernel_registry_build::Builder;

use crate::support::{Random, Tree, run};

/// The lines that have tokens, each with its file and number.
fn preprocess(command: &mut Command) -> Vec<String> {
    let (mut file, mut number, mut lines) = (String::new(), 0, Vec::new());
    for line in run(command.args(["-E", "-w", "-nostdinc"])).lines() {
        if let Some((at, rest)) = line.strip_prefix("# ").and_then(|marker| marker.split_once(" \"")) {
            (file, number) =
                (rest.split('"').next().unwrap().trim_start_matches("./").replace("sub/../", ""), at.parse().unwrap());
            continue;
        }
        if !line.trim().is_empty() {
            lines.push(format!("{file}:{number}: {}", line.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
        number += 1;
    }
    lines
}

#[track_caller]
fn assert_same_meaning(tree: &Tree, module: &str, late_options: &[&[&str]]) {
    let language = if module.ends_with(".cu") { "-xc++" } else { "-xc" };
    let builder = tree.builder().include_dir(tree.root());
    let alone = Tree::new(&[]);
    for options in late_options {
        let expected =
            preprocess(Command::new("cc").current_dir(tree.root()).args([language, "-I.", module]).args(*options));
        assert!(!expected.is_empty());
        for builder in [builder.clone(), builder.clone().minify()] {
            let program = builder.read().unwrap().program(module, None).unwrap();
            alone.write("program", &program);
            let found =
                preprocess(Command::new("cc").current_dir(alone.root()).args([language, "program"]).args(*options));
            assert_eq!(found, expected, "with {options:?} in\n{program}");
        }
    }
}

#[test]
fn guards_pragma_once_and_cycles_keep_their_meaning() {
    let tree = Tree::new(&[
        (
            "m.cl",
            "#include \"a.h\"\n#include \"sub/once.h\"\nmain\n#include <b.h>\n  # include \"sub/once.h\" /* two\nlines */\nend",
        ),
        ("a.h", "#ifndef A_H\n#define A_H\n#include \"b.h\"\na\n#endif"),
        ("b.h", "#if !defined(B_H)\n#define B_H\n#include \"a.h\"\nb\n#endif\n"),
        ("sub/once.h", "#pragma \\\nonce\n#include \"once.h\"\n#include \"../a.h\"\nonce // no line end"),
    ]);
    assert_same_meaning(&tree, "m.cl", &[&[]]);
}

#[test]
fn includes_under_conditionals_follow_the_drivers_branches() {
    let module = "#if X == 1\n#include \"one.h\"\n#elif X == 2\n#include \"shared.h\"\ntwo\n#else\nother\n#endif\n\
        after\n#include \"shared.h\"\n#if __has_include(\"one.h\") && !__has_include(\"none.h\")\nfound\n#endif\n";
    let tree = Tree::new(&[
        ("m.cl", module),
        ("one.h", "#include \"shared.h\"\none\n"),
        ("shared.h", "#pragma once\nshared\n"),
    ]);
    assert_same_meaning(&tree, "m.cl", &[&[], &["-DX=1"], &["-DX=2"]]);
}

#[test]
fn headers_that_are_meant_to_be_included_twice_are() {
    let module = "#define T float\n#include \"body.h\"\n#define T int\n#include \"body.h\"\n\
        #include \"guarded.h\"\n#undef GUARDED\n#include \"guarded.h\"\n#include \"steps.h\"\n";
    let tree = Tree::new(&[
        ("m.cl", module),
        ("body.h", "T x;\n#undef T\n"),
        ("guarded.h", "#ifndef GUARDED\n#define GUARDED\nguarded\n#endif\n"),
        (
            "steps.h",
            "#ifndef FIRST\n#define FIRST\n#include \"steps.h\"\nfirst\n#elif !defined SECOND\n#define SECOND\n#include \"steps.h\"\nsecond\n#endif\n",
        ),
    ]);
    assert_same_meaning(&tree, "m.cl", &[&[]]);
}

#[test]
fn a_header_that_its_includer_switches_off_hides_nothing() {
    let tree = Tree::new(&[
        ("m.cl", "#define OUTER\n#include \"outer.h\"\n#include \"inner.h\"\n"),
        ("outer.h", "#ifndef OUTER\n#define OUTER\n#include \"inner.h\"\n#endif\n"),
        ("inner.h", "#pragma once\ninner\n"),
    ]);
    assert_same_meaning(&tree, "m.cl", &[&[]]);
}

#[test]
fn computed_includes_follow_their_macros() {
    let module = "#define STR_(x) #x\n#define STR(x) STR_(x)\n#define PART a\n#include \"pick.h\"\n#undef PART\n#define PART b\n\
        #include \"pick.h\"\n#ifdef FP64\n#define NUMBERS \"a.h\"\n#else\n#define NUMBERS \"b.h\"\n#endif\n#include NUMBERS\nend\n";
    let tree =
        Tree::new(&[("m.cl", module), ("pick.h", "#include STR(PART.h)\n"), ("a.h", "in_a\n"), ("b.h", "in_b\n")]);
    assert_same_meaning(&tree, "m.cl", &[&[], &["-DFP64"]]);
}

#[test]
fn minifying_changes_no_token_and_no_line() {
    let module = "/* a\n * comment */\n#define F (x) /* in\n a directive */ + 1\n#define S(x) #x\n#include <odd//name.h>\n\
        \t  F   S(a  +/**/b+c)  \"two  // spaces\"   ' ' // gone \\\n also gone\n\
        R\"(raw  /* kept */ )\"  1'000 - -1\n#if 0\n don't   // kept\n#endif\nend /* last */";
    let tree = Tree::new(&[("m.cu", module), ("odd/name.h", "  odd  \n")]);
    let program = |builder: Builder| builder.include_dir(tree.root()).read().unwrap().program("m.cu", None).unwrap();
    let minified = program(tree.builder().minify());
    assert!(
        !minified.contains("comment") && !minified.contains("gone") && minified.contains("\nF S(a + b+c) \""),
        "{minified}"
    );
    tree.write("m.cu", module.replace("odd//", "odd/"));
    assert_same_meaning(&tree, "m.cu", &[&[]]);
}

#[test]
fn the_defines_travel_with_the_program_and_yield_to_later_ones() {
    let tree = Tree::new(&[("m.cl", "TWICE(SIZE)\n")]);
    tree.write(
        "program",
        tree.builder().define("SIZE", 4).define("TWICE(x)", "x x").read().unwrap().program("m.cl", None).unwrap(),
    );
    let with = |options: &[&str]| preprocess(Command::new("cc").arg("-xc").arg(tree.path("program")).args(options));
    assert_eq!((with(&[]), with(&["-DSIZE=8"])), (vec!["m.cl:1: 4 4".into()], vec!["m.cl:1: 8 8".into()]));
}

#[test]
fn a_shared_header_is_not_repeated_where_it_is_certain_to_have_been_seen() {
    let tree = Tree::new(&[("m.cl", "#include \"h0.h\"\n"), ("h30.h", "#pragma once\nbottom\n")]);
    for level in 0..30 {
        tree.write(
            &format!("h{level}.h"),
            format!(
                "#ifndef H{level}\n#define H{level}\n{}#endif\n",
                format!("#include \"h{}.h\"\n", level + 1).repeat(2)
            ),
        );
    }
    assert_eq!(tree.builder().read().unwrap().program("m.cl", None).unwrap().matches("bottom").count(), 1);
}

#[test]
fn seeded_include_graphs_keep_their_meaning() {
    const HEADERS: usize = 6;
    for seed in 0..12 {
        let (mut random, tree) = (Random(seed), Tree::new(&[]));
        for file in 0..=HEADERS {
            let guard = if file == 0 { 0 } else { random.below(3) };
            let mut text = format!("start_{file}\n");
            for line in 0..3 {
                let target = 1 + random.below(HEADERS);
                let include = if target > file { format!("#include \"h{target}.h\"\n") } else { String::new() };
                text += &match random.below(3) {
                    0 => format!("{include}line_{file}_{line}\n"),
                    1 => format!("#ifdef {}\n{include}#else\nelse_{file}_{line}\n#endif\n", random.pick(&["A", "B"])),
                    _ => include,
                };
            }
            let text = [
                text.clone(),
                format!("#pragma once\n{text}"),
                format!("#ifndef G{file}\n#define G{file}\n{text}#endif"),
            ];
            tree.write(&if file == 0 { "m.cl".into() } else { format!("h{file}.h") }, &text[guard]);
        }
        assert_same_meaning(&tree, "m.cl", &[&[], &["-DA"], &["-DA", "-DB"]]);
    }
}

#[test]
fn has_include_finds_headers_through_macros() {
    let probe = "#if __has_include(NAME)\nnamed NAME\n#endif\n#undef NAME\n";
    let module = "#define HAS(x) (__has_include(x))\n#if HAS(\"h.h\") && \\\n !defined(LATE) && __has_include(<h.h>) // c\none\n\
        #elif HAS(\"none.h\")\ntwo\n#elif HAS(<h.h>)\nthree\n#endif\n#ifdef LATE\n#if HAS(\"h.h\")\nfour\n#endif\n#endif\n\
        #define NAME \"none.h\"\n#include \"probe.h\"\n#define NAME \"h.h\"\n#include \"probe.h\"\nend\n";
    let shared = "#define NAME \"h.h\"\n#include \"probe.h\"\n";
    let tree = Tree::new(&[("m.cl", module), ("a.cl", shared), ("b.cl", shared), ("probe.h", probe), ("h.h", "")]);
    assert_same_meaning(&tree, "m.cl", &[&[], &["-DLATE"]]);
    assert_same_meaning(&tree, "b.cl", &[&[]]);
}

#[test]
fn the_once_operator_keeps_its_meaning() {
    let twice = |name: &str| format!("#include \"{name}.h\"\n").repeat(2);
    let module = format!("#define ONCE _Pragma(\"once\")\n{}end\n", ["plain", "maybe", "made"].map(twice).concat());
    let tree = Tree::new(&[
        ("m.cl", &module),
        ("plain.h", "_Pragma(\"once\")\n#include \"plain.h\"\nplain\n"),
        ("maybe.h", "#ifdef LATE\n  _Pragma ( \"once\" )\n#endif\nmaybe\n"),
        ("made.h", "ONCE\nmade\n"),
    ]);
    assert_same_meaning(&tree, "m.cl", &[&[], &["-DLATE"]]);
}

const STRINGIFY: &str = "#define STR_(x) #x\n#define STR(x) STR_(x)\n";

#[test]
fn a_computed_include_follows_the_drivers_definition_of_any_macro_that_it_uses() {
    let tree = Tree::new(&[
        ("a.h", "in_a\n"),
        ("b.h", "in_b\n"),
        ("set_a.h", "#define F \"a.h\"\n"),
        ("set_b.h", "#define F \"b.h\"\n"),
    ]);
    for module in [
        "#ifdef LATE\n#define F b.h\n#else\n#define F a.h\n#endif\n#include STR(F)\n",
        "#ifdef LATE\n#define H <b.h>\n#else\n#define H <a.h>\n#endif\n#define G H\n#include G\n",
        "#ifdef LATE\n#include \"set_b.h\"\n#else\n#include \"set_a.h\"\n#endif\n#include F\n",
        "#define F a\n#ifndef LATE\n#undef F\n#define F b\n#endif\n#include STR(F.h)\n",
        "#define F a.h\n#pragma push_macro(\"F\")\n#undef F\n#define F b.h\n\
         #ifdef LATE\n#pragma pop_macro(\"F\")\n#endif\n#include STR(F)\n",
    ] {
        tree.write("m.cl", format!("{STRINGIFY}{module}end\n"));
        assert_same_meaning(&tree, "m.cl", &[&[], &["-DLATE"]]);
    }
}

#[test]
fn a_computed_include_that_cannot_follow_is_an_error() {
    let default = "#ifndef H\n#define H \"a.h\"\n#endif\n";
    let tree = Tree::new(&[("a.h", "in_a\n"), ("b.h", "in_b\n"), ("default.h", default)]);
    for (module, line) in [
        ("#include \"default.h\"\n#include H\n", 2),
        ("#ifndef H\n#define H \"a.h\"\n#endif\n#include H\n", 4),
        ("#ifdef H\n#undef H\n#define H OTHER\n#else\n#define H \"a.h\"\n#endif\n#include H\n", 7),
    ] {
        tree.write("m.cl", module);
        assert_same_meaning(&tree, "m.cl", &[&[]]);
        tree.write("program", tree.builder().read().unwrap().program("m.cl", None).unwrap());
        let output = Command::new("cc").args(["-E", "-xc", "-DH=\"b.h\""]).arg(tree.path("program")).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && messages.contains(&format!("m.cl:{line}:")), "{messages}");
        assert!(messages.contains("H is not defined as when the kernel registry was generated"), "{messages}");
    }
}

#[test]
fn the_users_own_line_directives_outlast_an_include() {
    let module = "#line 100 \"gen.py\"\n#include \"a.h\"\n__LINE__\n#line 7\n#if 1\n#include \"a.h\"\n#endif\n__LINE__ __FILE__\n";
    assert_same_meaning(&Tree::new(&[("m.cl", module), ("a.h", "a\n")]), "m.cl", &[&[]]);
}
