#!/usr/bin/env python3
"""Compares the kernels of ll2ptx, llc and nvcc: in a model of one thread and, on a GPU, by time and results."""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from cuda_driver import DriverError, Gpu
from launches import benchmarks_of
from sass import ModelError, follow
from toolchain import (
    KERNELS,
    LLC,
    MODEL_SM,
    MachineCode,
    assemble,
    backend_flags,
    compile_cuda,
    compile_with_nvcc,
    our_flags,
    output_of,
)

RUNS = 21
PEERS = ("llc", "nvcc")


@dataclass(frozen=True)
class Row:
    """One kernel. Each figure is ours, and then each peer's."""

    kernel: str
    figures: dict[str, Sequence[float]]
    local_bytes: Sequence[int]


def builds(compiler: Path, source: Path, sm: int) -> list[MachineCode]:
    """Ours, and then each peer's."""
    ir = compile_cuda(source.read_bytes(), "-O3")
    ours = output_of(compiler, *our_flags(sm), stdin=ir)
    llcs = output_of(LLC, *backend_flags(sm), stdin=ir)
    return [assemble(ptx, sm) for ptx in (ours, llcs, compile_with_nvcc(source, sm))]


def model(compiler: Path, source: Path) -> list[Row]:
    codes = builds(compiler, source, MODEL_SM)
    rows = []
    for benchmark in benchmarks_of(source):
        kernel = benchmark.launch.kernel
        costs = [follow(code.listing, benchmark.launch) for code in codes]
        if not costs[0].stored or any(cost.stored != costs[0].stored for cost in costs):
            raise ModelError(f"{kernel}: the thread must store something, and to the same addresses in each build")
        figures: dict[str, Sequence[float]] = {
            "instructions": [cost.instructions for cost in costs],
            "cycles": [cost.cycles for cost in costs],
            "registers": [code.registers[kernel] for code in codes],
        }
        rows.append(Row(kernel, figures, [code.local_bytes[kernel] for code in codes]))
    return rows


def model_all(compiler: Path, sources: list[Path]) -> list[Row]:
    with ProcessPoolExecutor() as pool:
        return [row for rows in pool.map(partial(model, compiler), sources) for row in rows]


def ratios_to(peer: str, by_kernel: dict[str, Sequence[float]]) -> dict[str, float]:
    column = 1 + PEERS.index(peer)
    return {kernel: figures[0] / figures[column] for kernel, figures in by_kernel.items()}


def print_ratios(title: str, by_kernel: dict[str, Sequence[float]]) -> None:
    for peer in PEERS:
        ratios = ratios_to(peer, by_kernel)
        best = min(ratios, key=ratios.__getitem__)
        worst = max(ratios, key=ratios.__getitem__)
        extremes = f"best {ratios[best]:.2f}x ({best}), worst {ratios[worst]:.2f}x ({worst})"
        print(f"{title:13}{geometric_mean(ratios.values()):.2f}x {peer}'s; {extremes}")


def report_model(compiler: Path, sources: list[Path]) -> None:
    print(f"A model of one thread on sm_{MODEL_SM}: ll2ptx / llc / nvcc")
    print(f"{'':11}{'instructions executed':>29}{'cycles':>29}{'registers':>17}{'local bytes':>17}")
    rows = model_all(compiler, sources)
    for row in rows:
        columns = (" / ".join(map(str, figures)) for figures in (*row.figures.values(), row.local_bytes))
        print("{:11}{:>29}{:>29}{:>17}{:>17}".format(row.kernel, *columns))
    print(f"\nGeometric means of {len(rows)} kernels")
    for title in rows[0].figures:
        print_ratios(title, {row.kernel: row.figures[title] for row in rows})


def report_times(compiler: Path, sources: list[Path], gpu: Gpu) -> bool:
    """Returns whether our kernels leave what both peers' do."""
    print(f"\nMedian milliseconds of {RUNS} runs on this sm_{gpu.sm} GPU: ll2ptx / llc / nvcc")
    times: dict[str, Sequence[float]] = {}
    all_agree = True
    for source in sources:
        codes = builds(compiler, source, gpu.sm)
        for benchmark in benchmarks_of(source):
            kernel = benchmark.launch.kernel
            ours, *theirs = (gpu.run([code.cubin], benchmark.launch, RUNS) for code in codes)
            times[kernel] = [median(outcome.milliseconds) for outcome in (ours, *theirs)]
            line = f"{kernel:11}" + " /".join(f"{time:9.3f}" for time in times[kernel])
            for peer, outcome in zip(PEERS, theirs, strict=True):
                if not benchmark.agree(ours.arguments, outcome.arguments):
                    line += f"  RESULTS DIFFER from {peer}'s"
                    all_agree = False
            print(line, flush=True)
    print_ratios("time", times)
    return all_agree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("sources", type=Path, nargs="*", default=KERNELS, help="CUDA files with BENCH comments")
    arguments = parser.parse_args()
    compiler = arguments.compiler.resolve()
    sources = [source.resolve() for source in arguments.sources]
    if not all(map(benchmarks_of, sources)):
        parser.error("each source needs a `// BENCH:` comment")
    try:
        report_model(compiler, sources)
    except ModelError as error:
        sys.exit(f"error: {error}")
    try:
        gpu = Gpu()
    except DriverError as error:
        print(f"\nThere is no GPU ({error}), so nothing is timed.")
        return
    if not report_times(compiler, sources, gpu):
        sys.exit(1)


if __name__ == "__main__":
    main()
