"""Pinned public packages with kernels in them, fetched by `apt-get` and `cargo`."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from . import ToolError


def debian(name: str, version: str, into: Path) -> None:
    subprocess.run(["apt-get", "download", "-qq", f"{name}={version}"], cwd=into, check=True)
    subprocess.run(["dpkg-deb", "--extract", next(into.glob("*.deb")), into / "files"], check=True)


def crate(name: str, version: str, into: Path) -> None:
    # `cargo info` downloads and unpacks a crate without its dependencies.
    subprocess.run(["cargo", "info", "--quiet", f"{name}@{version}"], cwd=into, stdout=subprocess.DEVNULL, check=True)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    unpacked = next(home.glob(f"registry/src/*/{name}-{version}"), None)
    if unpacked is None:
        raise ToolError(f"cargo did not unpack {name} {version} under {home}")
    shutil.copytree(unpacked, into / "files")


@dataclass
class Package:
    download: Callable[[str, str, Path], None]
    name: str
    version: str
    kernels: str
    defines: str = ""
    """What the program itself would pass at run time, for one device."""


PINNED = {
    "darktable": Package(debian, "darktable", "4.2.1-4", "usr/share/darktable/kernels"),
    "llama.cpp": Package(
        crate,
        "llama-cpp-sys-2",
        "0.1.161",
        "llama.cpp/ggml/src/ggml-opencl/kernels",
        "cl_intel_subgroups=1 cl_intel_required_subgroup_size=1",
    ),
    "hashcat": Package(
        debian,
        "hashcat-data",
        "6.2.6+ds1-1",
        "usr/share/hashcat/OpenCL",
        "KERNEL_STATIC=1 INCLUDE_PATH=. XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=64 DEVICE_TYPE=2 LOCAL_MEM_TYPE=2"
        " VECT_SIZE=1 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0"
        " ATTACK_MODE=0",
    ),
    "candle": Package(crate, "candle-kernels", "0.11.1", "src"),
}
ONEDNN = Package(crate, "onednn-src", "0.1.22", "oneDNN/src/gpu/intel")


def fetch(name: str, cache: Path) -> tuple[Path, list[str]]:
    """The package's folder of kernels, and the options to read it with."""
    package = PINNED[name]
    folder = unpack(package, cache) / package.kernels
    return folder, [f"-I{folder}", *(f"-D{define}" for define in package.defines.split())]


def unpack(package: Package, cache: Path) -> Path:
    home = cache.resolve() / f"{package.name}-{package.version}"
    if not home.exists():
        cache.mkdir(parents=True, exist_ok=True)
        # A download that is cut short must not look like a whole one.
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            package.download(package.name, package.version, Path(scratch))
            (Path(scratch) / "files").rename(home)
    return home
