//! Programs from the cache: as right and as strict as those from source, whatever has happened to the folder.
//!
//! A test that needs a process of its own runs itself again, with the cache's folder in `CACHE`.

#![cfg(target_os = "linux")]
// Each launch below writes one element of a buffer that has it.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

#[allow(dead_code)]
mod driver;

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, mem, panic, thread};

use kernel_registry::opencl::opencl3::command_queue::CommandQueue;
use kernel_registry::opencl::opencl3::context::Context;
use kernel_registry::opencl::opencl3::device::CL_DEVICE_TYPE_ALL;
use kernel_registry::opencl::opencl3::platform::Platform;
use kernel_registry::opencl::{CacheFiller, Error, ErrorKind, Kernels, Program, ProgramBuilder, default_device};
use launch_tests::Gpu;
use launch_tests::kernels::options::plain::{MODULE, Report, ReportArgs};
use launch_tests::kernels::{REGISTRY, arguments, awkward, generic, hidden, late, pasted, pointee, undefined_late};
use tempfile::tempdir;

fn cached(folder: impl AsRef<Path>) -> ProgramBuilder {
    Program::builder(&MODULE).cache_dir(folder)
}

/// The `BASE` that the kernel reports, and whether it came from the cache.
fn base(builder: &ProgramBuilder) -> (i32, bool) {
    let gpu = Gpu::open();
    let program = builder.build(&gpu.context).unwrap();
    (launch(&gpu, &program), program.is_from_cache())
}

fn launch(gpu: &Gpu, program: &Program) -> i32 {
    let mut out = gpu.upload(&[0]);
    unsafe { Report::new(program).unwrap().launch(&gpu.queue, 1, ReportArgs { out: &mut out }) }.unwrap();
    gpu.download(&out)[0]
}

fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}

fn only_file(folder: impl AsRef<Path>) -> PathBuf {
    let [file] = files(folder).try_into().unwrap();
    file
}

fn size(file: impl AsRef<Path>) -> u64 {
    fs::metadata(file).map_or(0, |file| file.len())
}

fn given_folder() -> Option<PathBuf> {
    env::var_os("CACHE").map(PathBuf::from)
}

fn this_test() -> String {
    thread::current().name().unwrap().into()
}

fn again(folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--include-ignored", "--nocapture", "--exact", &this_test()]).env("CACHE", folder.as_ref());
    command
}

#[track_caller]
fn assert_reports(command: &mut Command, report: &str) {
    let output = command.output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(report), "{output:?}");
}

/// Runs this test on the shim, and gives the number of times that the driver was asked for binaries.
fn shimmed(folder: impl AsRef<Path>, settings: &[(&str, &str)]) -> u64 {
    let scratch = tempdir().unwrap();
    let requests = scratch.path().join("requests");
    let own = [("CACHE", folder.as_ref().to_str().unwrap()), ("SHIM_BINARIES", requests.to_str().unwrap())];
    driver::run(&["--exact", &this_test()], &[&own, settings].concat());
    size(requests)
}

#[test]
#[ignore = "needs OpenCL"]
fn the_program_its_defines_and_its_options_are_in_the_key() {
    let folder = tempdir().unwrap();
    let plain = || cached(folder.path().join("made/on/demand"));
    let builders = [
        plain(),
        plain().option("-DBASE=11"),
        plain().define("BASE", 20),
        plain().source(MODULE.program().replace("BASE 10", "BASE 30")),
        plain().confirm(false),
    ];
    for is_warm in [false, true] {
        assert_eq!(builders.each_ref().map(base), [10, 11, 20, 30, 10].map(|base| (base, is_warm)));
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn on_pocl_the_users_folder_serves_another_process_unless_a_drivers_variable_differs() {
    if given_folder().is_some() {
        return println!("{:?}", base(&Program::builder(&MODULE).cache()));
    }
    let [home, pocl] = [(); 2].map(|()| tempdir().unwrap());
    let run = |name, value: &str, report| {
        assert_reports(again(&home).env("XDG_CACHE_HOME", home.path()).env(name, value), report);
    };
    run("UNRELATED", "1", "(10, false)");
    run("POCL_CACHE_DIR", pocl.path().to_str().unwrap(), "(10, true)");
    run("POCL_KERNEL_CACHE", "0", "(10, true)");
    run("POCL_EXTRA_BUILD_FLAGS", "-DBASE=20", "(20, false)");
    assert_eq!(files(home.path().join("kernel-registry/binaries")).len(), 2);
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn another_driver_or_a_refused_binary_leads_to_the_source() {
    if let Some(folder) = given_folder() {
        return assert_eq!(base(&cached(folder)), (10, env::var_os("WARM").is_some()));
    }
    let folder = tempdir().unwrap();
    assert_eq!(shimmed(&folder, &[]), 1);
    assert_eq!(shimmed(&folder, &[("SHIM_VERSION", "99")]), 1);
    assert_eq!(shimmed(&folder, &[("SHIM_NO_LOADING", "1")]), 1);
    assert_eq!(shimmed(&folder, &[("WARM", "1")]), 0);
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn a_warm_start_compiles_nothing_and_is_as_strict_though_the_driver_names_no_argument() {
    const PROGRAMS: u64 = 7;
    let Some(folder) = given_folder() else {
        let folder = tempdir().unwrap();
        assert_eq!(shimmed(&folder, &[]), PROGRAMS);
        return assert_eq!(shimmed(&folder, &[("SHIM_NO_ARG_INFO", "1")]), 0);
    };
    #[track_caller]
    fn assert_mismatch<T>(outcome: Result<T, Error>, expectation: &str) {
        let error = outcome.map(drop).unwrap_err();
        assert!(error.kind() == ErrorKind::Mismatch && error.to_string().contains(expectation), "{error}");
    }
    let (gpu, is_warm) = (Gpu::open(), env::var_os("SHIM_NO_ARG_INFO").is_some());
    let builder = |module, options: &str| Program::builder(module).option(options).cache_dir(&folder);
    let build = |builder: ProgramBuilder| {
        let program = builder.build(&gpu.context).unwrap();
        assert_eq!(program.is_from_cache(), is_warm);
        program
    };

    let program = build(builder(&hidden::MODULE, "-DSWAPPED"));
    assert_mismatch(hidden::ByOrder::new(&program), "parameter 0 is `a`: it is `b`");
    let program = build(builder(&generic::MODULE, "-DT=float"));
    generic::Store::<f32>::new(&program).unwrap();
    assert_mismatch(generic::Store::<i32>::new(&program), "`T` is `int`");
    let program = build(builder(&pointee::MODULE, "-DPOINTEE=int -DVALUE=floats"));
    assert_mismatch(pointee::ByValue::<[u8; 8]>::new(&program), "is no pointer or image");
    let program = build(builder(&undefined_late::MODULE, "-DPRECISION=32"));
    undefined_late::LateNumber::<f32, f32>::new(&program).unwrap();
    assert_mismatch(undefined_late::LateNumber::<f32, i32>::new(&program), "it is `float`");
    let inactive = build(builder(&awkward::MODULE, "-DSHORT_DATA"));
    awkward::DataType::<i16>::new(&inactive).unwrap();
    let program = build(builder(&pasted::MODULE, "-DT=float -DU=int -DWIDTH=4"));
    pasted::ScaleT::<f32>::new(&program).unwrap();

    let isolated = build(builder(&late::MODULE, "-DREAL=int").isolate_mismatches(true));
    late::ByTypedef::new(&isolated).unwrap();
    assert_mismatch(late::ByMacro::new(&isolated), "the signature is");
    assert_mismatch(builder(&late::MODULE, "-DREAL=int").build(&gpu.context), "the signature is");
    // To load a binary is a build too.
    assert_eq!(driver::builds() == Some(PROGRAMS), is_warm);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_kernel_from_the_cache_keeps_its_required_work_group_size() {
    let (gpu, folder) = (Gpu::open(), tempdir().unwrap());
    for is_warm in [false, true] {
        let kernels = arguments::Kernels::with(&gpu.context, |it| it.cache_dir(&folder)).unwrap();
        let mut out = gpu.upload(&[0, 0]);
        unsafe { kernels.launch(&gpu.queue, [8, 4], arguments::GroupShapeArgs { out: &mut out }) }.unwrap();
        assert_eq!((gpu.download(&out), kernels.is_from_cache()), (vec![4, 2], is_warm));
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn what_was_built_without_confirmation_does_not_pass_for_confirmed() {
    let (gpu, folder) = (Gpu::open(), tempdir().unwrap());
    let builder = Program::builder(&late::MODULE).option("-DCOUNT=3").cache_dir(&folder);
    builder.clone().confirm(false).build(&gpu.context).unwrap();
    assert_eq!([(); 2].map(|()| builder.build(&gpu.context).unwrap_err().kind()), [ErrorKind::Mismatch; 2]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_cut_altered_or_foreign_entry_is_built_again() {
    let [folder, other] = [(); 2].map(|()| tempdir().unwrap());
    assert_eq!([base(&cached(&folder)), base(&cached(&other).define("BASE", 20))], [(10, false), (20, false)]);
    let entry = only_file(&folder);
    let [sound, foreign] = [&entry, &only_file(&other)].map(|file| fs::read(file).unwrap());
    let mut altered = sound.clone();
    altered[sound.len() / 2] ^= 1;
    for bytes in [&[], &sound[..20], &sound[..sound.len() - 1], &altered, &foreign] {
        fs::write(&entry, bytes).unwrap();
        assert_eq!([base(&cached(&folder)), base(&cached(&folder))], [(10, false), (10, true)]);
    }
    fs::remove_file(&entry).unwrap();
    assert!(Command::new("mkfifo").arg(&entry).status().unwrap().success());
    assert_eq!([base(&cached(&folder)), base(&cached(&folder))], [(10, false), (10, true)]);
    fs::remove_file(&entry).unwrap();
    fs::create_dir(&entry).unwrap();
    assert_eq!((base(&cached(&folder)), only_file(&folder)), ((10, false), entry));
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn a_writer_that_is_killed_leaves_no_entry_and_its_draft_is_cleared() {
    if let Some(folder) = given_folder() {
        return println!("{:?}", base(&cached(folder)));
    }
    let [folder, scratch] = [(); 2].map(|()| tempdir().unwrap());
    let (source, killer) = (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver/killer.c"), scratch.path().join("k.so"));
    assert!(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&killer).status().unwrap().success());
    assert_eq!(again(&folder).env("LD_PRELOAD", killer).output().unwrap().status.signal(), Some(9));
    let draft = only_file(&folder);
    assert!(size(&draft) > 500);
    assert_reports(&mut again(&folder), "(10, false)");
    assert_ne!(only_file(&folder), draft);
    assert_reports(&mut again(&folder), "(10, true)");
}

#[test]
#[ignore = "needs OpenCL"]
fn processes_fill_and_evict_side_by_side() {
    if let Some(folder) = given_folder() {
        let limit = env::var("LIMIT").unwrap().parse().unwrap();
        for number in [1, 2, 1, 3, 2, 1] {
            assert_eq!(base(&cached(&folder).cache_limit(limit).define("BASE", number)).0, number);
        }
        return;
    }
    let folder = tempdir().unwrap();
    base(&cached(&folder));
    let limit = size(only_file(&folder)) * 5 / 2;
    let start = || again(&folder).env("LIMIT", limit.to_string()).stdout(Stdio::piped()).spawn().unwrap();
    for child in [(); 3].map(|()| start()) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert!((1..=limit).contains(&files(&folder).iter().map(size).sum()));
}

#[test]
#[ignore = "needs OpenCL"]
fn the_limit_holds_and_other_files_stay() {
    let folder = tempdir().unwrap();
    base(&cached(&folder));
    let first = only_file(&folder);
    let (limit, hash) = (size(&first) * 3 / 2, "0".repeat(64));
    let names = ["notes.kernel-registry".into(), format!("{hash}.bin"), format!("{hash}.kernel-registry.old"), hash];
    let others = names.map(|name| folder.path().join(name));
    others.iter().for_each(|file| fs::write(file, vec![0; limit as usize]).unwrap());

    let second = cached(&folder).cache_limit(limit).define("BASE", 20);
    assert_eq!([base(&second), base(&second)], [(20, false), (20, true)]);
    assert!(!first.exists() && others.iter().all(|file| file.exists()));
    assert_eq!(base(&second.cache_limit(100)), (20, false));
    assert_eq!(files(&folder).len(), others.len());
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn a_folder_that_cannot_be_written_does_not_even_cost_a_binary() {
    if let Some(folder) = given_folder() {
        return assert_eq!([base(&cached(&folder)), base(&cached(&folder))], [(10, false); 2]);
    }
    // Not even root can make a folder in a file.
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(shimmed(file.path().join("cache"), &[]), 0);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_program_is_kept_only_if_the_driver_reads_no_file_for_it() {
    let [folder, headers] = [(); 2].map(|()| tempdir().unwrap());
    let header = headers.path().join("base.h");
    let with = |lines: &str| {
        cached(&folder)
            .option(format!("-I{}", headers.path().display()))
            .source(format!("{lines}\n{}", MODULE.program()))
    };
    let asks = with("#if __has_include(<base.h>)\n#define BASE 20\n#endif");
    let renames = with("#define HAS __has_include\n#if HAS(\"base.h\")\n#define BASE 20\n#endif");
    assert_eq!([&asks, &renames].map(base), [(10, false); 2]);
    let (reached, skipped) = (with("#include <base.h>"), with("#ifdef __METAL__\n#include <base.h>\n#endif"));
    for (number, is_warm) in [(20, false), (30, true)] {
        fs::write(&header, format!("#define BASE {number}\n")).unwrap();
        assert_eq!([&asks, &renames].map(base), [(20, false); 2]);
        assert_eq!([&reached, &skipped].map(base), [(number, false), (10, is_warm)]);
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_program_that_asks_the_time_is_not_kept() {
    let folder = tempdir().unwrap();
    let builder = cached(&folder).define("BASE", "sizeof __TIME__");
    assert_eq!([base(&builder), base(&builder)], [(9, false); 2]);
}

#[test]
#[ignore = "needs OpenCL"]
fn on_pocl_a_context_of_several_devices_is_compiled_for_each() {
    let Some(folder) = given_folder() else {
        return assert_reports(again(tempdir().unwrap().path()).env("POCL_DEVICES", "pthread basic"), " 1 passed");
    };
    assert_eq!(base(&cached(&folder)), (10, false));
    let devices = Platform::new(default_device().unwrap().platform().unwrap()).get_devices(CL_DEVICE_TYPE_ALL).unwrap();
    assert_eq!(devices.len(), 2);
    for device in devices.iter().copied() {
        let context = Context::from_devices(&devices, &[], None, std::ptr::null_mut()).unwrap();
        let gpu = Gpu { queue: unsafe { CommandQueue::create(&context, device, 0) }.unwrap(), context };
        let program = cached(&folder).build(&gpu.context).unwrap();
        assert_eq!((launch(&gpu, &program), program.is_from_cache()), (10, false));
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn oclgrind_fills_the_cache_at_once_since_a_second_thread_would_crash_it() {
    let (gpu, folder, filler) = (Gpu::open(), tempdir().unwrap(), CacheFiller::new());
    let build = || cached(&folder).cache_in_background(filler.queue()).build(&gpu.context).unwrap().is_from_cache();
    assert!(!build());
    if default_device().unwrap().name().unwrap() != "Oclgrind Simulator" {
        filler.queue().wait();
    }
    assert!(size(only_file(&folder)) > 0 && build());
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn in_the_background_the_binary_is_made_once_and_after_the_launch() {
    let Some(folder) = given_folder() else {
        let (folder, gate) = (tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
        return assert_eq!(shimmed(&folder, &[("SHIM_GATE", gate.path().to_str().unwrap())]), 1);
    };
    let filler = CacheFiller::new();
    let builder = cached(&folder).cache_in_background(filler.queue());
    let cold = [base(&builder), base(&builder)];
    fs::remove_file(env::var_os("SHIM_GATE").unwrap()).unwrap();
    filler.queue().wait();
    assert_eq!((cold, base(&builder)), ([(10, false); 2], (10, true)));
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn in_the_background_the_fill_ends_before_the_drivers_statics_do() {
    if let Some(folder) = given_folder() {
        let (filler, gpu) = (CacheFiller::new(), Gpu::open());
        let queue = filler.queue().clone();
        // It does not matter which thread builds.
        let builder = Program::builder(&late::MODULE).cache_dir(&folder).cache_in_background(&queue);
        thread::scope(|scope| drop(scope.spawn(|| builder.build(&gpu.context).unwrap())));
        let (sign, start) = (env::var_os("SHIM_STATICS").unwrap(), Instant::now());
        // The shim makes its statics once its sign is gone.
        while fs::remove_file(&sign).is_err() {
            assert!(start.elapsed() < Duration::from_secs(300), "the fill has not begun");
            thread::sleep(Duration::from_millis(1));
        }
        let close_and_exit = move || {
            queue.close();
            process::exit(0)
        };
        return match &*env::var("END").unwrap() {
            "exit" => process::exit(0),
            "elsewhere" => thread::spawn(close_and_exit).join().unwrap(),
            "leak" => mem::forget(filler),
            _ => drop(filler),
        };
    }
    for end in ["drop", "exit", "elsewhere", "leak"] {
        let [folder, scratch] = [(); 2].map(|()| tempdir().unwrap());
        shimmed(&folder, &[("END", end), ("SHIM_STATICS", scratch.path().join("begun").to_str().unwrap())]);
        let (gpu, program) = (Gpu::open(), Program::builder(&late::MODULE).cache_dir(&folder));
        assert!(program.build(&gpu.context).unwrap().is_from_cache(), "{end}");
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn in_the_background_a_registrys_handle_fills_the_cache() {
    let (gpu, folder, filler) = (Gpu::open(), tempdir().unwrap(), CacheFiller::new());
    let is_from_cache = || {
        let (path, queue) = (folder.path().to_owned(), filler.queue().clone());
        let kernels = Kernels::with(&gpu.context, &REGISTRY, move |it| it.cache_dir(&path).cache_in_background(&queue));
        kernels.unwrap().program(&MODULE).unwrap().is_from_cache()
    };
    assert!(!is_from_cache());
    filler.queue().wait();
    assert!(is_from_cache());
}

#[test]
fn a_child_of_fork_replaces_its_parents_filler() {
    unsafe extern "C" {
        fn fork() -> i32;
        fn waitpid(process: i32, status: &mut i32, options: i32) -> i32;
    }
    if given_folder().is_none() {
        return assert_reports(&mut again(tempdir().unwrap()), "the child ended with 0");
    }
    let (inherited, mut status) = (CacheFiller::new(), -1);
    inherited.queue().wait();
    match unsafe { fork() } {
        0 => {
            let own = CacheFiller::new();
            drop(inherited);
            process::exit(panic::catch_unwind(move || drop(own)).is_err().into())
        }
        child => assert_eq!(unsafe { waitpid(child, &mut status, 0) }, child),
    }
    println!("the child ended with {status}");
}

#[test]
#[ignore = "needs OpenCL"]
fn without_its_filler_a_build_fills_the_cache_itself() {
    let folder = tempdir().unwrap();
    let builder = cached(&folder).cache_in_background(CacheFiller::new().queue());
    assert_eq!([base(&builder), base(&builder)], [(10, false), (10, true)]);
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn in_the_background_a_driver_that_calls_exit_does_not_wait_for_itself() {
    let Some(folder) = given_folder() else {
        return assert_eq!(shimmed(tempdir().unwrap(), &[("SHIM_FATAL", "1")]), 0);
    };
    let (gpu, filler) = (Gpu::open(), CacheFiller::new());
    let _program = cached(folder).cache_in_background(filler.queue()).build(&gpu.context).unwrap();
    filler.queue().wait();
    panic!("the process has not ended");
}
