//! `scripts/on-driver` fails where it should. Each test runs itself again under it, and there makes a mistake.

// The faulty launches run only on Oclgrind, which checks each access before it is made.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::env;
use std::process::Command;

use kernel_registry::opencl::Range;
use launch_tests::Gpu;
use launch_tests::kernels::arguments::{MODULE, SwapLanes, SwapLanesArgs};
use launch_tests::trusted::calls;

/// What the script prints if it fails. The test's own output is dropped, as that of a test's child may be.
fn failure(driver: &str, test: &str, setting: &str) -> Option<String> {
    let mut command = Command::new(env::var_os("ON_DRIVER").expect("`scripts/tools` sets ON_DRIVER"));
    command.args([driver, "sh", "-c", "\"$@\" >/dev/null 2>&1", "sh", "env", setting]);
    let output = command.arg(env::current_exe().unwrap()).args(["--ignored", "--exact", test]).output().unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into())
}

#[test]
#[ignore = "needs Oclgrind"]
fn an_invalid_access_or_a_race_fails_on_oclgrind() {
    if let Ok(mistake) = env::var("MISTAKE") {
        let range = match &*mistake {
            "overrun" => Range::new(3),
            "race" => Range::new([2, 2]),
            _ => Range::new(2),
        };
        let gpu = Gpu::open();
        let args = SwapLanesArgs { pairs: &mut gpu.upload(&[[1, 2].into(), [3, 4].into()]) };
        let mut kernel = SwapLanes::new(&gpu.build(&MODULE)).unwrap();
        unsafe { kernel.launch(&gpu.queue, range, args) }.unwrap().wait().unwrap();
        // A later context must not wipe the report out.
        return drop(Gpu::open());
    }
    let with = |setting| failure("oclgrind", "an_invalid_access_or_a_race_fails_on_oclgrind", setting);
    assert_eq!(with("MISTAKE=none"), None);
    for (setting, report) in [("MISTAKE=overrun", "Invalid write of size 8"), ("MISTAKE=race", "data race")] {
        let errors = with(setting).expect(setting);
        assert!(errors.contains(report) && errors.contains("swap_lanes"), "{errors}");
    }
}

#[test]
#[ignore = "needs Oclgrind"]
fn a_contract_that_is_too_weak_fails_on_oclgrind() {
    if let Ok(length) = env::var("LENGTH") {
        let gpu = Gpu::open();
        let (x, mut y) = (gpu.upload(&vec![1; length.parse().unwrap()]), gpu.upload(&[0; 4]));
        let kernels = calls::Kernels::new(&gpu.context).unwrap();
        kernels.run(&gpu.queue, calls::TooWeakArgs { n: 4, x: &x, y: &mut y }).unwrap();
        return gpu.queue.finish().unwrap();
    }
    let with = |setting| failure("oclgrind", "a_contract_that_is_too_weak_fails_on_oclgrind", setting);
    assert_eq!(with("LENGTH=5"), None);
    let errors = with("LENGTH=4").unwrap();
    assert!(errors.contains("Invalid read of size 4") && errors.contains("too_weak"), "{errors}");
}

#[test]
#[ignore = "needs PoCL and Oclgrind"]
fn a_test_that_gets_another_driver_fails() {
    if let Ok(library) = env::var("LIBRARY") {
        // This test is the only one in its process, and the loader has not read the variable yet.
        unsafe { env::set_var("OCL_ICD_VENDORS", library) };
        return drop(Gpu::open());
    }
    let on = |driver| failure(driver, "a_test_that_gets_another_driver_fails", "LIBRARY=libpocl.so.2");
    assert_eq!(on("pocl"), None);
    assert!(on("oclgrind").is_some());
}
