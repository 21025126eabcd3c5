"""The sorts, and top-k."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from ._calls import DESCENDING, KEYS, LEXSORT, POSITIONS, SORT, SORT_BY_KEY, TOP_K
from ._keys import columns_of, is_real, order_of, ranks_of, reordered
from ._libraries import library_of
from ._library import Library
from ._rows import Rows, delivered, delivered_alone

Array = TypeVar("Array")
Values = TypeVar("Values")


def sort(
    x: Array,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    offsets: Any = None,
    out: Array | None = None,
) -> Array:
    """Returns a copy of `x` that is sorted along `axis`, or flattened if that is None.

    With `offsets`, each `x[offsets[i]:offsets[i + 1]]` is sorted by itself, and items outside them
    stay where they are. It is stable whatever `stable` says.
    """
    with library_of(x) as library:
        keys = library.adopt(x)
        rows = Rows(library, keys, axis, offsets)
        if is_real(library, keys):
            flags = KEYS | (DESCENDING if descending else 0)
            (result,) = library.run(SORT, flags, [rows.of(keys)], rows.offsets)
        else:
            (result,) = reordered(library, [rows.of(keys)], bool(descending), rows.offsets)
        return cast(Array, delivered_alone(library, rows.restored(result), out))


def argsort(
    x: Array,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    offsets: Any = None,
    out: Array | None = None,
) -> Array:
    """Returns the positions along `axis` that `sort` takes its items from.

    With `offsets`, they count from the start of `x`, not of their segment.
    """
    with library_of(x) as library:
        keys = library.adopt(x)
        rows = Rows(library, keys, axis, offsets)
        if is_real(library, keys):
            flags = POSITIONS | (DESCENDING if descending else 0)
            (order,) = library.run(SORT, flags, [rows.of(keys)], rows.offsets)
        else:
            computing, (keys, cuts) = library.with_arithmetic(rows.of(keys), rows.offsets)
            order = order_of(computing, keys, bool(descending), cuts)
        return cast(Array, delivered_alone(library, rows.restored(order), out))


def sort_by_key(
    keys: Array,
    values: Values,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    offsets: Any = None,
    out: tuple[Array, Values] | None = None,
) -> tuple[Array, Values]:
    """Returns `keys` as `sort` does, and `values` in that order.

    `values` is an array, or a tuple of arrays. Each starts with the shape of `keys`, and any
    dimensions after those move whole.
    """
    is_several = _holds_arrays(values)
    given = [keys, *cast(Any, values)] if is_several else [keys, values]
    if is_several and isinstance(out, tuple) and len(out) == 2 and _holds_arrays(out[1]):
        out = cast(Any, (out[0], *cast(Any, out[1])))
    with library_of(*given) as library:
        arrays = [library.adopt(array) for array in given]
        _check_values(library, arrays[0], arrays[1:])
        rows = Rows(library, arrays[0], axis, offsets)
        arrays = [rows.of(array) for array in arrays]
        if is_real(library, arrays[0]):
            flags = KEYS | (DESCENDING if descending else 0)
            results = library.run(SORT_BY_KEY, flags, arrays, rows.offsets)
        else:
            results = reordered(library, arrays, bool(descending), rows.offsets)
        ordered, *moved = delivered(library, [rows.restored(it) for it in results], out)
        return ordered, cast(Values, tuple(moved) if is_several else moved[0])


def lexsort(
    keys: Sequence[Array] | Array,
    /,
    *,
    axis: int = -1,
    offsets: Any = None,
    out: Array | None = None,
) -> Array:
    """Returns the positions along `axis` that sort by up to 4,096 arrays of one shape.

    As in NumPy, the last is the most significant. One array stands for the sequence of its rows.
    """
    is_sequence = isinstance(keys, (list, tuple)) or not _is_array(keys)
    given = list(cast(Any, keys)) if is_sequence else [keys]
    with library_of(*given) as library:
        arrays = [library.adopt(array) for array in given]
        arrays = arrays if is_sequence else library.unstacked(arrays[0])
        if not arrays:
            raise ValueError("lexsort needs at least one array of keys")
        shapes = [tuple(array.shape) for array in arrays]
        if any(shape != shapes[0] for shape in shapes):
            raise ValueError(f"the arrays must have one shape, and have {shapes}")
        rows = Rows(library, arrays[0], axis, offsets)
        columns = []
        for array in reversed(arrays):
            if is_real(library, array):
                columns.append(rows.of(array))
            else:
                computing, (array,) = library.with_arithmetic(rows.of(array))
                columns += columns_of(computing, array)
        (order,) = library.run(LEXSORT, POSITIONS, columns, rows.offsets)
        return cast(Array, delivered_alone(library, rows.restored(order), out))


def topk(
    x: Array,
    k: int,
    /,
    *,
    axis: int | None = -1,
    largest: bool = True,
    offsets: Any = None,
    out: tuple[Array, Array] | None = None,
) -> tuple[Array, Array]:
    """Returns the `k` largest or smallest values along `axis`, in order, and their positions.

    They are the start of `sort`, so NaNs are the last to be picked. With `offsets`, there is a row
    for each segment. A segment of fewer than `k` items pads its row with position -1 and the worst
    value: an infinity, the dtype's limit, or for complex numbers and times NaN and NaT.
    """
    with library_of(x) as library:
        keys = library.adopt(x)
        rows, k = Rows(library, keys, axis, offsets), library.integer(k)
        keys = rows.of(keys)
        if not (
            library.holds(k >= 0) and (offsets is not None or library.holds(k <= keys.shape[-1]))
        ):
            raise ValueError(f"k is {k}, and the axis has {keys.shape[-1]} items")
        if is_real(library, keys):
            flags = KEYS | POSITIONS | (DESCENDING if largest else 0)
            best, positions = library.run(TOP_K, flags, [keys], rows.offsets, k)
        else:
            computing, (keys, cuts) = library.with_arithmetic(keys, rows.offsets)
            ranks = ranks_of(computing, keys, bool(largest))
            _, positions = computing.run(TOP_K, KEYS | POSITIONS, [ranks], cuts, k)
            best = computing.take_best(keys, positions, cuts, math.nan)
        best, positions = delivered(library, [rows.restored(best), rows.restored(positions)], out)
        return best, positions


def _is_array(value: object) -> bool:
    if hasattr(value, "shape"):
        return len(value.shape) > 0
    return hasattr(value, "__cuda_array_interface__") or hasattr(value, "__dlpack__")


def _holds_arrays(values: object) -> bool:
    """A list of numbers or of lists is itself one array, and so is a tuple of numbers."""
    if not isinstance(values, (list, tuple)):
        return False
    lists = (list,) if isinstance(values, tuple) else ()
    return len(values) > 0 and all(isinstance(it, lists) or _is_array(it) for it in values)


def _check_values(library: Library, keys: Any, values: Sequence[Any]) -> None:
    for array in values:
        if tuple(array.shape)[: keys.ndim] != tuple(keys.shape):
            raise ValueError(
                f"the values have shape {tuple(array.shape)} and the keys {tuple(keys.shape)}: "
                "they must have one shape, but for the values' trailing dimensions"
            )
        if not library.can_move(array.dtype):
            raise TypeError(f"thrustle cannot move values of {library.name_of(array.dtype)}")
