//! The same launchers with the objects of `ocl`.

#![cfg(feature = "ocl")]
// Each launch below stays inside the buffers that its test makes.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use kernel_registry::opencl::ocl::enums::{
    AddressingMode, FilterMode, ImageChannelDataType, ImageChannelOrder, MemObjectType,
};
use kernel_registry::opencl::ocl::{
    self, Buffer, Context, Event, EventList, Image, OclPrm, Queue, Sampler, SpatialDims, prm,
};
use kernel_registry::opencl::{Kernels, Range, share};
use launch_tests::kernels::handy::{self, BrightenArgs, ShiftArgs, TurnArgs};
use launch_tests::kernels::{REGISTRY, arguments, types};

#[allow(dead_code)]
mod with_prm {
    include!(concat!(env!("OUT_DIR"), "/with_prm.rs"));
}

fn open() -> (Context, Queue) {
    // `ocl` has no guard against PoCL's race in setting up its devices.
    let device = kernel_registry::opencl::default_device().unwrap();
    let platform = ocl::Platform::list().into_iter().find(|it| it.as_ptr() == device.platform().unwrap()).unwrap();
    let context = Context::builder().platform(platform).build().unwrap();
    let queue = Queue::new(&context, context.devices()[0], None).unwrap();
    (context, queue)
}

fn upload<T: OclPrm>(queue: &Queue, data: &[T]) -> Buffer<T> {
    Buffer::builder().queue(queue.clone()).len(data.len()).copy_host_slice(data).build().unwrap()
}

fn download<T: OclPrm>(buffer: &Buffer<T>) -> Vec<T> {
    let mut data = vec![T::default(); buffer.len()];
    buffer.read(&mut data).enq().unwrap();
    data
}

#[test]
#[ignore = "needs OpenCL"]
fn a_launch_waits_for_its_events_and_gives_one() -> ocl::Result<()> {
    let (context, queue) = open();
    let (x, mut y) = (upload(&queue, &[1.0, 2.0]), upload(&queue, &[0.0; 2]));
    let (kernels, gate) = (Kernels::new(&context, &REGISTRY)?, Event::user(&context)?);
    let gates = EventList::from(gate.clone());
    let range = Range::new(SpatialDims::One(2)).after_events(&gates);
    let done: Event = unsafe { kernels.launch(&queue, range, ShiftArgs { n: 2, x: &x, y: &mut y, by: 0.5 }) }?.into();
    assert!(!done.is_complete()?);
    gate.set_complete()?;
    done.wait_for()?;
    assert_eq!(download(&y), [1.5, 2.5]);
    unsafe { kernels.launch(&queue, Range::new(1).after_events(&Event::empty()), arguments::NothingArgs {}) }?
        .wait_for()?;
    Ok(())
}

#[test]
#[ignore = "needs OpenCL"]
fn buffers_hold_either_crates_vectors() -> ocl::Result<()> {
    let (context, queue) = open();
    let mut turn = handy::Kernels::new(&context)?.turn()?;
    let (mut theirs, mut ours) =
        (upload(&queue, &[prm::Float3::new(1.0, 2.0, 3.0)]), upload(&queue, &[types::Float3::new(1.0, 2.0, 3.0)]));
    unsafe { turn.launch(&queue, 1, TurnArgs { v: &mut theirs }) }?;
    unsafe { turn.launch(&queue, 1, TurnArgs { v: &mut ours }) }?;
    assert_eq!([download(&theirs)[0].into(), download(&ours)[0]], [types::Float3::new(3.0, 1.0, 2.0); 2]);
    Ok(())
}

#[test]
#[ignore = "needs OpenCL"]
fn its_vectors_pass_for_those_of_the_runtime_crate() -> ocl::Result<()> {
    use kernel_registry::vector::Float3;
    use launch_tests::shared::handy::{Kernels, TurnArgs};
    let (context, queue) = open();
    let mut v = upload::<prm::Float3>(&queue, &[Float3::new(1.0, 2.0, 3.0).into()]);
    unsafe { Kernels::new(&context)?.launch(&queue, 1, TurnArgs { v: &mut v }) }?;
    assert_eq!(Float3::from(download(&v)[0]), Float3::new(3.0, 1.0, 2.0));
    Ok(())
}

/// A kernel that takes a `uint8` must not keep a registry from compiling.
#[test]
fn a_uint8_is_an_element_though_ocl_has_none_of_that_size() {
    fn size<T: OclPrm>() -> usize {
        size_of::<T>()
    }
    assert_eq!([size::<types::Uint8>(), size::<kernel_registry::vector::Uint8>(), size::<prm::Uint8>()], [32, 32, 8]);
}

#[test]
#[ignore = "needs OpenCL"]
fn its_vectors_can_be_members_though_they_are_less_aligned() -> ocl::Result<()> {
    use with_prm::structs::{Kernels, UnpackArgs};
    use with_prm::types::{Body, Either, Outer};
    let ((context, queue), mut outer) = (open(), Outer::default());
    outer.body.position = prm::Float3::new(0.0, 0.0, 2.0);
    let either = Either::from_lanes(prm::Float4::new(0.0, 3.0, 0.0, 0.0));
    let (mut out, mut bodies) = (upload(&queue, &[0.0; 11]), upload(&queue, &[Body::default(); 2]));
    let args = UnpackArgs { outer, either, out: &mut out, bodies: &mut bodies };
    unsafe { Kernels::new(&context)?.launch(&queue, 1, args) }?;
    let out = download(&out);
    assert_eq!((out[1], out[10], download(&bodies)[1].position), (2.0, 3.0, outer.body.position));
    Ok(())
}

#[test]
#[ignore = "needs OpenCL"]
fn images_and_samplers_outlive_their_shared_handles() -> ocl::Result<()> {
    let ((context, queue), mut pixels) = (open(), [1.0f32, 2.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0]);
    let image = Image::builder()
        .channel_order(ImageChannelOrder::Rgba)
        .channel_data_type(ImageChannelDataType::Float)
        .image_type(MemObjectType::Image2d)
        .dims((2, 1))
        .copy_host_slice(&pixels)
        .queue(queue.clone())
        .build()?;
    let (kernels, sampler) =
        (handy::Kernels::new(&context)?, Sampler::new(&context, false, AddressingMode::None, FilterMode::Nearest)?);
    for by in [5.0, 10.0] {
        let (source, nearest, target) = (&share(&image), &share(&sampler), &mut share(&image));
        unsafe {
            kernels.launch(&queue, 1, BrightenArgs { source, nearest, target, by: prm::Float4::splat(by).into() })
        }?;
    }
    image.read(&mut pixels).enq()?;
    assert_eq!(pixels[4..], [11.0, 12.0, 13.0, 14.0]);
    Ok(())
}
