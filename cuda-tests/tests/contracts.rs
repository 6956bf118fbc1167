//! What `run` hands to the driver, and what it refuses. No kernel runs.

#![cfg(target_os = "linux")]

mod driver;

use cuda_tests::checked;
use cuda_tests::trusted::calls::{self, ConvertArgs, CopyArgs};
use cuda_tests::trusted::{REGISTRY, staged, tiles};
use driver::Driver;
use kernel_registry::cuda::{self, Address, Cast, Error, ErrorKind, Null, Nvrtc, Shared};
use kernel_registry::pipeline::Form;

/// The kernel, the grid, the block and the shared bytes of each launch since the last call.
fn launches(driver: &Driver) -> Vec<String> {
    let shape = |line: &str| Vec::from_iter(line.split(' ').take(4)).join(" ");
    driver.take().iter().filter_map(|line| line.strip_prefix("launch ")).map(shape).collect()
}

#[track_caller]
fn assert_refused(driver: &Driver, outcome: Result<(), Error>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == ErrorKind::Contract && error.to_string().contains(words), "{:?}: {error}", error.kind());
    assert_eq!(launches(driver), [""; 0]);
}

#[test]
fn without_checks_bounds_exactly_the_threads_run() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    for (n, expected) in
        [(1024, "4x1x1 256x1x1"), (1000, "5x1x1 200x1x1"), (1009, "1009x1x1 1x1x1"), (3, "1x1x1 3x1x1")]
    {
        program.run(&stream, calls::LineArgs { n }).unwrap();
        assert_eq!(launches(&driver), [format!("line {expected} 0")]);
    }
    let sizes = [1, 2, 7, 96, 257, 1024];
    for (x, y, z) in sizes.into_iter().flat_map(|x| sizes.into_iter().flat_map(move |y| sizes.map(|z| (x, y, z)))) {
        program.run(&stream, calls::ExactArgs { x, y, z }).unwrap();
        let numbers = Vec::from_iter(launches(&driver)[0].split([' ', 'x']).filter_map(|it| it.parse::<i32>().ok()));
        let (blocks, block) = (&numbers[..3], &numbers[3..6]);
        assert_eq!([0, 1, 2].map(|axis| blocks[axis] * block[axis]), [x, y, z]);
        assert!(block.iter().product::<i32>() <= 256 && block[2] <= 64, "{block:?}");
    }
}

#[test]
fn with_checks_bounds_the_range_is_rounded_up_within_the_launch_bounds() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    program.run(&stream, calls::CoveredArgs { n: 1009 }).unwrap();
    program.run(&stream, calls::PlaneArgs { x: 33, y: 17 }).unwrap();
    program.run(&stream, calls::BoundedArgs { n: 97 }).unwrap();
    assert_eq!(launches(&driver), ["covered 4x1x1 256x1x1 0", "plane 2x3x1 32x8x1 0", "bounded 2x1x1 96x1x1 0"]);
}

#[test]
fn a_range_may_be_empty_but_not_negative_or_too_large() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    program.run(&stream, calls::PlaneArgs { x: 5, y: 0 }).unwrap();
    assert_refused(
        &driver,
        program.run(&stream, calls::PlaneArgs { x: 0, y: -1 }),
        "argument `y`: its contract's `y` is -1",
    );
    for n in [1 << 40, u64::MAX] {
        for outcome in [program.run(&stream, calls::LineArgs { n }), program.run(&stream, calls::CoveredArgs { n })] {
            assert!(outcome.unwrap_err().to_string().ends_with("which is too large"));
        }
    }
    assert_eq!(launches(&driver), [""; 0]);
}

#[test]
fn a_work_group_of_the_contract_must_divide_the_threads() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    let run = |n, size| program.run(&stream, calls::GroupedArgs { n, size });
    assert_refused(&driver, run(100, 48), "must be a multiple of the work-group size 48");
    assert_refused(&driver, run(100, 0), "`size` is 0, and must be from 1");
    run(96, 48).unwrap();
    assert_eq!(launches(&driver), ["grouped 2x1x1 48x1x1 0"]);
}

#[test]
fn shared_memory_has_room_for_each_of_its_arrays() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    for (n, bytes) in [(1, 16), (3, 24), (10_000, 80_000), (1 << 29, u32::MAX)] {
        program.run(&stream, calls::TiledArgs { n }).unwrap();
        assert_eq!(launches(&driver), [format!("tiled 1x1x1 1x1x1 {bytes}")]);
    }
    assert_refused(&driver, program.run(&stream, calls::TiledArgs { n: -1 }), "`n` is -1");
}

#[test]
fn lengths_conditions_and_null_pointers_are_checked() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (copy, stream) = (calls::Copy::new(&driver.load(&calls::MODULE)).unwrap(), driver.context.default_stream());
    let (from, mut to) = (stream.alloc_zeros::<f32>(20).unwrap(), stream.alloc_zeros::<f32>(20).unwrap());
    let run = |args| copy.run(&stream, args);
    assert_eq!(
        run(CopyArgs { n: 20, from: &from, to: &mut to }).unwrap_err().to_string(),
        "kernel `copy` (calls.cu:23), argument `from`: its contract needs 21 elements (`n + 1`), and it has 20"
    );
    let run = |args: CopyArgs<'_>| copy.run(&stream, args);
    assert_refused(
        &driver,
        run(CopyArgs { n: 9, from: &from, to: &mut to.slice_mut(12..) }),
        "needs 9 elements (`n`), and it has 8",
    );
    assert_refused(&driver, run(CopyArgs { n: 13, from: &from, to: &mut to }), "`n != 13` does not hold; `n` is 13");
    assert_refused(&driver, run(CopyArgs { n: 1, from: &from, to: &mut Null }), "`to`: it is null");
    run(CopyArgs { n: 19, from: &from, to: &mut to }).unwrap();
    run(CopyArgs { n: 20, from: &Null, to: &mut to }).unwrap();
    assert_eq!(launches(&driver), ["copy 19x1x1 1x1x1 0", "copy 1x1x1 20x1x1 0"]);
}

#[test]
fn memory_must_be_known_exclusive_aligned_and_plain() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    let (floats, mut bytes) = (stream.alloc_zeros::<f32>(8).unwrap(), stream.alloc_zeros::<u8>(2).unwrap());
    let mut flags = stream.alloc_zeros::<bool>(2).unwrap();
    let refused = |args: ConvertArgs<'_>, words| assert_refused(&driver, program.run(&stream, args), words);
    let from = &Cast(&floats);
    refused(ConvertArgs { from: &Address::new(1 << 32), to: &mut bytes }, "`from`: it is an address");
    refused(ConvertArgs { from: &Cast(&floats.slice(1..)), to: &mut bytes }, "`from`: it is not aligned");
    refused(ConvertArgs { from: &Cast(&floats.slice(..3)), to: &mut bytes }, "needs 1 elements (`1`), and it has 0");
    refused(ConvertArgs { from, to: &mut bytes.slice_mut(1..) }, "needs 2 bytes (`2`), and it has 1");
    refused(ConvertArgs { from, to: &mut Shared(&floats) }, "`to`: the kernel may write to it");
    refused(ConvertArgs { from, to: &mut Cast(&bytes) }, "`to`: the kernel may write to it");
    refused(ConvertArgs { from, to: &mut flags }, "no value of its Rust type");
    program.run(&stream, ConvertArgs { from: &Cast(&floats.slice(4..)), to: &mut bytes }).unwrap();
    assert_eq!(launches(&driver), ["convert 1x1x1 1x1x1 0"]);
}

#[test]
fn two_views_of_one_variable_must_not_overlap() {
    let Some(driver) = Driver::start(&[("SIZES_table", "32")]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    let [from, mut to] = [(); 2].map(|()| program.variable(&stream, "table").unwrap());
    let from = &Cast(&from.slice(..16));
    let outcome = program.run(&stream, ConvertArgs { from, to: &mut to.slice_mut(15..) });
    assert_refused(&driver, outcome, "`to`: it overlaps another argument");
    program.run(&stream, ConvertArgs { from, to: &mut to.slice_mut(16..) }).unwrap();
    assert_eq!(launches(&driver), ["convert 1x1x1 1x1x1 0"]);
}

#[test]
fn other_contexts_and_the_per_thread_stream_are_refused() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    let (per_thread, (_, of_twin)) = (driver.context.per_thread_stream(), cuda::open_default_device().unwrap());
    let of_other = cuda::context(1).unwrap().default_stream();
    let run = |stream, owner: &std::sync::Arc<cudarc::driver::CudaStream>| {
        program.run(stream, calls::FillF32Args { n: 1, x: &mut owner.alloc_zeros::<f32>(1).unwrap() })
    };
    assert_refused(&driver, run(&per_thread, &stream), "`run` does not take the per-thread stream");
    assert_refused(&driver, run(&stream, &per_thread), "`x`: it belongs to the per-thread stream");
    assert_refused(&driver, run(&stream, &of_twin), "`x`: it belongs to another `CudaContext`");
    assert_refused(&driver, run(&stream, &of_other), "`x`: it belongs to another `CudaContext`");
    assert!(run(&of_other, &of_other).unwrap_err().to_string().ends_with("another context than the program"));
    run(&of_twin, &of_twin).unwrap();
    assert_eq!(launches(&driver), ["fill_f32 1x1x1 1x1x1 0"]);
}

#[test]
fn a_slices_own_stream_waits_for_each_run_and_a_writer_waits_for_that() {
    let Some(driver) = Driver::start(&[]) else { return };
    let program = driver.load(&calls::MODULE);
    let [owner, reader, writer] = [(); 3].map(|()| driver.context.new_stream().unwrap());
    let (mut slice, mut own) = (owner.alloc_zeros::<f32>(2).unwrap(), reader.alloc_zeros::<f32>(2).unwrap());
    // The first four events are `cudarc`'s, two for each slice.
    let ours = || {
        let is_cudarcs = |line: &String| (1..=4).any(|event| line.contains(&format!("event {event} ")));
        let short = |line: String| if line.starts_with("launch") { "launch".into() } else { line };
        Vec::from_iter(driver.take().into_iter().filter(|line| !is_cudarcs(line)).map(short))
    };
    program.run(&owner, CopyArgs { n: 1, from: &Null, to: &mut slice }).unwrap();
    assert_eq!(ours(), ["launch"]);
    program.run(&reader, CopyArgs { n: 1, from: &slice, to: &mut own }).unwrap();
    assert_eq!(ours(), ["launch", "record event 5 on stream 2", "wait for event 5 on stream 1"]);
    program.run(&writer, CopyArgs { n: 1, from: &Null, to: &mut slice }).unwrap();
    let before = ["record event 6 on stream 1", "wait for event 6 on stream 3"];
    let after = ["record event 7 on stream 3", "wait for event 7 on stream 1"];
    assert_eq!(ours(), [&before[..], &["launch"], &after].concat());
}

#[test]
fn each_member_of_a_family_and_each_stand_in_is_held_to_its_own_contract() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (all, stream) = (cuda::Kernels::new(&driver.context, &REGISTRY).unwrap(), driver.context.default_stream());
    let (mut floats, mut doubles) = (stream.alloc_zeros::<f32>(4).unwrap(), stream.alloc_zeros::<f64>(4).unwrap());
    let outcome = all.get::<calls::Fill<f64>>().unwrap().run(&stream, calls::FillArgs { n: 4, x: &mut doubles });
    assert_refused(&driver, outcome, "needs 8 elements");
    let outcome = all.get::<calls::Fill<i32>>().unwrap().run(&stream, calls::FillArgs { n: 4, x: &mut Null });
    assert_refused(&driver, outcome, "it has no contract");
    let twice = calls::FillF32::for_kernel(all.program(&calls::MODULE).unwrap(), &calls::TWICE).unwrap();
    assert_refused(&driver, twice.run(&stream, calls::FillF32Args { n: 4, x: &mut floats }), "needs 8 elements");

    twice.run(&stream, calls::FillF32Args { n: 1, x: &mut floats }).unwrap();
    all.get::<calls::Fill<f32>>().unwrap().any().run(&stream, calls::FillArgs { n: 4, x: &mut floats }).unwrap();
    all.run(&stream, calls::FillF64Args { n: 2, x: &mut doubles }).unwrap();
    assert_eq!(launches(&driver), ["twice 1x1x1 2x1x1 0", "fill_f32 1x1x1 4x1x1 0", "fill_f64 1x1x1 2x1x1 0"]);
}

#[test]
#[allow(unsafe_code)]
fn without_trust_the_same_is_checked_and_no_safe_run_takes_the_kernel() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (kernels, stream) = (checked::calls::Kernels::new(&driver.context).unwrap(), driver.context.default_stream());
    // SAFETY: the recording driver runs nothing.
    let run = |x| unsafe { kernels.run(&stream, checked::calls::PlaneArgs { x, y: 1 }) };
    assert_refused(&driver, run(-1), "`x` is -1");
    run(1).unwrap();
    assert_eq!(launches(&driver), ["plane 1x1x1 32x8x1 0"]);

    let by_name = calls::AnyFill::<f32>::named(&kernels, "fill");
    assert!(by_name.and_then(|it| it.run(&stream, calls::FillArgs { n: 0, x: &mut Null })).is_err());
}

#[test]
#[ignore = "needs NVRTC"]
fn a_pipeline_is_checked_in_either_form() {
    let sizes = ["SIZES_spreadMega", "SIZES_kernel_loadSplit", "SIZES_kernel_storeSplit"].map(|name| (name, "4"));
    let Some(driver) = Driver::start(&sizes) else { return };
    let (mut spread, stream) =
        (staged::SpreadPipeline::new(&driver.load(&staged::MODULE)).unwrap(), driver.context.default_stream());
    let (from, mut to) = (stream.alloc_zeros::<i32>(300).unwrap(), stream.alloc_zeros::<i32>(599).unwrap());
    for (form, kernels) in
        [(Form::Fused, &["spreadMega"][..]), (Form::Split, &["kernel_loadSplit", "kernel_storeSplit"])]
    {
        let mut run = |tid| spread.run(&stream, form, staged::SpreadMegaArgs { tid, from: &from, to: &mut to });
        assert_refused(&driver, run(300), "`to`: its contract needs 600 elements");
        run(0).unwrap();
        run(299).unwrap();
        assert_eq!(launches(&driver), Vec::from_iter(kernels.iter().map(|name| format!("{name} 5x1x1 64x1x1 0"))));
    }
}

#[test]
#[ignore = "needs NVRTC"]
#[allow(unsafe_code)]
fn another_program_than_the_build_script_read_is_refused() {
    let Some(driver) = Driver::start(&[("SIZES_fixed", "")]) else { return };
    let (nvrtc, stream) = (|| Nvrtc::new(&tiles::MODULE), driver.context.default_stream());
    let run = |nvrtc: Nvrtc| nvrtc.load(&driver.context).unwrap().run(&stream, tiles::FixedArgs {});
    let edited = tiles::MODULE.program() + "\n";
    for (changed, words) in [
        (nvrtc().define("OTHER", 1), "a define of `OTHER`"),
        (nvrtc().option("--define-macro=OTHER"), "the option `--define-macro=OTHER`"),
        (nvrtc().option("-UOTHER"), "the option `-UOTHER`"),
        (nvrtc().source(edited), "another source"),
    ] {
        assert_refused(&driver, run(changed.clone()), words);
        // SAFETY: none of the changes touches the kernel.
        run(unsafe { changed.trust_changes() }).unwrap();
        assert_eq!(launches(&driver), ["fixed 1x1x1 8x1x1 0"]);
    }
    run(nvrtc().option("--use_fast_math").source(tiles::MODULE.program())).unwrap();
    assert_eq!(launches(&driver), ["fixed 1x1x1 8x1x1 0"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_constant_that_is_another_on_the_device_fails_the_build() {
    for kernel in tiles::MODULE.kernels().iter().filter(|kernel| !["by_template", "later"].contains(&kernel.name())) {
        let nvrtc = Nvrtc::new(&tiles::MODULE).kernels(&[kernel]);
        nvrtc.compile(86).unwrap();
        match nvrtc.compile(90) {
            Ok(_) => assert_eq!(kernel.name(), "fixed"),
            Err(error) => {
                assert!(error.kind() == ErrorKind::Mismatch && kernel.name() != "fixed", "{error}");
                assert!(error.to_string().contains("a contract is wrong about the constant"), "{error}");
            }
        }
    }
}
