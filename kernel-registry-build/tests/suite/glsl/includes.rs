//! We put headers in place, and glslc must make the same of that as when it includes them itself.

use kernel_registry_build::{Glslc, Variant};
use serde_json::json;

use super::{by_hand, embedded, glsl, main_of};
use crate::support::{Random, Tree, json};

const HEAD: &str = "#version 450\nlayout(binding = 0) buffer B { int b[]; };\n";

/// Optimised code has nothing left of how its source was laid out.
fn optimised(tree: &Tree) -> Vec<u8> {
    embedded(&tree.builder().glsl(Glslc::new().flag("-O")))
}

#[test]
#[ignore = "needs glslc"]
fn headers_are_found_as_glslc_finds_them() {
    let main = "#include \"one.glsl\"\n#include <one.glsl>\n # /**/ inc\\\nlude \"sub/two.glsl\" // \"x\"\n\
        /*\n#include \"none\"\n*/\n#ifdef __cplusplus\n#include \"host.h\"\n#endif\n#if A > 9\n#include <vector>\n#endif\n\
        #include \"flag.glsl\"\n#include \"text.glsl\"\nvoid main() { b[0] = A + B + C + D + E + F; b[1] = __LINE__; }";
    let tree = Tree::new(&[
        ("k/a.comp", &format!("{HEAD}{main}")),
        ("k/one.glsl", "#define A 1 // No line end"),
        ("k/sub/two.glsl", "#include \"../sub/one.glsl\"\n"),
        ("k/sub/one.glsl", "#define C 4\n"),
        ("k/host.h", "auto text = R\"(\n)\";"),
        ("inc/one.glsl", "#define B 2\n"),
        ("more/flag.glsl", "#define D 8\n"),
        ("given/text.glsl", "#define E 16\n"),
    ]);
    let glslc = Glslc::new().flag("-O").flag("-I").flag(tree.path("more").to_str().unwrap());
    let builder = kernel_registry_build::Builder::new().dir(tree.path("k")).include_dir(tree.path("inc")).glsl(glslc);
    let builder = builder.header_text("text.glsl", "#define E 16").header_text("forced", "#define F 32");
    let builder = builder.force_include("forced");
    let expected = by_hand(&tree, "-O -Iinc -Imore -Igiven -DF=32 k/a.comp");
    assert_eq!(embedded(&builder), expected);
    let headers = ["flag.glsl", "forced", "inc/one.glsl", "one.glsl", "sub/one.glsl", "sub/two.glsl", "text.glsl"];
    assert_eq!(json(&builder)["headers"], json!(headers));
    let catalog = builder.read().unwrap();
    assert!(!catalog.to_json().contains(tree.root().to_str().unwrap()));
    tree.write("alone/a.comp", catalog.program("a.comp", None).unwrap());
    assert_eq!(by_hand(&tree, "-O alone/a.comp"), expected);
}

/// Statements among conditionals, macros and includes of later files, or of any file inside a guard.
fn random_lines(random: &mut Random, file: usize, is_guarded: bool, depth: usize) -> String {
    let line = |random: &mut Random| match (random.below(8), random.pick(&["A", "B", "C"])) {
        (0, name) => format!("#define {name} 1\n"),
        (1, name) => format!("#undef {name}\n"),
        (2 | 3, _) if is_guarded => format!("#include \"{}.h\"\n", random.below(6)),
        (2 | 3, _) if file < 5 => format!("#include \"{}.h\"\n", file + 1 + random.below(5 - file)),
        (4 | 5, name) if depth < 2 => {
            let tests = [
                "if defined(@)",
                "if !defined @",
                "if @ + 0 == 1",
                "if 0",
                "if defined(@) || defined(A)",
                "if !defined(@) && B + 0 == 1",
                "if !(defined @ && !defined(C))",
            ];
            let first = random.pick(&[&tests[..], &["ifdef @", "ifndef @"]].concat()).replace('@', name);
            let second = format!("#el{}\n", random.pick(&tests).replace('@', random.pick(&["A", "B"])));
            let mut text = String::new();
            for head in [format!("#{first}\n"), second, "#else\n".into()] {
                if text.is_empty() || random.below(2) == 0 {
                    text += &(head + &random_lines(random, file, is_guarded, depth + 1));
                }
            }
            text + "#endif\n"
        }
        _ => format!("b[b[0]] = {file}000 + __LINE__;\n"),
    };
    (0..4 - depth).map(|_| line(random)).collect()
}

#[test]
#[ignore = "needs glslc"]
fn random_includes_give_the_code_that_glslc_gives() {
    let (mut random, tree, mut main) = (Random(17), Tree::new(&[]), format!("{HEAD}void main() {{\n"));
    for case in 0..40 {
        for file in 0..6 {
            let text = match random.below(2) {
                0 => random_lines(&mut random, file, false, 0),
                _ => format!(
                    "#ifndef G{case}_{file}\n#define G{case}_{file}\n{}#endif",
                    random_lines(&mut random, file, true, 0)
                ),
            };
            tree.write(&format!("{case}/{file}.h"), text);
        }
        main += &format!("#include \"{case}/0.h\"\n#include \"{case}/1.h\"\n");
    }
    tree.write("a.comp", main + "}\n");
    let expected = by_hand(&tree, "-O a.comp");
    assert!(expected.len() > 5000 && optimised(&tree) == expected);
}

#[test]
#[ignore = "needs glslc"]
fn a_file_gives_the_same_however_it_is_saved() {
    let (shader, header) =
        (format!("// Größe.\n{HEAD}#include \"h\"\n// Doc.\nvoid main() {{ b[0] = N; }}\n"), "#define N \\\n 3\n");
    let tree = Tree::new(&[("a.comp", &shader), ("h", header)]);
    let clean = (optimised(&tree), main_of(&glsl(&tree)));
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.trim_end().into(),
    ];
    for form in forms {
        tree.write("a.comp", form(&shader));
        tree.write("h", form(header));
        assert_eq!((optimised(&tree), main_of(&glsl(&tree))), clean);
    }
}

#[test]
#[ignore = "needs glslc"]
fn errors_come_through_whole_and_once_at_the_users_lines() {
    let shader = "#version 450\n#if N == 1\n#include \"h.glsl\"\n#elif N == 2\n#include \"none.glsl\"\n#endif\nvoid main() { late; }";
    let tree = Tree::new(&[("k/a.comp", shader), ("k/h.glsl", "\nint f() { return early; }\n")]);
    let variant = |name, n| Variant::new(name).define("N", n);
    let variants = [variant("one", 1), variant("again", 1), variant("two", 2), variant("three", 3)];
    let error = tree.error(&variants.into_iter().fold(glsl(&tree), |builder, it| builder.variant("k/a.comp", it)));
    for expected in [
        "error: glslc cannot compile k/a.comp (variant `one`)\nk/h.glsl:2: error: 'early' : undeclared identifier\n",
        "(variant `two`)\nk/a.comp:5: error: '#error' : the header `none.glsl` is not found",
        "(variant `three`)\nk/a.comp:7: error: 'late' : undeclared identifier\n1 error generated.\n",
    ] {
        assert!(error.contains(expected) && !error.contains("again"), "{error}");
    }
    tree.write("k/a.comp", "#version 450\n");
    assert!(tree.error(&glsl(&tree)).contains("\nk/a.comp: error: Linking compute stage: Missing entry point"));
}

#[test]
fn a_header_that_cannot_be_put_in_place_is_an_error_at_its_line() {
    let tree = Tree::new(&[("a.comp", "#version 450\n#include \"h\"\n"), ("sub/gone", "")]);
    let deep = "#if X\n".repeat(300);
    for (header, expected) in [
        ("#include \"gone\"", "the header `gone` is not found"),
        ("#pragma once\n#include \"h\"", "the header `h` includes itself without end"),
        ("#if A\n#include \"h\"\n#include \"h\"\n#include \"h\"\n#include \"h\"\n#endif", "more than 20000 includes"),
        ("\n/* Größe", "the header `h` has a comment without an end"),
        ("\0", "this is a binary file"),
        (&deep, "conditionals are nested more than 256 deep"),
    ] {
        tree.write("h", header);
        let error = glsl(&tree).read().unwrap_err();
        assert!(error.to_string().contains(expected) && tree.holds_the_places_of(&error), "{error}");
    }
}

#[test]
#[ignore = "needs glslc"]
fn a_line_directive_holds_beyond_includes() {
    let tree =
        Tree::new(&[("h", "b[b[0]] = __LINE__;\n#line 40\n#include \"empty\"\nb[b[0]] = __LINE__;"), ("empty", "")]);
    for (lines, place) in [
        ("#line 100", "a.comp:102"),
        ("#line 0", "a.comp:2"),
        ("#line 100 7", "7:102"),
        ("#line 5 \"made.py\"\n# line /* a\n */ 100 // b", "made.py:102"),
        ("#line 100\n#ifdef NONE\n#line 200\n#include \"h\"\n#endif", "a.comp:106"),
        ("#ifndef NONE\n#line 100\n#endif", "a.comp:103"),
        ("#line 100\n#if N > 1\n#line 200\n#include \"h\"\n#endif", "a.comp:106"),
        ("#line 100\n#if N < 1\n#include \"h\"\n#endif", "a.comp:105"),
    ] {
        let shader = format!("{HEAD}void main() {{\n{lines}\n#include \"h\"\nb[b[0]] = __LINE__;\n");
        tree.write("a.comp", format!("{shader}}}"));
        assert!(optimised(&tree) == by_hand(&tree, "-O a.comp"), "{lines}");
        tree.write("a.comp", format!("{shader}late; }}"));
        let error = tree.error(&glsl(&tree));
        assert!(error.contains(&format!("\n{place}: error: 'late'")), "{lines}: {error}");
    }
}

#[test]
#[ignore = "needs glslc"]
fn a_line_directive_does_not_move_the_kernel_or_its_doc() {
    for line in ["#line 0", "#line 4", "#line 900 \"made.py\"", "#line 2 \"h\"", "#line 4 7", "#line __LINE__ - 2"] {
        let shader =
            format!("#version 450\n#include \"h\"\n// Other.\nvoid f() {{}}\n{line}\n// Own.\nvoid main() {{}}");
        let main = main_of(&glsl(&Tree::new(&[("a.comp", &shader), ("h", "// Header.\nint h;\n")])));
        assert_eq!(json!([main["file"], main["line"], main["doc"]]), json!(["a.comp", 7, "Own."]), "{line}");
    }
}

#[test]
#[ignore = "needs glslc"]
fn headers_may_include_one_another_under_compound_guards() {
    for (guard, count) in [
        ("!defined(@) && !defined(OFF)", 9),
        ("!(defined @ || defined(OFF)) && (1 || N)", 9),
        ("(!defined(@)) || 0", 9),
        ("!defined(@) && __VERSION__ >= 450", 5),
        ("(N < 1 || defined(GL_none)) && !defined(@)", 5),
    ] {
        let includes = String::from_iter((0..count).map(|file| format!("#include \"{file}.h\"\n")));
        let main = format!("{HEAD}void main() {{\n#if N < 1\n{includes}#endif\n{includes}}}");
        let tree = Tree::new(&[("a.comp", &main)]);
        for file in 0..count {
            let test = guard.replace('@', &format!("G{file}"));
            tree.write(
                &format!("{file}.h"),
                format!("#if {test}\n#define G{file}\n{includes}b[b[0]] = {file};\n#endif\n"),
            );
        }
        assert!(optimised(&tree) == by_hand(&tree, "-O a.comp"), "{guard}");
    }
}

#[test]
#[ignore = "needs glslc"]
fn a_condition_that_only_looks_false_keeps_its_header() {
    let deep = format!("{}1{}", "(".repeat(500), ")".repeat(500));
    for (macros, test) in [
        ("#define EITHER 0 || 1", "defined(NONE) && EITHER"),
        ("#define SAME(x) x", "defined(NONE) && SAME(0 || 1)"),
        ("", "defined(NONE) && 1 || 1"),
        ("", "!(1) == (0)"),
        ("", "(0) + (1)"),
        ("", &deep),
    ] {
        let main = format!("{HEAD}{macros}\nvoid main() {{\n#if {test}\n#include \"h\"\n#endif\n}}");
        let tree = Tree::new(&[("a.comp", &main), ("h", "b[0] = 1;\n")]);
        assert!(optimised(&tree) == by_hand(&tree, "-O a.comp"), "{test}");
    }
}
