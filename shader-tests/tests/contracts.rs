//! `run` on `wgpu` and on `ash`.

use std::fmt::Display;

#[track_caller]
fn assert_refused(outcome: Result<(), impl Display>, words: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[forbid(unsafe_code)]
mod on_wgpu {
    use kernel_registry::wgpu::{Buffer, Cast, ErrorKind, Kernels, open_default_device};
    use shader_tests::run_on_wgpu::count::{self, DerivedArgs, ExactArgs, RoundedArgs, types::Shape};
    use shader_tests::run_on_wgpu::{REGISTRY, fill, tail};
    use shader_tests::wgpu::Gpu;

    use super::assert_refused;

    #[test]
    fn the_threads_and_the_lengths_follow_the_uniforms_and_the_overrides() {
        let gpu = Gpu::open([]);
        let run = |constants, n, length| {
            let (mut marks, shape) = (gpu.upload(&vec![0; length]), Shape::new(7.0, [99, n].into()));
            let outcome =
                count::Kernels::with(&gpu.device, constants)?.run(&gpu.queue, ExactArgs { shape, marks: &mut marks });
            outcome.map(|()| gpu.read(&marks))
        };
        let usual = count::Constants::default;
        assert_eq!(run(usual(), 4, 5).unwrap(), [7, 7, 7, 7, 0]);
        assert_eq!(run(usual(), 0, 1).unwrap(), [0]);
        let error = run(usual(), 4, 4).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Contract);
        assert_refused(
            Err(error),
            "`marks`: its contract needs 5 elements (`shape.size.y * STRIDE + SPARE`), and it has 4",
        );
        assert_refused(run(usual(), 3, 9).map(drop), "a multiple of the work-group size 4");

        let other = || count::Constants { BLOCK: 3, STRIDE: 2, ..usual() };
        assert_eq!(run(other(), 3, 7).unwrap(), [7, 0, 7, 0, 7, 0, 0]);
        assert_refused(run(other(), 3, 6).map(drop), "needs 7 elements");
    }

    #[test]
    fn with_checks_bounds_the_range_is_rounded_up() {
        let gpu = Gpu::open([]);
        let (kernels, mut marks) = (Kernels::new(&gpu.device, &REGISTRY).unwrap(), gpu.upload(&[0; 2]));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut run = |size: [u32; 2]| {
            let args = RoundedArgs { shape: Shape::new(0.0, size.into()), marks: &mut marks };
            kernels.get::<count::Rounded>().unwrap().run(&mut encoder, args)
        };
        run([9, 3]).unwrap();
        assert_eq!(run([u32::MAX, 1]).unwrap_err().kind(), ErrorKind::Launch);
        gpu.queue.submit([encoder.finish()]);
        assert_eq!(gpu.read(&marks), [3, 2]);
    }

    #[test]
    fn an_override_that_follows_others_must_be_given() {
        let gpu = Gpu::open([]);
        let mut marks = gpu.upload(&[0; 3]);
        let mut run = |value| {
            let constants = count::Constants { DOUBLED: value, ..Default::default() };
            count::Kernels::with(&gpu.device, constants)?.run(&gpu.queue, DerivedArgs { marks: &mut marks })
        };
        assert_refused(run(None), "`DOUBLED` names what has no value");
        run(Some(3)).unwrap();
        assert_eq!(gpu.read(&marks), [0, 0, 1]);
    }

    #[test]
    fn a_block_counts_the_elements_of_its_last_array() {
        let gpu = Gpu::open([]);
        let kernels = Kernels::new(&gpu.device, &REGISTRY).unwrap();
        let run = |length| {
            let words = gpu.upload(&vec![0_u32; length]);
            kernels.run(&gpu.queue, tail::TailArgs { samples: &mut Cast(&words) }).map(|()| gpu.read(&words))
        };
        assert_eq!(run(7).unwrap(), [0, 0, 1, 1, 2, 2, 0]);
        assert_refused(run(5).map(drop), "needs 2 elements (`2`), and it has 1");
        assert_refused(run(1).map(drop), "it has 4 bytes, and its members take 8");
    }

    #[test]
    fn a_family_runs_on_the_default_device() {
        // Older validation layers refuse the debug information that `wgpu` adds unless the environment says no.
        if std::env::var_os("WGPU_DEBUG").is_none() {
            let mut again = std::process::Command::new(std::env::current_exe().unwrap());
            let output = again.arg("on_the_default_device").env("WGPU_DEBUG", "0").output().unwrap();
            return assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
        }
        let (device, queue) = open_default_device().unwrap();
        let kernels = Kernels::new(&device, &REGISTRY).unwrap();
        let (mut floats, mut integers) =
            (Buffer::zeros(&device, 3).unwrap(), Buffer::from_slice(&device, &[5, 5]).unwrap());
        kernels
            .get::<fill::Fill<f32>>()
            .unwrap()
            .run(&queue, fill::FillArgs { value: 0.5, data: &mut floats })
            .unwrap();
        kernels
            .get::<fill::Fill<i32>>()
            .unwrap()
            .run(&queue, fill::FillArgs { value: -1, data: &mut integers })
            .unwrap();
        assert_eq!(floats.read(&queue).unwrap(), [0.5, 0.5, 0.0]);
        assert_eq!(integers.read(&queue).unwrap(), [-1, 5]);
    }
}

// Each shader keeps its contract, and all is on one device and waited for.
#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod on_ash {
    use kernel_registry::ash::{ErrorKind, Kernels};
    use shader_tests::ash::Gpu;
    use shader_tests::run_on_ash::count::{self, CountArgs, types::Shape};
    use shader_tests::run_on_ash::{REGISTRY, fill};

    use super::assert_refused;

    #[test]
    fn the_threads_and_the_lengths_follow_the_push_constants_and_the_specialisation() {
        let gpu = Gpu::open();
        let run = |constants, n, length| {
            let (kernels, mut marks) = (count::Kernels::with(&gpu.context, constants)?, gpu.upload(&vec![0; length]));
            let outcome = gpu.submit(|commands| unsafe {
                kernels.run(commands, CountArgs { shape: Shape::new(7, n), marks: &mut marks })
            });
            outcome.map(|()| gpu.read(&marks))
        };
        let usual = count::Constants::default;
        assert_eq!(run(usual(), 4, 5).unwrap(), [7, 7, 7, 7, 0]);
        assert_eq!(run(usual(), 0, 1).unwrap(), [0]);
        assert_eq!(run(usual(), 8, 7).unwrap_err().kind(), ErrorKind::Contract);
        assert_refused(run(usual(), 3, 9).map(drop), "a multiple of the work-group size 4");
        assert_eq!(run(count::Constants { BLOCK: 3, STRIDE: 2 }, 3, 6).unwrap(), [7, 0, 7, 0, 7, 0]);
        assert_refused(run(count::Constants { BLOCK: 3, STRIDE: 2 }, 3, 5).map(drop), "needs 6 elements");
        assert_refused(run(count::Constants { BLOCK: 1, STRIDE: -1 }, 1, 5).map(drop), "is -1, which is no length");
    }

    #[test]
    fn a_family_a_launcher_and_the_registry_run() {
        let gpu = Gpu::open();
        let kernels = Kernels::new(&gpu.context, &REGISTRY).unwrap();
        let (mut floats, mut first, mut second) = (gpu.upload(&[0.0; 3]), gpu.upload(&[0; 4]), gpu.upload(&[0; 4]));
        let (family, launcher) = (kernels.get::<fill::Fill<f32>>().unwrap(), kernels.get::<count::Count>().unwrap());
        gpu.submit(|commands| unsafe {
            family.run(commands, fill::FillArgs { value: 0.5, data: &mut floats }).unwrap();
            launcher.run(commands, CountArgs { shape: Shape::new(1, 4), marks: &mut first }).unwrap();
            kernels.run(commands, CountArgs { shape: Shape::new(2, 4), marks: &mut second }).unwrap();
        });
        assert_eq!(
            (gpu.read(&floats), gpu.read(&first), gpu.read(&second)),
            (vec![0.5, 0.5, 0.0], vec![1; 4], vec![2; 4])
        );
    }
}
