"""Fast stable sorts, top-k and searches for PyTorch, JAX, CuPy, Numba and NumPy arrays.

Each function returns contiguous arrays of the same library, on the same device. On a GPU it is
ordered on the caller's stream. `thrustle.torch` has PyTorch's own signatures.

Every order is stable. NaNs are equal, and last in either direction, as is NaT; -0.0 equals +0.0.
Complex numbers are ordered as in NumPy. Positions are int64, or in JAX its default integers.

`out` takes an array for each result, of its shape and dtype. The result is copied there, so that
may be any view, or an input.
"""

from ._device_array import DeviceArray
from ._native import VERSION as __version__
from ._search import searchsorted
from ._sorts import argsort, lexsort, sort, sort_by_key, topk
from ._unique import unique, unique_all, unique_counts, unique_inverse, unique_values

__all__ = [
    "DeviceArray",
    "__version__",
    "argsort",
    "lexsort",
    "searchsorted",
    "sort",
    "sort_by_key",
    "topk",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]
