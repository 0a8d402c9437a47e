#!/usr/bin/env python3
"""Runs one kernel on the GPU, for `make gpu-test`. Each argument is a file, which gets its final bytes."""

import argparse
import sys
from pathlib import Path

from cuda_driver import Argument, DriverError, Gpu, Launch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel")
    parser.add_argument("--ptx", type=Path, action="append", required=True)
    parser.add_argument("--grid", type=int, nargs=3, default=[1, 1, 1])
    parser.add_argument("--block", type=int, nargs=3, default=[1, 1, 1])
    parser.add_argument("--shared", type=int, default=0)
    parser.add_argument("--value", dest="files", action="append", default=[], type=lambda name: (Path(name), False))
    parser.add_argument("--buffer", dest="files", action="append", type=lambda name: (Path(name), True))
    options = parser.parse_args()

    arguments = [Argument(path.read_bytes(), is_buffer) for path, is_buffer in options.files]
    launch = Launch(options.kernel, options.grid, options.block, arguments, options.shared)
    try:
        outcome = Gpu().run([path.read_bytes() for path in options.ptx], launch)
    except DriverError as error:
        sys.exit(str(error))
    for (path, _), data in zip(options.files, outcome.arguments, strict=True):
        path.write_bytes(data)


if __name__ == "__main__":
    main()
