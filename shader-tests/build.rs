//! Generates registries with `wgpu` launchers and with `ash` launchers.

#[cfg(feature = "vulkan")]
fn main() -> Result<(), kernel_registry_build::Error> {
    use kernel_registry_build::{Builder, Glslc, Variant, Warning};
    let typed = |builder: Builder, path: &str, types: [&str; 2]| {
        let variant = |builder: Builder, (name, ty)| builder.variant(path, Variant::new(name).define("T", ty));
        ["f32", "i32"].into_iter().zip(types).fold(builder, variant).families().deny(Warning::All)
    };
    let contracted = |builder: Builder, path, types| typed(builder.dir("contracts").contracts(), path, types);
    contracted(Builder::new().glsl(Glslc::new()), "fill.comp", ["float", "int"])
        .name("run_on_ash")
        .ash_launchers()
        .generate()?;
    contracted(Builder::new().preprocess_wgsl(), "fill.wgsl", ["f32", "i32"])
        .name("run_on_wgpu")
        .wgpu_launchers()
        .generate()?;
    let glsl = Builder::new().dir("glsl").glsl(Glslc::new());
    let adapted = glsl.clone().read_only("main", ["Table"]).map_type("uvec2", "[u32; 2]");
    typed(adapted, "shift.comp", ["float", "int"]).name("on_ash").ash_launchers().generate()?;
    glsl.include_paths("saxpy|rounded|sized").name("glsl_on_wgpu").wgpu_launchers().generate()?;
    let wgsl = Builder::new().dir("wgsl").preprocess_wgsl();
    typed(wgsl, "shift.wgsl", ["f32", "i32"]).name("on_wgpu").wgpu_launchers().generate()
}

#[cfg(not(feature = "vulkan"))]
fn main() {}
