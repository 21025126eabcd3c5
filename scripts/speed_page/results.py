"""The benchmark's rows, and the groups that the manual sums them up in."""

import csv
import re
import statistics
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

SHORT, LONG = (1 << 16, 1 << 25), (1 << 25, 1 << 28)


@dataclass(frozen=True)
class Row:
    name: str
    items: int
    ours_ms: float
    baseline: str
    ratio: float
    hardware: str


@dataclass(frozen=True)
class Results:
    rows: dict[str, Row]

    @classmethod
    def of_runs(cls, runs: Iterable[str]) -> "Results":
        """Each run is a path, or `LIMITS=path`, whose rows' names then start with `LIMITS/`."""
        rows = {}
        for run in runs:
            limits, path = run.split("=", 1) if re.match(r"sm_\d+=", run) else ("", run)
            with Path(path).open(newline="", encoding="utf-8-sig") as file:
                for it in csv.DictReader(file):
                    name = f"{limits}/{it['name']}".removeprefix("/")
                    items, ours, ratio = int(it["items"]), float(it["ours_ms"]), float(it["ratio"])
                    rows[name] = Row(name, items, ours, it["baseline"], ratio, it["hardware"])
        return cls(rows)

    def matching(self, pattern: str, lengths: tuple[int, int] = (0, 1 << 64)) -> list[Row]:
        """The rows whose names start with a regular expression, within those lengths."""
        low, high = lengths
        found = [
            it
            for it in self.rows.values()
            if re.match(pattern, it.name) and low <= it.items <= high
        ]
        if not found:
            raise KeyError(pattern)
        return found


def record(results: Results, path: Path) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(field.name for field in fields(Row))
        table.writerows(map(astuple, results.rows.values()))


def mean(rows: Iterable[Row]) -> float:
    return statistics.geometric_mean(row.ratio for row in rows)


def pairs(width: int) -> str:
    return rf"shapes/{width}-bit/\w+\+u32/"


# A label, the baseline, and the pattern of its rows. Python's come last.
GROUPS = [
    ("Sorts of 32-bit keys", "CUB", "shapes/32-bit/"),
    ("Sorts of 64-bit keys", "CUB", "shapes/64-bit/"),
    ("Sorts of 128-bit keys", "CUB", "shapes/128-bit/"),
    ("Sorts of 8 to 24 bits", "CUB", "shapes/(8|12|16|24)-bit/"),
    ("Sorts in segments", "CUB", "shapes/segments/"),
    ("Sorts by comparators", "CUB", "direct/merge/"),
    ("Top-k of one row", "CUB", r"top_k/\d+ of 1 x "),
    ("Strings", "CUB's merge sort", "tables/argsort(?!.*Host)"),
    ("Algorithms", "Thrust, CUB", "algorithms/.*cached/|fused/"),
    ("Sums of segments", "CUB", "reduce_segments/"),
    ("Functions", "CUDA C++", "functions/"),
    ("Staged sorts", "Host", "staged/"),
    ("Sorts on the CPU", "rayon, rdst, voracious", r"host/[uif]\d"),
    ("Algorithms on the CPU", "rayon", "host/fused/"),
    ("Python: sort", "PyTorch", "python/sort/"),
    ("Python: sort and gradient", "PyTorch", "python/gradient/"),
    ("Python: topk", "PyTorch", "python/topk/"),
    ("Python: lexsort", "PyTorch", "python/lexsort/"),
    ("Python: unique", "PyTorch", "python/unique/"),
    ("Python: up to 4,096 items", "PyTorch", "python/short/"),
    ("Python: under jit", "JAX", "python/jax/"),
    ("Python: argsort", "CuPy", "python/cupy/"),
]
