//! Changes that leave the time of every file that was read as it was, and builds in which nothing has changed.

use std::fs;

use crate::consumer::{Consumer, INCLUDE};
use crate::support::{Tree, run};

const ONE: &str = "#define ARGS int a\n";
const TWO: &str = "#define ARGS int a, int b\n";
const KERNEL: &str = "kernel void k(ARGS) {}\n";

/// A program that prints how many arguments the kernel `k` has.
struct App(Consumer);

impl App {
    #[track_caller]
    fn new(name: &str, calls: &str, files: &[(&str, &str)]) -> Self {
        let consumer = Consumer::new(name, 2024, "", calls, files);
        let main = "fn main() { print!(\"{}\", kernels::REGISTRY.kernel(\"k\").unwrap().args().len()); }";
        consumer.tree.write("src/main.rs", format!("{INCLUDE}{main}"));
        Self(consumer)
    }

    /// After a build with this result, the next runs nothing.
    #[track_caller]
    fn settles_at(&self, count: &str) {
        assert_eq!(run(&mut self.0.command(&["run"])), count);
        self.is_idle();
    }

    #[track_caller]
    fn is_idle(&self) {
        let messages = self.0.succeed(&["build", "-v"]);
        assert!(!messages.contains("Running"), "{messages}");
    }

    #[track_caller]
    fn notices(&self, change: impl FnOnce(&Tree)) {
        self.settles_at("1");
        change(&self.0.tree);
        self.settles_at("2");
    }

    #[cfg(unix)]
    fn point(&self, link: &str, target: &str) {
        let _ = fs::remove_file(self.0.tree.path(link));
        std::os::unix::fs::symlink(target, self.0.tree.path(link)).unwrap();
    }
}

fn if_there_is(header: &str) -> String {
    format!("#if __has_include({header})\n#include {header}\n#else\n{ONE}#endif\n{KERNEL}")
}

fn rename(tree: &Tree, from: &str, to: &str) {
    fs::rename(tree.path(from), tree.path(to)).unwrap();
}

#[test]
fn an_include_folder_appears() {
    let files = [("k/a.cl", &*if_there_is("<extra.h>")), ("vendor/notes", "")];
    let app = App::new("folder_appears", ".dir(\"k\").include_dir(\"vendor/lib/include\")", &files);
    app.notices(|tree| tree.write("vendor/lib/include/extra.h", TWO));
}

#[test]
fn an_include_folder_appears_in_the_package_and_hides_a_later_one() {
    let files = [("k/a.cl", &*format!("#include <args.h>\n{KERNEL}")), ("late/args.h", ONE)];
    let app = App::new("folder_hides", ".dir(\"k\").include_dir(\"early\").include_dir(\"late\")", &files);
    app.notices(|tree| tree.write("early/args.h", TWO));
}

#[test]
fn a_header_appears_beside_a_module_and_hides_another() {
    let files = [("k/a.cl", &*format!("#include \"args.h\"\n{KERNEL}")), ("include/args.h", ONE)];
    let app = App::new("beside_module", ".file(\"k/a.cl\").include_dir(\"include\")", &files);
    app.notices(|tree| tree.write("k/args.h", TWO));
}

#[test]
fn a_header_appears_beside_a_header_and_hides_another() {
    let module = format!("#include \"../common/all.h\"\n{KERNEL}");
    let files = [("k/a.cl", &*module), ("common/all.h", "#include \"sub/args.h\""), ("include/sub/args.h", ONE)];
    let app = App::new("beside_header", ".dir(\"k\").include_dir(\"include\")", &files);
    app.notices(|tree| tree.write("common/sub/args.h", TWO));
}

#[test]
fn a_header_that_was_tested_for_appears_and_goes() {
    let files = [("k/a.cl", &*if_there_is("\"../config/extra.h\"")), ("config/notes", "")];
    let app = App::new("tested_header", ".dir(\"k\")", &files);
    app.notices(|tree| tree.write("config/extra.h", TWO));
    fs::remove_file(app.0.tree.path("config/extra.h")).unwrap();
    app.settles_at("1");
}

#[test]
fn an_older_folder_or_file_is_moved_into_place() {
    let module = format!("#include \"../../common/args.h\"\n{KERNEL}");
    let files =
        [("vendor/k/a.cl", &*format!("{ONE}{KERNEL}")), ("next/a.cl", &module), ("common/args.h", TWO), ("one", ONE)];
    let app = App::new("moved", ".dir(\"vendor/k\")", &files);
    app.notices(|tree| [("vendor/k", "old"), ("next", "vendor/k")].iter().for_each(|it| rename(tree, it.0, it.1)));
    rename(&app.0.tree, "one", "common/args.h");
    app.settles_at("1");
}

#[test]
#[cfg(unix)]
fn a_link_is_pointed_elsewhere() {
    let (one, two) = (format!("{ONE}{KERNEL}"), format!("{TWO}{KERNEL}"));
    let files = [("v1/k/a.cl", &*one), ("v2/k/a.cl", &two), ("links/notes", "")];
    for (name, calls, link, below) in [
        ("link_in_the_middle", ".dir(\"links/current/k\")", "links/current", ""),
        ("link_above_a_file", ".file(\"links/current/k/a.cl\")", "links/current", ""),
        ("link_to_a_file", ".file(\"links/a.cl\")", "links/a.cl", "/k/a.cl"),
        ("link_behind_a_link", ".file(\"a.cl\")", "links/a.cl", "/k/a.cl"),
    ] {
        let app = App::new(name, calls, &files);
        app.point("a.cl", "links/a.cl");
        app.point(link, &format!("../v1{below}"));
        app.notices(|_| app.point(link, &format!("../v2{below}")));
    }
}

#[test]
fn a_folder_that_builds_write_to_is_not_watched_but_its_inputs_are() {
    let files = [("a.cl", &*if_there_is("\"extra.h\"")), ("target/CACHEDIR.TAG", "")];
    let app = App::new("holds_target", ".file(\"a.cl\").include_dir(\"absent\")", &files);
    app.notices(|tree| {
        tree.write("target/debug/app", "");
        app.is_idle();
        tree.write("a.cl", format!("{TWO}{KERNEL}"));
    });
}

#[test]
fn rust_code_beside_a_kernel_folder_is_not_watched() {
    let files = [("src/k/a.cl", &*format!("{ONE}{KERNEL}"))];
    let app = App::new("beside_rust", ".dir(\"src/k\")", &files);
    app.settles_at("1");
    app.0.tree.write("src/unused.rs", "");
    app.is_idle();
}
