#!/usr/bin/env python3
"""Measures compile time and memory beside the peers', and draws the chart of the README."""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import chart
from front_ends import Comparison, report_front_ends
from gpu_bench import PEERS, model_all, ratios_to
from shapes import SHAPES
from toolchain import KERNELS, LLC, PROGRAMS, backend_flags, best_times, compile_cuda, our_flags, output_of

COPIES = 8
SHAPE_SIZE = 5_000


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    megabytes: float


def command(compiler: str | Path, module: Path) -> list[str | Path]:
    flags = backend_flags() if compiler == LLC else our_flags()
    return [compiler, *flags, module, "-o", module.with_suffix(".ptx")]


def measure(*commands: list[str | Path]) -> list[Cost]:
    def megabytes(command: list[str | Path]) -> float:
        return int(output_of("/usr/bin/time", "--format=%M", "--output=/dev/stdout", *command)) / 1024

    return [Cost(time, megabytes(command)) for command, time in zip(commands, best_times(*commands), strict=True)]


def all_sources(copies: int) -> bytes:
    """Every kernel of the project in one translation unit, each copy in a namespace of its own."""
    includes = (
        f'namespace copy{n} {{\n#include "{path}"\n}}\n' for n, path in enumerate((KERNELS + PROGRAMS) * copies)
    )
    return f"#undef KERNEL\n#define KERNEL __attribute__((global)) void\n{''.join(includes)}".encode()


def modules() -> Iterator[tuple[str, bytes]]:
    for source in KERNELS + PROGRAMS:
        yield source.stem, compile_cuda(source.read_bytes(), "-O3")
    yield "all, clang -O0", compile_cuda(all_sources(1), "-O0")
    yield "all, line tables", compile_cuda(all_sources(1), "-O3", "-gline-directives-only")
    yield f"all, {COPIES} times", compile_cuda(all_sources(COPIES), "-O3")


def report_speed(compiler: Path, text: Path) -> float:
    """Returns the mean speed on text, in times llc's. Leaves the largest module in `text`."""
    bitcode = text.with_suffix(".bc")
    print(f"{'ll2ptx / llc':18}{'kB':>6}{'text, ms':>25}{'bitcode, ms':>25}{'peak MB':>13}")
    speedups: dict[Path, list[float]] = {text: [], bitcode: []}
    for name, ir in modules():
        text.write_bytes(ir)
        bitcode.write_bytes(output_of("llvm-as-22", stdin=ir))
        row, memory = f"{name:18}{len(ir) // 1000:6}", ""
        for module, ratios in speedups.items():
            ours, theirs = measure(command(compiler, module), command(LLC, module))
            ratios.append(theirs.milliseconds / ours.milliseconds)
            row += f"{ours.milliseconds:9.1f} /{theirs.milliseconds:7.1f}{ratios[-1]:6.1f}x"
            memory = memory or f"{ours.megabytes:7.0f} /{theirs.megabytes:4.0f}"
        print(row + memory, flush=True)
    on_text, on_bitcode = map(geometric_mean, speedups.values())
    print(f"Geometric mean: {on_text:.1f}x llc's speed on text, {on_bitcode:.1f}x on bitcode")
    return on_text


def report_growth(compiler: Path, module: Path) -> None:
    print(f"\nFrom {SHAPE_SIZE} parts to ten times as many")
    for shape in SHAPES:
        costs = []
        for size in SHAPE_SIZE, 10 * SHAPE_SIZE:
            module.write_text("\n".join(shape(size)))
            costs += measure(command(compiler, module))
        small, large = costs
        print(
            f"{shape.__name__:18}{small.milliseconds:7.1f} ms to{large.milliseconds:7.1f} ms"
            f"{large.milliseconds / small.milliseconds:6.1f}x time{large.megabytes / small.megabytes:6.1f}x memory"
        )


def draw_chart(compiler: Path, speedup: float, comparisons: list[Comparison]) -> str:
    steps = {"The program, against llc": 1 / speedup}
    wholes = {}
    for comparison in comparisons:
        if comparison.peer != "llc":
            steps[f"In {comparison.front_end}, against {comparison.peer}"] = 1 / comparison.step_speedup()
        wholes[f"{comparison.front_end}, against {comparison.peer}"] = 1 / comparison.whole_speedup()
    rows = model_all(compiler, KERNELS)
    costs = {}
    for title in rows[0].figures:
        for peer in PEERS:
            ratios = ratios_to(peer, {row.kernel: row.figures[title] for row in rows})
            costs[f"{title.capitalize()}, against {peer}"] = geometric_mean(ratios.values())
    return chart.draw(
        {
            "Compile time, from LLVM IR to PTX": steps,
            "Compile time, from source to cubin": wholes,
            "Kernel cost, in a model of one thread (not timed on a GPU)": costs,
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # A copy, because a file that the linker has just written starts more slowly than an installed one.
        compiler = Path(shutil.copy(arguments.compiler, folder))
        module = Path(folder, "module.ll")
        speedup = report_speed(compiler, module)
        print("\nWhere the time goes on the last module, on one thread", flush=True)
        subprocess.run([*command(compiler, module), "--time-passes", "-j", "1"], check=True)
        report_growth(compiler, module)
        comparisons = report_front_ends(compiler)
        arguments.chart.write_text(draw_chart(compiler, speedup, comparisons))


if __name__ == "__main__":
    main()
