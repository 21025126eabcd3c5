"""The few operations that every function is made of. src/call.rs runs them.

Each works along the last axis of its first array, the keys. With offsets, the keys have one
dimension, and positions count from its start. Saved PyTorch programs hold the numbers of these
flags, so they must never change.
"""

from collections.abc import Sequence
from typing import Any

Array = Any

# Gives the keys, their positions or both, as its flags say.
SORT = 0
# Gives each of its arrays in the keys' order. All but the keys may have trailing dimensions.
SORT_BY_KEY = 1
TOP_K = 2
# Its arrays are all keys, the most significant first.
LEXSORT = 3
# Its second array holds needles, and starts with the keys' leading dimensions.
SEARCH = 4
# Its positions are those of each key's first occurrence.
UNIQUE = 5

DESCENDING = 1
NANS_FIRST = 1 << 1
# These four choose the outputs, which come in this order.
KEYS = 1 << 2
POSITIONS = 1 << 3
INVERSE = 1 << 4
COUNTS = 1 << 5
DISTINCT_NANS = 1 << 6
RIGHT = 1 << 7
# Positions are int32.
NARROW = 1 << 8


def output_types(
    operation: int, flags: int, arrays: Sequence[Array], offsets: Array, k: int, index: Any
) -> list[tuple[tuple[int, ...], Any]]:
    """The shape and the dtype of each output. Those of UNIQUE have room for every key."""
    if operation == SORT_BY_KEY:
        return [(array.shape, array.dtype) for array in arrays]
    shape = arrays[-1].shape
    if operation == TOP_K:
        shape = (*shape[:-1], k) if offsets is None else (offsets.shape[0] - 1, k)
    types = [(shape, arrays[0].dtype)] if flags & KEYS else []
    return types + [(shape, index)] * (flags & (POSITIONS | INVERSE | COUNTS)).bit_count()


def has_item_for_each_distinct_key(flags: int) -> list[bool]:
    """For each output of UNIQUE, whether it is shorter than the keys."""
    return [flag != INVERSE for flag in (KEYS, POSITIONS, INVERSE, COUNTS) if flags & flag]


def searches_one_row(operation: int, keys: Array) -> bool:
    """Then a batch of needles can share the keys."""
    return bool(operation == SEARCH and keys.ndim == 1)
