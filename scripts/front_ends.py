"""Times whole compilations by clang, Triton and Numba, with their own back ends and with ours."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from toolchain import CUDA, KERNELS, LLC, ROOT, TIMED_RUNS, backend_flags, best_times, clang_command, our_flags

PYTHON = ROOT / ".tools/front-ends/bin/python"


@dataclass(frozen=True)
class Build:
    """Milliseconds from source to cubin, and those of them in the step from LLVM IR to PTX."""

    whole: float
    step: float


@dataclass(frozen=True)
class Comparison:
    """A build of each kernel, by us and by the peer."""

    front_end: str
    peer: str
    ours: list[Build]
    theirs: list[Build]

    def step_speedup(self) -> float:
        return geometric_mean(theirs.step / ours.step for ours, theirs in zip(self.ours, self.theirs, strict=True))

    def whole_speedup(self) -> float:
        return geometric_mean(theirs.whole / ours.whole for ours, theirs in zip(self.ours, self.theirs, strict=True))


def share_of_step(builds: list[Build]) -> float:
    return geometric_mean(build.step / build.whole for build in builds)


def compare_clang(compiler: Path) -> Comparison:
    comparison = Comparison("clang", "llc", [], [])
    with tempfile.TemporaryDirectory() as folder:
        ir, ptx = Path(folder, "kernel.ll"), Path(folder, "kernel.ptx")
        assemble: list[str | Path] = [CUDA / "bin/ptxas", "-arch=sm_80", ptx, "-o", os.devnull]
        for source in KERNELS:
            front, our_step, our_ptxas, their_step, their_ptxas = best_times(
                clang_command("-O3", source, "-o", ir),
                [compiler, *our_flags(), ir, "-o", ptx],
                assemble,
                [LLC, *backend_flags(), ir, "-o", ptx],
                assemble,
            )
            comparison.ours.append(Build(front + our_step + our_ptxas, our_step))
            comparison.theirs.append(Build(front + their_step + their_ptxas, their_step))
    return comparison


def time_in_python(front_end: str, back_end: str) -> list[Build]:
    program = ROOT / f"testdata/front-ends/time_{front_end.lower()}.py"
    with tempfile.TemporaryDirectory() as cache:
        variables = {"CUDA_HOME": str(CUDA), "TRITON_CACHE_DIR": cache, "TRITON_DEFAULT_FP_FUSION": "1"}
        lines = subprocess.check_output([PYTHON, "-B", program, back_end], env=os.environ | variables).splitlines()
    return [Build(**json.loads(line)) for line in lines]


def best_of(rounds: list[list[Build]]) -> list[Build]:
    by_kernel = zip(*rounds, strict=True)
    return [Build(min(run.whole for run in runs), min(run.step for run in runs)) for runs in by_kernel]


def compare_in_python(front_end: str, peer: str) -> Comparison:
    ours, theirs = [], []
    for _ in range(TIMED_RUNS):
        ours.append(time_in_python(front_end, "ll2ptx"))
        theirs.append(time_in_python(front_end, "stock"))
    return Comparison(front_end, peer, best_of(ours), best_of(theirs))


def report_front_ends(compiler: Path) -> list[Comparison]:
    """clang runs our program, Triton calls our library, and Numba our libNVVM."""
    print("\nFrom source to cubin, in geometric means: ours / the peer's")
    print(f"{'':8}{'peer':18}{'step, ms':>23}{'whole, ms':>23}{'share of step':>16}")
    comparisons = [
        compare_clang(compiler),
        compare_in_python("Triton", "its LLVM"),
        compare_in_python("Numba", "NVIDIA's libNVVM"),
    ]
    for comparison in comparisons:
        sides = comparison.ours, comparison.theirs
        steps = (geometric_mean(build.step for build in builds) for builds in sides)
        wholes = (geometric_mean(build.whole for build in builds) for builds in sides)
        row = f"{comparison.front_end:8}{comparison.peer:18}"
        row += "{:8.1f} /{:6.1f}{:6.1f}x".format(*steps, comparison.step_speedup())
        row += "{:8.0f} /{:6.0f}{:6.2f}x".format(*wholes, comparison.whole_speedup())
        row += "{:10.0%} /{:4.0%}".format(*map(share_of_step, sides))
        print(row)
    return comparisons
