"""An array as contiguous rows along one axis."""

import operator
from typing import Any, NamedTuple

from . import _native
from ._libraries import Library

_DTYPES = frozenset(
    ["bool", "float16", "bfloat16", "float32", "float64"]
    + [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
)


class Order(NamedTuple):
    dtype: str
    width: int
    descending: bool
    in_rows: bool


class Rows:
    def __init__(self, library: Library, array: Any, axis: int | None) -> None:
        self.dtype = library.dtype_name(array)
        if self.dtype not in _DTYPES:
            raise TypeError(f"thrustle takes booleans, integers and real floats, not {self.dtype}")
        array = library.plain(array)
        if axis is None:
            array, axis = array.reshape(-1), 0
        axis = operator.index(axis)
        if not -array.ndim <= axis < array.ndim:
            raise ValueError(f"axis {axis} is out of range for shape {tuple(array.shape)}")
        self.library = library
        self.axis = None if axis in (-1, array.ndim - 1) else axis
        self.items = library.contiguous(self.swapped(array))
        self.shape: tuple[int, ...] = tuple(self.items.shape)
        self.width = self.shape[-1]

    def swapped(self, array: Any) -> Any:
        """Moves the axis last, or back again."""
        return array if self.axis is None else array.swapaxes(self.axis, -1)

    def capsule(self) -> object:
        return self.library.capsule(self.items)

    def order(self, descending: bool = False, *, in_rows: bool = False) -> Order:
        return Order(self.dtype, self.width, bool(descending), in_rows)

    def argsort(self, descending: bool, *, in_rows: bool = False) -> Any:
        """Unless `in_rows`, its positions are in the whole array."""
        library, order = self.library, self.order(descending, in_rows=in_rows)
        positions = library.positions(self.shape)
        _native.argsort(library.place(), self.capsule(), library.capsule(positions), order)
        return positions

    def take(self, positions: Any) -> Any:
        """The items at positions in the whole array, with the axis back in its place."""
        library = self.library
        if library.needs_gradient(self.items):
            return self.swapped(self.items.reshape(-1)[positions])
        output = library.empty(tuple(positions.shape), self.items.dtype)
        _native.take(
            library.place(), self.capsule(), library.capsule(positions), library.capsule(output)
        )
        return self.swapped(output)
