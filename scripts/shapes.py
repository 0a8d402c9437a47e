"""Kernels of extreme shapes, on which a compiler's time may grow faster than its input. Each yields lines of IR."""

from collections.abc import Iterator

HEADER = 'target triple = "nvptx64-nvidia-cuda"\ndefine ptx_kernel void @kernel(ptr %data, i32 %v0) {\nb0:'


def footer(size: int) -> str:
    return f"  store i32 %v{size}, ptr %data\n  ret void\n}}"


def long_block(size: int) -> Iterator[str]:
    yield HEADER
    for n in range(size):
        yield f"  %at{n} = getelementptr i32, ptr %data, i32 {n * 7 % size}"
        yield f"  %old{n} = load i32, ptr %at{n}\n  store i32 %v{n}, ptr %at{n}"
        yield f"  %v{n + 1} = mul i32 %v{n}, %old{n}"
    yield footer(size)


def many_branches(size: int) -> Iterator[str]:
    yield HEADER
    for n in range(size):
        yield f"  %is{n} = icmp slt i32 %v{n}, {n}\n  br i1 %is{n}, label %side{n}, label %b{n + 1}"
        yield f"side{n}:\n  %read{n} = load volatile i32, ptr %data\n  br label %b{n + 1}"
        yield f"b{n + 1}:\n  %v{n + 1} = phi i32 [ %v{n}, %b{n} ], [ %read{n}, %side{n} ]"
    yield footer(size)


def deep_loops(size: int) -> Iterator[str]:
    yield HEADER
    for n in range(1, size + 1):
        yield f"  br label %b{n}\nb{n}:\n  %v{n} = phi i32 [ %v{n - 1}, %b{n - 1} ], [ %next{n}, %latch{n} ]"
    yield f"  br label %latch{size}"
    for n in range(size, 0, -1):
        yield f"latch{n}:\n  %next{n} = add i32 %v{n}, 3\n  %again{n} = icmp ult i32 %next{n}, {n}"
        yield f"  br i1 %again{n}, label %b{n}, label %latch{n - 1}"
    yield f"latch0:\n{footer(size)}"


def many_variables(size: int) -> Iterator[str]:
    yield HEADER
    yield from (f"  %slot{n} = alloca i32\n  store i32 {n}, ptr %slot{n}" for n in range(size))
    for n in range(size):
        yield f"  store i32 %v{n}, ptr %slot{n}\n  br label %b{n + 1}\nb{n + 1}:"
        yield f"  %old{n} = load i32, ptr %slot{n * 7 % size}\n  %v{n + 1} = mul i32 %v{n}, %old{n}"
    yield footer(size)


SHAPES = (long_block, many_branches, deep_loops, many_variables)
