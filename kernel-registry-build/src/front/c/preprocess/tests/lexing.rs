//! Splices, comments, literals and punctuators.

use super::*;

#[test]
fn the_longest_token_wins() {
    let text = "a+++++b x<<=1>>=2 ...,.. 1.e+5f 0xe+1 .5.x a->*b c::d e.*f $g h\u{e9} L'a'L\"b\"M\"c\" 1'0'";
    assert_eq!(
        spaced(Language::OpenCl, text),
        "a ++ ++ + b x <<= 1 >>= 2 ... , . . 1.e+5f 0xe+1 .5.x a -> * b c : : d e . * f $g h\u{e9} L'a' L\"b\" M \"c\" 1 '0'"
    );
    assert_eq!(
        spaced(Language::Cuda, "a->*b c::d e.*f 1'000'0 v<::T> w<::> x<:::y"),
        "a ->* b c :: d e .* f 1'000'0 v < :: T > w <: :> x <: :: y"
    );
}

#[test]
fn comments_and_literals_hide_each_other() {
    agree(
        r#"#define N 1 /* goes
        on */ + 2 // ends
        N "/* N" N "*/" '"' N '\'' "\\" N /* " */ N /*/ N */ N // /*
        N /* // */ N a/**/N 1N N.N 1.N 1e+N"#,
    );
}

#[test]
fn line_splices() {
    agree(
        "#def\\\nine LO\\\nNG(a, \\\n b) a +\\\n+ b\n\
        #define CALL\\\n(x) [x]\n\
        LONG(1, 2) CALL(3) \"sp\\\nlit\" /\\\n* comment *\\\n/ // hidden \\\n also hidden\n\
        bl\\  \nank \"\\\\\nn\" \\\n\\\n__LINE__\n\\\n#define AFTER 1\nAFTER",
    );
}

#[test]
fn digraphs() {
    agree(
        "%:define CAT(a, b) a %:%: b
        %:define STR(a) %:a
        %: if 1
        void f() <% v<:0:> = CAT(x, y); STR(<%) %>
        %:endif",
    );
}

#[test]
fn raw_strings() {
    let text = r##"#define N 1
        #define STR(x) #x
        #define ONE_LINE R"(")" N
        R"(N " // \)" N R"end(a )" )en" b)end" N u8R"(
        #define N 2
        /* )" N LR"--()--" ONE_LINE STR(R"(a\"
        b)") xR"(N)" void f() { R"(})"; N } __LINE__"##;
    agree_in(Language::Cuda, &[("main.c", text)]);
    assert_eq!(spaced(Language::OpenCl, "R\"(a)\""), "R \"(a)\"");
}

#[test]
fn a_raw_string_keeps_its_splices() {
    let text = "a\\\nb R\"(one\\\ntwo)\" R\"x(not the end: )\\\nx\" )x\"\\\n c R\\\n\"(\\\n)\" __LINE__";
    agree_in(Language::Cuda, &[("main.c", text)]);
    assert_eq!(spaced(Language::Cuda, "R\"(a\\\nb)\""), "R\"(a\\\nb)\"");
}
