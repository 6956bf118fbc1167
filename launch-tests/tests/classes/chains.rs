//! A chain of free functions.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/chains.rs"));
}

use generated::statistics::{MODULE, TotalsArgs, TotalsChain};
use launch_tests::Gpu;

use crate::support::{assert_same, integers, sizes};

unsafe extern "C" {
    fn totals(x: *const i32, n: u32, range: *mut i32, lifted: *mut f32, sums: *mut f32);
}

#[test]
#[ignore = "needs OpenCL"]
fn free_functions_reduce_into_locals() {
    let gpu = Gpu::open();
    let mut chain = TotalsChain::new(&gpu.build(&MODULE)).unwrap();
    for size in sizes() {
        let (x, n, what) = (integers(size), size as u32, format!("{size} numbers"));
        let mut host = ([-1; 2], vec![-1.0; x.len()], [-1.0; 3]);
        let (mut range, mut lifted, mut sums) = (gpu.upload(&host.0), gpu.upload(&host.1), gpu.upload(&host.2));
        let args = TotalsArgs { x: &gpu.upload(&x), n, range: &mut range, lifted: &mut lifted, sums: &mut sums };
        unsafe { chain.run(&gpu.queue, args) }.unwrap();
        unsafe { totals(x.as_ptr(), n, host.0.as_mut_ptr(), host.1.as_mut_ptr(), host.2.as_mut_ptr()) };
        assert_same(&gpu.download(&range), &host.0, &what);
        assert_same(&gpu.download(&lifted), &host.1, &what);
        // Of whole numbers, and below 2^24: exact in any order.
        assert_same(&gpu.download(&sums), &host.2, &what);
    }
}
