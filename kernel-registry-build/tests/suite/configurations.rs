//! Random conditionals: the size of an inactive kernel's argument holds in every configuration that has the kernel.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Random, Tree, json, run, sizes, tool};

/// The values that each option is given. `@` stands for the number of the case.
const OPTIONS: [(&str, &[&str]); 4] =
    [("A@", &["", "0", "1"]), ("B@", &["", "1"]), ("W@", &["", "0", "1", "2", "4", "64"]), ("T@", &["", "double"])];
const BATCH: usize = 250;

/// `CONFIGURATION_SEEDS` asks for more batches than one.
#[test]
#[ignore = "needs clang"]
fn inactive_sizes_hold_in_every_configuration() {
    let seeds = std::env::var("CONFIGURATION_SEEDS").map_or(1, |count| count.parse().unwrap());
    let (mut known, mut all) = (0, 0);
    for seed in 0..seeds {
        let (mut random, tree) = (Random(seed), Tree::new(&[]));
        let cases =
            Vec::from_iter((0..BATCH).map(|index| Case::generate(&mut random).replace('@', &index.to_string())));
        cases.iter().zip(0..).for_each(|(case, index)| tree.write(&format!("m{index:03}.cl"), case));
        let (read, mut checked) = (json(&tree.builder()), String::new());
        for (case, module) in cases.iter().zip(read["modules"].as_array().unwrap()) {
            checked += &with_assertions(case, module);
            for kernel in module["kernels"].as_array().unwrap().iter().filter(|kernel| kernel["active"] == false) {
                all += sizes(kernel).split(' ').count();
                known += sizes(kernel).split(' ').filter(|size| *size != "?").count();
            }
        }
        for defines in configurations() {
            let defines = String::from_iter((0..BATCH).map(|index| defines.replace('@', &index.to_string())));
            let is_default = u8::from(defines.is_empty());
            tree.write("check.c", format!("#define IS_DEFAULT {is_default}\n{defines}{checked}"));
            let options = "-x cl -cl-std=CL1.2 -target spir64 -fsyntax-only -w -cl-no-stdinc";
            run(tool("CLANG", "clang-15").args(options.split(' ')).arg(tree.path("check.c")));
        }
    }
    println!("{known} of {all} sizes in inactive kernels are known");
    assert!(known * 2 > all, "only {known} of {all} sizes are known");
}

fn configurations() -> Vec<String> {
    OPTIONS.iter().fold(vec![String::new()], |starts, (name, values)| {
        let define = |value: &str| if value.is_empty() { String::new() } else { format!("#define {name} {value}\n") };
        starts.iter().flat_map(|start| values.iter().map(|value| start.clone() + &define(value))).collect()
    })
}

/// The case with what the reader says of each kernel asserted in that kernel's body.
fn with_assertions(case: &str, module: &Value) -> String {
    let checked = |line: &str| {
        let Some((name, _)) = line.strip_prefix("kernel void ").and_then(|rest| rest.split_once('(')) else {
            return format!("{line}\n");
        };
        let condition = match module["kernels"].as_array().unwrap().iter().find(|kernel| kernel["name"] == name) {
            None => "0 && \"it is not listed\"".to_owned(),
            Some(kernel) => {
                let sizes = sizes(kernel);
                let known = sizes.split(' ').zip(["a", "*b"]).filter(|(size, _)| *size != "?");
                let equations = String::from_iter(known.map(|(size, arg)| format!(" && sizeof({arg}) == {size}")));
                if kernel["active"] == true {
                    format!("!IS_DEFAULT || (1{equations})")
                } else {
                    format!("!IS_DEFAULT{equations}")
                }
            }
        };
        line.replace("{}", &format!("{{ _Static_assert({condition}, {case:?}); }}\n"))
    };
    case.lines().map(checked).collect()
}

/// A module that compiles in every configuration.
struct Case<'a> {
    random: &'a mut Random,
    text: String,
    types: Vec<String>,
    kernels: usize,
}

impl Case<'_> {
    fn generate(random: &mut Random) -> String {
        let mut case = Case { random, text: "#define N@ 2\n#define R@ short\n".into(), types: Vec::new(), kernels: 0 };
        case.types.extend(["int", "R@"].map(String::from));
        for _ in 0..2 + case.random.below(4) {
            match case.random.below(6) {
                0 if !case.types.contains(&"T@".into()) => {
                    case.text += "#ifndef T@\n#define T@ float\n#endif\n";
                    case.types.push("T@".into());
                }
                1 => case.declare(),
                2 => {
                    let name = format!("t@_{}", case.types.len());
                    case.conditional(true, &mut |case| {
                        let ty = case.ty();
                        writeln!(case.text, "typedef {ty} {name};").unwrap();
                    });
                    case.types.push(name);
                }
                _ => case.conditional(false, &mut |case| case.statements(1)),
            }
        }
        case.conditional(false, &mut Case::kernel);
        case.text + "#pragma pack()\n"
    }

    fn conditional(&mut self, needs_else: bool, branch: &mut dyn FnMut(&mut Self)) {
        let opening = match self.random.below(4) {
            0 => format!(
                "#{} {}",
                self.random.pick(&["ifdef", "ifndef"]),
                self.random.pick(&["A@", "B@", "W@", "T@", "D@"])
            ),
            _ => format!("#if {}", self.test()),
        };
        let mut heads = vec![opening];
        heads.extend((self.random.below(4) == 0).then(|| format!("#elif {}", self.test())));
        heads.extend((needs_else || self.random.below(2) == 0).then(|| "#else".into()));
        for head in heads {
            writeln!(self.text, "{head}").unwrap();
            branch(self);
        }
        self.text += "#endif\n";
    }

    fn test(&mut self) -> String {
        const TESTS: &[&str] = &[
            "A@",
            "!A@",
            "defined(A@)",
            "defined B@",
            "!defined(B@)",
            "D@",
            "defined(D@)",
            "N@ == 2",
            "N@ > 2",
            "W@",
            "W@ == 4",
            "W@ != 4",
            "W@ > 1",
            "W@ >= 4",
            "W@ < 2",
            "W@ == 64",
            "W@ % 2",
            "W@ + A@ == 2",
            "W@ == N@",
        ];
        let [first, second] = [(); 2].map(|()| self.random.pick(TESTS));
        match self.random.below(6) {
            0 => format!("{first} && {second}"),
            1 => format!("{first} || {second}"),
            _ => first.into(),
        }
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..1 + self.random.below(2) {
            let statement = match self.random.below(10) {
                0 | 1 => format!("#undef R@\n#define R@ {}", self.random.pick(&["char", "int", "long"])),
                2 => format!("#undef N@\n#define N@ {}", self.random.pick(&["1", "3", "4"])),
                3 => format!("#undef D@\n#define D@ {}", self.random.pick(&["0", "1", "A@", "(W@ > 2)"])),
                4 => self
                    .random
                    .pick(&["#undef A@", "#define B@ 1", "#undef W@\n#define W@ 4", "#pragma pack(1)"])
                    .into(),
                5 if depth < 3 => {
                    self.conditional(false, &mut |case| case.statements(depth + 1));
                    continue;
                }
                _ => {
                    self.kernel();
                    continue;
                }
            };
            writeln!(self.text, "{statement}").unwrap();
        }
    }

    fn declare(&mut self) {
        let (name, ty) = (format!("s@_{}", self.types.len()), self.ty());
        let member = self.random.pick(&["", "char more[N@];", "\n#ifdef B@\nlong extra;\n#endif\n"]);
        writeln!(self.text, "typedef struct {{ char first; {ty} second; {member} }} {name};").unwrap();
        self.types.push(name);
    }

    fn kernel(&mut self) {
        let (a, b) = (self.ty(), self.ty());
        self.kernels += 1;
        writeln!(self.text, "kernel void k@_{}({a} a, global {b}* b) {{}}", self.kernels).unwrap();
    }

    fn ty(&mut self) -> String {
        self.types.get(self.random.below(self.types.len() + 1)).map_or("long".into(), Clone::clone)
    }
}
