"""What a consumer's compiler has to do: build the generator, and compile its output."""

import shutil
from functools import partial
from pathlib import Path
from typing import Iterator

from oracle import packages

from . import PACKAGES, REPOSITORY, Figure, compilation, medians, run, rustc

BINDGEN = 'bindgen = "=0.73.2"'
# What a crate with a procedural macro and a regular expression among its build dependencies has built anyway.
COMMON = 'regex = "1"\nquote = "1"\nproc-macro2 = "1"'
EMPTY = {"build.rs": "fn main() {}", "src/main.rs": "fn main() {}"}
OURS = {
    "build.rs": 'fn main() { kernel_registry_build::Builder::new().dir("kernels").generate().unwrap() }',
    "src/main.rs": 'include!(concat!(env!("OUT_DIR"), "/kernels.rs")); fn main() { dbg!(REGISTRY.kernel("saxpy")); }',
    "kernels/saxpy.cl": (REPOSITORY / "kernels/blas/saxpy.cl").read_text(),
}


def clean_build(scratch: Path) -> Iterator[Figure]:
    """The other build scripts are empty, and ours does its job."""
    runtime, generator = (
        f'{name} = {{ path = "{REPOSITORY / name}" }}' for name in ["kernel-registry", "kernel-registry-build"]
    )
    ours = f"[dependencies]\n{runtime}\n[build-dependencies]\n{generator}"
    crates = [
        crate(scratch / "ours", ours, OURS),
        crate(scratch / "bindgen", f"[build-dependencies]\n{BINDGEN}", EMPTY),
        crate(scratch / "both", f"{ours}\n{COMMON}", OURS),
        crate(scratch / "common", f"[build-dependencies]\n{COMMON}", EMPTY),
    ]
    alone, bindgen, both, common = medians([partial(build, folder) for folder in crates], 3)
    yield Figure("clean build, time over that with bindgen", alone / bindgen, 1.2, f"{alone:.1f} s against {bindgen:.1f} s")
    detail = f"{both:.1f} s against {common:.1f} s"
    yield Figure("clean build, further seconds beside regex, quote and proc-macro2", both - common, None, detail)


def crate(folder: Path, dependencies: str, files: dict[str, str]) -> Path:
    manifest = f'[package]\nname = "consumer"\nedition = "2024"\n{dependencies}\n'
    for path, text in {"Cargo.toml": manifest, **files}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    run(["cargo", "fetch"], folder)
    return folder


def build(folder: Path) -> None:
    shutil.rmtree(folder / "target", ignore_errors=True)
    # Cargo compiles a crate from a registry without incremental state, and one from a path with it.
    run(["env", "CARGO_INCREMENTAL=0", "cargo", "build", "--jobs=2", "--target-dir=target"], folder)


def registry(scratch: Path) -> Iterator[Figure]:
    folder, flags = packages.fetch("hashcat", PACKAGES)
    library = compilation(folder, flags, scratch)
    out = next(scratch.iterdir())
    texts = "".join(f'include_str!("{path}"),' for path in sorted((out / "kernels.sources").glob("*.txt")))
    (out / "empty.rs").write_text(f"pub static ALL: &[&str] = &[{texts}];")
    ours, empty = medians([partial(run, library), partial(run, [*rustc(), "--crate-type=lib", "empty.rs"], out)], 5)
    yield Figure("rustc on hashcat's registry, further seconds", ours - empty, 3, f"{ours:.1f} s against {empty:.1f} s")

    # The program reaches the whole registry, so the linker can drop none of it.
    sizes = []
    for body in ["", "std::hint::black_box(&kernels::REGISTRY);"]:
        (out / "main.rs").write_text(f"fn main() {{ {body} }}")
        run([*rustc(), "-Cstrip=symbols", "--extern=kernels=libkernels.rlib", "main.rs"], out)
        sizes.append((out / "main").stat().st_size)
    embedded, tree = sizes[1] - sizes[0], sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    detail = f"{embedded / 1e6:.1f} MB against {tree / 1e6:.1f} MB"
    yield Figure("hashcat's bytes in a program, over those of its tree", embedded / tree, 1.1, detail)
