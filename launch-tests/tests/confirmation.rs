//! The device's compiler refuses bindings that no longer fit.

// Each launch below writes one element of a buffer that has it.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod driver;

use kernel_registry::Module;
use kernel_registry::data::Half;
use kernel_registry::opencl::{Error, ErrorKind, Local, Null, Program};
use launch_tests::Gpu;
use launch_tests::kernels::{
    arguments, awkward, computed, device_macro, extensions, generic, hidden, late, pasted, pasted_undefined, pointee,
    structs, types, undefined, undefined_late, unknown,
};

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

#[test]
#[ignore = "needs OpenCL"]
fn every_kind_of_argument_is_accepted() {
    let gpu = Gpu::open();
    arguments::Add::new(&gpu.build(&arguments::MODULE)).unwrap();
    structs::Unpack::new(&gpu.build(&structs::MODULE)).unwrap();
}

/// Of the Rust types, those that this generic launcher takes, with these options for its module.
macro_rules! accepted {
    ($module:ident::$launcher:ident, $options:expr, [$($ty:ty),*]) => {{
        let program = build(&Gpu::open(), &$module::MODULE, $options).unwrap();
        let outcomes = [$((stringify!($ty), $module::$launcher::<$ty>::new(&program).map(drop))),*];
        let is_accepted = |(_, outcome): &(_, Result<(), Error>)| {
            outcome.as_ref().inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}")).is_ok()
        };
        Vec::from_iter(outcomes.into_iter().filter(is_accepted).map(|(name, _)| name)).join(" ")
    }};
}

/// A type of the user's own, which need not be `'static`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Own<'a, const BYTES: usize>([u8; BYTES], std::marker::PhantomData<&'a ()>);

#[test]
#[ignore = "needs OpenCL"]
fn a_number_for_a_type_parameter_is_confirmed_as_a_type() {
    let program = build(&Gpu::open(), &generic::MODULE, "-Werror -DT=float").unwrap();
    let error = generic::Store::<i32>::new(&program).unwrap_err();
    assert_eq!(error.arg().map(|arg| arg.name()), Some("out"));
    assert_mismatch(error, "store", "`T` is `int`, like the Rust type `i32` given for it");

    assert_eq!(accepted!(generic::Store, "-DT=uint", [u32, i32, f32]), "u32");
    assert_eq!(accepted!(generic::Store, "-DT=ulong", [u64, usize, isize, f64]), "u64 usize");
    assert_eq!(accepted!(generic::Store, "-DT=char", [i8, u8]), "i8");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_half_takes_its_bits_and_an_enum_its_number() {
    use half::f16;
    use types::{Mode, Switch};
    assert_eq!(accepted!(pointee::ByPointer, "-DPOINTEE=half -DVALUE=int", [Half, f16, u16, i16]), "Half f16 u16");
    assert_eq!(accepted!(pointee::ByPointer, "-DPOINTEE=ushort -DVALUE=int", [Half, f16]), "");
    assert_eq!(accepted!(pointee::ByValue, "-DPOINTEE=int -DVALUE=Switch", [Switch, Mode, i32, f32]), "Switch i32");
    assert_eq!(accepted!(pointee::ByValue, "-DPOINTEE=int -DVALUE=float", [Switch]), "");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_generated_type_or_an_array_for_a_type_parameter_is_confirmed_as_a_type() {
    use types::{Float4, Int4, Pair, Swapped};
    type Floats = [f32; 4];
    type Ints = [i32; 4];
    assert_eq!(accepted!(generic::Store, "-DT=float4", [Float4, Int4, Floats, Ints]), "Float4 Floats");
    assert_eq!(accepted!(pointee::ByValue, "-DPOINTEE=int -DVALUE=Pair", [Pair, Swapped, u64]), "Pair");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_type_parameter_may_stand_for_a_struct_or_an_array_of_an_unknown_type() {
    let program = build(&Gpu::open(), &generic::MODULE, "-DT=float").unwrap();
    generic::Parts::<f32, [f32; 2]>::new(&program).unwrap();
    assert_mismatch(generic::Parts::<i32, [f32; 2]>::new(&program).unwrap_err(), "parts", "`Wrapper` is `int`");
    generic::Rows::<[f32; 2]>::new(&program).unwrap();
    assert_mismatch(generic::Rows::<[i32; 2]>::new(&program).unwrap_err(), "rows", "is made of `int`");
}

#[test]
#[ignore = "needs OpenCL"]
fn any_other_type_is_confirmed_by_its_size_and_never_passes_for_a_pointer() {
    fn load<T: Copy>(_: &T, value: &str) -> Result<(), Error> {
        let program = build(&Gpu::open(), &pointee::MODULE, &format!("-DPOINTEE=int -DVALUE={value}")).unwrap();
        pointee::ByValue::<T>::new(&program).map(drop)
    }
    let own = Own([0; 8], std::marker::PhantomData);
    load(&&own, "float2").unwrap();
    load(&own, "Pair").unwrap();
    assert_mismatch(load(&own, "float").unwrap_err(), "by_value", "`VALUE` has 8 bytes");
    assert_mismatch(load(&own, "floats").unwrap_err(), "by_value", "is no pointer");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_type_macro_may_be_undefined_or_changed_after_its_kernel() {
    use undefined::{Changed, Gone, GoneArgs, Grid, MODULE};
    let (gpu, options) = (Gpu::open(), "-Werror -DT=float -DU=uint -DN=3");
    let (program, mut x) = (build(&gpu, &MODULE, options).unwrap(), gpu.upload(&[2.0]));
    let args = GoneArgs { x: &mut x, by: 4.0, table: &Null, scratch: Local::new(1), count: 0 };
    unsafe { Gone::<f32>::new(&program).unwrap().launch(&gpu.queue, 1, args) }.unwrap();
    assert_eq!(gpu.download(&x), [8.0]);
    Grid::<[f32; 3]>::new(&program).unwrap();
    Changed::<u32>::new(&program).unwrap();
    assert_mismatch(Gone::<i32>::new(&program).unwrap_err(), "gone", "`T` is `int`");
    assert_mismatch(Changed::<i8>::new(&program).unwrap_err(), "changed", "`U` has 1 bytes");
    let error = build(&gpu, &MODULE, &format!("{options} -DCOUNT_T=long")).unwrap_err();
    assert_mismatch(error, "gone", "the signature is");
}

#[test]
#[ignore = "needs OpenCL"]
fn the_driver_names_a_type_whose_macro_came_and_went_within_the_module() {
    use undefined_late::{LateNumber, MODULE};
    let program = build(&Gpu::open(), &MODULE, "-DPRECISION=32").unwrap();
    LateNumber::<f32, f32>::new(&program).unwrap();
    assert_mismatch(LateNumber::<f32, i32>::new(&program).unwrap_err(), "late_number", "given for it: it is `float`");
}

#[test]
#[ignore = "needs OpenCL"]
fn the_device_decides_on_an_extension_that_was_defined_for_the_reader() {
    use extensions::all::{HasHalf, HasHalfArgs, MODULE, WithDouble, WithHalf};
    let gpu = Gpu::open();
    let (program, mut out) = (gpu.build(&MODULE), gpu.upload(&[0]));
    unsafe { HasHalf::new(&program).unwrap().launch(&gpu.queue, 1, HasHalfArgs { out: &mut out }) }.unwrap();
    // Oclgrind's compiler has the macro, although its device does not list the extension.
    let has_half = gpu.defines("cl_khr_fp16", "");
    assert_eq!(gpu.download(&out), [i32::from(has_half)]);
    assert_eq!(WithHalf::new(&program).err().map(|error| error.kind()), (!has_half).then_some(ErrorKind::Load));
    WithDouble::new(&program).unwrap();
}

#[test]
#[ignore = "needs OpenCL"]
fn on_request_a_kernel_that_does_not_match_blocks_only_itself() {
    let gpu = Gpu::open();
    let isolated =
        |module, option: &str| Program::builder(module).option(option).isolate_mismatches(true).build(&gpu.context);
    let program = isolated(&late::MODULE, "-DREAL=int -DSWAPPED").unwrap();
    assert_mismatch(late::ByMacro::new(&program).unwrap_err(), "by_macro", "the signature is");
    assert_mismatch(late::ByStruct::new(&program).unwrap_err(), "by_struct", "is at offset 0");
    assert_mismatch(late::ByStructToo::new(&program).unwrap_err(), "by_struct_too", "is at offset 0");
    let (mut sound, mut out) = (late::ByTypedef::new(&program).unwrap(), gpu.upload(&[0]));
    unsafe { sound.launch(&gpu.queue, 1, late::ByTypedefArgs { out: &mut out }) }.unwrap();
    assert_eq!(gpu.download(&out), [1]);

    assert_eq!(isolated(&hidden::MODULE, "-DSHIFTED -DK_SIZE=1").unwrap_err().kind(), ErrorKind::Mismatch);
    assert_eq!(isolated(&late::MODULE, "-DINDEX=nothing").unwrap_err().kind(), ErrorKind::Build);
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn shimmed_a_launcher_compiles_once_for_each_set_of_types() {
    let Some(start) = driver::builds() else { return driver::run(&["a_launcher_compiles_once"], &[]) };
    let (gpu, builds) = (Gpu::open(), || driver::builds().unwrap() - start);
    let (generic, wide) = (build(&gpu, &generic::MODULE, "-DT=float").unwrap(), gpu.build(&late::MODULE));
    let inactive = build(&gpu, &awkward::MODULE, "-DSHORT_DATA").unwrap();
    let pasted = build(&gpu, &pasted::MODULE, "-DT=float -DU=int -DWIDTH=4").unwrap();
    late::ByStruct::new(&wide).unwrap();
    assert_eq!(builds(), 4);
    let make_launchers = || {
        generic::Store::<f32>::new(&generic).unwrap();
        assert_mismatch(generic::Store::<i32>::new(&generic).unwrap_err(), "store", "`T` is `int`");
        assert_mismatch(late::Twin2::new(&wide).unwrap_err(), "twin", "twin(long value");
        awkward::DataType::<i16>::new(&inactive).unwrap();
        pasted::ScaleT::<f32>::new(&pasted).unwrap();
    };
    std::thread::scope(|scope| _ = [scope.spawn(make_launchers), scope.spawn(make_launchers)]);
    // One for each launcher, and one for the pasted names.
    assert_eq!(builds(), 4 + 6);
    make_launchers();
    assert_eq!(builds(), 4 + 6);
}

#[test]
#[ignore = "needs OpenCL, a C compiler and old clangs from conda-forge"]
fn shimmed_old_clangs_come_to_the_same_verdicts() {
    driver::old_clangs().iter().for_each(|clang| driver::run(&["--skip=shimmed_"], &[("SHIM_CLANG", clang)]));
}

#[test]
#[ignore = "needs OpenCL and a C compiler"]
fn shimmed_types_are_confirmed_where_the_driver_names_none() {
    driver::run(&["type_parameter", "a_type_macro", "any_other_type", "an_unknown_type"], &[("SHIM_NO_ARG_INFO", "1")]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_pasted_name_leads_to_the_kernel_that_the_macros_make() {
    use pasted::{MODULE, ScaleT, ScaleTArgs, ScaleTByWidth, ScaleTByWidthArgs, ScaleU, ScaleUArgs, TExtra};
    let gpu = Gpu::open();
    let builder = Program::builder(&MODULE).option("-Werror -DT=float -DU=int -DWIDTH=4");
    for confirms in [true, false] {
        let program = builder.clone().confirm(confirms).build(&gpu.context).unwrap();
        let (mut floats, mut ints) = (gpu.upload(&[1.0]), gpu.upload(&[1]));
        let mut vectors = gpu.upload(&[types::Float4::from([1.0; 4])]);
        unsafe {
            ScaleT::<f32>::new(&program).unwrap().launch(&gpu.queue, 1, ScaleTArgs { x: &mut floats }).unwrap();
            ScaleU::<i32>::new(&program).unwrap().launch(&gpu.queue, 1, ScaleUArgs { x: &mut ints }).unwrap();
            ScaleTByWidth::new(&program).unwrap().launch(&gpu.queue, 1, ScaleTByWidthArgs { x: &mut vectors }).unwrap();
        }
        assert_eq!((gpu.download(&floats)[0], gpu.download(&ints)[0], gpu.download(&vectors)[0].w), (2.0, 3, 4.0));
        assert_eq!(program.as_raw().kernel_names(), "scale_float;scale_int;scale_float_by_4;wide");
        let error = TExtra::new(&program).unwrap_err();
        assert!(error.kind() == ErrorKind::Load && error.to_string().ends_with("needs `defined(EXTRA)`"), "{error}");
    }
    let program = builder.option("-DEXTRA").build(&gpu.context).unwrap();
    TExtra::new(&program).unwrap();
    assert_mismatch(ScaleT::<i32>::new(&program).unwrap_err(), "scale_##T", "`T` is `int`");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_pasted_type_parameter_is_confirmed() {
    use types::{Float4, Int2, Int4};
    assert_eq!(accepted!(pasted::Wide, "-DT=float -DU=int -DWIDTH=4", [Float4, Int4, Int2]), "Float4");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_pasted_name_is_found_after_its_macros_have_changed() {
    use pasted_undefined::{MODULE, NegateT, NegateTArgs};
    let gpu = Gpu::open();
    let (program, mut x) = (build(&gpu, &MODULE, "-DPRECISION=32").unwrap(), gpu.upload(&[[1.0f32, 2.0]]));
    unsafe { NegateT::new(&program).unwrap().launch(&gpu.queue, 1, NegateTArgs { x: &mut x }) }.unwrap();
    assert_eq!(gpu.download(&x), [[-1.0, -2.0]]);
}
