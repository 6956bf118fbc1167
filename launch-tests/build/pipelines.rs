//! The pipelines of the tests: written ones and seeded random ones, as OpenCL C and compiled for the host.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use kernel_registry_build::{Builder, Error, Warning};

use crate::random::Random;

const RANDOM: usize = 9;
const IDS: [(&str, &str); 3] = [
    ("uint tid", "tid"),
    ("uint tidY, uint tidX", "tidY * width + tidX"),
    ("uint tidX, uint tidY, uint tidZ", "(tidZ * height + tidY) * width + tidX"),
];

pub fn generate() -> Result<(), Error> {
    println!("cargo::rerun-if-changed=pipelines");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let (mut source, mut cases) =
        (String::from("#include <stages.h>\n#include <written.h>\n"), String::from("cases! {\n"));
    for seed in 0..RANDOM {
        let ((ids, at), mut random) = (IDS[seed % 3], Random(seed as u64));
        let body = block(&mut random, at, 0);
        let locals = format!("uint v, w = {at}, ring[2] = {{3, 4}}; State state = {{1, 2, 3}};");
        let _ = writeln!(
            source,
            "void random{seed}({ids}, REST) {{\n{locals}\nkernel_load({at}, src, &v);\n{body}kernel_store({at}, v + w, dst);\n}}"
        );
        let _ = writeln!(
            cases,
            "random{seed} Random{seed}Pipeline Random{seed}MegaArgs [{}];",
            ids.replace("uint ", "").replace(',', "")
        );
    }
    fs::write(out.join("all.cl"), &source).unwrap();
    fs::write(out.join("cases.rs"), cases + "}").unwrap();
    let host = "#include <stdbool.h>\n#define global\ntypedef unsigned uint;\ntypedef unsigned char uchar;\n\
        #define ulong unsigned long long\n";
    fs::write(out.join("serial.c"), host.to_owned() + &source).unwrap();
    cc::Build::new().file(out.join("serial.c")).include("pipelines").warnings(false).compile("serial");
    Builder::new()
        .file(out.join("all.cl"))
        .include_dir("pipelines")
        .name("pipelines")
        .pipelines()
        .opencl_launchers()
        .deny(Warning::All)
        .generate()
}

fn block(random: &mut Random, at: &str, loops: usize) -> String {
    let mut text = String::new();
    for _ in 0..3 + random.below(3) {
        let (local, exit) =
            (["v", "w"][random.below(2)], if loops > 0 && random.below(4) > 0 { "break" } else { "return" });
        let with = if loops > 0 { format!("i{}", random.below(loops)) } else { "v + w".into() };
        text += &match random.below(if loops < 2 { 8 } else { 6 }) {
            0 => format!("kernel_mix(&{local}, {with});\n"),
            1 => format!("kernel_stir(&state, &{local});\n"),
            2 => format!("kernel_rotate(ring, &{local});\n"),
            3 => format!("kernel_store({at}, {local}, dst);\n"),
            4 => format!("if (kernel_rarely(&{local})) {exit};\n"),
            5 => format!("if (!kernel_mostly(&{local}, {with})) {exit};\n"),
            bound => format!(
                "for (int i{loops} = 0; i{loops} < {}; i{loops}++) {{\n{}}}\n",
                ["n", "2"][bound - 6],
                block(random, at, loops + 1)
            ),
        };
    }
    text
}
