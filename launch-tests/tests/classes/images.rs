//! The tone mapper, the blur and the ray tracer.

use kernel_registry::pipeline::Form;
use launch_tests::Gpu;

use crate::classes::blur::{self, Blur, BlurRunArgs};
use crate::classes::ray_tracer::{self, RayTracer, RayTracerRenderArgs};
use crate::classes::tone_mapper::{self, ToneMapper, ToneMapperRunArgs};
use crate::classes::types::{Float3, Float4, Sphere};
use crate::host::{Host, call};
use crate::support::{SPARE, areas, assert_close, assert_members, assert_same_set, is_close, lanes, noise, sizes};

fn blank(pixels: usize) -> Vec<Float4> {
    vec![Float4::new(-1.0, -1.0, -1.0, -1.0); pixels + SPARE]
}

#[test]
#[ignore = "needs OpenCL"]
fn a_tone_mapper_reduces_scalars_and_vectors() {
    let (gpu, mut host) = (Gpu::open(), Host::new("ToneMapper"));
    let mut mapper = ToneMapper::new(&gpu.build(&tone_mapper::MODULE), &gpu.queue).unwrap();
    mapper.data.m_key = 0.5;
    host.set("m_key", 0.5f32);
    for size in sizes() {
        // Sixteenths up to 4, whose luminances and sums are exact.
        let color = |number: u32| Float4::from(number.to_le_bytes().map(|byte| f32::from(1 + byte % 64) / 16.0));
        let (hdr, pixels, what) = (Vec::from_iter(noise(size).map(color)), size as i32, format!("{size} pixels"));
        let (mut ldr, mut expected) = (gpu.upload(&blank(size)), blank(size));
        unsafe { mapper.run(&gpu.queue, ToneMapperRunArgs { hdr: &gpu.upload(&hdr), pixels, ldr: &mut ldr }) }.unwrap();
        unsafe { call!(host.Run(hdr.as_ptr(), pixels, expected.as_mut_ptr())) };
        assert_members!(mapper, host, &what, m_darkest, m_brightest, m_colorSum, m_extremes);
        for (device, name) in [(mapper.data.m_low, "m_low"), (mapper.data.m_high, "m_high")] {
            assert_eq!(<[f32; 3]>::from(device), <[f32; 3]>::from(host.get::<Float3>(name)), "{what}: {name}");
        }
        // The sum of the logarithms depends on its order, and the rest on that sum.
        assert_close(&[mapper.data.m_exposure], &[host.get("m_exposure")], 1e-4, &what);
        assert_close(lanes(&gpu.download(&ldr)), lanes(&expected), 1e-4, &what);
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_blur_passes_containers_and_sizes_between_its_loops() {
    let (gpu, mut host) = (Gpu::open(), Host::new("Blur"));
    let mut blur = Blur::new(&gpu.build(&blur::MODULE), &gpu.queue).unwrap();
    // Lopsided, so that a wrong direction shows. With one weight the smearing is left out.
    for weights in [&[0.1f32, 0.15, 0.4, 0.3, 0.05][..], &[1.0]] {
        blur.m_weights.assign(&gpu.queue, weights).unwrap();
        host.assign("m_weights", weights);
        for [width, height] in areas() {
            let (small, what) = (width.div_ceil(2) * height.div_ceil(2), format!("{width} by {height}, {weights:?}"));
            blur.m_small.resize(&gpu.queue, small).unwrap();
            blur.m_temp.resize(&gpu.queue, small).unwrap();
            host.assign("m_small", &vec![0f32; small]);
            host.assign("m_temp", &vec![0f32; small]);
            let image = Vec::from_iter(noise(width * height).map(|number| (number % 1000) as f32 / 100.0));
            let (width, height, mut expected) = (width as i32, height as i32, vec![-1f32; image.len()]);
            let mut out = gpu.upload(&expected);
            unsafe { blur.run(&gpu.queue, BlurRunArgs { width, height, r#in: &gpu.upload(&image), out: &mut out }) }
                .unwrap();
            unsafe { call!(host.Run(width, height, image.as_ptr(), expected.as_mut_ptr())) };
            // A device may fuse a product with a sum.
            assert_close(&gpu.download(&out), &expected, 1e-5, &what);
            assert_close(&blur.m_small.read(&gpu.queue).unwrap(), &host.read("m_small"), 1e-5, &what);
        }
    }
}

fn spheres() -> [Sphere; 3] {
    [
        ([-0.8, 0.0, 0.0, 0.7], [0.9, 0.2, 0.2, 0.5]),
        ([0.7, 0.3, -0.3, 0.8], [0.2, 0.9, 0.2, 0.8]),
        ([0.0, -3.0, 0.0, 2.2], [0.6, 0.6, 0.6, 0.0]),
    ]
    .map(|(place, color)| Sphere::new(Float4::from(place), Float4::from(color)))
}

#[test]
#[ignore = "needs OpenCL"]
fn a_ray_tracer_leaves_early_in_each_form() {
    let (gpu, mut host) = (Gpu::open(), Host::new("RayTracer"));
    let mut tracer = RayTracer::new(&gpu.build(&ray_tracer::MODULE), &gpu.queue).unwrap();
    tracer.m_spheres.assign(&gpu.queue, &spheres()).unwrap();
    host.assign("m_spheres", &spheres());
    for ([width, height], bounces) in areas().into_iter().zip([3i32, 3, 0, 4, 1, -1, 3]) {
        let (pixels, width, height) = (width * height, width as u32, height as u32);
        (tracer.data.m_width, tracer.data.m_height) = (width, height);
        host.set("m_width", width);
        host.set("m_height", height);
        host.assign::<u32>("m_masked", &[]);
        let mut expected = blank(pixels);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            unsafe { call!(host.Render(x, y, bounces, expected.as_mut_ptr())) };
        }
        // Twice split, since the flags of one run must not reach the next.
        for form in [Form::Fused, Form::Split, Form::Split] {
            let (mut image, what) = (gpu.upload(&blank(pixels)), format!("{form:?}, {width} by {height}"));
            tracer.m_masked.resize(&gpu.queue, 0).unwrap();
            tracer.m_masked.reserve(&gpu.queue, pixels).unwrap();
            let args = RayTracerRenderArgs { tidX: width, tidY: height, bounces, image: &mut image };
            unsafe { tracer.render(&gpu.queue, form, args) }.unwrap();
            assert_same_set(tracer.m_masked.read(&gpu.queue).unwrap(), host.read("m_masked"), &what);
            // Within 1e-3, but for one lane in 2,000: the last bit decides whether a ray that grazes a sphere hits it.
            let image = gpu.download(&image);
            let off = lanes(&image).iter().zip(lanes(&expected)).filter(|&(&a, &b)| !is_close(a, b, 1e-3)).count();
            assert!(off <= 4 * pixels / 2000, "{what}: {off} lanes differ");
        }
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_stage_that_pushes_beyond_the_capacity_is_an_error_in_each_form() {
    let gpu = Gpu::open();
    let mut tracer = RayTracer::new(&gpu.build(&ray_tracer::MODULE), &gpu.queue).unwrap();
    (tracer.data.m_width, tracer.data.m_height) = (4, 200);
    tracer.m_masked.reserve(&gpu.queue, 5).unwrap();
    for form in [Form::Fused, Form::Split] {
        tracer.m_masked.resize(&gpu.queue, 0).unwrap();
        let args = RayTracerRenderArgs { tidX: 4, tidY: 200, bounces: 1, image: &mut gpu.upload(&blank(800)) };
        let error = unsafe { tracer.render(&gpu.queue, form, args) }.unwrap_err();
        assert!(error.to_string().contains("m_masked"), "{form:?}: {error}");
    }
}
