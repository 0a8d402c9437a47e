#!/usr/bin/env python3
"""The few calls of the CUDA driver that launch a kernel. As a program, prints the first GPU's sm, or fails."""

import sys
from collections.abc import Sequence
from ctypes import CDLL, addressof, byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p, create_string_buffer
from dataclasses import dataclass

COMPUTE_CAPABILITY_MAJOR = 75
COMPUTE_CAPABILITY_MINOR = 76
JIT_INPUT_PTX = 1


class DriverError(Exception):
    """There is no driver or no GPU, or a call failed."""


@dataclass(frozen=True)
class Argument:
    """The bytes of a parameter, or of a buffer in global memory whose address is the parameter."""

    data: bytes
    is_buffer: bool


@dataclass(frozen=True)
class Launch:
    kernel: str
    grid: Sequence[int]
    block: Sequence[int]
    arguments: Sequence[Argument]
    shared_bytes: int = 0


@dataclass(frozen=True)
class Outcome:
    arguments: list[bytes]
    """Each argument after the first run."""
    milliseconds: list[float]
    """The time of each run."""


class Gpu:
    """The first GPU."""

    def __init__(self) -> None:
        try:
            self.driver = CDLL("libcuda.so.1")
        except OSError as error:
            raise DriverError(f"no CUDA driver: {error}") from error
        device, major, minor, context = c_int(), c_int(), c_int(), c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDeviceGetAttribute", byref(major), COMPUTE_CAPABILITY_MAJOR, device)
        self.call("cuDeviceGetAttribute", byref(minor), COMPUTE_CAPABILITY_MINOR, device)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)
        self.sm = major.value * 10 + minor.value

    def call(self, function: str, *arguments: object) -> None:
        if status := self.driver[function](*arguments):
            name = c_char_p()
            self.driver.cuGetErrorName(status, byref(name))
            raise DriverError(f"{function}: {(name.value or b'unknown error').decode()}")

    def load(self, modules: Sequence[bytes]) -> c_void_p:
        """Loads one module of PTX or machine code, or links several of PTX."""
        module = c_void_p()
        if len(modules) == 1:
            self.call("cuModuleLoadData", byref(module), modules[0])
            return module
        linker, image = c_void_p(), c_void_p()
        self.call("cuLinkCreate_v2", 0, None, None, byref(linker))
        for ptx in modules:
            self.call("cuLinkAddData_v2", linker, JIT_INPUT_PTX, ptx, c_size_t(len(ptx) + 1), None, 0, None, None)
        self.call("cuLinkComplete", linker, byref(image), byref(c_size_t()))
        self.call("cuModuleLoadData", byref(module), image)
        self.call("cuLinkDestroy", linker)
        return module

    def run(self, modules: Sequence[bytes], launch: Launch, times: int = 1) -> Outcome:
        module, kernel = self.load(modules), c_void_p()
        self.call("cuModuleGetFunction", byref(kernel), module, launch.kernel.encode())
        host = [create_string_buffer(argument.data, len(argument.data)) for argument in launch.arguments]
        device = {index: c_uint64() for index, argument in enumerate(launch.arguments) if argument.is_buffer}
        for index, address in device.items():
            self.call("cuMemAlloc_v2", byref(address), c_size_t(len(host[index])))
            self.call("cuMemcpyHtoD_v2", address, host[index], c_size_t(len(host[index])))
        parameters = (c_void_p * len(host))(*(addressof(device.get(index, data)) for index, data in enumerate(host)))
        arguments = (kernel, *launch.grid, *launch.block, launch.shared_bytes, None, parameters, None)

        milliseconds = [self.timed_launch(arguments)]
        for index, address in device.items():
            self.call("cuMemcpyDtoH_v2", host[index], address, c_size_t(len(host[index])))
        milliseconds += [self.timed_launch(arguments) for _ in range(times - 1)]
        for address in device.values():
            self.call("cuMemFree_v2", address)
        self.call("cuModuleUnload", module)
        return Outcome([data.raw for data in host], milliseconds)

    def timed_launch(self, arguments: Sequence[object]) -> float:
        start, end, milliseconds = c_void_p(), c_void_p(), c_float()
        for event in start, end:
            self.call("cuEventCreate", byref(event), 0)
        self.call("cuEventRecord", start, None)
        self.call("cuLaunchKernel", *arguments)
        self.call("cuEventRecord", end, None)
        self.call("cuEventSynchronize", end)
        self.call("cuEventElapsedTime", byref(milliseconds), start, end)
        for event in start, end:
            self.call("cuEventDestroy_v2", event)
        return milliseconds.value


if __name__ == "__main__":
    try:
        print(Gpu().sm)
    except DriverError as error:
        sys.exit(str(error))
