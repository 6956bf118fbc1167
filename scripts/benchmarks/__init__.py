"""Timing commands, for `scripts/benchmark`."""

import functools
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

REPOSITORY = Path(__file__).resolve().parent.parent.parent
PACKAGES = REPOSITORY / "target/conformance"

Command = Sequence[str | Path]


@dataclass
class Figure:
    what: str
    value: float
    most: float | None
    """The target, if there is one: the value must not be above it."""
    detail: str

    @property
    def is_met(self) -> bool:
        return self.most is None or self.value <= self.most

    def __str__(self) -> str:
        if self.most is None:
            return f"       {self.what}: {self.value:.3g} ({self.detail})"
        return f"{'met   ' if self.is_met else 'MISSED'} {self.what}: {self.value:.3g}, at most {self.most:.3g} ({self.detail})"


def run(command: Command, cwd: Path | None = None) -> None:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stderr)
        done.check_returncode()


def medians(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The seconds of each job. They alternate, so that a slow spell of the machine falls on all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times):
            started = time.perf_counter()
            job()
            own.append(time.perf_counter() - started)
    return [statistics.median(own) for own in times]


def peak_megabytes(command: Command) -> float:
    """By GNU time, since a child of this process would begin with this process's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "-f", "%M", "-o", report.name, *command])
        return int(report.read()) * 1024 / 1e6


@functools.cache
def cli() -> Path:
    """The command, unoptimised as a build script is."""
    command = ["cargo", "build", "--quiet", "--package=kernel-registry-cli", "--message-format=json-render-diagnostics"]
    output = subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True, check=True).stdout
    executables = [json.loads(line).get("executable") for line in output.splitlines()]
    return Path([path for path in executables if path][-1])


def generation(folder: Path, flags: list[str], scratch: Path) -> Command:
    """A command that generates into a new folder."""
    return [cli(), "generate", folder, "--out-dir", tempfile.mkdtemp(dir=scratch), *flags]


@functools.cache
def rustc() -> Command:
    """As Cargo's `dev` profile calls it, but without incremental state, for a crate that uses the runtime crate."""
    target = REPOSITORY / "target/benchmark"
    run(["cargo", "build", "--package=kernel-registry", "--features=opencl3-0_12", f"--target-dir={target}"], REPOSITORY)
    runtime = [f"--extern=kernel_registry={target}/debug/libkernel_registry.rlib", f"-L{target}/debug/deps"]
    return ["rustc", "--edition=2024", "-Cdebuginfo=2", "-Cembed-bitcode=no", *runtime]


def compilation(folder: Path, flags: list[str], scratch: Path) -> Command:
    """Generates, and gives a command that compiles the result as a library."""
    out = tempfile.mkdtemp(dir=scratch)
    run([cli(), "generate", folder, "--out-dir", out, *flags])
    return [*rustc(), "--crate-type=lib", f"--out-dir={out}", f"{out}/kernels.rs"]
