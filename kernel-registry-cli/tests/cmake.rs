//! The manual's CMake recipe, as it stands there.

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
