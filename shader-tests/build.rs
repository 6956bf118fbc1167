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
    let for_wgpu = glsl.file(assemble("idle")).include_paths("saxpy|rounded|sized|idle");
    for_wgpu.name("glsl_on_wgpu").wgpu_launchers().generate()?;
    let wgsl = Builder::new().dir("wgsl").preprocess_wgsl();
    typed(wgsl, "shift.wgsl", ["f32", "i32"]).name("on_wgpu").wgpu_launchers().generate()
}

#[cfg(feature = "vulkan")]
fn assemble(name: &str) -> String {
    let (text, binary) = (format!("glsl/{name}.spvasm"), format!("{}/{name}.spv", std::env::var("OUT_DIR").unwrap()));
    println!("cargo::rerun-if-changed={text}");
    let arguments = ["--target-env", "vulkan1.0", &text, "-o", "-"];
    let made = std::process::Command::new("spirv-as").args(arguments).output().expect("spirv-as is installed");
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    // A file that is newer than this run would cause another.
    std::fs::write(&binary, made.stdout).unwrap();
    std::fs::File::options().write(true).open(&binary).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    binary
}

#[cfg(not(feature = "vulkan"))]
fn main() {}
