"""Times thrustle beside PyTorch and CuPy on rows of float32, with Python's overhead and a wait."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import cupy
import thrustle
import torch

# The rows, their length, and k.
SHAPES = [
    (1, 151_936, 50),
    (64, 128_256, 50),
    (256, 262_144, 1024),
    (16_384, 256, 8),
    (4096, 4096, 64),
    (1, 1 << 24, 100),
]


def milliseconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(16):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) * 1e3


def contests(x: Any, k: int) -> dict[str, tuple[Callable[[], Any], Callable[[], Any]]]:
    same = cupy.from_dlpack(x)
    return {
        "torch.topk": (lambda: thrustle.topk(x, k)[0], lambda: x.topk(k).values),
        "torch.argsort": (
            lambda: thrustle.argsort(x, descending=True),
            lambda: x.argsort(dim=-1, descending=True, stable=True),
        ),
        "cupy.argsort": (lambda: thrustle.argsort(same), lambda: same.argsort(axis=-1)),
    }


def main() -> None:
    torch.manual_seed(1)
    ratios: dict[str, list[float]] = {"torch": [], "cupy": []}
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}")
    for rows, length, k in SHAPES:
        x = (
            torch.rand(rows, length, device="cuda") / torch.rand(rows, length, device="cuda")
        ).log()
        for name, (ours, theirs) in contests(x, k).items():
            if not (ours() == theirs()).all():
                raise SystemExit(f"the output differs from that of {name}")
            own, other = milliseconds(ours), milliseconds(theirs)
            ratios[name.partition(".")[0]].append(other / own)
            print(
                f"{rows} x {length}, k {k}: {own:.3f} ms, {name} {other:.3f} ms, ratio {other / own:.2f}"
            )
    for library, each in ratios.items():
        print(
            f"Against {library}: geometric mean {statistics.geometric_mean(each):.2f}, worst {min(each):.2f}"
        )


if __name__ == "__main__":
    main()
