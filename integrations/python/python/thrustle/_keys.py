"""Complex numbers and times, which the operations order through real keys that stand for them."""

from collections.abc import Sequence

from ._calls import DESCENDING, LEXSORT, POSITIONS, SORT, Array
from ._library import CODES, Library

_COMPLEX = ("complex64", "complex128")
_TIMES = ("datetime64", "timedelta64")


def is_real(library: Library, keys: Array) -> bool:
    """Whether the operations take these keys as they are. Keys with no order are a TypeError."""
    if keys.dtype in library.codes:
        return True
    name = library.name_of(keys.dtype)
    if name not in _COMPLEX and not name.startswith(_TIMES):
        raise TypeError(f"thrustle orders {', '.join([*CODES, *_COMPLEX, *_TIMES])}, not {name}")
    return False


def is_complex(library: Library, keys: Array) -> bool:
    return library.name_of(keys.dtype) in _COMPLEX


def parts_of(library: Library, keys: Array, descending: bool = False) -> list[Array]:
    """Real keys that stand for `keys`: two keys are equal if all their parts are."""
    if is_complex(library, keys):
        return [keys.real, keys.imag]
    # NaT is the least int64, which is last in a descending order. Less one, it wraps to the greatest.
    return [keys.view("int64") if descending else library.xp.subtract(keys.view("int64"), 1)]


def columns_of(library: Library, keys: Array, descending: bool = False) -> list[Array]:
    """Real keys that have the order of `keys` in that direction, the most significant first."""
    if is_real(library, keys):
        return [keys]
    parts = parts_of(library, keys, descending)
    if not is_complex(library, keys):
        return parts
    return [library.xp.isnan(part) != descending for part in parts] + parts


def order_of(library: Library, keys: Array, descending: bool, offsets: Array = None) -> Array:
    flags = POSITIONS | (DESCENDING if descending else 0)
    return library.run(LEXSORT, flags, columns_of(library, keys, descending), offsets)[0]


def ranks_of(library: Library, keys: Array, descending: bool = False) -> Array:
    """Where a stable sort puts each key."""
    return library.run(SORT, POSITIONS, [order_of(library, keys, descending)])[0]


def reordered(
    library: Library, arrays: Sequence[Array], descending: bool, offsets: Array
) -> list[Array]:
    """SORT_BY_KEY for keys that are not real."""
    library, (offsets, *arrays) = library.with_arithmetic(offsets, *arrays)
    order = order_of(library, arrays[0], descending, offsets)
    return [library.take(array, order) for array in arrays]
