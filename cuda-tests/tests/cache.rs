//! NVRTC's output from the cache.

#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cuda_tests::kernels::compiled::{empty, host, wide};
use kernel_registry::Module;
use kernel_registry::cuda::{ErrorKind, Image, Nvrtc};
use tempfile::tempdir;

const STORE: &str = "__global__ void k(int* x) { *x = NUMBER; }";

fn ptx(source: &str, cache: &Path) -> Nvrtc {
    Nvrtc::new(&empty::MODULE).option("-arch=compute_80").source(format!("{source}\n{STORE}")).cache_dir(cache)
}

/// The `NUMBER` that the kernel stores, and whether it came from the cache.
fn number(nvrtc: &Nvrtc) -> (u32, bool) {
    let image = nvrtc.compile(80).unwrap();
    let text = String::from_utf8_lossy(image.bytes());
    let line = text.lines().find(|line| line.contains("mov.") && line.contains("32")).unwrap();
    (line.rsplit(' ').next().unwrap().trim_end_matches(';').parse().unwrap(), image.is_from_cache())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}

fn content(image: &Image, module: &Module) -> (Vec<u8>, Vec<Option<String>>) {
    (image.bytes().into(), module.kernels().iter().map(|kernel| image.symbol(kernel).map(String::from)).collect())
}

#[test]
#[ignore = "needs NVRTC"]
fn a_warm_start_gives_the_same_cubin_and_symbols_even_if_the_first_try_fails() {
    for module in [&wide::MODULE, &host::MODULE] {
        let cache = tempdir().unwrap();
        let [cold, warm] = [(); 2].map(|()| Nvrtc::new(module).cache_dir(&cache).compile(80).unwrap());
        assert_eq!([cold.is_from_cache(), warm.is_from_cache(), warm.is_cubin()], [false, true, true]);
        assert_eq!(content(&warm, module), content(&Nvrtc::new(module).compile(80).unwrap(), module));
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn the_architecture_the_options_and_the_kernels_are_in_the_key() {
    let cache = tempdir().unwrap();
    let nvrtc = || Nvrtc::new(&wide::MODULE).cache_dir(&cache);
    let one = nvrtc().kernels(&wide::MODULE.kernels()[..1]);
    let all = [(nvrtc(), 80), (nvrtc(), 86), (nvrtc().option("--use_fast_math"), 80), (one, 80)];
    for is_warm in [false, true] {
        assert_eq!(all.each_ref().map(|(nvrtc, number)| nvrtc.compile(*number).unwrap().is_from_cache()), [is_warm; 4]);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_mismatch_is_refused_each_time() {
    let cache = tempdir().unwrap();
    let nvrtc = Nvrtc::new(&wide::MODULE).cache_dir(&cache);
    nvrtc.compile(80).unwrap();
    let changed = nvrtc.source(wide::MODULE.program().replace("int64_t* a", "int32_t* a"));
    assert_eq!([(); 2].map(|()| changed.compile(80).unwrap_err().kind()), [ErrorKind::Mismatch; 2]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_cut_or_foreign_entry_is_compiled_again() {
    let [cache, other] = [(); 2].map(|()| tempdir().unwrap());
    let nvrtc = ptx("#define NUMBER 11", cache.path());
    assert_eq!([number(&nvrtc), number(&ptx("#define NUMBER 22", other.path()))], [(11, false), (22, false)]);
    let [sound, foreign] = [&cache, &other].map(|folder| fs::read(&entries(folder.path())[0]).unwrap());
    for bytes in [&sound[..sound.len() - 1], &foreign] {
        fs::write(&entries(cache.path())[0], bytes).unwrap();
        assert_eq!([number(&nvrtc), number(&nvrtc)], [(11, false), (11, true)]);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_header_that_changes_or_appears_is_noticed() {
    let [cache, root] = [(); 2].map(|()| tempdir().unwrap());
    let write = |path: &str, text: &str| {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    };
    write("second/outer.h", "#include \"../apart/inner.h\"");
    write("apart/inner.h", "#ifndef NUMBER\n#define NUMBER 11\n#include \"../apart/inner.h\"\n#endif");
    let nvrtc = ptx("#include <cuda_fp16.h>\n#include <type_traits>\n#include <outer.h>", cache.path());
    let nvrtc = nvrtc.include_dir(root.path().join("first")).option(format!("-I{}/second", root.path().display()));
    assert_eq!([number(&nvrtc), number(&nvrtc)], [(11, false), (11, true)]);
    write("apart/inner.h", "#define NUMBER 22");
    assert_eq!([number(&nvrtc), number(&nvrtc)], [(22, false), (22, true)]);
    write("first/outer.h", "#define NUMBER 33");
    assert_eq!([number(&nvrtc), number(&nvrtc)], [(33, false), (33, true)]);

    let forced = ptx("", cache.path()).option(format!("--pre-include={}/first/outer.h", root.path().display()));
    assert_eq!([number(&forced), number(&forced)], [(33, false), (33, true)]);
    write("first/outer.h", "#define NUMBER 44");
    assert_eq!(number(&forced), (44, false));

    let computed = ptx("#define NAME <outer.h>\n#include NAME", cache.path()).include_dir(root.path().join("first"));
    assert_eq!([number(&computed), number(&computed)], [(44, false); 2]);
}

#[test]
#[ignore = "needs NVRTC"]
fn the_toolkit_and_the_variables_of_nvrtc_are_followed() {
    const NAME: &str = "the_toolkit_and_the_variables_of_nvrtc_are_followed";
    if env::var_os("REPORT").is_some() {
        let nvrtc = Nvrtc::new(&empty::MODULE).option("-arch=compute_80").cache();
        return println!("{:?}", number(&nvrtc.source(format!("#include <toolkit.h>\n{STORE}"))));
    }
    let [home, toolkit] = [(); 2].map(|()| tempdir().unwrap());
    let install = |value: u32| {
        fs::create_dir_all(toolkit.path().join("include")).unwrap();
        let header = format!("#ifndef NUMBER\n#define NUMBER {value}\n#endif");
        fs::write(toolkit.path().join("include/toolkit.h"), header).unwrap();
    };
    let expect = |flags: &str, report: &str| {
        let mut test = Command::new(env::current_exe().unwrap());
        test.args(["--ignored", "--nocapture", "--exact", NAME]).env("REPORT", "1").env("NVRTC_APPEND_FLAGS", flags);
        let output = test.env("XDG_CACHE_HOME", home.path()).env("CUDA_PATH", toolkit.path()).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(report), "{output:?}");
    };
    install(11);
    expect("-DOTHER", "(11, false)");
    expect("-DOTHER", "(11, true)");
    install(22);
    expect("-DOTHER", "(22, false)");
    expect("-DNUMBER=33", ", false)");
    assert_eq!(entries(&home.path().join("kernel-registry/binaries")).len(), 2);
}
