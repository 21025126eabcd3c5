"""The GPU arrays of any other library, such as Numba.

We cannot use such a library's allocator or kernels. So a call takes its memory from CUDA, runs on the
legacy default stream, and waits, as does freeing that memory. What needs arithmetic is done by NumPy, on the host.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from . import _device_array as arrays
from . import _native
from ._calls import Array
from ._device_array import DLPACK_CUDA, LEGACY_STREAM, DeviceArray
from ._library import ROCM, Buffer, Library
from ._numpy import NumPy

_DLPACK_ROCM, _DLPACK_CUDA_MANAGED = 10, 13


def is_on_gpu(value: Any) -> bool:
    if hasattr(value, "__cuda_array_interface__"):
        return True
    kind = value.__dlpack_device__()[0] if hasattr(value, "__dlpack_device__") else None
    if kind == _DLPACK_ROCM:
        raise ValueError(ROCM)
    return kind in (DLPACK_CUDA, _DLPACK_CUDA_MANAGED)


class Foreign(Library):
    def __init__(self, array: Any) -> None:
        self.model = array
        self.device = arrays.imported(array, None)._device
        self.name = f"{type(array).__name__} on GPU {self.device}"

    def __exit__(self, _kind: object, _error: BaseException | None, _trace: object) -> None:
        _native.wait(self.device, LEGACY_STREAM)

    def adopt(self, value: Any) -> Array:
        array = arrays.imported(value, self.device) if is_on_gpu(value) else None
        return array if array and array._device == self.device else super().adopt(value)

    def from_host(self, value: Any) -> Array:
        return arrays.uploaded(self.device, value)

    def resident(self, array: Array) -> DeviceArray:
        """Takes the results of `with_arithmetic` too."""
        return array if isinstance(array, DeviceArray) else self.from_host(array)

    def export(self, array: Array) -> Any:
        array = self.resident(array)
        _native.wait(self.device, LEGACY_STREAM)
        if type(self.model).__module__.startswith("numba."):
            interface = array.__cuda_array_interface__ | {"typestr": array.dtype}
            return sys.modules["numba.cuda"].from_cuda_array_interface(interface, array)
        if hasattr(self.model, "__array_namespace__"):
            return self.model.__array_namespace__().from_dlpack(array)
        return array

    def destination(self, out: Any) -> Array:
        _, is_read_only = getattr(out, "__cuda_array_interface__", {"data": (0, False)})["data"]
        if is_read_only or not is_on_gpu(out):
            raise ValueError(f"out is a {type(out).__name__} that the GPU cannot write")
        return self.adopt(out)

    def copy(self, array: Array, destination: Array) -> None:
        arrays.copy_strided(destination, self.contiguous(array), packs=False)

    def with_arithmetic(self, *values: Array) -> tuple[Library, Sequence[Array]]:
        return NumPy(), [None if value is None else np.asarray(value) for value in values]

    def moveaxis(self, array: Array, source: int, destination: int) -> Array:
        array = self.resident(array)
        axes = [axis for axis in range(array.ndim) if axis != source]
        axes.insert(destination, source)
        shape, strides = (tuple(of[axis] for axis in axes) for of in (array.shape, array.strides))
        return replace(array, shape=shape, strides=strides)

    def reshape(self, array: Array, shape: tuple[int, ...]) -> Array:
        return arrays.reshaped(self.resident(array), shape)

    def unstacked(self, array: Array) -> list[Array]:
        row = replace(array, shape=array.shape[1:], strides=array.strides[1:])
        starts = (array._address + number * array.strides[0] for number in range(array.shape[0]))
        return [replace(row, _address=start) for start in starts]

    def contiguous(self, array: Array) -> Array:
        return arrays.packed(self.resident(array))

    def start(self, array: Array, count: int) -> Array:
        return replace(array, shape=(count,))

    def first(self, array: Array, count: int) -> Array:
        copy = self.empty((count,), array.dtype)
        arrays.copy_strided(self.start(array, count), copy, packs=True)
        return copy

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return arrays.allocated(self.device, shape, dtype)

    def buffer(self, array: Array) -> Buffer:
        return arrays.buffer_of(array)

    def place(self) -> tuple[int, int]:
        return self.device, LEGACY_STREAM
