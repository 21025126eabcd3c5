"""`searchsorted`, which compares real numbers of two dtypes exactly."""

import math
from typing import Any, Literal, NamedTuple, TypeVar, cast

from ._calls import KEYS, POSITIONS, RIGHT, SEARCH, SORT, Array
from ._keys import is_complex, is_real, parts_of, ranks_of
from ._libraries import library_of
from ._library import Library
from ._rows import as_positions, delivered_alone

Keys = TypeVar("Keys")


class _Number(NamedTuple):
    """What a dtype can hold. A float's exponent has `range` bits, and an integer has none."""

    digits: int
    range: int
    is_signed: bool


_NUMBERS = {
    "bool": _Number(1, 0, False),
    **{f"uint{bits}": _Number(bits, 0, False) for bits in (8, 16, 32, 64)},
    **{f"int{bits}": _Number(bits - 1, 0, True) for bits in (8, 16, 32, 64)},
    "float16": _Number(11, 5, True),
    "bfloat16": _Number(8, 8, True),
    "float32": _Number(24, 8, True),
    "float64": _Number(53, 11, True),
}


def searchsorted(
    x1: Keys,
    x2: Any,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: Any = None,
    out: Keys | None = None,
) -> Keys:
    """Returns where each of `x2` would go in `x1`: before its equals, or with "right" after them.

    `x1` is sorted along its last axis, or the positions `sorter` would sort it. If it has more
    dimensions, `x2` starts with the same leading ones, and each row is searched for its own needles.
    """
    if side not in ("left", "right"):
        raise ValueError(f"side is {side!r}, not 'left' or 'right'")
    with library_of(x1, x2) as library:
        keys, needles = library.adopt(x1), library.adopt(x2)
        check_search_shapes(keys, needles, ValueError)
        flags = POSITIONS | (RIGHT if side == "right" else 0)
        if sorter is not None:
            keys = in_order(library, keys, library.adopt(sorter), ValueError)
        if keys.dtype == needles.dtype and is_real(library, keys):
            (positions,) = library.run(SEARCH, flags, [keys, needles])
        else:
            positions = _search_other(library, keys, needles, flags)
        return cast(Keys, delivered_alone(library, positions, out))


def check_search_shapes(keys: Array, needles: Array, error: type[Exception]) -> None:
    if keys.ndim != 1 and (keys.ndim == 0 or needles.shape[: keys.ndim - 1] != keys.shape[:-1]):
        raise error(
            f"the sorted array has shape {tuple(keys.shape)} and the needles {tuple(needles.shape)}: "
            "it must have one dimension, or all but its last must lead theirs"
        )


def in_order(library: Library, keys: Array, sorter: Array, error: type[Exception]) -> Array:
    if sorter.shape != keys.shape:
        raise error(f"sorter has shape {tuple(sorter.shape)}, and the keys {tuple(keys.shape)}")
    library, (keys, sorter) = library.with_arithmetic(keys, as_positions(library, sorter, "sorter"))
    if library.can_read(sorter) and ((sorter < 0) | (sorter >= keys.shape[-1])).any():
        raise error(f"sorter has a position that is out of range for {keys.shape[-1]} keys")
    return library.take(keys, sorter)


def _search_other(library: Library, keys: Array, needles: Array, flags: int) -> Array:
    """For keys that are not real, or needles of another dtype."""
    if is_real(library, keys) & is_real(library, needles):
        return _search_mixed(library, keys, needles, flags)
    library, (keys, needles) = library.with_arithmetic(keys, needles)
    kinds = {library.name_of(array.dtype).partition("64")[0] for array in (keys, needles)}
    if kinds == {"datetime", "timedelta"}:
        raise TypeError(f"{keys.dtype} and {needles.dtype} cannot be compared")
    common = library.name_of(library.xp.promote_types(keys.dtype, needles.dtype))
    keys, needles = library.converted(keys, common), library.converted(needles, common)
    if not is_complex(library, keys):
        (keys,), (needles,) = parts_of(library, keys), parts_of(library, needles)
        return library.run(SEARCH, flags, [keys, library.xp.asarray(needles)])[0]
    # A needle's rank among both arrays, less that among the needles, counts the keys before it.
    width, count = keys.shape[-1], math.prod(needles.shape[keys.ndim - 1 :])
    rows = needles.reshape((*keys.shape[:-1], count))
    both = library.xp.concatenate([keys, rows] if flags & RIGHT else [rows, keys], -1)
    ranks = ranks_of(library, both)
    among_both = ranks[..., width:] if flags & RIGHT else ranks[..., :count]
    return (among_both - ranks_of(library, rows)).reshape(needles.shape)


def _search_mixed(library: Library, keys: Array, needles: Array, flags: int) -> Array:
    """No dtype may hold both, so each needle is rounded to a neighbour in the keys' dtype. One that
    went down lies after the keys that equal that neighbour, and one that went up lies before them."""
    name = library.name_of(keys.dtype)
    computing, (needles,) = library.with_arithmetic(needles)
    xp, of_needles = computing.xp, _NUMBERS[computing.name_of(needles.dtype)]
    if all(own >= needed for own, needed in zip(_NUMBERS[name], of_needles)):
        return library.run(SEARCH, flags, [keys, computing.converted(needles, name)])[0]

    # A dimension keeps NumPy's results from turning into scalars. A bool is searched as a uint8.
    near, went_down, went_up, is_below, is_above = _rounded(
        computing, needles[..., None], "uint8" if name == "bool" else name
    )
    bounds = [library.run(SEARCH, POSITIONS | side, [keys, near])[0] for side in (0, RIGHT)]
    _, (lower, upper) = library.with_arithmetic(*bounds)
    positions = (
        xp.where(went_up, lower, upper) if flags & RIGHT else xp.where(went_down, upper, lower)
    )
    return xp.where(is_below, 0, xp.where(is_above, keys.shape[-1], positions))[..., 0]


def _rounded(library: Library, needles: Array, name: str) -> tuple[Array, ...]:
    """The needles in that dtype, whether each went down or up, and whether it is below or above
    all that the dtype can hold."""
    own = library.name_of(needles.dtype)
    never = library.xp.zeros_like(needles, dtype=library.xp.bool)
    if _NUMBERS[own].range:
        needles = _widened(library, needles)
        if _NUMBERS[name].range:
            near, is_below, is_above = _stored(library, needles, name), never, never
        else:
            near, is_below, is_above = _truncated(library, needles, name)
        back = library.converted(near, library.name_of(needles.dtype))
        went_down, went_up = library.is_less(back, needles), library.is_less(needles, back)
        return near, went_down, went_up, is_below, is_above

    if _NUMBERS[name].range:
        near = _stored(library, needles, name)
        back, is_below, is_above = _truncated(library, _widened(library, near), own)
        # They are close, so their difference is right even where it wraps. PyTorch cannot compare
        # unsigned numbers.
        error = library.converted(back, "int64") - library.converted(needles, "int64")
        return (
            near,
            is_below | ((error < 0) & ~is_above),
            is_above | ((error > 0) & ~is_below),
            never,
            never,
        )
    near = library.converted(needles, name)
    was_negative = needles < 0 if _NUMBERS[own].is_signed else never
    is_negative = near < 0 if _NUMBERS[name].is_signed else never
    wrapped = (library.converted(near, own) != needles) | (is_negative != was_negative)
    return near, never, never, wrapped & was_negative, wrapped & ~was_negative


def _stored(library: Library, needles: Array, name: str) -> Array:
    """Converted to floats of that dtype. A compiler may skip a rounding that is widened again, so
    they pass through a sort of rows of one item, which it cannot see into."""
    return library.run(SORT, KEYS, [library.converted(needles, name)])[0]


def _widened(library: Library, floats: Array) -> Array:
    """As floats whose range holds every integer."""
    return library.converted(floats, "float32") if floats.dtype.itemsize < 4 else floats


def _truncated(library: Library, floats: Array, name: str) -> tuple[Array, Array, Array]:
    """As integers of that dtype, and whether each is below or above its range. A NaN is above."""
    limit = float(2 ** _NUMBERS[name].digits)
    is_below, is_above = floats < (-limit if _NUMBERS[name].is_signed else 0), ~(floats < limit)
    inside = library.xp.where(is_below | is_above, 0, floats)
    return library.converted(inside, name), is_below, is_above
