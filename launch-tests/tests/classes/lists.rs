//! The array sum and the filter.

use launch_tests::Gpu;

use crate::classes::array_sum::{
    self, ArraySum, ArraySumSumFloatsArgs, ArraySumSumPositiveArgs, ArraySumSumScaledArgs,
};
use crate::classes::filter::{self, Filter, FilterRunArgs};
use crate::classes::types::Entry;
use crate::host::{Host, call};
use crate::support::{assert_close, assert_members, assert_same, assert_same_set, integers, noise, sizes};

#[test]
#[ignore = "needs OpenCL"]
fn integers_are_summed_exactly() {
    let (gpu, mut host) = (Gpu::open(), Host::new("ArraySum"));
    let mut sum = ArraySum::new(&gpu.build(&array_sum::MODULE), &gpu.queue).unwrap();
    assert_members!(sum, host, "at first", m_positive, m_seen, m_gain, m_sum);
    for size in sizes() {
        // Their sum needs more than 32 bits.
        let (numbers, n) = (Vec::from_iter(noise(size).map(|number| number as i32)), size as u32);
        let args = ArraySumSumPositiveArgs { numbers: &gpu.upload(&numbers), n };
        unsafe { sum.sum_positive(&gpu.queue, args) }.unwrap();
        unsafe { call!(host.SumPositive(numbers.as_ptr(), n)) };
        assert_members!(sum, host, format!("{n} numbers"), m_positive, m_seen);
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn floats_are_summed() {
    let (gpu, mut host) = (Gpu::open(), Host::new("ArraySum"));
    let mut sum = ArraySum::new(&gpu.build(&array_sum::MODULE), &gpu.queue).unwrap();
    for (size, gain) in sizes().into_iter().zip([0.3, 1.7].into_iter().cycle()) {
        // Whole numbers whose sum stays below 2^24 are exact in any order, so that one lost element shows.
        let (values, n) = (Vec::from_iter(noise(size).map(|number| (1 + number % 64) as f32)), size as u32);
        let (buffer, what) = (gpu.upload(&values), format!("{n} floats"));
        unsafe { sum.sum_floats(&gpu.queue, ArraySumSumFloatsArgs { r#in: &buffer, n }) }.unwrap();
        unsafe { call!(host.SumFloats(values.as_ptr(), n)) };
        assert_members!(sum, host, &what, m_sum);

        sum.data.m_gain = gain;
        sum.m_scaled.resize(&gpu.queue, size).unwrap();
        host.set::<f32>("m_gain", gain);
        host.assign("m_scaled", &vec![0f32; size]);
        unsafe { sum.sum_scaled(&gpu.queue, ArraySumSumScaledArgs { r#in: &buffer, n }) }.unwrap();
        unsafe { call!(host.SumScaled(values.as_ptr(), n)) };
        assert_same(&sum.m_scaled.read(&gpu.queue).unwrap(), &host.read("m_scaled"), &what);
        // Nearly all of this error is the host's, which adds in a row.
        assert_close(&[sum.data.m_sum], &[host.get("m_sum")], 1e-4, &what);
    }
}

fn pairs(entries: Vec<Entry>) -> Vec<(u32, i32)> {
    entries.into_iter().map(|entry| (entry.index, entry.value)).collect()
}

#[test]
#[ignore = "needs OpenCL"]
fn a_filter_appends_what_it_keeps() {
    let (gpu, mut host) = (Gpu::open(), Host::new("Filter"));
    let mut filter = Filter::new(&gpu.build(&filter::MODULE), &gpu.queue).unwrap();
    assert_members!(filter, host, "at first", m_high);
    for (size, high) in sizes().into_iter().zip([400, 1001, 1001, 400, 0, -100, 400]) {
        let (values, n, what) = (integers(size), size as u32, format!("{size} values below {high}"));
        filter.data.m_high = high;
        host.set::<i32>("m_high", high);
        unsafe { call!(host.Run(values.as_ptr(), n)) };
        let expected = pairs(host.read("m_kept"));
        // No more room than is needed.
        filter.m_kept.reserve(&gpu.queue, expected.len()).unwrap();
        unsafe { filter.run(&gpu.queue, FilterRunArgs { values: &gpu.upload(&values), n }) }.unwrap();
        assert_members!(filter, host, &what, m_rejected, m_largest, m_total);
        assert_eq!(filter.m_kept.len(), expected.len(), "{what}");
        assert_same_set(pairs(filter.m_kept.read(&gpu.queue).unwrap()), expected, &what);
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn pushing_beyond_the_capacity_is_an_error_and_the_next_call_is_sound() {
    let gpu = Gpu::open();
    let mut filter = Filter::new(&gpu.build(&filter::MODULE), &gpu.queue).unwrap();
    let values = gpu.upload(&[7; 1000]);
    for room in [0, 10] {
        filter.m_kept.reserve(&gpu.queue, room).unwrap();
        let capacity = filter.m_kept.capacity();
        for n in [capacity as u32 + 1, 1000] {
            let error = unsafe { filter.run(&gpu.queue, FilterRunArgs { values: &values, n }) }.unwrap_err();
            assert!(error.to_string().contains("m_kept"), "{error}");
            assert!(filter.m_kept.len() <= capacity);
        }
        unsafe { filter.run(&gpu.queue, FilterRunArgs { values: &values, n: capacity as u32 }) }.unwrap();
        let expected = Vec::from_iter((0..capacity as u32).map(|index| (index, 7)));
        assert_same_set(pairs(filter.m_kept.read(&gpu.queue).unwrap()), expected, "when just full");
    }
}
