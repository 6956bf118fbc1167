//! Conditionals, includes, pragmas, `#line` and the predefined macros.

use super::*;
use crate::front::c::preprocess::{UNKNOWN_PACK, predefined};

/// A conditional for each test, which leaves its number and outcome.
fn conditionals(tests: &[&str]) -> String {
    tests.iter().enumerate().map(|(n, test)| format!("#if {test}\nyes{n}\n#else\nno{n}\n#endif\n")).collect()
}

#[test]
fn branches() {
    agree(
        "#define ON
        #ifdef ON
            a
        #  ifndef ON
            b
        #  elif 1
            c
        #  elif 1 / 0
            d
        #  else
            e
        #  endif
        #else
        #  if garbage (
        #  bogus directive
        #  error don't
        #  include \"missing.h\"
        #  endif
        #endif
        #
        /* first */ # /* second */ if 0
        #elifdef OFF
            f
        #elifndef OFF
            g
        #endif
        h # if 0",
    );
}

#[test]
fn integer_expressions() {
    agree(&conditionals(&[
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "-1 < 0u",
        "-1 >> 63 == -1",
        "-1u >> 63 == 1",
        "-1 >> 1u < 0",
        "0xffffffff + 1 == 0x100000000",
        "0xffffffffffffffff > 0",
        "18446744073709551615u == -1",
        "0x7fffffffffffffff + 1 < 0",
        "010 == 8 && 0b101 == 5 && 0XaB == 171 && 1uLL == 1LLU && 1lu",
        "(1 ? -1 : 0u) > 0",
        "0 ? 1 : 0 ? 2 : 0",
        "(0, 1)",
        "1 || 1 / 0",
        "0 && 1 % 0",
        "1 ? 2 : 1 / 0",
        "!0u - 2 < 0",
        "(0u < 1) - 2 < 0",
        "~0 == -1 && - - 1 == +1",
        "1 | 2 ^ 3 & 4 == 4",
        "unknown == 0 && int == 0",
        r"'a' == 97 && '\n' == 10 && '\x41' == '\101' && '\'' == 39 && '\0' == 0",
        r"'\xff' < 0",
        "'ab' == 0x6162",
        "L'a' - 98 < 0",
        "u'a' - 98 < 0",
        "U'a' - 98 < 0",
    ]));
}

#[test]
fn defined_and_macros_in_conditions() {
    let definitions = "#define ZERO 0\n#define NOTHING\n#define AT_LEAST(a, b) ((a) >= (b))\n\
        #define HAS_ZERO defined(ZERO)\n#define HAS(x) defined(HAS_ ## x)\n#define SELF SELF + 1\n";
    let tests = conditionals(&[
        "defined ZERO && defined(NOTHING) && !defined ( OFF )",
        "ZERO",
        "NOTHING 1 NOTHING",
        "AT_LEAST(ZERO + 2, 2)",
        "AT_LEAST",
        "HAS_ZERO",
        "HAS(ZERO)",
        "HAS(ONE)",
        "SELF == 1",
        "defined __FILE__ && defined __LINE__ && defined __COUNTER__ && defined __has_include",
        "__LINE__ > 50",
    ]);
    agree(&format!("{definitions}{tests}"));
}

#[test]
fn cpp_has_true_and_operators_that_are_words() {
    let text = conditionals(&["true and not false", "(6 bitand 3) not_eq 2 or compl -1", "1'000 xor 1 bitor 0"]);
    assert_eq!(spaced(Language::Cuda, &text), "yes0 no1 yes2");
}

#[test]
fn a_condition_without_a_value_is_false_and_warns() {
    for test in ["", "1 +", "(1", "1 2", "1 / OFF", "1.5", "\"text\"", "OFF(1)", "defined", "defined(", "08", "0x"] {
        let text = conditionals(&[test]);
        assert!(!gcc(Language::OpenCl, &[("main.c", &text)]).status.success(), "{test}");
        let reading = ours(Language::OpenCl, &[("main.c", &text)]);
        assert_eq!((reading.tokens.join(" ").as_str(), reading.faults.len()), ("no0", 1), "{test}");
    }
}

#[test]
fn includes_search_beside_the_file_and_then_the_folders() {
    agree_on_tree(&[
        ("main.c", "#define a broken\n#include \"a.h\"\n#include <a.h>\n#include \"b.h\" // b\n#include <sub//c.h>"),
        ("a.h", "beside __INCLUDE_LEVEL__"),
        ("first/a.h", "first_a"),
        ("second/a.h", "second_a"),
        ("second/b.h", "#include \"a.h\"\nsecond_b"),
        ("first/sub//c.h", "c __INCLUDE_LEVEL__"),
    ]);
}

#[test]
fn computed_includes() {
    let main = "#define STR(x) #x
        #define NAME(x) STR(x.h)
        #define QUOTED \"f32.h\"
        #define TYPE f64
        #define ANGLED(x) <types/x.h>
        #include QUOTED
        #include NAME(TYPE)
        #include ANGLED(TYPE)";
    agree_on_tree(&[("main.c", main), ("f32.h", "float"), ("f64.h", "double"), ("first/types/f64.h", "angled")]);
}

#[test]
fn a_computed_include_in_a_skipped_branch_may_be_malformed() {
    agree("#define F(x) x\n#if 0\n#include F(\n#include F(1, 2)\n#endif\nafter");
}

#[test]
fn include_next() {
    agree_on_tree(&[
        ("main.c", "#include <a.h>\nmain"),
        ("first/a.h", "#if __has_include_next(<a.h>)\n#include_next <a.h>\n#endif\n#include <b.h>"),
        ("first/b.h", "#if !__has_include_next(\"b.h\")\nlast\n#endif"),
        ("second/a.h", "second"),
    ]);
}

#[test]
fn has_include() {
    let tests = conditionals(&[
        "__has_include(\"a.h\")",
        "__has_include(<a.h>)",
        "__has_include ( <b.h> ) && !__has_include(<c.h>)",
        "__has_include(QUOTED)",
        "__has_include(ANGLED)",
        "HAS(\"c.h\")",
    ]);
    let main = format!("#define QUOTED \"a.h\"\n#define ANGLED <b.h>\n#define HAS(x) __has_include(x)\n{tests}");
    agree_on_tree(&[("main.c", &main), ("a.h", ""), ("second/b.h", "")]);
}

#[test]
fn guards_and_pragma_once() {
    let all = "#include \"once.h\"\n#include \"operator.h\"\n#include \"guard.h\"\n#include \"else.h\"\n\
        #include \"tail.h\"\n#include \"pop.h\"\nN\n";
    let pushes = "#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#pragma push_macro(\"N\")\n";
    agree_on_tree(&[
        ("main.c", &format!("{pushes}{all}{all}#undef GUARD\n{all}")),
        ("once.h", "#pragma once\nonce\n#include \"once.h\""),
        ("operator.h", "_Pragma(\"once\") by_operator"),
        ("guard.h", "#if !defined(GUARD)\n#define GUARD\nguard\n#endif"),
        ("else.h", "#ifndef ELSE\n#define ELSE\nfirst\n#else\nagain\n#endif"),
        ("tail.h", "#ifndef TAIL\n#define TAIL\n#endif\ntail"),
        ("pop.h", "#pragma pop_macro(\"N\")\n#ifndef POP\n#define POP\n#endif"),
    ]);
}

#[test]
fn a_header_may_include_itself_until_a_condition_ends_it() {
    let header = "#if __INCLUDE_LEVEL__ < 5\n< __COUNTER__\n#include \"self.h\"\n> __INCLUDE_LEVEL__\n#endif";
    agree_on_tree(&[("main.c", "#include \"self.h\""), ("self.h", header)]);
}

#[test]
fn push_and_pop_macro() {
    agree(
        r#"#define N 1
        #pragma push_macro("N")
        #undef N
        N
        #pragma push_macro("N")
        #define N(x) x + 2
        N(0)
        #pragma pop_macro("N")
        N(0)
        #pragma pop_macro("N")
        N
        #pragma pop_macro("N")
        N"#,
    );
}

#[test]
fn pragma_pack_keeps_a_stack() {
    let cases = [
        ("2", 2),
        ("2|", 0),
        ("push, 1|pop", 0),
        ("4|push|2|pop", 4),
        ("push, outer, 4|push, inner, 2|push, 1|pop, inner", 4),
        ("push, 1|pop, 8", 8),
        ("2|pop", 2),
        ("push, 2|pop, never_pushed", UNKNOWN_PACK),
        ("UNDEFINED", UNKNOWN_PACK),
        ("push, 3", UNKNOWN_PACK),
    ];
    let memory = Memory::new(&[]);
    let mut preprocessor = Preprocessor::new(target(Language::OpenCl), &memory);
    for (operands, expected) in cases {
        let text = operands.split('|').map(|operands| format!("#pragma pack({operands})\n")).collect();
        read(&mut preprocessor, &SourceFile::in_memory(operands, text));
        assert_eq!(preprocessor.pack(), expected, "{operands}");
    }
}

#[test]
fn pragma_operator() {
    agree(
        r#"#define PRAGMA(x) _Pragma(#x)
        #define ID(x) x
        #define TEXT "unroll 4"
        #define N 1
        a _Pragma("unroll") b PRAGMA(unroll 2) c ID(d _Pragma("nounroll") e) _Pragma(TEXT)
        PRAGMA(push_macro("N"))
        #undef N
        N _Pragma(L"pop_macro(\"N\")") N
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable"#,
    );
}

#[test]
fn line_and_file() {
    let main = "#define HERE __FILE__ __LINE__
        #define ID(x) x
        #define NUMBER 700
        HERE /* two
        lines */ HERE \\
        HERE ID(
            __LINE__
        )
        #line 100
        HERE
        #line 200 \\
            \"other.cl\"
        HERE
        #include \"a.h\"
        HERE
        #line NUMBER
        HERE
        # 40 \"marker.cl\"
        HERE";
    agree_on_tree(&[("main.c", main), ("a.h", "HERE\n#line 9 \"inner.h\"\nHERE")]);
}

#[test]
fn counter_counts_each_argument_once() {
    agree(
        "#define TWICE(x) x x
        #define DROP(x)
        #define CAT(a, b) a ## b
        #define UNIQUE(a, b) CAT(a, b)
        __COUNTER__ TWICE(__COUNTER__) DROP(__COUNTER__) CAT(v, __COUNTER__) UNIQUE(v, __COUNTER__)
        void f() { __COUNTER__; } __COUNTER__",
    );
}

#[test]
fn predefined_macros() {
    let probe = "__OPENCL_VERSION__ __CUDA_ARCH__ __cplusplus __global__ __align__(8)";
    let expanded = BOTH.map(|language| spaced(language, &(predefined(target(language)) + probe)));
    assert_eq!(
        expanded,
        [
            "120 __CUDA_ARCH__ __cplusplus __global__ __align__ ( 8 )",
            "__OPENCL_VERSION__ 750 201703L __global__ __attribute__ ( ( aligned ( 8 ) ) )",
        ]
    );
    let limits = conditionals(&["INT_MIN < 0", "INT_MAX + INT_MIN == -1", "UINT_MAX == 2 * INT_MAX + 1", "__STDC__"]);
    for language in BOTH {
        assert_eq!(spaced(language, &(predefined(target(language)) + &limits)), "yes0 yes1 yes2 yes3");
    }
}

#[test]
fn a_module_owes_nothing_to_the_one_before() {
    let large = format!("#define N 1\n{} N __COUNTER__", "x ".repeat(100_000));
    let memory = Memory::new(&[("large.c", &large), ("small.c", "#define P 2\n#pragma pack(P)\nN __COUNTER__")]);
    let modules = memory.0.clone();
    let mut preprocessor = Preprocessor::new(target(Language::OpenCl), &memory);
    read(&mut preprocessor, &modules[0]);
    let small = read(&mut preprocessor, &modules[1]);
    assert_eq!((small.tokens.join(" ").as_str(), small.faults, preprocessor.pack()), ("N 0", vec![], 2));
}
