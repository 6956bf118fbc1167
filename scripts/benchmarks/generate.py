"""Generating for real trees, beside oneDNN's CMake generator and libclang. Each of those gets two threads."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from oracle import clang, packages

from . import PACKAGES, Figure, generation, medians, peak_megabytes, run as execute

# The tree, the rounds, and how many times faster than CMake and than libclang.
TREES = [("llama.cpp", 7, 15, 3), ("hashcat", 3, 10, 20)]


def run(scratch: Path) -> Iterator[Figure]:
    for name, rounds, *factors in TREES:
        folder, flags = packages.fetch(name, PACKAGES)
        jobs = [
            lambda: execute(generation(folder, flags, scratch)),
            lambda: cmake(folder, scratch),
            lambda: libclang(folder, flags),
        ]
        ours, *peers = medians(jobs, rounds)
        for peer, theirs, factor in zip(["CMake", "libclang"], peers, factors):
            detail = f"{ours:.3f} s against {theirs:.2f} s, {theirs / ours:.1f} times faster"
            yield Figure(f"{name}, time over that of {peer}", ours / theirs, 1 / factor, detail)
        yield Figure(f"{name}, peak memory", peak_megabytes(generation(folder, flags, scratch)), 500, "MB")


def cmake(folder: Path, scratch: Path) -> None:
    """What oneDNN's build runs: a scan of all modules for their names, and a script for each file to embed it."""
    scripts = packages.unpack(packages.ONEDNN, PACKAGES) / "oneDNN/cmake"
    modules, scan = sorted(folder.rglob("*.cl")), scratch / "scan.cmake"
    calls = [f'include("{scripts}/gen_gpu_kernel_list.cmake")', *(f'parse_kernels(any "{path}")' for path in modules)]
    scan.write_text("\n".join(calls))
    commands = [["-P", str(scan)]]
    for number, path in enumerate([*modules, *folder.rglob("*.h")]):
        settings = [f"-DCL_FILE={path}", f"-DGEN_FILE={scratch}/{number}.cpp", "-DMINIFY=ON"]
        commands.append([*settings, "-P", str(scripts / "gen_gpu_kernel.cmake")])
    with ThreadPoolExecutor(2) as pool:
        # It gives up on a file that is too long for one string, which only saves it time.
        list(pool.map(lambda arguments: subprocess.run(["cmake", *arguments], capture_output=True), commands))


def libclang(folder: Path, flags: list[str]) -> None:
    """Parsing alone, without function bodies: nothing is looked at or generated."""

    def parse(path: Path) -> None:
        with clang.parsed(path, flags):
            pass

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(parse, folder.rglob("*.cl")))
