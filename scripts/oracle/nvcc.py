"""CUDA signatures from the `.entry` directives of nvcc's PTX: each kernel's symbol and its parameters' layouts."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from . import Facts, Refused, Signature

# The architecture and the standard that the reader assumes.
OPTIONS = ["--ptx", "-arch=sm_75", "-std=c++17", "--expt-relaxed-constexpr", "--extended-lambda", "-w", "-Xcicc=-O0"]
ENTRY = re.compile(r"\.entry\s+([\w$]+)\s*\(([^)]*)\)")
SCALAR = re.compile(r"\.param\s+\.[a-z]+(\d+)\s")
AGGREGATE = re.compile(r"\.param\s+\.align\s+(\d+)\s+\.b8\s+[\w$]+\[(\d+)\]")


def signatures(file: Path, flags: list[str]) -> list[Signature]:
    """The kernels that are no instances of templates."""
    # nvcc splits an option's value at commas.
    flags = [flag.replace(",", "\\,") for flag in flags]
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder) / "module.ptx"
        command = [os.environ.get("NVCC", "nvcc"), *OPTIONS, *flags, str(file), "-o", str(ptx)]
        compiled = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if compiled.returncode != 0:
            errors = [line for line in compiled.stderr.splitlines() if "error" in line]
            raise Refused(errors[0].split("error", 1)[1].strip(": ") if errors else compiled.stderr.strip())
        entries = ENTRY.findall(ptx.read_text(errors="replace"))
    found = []
    for (symbol, parameters), name in zip(entries, demangle([symbol for symbol, _ in entries])):
        if "<" not in name:
            args = [argument(parameter) for parameter in parameters.split(",") if parameter.strip()]
            found.append(Signature(name, symbol, args))
    return found


def demangle(symbols: list[str]) -> list[str]:
    names = subprocess.run(["c++filt", "-p"], input="\n".join(symbols), capture_output=True, text=True, check=True)
    return names.stdout.replace("(anonymous namespace)::", "").splitlines()


def argument(parameter: str) -> Facts:
    if aggregate := AGGREGATE.search(parameter):
        return {"size": int(aggregate[2]), "align": int(aggregate[1])}
    if scalar := SCALAR.search(parameter):
        return {"size": int(scalar[1]) // 8}
    raise Refused(f"a PTX parameter of an unknown form: {parameter.strip()}")
