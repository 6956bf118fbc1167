//! The device's compiler refuses bindings that no longer fit.

// Each launch below writes one element of a buffer that has it.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use kernel_registry::Module;
use kernel_registry::opencl::{Error, ErrorKind, Program};
use launch_tests::Gpu;
use launch_tests::kernels::{awkward, computed, device_macro, hidden, late, unknown};

fn build(gpu: &Gpu, module: &'static Module, option: &str) -> Result<Program, Error> {
    Program::builder(module).option(option).build(&gpu.context)
}

#[track_caller]
fn assert_mismatch(error: Error, kernel: &str, expectation: &str) {
    assert_eq!(
        (error.kind(), error.kernel().map(|kernel| kernel.name())),
        (ErrorKind::Mismatch, Some(kernel)),
        "{error}"
    );
    assert!(error.to_string().contains(expectation), "{error}");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_late_define_that_changes_a_scalar_is_refused() {
    let gpu = Gpu::open();
    let refusal = |option| build(&gpu, &late::MODULE, option).unwrap_err();
    assert_mismatch(
        refusal("-DREAL=double"),
        "by_macro",
        "the signature is `by_macro(float factor, global float* out)`",
    );
    assert_mismatch(refusal("-DREAL=int"), "by_macro", "the signature is");
    assert_mismatch(
        refusal("-DINDEX=float"),
        "by_typedef",
        "argument `out`: the device's compiler does not confirm that `global index_t*`",
    );
    assert_mismatch(refusal("-DSTORAGE=ushort"), "by_storage", "has the type `half`, of 2 bytes");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_late_define_that_changes_a_layout_is_refused() {
    let gpu = Gpu::open();
    let refusal = |option| build(&gpu, &late::MODULE, option).unwrap_err();
    assert_mismatch(refusal("-DCOUNT=3"), "by_struct", "has the type `Settings`, of 16 bytes");
    assert_mismatch(refusal("-DSWAPPED"), "by_struct", "the member `first` of `Settings` is at offset 0");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_device_macro_that_changes_a_signature_is_refused_unless_confirmation_is_off() {
    let gpu = Gpu::open();
    assert_mismatch(build(&gpu, &device_macro::MODULE, "").unwrap_err(), "by_device", "has the type `float`");
    let unconfirmed = Program::builder(&device_macro::MODULE).confirm(false).build(&gpu.context).unwrap();
    assert_eq!(unconfirmed.as_raw().kernel_names(), "by_device");
}

#[test]
#[ignore = "needs OpenCL"]
fn the_size_of_a_generic_argument_is_confirmed() {
    use unknown::{GenericFill, GenericFillArgs};
    let gpu = Gpu::open();
    let program = build(&gpu, &unknown::MODULE, "-DDATA_T=short -DEXTRA_ARGS=").unwrap();
    assert_mismatch(GenericFill::<i32>::new(&program).unwrap_err(), "generic_fill", "`DATA_T` has 4 bytes");

    let (mut fill, mut out) = (GenericFill::<i16>::new(&program).unwrap(), gpu.upload(&[0]));
    unsafe { fill.launch(&gpu.queue, 1, GenericFillArgs { value: -7, out: &mut out }) }.unwrap();
    assert_eq!(gpu.download(&out), [-7]);
}

#[test]
#[ignore = "needs OpenCL"]
fn harmless_options_pass() {
    let gpu = Gpu::open();
    let program = build(&gpu, &late::MODULE, "-Werror -DREAL=float -DUNRELATED=1 -DWITHOUT_OPTIONAL").unwrap();
    late::ByStruct::new(&program).unwrap();
    assert_eq!(late::Optional::new(&program).unwrap_err().kind(), ErrorKind::Load);
}

#[test]
#[ignore = "needs OpenCL"]
fn of_two_kernels_in_exclusive_branches_only_the_built_one_loads() {
    let gpu = Gpu::open();
    assert_mismatch(late::Twin2::new(&gpu.build(&late::MODULE)).unwrap_err(), "twin", "twin(long value");

    let wide = build(&gpu, &late::MODULE, "-DWIDE").unwrap();
    assert_mismatch(late::Twin::new(&wide).unwrap_err(), "twin", "twin(int value");
    let mut out = gpu.upload(&[0]);
    unsafe {
        late::Twin2::new(&wide).unwrap().launch(&gpu.queue, 1, late::Twin2Args { value: 1 << 40, out: &mut out })
    }
    .unwrap();
    assert_eq!(gpu.download(&out), [1 << 40]);
}

#[test]
#[ignore = "needs OpenCL"]
fn later_macros_array_parameters_and_undeclared_structs_are_no_mismatch() {
    let program = Gpu::open().build(&awkward::MODULE);
    assert_eq!(program.as_raw().kernel_names(), "early;later;arrays;undeclared;probe;k1");
    assert_eq!(awkward::K1.name(), "k1");
    awkward::K1::new(&program).unwrap();
    awkward::Early::new(&program).unwrap();
    awkward::Arrays::new(&program).unwrap();
    awkward::Undeclared::new(&program).unwrap();
}

#[test]
#[ignore = "needs OpenCL"]
fn an_unknown_type_may_be_a_macro_of_the_module_and_be_named_like_its_launcher() {
    let program = build(&Gpu::open(), &awkward::MODULE, "-DSHORT_DATA").unwrap();
    awkward::DataType::<i16>::new(&program).unwrap();
    assert_mismatch(awkward::DataType::<i32>::new(&program).unwrap_err(), "data_type", "`DATA_T` has 4 bytes");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_macro_called_half_is_refused() {
    let gpu = Gpu::open();
    assert_mismatch(build(&gpu, &hidden::MODULE, "-DWIDE_HALF").unwrap_err(), "by_half", "the signature is");
    assert_mismatch(build(&gpu, &hidden::MODULE, "-Dhalf=float").unwrap_err(), "by_half", "`half`, of 2 bytes");
}

#[test]
#[ignore = "needs OpenCL"]
fn parameters_that_change_places_are_refused() {
    let gpu = Gpu::open();
    hidden::ByOrder::new(&build(&gpu, &hidden::MODULE, "-Werror").unwrap()).unwrap();
    let swapped = build(&gpu, &hidden::MODULE, "-DSWAPPED").unwrap();
    assert_mismatch(hidden::ByOrder::new(&swapped).unwrap_err(), "by_order", "parameter 0 is `a`: it is `b`");
}

#[test]
#[ignore = "needs OpenCL"]
fn what_a_typedef_hides_is_confirmed() {
    let gpu = Gpu::open();
    let refusal = |option| build(&gpu, &hidden::MODULE, option).unwrap_err();
    assert_mismatch(refusal("-DSPACE=local"), "by_space", "`floats` points to `global` memory");
    assert_mismatch(refusal("-DCONST="), "by_const", "points to `global const` memory");
    assert_mismatch(refusal("-DSAMPLER=int"), "by_sampler", "the signature is");
}

#[test]
#[ignore = "needs OpenCL"]
fn enumerators_and_constants_are_confirmed() {
    let gpu = Gpu::open();
    let refusal = |option| build(&gpu, &hidden::MODULE, option).unwrap_err();
    assert_mismatch(refusal("-DSHIFTED"), "by_enum", "the enumerator `First` of `enum Step` is 0");
    for (option, assertion) in [
        ("-DK_SIZE=128", "`K_SIZE` is 64;"),
        ("-DK_GAIN=0.2f", "`K_GAIN` is 0.1;"),
        ("-DK_RATE=0.333333333", "`K_RATE` is 0.3333333333333333;"),
    ] {
        let error = refusal(option);
        let expected = format!("hidden.cl: the device's compiler does not confirm that the constant {assertion}");
        assert!(error.kind() == ErrorKind::Mismatch && error.to_string().starts_with(&expected), "{error}");
    }
    build(&gpu, &hidden::MODULE, "-DK_SIZE=0x40 -cl-single-precision-constant").unwrap();
}

#[test]
#[ignore = "needs OpenCL"]
fn a_define_that_names_a_header_can_be_repeated_but_not_changed() {
    let gpu = Gpu::open();
    let error = build(&gpu, &computed::MODULE, "-DSHAPES=<other.h>").unwrap_err();
    assert!(error.kind() == ErrorKind::Build && error.to_string().contains("this macro names a header"), "{error}");
    computed::Computed::new(&build(&gpu, &computed::MODULE, "-Werror -DSHAPES=<shapes.h>").unwrap()).unwrap();
}
