"""Seeded random arrays, and their order by NumPy.

With THRUSTLE_TEST_GPU=require, a missing GPU library is a failure.
"""

import importlib
import os
import unittest

import ml_dtypes
import numpy as np

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_ENABLE_X64", "true")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")

BF16 = np.dtype(ml_dtypes.bfloat16)
DTYPES = [
    *map(np.dtype, ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]),
    *map(np.dtype, ["c8", "c16"]),
    BF16,
]
TIMES = [np.dtype("M8[ns]"), np.dtype("m8[s]")]
SHAPES = [(0,), (1,), (777,), (3, 0), (0, 4), (5, 300), (2, 3, 40), (2, 20_001)]


def needed(module, has_gpu=None):
    try:
        library = importlib.import_module(module)
        if has_gpu is None or has_gpu(library):
            return library
    except (ImportError, RuntimeError):
        pass
    if os.environ.get("THRUSTLE_TEST_GPU") == "require":
        raise AssertionError(f"no {module} for this device")
    raise unittest.SkipTest(f"no {module} for this device")


def draw(rng, shape, dtype):
    """With many ties, the type's limits, and for floats subnormals, and NaNs and zeros of both signs."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        pool = np.append(
            rng.integers(limits.min, limits.max, 200, dtype),
            np.array([limits.min, limits.max], dtype),
        )
    elif dtype.kind == "c":
        pool = draw(rng, (800,), np.finfo(dtype).dtype).view(dtype)
    elif dtype.kind in "mM":
        pool = draw(rng, (200,), np.dtype("i8")).view(dtype)
        pool[::9] = dtype.type("NaT", "s")
    elif dtype.kind == "b":
        pool = np.array([False, True])
    else:
        tiny = float(ml_dtypes.finfo(dtype).smallest_subnormal)
        odd = [np.nan, -np.nan, 0.0, -0.0, np.inf, -np.inf, tiny, 2 * tiny, -tiny]
        pool = np.append(rng.normal(size=20), odd).astype(dtype)
    return rng.choice(pool, shape)


def plain(array):
    """NumPy does not put a bfloat16's NaNs last, and with AVX-512 it missorts some float16s."""
    return array.astype("f4") if array.dtype in (BF16, np.float16) else array


def order(array, axis, descending):
    array = plain(array)
    if descending and array.dtype.kind in "mM":
        array = array.view("i8")
    if descending:
        array = -array if array.dtype.kind in "fc" else ~array
    return np.argsort(array, axis, kind="stable")


def worst(dtype, descending):
    if dtype.kind in "iub":
        limits = (False, True) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return np.array([limits[not descending]], dtype)
    return np.full(1, np.nan if dtype.kind in "cmM" else -np.inf if descending else np.inf, dtype)
