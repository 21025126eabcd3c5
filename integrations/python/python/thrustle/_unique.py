"""The distinct values of an array."""

from typing import Any, NamedTuple, TypeVar, cast

from ._calls import (
    COUNTS,
    DISTINCT_NANS,
    INVERSE,
    KEYS,
    POSITIONS,
    RIGHT,
    SEARCH,
    SORT,
    UNIQUE,
    Array,
    has_item_for_each_distinct_key,
)
from ._keys import is_real, order_of, parts_of
from ._libraries import library_of
from ._library import Library
from ._rows import Rows, delivered

Values = TypeVar("Values")


class UniqueCountsResult(NamedTuple):
    values: Any
    counts: Any


class UniqueInverseResult(NamedTuple):
    values: Any
    inverse_indices: Any


class UniqueAllResult(NamedTuple):
    values: Any
    indices: Any
    inverse_indices: Any
    counts: Any


def unique(x: Values, /, *, out: Values | None = None) -> Values:
    """Returns the distinct values of `x`, flattened and sorted, with one NaN at most.

    It waits for the GPU, to learn how many there are. `out` may be longer than that, and its filled
    part is returned. A derivative goes to each value's first occurrence.
    """
    return cast(Values, _unique(x, 0, None if out is None else [out])[0])


def unique_values(x: Values, /, *, out: Values | None = None) -> Values:
    """As `unique`, but each NaN is distinct, as the array API has it."""
    return cast(Values, _unique(x, DISTINCT_NANS, None if out is None else [out])[0])


def unique_counts(x: Any, /, *, out: tuple[Any, Any] | None = None) -> UniqueCountsResult:
    """Returns `unique_values(x)`, and how often each occurs."""
    return UniqueCountsResult(*_unique(x, DISTINCT_NANS | COUNTS, out))


def unique_inverse(x: Any, /, *, out: tuple[Any, Any] | None = None) -> UniqueInverseResult:
    """Returns `unique_values(x)`, and the position in those of each item of `x`, in its shape."""
    return UniqueInverseResult(*_unique(x, DISTINCT_NANS | INVERSE, out))


def unique_all(x: Any, /, *, out: tuple[Any, Any, Any, Any] | None = None) -> UniqueAllResult:
    """Returns `unique_values(x)`, where each first occurs in the flattened `x`, and what
    `unique_inverse` and `unique_counts` add."""
    return UniqueAllResult(*_unique(x, DISTINCT_NANS | POSITIONS | INVERSE | COUNTS, out))


def _unique(x: Any, flags: int, out: Any) -> list[Any]:
    flags |= KEYS
    with library_of(x) as library:
        array = library.adopt(x)
        with library.for_unique(array):
            keys = Rows(library, array, None).of(array)
            if is_real(library, keys):
                results = library.run(UNIQUE, flags, [keys])
            else:
                computing, (keys,) = library.with_arithmetic(keys)
                results = _unique_by_parts(computing, keys, flags)
            are_short = has_item_for_each_distinct_key(flags)
            shape = tuple(array.shape)
            results = [
                it if short else library.reshape(it, shape) for it, short in zip(results, are_short)
            ]
        return delivered(library, results, out, may_be_longer=are_short)


def _unique_by_parts(library: Library, keys: Array, flags: int) -> list[Array]:
    """UNIQUE for keys that are not real."""
    order = order_of(library, keys, False)
    ordered = library.take(keys, order)
    is_nan = library.xp.isnan(ordered)
    differs = is_nan[1:]
    for part in parts_of(library, ordered):
        # It compares ranks, since to CuPy and JAX a subnormal number equals 0.
        (ranks,) = library.run(SEARCH, POSITIONS, [*library.run(SORT, KEYS, [part]), part])
        differs = differs | (ranks[1:] != ranks[:-1])
    firsts, inverse, counts = groups(
        library, order, differs if flags & DISTINCT_NANS else differs & ~is_nan[:-1]
    )
    outputs = {
        KEYS: library.take(keys, firsts),
        POSITIONS: firsts,
        INVERSE: inverse,
        COUNTS: counts,
    }
    return [output for flag, output in outputs.items() if flags & flag]


def groups(library: Library, order: Array, differs: Array) -> tuple[Array, Array, Array]:
    """Each group's first position, each item's group, and each group's size.

    `order` sorts the items, and `differs` says of each sorted item but the first whether it starts a group.
    """
    xp = library.xp
    heads = xp.concatenate([order[:1] >= 0, differs])
    (starts,), numbers = xp.where(heads), xp.cumsum(heads, 0) - 1
    (ends,) = library.run(SEARCH, POSITIONS | RIGHT, [numbers, numbers[starts]])
    (ranks,) = library.run(SORT, POSITIONS, [order])
    return order[starts], numbers[ranks], ends - starts
