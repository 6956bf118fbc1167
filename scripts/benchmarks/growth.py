"""Ten times the input, in each way that a tree can grow."""

from pathlib import Path
from typing import Callable, Iterator

from . import Command, Figure, compilation, generation, medians, peak_megabytes, run as execute

Tree = dict[str, str]

HEADER = "#pragma once\ntypedef struct { float4 v; int n; } Item;\n#define TWICE(x) (2 * (x))\n"


def kernel(name: str, size: str = "4") -> str:
    return f"// Does {name}.\nkernel void {name}(global Item* items, global int (*rows)[{size}], uint n_{name}) {{\n    items[0].n = TWICE(n_{name});\n}}\n"


def module(parts: list[str]) -> Tree:
    return {"item.h": HEADER, "all.cl": '#include "item.h"\n' + "".join(parts)}


def files(count: int) -> Tree:
    return {"item.h": HEADER} | {f"file{i}.cl": '#include "item.h"\n' + kernel(f"k{i}") for i in range(count)}


def kernels(count: int) -> Tree:
    return module([kernel(f"k{i}") for i in range(count)])


def twins(count: int) -> Tree:
    """Kernels of one signature."""
    return module([kernel(f"k{i}").replace(f"n_k{i}", "n") for i in range(count)])


def macros(count: int) -> Tree:
    uses = [f"typedef int T{i}[M{i}(1)];\n" for i in range(count)]
    return module([*(f"#define M{i}(x) TWICE(x + {i})\n" for i in range(count)), *uses, kernel("k", "sizeof(T0)")])


def conditionals(count: int) -> Tree:
    branch = "#if defined(A{0}) && LEVEL > {0}\n{1}#else\n#define B{0} 1\n#endif\n"
    return module([branch.format(i, kernel(f"k{i}")) for i in range(count)])


# Even the smaller tree takes far longer than starting the program.
GROWTHS: list[tuple[Callable[[int], Tree], int]] = [
    (files, 500),
    (kernels, 2000),
    (twins, 2000),
    (macros, 4000),
    (conditionals, 1000),
]
FLAGS = ["--launchers", "opencl"]


def run(scratch: Path) -> Iterator[Figure]:
    for make, count in GROWTHS:
        folders = [write(scratch / f"{make.__name__}{size}", make(size)) for size in [count, 10 * count]]
        what = f"{10 * count} {make.__name__} over {count}"
        yield from compare(f"{what}, generating", lambda size: generation(folders[size], FLAGS, scratch), 7)
        if make is not macros:
            commands = [compilation(folder, FLAGS, scratch) for folder in folders]
            yield from compare(f"{what}, rustc", commands.__getitem__, 3)


def compare(what: str, command: Callable[[int], Command], rounds: int) -> Iterator[Figure]:
    """`command` is given 0 for the small tree, and 1 for the large."""
    small, large = medians([lambda: execute(command(0)), lambda: execute(command(1))], rounds)
    yield Figure(f"{what}, time", large / small, 12, f"{large:.2f} s against {small:.3f} s")
    small, large = (peak_megabytes(command(size)) for size in [0, 1])
    yield Figure(f"{what}, memory", large / small, 12, f"{large:.0f} MB against {small:.0f} MB")


def write(folder: Path, tree: Tree) -> Path:
    folder.mkdir()
    for name, text in tree.items():
        (folder / name).write_text(text)
    return folder
