"""Compiles a Numba kernel ahead of time through ll2ptx, three ways, and writes its PTX."""

import math
from pathlib import Path
from types import SimpleNamespace

import ll2ptx_numba
from numba import cuda, types
from numba.cuda import dispatcher


@cuda.jit(device=True)
def warp_sum(value):
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_down_sync(0xFFFFFFFF, value, distance)
    return value


def sum_of_roots(values, total):
    value = values[cuda.threadIdx.x]
    if cuda.all_sync(0xFFFFFFFF, value >= 0):
        roots = warp_sum(math.sqrt(value))
        if cuda.laneid == 0:
            total[0] = roots


# Even ahead of time, Numba asks a GPU for its compute capability.
dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(8, 0))
ll2ptx_numba.install()
pointer = types.CPointer(types.float32)
for name, options in {
    "precise": {},
    "fast": {"fastmath": True},
    "unoptimized": {"lineinfo": True, "opt": False},
}.items():
    ptx, _ = cuda.compile_ptx(sum_of_roots, (pointer, pointer), cc=(8, 0), **options)
    assert ("sqrt.approx" in ptx) == (name == "fast")
    Path(f"{name}.ptx").write_text(ptx)
