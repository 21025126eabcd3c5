"""Fast stable sorts, top-k and searches for PyTorch, CuPy, JAX and NumPy arrays.

Each function returns arrays of the same library, on the same device. On a GPU it is ordered on the
caller's current stream, and takes its outputs and its scratch from the caller's allocator.

Every order is stable. NaNs are equal, and last in either direction; -0.0 equals +0.0. Positions are
int64, or in JAX its default integers. Complex numbers are ordered as in NumPy.
"""

import operator
from collections.abc import Sequence
from typing import Any, Literal, TypeVar, cast

from . import _native
from ._libraries import Library, library_of
from ._rows import Rows

__all__ = ["argsort", "lexsort", "searchsorted", "sort", "sort_by_key", "topk", "unique"]

Array = TypeVar("Array")
Values = TypeVar("Values")


class _Calling:
    """Enters the device of some arrays, and reports its being full as a MemoryError."""

    def __init__(self, *arrays: object) -> None:
        self.library = library_of(*arrays)
        self.device = self.library.entered()

    def __enter__(self) -> Library:
        self.device.__enter__()
        return self.library

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.device.__exit__(None, None, None)
        if isinstance(error, RuntimeError) and self.library.is_out_of_memory(error):
            raise MemoryError(str(error)) from error


def sort(
    x: Array, /, *, axis: int | None = -1, descending: bool = False, stable: bool = True
) -> Array:
    """Returns a copy of `x` that is sorted along `axis`, or flattened if that is None.

    It is stable whatever `stable` says. A gradient flows through it.
    """
    with _Calling(x) as library:
        rows = Rows(library, x, axis)
        if not rows.is_native:
            return cast(Array, rows.take(rows.argsort(descending)))
        output = library.empty(rows.shape, rows.items.dtype)
        _native.sort(
            library.place(), rows.capsule(), library.capsule(output), rows.order(descending)
        )
        return cast(Array, rows.swapped(output))


def argsort(
    x: Array, /, *, axis: int | None = -1, descending: bool = False, stable: bool = True
) -> Array:
    """Returns the positions along `axis` that sort `x`. It is stable whatever `stable` says."""
    with _Calling(x) as library:
        rows = Rows(library, x, axis)
        return cast(Array, rows.swapped(rows.argsort(descending, in_rows=True)))


def sort_by_key(
    keys: Array, values: Values, /, *, axis: int | None = -1, descending: bool = False
) -> tuple[Array, Values]:
    """Returns `keys` sorted along `axis`, and `values`, of the same shape, in that order.

    Gradients flow through both.
    """
    with _Calling(keys, values) as library:
        _check_shapes([keys, values])
        of_keys, of_values = Rows(library, keys, axis), Rows(library, values, axis)
        positions = of_keys.argsort(descending)
        return of_keys.take(positions), of_values.take(positions)


def lexsort(keys: Sequence[Array] | Array, /, *, axis: int = -1) -> Array:
    """Returns the positions along `axis` that sort by several arrays of one shape.

    As in NumPy, the last is the most significant. One array stands for the sequence of its rows.
    """
    arrays: list[Any] = list(cast(Any, keys))
    if not arrays:
        raise ValueError("lexsort needs at least one array of keys")
    with _Calling(*arrays) as library:
        _check_shapes(arrays)
        of_keys = [Rows(library, array, axis) for array in reversed(arrays)]
        columns = [column for rows in of_keys for column in rows.columns()]
        return cast(Array, of_keys[0].swapped(of_keys[0].lexsort(columns, in_rows=True)))


def topk(
    x: Array, k: int, /, *, axis: int | None = -1, largest: bool = True
) -> tuple[Array, Array]:
    """Returns the `k` largest or smallest values along `axis`, in order, and their positions.

    They are the start of `sort`, so NaNs are the last to be picked. A gradient flows through the values.
    """
    with _Calling(x) as library:
        rows, k = Rows(library, x, axis), operator.index(k)
        if not 0 <= k <= rows.width:
            raise ValueError(f"k is {k}, and the axis has {rows.width} items")
        if rows.is_complex:
            positions = rows.argsort(largest)[..., :k]
            return rows.take(positions), rows.swapped(positions % max(rows.width, 1))
        shape = (*rows.shape[:-1], k)
        output, positions = library.empty(shape, rows.items.dtype), library.positions(shape)
        capsules = rows.capsule(), library.capsule(output), library.capsule(positions)
        _native.top_k(library.place(), *capsules, rows.order(largest, in_rows=True), k)
        if library.needs_gradient(x):
            output = rows.items.gather(-1, positions)
        return rows.swapped(output), rows.swapped(positions)


def unique(x: Array, /) -> Array:
    """Returns the distinct values of `x`, flattened and sorted, with one NaN at most.

    It waits for the GPU, to learn how many there are. It has no gradient, and refuses to drop one.
    """
    with _Calling(x) as library:
        if library.needs_gradient(x):
            raise ValueError("unique has no gradient, and x requires one: pass x.detach()")
        rows = Rows(library, x, None)
        if rows.is_complex:
            return cast(Array, _unique_complex(library, sort(rows.items)))
        output = library.empty(rows.shape, rows.items.dtype)
        count = _native.unique(
            library.place(), rows.capsule(), library.capsule(output), rows.order()
        )
        return cast(Array, library.first(output, count))


def searchsorted(x1: Array, x2: Array, /, *, side: Literal["left", "right"] = "left") -> Array:
    """Returns where each of `x2` would go in `x1`, which is sorted and has one dimension.

    That is before its equals, or with `side="right"` after them. Two dtypes are promoted to one.
    """
    if side not in ("left", "right"):
        raise ValueError(f"side is {side!r}, not 'left' or 'right'")
    keys, needles = cast(Any, x1), cast(Any, x2)
    with _Calling(keys, needles) as library:
        if keys.ndim != 1:
            raise ValueError(f"x1 has shape {tuple(keys.shape)}, and must have one dimension")
        dtype = (
            keys.dtype
            if keys.dtype == needles.dtype
            else library.module.promote_types(keys.dtype, needles.dtype)
        )
        rows, sought = (Rows(library, library.converted(it, dtype), None) for it in (keys, needles))
        if rows.is_complex:
            return cast(
                Array, _search_by_sorting(rows, sought, side == "right").reshape(needles.shape)
            )
        positions = library.positions(sought.shape)
        capsules = rows.capsule(), sought.capsule(), library.capsule(positions)
        _native.search(library.place(), *capsules, rows.order(), side == "right")
        return cast(Array, positions.reshape(needles.shape))


def _unique_complex(library: Library, items: Any) -> Any:
    """Of sorted items. It compares ranks, since to CuPy and JAX a subnormal number equals 0."""
    real, imaginary = (searchsorted(sort(part), part) for part in (items.real, items.imag))
    differs = (real[1:] != real[:-1]) | (imaginary[1:] != imaginary[:-1])
    later = items[1:][differs & ~library.module.isnan(items[:-1])]
    return library.module.concatenate([items[:1], later])


def _search_by_sorting(keys: Rows, needles: Rows, is_right: bool) -> Any:
    """A needle's rank among both arrays, less that among the needles, counts the keys before it."""
    both = [keys.items, needles.items] if is_right else [needles.items, keys.items]
    ranks = argsort(argsort(keys.library.module.concatenate(both)))
    of_needles = ranks[keys.width :] if is_right else ranks[: needles.width]
    return of_needles - argsort(argsort(needles.items))


def _check_shapes(arrays: list[Any]) -> None:
    shapes = [tuple(array.shape) for array in arrays]
    if any(shape != shapes[0] for shape in shapes):
        raise ValueError(f"the arrays must have one shape, and have {shapes}")
