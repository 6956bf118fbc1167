//! The CUDA half of the example without a GPU: real NVRTC, and a driver that records what it is handed.

#![cfg(all(feature = "cuda", target_os = "linux"))]

use std::env;
use std::process::Command;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The size of `.param .u32 name` or `.align 4 .b8 name[12]`.
fn size(declaration: &str) -> usize {
    let bits = declaration.split_whitespace().find_map(|word| word.strip_prefix('.')?[1..].parse::<usize>().ok());
    let length = declaration.split(['[', ']']).nth(1).map_or(1, |length| length.parse().unwrap());
    bits.unwrap() / 8 * length
}

/// What the recording driver is to know of a file's entries and constants, read from nvcc's PTX with no code of ours.
fn sizes(file: &str, folder: &std::path::Path) -> Vec<(String, String)> {
    let (nvcc, ptx) = (env::var_os("NVCC").unwrap_or("nvcc".into()), folder.join("out.ptx"));
    output(Command::new(nvcc).args(["-ptx", "-arch=sm_86", &format!("{HERE}/../kernels/{file}"), "-o"]).arg(&ptx));
    let ptx = std::fs::read_to_string(ptx).unwrap();
    let entries = ptx.split(".entry ").skip(1).map(|entry| {
        let (symbol, list) = entry.split_once(')').unwrap().0.split_once('(').unwrap();
        (
            format!("SIZES_{symbol}"),
            list.split(',').map(|parameter| size(parameter).to_string()).collect::<Vec<_>>().join(" "),
        )
    });
    let constants = ptx.lines().filter(|line| line.starts_with(".const")).map(|line| {
        (format!("SIZES_{}", line.split('[').next().unwrap().rsplit(' ').next().unwrap()), size(line).to_string())
    });
    entries.chain(constants).collect()
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn each_launcher_hands_over_the_bytes_that_nvccs_ptx_asks_for() {
    let folder = tempfile::tempdir().unwrap();
    output(
        Command::new("cc")
            .args(["-shared", "-fPIC", &format!("{HERE}/tests/recording_driver.c"), "-o"])
            .arg(folder.path().join("libcuda.so")),
    );
    let mut app = Command::new(env!("CARGO_BIN_EXE_example-app"));
    app.env("OCL_ICD_VENDORS", format!("{HERE}/tests"));
    app.env(
        "LD_LIBRARY_PATH",
        format!("{}:{}", folder.path().display(), env::var("LD_LIBRARY_PATH").unwrap_or_default()),
    );
    for file in ["blas/gemv.cu", "image/grayscale.cu", "reduction/maximum.cu", "particles/energy.cu"] {
        app.envs(sizes(file, folder.path()));
    }
    let output = app.output().unwrap();
    let (text, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    // Nothing ran, and the example has to notice.
    assert!(!output.status.success() && errors.starts_with("error: gemv gives [0.0"), "{errors}");

    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let (count, slice) = (|count: u32| hex(&count.to_le_bytes()), |number: u64| hex(&(number << 32).to_le_bytes()));
    let floats = |values: [f32; 3]| hex(values.map(f32::to_le_bytes).as_flattened());
    let (n, energy) = (count(1000), "_ZN7physics12total_energyEj6float3PK8ParticlePf");
    let expected = [
        format!("launch gemv 4x1x1 256x1x1 0 {n} {} {} {} {}", count(3), slice(1), slice(2), slice(3)),
        format!("write {}", floats([0.25, 0.5, 0.25])),
        format!("launch grayscale 4x1x1 256x1x1 0 {n} {} {}", slice(4), slice(5)),
        format!("launch partial_maxima 16x1x1 64x1x1 256 {n} {} {}", slice(6), slice(7)),
        format!("launch {energy} 4x1x1 256x1x1 0 {n} {} {} {}", floats([0.0, -10.0, 0.0]), slice(8), slice(9)),
    ];
    assert_eq!(
        text.lines().filter(|line| line.starts_with("launch") || line.starts_with("write")).collect::<Vec<_>>(),
        expected
    );
    assert_eq!(text.matches("load cubin").count(), 4);
}

#[test]
fn it_runs_the_kernels_or_says_why_not() {
    let text = output(Command::new(env!("CARGO_BIN_EXE_example-app")).env("OCL_ICD_VENDORS", format!("{HERE}/tests")));
    if std::path::Path::new("/dev/nvidiactl").exists() {
        assert!(
            ["gemv", "grayscale", "partial_maxima", "total_energy"]
                .iter()
                .all(|name| text.contains(&format!("{name}: ok"))),
            "{text}"
        );
    } else {
        assert!(text.contains("The CUDA kernels were not run: "), "{text}");
    }
}
