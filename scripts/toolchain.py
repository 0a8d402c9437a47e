"""The tools and sources that both benchmarks use."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CUDA = Path(os.environ.get("CUDA_HOME", ROOT / ".tools/cuda"))
LLC = "llc-22"
KERNELS = sorted((ROOT / "testdata/bench").glob("*.cu"))
PROGRAMS = sorted((ROOT / "testdata/programs").glob("*.cu"))


def output_of(*command: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True, cwd=ROOT).stdout


def compile_cuda(source: bytes, *flags: str) -> bytes:
    """The IR that clang gives a back end, with libdevice linked in."""
    libdevice = ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", CUDA / "nvvm/libdevice/libdevice.10.bc")
    # Fusing is decided here, so that both back ends must compute the same bits.
    return output_of(
        "clang-22", "@testdata/include/clang-flags", "-ffp-contract=on", *libdevice, *flags, "-", stdin=source
    )


def backend_flags(sm: int = 80) -> list[str]:
    return [f"-mcpu=sm_{sm}", "-mattr=+ptx88", "-O3"]
