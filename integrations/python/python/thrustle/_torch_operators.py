"""Registers each operation as `torch.ops.thrustle.<name>`, for PyTorch's tracers and transforms."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from ._calls import (
    KEYS,
    NARROW,
    UNIQUE,
    Array,
    has_item_for_each_distinct_key,
    output_types,
    searches_one_row,
)
from ._torch import OPERATOR_NAMES, Torch, is_transformed, needs_gradient, run_operator

# Taking `Torch` from here makes sure that the operators which it calls exist.
__all__ = ["Torch"]

_SIGNATURE = "(Tensor[] arrays, Tensor? offsets, SymInt k, int flags) -> Tensor[]"


def _kernel(operation: int, arrays: list[Array], offsets: Array, k: int, flags: int) -> list[Array]:
    library = Torch(arrays[0])
    adopted = [library.adopt(array) for array in arrays]
    offsets = None if offsets is None else library.adopt(offsets)
    return library.run_on_memory(operation, flags, adopted, offsets, k)


def _fake(operation: int, arrays: list[Array], offsets: Array, k: int, flags: int) -> list[Array]:
    index = torch.int32 if flags & NARROW else torch.int64
    types = output_types(operation, flags, arrays, offsets, k, index)
    if operation == UNIQUE:
        count = torch.library.get_ctx().new_dynamic_size()
        are_short = has_item_for_each_distinct_key(flags)
        types = [((count,) if short else it[0], it[1]) for it, short in zip(types, are_short)]
    return [arrays[0].new_empty(shape, dtype=dtype) for shape, dtype in types]


def _batched(
    operation: int, info: Any, axes: Any, arrays: list[Array], offsets: Array, k: int, flags: int
) -> tuple[list[Array], list[int]]:
    if operation == UNIQUE:
        raise RuntimeError("the length of a unique depends on the data, so vmap cannot batch it")

    def leading(array: Array, axis: int | None) -> Array:
        return (
            array.expand(info.batch_size, *array.shape) if axis is None else array.movedim(axis, 0)
        )

    batches = [leading(array, axis) for array, axis in zip(arrays, axes[0])]
    if axes[0][0] is None and searches_one_row(operation, arrays[0]):
        batches[0] = arrays[0]
    if offsets is None:
        outputs = run_operator(operation, flags, batches, None, k)
    else:
        batches.insert(0, leading(offsets, axes[1]))
        # An empty batch learns the shapes of its outputs from a member of zeros.
        members = list(zip(*batches)) or [tuple(it.new_zeros(it.shape[1:]) for it in batches)]
        each = [run_operator(operation, flags, own, cuts, k) for cuts, *own in members]
        outputs = [torch.stack(parts)[: info.batch_size] for parts in zip(*each)]
    return outputs, [0] * len(outputs)


class _BelowAutograd(Torch):
    def run(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array = None, k: int = 0
    ) -> list[Array]:
        with torch._C._AutoDispatchBelowAutograd():
            return run_operator(operation, flags, arrays, offsets, k)


def _differentiable(
    operation: int, arrays: list[Array], offsets: Array, k: int, flags: int
) -> list[Array]:
    below = _BelowAutograd(arrays[0])
    inexact = [array for array in arrays if array.is_floating_point() or array.is_complex()]
    # In a compiled graph, only the tensors themselves show that forward-mode AD is on.
    tangents = (torch._unpack_dual(array, 0).tangent for array in inexact)
    if flags & KEYS and inexact and (is_transformed() or any(it is not None for it in tangents)):
        return below.run_by_indexing(operation, flags, arrays, offsets, k)
    if needs_gradient(flags, arrays):
        return below.run_with_gradient(operation, flags, arrays, offsets, k)
    return below.run(operation, flags, arrays, offsets, k)


def _register() -> Any:
    library = torch.library.Library("thrustle", "DEF")
    for operation, name in enumerate(OPERATOR_NAMES):
        waits = [torch.Tag.cudagraph_unsafe, torch.Tag.dynamic_output_shape]
        tags = [torch.Tag.pt2_compliant_tag, *(waits if operation == UNIQUE else [])]
        library.define(name + _SIGNATURE, tags=tags)
        kernel, differentiable, fake, batched = (
            functools.partial(rule, operation)
            for rule in (_kernel, _differentiable, _fake, _batched)
        )
        library.impl(name, kernel, "CompositeExplicitAutograd")
        library.impl(name, differentiable, "Autograd")
        torch.library.register_fake(f"thrustle::{name}", fake, lib=library)
        torch.library.register_vmap(f"thrustle::{name}", batched, lib=library)
    return library


# The operators last as long as this does.
_LIBRARY = _register()
