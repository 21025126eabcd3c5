#!/usr/bin/env python3
"""Compares the CSVs that `cargo bench -- --csv FILE` wrote before and after a change.

A row has lost if every run after is slower than every run before, by more than the tolerance.
The exit status is 1 if a row has lost, and 2 if the files cannot be compared.
"""

import argparse
import csv
import math
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

Speeds = dict[str, list[float]]
"""By the name of a row, its speed in each run that has it. Higher is faster."""


def read_speeds(paths: list[Path], column: str) -> Speeds:
    speeds: Speeds = defaultdict(list)
    for path in paths:
        # A spreadsheet may add a byte order mark, and rows of empty cells.
        with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
            rows = csv.DictReader(file, restval="")
            if not {"name", column} <= set(rows.fieldnames or ()):
                raise ValueError(f"{path} is no UTF-8 CSV with the columns name and {column}")
            for row in (row for row in rows if any(row.values())):
                value = positive(row[column], f"{path}, line {rows.line_num}: {column}")
                speeds[row["name"]].append(value if column == "ratio" else 1 / value)
    return dict(speeds)


def positive(text: str, place: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"{place} is {text!r}, and not a positive number")


def report(before: Speeds, after: Speeds, tolerance: float) -> bool:
    """Prints the comparison, and returns whether a row has lost."""
    gains = {name: median(after[name]) / median(before[name]) for name in before if name in after}
    lost = [name for name in gains if max(after[name]) < min(before[name]) * (1 - tolerance / 100)]
    for title, lines in (
        ("Missing before", [name for name in after if name not in before]),
        ("Missing after", [name for name in before if name not in after]),
        (
            f"Lost more than {tolerance:g}% in every run",
            sorted(f"{gains[name]:.3f}  {name}" for name in lost),
        ),
    ):
        print(f"{title}: {len(lines)}", *lines, sep="\n  ")
    mean = geometric_mean(gains.values())
    print(f"Geometric mean of {len(gains)} rows: {mean:.3f} times as fast as before")
    return bool(lost)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for side in ("--before", "--after"):
        parser.add_argument(
            side, type=Path, nargs="+", action="extend", required=True, metavar="CSV"
        )
    parser.add_argument(
        "--tolerance",
        type=float,
        default=5,
        metavar="PERCENT",
        help="the share of its speed that a row may lose (default: 5)",
    )
    parser.add_argument(
        "--by",
        choices=("ours_ms", "ratio"),
        default="ours_ms",
        help="compare our time (the default), or the ratio to the baseline of the same run",
    )
    arguments = parser.parse_args()
    if not 0 <= arguments.tolerance < 100:
        parser.error("--tolerance is a percentage, from 0 to below 100")
    try:
        before = read_speeds(arguments.before, arguments.by)
        after = read_speeds(arguments.after, arguments.by)
    except (OSError, ValueError, csv.Error) as error:
        parser.error(str(error))
    if before.keys().isdisjoint(after):
        parser.error("no row is in both --before and --after")
    return int(report(before, after, arguments.tolerance))


if __name__ == "__main__":
    sys.exit(main())
