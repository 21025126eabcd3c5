#!/usr/bin/env python3
"""Draws the README's chart from the shapes/ rows of the benchmark's CSV. Needs matplotlib.

cargo bench -- shapes/32-bit shapes/64-bit --with +u32/ --csv "$PWD/speed.csv"
scripts/plot_speed.py speed.csv docs/speed.svg
"""

import argparse
import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, GRID = "#333333", "#e3e3e3"
WIDTHS = (32, 64)
RATIO_TICKS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16)


@dataclass(frozen=True)
class Shape:
    label: str
    key_kind: str
    input: str
    colour: str
    marker: str

    def rows(self, width: int) -> str:
        """The name of its rows, without the length."""
        return f"shapes/{width}-bit/{self.key_kind}{width}+u32/{self.input}"


# Markers differ too, for readers who cannot tell the colours apart.
SHAPES = (
    Shape("Uniform", "u", "Uniform", "#0072b2", "o"),
    Shape("Normal floats", "f", "Normal", "#56b4e9", "s"),
    Shape("Timestamps", "u", "Timestamps", "#009e73", "^"),
    Shape("Ids by Zipf's law", "u", "Zipf", "#e69f00", "v"),
    Shape("Morton codes", "u", "Morton", "#d55e00", "D"),
    Shape("Dates", "u", "Dates", "#cc79a7", "P"),
)


@dataclass(frozen=True)
class Results:
    ratios: dict[str, dict[int, float]]
    """By the name of the rows, and then by length."""
    hardware: str


def read_results(path: Path) -> Results:
    wanted = {shape.rows(width) for shape in SHAPES for width in WIDTHS}
    ratios: dict[str, dict[int, float]] = defaultdict(dict)
    hardware = set()
    with path.open(newline="") as file:
        for record in csv.DictReader(file):
            name = record["name"].rpartition("/")[0]
            if name in wanted:
                ratios[name][int(record["items"])] = float(record["ratio"])
                hardware.add(record["hardware"])
    return Results(dict(ratios), ", ".join(sorted(hardware)))


def draw_panel(axes: Axes, width: int, results: Results) -> None:
    for shape in SHAPES:
        points = sorted(results.ratios.get(shape.rows(width), {}).items())
        lengths, ratios = [length for length, _ in points], [ratio for _, ratio in points]
        axes.plot(lengths, ratios, color=shape.colour, marker=shape.marker, ms=3, label=shape.label)
    axes.axhline(1, color=INK, linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks([10**power for power in range(4, 9)], ["10k", "100k", "1M", "10M", "100M"])
    axes.set_xlabel("Items")
    axes.set_title(f"{width}-bit keys, with u32 values", loc="left", fontsize=10)
    axes.grid(color=GRID, linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)


def draw(results: Results) -> Figure:
    """The ratios are on a logarithmic axis too, so that a loss shows as much as a win."""
    figure = Figure(figsize=(8.5, 4), layout="constrained")
    panels = figure.subplots(1, len(WIDTHS), sharex=True, sharey=True)
    for axes, width in zip(panels, WIDTHS, strict=True):
        draw_panel(axes, width, results)
    ratios = [ratio for line in results.ratios.values() for ratio in line.values()]
    first = panels[0]
    first.set_yscale("log")
    first.set_yticks(RATIO_TICKS, [f"{tick:g}×" for tick in RATIO_TICKS])
    first.set_ylim(min(*ratios, 1) / 1.1, max(*ratios, 1) * 1.1)
    first.set_ylabel("CUB's time over thrustle's")
    first.minorticks_off()
    figure.legend(
        handles=first.lines[: len(SHAPES)],
        loc="outside lower center",
        ncols=len(SHAPES),
        frameon=False,
        fontsize=9,
    )
    figure.suptitle(f"thrustle against CUB, on {results.hardware}", fontsize=11)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws the ratio to CUB against the length.")
    parser.add_argument("csv", type=Path, help="what the benchmark's --csv wrote")
    parser.add_argument("chart", type=Path, help="the image to write, such as docs/speed.svg")
    arguments = parser.parse_args()
    try:
        results = read_results(arguments.csv)
    except (OSError, KeyError, TypeError, ValueError) as error:
        parser.error(f"cannot read {arguments.csv} as the benchmark's CSV: {error!r}")
    if not results.ratios:
        parser.error(f"{arguments.csv} has no rows such as {SHAPES[0].rows(WIDTHS[0])}")
    # The same rows give the same file.
    matplotlib.rcParams["svg.hashsalt"] = "thrustle"
    # Text stays text, which takes a fraction of the bytes of its outlines.
    matplotlib.rcParams["svg.fonttype"] = "none"
    draw(results).savefig(arguments.chart, metadata={"Date": None})


if __name__ == "__main__":
    main()
