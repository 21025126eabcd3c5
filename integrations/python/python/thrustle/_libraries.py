"""What differs between NumPy, CuPy, PyTorch and JAX. None is imported here."""

import functools
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple


class OnGpu(NamedTuple):
    device: int
    stream: int
    waits: bool
    scratch: Callable[[int], object]


class Library:
    """The library and the device of an array. By default it is called as NumPy is."""

    def __init__(self, module: Any, array: Any) -> None:
        self.module = module
        self.device = array.device

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Library) and (self.module, self.device) == (
            other.module,
            other.device,
        )

    def __str__(self) -> str:
        return f"{self.module.__name__} on {self.device}"

    def entered(self) -> AbstractContextManager[object]:
        """Makes the device the one on which the library allocates."""
        return nullcontext()

    def place(self) -> OnGpu | None:
        return None

    # Finding a name takes microseconds, which short calls would notice.
    @staticmethod
    @functools.lru_cache
    def name_of(dtype: Any) -> str:
        return str(dtype.name)

    def needs_gradient(self, array: Any) -> bool:
        return False

    def plain(self, array: Any) -> Any:
        """As an array that means only its items, or a TypeError."""
        return array

    def contiguous(self, array: Any) -> Any:
        return array

    def converted(self, array: Any, dtype: Any) -> Any:
        return array.astype(dtype, copy=False)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any:
        return self.module.empty(shape, dtype)

    def positions(self, shape: tuple[int, ...]) -> Any:
        return self.empty(shape, self.module.int64)

    def row_numbers(self, count: int, width: int) -> Any:
        return self.module.arange(count) // width

    def first(self, array: Any, count: int) -> Any:
        """A copy, so that the rest can be freed."""
        return array[:count].copy()

    def capsule(self, array: Any) -> object:
        # NumPy exports no bfloat16, and the native side goes by the dtype's name.
        return array.view(f"u{array.itemsize}").__dlpack__(max_version=(1, 0))

    def is_out_of_memory(self, error: RuntimeError) -> bool:
        return False

    def scratch(self, size: int) -> object:
        return self.capsule(self.empty((size,), self.module.uint8))


class NumPy(Library):
    def plain(self, array: Any) -> Any:
        if isinstance(array, self.module.ma.MaskedArray):
            raise TypeError("thrustle takes no MaskedArray: pass its filled() or compressed()")
        return self.module.asarray(array)

    def contiguous(self, array: Any) -> Any:
        return self.module.require(array, array.dtype.newbyteorder("="), "CA")


class CuPy(Library):
    def entered(self) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = self.module.cuda.Device(self.device.id)
        return device

    def place(self) -> OnGpu:
        return OnGpu(self.device.id, self.module.cuda.get_current_stream().ptr, False, self.scratch)

    def contiguous(self, array: Any) -> Any:
        return array if array.flags.c_contiguous else array.copy(order="C")

    def capsule(self, array: Any) -> object:
        exported = array if array.dtype.kind in "iuf" else array.view(f"u{array.itemsize}")
        return exported.__dlpack__(stream=-1)


class Torch(Library):
    def place(self) -> OnGpu | None:
        if self.device.type == "cpu":
            return None
        if self.device.type != "cuda":
            raise ValueError(f"thrustle runs on the CPU and on CUDA, not on {self.device}")
        # As in the code that PyTorch's compiler writes: `cuda.current_stream` takes microseconds.
        stream = self.module._C._cuda_getCurrentRawStream(self.device.index)
        return OnGpu(self.device.index, stream, False, self.scratch)

    @staticmethod
    @functools.lru_cache
    def name_of(dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def needs_gradient(self, array: Any) -> bool:
        return bool(array.requires_grad and self.module.is_grad_enabled())

    def plain(self, array: Any) -> Any:
        if array.layout != self.module.strided:
            raise TypeError(f"thrustle takes dense tensors, not {array.layout}")
        return array

    def contiguous(self, array: Any) -> Any:
        return (array.resolve_neg() if array.is_neg() else array).contiguous()

    def converted(self, array: Any, dtype: Any) -> Any:
        return array.to(dtype)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any:
        return self.module.empty(shape, dtype=dtype, device=self.device)

    def row_numbers(self, count: int, width: int) -> Any:
        return self.module.arange(count, device=self.device) // width

    def first(self, array: Any, count: int) -> Any:
        return array[:count].clone()

    def capsule(self, array: Any) -> object:
        # Unlike `__dlpack__`, this orders no streams, and takes a tenth of the time.
        return self.module.utils.dlpack.to_dlpack(array.detach() if array.requires_grad else array)

    def is_out_of_memory(self, error: RuntimeError) -> bool:
        return isinstance(error, self.module.cuda.OutOfMemoryError)


class Jax(Library):
    """JAX lends no stream. So a call runs on the legacy default one, after its inputs, and waits."""

    def __init__(self, module: Any, array: Any) -> None:
        if isinstance(array, module.core.Tracer):
            raise TypeError(
                "thrustle takes concrete JAX arrays: call it outside jit, grad and vmap"
            )
        if len(array.devices()) != 1:
            raise ValueError(f"thrustle takes an array on one device, not on {array.devices()}")
        self.module = module.numpy
        (self.device,) = array.devices()

    def place(self) -> OnGpu | None:
        if self.device.platform == "cpu":
            return None
        if self.device.platform != "gpu":
            raise ValueError(f"thrustle runs on the CPU and on CUDA, not on {self.device}")
        return OnGpu(self.device.local_hardware_id, 0, True, self.scratch)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any:
        return self.module.zeros(shape, dtype, device=self.device)

    def positions(self, shape: tuple[int, ...]) -> Any:
        return self.empty(shape, int)

    def row_numbers(self, count: int, width: int) -> Any:
        return self.module.arange(count, device=self.device) // width

    def capsule(self, array: Any) -> object:
        return array.block_until_ready().__dlpack__()

    def is_out_of_memory(self, error: RuntimeError) -> bool:
        return "RESOURCE_EXHAUSTED" in str(error)


_KINDS = (
    ("torch", "Tensor", Torch),
    ("numpy", "ndarray", NumPy),
    ("cupy", "ndarray", CuPy),
    ("jax", "Array", Jax),
)


def library_of(first: object, *others: object) -> Library:
    """That of all the arrays, which must agree."""
    for module_name, class_name, kind in _KINDS:
        module = sys.modules.get(module_name)
        if module is not None and isinstance(first, getattr(module, class_name)):
            library = kind(module, first)
            break
    else:
        raise TypeError(
            f"thrustle takes NumPy, PyTorch, CuPy and JAX arrays, not {type(first).__name__}"
        )
    for other in map(library_of, others):
        if other != library:
            raise ValueError(f"the arrays are of {library} and of {other}; move them together")
    return library
