"""The tools and sources that the benchmarks use."""

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CUDA = Path(os.environ.get("CUDA_HOME", ROOT / ".tools/cuda"))
NVCC_HEADERS = ROOT / ".tools/wheels-headers/nvidia/cu13/include"
LLC = "llc-22"
MODEL_SM = 90
TIMED_RUNS = 5
KERNELS = sorted((ROOT / "testdata/bench").glob("*.cu"))
PROGRAMS = sorted((ROOT / "testdata/programs").glob("*.cu"))


def output_of(*command: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True, cwd=ROOT).stdout


def best_times(*commands: list[str | Path]) -> list[float]:
    """Each command's best wall time, in milliseconds. They take turns, so that noise meets them alike."""

    def milliseconds(command: list[str | Path]) -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, cwd=ROOT)
        return (time.perf_counter() - start) * 1000

    rounds = [[milliseconds(command) for command in commands] for _ in range(TIMED_RUNS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def clang_command(*arguments: str | Path) -> list[str | Path]:
    """It writes the IR that clang gives a back end, with libdevice linked in."""
    libdevice = ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", CUDA / "nvvm/libdevice/libdevice.10.bc")
    return ["clang-22", "@testdata/include/clang-flags", *libdevice, *arguments]


def compile_cuda(source: bytes, *flags: str) -> bytes:
    return output_of(*clang_command(*flags, "-"), stdin=source)


def compile_with_nvcc(source: Path, sm: int) -> bytes:
    """nvcc's PTX. An installation of CUDA has its own headers; beside NVIDIA's wheels they are in `NVCC_HEADERS`."""
    headers = ("-I", NVCC_HEADERS) if not (CUDA / "include/cuda_runtime.h").exists() else ()
    flags = ("-std=c++17", "-O3", f"-arch=sm_{sm}", "-include", "testdata/include/device.h", *headers)
    with tempfile.NamedTemporaryFile(suffix=".ptx") as ptx:
        output_of(CUDA / "bin/nvcc", *flags, "-ptx", source, "-o", ptx.name)
        return Path(ptx.name).read_bytes()


def backend_flags(sm: int = 80) -> list[str]:
    return [f"-mcpu=sm_{sm}", "-mattr=+ptx88", "-O3"]


def our_flags(sm: int = 80) -> list[str]:
    """llc and nvcc take CUDA's atomics as relaxed without being asked."""
    return [*backend_flags(sm), "--relaxed-atomics"]


@dataclass(frozen=True)
class MachineCode:
    cubin: bytes
    listing: str
    registers: dict[str, int]
    """Of each kernel, as is `local_bytes`."""
    local_bytes: dict[str, int]


def assemble(ptx: bytes, sm: int) -> MachineCode:
    with tempfile.NamedTemporaryFile() as cubin:
        command = (CUDA / "bin/ptxas", "-v", f"-arch=sm_{sm}", "-o", cubin.name, "-")
        report = subprocess.run(command, input=ptx, stderr=subprocess.PIPE, check=True).stderr.decode()
        kernels = re.findall(r"entry function '(\w+)'.*?(\d+) bytes stack frame.*?Used (\d+) reg", report, re.DOTALL)
        return MachineCode(
            Path(cubin.name).read_bytes(),
            output_of(CUDA / "bin/nvdisasm", "--print-code", "--print-instruction-encoding", cubin.name).decode(),
            registers={name: int(registers) for name, _, registers in kernels},
            local_bytes={name: int(frame) for name, frame, _ in kernels},
        )
