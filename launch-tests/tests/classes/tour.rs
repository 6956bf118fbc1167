//! The rest of the subset.

use launch_tests::Gpu;

use crate::classes::tour::{MODULE, Tour, TourBoxArgs, TourRunArgs};
use crate::host::{Host, call};
use crate::support::{SPARE, assert_close, assert_members, assert_same, integers, unless_simulated};

const WHOLE_COLUMNS: [&str; 11] = [
    "overloads",
    "operators",
    "enums",
    "tables",
    "names",
    "widths",
    "statements",
    "pointers",
    "lanes",
    "doubles",
    "choices",
];
const REAL_COLUMNS: usize = 8;

#[test]
#[ignore = "needs OpenCL"]
fn each_construct_keeps_its_meaning() {
    let (gpu, mut host) = (Gpu::open(), Host::new("Tour"));
    let mut tour = Tour::new(&gpu.build(&MODULE), &gpu.queue).unwrap();
    assert_members!(tour, host, "at first", m_enabled, m_sawNegative, constant_, half_);
    let table = [1u16, 65535, 300];
    tour.local_.assign(&gpu.queue, &table).unwrap();
    host.assign("local", &table);
    for (size, flip, enabled) in [(0, 0u8, 1u8), (1, 1, 1), (67, 0, 0), (unless_simulated(3001, 67), 1, 1), (67, 0, 1)]
    {
        tour.data.m_enabled = enabled;
        host.set("m_enabled", enabled);
        let (values, n) = (integers(size), size as i32);
        let mut expected_whole = vec![-1i64; values.len() * WHOLE_COLUMNS.len()];
        let mut expected_real = vec![-1f32; values.len() * REAL_COLUMNS];
        let (mut whole, mut real) = (gpu.upload(&expected_whole), gpu.upload(&expected_real));
        let args = TourRunArgs { r#in: &gpu.upload(&values), n, flip, whole: &mut whole, real: &mut real };
        unsafe { tour.run(&gpu.queue, args) }.unwrap();
        unsafe { call!(host.Run(values.as_ptr(), n, flip, expected_whole.as_mut_ptr(), expected_real.as_mut_ptr())) };
        assert_members!(tour, host, format!("{n} rows"), m_sawNegative);
        let whole = gpu.download(&whole);
        for (at, name) in WHOLE_COLUMNS.into_iter().enumerate() {
            let column = |rows: &[i64]| Vec::from_iter(rows.chunks(WHOLE_COLUMNS.len()).map(|row| row[at]));
            assert_same(&column(&whole), &column(&expected_whole), &format!("{name} in {n} rows"));
        }
        // OpenCL allows each function an error of up to 16 in the last place.
        assert_close(&gpu.download(&real), &expected_real, 2e-5, &format!("{n} rows of {REAL_COLUMNS}"));
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_control_function_goes_by_what_its_loops_found() {
    let (gpu, mut host) = (Gpu::open(), Host::new("Tour"));
    let mut tour = Tour::new(&gpu.build(&MODULE), &gpu.queue).unwrap();
    for side in [0i32, 1, 5, unless_simulated(61, 9), 7] {
        let mut expected = vec![9u32; side.pow(3) as usize + SPARE];
        let mut cells = gpu.upload(&expected);
        unsafe { tour.r#box(&gpu.queue, TourBoxArgs { side, cells: &mut cells }) }.unwrap();
        unsafe { call!(host.Box(side, expected.as_mut_ptr())) };
        assert_same(&gpu.download(&cells), &expected, &format!("side {side}"));
        assert_members!(tour, host, format!("side {side}"), m_odd, m_balance);
    }
}
