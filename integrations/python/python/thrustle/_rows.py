"""Turns `axis`, `offsets` and `out` into what the operations take, and their results back."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._calls import Array
from ._library import LITERALS, Library
from ._numpy import NumPy


class Rows:
    """The axis of some keys along which a call works, and any offsets that cut it into segments."""

    def __init__(
        self, library: Library, keys: Array, axis: int | None, offsets: Any = None
    ) -> None:
        self.library, self.ndim, self.is_flattened = library, keys.ndim, axis is None
        # None where it is already last.
        self.axis = None
        if axis is not None:
            axis = operator.index(axis)
            if not -self.ndim <= axis < self.ndim:
                raise np.exceptions.AxisError(axis, self.ndim)
            if axis % self.ndim != self.ndim - 1:
                self.axis = axis % self.ndim
        self.offsets = None if offsets is None else self._checked(offsets)

    def _checked(self, offsets: Any) -> Array:
        library = self.library
        if self.ndim != 1 and not self.is_flattened:
            raise ValueError(f"offsets need keys of one dimension, not {self.ndim}, or axis=None")
        is_numpy = isinstance(offsets, np.ndarray)
        offsets = library.from_host(NumPy().adopt(offsets)) if is_numpy else library.adopt(offsets)
        if offsets.ndim != 1 or offsets.shape[0] == 0:
            shape = tuple(offsets.shape)
            raise ValueError(f"offsets has shape {shape}: pass each segment's start, then the end")
        return as_positions(library, offsets, "offsets")

    def of(self, array: Array) -> Array:
        """Makes the axis the last of the keys' dimensions. `array` may have more after those."""
        if self.is_flattened:
            shape = tuple(array.shape)
            return self.library.reshape(array, (math.prod(shape[: self.ndim]), *shape[self.ndim :]))
        return (
            array if self.axis is None else self.library.moveaxis(array, self.axis, self.ndim - 1)
        )

    def restored(self, array: Array) -> Array:
        if self.axis is None:
            return array
        return self.library.contiguous(self.library.moveaxis(array, self.ndim - 1, self.axis))


def as_positions(library: Library, array: Array, argument: str) -> Array:
    """As int32 or int64."""
    name = library.name_of(array.dtype)
    if name in ("int32", "int64"):
        return array
    if not name.startswith(("int", "uint")):
        raise TypeError(f"{argument} must hold integers, not {name}")
    computing, (array,) = library.with_arithmetic(array)
    return computing.converted(array, "int64")


def delivered(
    library: Library, results: Sequence[Array], out: Any, *, may_be_longer: Sequence[bool] = ()
) -> list[Any]:
    """The results as the caller's arrays, or the arrays of `out`, filled with them.

    An array that `may_be_longer` than its result is filled from its start, and that part is returned.
    """
    if out is None:
        return [library.export(result) for result in results]
    if not isinstance(out, (tuple, list)) or len(out) != len(results):
        raise TypeError(f"out must be a tuple of {len(results)} arrays")
    destinations, returned = [], []
    for number, (result, given) in enumerate(zip(results, out)):
        if isinstance(given, LITERALS) or given is None:
            raise TypeError(f"out must hold arrays, not a {type(given).__name__}")
        destination, shape = library.destination(given), tuple(result.shape)
        is_cut = number < len(may_be_longer) and may_be_longer[number] and destination.ndim == 1
        if is_cut and destination.shape[0] > shape[0]:
            destination = library.start(destination, shape[0])
            given = library.export(destination)
        if tuple(destination.shape) != shape:
            raise ValueError(f"out has shape {tuple(destination.shape)}, and the result {shape}")
        own, needed = library.name_of(destination.dtype), library.name_of(result.dtype)
        if own != needed:
            raise TypeError(f"out holds {own}, and the result {needed}")
        destinations.append(destination)
        returned.append(given)
    for result, destination in zip(results, destinations):
        library.copy(result, destination)
    return returned


def delivered_alone(library: Library, result: Array, out: Any) -> Any:
    return library.export(result) if out is None else delivered(library, [result], [out])[0]
