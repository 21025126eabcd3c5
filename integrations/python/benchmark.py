"""Times thrustle beside PyTorch, JAX and CuPy, by the wall clock and with a wait, and checks its results.

    python benchmark.py [GROUP...] [--csv FILE]

A ratio is the framework's time over ours. Each group ends with its geometric mean and its losses.
"""

import argparse
import csv
import functools
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import thrustle
import thrustle.torch as ours
import torch

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

SORTED_SHAPES = [(1 << 24,), (4096, 4096), (16_384, 1024), (131_072, 128)]
SORTED_DTYPES = ["uint8", "float16", "bfloat16", "int32", "float32", "int64", "float64"]
# The rows, their length, and k.
TOP_K_SHAPES = [
    (1, 151_936, 50),
    (64, 128_256, 50),
    (64, 128_256, 1024),
    (64, 131_072, 2048),
    (256, 262_144, 1024),
    (4096, 4096, 64),
    (1000, 50_000, 100),
    (1, 1 << 24, 100),
    (1, 1 << 24, 10_000),
    (16_384, 256, 8),
]


class Contest(NamedTuple):
    """Both calls take `arguments`, and return a sequence of arrays that must be equal."""

    name: str
    own: Callable[..., Any]
    other: Callable[..., Any]
    arguments: tuple[Any, ...]
    compared: slice = slice(None)


def random(shape: tuple[int, ...], name: str = "float32") -> Any:
    dtype = getattr(torch, name)
    if dtype.is_floating_point:
        return torch.randn(shape, device="cuda", dtype=dtype)
    limits = torch.iinfo(dtype)
    return torch.randint(limits.min, limits.max, shape, device="cuda", dtype=dtype)


def shown(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))


def stable_sort(x: Any) -> Any:
    return torch.sort(x, stable=True)


def sorts() -> Iterator[Contest]:
    for dtype in SORTED_DTYPES:
        for shape in SORTED_SHAPES:
            yield Contest(
                f"{dtype}/{shown(shape)}", ours.sort, stable_sort, (random(shape, dtype),)
            )


def top_k() -> Iterator[Contest]:
    for dtype in ("float32", "bfloat16"):
        for rows, length, k in TOP_K_SHAPES:
            name, arguments = (
                f"{dtype}/{k} of {rows} x {length}",
                (random((rows, length), dtype), k),
            )
            # PyTorch does not say which of equal values it picks.
            yield Contest(name, ours.topk, torch.topk, arguments, compared=slice(1))


def gradients() -> Iterator[Contest]:
    def with_gradient(sort: Callable[[Any], Any], x: Any, weights: Any) -> Any:
        return torch.autograd.grad(sort(x).values, x, weights)

    own, other = (functools.partial(with_gradient, sort) for sort in (ours.sort, stable_sort))
    for shape in SORTED_SHAPES:
        yield Contest(shown(shape), own, other, (random(shape).requires_grad_(), random(shape)))


def lexsorts() -> Iterator[Contest]:
    def by_two_argsorts(minor: Any, major: Any) -> Any:
        order = minor.argsort(stable=True)
        return [order.gather(-1, major.gather(-1, order).argsort(stable=True))]

    shape = (10_000, 1000)
    for name, major in [("floats", random(shape)), ("16 classes", random(shape, "int32") % 16)]:
        arguments = random(shape), major
        yield Contest(
            f"{name}/{shown(shape)}",
            lambda *keys: [thrustle.lexsort(keys)],
            by_two_argsorts,
            arguments,
        )


def uniques() -> Iterator[Contest]:
    for dtype in ("int32", "int64"):
        for length in (1 << 20, 1 << 24):
            for ids in (50_000, length):
                arguments = random((length,), dtype) % ids, True, True, True
                yield Contest(f"{dtype}/{length} below {ids}", ours.unique, torch.unique, arguments)


def short_calls() -> Iterator[Contest]:
    for shape in [(32,), (1000,), (4096,), (32, 128)]:
        x, name = random(shape), shown(shape)
        ordered, other_argsort = x.sort().values, functools.partial(torch.argsort, stable=True)
        yield Contest(f"sort/{name}", ours.sort, stable_sort, (x,))
        yield Contest(f"argsort/{name}", ours.argsort, other_argsort, (x,))
        yield Contest(f"thrustle.argsort/{name}", thrustle.argsort, other_argsort, (x,))
        yield Contest(f"topk/{name}", ours.topk, torch.topk, (x, 8))
        yield Contest(f"unique/{name}", ours.unique, torch.unique, (x,))
        yield Contest(f"searchsorted/{name}", ours.searchsorted, torch.searchsorted, (ordered, x))


def in_jax() -> Iterator[Contest]:
    import jax

    def waiting(function: Callable[..., Any]) -> Callable[..., Any]:
        jitted = jax.jit(function)
        return lambda *arrays: jax.block_until_ready(jitted(*arrays))

    calls: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
        "sort": (lambda x, _: thrustle.sort(x), lambda x, _: jax.numpy.sort(x)),
        "argsort": (lambda x, _: thrustle.argsort(x), lambda x, _: jax.numpy.argsort(x)),
        "sort_by_key": (thrustle.sort_by_key, jax.lax.sort_key_val),
        "top 50": (lambda x, _: thrustle.topk(x, 50), lambda x, _: jax.lax.top_k(x, 50)),
    }
    for shape in [(1 << 20,), (1 << 24,), (1024, 1024), (64, 131_072)]:
        arguments = tuple(jax.random.normal(jax.random.key(seed), shape) for seed in range(2))
        for name, (own, other) in calls.items():
            yield Contest(f"{name}/{shown(shape)}", waiting(own), waiting(other), arguments)


def in_cupy() -> Iterator[Contest]:
    import cupy

    for shape in SORTED_SHAPES:
        arguments = (cupy.from_dlpack(random(shape)),)
        yield Contest(f"argsort/{shown(shape)}", thrustle.argsort, cupy.argsort, arguments)


GROUPS = {
    "sort": sorts,
    "topk": top_k,
    "gradient": gradients,
    "lexsort": lexsorts,
    "unique": uniques,
    "short": short_calls,
    "jax": in_jax,
    "cupy": in_cupy,
}


def milliseconds(call: Callable[..., Any], arguments: tuple[Any, ...]) -> float:
    """The median of calls that go on for 0.05 s, and at least 9 times."""
    times: list[float] = []
    while len(times) < 9 or sum(times) < 0.05:
        start = time.perf_counter()
        call(*arguments)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def check(contest: Contest) -> None:
    results = (call(*contest.arguments) for call in (contest.own, contest.other))
    own, other = (it[contest.compared] if isinstance(it, (list, tuple)) else [it] for it in results)
    if not all((found == expected).all() for found, expected in zip(own, other, strict=True)):
        raise SystemExit(f"{contest.name}: the results differ")
    torch.cuda.synchronize()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--csv", default=os.devnull, help="also write the rows here")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    torch.manual_seed(1)
    hardware = f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
    print(hardware)
    with open(options.csv, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["name", "items", "ours_ms", "baseline", "baseline_ms", "ratio", "hardware"])
        for group in options.groups or GROUPS:
            ratios = {}
            for contest in GROUPS[group]():
                check(contest)
                name, calls = f"python/{group}/{contest.name}", (contest.own, contest.other)
                own, other = (milliseconds(call, contest.arguments) for call in calls)
                ratios[contest.name] = other / own
                print(f"{name:56} {own:8.3f} ms {other:8.3f} ms {other / own:6.2f}", flush=True)
                items = math.prod(contest.arguments[0].shape)
                baseline = {"jax": "JAX", "cupy": "CuPy"}.get(group, "PyTorch")
                table.writerow(
                    [
                        name,
                        items,
                        f"{own:.4f}",
                        baseline,
                        f"{other:.4f}",
                        f"{other / own:.4f}",
                        hardware,
                    ]
                )
            mean, losses = (
                statistics.geometric_mean(ratios.values()),
                sum(it < 1 for it in ratios.values()),
            )
            print(
                f"{group}: mean {mean:.2f}, worst {min(ratios.values()):.2f}, {losses} of {len(ratios)} lose\n"
            )


if __name__ == "__main__":
    main()
