"""An array as contiguous rows along one axis."""

import math
import operator
from typing import Any, NamedTuple

from . import _native
from ._libraries import Library

_COMPLEX = ("complex64", "complex128")


class Order(NamedTuple):
    dtype: str
    width: int
    descending: bool
    in_rows: bool


class Column(NamedTuple):
    capsule: object
    dtype: str
    descending: bool


class Rows:
    def __init__(self, library: Library, array: Any, axis: int | None) -> None:
        self.dtype = library.name_of(array.dtype)
        self.is_complex = self.dtype in _COMPLEX
        if self.dtype not in _native.DTYPES and not self.is_complex:
            raise TypeError(
                f"thrustle takes {', '.join([*_native.DTYPES, *_COMPLEX])}, not {self.dtype}"
            )
        # The native side has no complex numbers and no gradients, so the library picks such items.
        self.is_native = not (self.is_complex or library.needs_gradient(array))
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

    def columns(self, descending: bool = False) -> list[Column]:
        """Real keys that have its order, the most significant first."""
        if not self.is_complex:
            return [Column(self.capsule(), self.dtype, descending)]
        library, parts = self.library, (self.items.real, self.items.imag)
        keys = [(library.module.isnan(part), False) for part in parts]
        keys += [(part, descending) for part in parts]
        return [
            column for key, descends in keys for column in Rows(library, key, -1).columns(descends)
        ]

    def lexsort(self, columns: list[Column], *, in_rows: bool) -> Any:
        """As `argsort`, by keys of its shape."""
        library, count = self.library, math.prod(self.shape)
        if count > self.width:
            columns = Rows(library, library.row_numbers(count, self.width), 0).columns() + columns
        positions = library.positions(self.shape)
        _native.lexsort(library.place(), columns, library.capsule(positions))
        if in_rows and count > self.width:
            positions %= self.width
        return positions

    def argsort(self, descending: bool, *, in_rows: bool = False) -> Any:
        """Unless `in_rows`, its positions are in the whole array."""
        if self.is_complex:
            return self.lexsort(self.columns(bool(descending)), in_rows=in_rows)
        library, order = self.library, self.order(descending, in_rows=in_rows)
        positions = library.positions(self.shape)
        _native.argsort(library.place(), self.capsule(), library.capsule(positions), order)
        return positions

    def take(self, positions: Any) -> Any:
        """The items at positions in the whole array, with the axis back in its place."""
        library = self.library
        if not self.is_native:
            return self.swapped(self.items.reshape(-1)[positions])
        output = library.empty(tuple(positions.shape), self.items.dtype)
        _native.take(
            library.place(), self.capsule(), library.capsule(positions), library.capsule(output)
        )
        return self.swapped(output)
