"""What a consumer's compiler has to do: build the generator, and compile its output."""

import shutil
from functools import partial
from pathlib import Path
from typing import Iterator

from oracle import packages

from . import PACKAGES, REPOSITORY, Figure, generation, medians, run

PEERS = {"bindgen": "=0.73.2", "cudaforge": "=0.1.6"}
OURS = {
    "build.rs": 'fn main() { kernel_registry_build::Builder::new().dir("kernels").generate().unwrap() }',
    "src/main.rs": 'include!(concat!(env!("OUT_DIR"), "/kernels.rs")); fn main() { dbg!(REGISTRY.kernel("saxpy")); }',
    "kernels/saxpy.cl": (REPOSITORY / "kernels/blas/saxpy.cl").read_text(),
}


def clean_build(scratch: Path) -> Iterator[Figure]:
    """The peers' build scripts are empty, and ours does its job."""
    runtime, generator = (
        f'{name} = {{ path = "{REPOSITORY / name}" }}' for name in ["kernel-registry", "kernel-registry-build"]
    )
    crates = [crate(scratch / "ours", f"[dependencies]\n{runtime}\n[build-dependencies]\n{generator}", OURS)]
    for name, version in PEERS.items():
        files = {"build.rs": "fn main() {}", "src/main.rs": "fn main() {}"}
        crates.append(crate(scratch / name, f'[build-dependencies]\n{name} = "{version}"', files))
    ours, *peers = medians([partial(build, folder) for folder in crates], 3)
    for name, theirs in zip(PEERS, peers):
        yield Figure(
            f"clean build, time over that with {name}", ours / theirs, 0.7, f"{ours:.1f} s against {theirs:.1f} s"
        )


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
    run(generation(folder, flags, scratch))
    out = next(scratch.iterdir())
    sources = sorted((out / "kernels.sources").iterdir())
    (out / "registry.rs").write_text('include!("kernels.rs");')
    (out / "empty.rs").write_text(
        "pub static ALL: &[&str] = &[" + "".join(f'include_str!("{path}"),' for path in sources) + "];"
    )
    rustc = ["rustc", "--edition=2024", "--crate-type=lib", "-Cdebuginfo=2", "-Cembed-bitcode=no"]
    run([*rustc, "--crate-name=kernel_registry", REPOSITORY / "kernel-registry/src/lib.rs"], out)
    rustc.append("--extern=kernel_registry=libkernel_registry.rlib")
    ours, empty = medians([partial(run, [*rustc, name], out) for name in ["registry.rs", "empty.rs"]], 5)
    yield Figure("rustc on hashcat's registry, further seconds", ours - empty, 3, f"{ours:.1f} s against {empty:.1f} s")

    # The program reaches the whole registry, so the linker can drop none of it.
    sizes = []
    for body in ["", "std::hint::black_box(&registry::REGISTRY);"]:
        (out / "main.rs").write_text(f"fn main() {{ {body} }}")
        run(["rustc", "--edition=2024", "-Cstrip=symbols", "-L.", "--extern=registry=libregistry.rlib", "main.rs"], out)
        sizes.append((out / "main").stat().st_size)
    embedded, tree = sizes[1] - sizes[0], sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    detail = f"{embedded / 1e6:.1f} MB against {tree / 1e6:.1f} MB"
    yield Figure("hashcat's bytes in a program, over those of its tree", embedded / tree, 1.1, detail)
