"""JAX's arrays and tracers. Each operation is a custom call, which src/xla.rs handles."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _native
from ._calls import KEYS, UNIQUE, Array, output_types, searches_one_row
from ._library import NUMPY_CODES, Library
from ._numpy import NumPy
from ._subnormals import FlushingLibrary

for _handler, _platform in zip(_native.xla_handlers(), ("cpu", "CUDA")):
    jax.ffi.register_ffi_target("thrustle", jax.ffi.pycapsule(_handler), platform=_platform)


def _custom_call(
    operation: int, flags: int, k: int, arrays: Sequence[Array], offsets: Array
) -> Any:
    """Its last result is the number of distinct keys, and for other operations is empty."""
    index = Jax().index
    types = output_types(operation, flags, arrays, offsets, k, index)
    results = [jax.ShapeDtypeStruct(*it) for it in (*types, ((int(operation == UNIQUE),), index))]
    inputs = [*arrays] if offsets is None else [*arrays, offsets]
    words = [operation, flags, arrays[0].shape[-1], k, len(arrays)]
    for it in (*inputs, *results):
        words += math.prod(it.shape) * it.dtype.itemsize, NUMPY_CODES.get(it.dtype, 0)
    outputs = jax.ffi.ffi_call("thrustle", results)(*inputs, words=np.array(words, np.int64))
    return [_placed_like(output, inputs) for output in outputs]


def _placed_like(output: Array, inputs: Sequence[Array]) -> Array:
    """JAX takes a custom call's results to be equal on all devices. Ours vary as the inputs do."""
    types = [jax.typeof(array) for array in inputs]
    varying = frozenset().union(*(it.mat.varying for it in types))
    output = jax.lax.pcast(output, tuple(varying), to="varying")
    for it in types:
        if it.shape[:-1] == output.shape[:-1] and any(it.sharding.spec):
            last = it.sharding.spec[-1] if it.shape == output.shape else None
            return jax.sharding.reshard(output, jax.P(*it.sharding.spec[:-1], last))
    return output


def _batchable(operation: int, flags: int, k: int, arrays: Sequence[Array], offsets: Array) -> Any:
    call = jax.custom_batching.custom_vmap(
        lambda arrays, offsets: _custom_call(operation, flags, k, arrays, offsets)[:-1]
    )

    def batched(size: int, are_batched: Any, arrays: Sequence[Array], offsets: Array) -> Any:
        def leading(array: Array, is_batched: bool) -> Array:
            return array if is_batched else jnp.broadcast_to(array, (size, *array.shape))

        again = functools.partial(_batchable, operation, flags, k)
        batches = list(map(leading, arrays, are_batched[0]))
        if not are_batched[0][0] and searches_one_row(operation, arrays[0]):
            batches[0] = arrays[0]
        if offsets is None:
            outputs = again(batches, None)
        else:
            outputs = jax.lax.map(
                lambda it: again(*it), (batches, leading(offsets, are_batched[1]))
            )
        return outputs, [True] * len(outputs)

    call.def_vmap(batched)
    return list(call(list(arrays), offsets))


class _Opaque(Library):
    """Runs operations that JAX must not differentiate."""

    xp = jnp

    def detached(self, array: Array) -> Array:
        return jax.lax.stop_gradient(array)

    def run(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array = None, k: int = 0
    ) -> list[Array]:
        return list(_batchable(operation, flags, k, self.detached(arrays), offsets))


def _differentiable(operation: int, flags: int, k: int, arrays: list[Array], offsets: Array) -> Any:
    if not flags & KEYS or not any(jnp.issubdtype(it.dtype, jnp.inexact) for it in arrays):
        return _Opaque().run(operation, flags, arrays, offsets, k)

    def derivative(primals: Any, tangents: Any) -> Any:
        def by_indexing(arrays: list[Array]) -> list[Array]:
            return _Opaque().run_by_indexing(operation, flags, arrays, primals[1], k)

        return jax.jvp(by_indexing, primals[:1], tangents[:1])

    call = jax.custom_jvp(lambda arrays, offsets: _batchable(operation, flags, k, arrays, offsets))
    call.defjvp(derivative)
    return call(arrays, offsets)


_run = jax.jit(_differentiable, static_argnums=(0, 1, 2))
_run_unique = jax.jit(_custom_call, static_argnums=(0, 1, 2))


class Jax(FlushingLibrary):
    xp = jnp
    name = "jax"

    def __init__(self) -> None:
        self.index = jax.dtypes.canonicalize_dtype(np.int64)

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, RuntimeError) and "RESOURCE_EXHAUSTED" in str(error):
            raise MemoryError(str(error)) from error

    def adopt(self, value: Any) -> Array:
        if isinstance(value, jax.Array):
            return value
        return (
            self.from_host(NumPy().adopt(value))
            if isinstance(value, np.ndarray)
            else super().adopt(value)
        )

    def from_host(self, value: Any) -> Array:
        array = jnp.asarray(value)
        # Without `jax_enable_x64`, that wraps integers of 64 bits.
        is_whole = isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "iu"
        if is_whole and (value != value.astype(array.dtype)).any():
            raise ValueError(f"an array of {value.dtype} does not fit JAX's {array.dtype}")
        return array

    def destination(self, out: Any) -> Array:
        raise TypeError("JAX's arrays are immutable, so they take no out=")

    def can_read(self, array: Array) -> bool:
        return not isinstance(array, jax.core.Tracer)

    def can_move(self, dtype: Any) -> bool:
        return isinstance(dtype, np.dtype) and jax.dtypes.itemsize_bits(dtype) % 8 == 0

    def converted(self, array: Array, name: str) -> Array:
        return super().converted(array, jax.dtypes.canonicalize_dtype(name).name)

    def first(self, array: Array, count: int) -> Array:
        return array[:count]

    def run(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array = None, k: int = 0
    ) -> list[Array]:
        if operation != UNIQUE:
            return list(_run(operation, flags, k, list(arrays), offsets))
        *outputs, count = _run_unique(operation, flags, k, list(arrays), offsets)
        return self.shortened(outputs, flags, int(count[0]))

    def for_unique(self, array: Array) -> Any:
        if not self.can_read(array):
            raise TypeError(
                "the length of a unique depends on the data, so JAX cannot trace it: "
                "call it outside jit, vmap and grad"
            )
        return jax.ensure_compile_time_eval()
