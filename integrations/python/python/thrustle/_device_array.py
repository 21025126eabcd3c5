"""A view of GPU memory, which comes and goes by the CUDA array interface and by DLPack."""

import ctypes
import math
from dataclasses import dataclass, replace
from typing import Any

import ml_dtypes
import numpy as np

from . import _native
from ._library import NUMPY_CODES, Buffer

DLPACK_CUDA = 2
LEGACY_STREAM = 1
# DLPack's code for each family of dtypes.
_FAMILIES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


def _packed_strides(shape: tuple[int, ...], dtype: Any) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) * dtype.itemsize for axis in range(len(shape)))


@dataclass(frozen=True, eq=False)
class DeviceArray:
    """What a call returns for a GPU array whose own library it cannot make arrays of.

    It has `__cuda_array_interface__` and `__dlpack__`, and `numpy.asarray` downloads it. Its
    contents are ready for any stream.
    """

    _owner: object
    _address: int
    _device: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: Any

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def nbytes(self) -> int:
        return int(math.prod(self.shape) * self.dtype.itemsize)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (self._address, False),
            "shape": self.shape,
            "strides": None if is_packed(self) else self.strides,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "stream": None,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        family = self.dtype.name.rstrip("0123456789")
        codes = [code for code, name in _FAMILIES.items() if name == family]
        if copy or not codes or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a DeviceArray exports only numbers, and only where they lie")
        size = self.dtype.itemsize
        strides = [stride // size for stride in self.strides]
        description = self._address, self.shape, strides, (codes[0], 8 * size)
        return _native.make_capsule(self, self._device, description)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a DeviceArray cannot reach the host without a copy")
        source, array = packed(self), np.empty(self.shape, self.dtype)
        _native.download(self._device, buffer_of(source), (array.ctypes.data, array.nbytes, 0))
        return array if dtype is None else array.astype(dtype)


def allocated(device: int, shape: tuple[int, ...], dtype: Any) -> DeviceArray:
    dtype = np.dtype(dtype)
    memory = _native.DeviceMemory(device, math.prod(shape) * dtype.itemsize)
    return DeviceArray(memory, memory.address, device, shape, _packed_strides(shape, dtype), dtype)


def uploaded(device: int, value: Any) -> DeviceArray:
    source = np.asarray(value, order="C")
    array = allocated(device, source.shape, source.dtype)
    _native.upload(device, (source.ctypes.data, source.nbytes, 0), buffer_of(array))
    return array


def imported(value: Any, device: int | None) -> DeviceArray:
    """A view of `value`, once the work on its stream is done. Memory that is on no one GPU is taken
    to be on `device`, or else on the first."""
    if not hasattr(value, "__cuda_array_interface__"):
        return _from_dlpack(value)
    interface = value.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise TypeError(f"thrustle takes no {type(value).__name__} that has a mask")
    # The interface cannot name a bfloat16, and Numba leaves out the fields of a record.
    own = getattr(value, "dtype", None)
    dtype = own if isinstance(own, np.dtype) else np.dtype(interface["typestr"])
    if dtype.kind == "V" and dtype is not own and hasattr(value, "__dlpack__"):
        return _from_dlpack(value)
    shape, address = tuple(interface["shape"]), interface["data"][0]
    holder = _native.device_of(address) if math.prod(shape) else None
    device = holder if holder is not None else device or 0
    if interface.get("stream") is not None:
        _native.wait(device, interface["stream"])
    strides = tuple(interface.get("strides") or _packed_strides(shape, dtype))
    return DeviceArray(value, address, device, shape, strides, dtype)


def _from_dlpack(value: Any) -> DeviceArray:
    capsule = value.__dlpack__(stream=LEGACY_STREAM)
    owner, (address, shape, strides, (code, bits)) = _native.open_capsule(capsule)
    if code not in _FAMILIES or bits % 8:
        raise TypeError(f"thrustle does not take DLPack's dtype {code} of {bits} bits")
    name = "bool" if _FAMILIES[code] == "bool" else f"{_FAMILIES[code]}{bits}"
    dtype = np.dtype(getattr(ml_dtypes, name, name))
    # They wrap as addresses do, since CuPy 14 divides a negative stride as if it were unsigned.
    in_bytes = tuple(ctypes.c_int64(stride * dtype.itemsize).value for stride in strides)
    return DeviceArray(owner, address, value.__dlpack_device__()[1], tuple(shape), in_bytes, dtype)


def buffer_of(array: DeviceArray) -> Buffer:
    return array._address, array.nbytes, NUMPY_CODES.get(array.dtype, 0)


def is_packed(array: DeviceArray) -> bool:
    steps = zip(array.shape, array.strides, _packed_strides(array.shape, array.dtype))
    return array.nbytes == 0 or all(length == 1 or own == step for length, own, step in steps)


def packed(array: DeviceArray) -> DeviceArray:
    """The array itself if it is contiguous, or else a copy that is."""
    if is_packed(array):
        return array
    copy = allocated(array._device, array.shape, array.dtype)
    copy_strided(array, copy, packs=True)
    return copy


def reshaped(array: DeviceArray, shape: tuple[int, ...]) -> DeviceArray:
    return replace(packed(array), shape=shape, strides=_packed_strides(shape, array.dtype))


def copy_strided(view: DeviceArray, contiguous: DeviceArray, *, packs: bool) -> None:
    """Copies `view` to an array of its shape if it `packs`, or else back."""
    if view.nbytes == 0:
        return
    size, dimensions = view.dtype.itemsize, list(zip(view.shape, view.strides))
    # Whole contiguous rows move as one piece.
    while dimensions and (dimensions[-1][0] == 1 or dimensions[-1][1] == size):
        size *= dimensions.pop()[0]
    piece = math.gcd(size, *(stride for _, stride in dimensions))
    reaches = [(length - 1) * stride for length, stride in dimensions]
    below = -sum(reach for reach in reaches if reach < 0)
    layout = {
        "memory": (view._address - below, sum(map(abs, reaches)) + size, 0),
        "piece": piece,
        "first": below // piece,
        "dimensions": [(n, stride // piece) for n, stride in (*dimensions, (size // piece, piece))],
    }
    _native.copy_strided(view._device, layout, buffer_of(contiguous), packs)
