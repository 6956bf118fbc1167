//! Seeded input: macro programs and conditions against `gcc`, and bodies with and without folds.

use super::*;
use crate::base::hash;
use crate::front::c::{LexedFile, Token, symbol};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        (hash::mix(hash::mix(0, self.0), 0) % bound as u64) as usize
    }

    fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.below(items.len())]
    }
}

/// Runs all cases through one `gcc`, each in a file of its own so that an unclosed call ends there. Where `gcc` finds
/// an error we must report something, and elsewhere give the same tokens. Returns how many were free of errors.
fn agree_on_cases(language: Language, cases: &[String]) -> usize {
    let names: Vec<_> = (0..cases.len()).map(|n| format!("case{n}.h")).collect();
    let reset: String = NAMES.iter().map(|name| format!("#undef {name}\n")).collect();
    let main: String = names.iter().map(|name| format!("{reset}#include \"{name}\"\n`\n")).collect();
    let mut files = vec![("main.c", main.as_str())];
    files.extend(names.iter().zip(cases).map(|(name, text)| (name.as_str(), text.as_str())));
    let output = gcc(language, &files);
    let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    let outputs: Vec<_> = stdout.split('`').collect();
    assert_eq!(outputs.len(), cases.len() + 1, "{stderr}");

    let memory = Memory::new(&[]);
    let mut preprocessor = Preprocessor::new(target(language), &memory);
    let (mut valid, mut differences) = (0, Vec::new());
    for ((name, text), output) in names.iter().zip(cases).zip(outputs) {
        let reading = read(&mut preprocessor, &SourceFile::in_memory(name, text.clone()));
        let is_valid = !stderr.contains(&format!("\n{name}:"));
        valid += usize::from(is_valid);
        let is_same = settled(&reading.tokens) == settled(&spellings(language, output));
        if is_valid != reading.faults.is_empty() || (is_valid && !is_same) {
            let (ours, faults) = (reading.tokens.join(" "), reading.faults);
            differences.push(format!("{text}\nours: {ours} {faults:?}\ngcc:  {} (valid: {is_valid})", output.trim()));
        }
    }
    differences.sort_by_key(String::len);
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(6)].join("\n\n")
    );
    valid
}

/// After `, ##`, and after a macro's name that is not called, GCC spaces a token as it was where it was first written.
/// Nothing specifies that, so strings are compared without those spaces.
fn settled(tokens: &[String]) -> String {
    let places = ["(0,"].into_iter().chain(NAMES);
    places.fold(tokens.join("\n"), |text, place| text.replace(&format!("{place} "), place))
}

const NAMES: [&str; 5] = ["A", "B", "AB", "F", "G"];

/// Each parameter list, with the names that a body may use.
const FORMS: [(&str, &[&str]); 7] = [
    ("", &[]),
    ("", &[]),
    ("()", &[]),
    ("(x)", &["x"]),
    ("(x, y)", &["x", "y"]),
    ("(...)", &["__VA_ARGS__"]),
    ("(x, ...)", &["x", "__VA_ARGS__"]),
];

struct Program<'a> {
    random: &'a mut Random,
    /// For each of `NAMES`, its index in `FORMS`.
    forms: [usize; NAMES.len()],
}

impl Program<'_> {
    fn generate(random: &mut Random) -> String {
        let mut program = Program { forms: NAMES.map(|_| random.below(FORMS.len())), random };
        let mut text = String::from("#define STR(...) #__VA_ARGS__\n#define SHOW(...) STR(__VA_ARGS__)\n");
        for (name, form) in NAMES.iter().zip(program.forms) {
            let (list, parameters) = FORMS[form];
            text += &format!("#define {name}{list} {}\n", program.sequence(Some(parameters), 2, true));
        }
        let uses = program.call(None, 2, false) + &program.sequence(None, 2, false);
        text + &format!("{uses};\nSHOW(-{uses}-)\n")
    }

    /// `parameters` is `None` outside a definition.
    fn sequence(&mut self, parameters: Option<&[&str]>, depth: usize, may_opt: bool) -> String {
        let mut text = String::new();
        for _ in 0..self.random.below(4) {
            let item = self.item(parameters, depth, may_opt);
            let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '"' || c == '#';
            if (text.ends_with(is_word) && item.starts_with(is_word)) || self.random.below(2) == 0 {
                text.push(' ');
            }
            text += &item;
        }
        text
    }

    fn item(&mut self, parameters: Option<&[&str]>, depth: usize, may_opt: bool) -> String {
        let own = parameters.unwrap_or_default();
        let may_opt = may_opt && own.contains(&"__VA_ARGS__");
        match self.random.below(16) {
            0..=3 if depth > 0 => self.call(parameters, depth - 1, may_opt),
            4..=6 if !own.is_empty() => self.random.pick(own).to_owned(),
            7 if !own.is_empty() => format!("#{}", self.random.pick(own)),
            8 | 9 if parameters.is_some() => {
                format!("{} ## {}", self.operand(own, may_opt), self.operand(own, may_opt))
            }
            10 if may_opt => format!("__VA_OPT__({})", self.sequence(parameters, depth, false)),
            11 if own.contains(&"__VA_ARGS__") => "(0, ## __VA_ARGS__)".to_owned(),
            12 if depth > 0 => format!("({})", self.sequence(parameters, depth - 1, may_opt)),
            13 | 14 => self.random.pick(&NAMES).to_owned(),
            _ => self.random.pick(&["p", "q", "1", "+", ";", "\"s\\n\""]).to_owned(),
        }
    }

    fn operand(&mut self, own: &[&str], may_opt: bool) -> String {
        match self.random.below(6) {
            0 if may_opt => format!("__VA_OPT__({})", self.sequence(Some(own), 0, false)),
            0..=3 if !own.is_empty() => self.random.pick(own).to_owned(),
            _ => self.random.pick(&["A", "B", "p", "1"]).to_owned(),
        }
    }

    fn call(&mut self, parameters: Option<&[&str]>, depth: usize, may_opt: bool) -> String {
        let callee = self.random.below(NAMES.len());
        let (list, own) = FORMS[self.forms[callee]];
        let count = if list.contains("...") { own.len() - 1 + self.random.below(3) } else { own.len() };
        let arguments: Vec<_> = (0..count).map(|_| self.sequence(parameters, depth, may_opt)).collect();
        format!("{}({})", NAMES[callee], arguments.join(","))
    }
}

#[test]
fn generated_macro_programs() {
    let mut random = Random(0);
    for language in BOTH {
        let cases: Vec<_> = (0..1000).map(|_| Program::generate(&mut random)).collect();
        assert!(agree_on_cases(language, &cases) > cases.len() / 2);
    }
}

/// Token soup, in which a call often begins in one macro and ends in another or in the text.
#[test]
fn generated_calls_across_macros() {
    const WORDS: [&str; 14] = ["A", "B", "AB", "F", "F", "G", "F(", "G(", "(", ")", ")", "()", "x", "x"];
    let mut random = Random(3 << 32);
    let mut words = |most| (0..random.below(most)).map(|_| random.pick(&WORDS)).collect::<Vec<_>>().join(" ");
    let mut case = || {
        let definitions = ["A", "B", "AB", "F(x)", "G(x)"].map(|head| format!("#define {head} {}\n", words(5)));
        format!("{}{} ) (A) (F) ) ) (B) ) )\n", definitions.concat(), words(8))
    };
    let cases: Vec<_> = (0..1000).map(|_| case()).collect();
    assert!(agree_on_cases(Language::OpenCl, &cases) > cases.len() / 2);
}

fn expression(random: &mut Random, depth: usize) -> String {
    const OPERANDS: &str = "0 1 2 3 7 63 0u 1U 5ul 010 0x10 0b11 2147483647 2147483648 0xffffffff 4294967296LL \
        9223372036854775807 0x8000000000000000 18446744073709551615u 'a' '\\377' A B OFF defined(A) defined(OFF) F(2)";
    const OPERATORS: [&str; 14] = ["+", "-", "*", "&", "|", "^", "&&", "||", "<", ">", "<=", ">=", "==", "!="];
    if depth == 0 {
        return random.pick(&OPERANDS.split(' ').collect::<Vec<_>>()).to_owned();
    }
    let mut operand = || {
        let depth = random.below(depth);
        expression(random, depth)
    };
    let (a, b, c) = (operand(), operand(), operand());
    match random.below(10) {
        0 => format!("{} {a}", random.pick(&["-", "+", "~", "!"])),
        1 => format!("{a} ? {b} : {c}"),
        // Neither a divisor of zero nor a count beyond the width has a value.
        2 => format!("{a} {} (({b}) | 1)", random.pick(&["/", "%"])),
        3 => format!("(({a}) {} (({b}) & 63))", random.pick(&["<<", ">>"])),
        4 | 5 => format!("({a} {} {b})", random.pick(&OPERATORS)),
        _ => format!("{a} {} {b}", random.pick(&OPERATORS)),
    }
}

#[test]
fn generated_conditions() {
    let mut random = Random(1 << 32);
    let mut case = || {
        let mut text = String::from("#define A 3 - 5\n#define B 9u\n#define F(x) (x * A)\n");
        for n in 0..5 {
            let (value, bit) = (expression(&mut random, 5), random.below(64));
            // The truth, the sign, the signedness and two bits of the value.
            for test in ["@", "(@) < 0", "(@) * 0 - 1 < 0", "(@) & 1", &format!("(@) >> {bit} & 1")] {
                text += &format!("#if {}\nyes{n}\n#else\nno{n}\n#endif\n", test.replace('@', &value));
            }
        }
        text
    };
    for language in BOTH {
        let cases: Vec<_> = (0..150).map(|_| case()).collect();
        assert_eq!(agree_on_cases(language, &cases), cases.len());
    }
}

#[test]
fn folds_never_change_the_tokens() {
    const PIECES: &str = "f() {|t = {|f() {|{|}|}|}|;|\n|\n|\n  |\n}| |\t|\u{a0}|x|x|_|__kernel|kernel |1|1.|1e+|'|'}'|'a|\"|\"{\"|\
        \\|/|*|/*|*/|/* } */|/*\n*/|// {|R\"(|)\"|L|<|%|>|:|<%|%>|#|%:|\n#pragma x\n|\n  %:pragma {\n|\u{e9}";
    let (pieces, mut random, mut folds) = (PIECES.split('|').collect::<Vec<_>>(), Random(2 << 32), 0);
    for language in BOTH {
        let (cpp, mut symbols) = (language == Language::Cuda, Symbols::new(super::target(language).dialect.keywords));
        for _ in 0..4000 {
            let text: String = ["f() {"].into_iter().chain((0..24).map(|_| random.pick(&pieces))).collect();
            let file = LexedFile::new(SourceFile::in_memory("main.c", text.clone()), 0, cpp, &mut symbols);
            if file.fault.is_some() {
                continue;
            }
            let mut unfolded = Vec::new();
            for &token in file.tokens.iter() {
                if token.kind != Kind::Fold {
                    unfolded.push(token);
                    continue;
                }
                let (fold, inside) = (&file.folds[token.index()], file.unfold(token.index(), &mut symbols));
                let (mut net, mut lowest) = (0, 0);
                for token in inside.iter() {
                    net += i32::from(token.is(symbol::OPEN_BRACE)) - i32::from(token.is(symbol::CLOSE_BRACE));
                    lowest = lowest.min(net);
                }
                assert_eq!((fold.net, fold.lowest), (net, lowest), "{text:?}");
                unfolded.extend_from_slice(&inside);
                folds += 1;
            }
            // The same text without the `)` and the `=` that make a brace the start of a fold.
            let plain = text.replace("f() {", "f(] {").replace("t = {", "t ] {");
            let plain = LexedFile::new(SourceFile::in_memory("main.c", plain), 0, cpp, &mut symbols);
            let outline =
                |tokens: &[Token]| -> Vec<_> { tokens.iter().map(|t| (t.kind, t.flags, t.position)).collect() };
            if plain.folds.is_empty() {
                assert_eq!(outline(&unfolded), outline(&plain.tokens), "{text:?}");
            }
        }
    }
    assert!(folds > 2000, "{folds}");
}
