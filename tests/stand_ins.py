"""Small libraries that stand in for a GPU's driver."""

import re
from pathlib import Path

from tools import run

DEVICE_SOURCES = Path(__file__).parent.parent / "src" / "device"

# REAL(f) is the function f of the real OpenCL loader.
LOADER_HEAD = r"""
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define REAL(name) ((__typeof__(&name))dlsym(dlopen(REAL_LOADER, RTLD_NOW), #name))
"""


def build_library(file: str, source: str, *flags: str) -> None:
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path("library.c").write_text(source)
    run(["gcc", "-shared", "-fPIC", "library.c", *flags, "-o", file])


def build_driver(file: str, prefix: str, source: str, lacking: str = "") -> None:
    """Each function that octomd asks for, and that the source does not define, succeeds and does nothing."""
    headers = "".join(path.read_text() for path in DEVICE_SOURCES.glob("*/*.h"))
    names = set(re.findall(rf'"({prefix}[A-Z]\w+)"', headers)) - {lacking}
    build_library(
        file, source + "".join(f"int {name}() {{ return 0; }}\n" for name in names if f" {name}(" not in source)
    )


def build_opencl_loader(source: str) -> None:
    """It leaves all the calls that the source does not define to the real loader."""
    real = run(["gcc", "-print-file-name=libOpenCL.so.1"]).strip()
    # Through a library that has the real one's path as its name, the stand-in depends on that path.
    build_library("path.so", "", f"-Wl,-soname,{real}")
    build_library("libOpenCL.so.1", LOADER_HEAD + source, f'-DREAL_LOADER="{real}"', "-Wl,--no-as-needed", "path.so")
