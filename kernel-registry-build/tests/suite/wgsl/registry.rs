//! WGSL in the generated code of a real crate.

use std::fmt::Write;
use std::path::Path;

use super::layout::{layouts, random_shader};
use crate::consumer::{Consumer, INCLUDE};

const CALLS: &str = r#".dir("k").preprocess_wgsl().types()
    .variant("scale.wgsl", kernel_registry_build::Variant::new("wide").define("T", "vec4<f32>"))"#;

const SCALE: &str = "#include \"buffer.tmpl\"\n/// Scales.\n@compute @workgroup_size(64) fn scale() { x[0] *= 2.0; }\n";

const CHECKS: &str = r#"
    let (module, kernel) = (&kernels::scale::wide::MODULE, &kernels::scale::wide::SCALE);
    assert!(module.spirv().is_none() && kernel.spirv().is_none());
    assert_eq!((module.language(), module.source()), (kernel_registry::Language::Wgsl, include_str!("../k/scale.wgsl")));
    assert_eq!((kernel.doc(), kernel.line(), kernel.work_group_size()), ("Scales.", 3, Some([64, 1, 1])));
    let (x, resource) = (kernel.args()[0], kernel.args()[0].resource().unwrap());
    assert_eq!((x.element_size(), resource.set(), resource.binding()), (Some(16), 1, 2));
    assert_eq!(module.program(), builder.read().unwrap().program("scale.wgsl", None).unwrap());

    let plain = &kernels::random::MODULE;
    assert_eq!(plain.program(), plain.source());
    assert_eq!(kernel_registry_build::Builder::new().dir("k").reload(plain).unwrap(), plain.source());
    assert_eq!(builder.reload(module).unwrap(), module.program());
    std::fs::write("k/scale.wgsl", module.source().replace("2.0", "3.0")).unwrap();
    assert_eq!(builder.reload(module).unwrap(), module.program().replace("2.0", "3.0"));
"#;

#[test]
fn the_registry_has_the_program_and_types_with_the_layout_of_naga() {
    let (random, mut checks) = (random_shader(99, 30), CHECKS.to_owned());
    for (name, size, members) in layouts(&random) {
        writeln!(checks, "assert_eq!(size_of::<kernels::types::{name}>(), {size});").unwrap();
        for (index, [offset, _]) in members.iter().enumerate() {
            writeln!(checks, "assert_eq!(std::mem::offset_of!(kernels::types::{name}, m{index}), {offset});").unwrap();
        }
    }
    let main = format!("{INCLUDE}fn main() {{ let builder = kernel_registry_build::Builder::new(){CALLS}; {checks} }}");
    let buffer = "@group(1) @binding(2) var<storage, read_write> x: array<T>;";
    let files =
        [("src/main.rs", &*main), ("k/random.wgsl", &random), ("k/scale.wgsl", SCALE), ("k/buffer.tmpl", buffer)];
    let consumer = Consumer::new("wgsl-registry", 2024, "", CALLS, &files);
    consumer.add_build_features("\"wgsl\"");
    let build = Path::new(env!("CARGO_MANIFEST_DIR"));
    let at_run_time =
        format!("[dependencies]\nkernel-registry-build = {{ path = {build:?}, features = [\"wgsl\"] }}\n");
    consumer.tree.write("Cargo.toml", consumer.tree.read("Cargo.toml").replace("[dependencies]\n", &at_run_time));
    consumer.succeed(&["run"]);
}
