"""CuPy's arrays."""

from typing import Any

import cupy

from ._calls import Array
from ._library import ROCM, Buffer, Library
from ._subnormals import FlushingLibrary


class CuPy(FlushingLibrary):
    xp = cupy

    def __init__(self, array: Array) -> None:
        if cupy.cuda.runtime.is_hip:
            raise ValueError(ROCM)
        self.device = array.device
        self.name = f"cupy on GPU {self.device.id}"

    def __enter__(self) -> Library:
        self.device.__enter__()
        return self

    def __exit__(self, _kind: object, _error: BaseException | None, _trace: object) -> None:
        self.device.__exit__(None, None, None)

    def adopt(self, value: Any) -> Array:
        is_own = isinstance(value, cupy.ndarray) and value.device == self.device
        return value if is_own else super().adopt(value)

    def can_read(self, array: Array) -> bool:
        return not cupy.cuda.get_current_stream().is_capturing()

    def contiguous(self, array: Array) -> Array:
        return array if array.flags.c_contiguous else array.copy(order="C")

    def buffer(self, array: Array) -> Buffer:
        return array.data.ptr, array.nbytes, self.codes.get(array.dtype, 0)

    def place(self) -> tuple[int, int]:
        return self.device.id, cupy.cuda.get_current_stream().ptr
