"""What a user waits for: `cargo build` after an edit, with launchers, beside the same files in `include_str!`s."""

import itertools
import json
import re
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Iterator

from oracle import packages

from . import PACKAGES, REPOSITORY, Figure, medians, run
from .build import crate

FEATURES = {"opencl": ["opencl3-0_12"], "cuda": ["cudarc-0_19"]}
CUDARC = 'cudarc = { version = "0.19", default-features = false, features = ["cuda-13000", "dynamic-loading", "std"] }'
INCLUDE = 'include!(concat!(env!("OUT_DIR"), "/kernels.rs"));'


@dataclass
class Tree:
    name: str
    runtime: str
    file: str
    """The first kernel of this file is edited, so that the lines of the others move."""
    keyword: str
    launcher: str
    most: float | None

    def main(self, registry: str) -> str:
        """It reaches the whole registry and a launch, so the linker can drop neither."""
        launcher = f"{registry}::{self.launcher}"
        argument = {"opencl": "1usize", "cuda": "kernel_registry::cuda::Grid::new(1, 1)"}[self.runtime]
        queue = {"opencl": "kernel_registry::opencl::opencl3::command_queue::CommandQueue", "cuda": "_"}[self.runtime]
        return f"""fn any<T>() -> T {{ unimplemented!() }}
            fn main() {{
                std::hint::black_box(&{registry}::REGISTRY);
                unsafe {{ {launcher}::new(any()).unwrap().launch(any::<&{queue}>(), {argument}, any()) }}.unwrap();
            }}"""


TREES = [
    Tree("llama.cpp", "opencl", "add.cl", "kernel void", "add::KernelAdd", 3),
    Tree("hashcat", "opencl", "m00000_a0-pure.cl", "KERNEL_FQ void", "m00000_a0_pure::M00000Mxx", 6),
    Tree("candle", "cuda", "fill.cu", "__device__ void", "fill::FillF32", None),
]
EDITS = itertools.count()


def run_all(scratch: Path) -> Iterator[Figure]:
    for tree in TREES:
        folder, flags = packages.fetch(tree.name, PACKAGES)
        ours, peer = consumer(scratch / "ours", tree, folder, flags), embedder(scratch / "peer", folder)
        jobs = [partial(edit_kernel, ours, tree), partial(edit_kernel, peer, tree), partial(edit_main, ours)]
        # The first builds, and the first to use their incremental state, are not timed.
        medians(jobs, 2)
        kernel, theirs, main = medians(jobs, 7)
        what = f"{tree.name}, rebuild after an edit of a kernel, over that with include_str!"
        yield Figure(what, kernel / theirs, tree.most, f"{kernel:.2f} s against {theirs:.2f} s")
        yield Figure(f"{tree.name}, seconds after an edit of main.rs", main, None, "in the registry's crate")
        if tree.name == "hashcat":
            yield Figure(f"{tree.name}, seconds after an edit of main.rs", apart(ours, tree), None, "in another crate")
        for done in [ours, peer]:
            shutil.rmtree(done)


def consumer(home: Path, tree: Tree, folder: Path, flags: list[str]) -> Path:
    shutil.copytree(folder, home / "kernels")
    defines = [flag[2:].split("=", 1) for flag in flags if flag.startswith("-D")]
    calls = "".join(f".define({json.dumps(name)}, {json.dumps(value)})" for name, value in defines)
    builder = f'Builder::new().dir("kernels").include_dir("kernels"){calls}.{tree.runtime}_launchers()'
    files = {
        "build.rs": f"fn main() {{ kernel_registry_build::{builder}.generate().unwrap() }}",
        "src/main.rs": f"mod kernels {{ {INCLUDE} }}\n{tree.main('kernels')}",
    }
    dependencies = f"""[dependencies]
        kernel-registry = {{ path = "{REPOSITORY}/kernel-registry", features = {json.dumps(FEATURES[tree.runtime])} }}
        {CUDARC if tree.runtime == "cuda" else ""}
        [build-dependencies]
        kernel-registry-build = {{ path = "{REPOSITORY}/kernel-registry-build" }}"""
    return crate(home, dependencies, files)


def embedder(home: Path, folder: Path) -> Path:
    shutil.copytree(folder, home / "kernels")
    paths = sorted(path for path in (home / "kernels").rglob("*") if path.suffix in {".cl", ".h", ".cu", ".cuh"})
    texts = "".join(f'include_str!("{path}"),\n' for path in paths)
    main = f"static ALL: &[&str] = &[{texts}];\nfn main() {{ std::hint::black_box(ALL); }}"
    return crate(home, "", {"src/main.rs": main})


def apart(home: Path, tree: Tree) -> float:
    """With the registry in the package's library."""
    (home / "src/lib.rs").write_text(INCLUDE)
    (home / "src/main.rs").write_text(tree.main("consumer"))
    build(home)
    return medians([partial(edit_main, home)], 7)[0]


def edit_kernel(home: Path, tree: Tree) -> None:
    path = home / "kernels" / tree.file
    line = f"\n    int edit{next(EDITS)};"
    text, count = re.subn(rf"{tree.keyword}[^{{;]*\{{", lambda head: head[0] + line, path.read_text(), count=1)
    assert count == 1
    path.write_text(text)
    build(home)


def edit_main(home: Path) -> None:
    path = home / "src/main.rs"
    path.write_text(path.read_text().replace("fn main() {", f"fn main() {{\n    println!(\"{next(EDITS)}\");"))
    build(home)


def build(home: Path) -> None:
    """With Cargo's own profile, whatever the environment says. Each kind of crate keeps its dependencies' build."""
    unset = ["-u", "CARGO_PROFILE_DEV_DEBUG", "-u", "CARGO_INCREMENTAL"]
    run(["env", *unset, "cargo", "build", "--jobs=2", f"--target-dir={home}.target"], home)
