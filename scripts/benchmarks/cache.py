"""What a start costs: all of darktable's modules and launchers, from our cache and from PoCL's own alone."""

import json
import os
import re
import statistics
import subprocess
from pathlib import Path
from typing import Iterator

from oracle import ToolError, packages

from . import PACKAGES, REPOSITORY, Figure, run
from .build import crate

BUILD = """fn main() {
    kernel_registry_build::Builder::new().dir(%s).opencl_launchers().generate().unwrap()
}"""
MAIN = """use kernel_registry::opencl::{Program, default_device, opencl3::context::Context};
mod kernels { include!(concat!(env!("OUT_DIR"), "/kernels.rs")); }
unsafe extern "C" { safe fn clock() -> std::ffi::c_long; }
fn main() {
    let context = Context::from_device(&default_device().unwrap()).unwrap();
    let build = |module| {
        let builder = Program::builder(module);
        let builder = if let Some(folder) = std::env::args_os().nth(1) { builder.cache_dir(folder) } else { builder };
        builder.build(&context).unwrap()
    };
    let (started, microseconds) = (std::time::Instant::now(), clock());
    %s
    println!("{} {}", started.elapsed().as_secs_f64(), (clock() - microseconds) as f64 / 1e6);
}"""
LIST = """mod kernels { include!(concat!(env!("OUT_DIR"), "/kernels.rs")); }
fn main() {
    for module in kernels::REGISTRY.modules() {
        let names = module.kernels().iter().filter(|it| it.is_active()).map(|it| it.name());
        println!("{} {}", module.path(), Vec::from_iter(names).join(" "));
    }
}"""
ROUNDS = 9


def start(scratch: Path) -> Iterator[Figure]:
    program, modules, launchers = consumer(scratch / "consumer")
    cache, pocl = scratch / "cache", scratch / "pocl"
    cold, fill = all_cpu_seconds([program], pocl), all_cpu_seconds([program, cache], pocl)
    # They alternate, so that a slow spell of the machine falls on both alike.
    rounds = [(*seconds([program], pocl), *seconds([program, cache], pocl)) for _ in range(ROUNDS)]
    theirs, their_cpu, ours, our_cpu = map(statistics.median, zip(*rounds))
    what = f"darktable's {modules} modules and {launchers} launchers"
    yield Figure(f"{what}, time over that with PoCL's cache", ours / theirs, 0.2, f"{ours:.2f} s against {theirs:.2f} s")
    yield Figure("the same in CPU time", our_cpu / their_cpu, 0.2, f"{our_cpu:.2f} s against {their_cpu:.2f} s")
    yield Figure("CPU seconds of a run with neither cache", cold, None, "which fills PoCL's")
    size = sum(entry.stat().st_size for entry in cache.iterdir())
    yield Figure("CPU seconds of the run that fills ours", fill, None, f"{size / 1e6:.1f} MB")


def consumer(home: Path) -> tuple[Path, int, int]:
    """An unoptimised program that makes every launcher, with the number of modules and of launchers."""
    folder, _ = packages.fetch("darktable", PACKAGES)
    dependencies = f"""[dependencies]
        kernel-registry = {{ path = "{REPOSITORY}/kernel-registry", features = ["opencl3-0_12"] }}
        [build-dependencies]
        kernel-registry-build = {{ path = "{REPOSITORY}/kernel-registry-build" }}"""
    crate(home, dependencies, {"build.rs": BUILD % json.dumps(str(folder)), "src/main.rs": LIST})
    target = REPOSITORY / "target/benchmark"
    program, cargo = target / "debug/consumer", ["cargo", "build", f"--target-dir={target}"]
    run(cargo, home)
    listed = [line.split() for line in subprocess.check_output([program], text=True).splitlines()]
    if not listed:
        raise ToolError(f"{folder} has no kernels")
    (home / "src/main.rs").write_text(MAIN % "\n".join(loads(*names) for names in listed))
    run(cargo, home)
    return program, len(listed), sum(len(names) - 1 for names in listed)


def loads(path: str, *kernels: str) -> str:
    module = f"kernels::{Path(path).stem}"
    launchers = "".join(f"{module}::{launcher(kernel)}::new(&program).unwrap();" for kernel in kernels)
    return f"let program = build(&{module}::MODULE); {launchers}"


def launcher(kernel: str) -> str:
    return "".join(word.capitalize() for word in re.split(r"_|(?<=[a-z])(?=[A-Z])", kernel))


def seconds(command: list[Path], pocl: Path) -> tuple[float, float]:
    """From the first build to the last launcher, by the clock and on the CPU."""
    report = subprocess.check_output(command, env={**os.environ, "POCL_CACHE_DIR": str(pocl)}, text=True)
    by_clock, on_cpu = map(float, report.split())
    return by_clock, on_cpu


def all_cpu_seconds(command: list[Path], pocl: Path) -> float:
    """Of the whole process and of the linkers that PoCL starts."""
    before = os.times()
    seconds(command, pocl)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system
