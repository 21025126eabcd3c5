"""What the functions need of an array library, with the ways that most of them share."""

import math
import operator
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import ml_dtypes
import numpy as np

from . import _native
from ._calls import (
    DESCENDING,
    KEYS,
    POSITIONS,
    SORT,
    SORT_BY_KEY,
    UNIQUE,
    Array,
    has_item_for_each_distinct_key,
    output_types,
)

# The native number of each dtype that has an order. Any other is moved as uint8s, which are 0.
CODES = {name: code for code, name in enumerate(_native.DTYPES)}
NUMPY_CODES = {np.dtype(getattr(ml_dtypes, name, name)): code for name, code in CODES.items()}

# These belong to no library, so they are converted to that of the call.
LITERALS = (bool, int, float, complex, list, tuple, range, np.generic)

ROCM = "thrustle runs on the CPU and on NVIDIA's GPUs, not on ROCm"

# An address, a size in bytes and a dtype's number.
Buffer = tuple[int, int, int]


class Library:
    """The library and the device of a call's arrays. A call runs inside its `with`."""

    xp: Any = np
    codes: dict[Any, int] = NUMPY_CODES
    index: Any = np.dtype("int64")
    name = "numpy"

    # `typing.Self` needs Python 3.11.
    def __enter__(self) -> "Library":  # noqa: PYI034
        return self

    def __exit__(self, _kind: object, _error: BaseException | None, _trace: object) -> None:
        pass

    def adopt(self, value: Any) -> Array:
        """`value` as an array of this library and device, or an error."""
        if isinstance(value, LITERALS):
            return self.from_host(value)
        kind, device = type(value), getattr(value, "device", "the CPU")
        raise ValueError(
            f"the arrays are of {self.name}, and a {kind.__module__}.{kind.__name__} on {device}: "
            "move them together"
        )

    def from_host(self, value: Any) -> Array:
        return self.xp.asarray(value)

    def export(self, array: Array) -> Any:
        """As the caller's kind of array."""
        return array

    def destination(self, out: Any) -> Array:
        """An array that shares the memory of `out`, and can be written."""
        return self.adopt(out)

    def copy(self, array: Array, destination: Array) -> None:
        destination[...] = array

    def with_arithmetic(self, *arrays: Array) -> tuple["Library", Sequence[Array]]:
        """A library whose `xp` can compute with these arrays, and the arrays as it holds them."""
        return self, arrays

    def can_read(self, array: Array) -> bool:
        """Whether its values can be had now, which they cannot in a trace or a capture."""
        return True

    def for_unique(self, array: Array) -> AbstractContextManager[object]:
        """Inside this, the length of a result may depend on the values of `array`."""
        return nullcontext()

    def integer(self, value: Any) -> int:
        return operator.index(value)

    def holds(self, condition: Any) -> bool:
        """Tests a condition on sizes. A compiler that does not know them yet tests it when it does."""
        return bool(condition)

    def name_of(self, dtype: Any) -> str:
        return str(dtype.name)

    def can_move(self, dtype: Any) -> bool:
        """Whether its items are whole bytes that mean the same anywhere."""
        return not dtype.hasobject

    def converted(self, array: Array, name: str) -> Array:
        with np.errstate(over="ignore"):
            return array.astype(getattr(ml_dtypes, name, name))

    def is_less(self, left: Array, right: Array) -> Array:
        """`left < right` for floats of one dtype, exact for subnormal ones too."""
        return left < right

    def moveaxis(self, array: Array, source: int, destination: int) -> Array:
        return self.xp.moveaxis(array, source, destination)

    def reshape(self, array: Array, shape: tuple[int, ...]) -> Array:
        return array.reshape(shape)

    def unstacked(self, array: Array) -> list[Array]:
        return list(array)

    def contiguous(self, array: Array) -> Array:
        return array

    def start(self, array: Array, count: int) -> Array:
        """A view of the first items."""
        return array[:count]

    def first(self, array: Array, count: int) -> Array:
        """A copy of them, so that the rest can be freed."""
        return array[:count].copy()

    def take(self, array: Array, positions: Array) -> Array:
        """Along the last axis of `positions`, after which `array` may have more."""
        spread = positions.reshape((*positions.shape, *[1] * (array.ndim - positions.ndim)))
        return self.contiguous(self.xp.take_along_axis(array, spread, positions.ndim - 1))

    def take_best(self, keys: Array, positions: Array, offsets: Array, padding: float) -> Array:
        """The keys at the positions from TOP_K. With offsets, -1 stands for `padding`."""
        if offsets is None:
            return self.take(keys, positions)
        return self.xp.concatenate([keys, self.one_item(padding, keys.dtype)])[positions]

    def one_item(self, value: float, dtype: Any) -> Array:
        return self.xp.full((1,), value, dtype)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return self.xp.empty(shape, dtype)

    def buffer(self, array: Array) -> Buffer:
        return array.__array_interface__["data"][0], array.nbytes, self.codes.get(array.dtype, 0)

    def place(self) -> tuple[int, int] | None:
        """The GPU and the stream, or None for the CPU."""
        return None

    def allocate(self, size: int) -> tuple[object, int]:
        scratch = self.empty((size,), self.xp.uint8)
        return scratch, self.buffer(scratch)[0]

    def run(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array = None, k: int = 0
    ) -> list[Array]:
        """Runs an operation of _calls.py."""
        arrays = [self.contiguous(array) for array in arrays]
        offsets = None if offsets is None else self.contiguous(offsets)
        types = output_types(operation, flags, arrays, offsets, k, self.index)
        outputs = [self.empty(shape, dtype) for shape, dtype in types]
        count = _native.run(
            (operation, flags, arrays[0].shape[-1], k, len(arrays)),
            [self.buffer(array) for array in (*arrays, *outputs)],
            None if offsets is None else self.buffer(offsets),
            self.place(),
            self.allocate,
        )
        return self.shortened(outputs, flags, count) if operation == UNIQUE else outputs

    def shortened(self, outputs: Sequence[Array], flags: int, count: int) -> list[Array]:
        """Cuts the outputs of UNIQUE to its `count` of distinct keys."""
        are_short = has_item_for_each_distinct_key(flags)
        return [self.first(it, count) if short else it for it, short in zip(outputs, are_short)]

    def run_by_indexing(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array, k: int
    ) -> list[Array]:
        """As `run`, but the library itself picks the keys and the values, and so has their
        derivatives. Only PyTorch and JAX need it."""
        keys = arrays[0]
        if operation in (SORT, SORT_BY_KEY):
            (positions,) = self.run(SORT, flags & ~KEYS | POSITIONS, [self.detached(keys)], offsets)
            rest, picked = [], [self.take(array, positions) for array in arrays]
        else:
            _, positions, *rest = self.run(
                operation, flags | POSITIONS, [self.detached(keys)], offsets, k
            )
            worst = -math.inf if flags & DESCENDING else math.inf
            picked = [self.take_best(keys, positions, offsets, worst)]
        return picked + ([positions] if flags & POSITIONS else []) + rest

    def detached(self, array: Array) -> Array:
        return array
