"""Makes Triton compile its LLVM IR with ll2ptx. Call `install()` before the first kernel compiles."""

import hashlib
import importlib
import re
import subprocess
from typing import Any


def install(program: str = "ll2ptx") -> None:
    nvidia = importlib.import_module("triton.backends.nvidia.compiler")
    version = subprocess.run([program, "--version"], stdout=subprocess.PIPE, text=True, check=True).stdout

    def make_ptx(ir: str, metadata: dict[str, Any], options: Any, capability: int) -> str:
        flags = [
            "-mtriple=nvptx64-nvidia-cuda",
            f"-mcpu={nvidia.sm_arch_from_capability(capability)}",
            f"-mattr={nvidia.get_features(options, capability)}",
            f"-fp-contract={'fast' if options.enable_fp_fusion else 'on'}",
            "-nvptx-short-ptr",
            "-O3",
            "--debug-info=lines",
        ]
        ptx = subprocess.run([program, *flags], input=ir, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
        (metadata["name"],) = re.findall(r"^\.visible \.entry ([\w$]+)", ptx, re.MULTILINE)
        return ptx

    def hook(
        backend: Any = None, stages: Any = None, options: Any = None, language: Any = None, capability: int = 0
    ) -> tuple[str, str]:
        # Triton also calls this with no arguments, for a key that keeps our kernels apart in its cache.
        if isinstance(backend, nvidia.CUDABackend):
            stages["ptx"] = lambda ir, metadata: make_ptx(ir, metadata, options, capability)
        return version, hashlib.sha256(version.encode()).hexdigest()

    importlib.import_module("triton").knobs.runtime.add_stages_inspection_hook = hook
