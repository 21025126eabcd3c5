"""Finds the library of a call's arrays. One is imported only once the caller has imported it."""

import sys
from typing import Any

import numpy as np

from ._foreign import Foreign, is_on_gpu
from ._library import LITERALS, Library
from ._numpy import NumPy, is_on_host


def library_of(*values: Any) -> Library:
    """That of the first array that NumPy does not own, or else NumPy."""
    on_host = None
    for value in values:
        if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            from ._torch_operators import Torch

            return Torch(value)
        if isinstance(value, (np.ndarray, *LITERALS)):
            continue
        if "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray):
            from ._cupy import CuPy

            return CuPy(value)
        if "jax" in sys.modules and isinstance(value, sys.modules["jax"].Array):
            from ._jax import Jax

            return Jax()
        if is_on_gpu(value):
            return Foreign(value)
        if not is_on_host(value):
            raise TypeError(
                f"thrustle takes arrays on the CPU and on CUDA, not a {type(value).__name__}"
            )
        on_host = value if on_host is None else on_host
    return NumPy(on_host)
