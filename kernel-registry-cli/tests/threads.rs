//! The output is the same for any number of threads.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

const MODULES: usize = 60;

/// Modules that share headers, types and warnings. Those in `with_rivals` also reach headers outside the kernel folder,
/// which want one path in the registry, and one header by two paths.
fn tree(root: &Path, with_rivals: bool) {
    let write = |path: String, text: String| {
        fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    write("k/common.h".into(), "typedef struct { int a; double b; } Pair;\n#include \"absent.h\"\n".into());
    for index in 0..MODULES {
        let (side, mut text) = (index % 3, String::from("#include \"../common.h\"\n"));
        if with_rivals {
            write(format!("outside{side}/rival.h"), format!("typedef float{} Rival;\n", side + 2));
            text += &format!("#include \"{}/outside{side}/rival.h\"\n", root.display());
        }
        text += &format!("kernel void k{index}(global Pair* p, global Rival* r, int n{side}) {{}}\n");
        write(format!("k/{side}/m{index}.cl"), text + "#ifdef EXTRA\nkernel void twin(Pair p) {}\n#endif\n");
    }
}

/// Its warnings and all that it writes, with so many jobs beside its own.
fn generate(root: &Path, jobs: usize) -> (String, BTreeMap<String, Vec<u8>>) {
    let out = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernel-registry"));
    command
        .current_dir(root)
        .args(["generate", "k", "--launchers", "opencl", "--c-table", "--out-dir"])
        .arg(out.path());
    let server = jobserver::Client::new(jobs).unwrap();
    server.configure(&mut command);
    let output = command.output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{warnings}");
    assert_eq!(server.available().unwrap(), jobs, "each job is given back");
    let entries = [out.path().into(), out.path().join("kernels.sources")].map(|folder| fs::read_dir(folder).unwrap());
    let files = entries.into_iter().flatten().map(Result::unwrap).filter(|entry| entry.path().is_file());
    (warnings, files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect())
}

#[test]
fn any_number_of_jobs_gives_the_same_files_and_warnings() {
    for with_rivals in [false, true] {
        let root = tempfile::tempdir().unwrap();
        tree(root.path(), with_rivals);
        let alone = generate(root.path(), 0);
        assert!(alone.0.contains("absent.h") && alone.1.len() > MODULES);
        assert_eq!(
            String::from_utf8_lossy(&alone.1["kernels.c"]).contains("/rival.h\", kernel_registry_header"),
            with_rivals
        );
        for jobs in [1, 3, 7, 7] {
            assert!(generate(root.path(), jobs) == alone, "{jobs} jobs, rivals: {with_rivals}");
        }
    }
}
