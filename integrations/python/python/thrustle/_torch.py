"""PyTorch's tensors. A call skips the dispatcher if nothing there would see it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch._C import _is_torch_function_mode_enabled, _is_tracing, _len_torch_dispatch_stack
from torch._subclasses.fake_tensor import FakeTensor
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.autograd import forward_ad
from torch.compiler import is_compiling

from . import _native
from ._calls import KEYS, NARROW, POSITIONS, SEARCH, SORT, UNIQUE, Array, output_types
from ._library import CODES, ROCM, Library

_NAMES = {getattr(torch, name): name for name in (*CODES, "complex64", "complex128")}
_CODES = {getattr(torch, name): code for name, code in CODES.items()}
# PyTorch cannot index these.
_SIGNED = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
_LITTLE_MEMORY = 1 << 20
_PLAIN = (torch.Tensor, torch.nn.Parameter)

# By the numbers of _calls.py. _torch_operators.py defines them.
OPERATOR_NAMES = ("sort", "sort_by_key", "top_k", "lexsort", "search", "unique")


def is_transformed() -> bool:
    """Whether this is inside a transform of `torch.func`, or forward-mode AD."""
    return bool(torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0)


def _is_observed() -> bool:
    """Whether something records or transforms this thread's calls."""
    return bool(
        is_compiling()
        or _len_torch_dispatch_stack()
        or _is_torch_function_mode_enabled()
        or _is_tracing()
        or is_transformed()
    )


def _are_plain(tensors: Sequence[Array]) -> bool:
    """Whether they are only memory, so that a call may skip the dispatcher."""
    if _is_observed():
        return False
    for it in tensors:
        if type(it) not in _PLAIN or it.is_neg() or it.is_conj() or it.is_meta:
            return False
    return True


def are_simple_rows(tensor: Array) -> bool:
    """Whether `run_natively` can take it as keys, with no other check. Most tensors are."""
    return bool(
        type(tensor) is torch.Tensor
        and not (_is_observed() or tensor.requires_grad or tensor.is_neg() or tensor.is_meta)
        and tensor.dtype in _CODES
        and tensor.layout is torch.strided
        and tensor.ndim
        and tensor.is_contiguous()
    )


def run_natively(
    operation: int, flags: int, arrays: Sequence[Array], offsets: Array, k: int
) -> list[Array]:
    """`Library.run` for contiguous tensors. It is written out, as short calls notice each step."""
    keys, last, place = arrays[0], arrays[-1], None
    if keys.is_cuda:
        if torch.version.hip:
            raise ValueError(ROCM)
        # As in the code that PyTorch's compiler writes: `cuda.current_stream` takes microseconds.
        device = keys.get_device()
        place = device, torch._C._cuda_getCurrentRawStream(device)
    elif not keys.is_cpu:
        raise ValueError(f"thrustle runs on the CPU and on CUDA, not on {keys.device}")

    index = torch.int32 if flags & NARROW else torch.int64
    if operation in (SORT, SEARCH):
        # `empty_like` takes half the time of `new_empty`.
        outputs = [torch.empty_like(keys)] if flags & KEYS else []
        if flags & POSITIONS:
            outputs.append(torch.empty_like(last, dtype=index))
    else:
        types = output_types(operation, flags, arrays, offsets, k, index)
        outputs = [keys.new_empty(*shape, dtype=dtype) for shape, dtype in types]

    def allocate(size: int) -> tuple[object, int]:
        scratch = keys.new_empty(size, dtype=torch.uint8)
        return scratch, scratch.data_ptr()

    count = _native.run(
        (operation, flags, keys.shape[-1], k, len(arrays)),
        [(it.data_ptr(), it.nbytes, _CODES.get(it.dtype, 0)) for it in (*arrays, *outputs)],
        None if offsets is None else (offsets.data_ptr(), offsets.nbytes, _CODES[offsets.dtype]),
        place,
        allocate,
    )
    return Torch(keys).shortened(outputs, flags, count) if operation == UNIQUE else outputs


def run_operator(
    operation: int, flags: int, arrays: Sequence[Array], offsets: Array, k: int
) -> list[Array]:
    operator = getattr(torch.ops.thrustle, OPERATOR_NAMES[operation]).default
    return list(operator(list(arrays), offsets, k, flags))


class Torch(Library):
    xp = torch
    codes = _CODES
    index = torch.int64

    def __init__(self, array: Array) -> None:
        self.device = array.device

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if error is not None and isinstance(error, torch.OutOfMemoryError):
            raise MemoryError(str(error)) from error

    def adopt(self, value: Any) -> Array:
        if not isinstance(value, torch.Tensor) or value.device != self.device:
            self.name = f"torch on {self.device}"
            return super().adopt(value)
        kind = type(value)
        # A subclass with a dispatch of its own may have no memory, or not all of its items.
        if kind not in _PLAIN and not is_compiling():
            is_wrapper = kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
            if is_wrapper and not issubclass(kind, (FakeTensor, FunctionalTensor)):
                raise TypeError(f"thrustle takes no {kind.__name__}: pass a plain tensor")
        if value.layout is not torch.strided or value.is_nested:
            raise TypeError(f"thrustle takes dense tensors, not nested ones or {value.layout}")
        return value

    def from_host(self, value: Any) -> Array:
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            # Unlike a copy from the host, this can be captured in a graph.
            whole = torch.int64 if value < 1 << 63 else torch.uint64
            dtype = torch.float64 if isinstance(value, float) else whole
            return torch.full((), value, dtype=dtype, device=self.device)
        return torch.tensor(np.asarray(value, order="C"), device=self.device)

    def copy(self, array: Array, destination: Array) -> None:
        destination.copy_(array)

    def can_read(self, array: Array) -> bool:
        return _are_plain([array]) and not (
            array.is_cuda and torch.cuda.is_current_stream_capturing()
        )

    def integer(self, value: Any) -> int:
        # A symbolic size must stay symbolic. Under `jit.trace` it is a tensor.
        if isinstance(value, (int, torch.SymInt)) or (
            torch.is_tensor(value) and torch.jit.is_tracing()
        ):
            return value  # type: ignore[no-any-return]
        return super().integer(value)

    def holds(self, condition: Any) -> bool:
        if is_compiling():
            torch._check(condition)
            return True
        return bool(condition)

    def name_of(self, dtype: Any) -> str:
        return _NAMES[dtype] if dtype in _NAMES else str(dtype).removeprefix("torch.")

    def can_move(self, dtype: Any) -> bool:
        return not self.name_of(dtype).startswith("q")

    def converted(self, array: Array, name: str) -> Array:
        return array.to(getattr(torch, name))

    def contiguous(self, array: Array) -> Array:
        return array.contiguous()

    def first(self, array: Array, count: int) -> Array:
        # A copy costs a launch, which is worth it only to free much memory.
        is_mostly_used = 2 * count >= array.shape[0] or array.nbytes < _LITTLE_MEMORY
        return array.resize_(count) if is_mostly_used else array[:count].clone()

    def take(self, array: Array, positions: Array) -> Array:
        if array.dtype in _SIGNED:
            return self.take(array.view(_SIGNED[array.dtype]), positions).view(array.dtype)
        trailing = array.shape[positions.ndim :]
        spread = positions.reshape(*positions.shape, *[1] * len(trailing))
        return array.gather(positions.ndim - 1, spread.expand(*positions.shape, *trailing))

    def one_item(self, value: float, dtype: Any) -> Array:
        return torch.full((1,), value, dtype=dtype, device=self.device)

    def detached(self, array: Array) -> Array:
        return array.detach()

    def run(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array = None, k: int = 0
    ) -> list[Array]:
        if isinstance(k, torch.Tensor):
            # `jit.trace` would freeze an operator's integer, but follows the end of a slice.
            if offsets is not None:
                raise TypeError("with offsets, jit.trace needs k to be a Python integer")
            return [it[..., :k].contiguous() for it in self.run(SORT, flags, arrays)]
        if not _are_plain(arrays if offsets is None else (*arrays, offsets)):
            return run_operator(operation, flags, arrays, offsets, k)
        if needs_gradient(flags, arrays):
            return self.run_with_gradient(operation, flags, arrays, offsets, k)
        return self.run_on_memory(operation, flags, arrays, offsets, k)

    def run_on_memory(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array, k: int
    ) -> list[Array]:
        offsets = None if offsets is None else offsets.contiguous()
        return run_natively(operation, flags, [it.contiguous() for it in arrays], offsets, k)

    def run_with_gradient(
        self, operation: int, flags: int, arrays: Sequence[Array], offsets: Array, k: int
    ) -> list[Array]:
        if operation != SORT:
            return self.run_by_indexing(operation, flags, arrays, offsets, k)
        return list(_Sort.apply(arrays[0], offsets, flags))[: 2 if flags & POSITIONS else 1]


def needs_gradient(flags: int, arrays: Sequence[Array]) -> bool:
    return bool(flags & KEYS and torch.is_grad_enabled() and any(it.requires_grad for it in arrays))


class _Sort(torch.autograd.Function):  # type: ignore[misc]
    """Faster than `run_by_indexing`: it needs no gather, and its gradient no atomics."""

    @staticmethod
    def forward(context: Any, keys: Array, offsets: Array, flags: int) -> tuple[Array, Array]:
        values, positions = Torch(keys).run(SORT, flags | POSITIONS, [keys], offsets)
        context.save_for_backward(positions)
        context.mark_non_differentiable(positions)
        context.set_materialize_grads(False)
        return values, positions

    @staticmethod
    def backward(context: Any, gradient: Array, _: None) -> tuple[Array, None, None]:
        if gradient is not None:
            gradient = gradient.new_empty(gradient.shape).scatter_(
                -1, *context.saved_tensors, gradient
            )
        return gradient, None, None
