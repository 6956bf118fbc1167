"""What compilers say about kernels, for `scripts/conformance`."""

from dataclasses import dataclass
from typing import Any

Facts = dict[str, Any]


@dataclass
class Signature:
    name: str
    symbol: str
    args: list[Facts]
    """Under the names that `inspect --json` uses, and only what the compiler tells."""


class Refused(Exception):
    """The compiler does not accept a file with the given options."""


class ToolError(Exception):
    """A compiler or a package cannot be had."""
