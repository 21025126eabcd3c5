"""NumPy's arrays, and any others in host memory."""

from typing import Any

import numpy as np

from ._calls import Array
from ._library import Library


def is_on_host(value: Any) -> bool:
    """Whether it is an array that NumPy can view, such as a pandas column."""
    if hasattr(value, "__cuda_array_interface__") or isinstance(value, (str, bytes)):
        return False
    if hasattr(value, "__dlpack_device__") and not hasattr(value, "__array__"):
        # The CPU's own memory, and what CUDA has pinned.
        return value.__dlpack_device__()[0] in (1, 3)
    protocols = ("__array__", "__array_interface__", "__buffer__")
    return any(hasattr(value, protocol) for protocol in protocols)


class NumPy(Library):
    def __init__(self, array: Any = None) -> None:
        is_other = hasattr(array, "__array_namespace__") and not isinstance(array, np.ndarray)
        self.namespace = array.__array_namespace__() if is_other else np

    def adopt(self, value: Any) -> Array:
        array = self.viewed(value)
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))

    def viewed(self, value: Any) -> Array:
        if type(value) is np.ndarray:
            return value
        if isinstance(value, np.ma.MaskedArray):
            raise TypeError("thrustle takes no MaskedArray: pass its filled() or compressed()")
        if not is_on_host(value):
            return super().adopt(value)
        has_only_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        return np.from_dlpack(value) if has_only_dlpack else np.asarray(value)

    def export(self, array: Array) -> Any:
        return array if self.namespace is np else self.namespace.from_dlpack(array)

    def destination(self, out: Any) -> Array:
        view = self.viewed(out)
        # A conversion that copies gives new memory each time.
        is_shared = view.size == 0 or np.may_share_memory(view, self.viewed(out))
        if not (view.flags.writeable and is_shared):
            raise ValueError(f"out is a {type(out).__name__} that cannot be written")
        return view

    def contiguous(self, array: Array) -> Array:
        return array if array.flags.c_contiguous and array.flags.aligned else array.copy()
