//! Macro replacement (C23 6.10.5).

use super::*;

/// `STR` spells its arguments as written, and `SHOW` after expansion.
const SHOW: &str = "#define STR(...) #__VA_ARGS__\n#define SHOW(...) STR(__VA_ARGS__)\n";

#[track_caller]
fn agree_shown(text: &str) {
    agree(&format!("{SHOW}{text}"));
}

#[test]
fn object_like_and_function_like() {
    agree(
        "#define TILE 16
        #define AREA (TILE * TILE)
        #define SPACED (x) x
        #define NONE() nothing
        #define MIX(a, b, t) ((a) + ((b) - (a)) * (t))
        AREA SPACED(1) NONE() NONE ( ) NONE; MIX((1, 2), f(3, [4]), ) MIX(,,) MIX
        (
            TILE, MIX(1, 2, 3), \"TILE, )\"
        )
        #undef TILE
        AREA
        #define TILE 8
        AREA",
    );
}

#[test]
fn a_call_may_be_completed_by_what_follows_the_macro() {
    agree(
        "#define TWICE(x) x x
        #define ALIAS TWICE
        #define OPEN TWICE(lane
        #define PICK(n) TWICE
        #define LEFT (
        #define NOTHING
        #define ID(x) x
        ALIAS(1) OPEN + 1) PICK(0)(2) ID(TWICE)(3) TWICE LEFT 4) ID(TWICE LEFT 5)) TWICE NOTHING (6)
        ID(TWICE NOTHING (7)) ID(ID)(ID)(8) TWICE",
    );
}

#[test]
fn a_macro_is_not_replaced_inside_itself() {
    agree(
        "#define lane lane + 1
        #define ping pong ping
        #define pong ping pong
        #define ID(x) x
        #define CALL(f) f(f)
        #define step(n) n * walk
        #define walk(n) step(n)
        #define OPEN ID(OPEN
        #define CAT(a, b) a ## b
        #define GLUED CAT(GLU, ED)
        lane ping pong ID(ID(lane)) CALL(CALL) CALL(ID) step(1)(2)(3) OPEN) GLUED CAT(la, ne) ID(CAT(lane,))",
    );
}

#[test]
fn deferred_calls_recurse_once_for_each_scan() {
    agree(
        "#define NOTHING()
        #define SCAN(...) SCAN2(SCAN2(SCAN2(__VA_ARGS__)))
        #define SCAN2(...) __VA_ARGS__
        #define EACH(f, x, ...) f(x) __VA_OPT__(, AGAIN NOTHING() () (f, __VA_ARGS__))
        #define AGAIN() EACH
        #define ARG(name) global float* name
        SCAN(EACH(ARG, a, b, c)); EACH(ARG, a, b); SCAN(EACH(ARG, a, b, c, d, e, f, g, h))",
    );
}

#[test]
fn pasting() {
    agree(
        "#define CAT(a, b) a ## b
        #define XCAT(a, b) CAT(a, b)
        #define CAT3(a, b, c) [a ## b ## c]
        #define WIDTH 4
        #define float4 vector
        #define FIXED un ## signed 1 ## 0 < ## <=
        #define DOUBLED(a, b) a ## ## b
        #define HASHES # ## #
        CAT(float, WIDTH) XCAT(float, WIDTH) CAT(a b, c d) CAT(, x) CAT(x, ) CAT(, ) CAT(1e, +) CAT(., 5) CAT(-, >)
        CAT(L, \"wide\") CAT(L, 'w') CAT(<, :) CAT(%:, %:) FIXED DOUBLED(p, q) HASHES CAT(WIDTH, ) CAT(C, AT)(1, 2)
        CAT3(a, b, c) CAT3(, b, c) CAT3(a, , c) CAT3(a, b, ) CAT3(, , c) CAT3(, , )",
    );
}

#[test]
fn stringifying() {
    agree_shown(
        r#"#define WIDE(x) L ## #x
        #define BOTH(x) # x x
        #define N 4
        STR() STR( a  +
            b ) STR(a/**/b) STR("q\n" '\'' '"' L"\\") STR(\n) STR(a , b,c) STR(<: %> %:%:) STR(@) WIDE(w) BOTH(N) SHOW(N)"#,
    );
}

#[test]
fn spacing_of_replacements_in_strings() {
    agree_shown(
        "#define NOTHING
        #define ID(x) x
        #define PAIR(a, b) a b
        #define TIGHT(a, b) [a+b]
        #define LOOSE(a, b) [ a + b ]
        #define CAT(a, b) < a ## b>
        #define TAIL(x) x+
        SHOW(a NOTHING+b) SHOW(a+NOTHING b) SHOW(a+NOTHING+b) SHOW(-ID( x )-) SHOW(- ID()-) SHOW(-PAIR(,)-)
        SHOW(TIGHT( 1 , 2 )) SHOW(LOOSE(1,2)) SHOW(LOOSE(,)) SHOW(TIGHT(NOTHING 1, NOTHING)) SHOW(CAT(,x) CAT(,))
        SHOW(TAIL(a NOTHING)) SHOW(-PAIR(, b)) SHOW(-ID(NOTHING b)) SHOW(ID +) SHOW(ID
        +) SHOW(f() { a; }) SHOW(t = {1, 2/**/})",
    );
}

#[test]
fn variadic() {
    agree(
        "#define ALL(...) f(__VA_ARGS__)
        #define REST(first, ...) g(first; __VA_ARGS__)
        #define NAMED(first, rest...) h(rest, #rest)
        #define THIRD(a, b, c, ...) c
        #define COUNT(...) THIRD(__VA_ARGS__, 2, 1)
        ALL() ALL(1) ALL(1, (2, 3), ) REST(1) REST(1, ) REST(1, 2, 3) REST() NAMED(1, 2,3) COUNT(x) COUNT(x, y)",
    );
}

#[test]
fn a_pasted_comma_goes_with_omitted_arguments() {
    agree_shown(
        "#define LOG(format, ...) printf(format, ## __VA_ARGS__)
        #define ONLY(...) f(0,##__VA_ARGS__)
        #define NAMED(a, rest...) g(a , ## rest)
        #define NOTHING
        LOG(a) LOG(a, ) LOG(a, b, c) LOG(a, NOTHING) LOG(a, LOG(b)) ONLY() ONLY(1) ONLY(,) NAMED(1) NAMED(1, 2)
        SHOW(LOG(a,b) LOG(a, b) ONLY( 1) NAMED(1))",
    );
}

#[test]
fn va_opt() {
    agree_shown(
        "#define NOTHING
        #define ARGS(...) (int n __VA_OPT__(,) __VA_ARGS__)
        #define INIT(name, ...) name __VA_OPT__(= { (__VA_ARGS__) })
        #define LEFT(a, ...) a ## __VA_OPT__(x y) z
        #define RIGHT(a, ...) __VA_OPT__(x a) ## z
        #define INSIDE(a, ...) __VA_OPT__(a ## a #a) ## a
        #define QUOTED(a, ...) #__VA_OPT__(a  a ## a b)
        #define HOLLOW(...) p ## __VA_OPT__() ## q
        ARGS() ARGS(NOTHING) ARGS(a, b) ARGS(,) INIT(v) INIT(v, 1, 2) LEFT(w) LEFT(w, 1) LEFT(, 1) RIGHT(w) RIGHT(, 1)
        INSIDE(w) INSIDE(, ) QUOTED(w) QUOTED(w, 1) QUOTED(, 1) HOLLOW() HOLLOW(1) SHOW(ARGS() ARGS(a) INIT(v,1))",
    );
}

#[test]
fn directives_among_arguments() {
    agree(
        "#define LIST(...) [__VA_ARGS__]
        #define N 1
        LIST(a,
        #if N > 0
            b,
        #else
            c),
        #endif
        #undef N
        #define N 2
            N)
        LIST
        #define BETWEEN
        (d)",
    );
}

#[test]
fn what_gcc_refuses_is_reported() {
    let cases = [
        ("#define", "`#define` is not followed by a name"),
        ("#define defined", "`defined` cannot be the name of a macro"),
        ("#define F(a, a)", "the macro's parameter list is malformed"),
        ("#define F(..., a)", "the macro's parameter list is malformed"),
        ("#define F(a) #b", "`#` is not followed by a parameter of the macro"),
        ("#define F(a) a ##", "`##` stands at an end of the macro's body"),
        ("#define F(...) __VA_OPT__(", "`__VA_OPT__` is not followed by parentheses"),
        ("#define F(...) __VA_OPT__(__VA_OPT__())", "`__VA_OPT__` stands inside another"),
        ("#define F(...) __VA_OPT__(## a)", "`##` stands at an end of `__VA_OPT__`"),
        ("#define F(a) a ## +\nF(x)", "`##` makes `x+`, which is not one token"),
        ("#define F(a) a ## /\nF(/)", "`##` makes `//`, which is not one token"),
        ("#define F(a)\nF(1, 2)", "the macro `F` is given the wrong number of arguments"),
        ("#define F(a)\nF((1)", "the call of the macro `F` has no closing `)`"),
    ];
    for (text, message) in cases {
        assert!(!gcc(Language::OpenCl, &[("main.c", text)]).status.success(), "{text}");
        assert_eq!(ours(Language::OpenCl, &[("main.c", text)]).faults, [message], "{text}");
    }
}

/// Each body is long and has a `;`, so the lexer defers it unless it has something that stands in the way.
#[test]
fn long_bodies_of_statements() {
    let filler = "first = second + third * fourth - fifth / sixth % seventh;";
    for body in [
        "{ a##b = x##1; } /* two\n lines } */ c",
        "(a) \"}\\\"\" '}' // { x",
        "STRING(  x  y) a \\\n b M(2) SELF",
        "#x a ## b",
        "<% %> } { __COUNTER__ L\"x\" kernel",
    ] {
        agree(&format!(
            "#define STRING(...) #__VA_ARGS__\n#define M(x){filler} {body}\n#define SELF (x) {filler} SELF\nM(1) SELF M(3)"
        ));
    }
}
