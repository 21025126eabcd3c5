"""The charts. Ratios are on logarithmic axes, so that a loss shows as much as a win."""

import base64
from pathlib import Path

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from .results import GROUPS, Results, mean

INK, GRID, BLUE = "#333333", "#e3e3e3", "#0072b2"
# A label, the kind of number, the benchmark's name for the keys, a colour and a marker. Markers
# differ too, for readers who cannot tell the colours apart.
KEYS = (
    ("Uniform", "u", "Uniform", BLUE, "o"),
    ("Normal floats", "f", "Normal", "#56b4e9", "s"),
    ("Timestamps", "u", "Timestamps", "#009e73", "^"),
    ("Ids by Zipf's law", "u", "Zipf", "#e69f00", "v"),
    ("Morton codes", "u", "Morton", "#d55e00", "D"),
    ("Dates", "u", "Dates", "#cc79a7", "P"),
)


def mark_ratios(axis: Axis, ratios: tuple[float, ...]) -> None:
    axis.set_ticks(ratios, [f"{ratio:g}×" for ratio in ratios])
    axis.set_minor_locator(NullLocator())


def by_length(results: Results) -> Figure:
    figure = Figure(figsize=(8.5, 4), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, width in zip(panels, (32, 64), strict=True):
        for label, kind, keys, colour, marker in KEYS:
            rows = results.matching(rf"shapes/{width}-bit/{kind}{width}\+u32/{keys}/")
            lengths, ratios = zip(*sorted((row.items, row.ratio) for row in rows))
            axes.loglog(lengths, ratios, color=colour, marker=marker, ms=3, label=label)
        axes.axhline(1, color=INK, linewidth=0.8)
        axes.set_xticks([10**power for power in range(4, 9)], ["10k", "100k", "1M", "10M", "100M"])
        axes.set_xlabel("Items")
        axes.set_title(f"{width}-bit keys, with u32 values", loc="left", fontsize=10)
    mark_ratios(panels[0].yaxis, (1, 1.5, 2, 3, 4))
    panels[0].set_ylabel("CUB's time over thrustle's")
    lines = panels[0].lines[: len(KEYS)]
    figure.legend(
        handles=lines, loc="outside lower center", ncols=len(KEYS), frameon=False, fontsize=9
    )
    return figure


def by_group(results: Results) -> Figure:
    figure = Figure(figsize=(8.5, 6), layout="constrained")
    axes = figure.subplots()
    for place, (*_, pattern) in enumerate(GROUPS):
        rows = results.matching(pattern)
        ratios = [row.ratio for row in rows]
        axes.semilogx([min(ratios), max(ratios)], [place, place], color="#a6cee3", linewidth=4)
        axes.plot(mean(rows), place, "o", color=BLUE)
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.set_yticks(range(len(GROUPS)), [f"{label} / {baseline}" for label, baseline, _ in GROUPS])
    axes.invert_yaxis()
    mark_ratios(axes.xaxis, (0.25, 0.5, 1, 2, 4, 10, 30, 100))
    axes.set_xlabel("The baseline's time over thrustle's: worst, mean and best")
    return figure


def write_charts(results: Results, folder: Path) -> None:
    # The same rows give the same files. Text stays text, which is far smaller than its outlines.
    matplotlib.rcParams.update({"svg.hashsalt": "thrustle", "svg.fonttype": "none"})
    links = ""
    for name, draw in (("by-length", by_length), ("by-group", by_group)):
        figure, path = draw(results), folder / f"{name}.svg"
        for axes in figure.axes:
            axes.grid(color=GRID, linewidth=0.6)
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(path, metadata={"Date": None})
        links += (
            f"[{name}]: data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}\n"
        )
    # rustdoc copies no images, so src/manual.rs includes them as these links.
    (folder / "rustdoc-links.txt").write_text(links)
