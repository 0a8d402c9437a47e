#!/usr/bin/env python3
"""Lists the functions of LLVM that most compilations run, for build.rs to put side by side."""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

from toolchain import KERNELS, PROGRAMS, compile_cuda, our_flags, output_of

CLANG_FLAGS = (("-O3",), ("-O3", "-gline-directives-only"), ("-O0", "-g"))
LEAST_SHARE = 0.05
RUST_HASH = re.compile(r"17h[0-9a-f]{16}E")


def functions_run(compiler: Path, ir: bytes) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "profile")
        callgrind = ("valgrind", "-q", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile}")
        output_of(*callgrind, compiler, *our_flags(), stdin=ir)
        names = re.findall(r"^c?fn=\(\d+\) ((?:_Z|LLVM)[\w.]+)", profile.read_text(), re.MULTILINE)
    return {section_name(name) for name in names if not RUST_HASH.search(name)}


def section_name(function: str) -> str:
    """A constructor or a destructor has two names, and its section has the second."""
    return re.sub(r"([CD])1([EI])", r"\g<1>2\2", function)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("list", type=Path)
    arguments = parser.parse_args()

    modules = [compile_cuda(source.read_bytes(), *flags) for source in KERNELS + PROGRAMS for flags in CLANG_FLAGS]
    runs = Counter(name for ir in modules for name in functions_run(arguments.compiler.resolve(), ir))
    hot = sorted(name for name, count in runs.items() if count >= LEAST_SHARE * len(modules))
    arguments.list.write_text("".join(f"{name}\n" for name in hot))


if __name__ == "__main__":
    main()
