"""Compiles Triton kernels ahead of time, through ll2ptx and Triton's own ptxas, and writes their PTX."""

from pathlib import Path

import ll2ptx_triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def softmax(rows, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    cells = rows + tl.program_id(0) * width + columns
    row = tl.load(cells, mask=columns < width, other=-float("inf"))
    weights = tl.exp(row - tl.max(row))
    tl.store(cells, weights / tl.sum(weights), mask=columns < width)


@triton.jit
def square(matrix, product, BLOCK: tl.constexpr):
    cells = tl.arange(0, BLOCK)[:, None] * BLOCK + tl.arange(0, BLOCK)[None, :]
    tile = tl.load(matrix + cells)
    tl.store(product + cells, tl.dot(tile, tile) * 1e-7)


def build(kernel, capability, **signature):
    source = ASTSource(kernel, signature | {"BLOCK": "constexpr"}, {"BLOCK": 128})
    compiled = triton.compile(source, target=GPUTarget("cuda", capability, 32))
    assert compiled.metadata.name == kernel.__name__
    assert compiled.asm["cubin"].startswith(b"\x7fELF")
    Path(f"{kernel.__name__}.ptx").write_text(compiled.asm["ptx"])


ll2ptx_triton.install()
build(softmax, 80, rows="*fp32", width="i32")
for capability in (80, 90, 100):
    build(square, capability, matrix="*fp16", product="*fp32")
