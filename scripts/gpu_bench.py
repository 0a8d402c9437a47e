#!/usr/bin/env python3
"""Compares the code of ll2ptx and llc: by what ptxas makes of it and, where there is a GPU, by time and results."""

import argparse
import random
import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from cuda_driver import Argument, DriverError, Gpu, Launch
from toolchain import CUDA, KERNELS, LLC, PROGRAMS, backend_flags, compile_cuda, output_of

RUNS = 21
STATIC_SM = 90
FORMATS = {"i32": "i", "f16": "e", "f32": "f", "f64": "d"}
PATTERN_LENGTH = 4099  # A prime, so that rows differ.


@dataclass(frozen=True)
class MachineCode:
    cubin: bytes
    instructions: int
    registers: int
    local_bytes: int


def assemble(ptx: bytes, sm: int) -> MachineCode:
    with tempfile.NamedTemporaryFile() as cubin:
        command = (CUDA / "bin/ptxas", "-v", f"-arch=sm_{sm}", "-o", cubin.name, "-")
        report = subprocess.run(command, input=ptx, stderr=subprocess.PIPE, check=True).stderr
        listing = output_of(CUDA / "bin/nvdisasm", "--print-code", cubin.name)
        return MachineCode(
            Path(cubin.name).read_bytes(),
            instructions=len(re.findall(rb"/\*[0-9a-f]{4,}\*/ +(?!NOP)[^ .]", listing)),
            registers=sum(map(int, re.findall(rb"Used (\d+) registers", report))),
            local_bytes=sum(map(int, re.findall(rb"(\d+) bytes stack frame", report))),
        )


def read_argument(word: str) -> Argument:
    """`i32=5` is a scalar, and `f32[1024]` a buffer of random values."""
    element, rest = word[:3], word[3:]
    layout, is_integer = FORMATS[element], element.startswith("i")
    if rest.startswith("="):
        return Argument(struct.pack(layout, int(rest[1:]) if is_integer else float(rest[1:])), is_buffer=False)
    generator, count = random.Random(word), int(rest.strip("[]"))
    values = [generator.getrandbits(31) if is_integer else generator.uniform(0.5, 1.5) for _ in range(PATTERN_LENGTH)]
    pattern = struct.pack(f"{PATTERN_LENGTH}{layout}", *values)
    return Argument((pattern * (count // PATTERN_LENGTH + 1))[: count * struct.calcsize(layout)], is_buffer=True)


def read_launch(source: Path) -> Launch:
    """Reads `// BENCH: KERNEL --grid X,Y --block X,Y ARGUMENT...`."""
    (line,) = re.findall(r"^// BENCH: (.*)", source.read_text(), re.MULTILINE)
    kernel, _, grid, _, block, *words = line.split()
    grid, block = ([*map(int, sizes.split(",")), 1, 1][:3] for sizes in (grid, block))
    return Launch(kernel, grid, block, [read_argument(word) for word in words])


def report_static(builds: dict[Path, list[MachineCode]], sm: int) -> None:
    print(f"\nMachine code for sm_{sm}, ll2ptx / llc\n{'':14}{'instructions':>14}{'registers':>12}{'local bytes':>14}")
    for source, (ours, theirs) in builds.items():
        print(
            f"{source.stem:14}{ours.instructions:7} /{theirs.instructions:5}{ours.registers:6} /{theirs.registers:4}"
            f"{ours.local_bytes:8} /{theirs.local_bytes:4}"
        )
    instructions = geometric_mean(ours.instructions / theirs.instructions for ours, theirs in builds.values())
    registers = geometric_mean(ours.registers / theirs.registers for ours, theirs in builds.values())
    print(f"Geometric mean: {instructions:.3f}x llc's instructions, {registers:.3f}x its registers")


def report_times(builds: dict[Path, list[MachineCode]], gpu: Gpu) -> bool:
    """Returns whether both compilers' kernels leave the same bytes."""
    print(f"\nMedian milliseconds of {RUNS} runs, ll2ptx / llc")
    ratios, agreements = [], []
    for source in KERNELS:
        launch = read_launch(source)
        ours, theirs = (gpu.run([code.cubin], launch, RUNS) for code in builds[source])
        our_time, their_time = median(ours.milliseconds), median(theirs.milliseconds)
        ratios.append(our_time / their_time)
        agreements.append(ours.arguments == theirs.arguments)
        verdict = "" if agreements[-1] else "  RESULTS DIFFER"
        print(f"{source.stem:14}{our_time:8.3f} /{their_time:8.3f}{ratios[-1]:8.3f}x{verdict}")
    print(f"Geometric mean: {geometric_mean(ratios):.3f}x llc's time; worst {max(ratios):.3f}x")
    return all(agreements)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    compilers = (parser.parse_args().compiler.resolve(), LLC)
    try:
        gpu = Gpu()
    except DriverError as error:
        gpu = None
        print(f"There is no GPU ({error}), so nothing is timed: these figures are static.")
    sm = gpu.sm if gpu else STATIC_SM

    builds = {}
    for source in KERNELS + PROGRAMS:
        ir = compile_cuda(source.read_bytes(), "-O3")
        builds[source] = [assemble(output_of(compiler, *backend_flags(sm), stdin=ir), sm) for compiler in compilers]
    report_static(builds, sm)
    if gpu and not report_times(builds, gpu):
        sys.exit(1)


if __name__ == "__main__":
    main()
