"""PyTorch's own `sort`, `argsort`, `topk`, `unique` and `searchsorted`, run by thrustle.

They have PyTorch's signatures, results and layouts, and take a NaN for the greatest number. Each is
stable and sorted, whatever `stable` and `sorted` say. Importing this also registers the operators
that a saved program needs.
"""

from collections.abc import Sequence
from typing import Any

import torch

from ._calls import (
    COUNTS,
    DESCENDING,
    DISTINCT_NANS,
    INVERSE,
    KEYS,
    LEXSORT,
    NANS_FIRST,
    NARROW,
    POSITIONS,
    RIGHT,
    SEARCH,
    SORT,
    TOP_K,
    UNIQUE,
    Array,
)
from ._search import check_search_shapes, in_order
from ._torch import are_simple_rows, run_natively
from ._torch_operators import Torch
from ._unique import groups

__all__ = ["argsort", "searchsorted", "sort", "topk", "unique"]

_LARGEST_FIRST = DESCENDING | NANS_FIRST
_MOST_COLUMNS = 4096


def sort(
    input: torch.Tensor,
    dim: int = -1,
    descending: bool = False,
    *,
    stable: bool | None = False,
    out: Sequence[torch.Tensor] | None = None,
    axis: int | None = None,
) -> torch.return_types.sort:
    """As `torch.sort`."""
    flags = KEYS | POSITIONS | (_LARGEST_FIRST if descending else 0)
    results = _along(SORT, flags, input, dim if axis is None else axis)
    return torch.return_types.sort(results if out is None else _filled(out, results))


def argsort(
    input: torch.Tensor,
    dim: int = -1,
    descending: bool = False,
    *,
    stable: bool = False,
    out: torch.Tensor | None = None,
    axis: int | None = None,
) -> torch.Tensor:
    """As `torch.argsort`."""
    flags = POSITIONS | (_LARGEST_FIRST if descending else 0)
    results = _along(SORT, flags, input, dim if axis is None else axis)
    return (results if out is None else _filled([out], results))[0]


def topk(
    input: torch.Tensor,
    k: int,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    out: Sequence[torch.Tensor] | None = None,
    axis: int | None = None,
) -> torch.return_types.topk:
    """As `torch.topk`. Of equal values, it picks the first."""
    flags = KEYS | POSITIONS | (_LARGEST_FIRST if largest else 0)
    results = _along(TOP_K, flags, input, dim if axis is None else axis, k)
    return torch.return_types.topk(results if out is None else _filled(out, results))


def unique(
    input: torch.Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """As `torch.unique`. A derivative goes to each value's first occurrence."""
    library = _library(input, "input")
    if dim is None:
        wanted = (INVERSE if return_inverse else 0) | (COUNTS if return_counts else 0)
        results = library.run(UNIQUE, KEYS | DISTINCT_NANS | wanted, [input.flatten()])
        if return_inverse and input.ndim != 1:
            results[1] = results[1].reshape(input.shape)
    else:
        values, inverse, counts = _unique_slices(library, input, _checked_dim(input, dim))
        results = (
            [values] + ([inverse] if return_inverse else []) + ([counts] if return_counts else [])
        )
    return tuple(results) if len(results) > 1 else results[0]


def searchsorted(
    sorted_sequence: torch.Tensor,
    input: torch.Tensor | float,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    out: torch.Tensor | None = None,
    sorter: torch.Tensor | None = None,
) -> torch.Tensor:
    """As `torch.searchsorted`, but right also where the sequence ends in NaNs."""
    if side is not None and side != "right" and (side != "left" or right):
        raise RuntimeError(
            f"side is {side!r} and right is {right}: pass side='left' or 'right' alone"
        )
    flags = POSITIONS | (RIGHT if right or side == "right" else 0) | (NARROW if out_int32 else 0)
    results = _search(flags, sorted_sequence, input, sorter)
    return (results if out is None else _filled([out], results))[0]


def _search(flags: int, keys: Array, input: Array, sorter: Array) -> list[Array]:
    if (
        sorter is None
        and are_simple_rows(keys)
        and are_simple_rows(input)
        and keys.dtype is input.dtype
        and keys.device == input.device
        and (keys.ndim == 1 or keys.shape[:-1] == input.shape[:-1])
    ):
        return run_natively(SEARCH, flags, (keys, input), None, 0)
    library = _library(keys, "sorted_sequence")
    needles = library.adopt(input)
    check_search_shapes(keys, needles, RuntimeError)
    if keys.ndim != 1 and needles.ndim != keys.ndim:
        raise RuntimeError(f"input has {needles.ndim} dimensions, and sorted_sequence {keys.ndim}")
    if sorter is not None:
        keys = in_order(library, keys, library.adopt(sorter), RuntimeError)
    if needles.dtype is not keys.dtype:
        # `torch.result_type(keys, input)`, which `torch.compile` cannot trace.
        other = needles.new_empty([0] if needles.ndim else []) if torch.is_tensor(input) else input
        dtype = (keys.new_empty(0) * other).dtype
        keys, needles = keys.to(dtype), needles.to(dtype)
        _library(needles, "input")
    return library.run(SEARCH, flags, [keys, needles])


def _library(tensor: Array, argument: str) -> Torch:
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"{argument} must be a Tensor, not {type(tensor).__name__}")
    library = Torch(tensor)
    if library.adopt(tensor).dtype not in library.codes:
        raise RuntimeError(f"{argument} is of {tensor.dtype}, which thrustle.torch does not order")
    return library


def _checked_dim(input: Array, dim: int) -> int:
    if not isinstance(dim, int):
        if not hasattr(dim, "__index__"):
            raise TypeError(f"dim must be an integer, not {dim!r}")
        dim = dim.__index__()
    ndim: int = input.ndim or 1
    if not -ndim <= dim < ndim:
        raise IndexError(f"Dimension out of range: dim is {dim}, not in [{-ndim}, {ndim - 1}]")
    return dim % ndim


def _along(operation: int, flags: int, input: Array, dim: int, k: int = 0) -> list[Array]:
    if dim == -1 and are_simple_rows(input) and type(k) is int and 0 <= k <= input.shape[-1]:
        return run_natively(operation, flags, (input,), None, k)
    library, dim = _library(input, "input"), _checked_dim(input, dim)
    is_last = dim == input.ndim - 1
    keys = input if is_last else input.movedim(dim, -1) if input.ndim else input[None]
    if operation == TOP_K:
        k = library.integer(k)
        if not (library.holds(k >= 0) and library.holds(k <= keys.shape[-1])):
            raise RuntimeError(
                f"selected index k out of range: it is {k}, for {keys.shape[-1]} items"
            )
    if not input.ndim:
        return [it[0] for it in library.run(operation, flags, [keys], None, 1)]
    results = library.run(operation, flags, [keys], None, k)
    if is_last and (operation == TOP_K or input.is_contiguous()):
        return results
    # PyTorch's topk is contiguous, and its sort is laid out as its input is.
    results = [it.movedim(-1, dim) for it in results]
    if operation == TOP_K or input.is_contiguous():
        return [it.contiguous() for it in results]
    return [torch.empty_like(input, dtype=it.dtype).copy_(it) for it in results]


def _unique_slices(library: Torch, input: Array, dim: int) -> tuple[Array, Array, Array]:
    slices = input.movedim(dim, 0)
    if input.ndim == 0 or 0 in slices.shape[1:]:
        raise RuntimeError(f"dim is {dim}, and the slices of shape {tuple(input.shape)} are empty")
    table = slices[..., None].flatten(1)
    if torch.jit.is_tracing():
        raise RuntimeError("jit.trace cannot follow a unique along a dim")
    order = torch.arange(table.shape[0], device=input.device)
    # Each stable sort keeps the order by the less significant columns, which go first.
    for part in reversed(table.detach().split(_MOST_COLUMNS, 1)):
        columns = library.take(part, order).T.contiguous().unbind()
        order = order[library.run(LEXSORT, POSITIONS, columns)[0]]
    ordered = library.take(table.detach(), order)
    firsts, inverse, counts = groups(library, order, (ordered[1:] != ordered[:-1]).any(1))
    values = library.take(slices, firsts).movedim(0, dim)
    # PyTorch's own is contiguous only on CUDA.
    return values.contiguous() if input.is_cuda else values, inverse, counts


def _filled(out: Sequence[Array], results: Sequence[Array]) -> list[Array]:
    if not isinstance(out, (tuple, list)) or len(out) != len(results):
        raise TypeError(f"out must be a tuple of {len(results)} tensors")
    for tensor, result in zip(out, results):
        if not isinstance(tensor, torch.Tensor):
            raise TypeError(f"out must hold tensors, not {type(tensor).__name__}")
        if tensor.dtype != result.dtype or tensor.device != result.device:
            raise RuntimeError(
                f"out is of {tensor.dtype} on {tensor.device}, and the result of {result.dtype} "
                f"on {result.device}"
            )
        if result.requires_grad:
            raise RuntimeError("out= does not support automatic differentiation")
    for tensor, result in zip(out, results):
        (tensor if tensor.shape == result.shape else tensor.resize_(result.shape)).copy_(result)
    return list(out)
