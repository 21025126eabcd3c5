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


class Rows:
    def __init__(self, library: Library, array: Any, axis: int | None) -> None:
        self.dtype = library.dtype_name(array)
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

    def columns(self, descending: bool = False) -> list["Rows"]:
        """Real keys that have its order, the most significant first. Only complex ones can descend."""
        if not self.is_complex:
            return [self]
        parts = [-part if descending else part for part in (self.items.real, self.items.imag)]
        return [
            Rows(self.library, key, -1) for key in (*map(self.library.module.isnan, parts), *parts)
        ]

    def argsort(self, descending: bool, *, in_rows: bool = False) -> Any:
        """Unless `in_rows`, its positions are in the whole array."""
        if self.is_complex:
            return lexsort(self.columns(descending), in_rows=in_rows)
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


def lexsort(columns: list[Rows], *, in_rows: bool) -> Any:
    """As `Rows.argsort`, by real keys of one shape, the most significant first."""
    library, shape, width = columns[0].library, columns[0].shape, columns[0].width
    count = math.prod(shape)
    if count > width:
        columns = [Rows(library, library.row_numbers(count, width), 0), *columns]
    positions = library.positions(shape)
    keys = [(column.capsule(), column.dtype) for column in columns]
    _native.lexsort(library.place(), keys, library.capsule(positions))
    if in_rows and count > width:
        positions %= width
    return positions
