"""OpenCL signatures from libclang, which can leave function bodies out where the `clang` command cannot."""

import contextlib
import ctypes
import ctypes.util
import functools
import os
import subprocess
import tempfile
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int, c_longlong, c_uint, c_void_p
from pathlib import Path
from typing import Iterator

from . import Facts, Refused, Signature, ToolError

# From clang-c/Index.h.
SKIP_FUNCTION_BODIES = 0x40
SEVERITY_ERROR = 3
FUNCTION_DECL = 8
VISIT_CONTINUE = 1
POINTER_TYPE = 101
VOID_TYPE = 2
# On x86-64, a kernel is the only OpenCL function whose calling convention libclang has no name for.
KERNEL_CONVENTION = 200
ADDRESS_SPACES = {1: "global", 2: "local", 3: "constant"}

# The reader defines no extension's macro, so clang must not either. Their types stay available.
EXTENSIONS = ["cl_khr_fp64", "cl_khr_fp16", "cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_gl_msaa_sharing"]
OPTIONS = [
    *("-x", "cl", "-cl-std=CL1.2", "-target", "x86_64-linux-gnu", "-w", "-D__IMAGE_SUPPORT__=1"),
    *("-Xclang", "-cl-ext=-all," + ",".join(f"+{name}" for name in EXTENSIONS)),
]


class String(Structure):
    _fields_ = [("data", c_void_p), ("flags", c_uint)]


class Cursor(Structure):
    _fields_ = [("kind", c_int), ("xdata", c_int), ("data", c_void_p * 3)]


class Type(Structure):
    _fields_ = [("kind", c_int), ("data", c_void_p * 2)]


Visitor = CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)

PROTOTYPES: dict[str, list] = {
    "createIndex": [c_void_p, c_int, c_int],
    "disposeIndex": [None, c_void_p],
    "parseTranslationUnit": [c_void_p, c_void_p, c_char_p, POINTER(c_char_p), c_int, c_void_p, c_uint, c_uint],
    "disposeTranslationUnit": [None, c_void_p],
    "getNumDiagnostics": [c_uint, c_void_p],
    "getDiagnostic": [c_void_p, c_void_p, c_uint],
    "getDiagnosticSeverity": [c_int, c_void_p],
    "getDiagnosticSpelling": [String, c_void_p],
    "getCString": [c_char_p, String],
    "disposeString": [None, String],
    "getTranslationUnitCursor": [Cursor, c_void_p],
    "visitChildren": [c_uint, Cursor, Visitor, c_void_p],
    "getCursorSpelling": [String, Cursor],
    "getCursorType": [Type, Cursor],
    "getFunctionTypeCallingConv": [c_int, Type],
    "Cursor_getNumArguments": [c_int, Cursor],
    "Cursor_getArgument": [Cursor, Cursor, c_uint],
    "getArgType": [Type, Type, c_uint],
    "getCanonicalType": [Type, Type],
    "getPointeeType": [Type, Type],
    "getTypeSpelling": [String, Type],
    "getAddressSpace": [c_uint, Type],
    "isConstQualifiedType": [c_uint, Type],
    "Type_getSizeOf": [c_longlong, Type],
    "Type_getAlignOf": [c_longlong, Type],
}


@functools.cache
def resource_dir() -> Path:
    command = [os.environ.get("CLANG", "clang-15"), "-print-resource-dir"]
    return Path(subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip())


@functools.cache
def library() -> ctypes.CDLL:
    # The resource folder is `lib/clang/VERSION`, and the library is in `lib`.
    beside = sorted(resource_dir().parent.parent.glob("libclang.*"))
    version = resource_dir().name.split(".")[0]
    path = beside[0] if beside else ctypes.util.find_library(f"clang-{version}")
    if path is None:
        raise ToolError(f"libclang {version} was not found; on Debian it is in libclang1-{version}")
    loaded = ctypes.CDLL(str(path))
    for name, (result, *parameters) in PROTOTYPES.items():
        function = getattr(loaded, f"clang_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded


def signatures(file: Path, flags: list[str]) -> list[Signature]:
    given = {flag.removeprefix("-D").split("=")[0] for flag in flags}
    # `-U` would act before clang's own header, which needs the macros to declare `double4` and `half4`.
    with tempfile.NamedTemporaryFile("w", suffix=".h") as header:
        header.writelines(f"#undef {name}\n" for name in EXTENSIONS if name not in given)
        header.flush()
        with parsed(file, ["-include", header.name, *flags]) as unit:
            refuse_errors(unit)
            return kernels(unit)


@contextlib.contextmanager
def parsed(file: Path, flags: list[str]) -> Iterator[int]:
    clang = library()
    options = [os.fsencode(option) for option in [*OPTIONS, f"-resource-dir={resource_dir()}", *flags]]
    index = clang.clang_createIndex(0, 0)
    argv = (c_char_p * len(options))(*options)
    unit = clang.clang_parseTranslationUnit(index, os.fsencode(file), argv, len(argv), None, 0, SKIP_FUNCTION_BODIES)
    try:
        yield unit
    finally:
        clang.clang_disposeTranslationUnit(unit)
        clang.clang_disposeIndex(index)


def refuse_errors(unit: int | None) -> None:
    clang = library()
    if unit is None:
        raise Refused("clang cannot parse it")
    for index in range(clang.clang_getNumDiagnostics(unit)):
        diagnostic = clang.clang_getDiagnostic(unit, index)
        if clang.clang_getDiagnosticSeverity(diagnostic) >= SEVERITY_ERROR:
            raise Refused(text(clang.clang_getDiagnosticSpelling(diagnostic)))


def kernels(unit: int) -> list[Signature]:
    clang = library()
    functions: list[Cursor] = []

    def visit(cursor: Cursor, _parent: Cursor, _data: int) -> int:
        if cursor.kind == FUNCTION_DECL:
            functions.append(Cursor.from_buffer_copy(cursor))
        return VISIT_CONTINUE

    clang.clang_visitChildren(clang.clang_getTranslationUnitCursor(unit), Visitor(visit), None)
    found: dict[str, Signature] = {}
    for function in functions:
        if clang.clang_getFunctionTypeCallingConv(clang.clang_getCursorType(function)) == KERNEL_CONVENTION:
            name = text(clang.clang_getCursorSpelling(function))
            args = [argument(function, index) for index in range(clang.clang_Cursor_getNumArguments(function))]
            found[name] = Signature(name, name, args)
    return list(found.values())


def argument(function: Cursor, index: int) -> Facts:
    clang = library()
    name = text(clang.clang_getCursorSpelling(clang.clang_Cursor_getArgument(function, index)))
    # In the canonical type of the function, arrays have become pointers.
    ty = clang.clang_getArgType(clang.clang_getCanonicalType(clang.clang_getCursorType(function)), index)
    if ty.kind == POINTER_TYPE:
        return {"name": name, "kind": "pointer", **pointer_facts(clang.clang_getPointeeType(ty))}
    *qualifiers, last = text(clang.clang_getTypeSpelling(ty)).split()
    access = [word.strip("_") for word in qualifiers if word in ("__read_only", "__write_only", "__read_write")]
    if access:
        return {"name": name, "kind": "image", "access": access[0]}
    if last == "sampler_t":
        return {"name": name, "kind": "sampler"}
    size, align = clang.clang_Type_getSizeOf(ty), clang.clang_Type_getAlignOf(ty)
    return {"name": name, "kind": "value", "size": size, "align": align}


def pointer_facts(pointee: Type) -> Facts:
    clang = library()
    space = ADDRESS_SPACES.get(clang.clang_getAddressSpace(pointee))
    size = -1 if pointee.kind == VOID_TYPE else clang.clang_Type_getSizeOf(pointee)
    return {
        "address_space": space,
        "const": bool(clang.clang_isConstQualifiedType(pointee)) or space == "constant",
        "element_size": size if size >= 0 else None,
    }


def text(string: String) -> str:
    clang = library()
    value = clang.clang_getCString(string).decode(errors="replace")
    clang.clang_disposeString(string)
    return value
