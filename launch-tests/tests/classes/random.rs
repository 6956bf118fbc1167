//! The classes that `build/classes/programs` writes. All their results are exact. Their sources are in `OUT_DIR`.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/random_classes.rs"));
}

use std::sync::LazyLock;

use bytemuck::Pod;
use kernel_registry::opencl::Program;
use launch_tests::Gpu;

use crate::host::Host;
use crate::support::{noise, unless_simulated};

/// More than any class pushes.
const ROOM: usize = 1 << 20;

static GPU: LazyLock<Gpu> = LazyLock::new(Gpu::open);

/// With more, a sum could overflow, or a float's be inexact.
fn sizes() -> [usize; 5] {
    [0, 1, 67, unless_simulated(300, 5), 30]
}

/// Numbers of all magnitudes.
fn input(n: usize) -> Vec<u32> {
    noise(n).map(|number| number.rotate_left(9) >> (number % 4 * 8)).collect()
}

/// Gives the host's container random bytes, and returns the same for the device's.
fn fill<T: Pod>(host: &mut Host, container: &str, length: usize) -> Vec<T> {
    let bytes = Vec::from_iter(noise(length * size_of::<T>()).map(|number| number as u8));
    let values = Vec::from_iter(bytes.chunks(size_of::<T>()).take(length).map(bytemuck::pod_read_unaligned));
    host.assign(container, &values);
    values
}

/// The host's container, with the type of the device's.
fn read_like<T: Pod>(_device: &[T], host: &Host, container: &str) -> Vec<T> {
    host.read(container)
}

/// The classes of one file.
macro_rules! batch {
    ($module:ident: $($test:ident $class:ident $run:ident $($trace:ident)?;)*) => {
        mod $module {
            use super::generated::$module::*;
            use super::{GPU, LazyLock, Program};

            static PROGRAM: LazyLock<Program> = LazyLock::new(|| GPU.build(&MODULE));

            $(case!($test $class $run $($trace)?);)*
        }
    };
}

macro_rules! case {
    ($test:ident $class:ident $run:ident $($trace:ident)?) => {
        #[test]
        #[ignore = "needs OpenCL"]
        fn $test() {
            use super::{ROOM, fill, input, sizes};
            use crate::host::{Host, call};

            let (queue, mut host) = (&GPU.queue, Host::new(stringify!($class)));
            let mut object = $class::new(&PROGRAM, queue).unwrap();
            object.m_table.assign(queue, &fill(&mut host, "m_table", 9)).unwrap();
            object.m_found.reserve(queue, ROOM).unwrap();
            compare!(object, host, "at first");
            for size in sizes() {
                let (values, n) = (input(size), size as u32);
                object.m_cells.assign(queue, &fill(&mut host, "m_cells", values.len())).unwrap();
                object.m_pairs.assign(queue, &fill(&mut host, "m_pairs", values.len())).unwrap();
                let mut expected = vec![1u64; values.len()];
                let (source, mut out) = (GPU.upload(&values), GPU.upload(&expected));
                unsafe { object.run(queue, $run { r#in: &source, n, out: &mut out }) }.unwrap();
                unsafe { call!(host.Run(values.as_ptr(), n, expected.as_mut_ptr())) };
                crate::support::assert_same(&GPU.download(&out), &expected, &format!("Run of {n}: out"));
                compare!(object, host, format!("Run of {n}"));
                $(
                    use kernel_registry::pipeline::Form;
                    for (form, rounds) in [(Form::Fused, 3), (Form::Split, 3), (Form::Split, -1i32)] {
                        let args = $trace { tid: n, r#in: &source, rounds, out: &mut out };
                        unsafe { object.trace(queue, form, args) }.unwrap();
                        for tid in 0..n {
                            unsafe { call!(host.Trace(tid, values.as_ptr(), rounds, expected.as_mut_ptr())) };
                        }
                        let what = format!("{form:?} Trace of {n}");
                        crate::support::assert_same(&GPU.download(&out), &expected, &format!("{what}: out"));
                        compare!(object, host, &what);
                    }
                )?
            }
        }
    };
}

macro_rules! compare {
    ($object:ident, $host:ident, $what:expr) => {{
        use super::read_like;
        use crate::support::{assert_members, assert_same, assert_same_set};

        let (queue, what) = (&GPU.queue, $what);
        assert_members!($object, $host, &what, m_first, m_second, m_sum, m_extreme, m_real, m_lanes, m_hash);
        assert_same(&$object.m_cells.read(queue).unwrap(), &$host.read("m_cells"), &format!("{what}: m_cells"));
        assert_same_set($object.m_found.read(queue).unwrap(), $host.read("m_found"), &format!("{what}: m_found"));
        // By their fields, since the padding may hold anything.
        for (device, name) in [(vec![$object.data.m_pair], "m_pair"), ($object.m_pairs.read(queue).unwrap(), "m_pairs")]
        {
            let both = [read_like(&device, &$host, name), device];
            let [host, device] = both.map(|pairs| Vec::from_iter(pairs.iter().map(|pair| (pair.a, pair.b))));
            assert_same(&device, &host, &format!("{what}: {name}"));
        }
    }};
}

include!(concat!(env!("OUT_DIR"), "/random_cases.rs"));
