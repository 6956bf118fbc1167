//! The manual's CMake recipe, as it stands there, and templates held against `configure_file`.

use std::fs;
use std::path::Path;
use std::process::Command;

const MAIN: &str = "#include <stdio.h>\n#include \"kernels.h\"\n\
    int main(void) { const char *text = get_kernel_source(\"b\"); fputs(text ? text : \"none\", stdout); }\n";

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs CMake, Make and Ninja"]
fn a_project_follows_its_kernels_without_being_configured_again() {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/c-and-cmake.md")).unwrap();
    let recipe = manual.split("```cmake\n").nth(1).unwrap().split("```").next().unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_kernel-registry")).parent().unwrap();
    for generator in ["Unix Makefiles", "Ninja"] {
        let project = tempfile::Builder::new().prefix("my project").tempdir().unwrap();
        let path = |below: &str| project.path().join(below);
        fs::create_dir_all(path("kernels/sub")).unwrap();
        for (name, text) in [("CMakeLists.txt", recipe), ("main.c", MAIN), ("kernels/a.cl", "kernel void a() {}")] {
            fs::write(path(name), text).unwrap();
        }
        let cmake = |arguments: &[&str]| output(Command::new("cmake").current_dir(&project).args(arguments));
        cmake(&["-G", generator, "-B", "build", &format!("-DCMAKE_PROGRAM_PATH={}", programs.display())]);
        let expect = |text: &str| {
            assert!(!cmake(&["--build", "build"]).contains("Configuring"));
            assert_eq!(output(&mut Command::new(path("build/app"))), text, "{generator}");
        };
        expect("none");
        for text in ["kernel void b() {}", "kernel void b(int edited) {}"] {
            fs::write(path("kernels/sub/b.cl"), text).unwrap();
            expect(text);
            assert!(!cmake(&["--build", "build"]).contains("Generating"), "{generator}");
        }
        fs::remove_file(path("kernels/sub/b.cl")).unwrap();
        expect("none");
    }
}

const VALUES: [(&str, &str); 5] = [("A", "1"), ("B", "A"), ("N_1", "nested"), ("a.b/c+d-e", ""), ("R", "${A} @A@")];

/// The filled template, or the error.
fn filled(template: &str, flags: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.cl"), "kernel void a() {}").unwrap();
    fs::write(folder.path().join("list.c.in"), template).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernel-registry"));
    command.current_dir(&folder).args(["generate", "a.cl", "--out-dir", "out", "--template", "list.c.in"]).args(flags);
    let output = command.args(VALUES.map(|(name, text)| format!("--value={name}={text}"))).output().unwrap();
    fs::read_to_string(folder.path().join("out/list.c")).map_err(|_| String::from_utf8(output.stderr).unwrap())
}

/// The same from CMake, or `None` if it fails.
fn configured(template: &str, flag: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let values = VALUES.map(|(name, text)| format!("set({name} [[{text}]])\n")).concat();
    let script = format!("cmake_minimum_required(VERSION 3.20)\n{values}configure_file(list.c.in list.c {flag})\n");
    fs::write(folder.path().join("fill.cmake"), script).unwrap();
    fs::write(folder.path().join("list.c.in"), template).unwrap();
    let output = Command::new("cmake").current_dir(&folder).args(["-P", "fill.cmake"]).output().unwrap();
    output.status.success().then(|| fs::read_to_string(folder.path().join("list.c")).unwrap())
}

#[test]
#[ignore = "needs CMake"]
fn a_template_is_filled_as_configure_file_fills_it() {
    let template = "${A} @A@ ${N_${A}} ${${B}} ${N_@A@} @N_${A}@ ${R} @R@ <${a.b/c+d-e}> <${}>\n\
        \\${A} \\\\${A} $${A} $A $ {A} ${A}} a@b${A}@ \"é${A}é\" $\n";
    assert_eq!(filled(template, &["--template-dollars"]).unwrap(), configured(template, "").unwrap());
    assert_eq!(filled(template, &[]).unwrap(), configured(template, "@ONLY").unwrap());
    for broken in ["${A\n", "${A B}\n", "${A@B}\n", "${${A}\n", "$FOO{A}\n"] {
        assert!(filled(broken, &["--template-dollars"]).is_err() && configured(broken, "").is_none(), "{broken}");
    }
}

#[test]
fn dollars_stand_for_the_lists_and_never_for_nothing() {
    let fill = |template| filled(template, &["--template-dollars"]);
    assert_eq!(
        fill("${KER_LIST_EXTERN}${KER_LIST_ENTRIES}").unwrap(),
        fill("@KER_LIST_EXTERN@@KER_LIST_ENTRIES@").unwrap()
    );
    assert!(fill("${N_${NONE}}").unwrap_err().contains("`NONE` has no value"));
    assert!(fill("$ENV{HOME}").unwrap_err().contains("`$ENV{…}` cannot be filled in"));
}
