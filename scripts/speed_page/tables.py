"""Each table of the speed page, as Markdown."""

from collections.abc import Callable, Iterable, Sequence

from .results import GROUPS, LONG, SHORT, Results, Row, mean, pairs

# Below this, a row counts as a loss. A smaller difference is within the noise.
TIE = 0.95


def markdown(heads: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(heads) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, rule, *rows))


def mean_and_worst(rows: Sequence[Row]) -> str:
    return f"{mean(rows):.2f} ({min(row.ratio for row in rows):.2f})"


def milliseconds(row: Row) -> str:
    return f"{row.ours_ms:.3g}" if row.ours_ms < 100 else f"{row.ours_ms:,.0f}"


def hardware(results: Results) -> str:
    names = dict.fromkeys(row.hardware for row in results.rows.values())
    return "\n".join(f"- {name}" for name in names)


def headline(results: Results) -> str:
    powers = (16, 20, 24, 28)

    def cells(width: int) -> list[str]:
        uniform = (results.rows[f"shapes/{width}-bit/u{width}+u32/Uniform/2^{it}"] for it in powers)
        return [f"Uniform {width}-bit keys", *(f"{row.ratio:.1f}" for row in uniform)]

    return markdown(["Items", *(f"2^{power}" for power in powers)], map(cells, (32, 64)))


def sorts(results: Results) -> str:
    kinds = {"with u32 values": r"\w+\+u32/", "alone": r"\w+/", "argsort": r"\w+ argsort/"}
    rows = (
        [f"{width}-bit keys, {label}"]
        + [
            mean_and_worst(results.matching(f"shapes/{width}-bit/{kind}", it))
            for it in (SHORT, LONG)
        ]
        for width in (32, 64)
        for label, kind in kinds.items()
    )
    return markdown(["Sort", "2^16 to 2^25 items", "2^25 to 2^28"], rows)


def limits(results: Results) -> str:
    cards = {"The card's own": "", "RTX 30 (sm_86)": "sm_86/", "T4 (sm_75), from PTX": "sm_75/"}
    lengths = 1 << 20, 1 << 25
    rows = (
        [label, *(mean_and_worst(results.matching(prefix + pairs(it), lengths)) for it in (32, 64))]
        for label, prefix in cards.items()
    )
    return markdown(["Limits", "32-bit keys", "64-bit keys"], rows)


def times(results: Results) -> str:
    names = {
        "2^20 u32 pairs": "speed/u32+u32 uniform/2^20",
        "2^24 u32 pairs": "speed/u32+u32 uniform/2^24",
        "2^28 u32 pairs": "speed/u32+u32 uniform/2^28",
        "2^28 u32 keys, by a comparator": "speed/u32 by comparator/2^28",
        "2^26 pairs in segments of 32": "speed/segments of 32/2^26",
        "Argsort of 2^24 floats in rows of 1,024": "argsort/f32/Normal/rows of 1024",
        "Best 50 of each of 64 × 128,256 floats": "top_k/50 of 64 x 128256",
        "Argsort of 12 million strings": "tables/argsort of comments",
        "2^30 u32 pairs, staged through 2 GiB": "staged/u32+u32/2^30 in 2 GiB",
        "First `transform` with a `device_fn!`": "first use/transform",
        "First sort by a comparator": "first use/sort by a comparator",
    }
    return markdown(
        ["Call", "ms"], ([label, milliseconds(results.rows[it])] for label, it in names.items())
    )


def groups(results: Results) -> str:
    def cells(label: str, baseline: str, pattern: str) -> list[str]:
        rows = results.matching(pattern)
        losses = sum(row.ratio < TIE for row in rows)
        return [label, baseline, mean_and_worst(rows), f"{losses} of {len(rows):,}"]

    return markdown(
        ["Group", "Baseline", "Ratio", f"Below {TIE}"], (cells(*it) for it in GROUPS), 2
    )


def losses(results: Results) -> str:
    worst = (min(results.matching(pattern), key=lambda row: row.ratio) for *_, pattern in GROUPS)
    rows = (
        [f"`{row.name}`", milliseconds(row), f"{row.ratio:.2f}"] for row in worst if row.ratio < TIE
    )
    return markdown(["Row", "ms", "Ratio"], rows)


TABLES: dict[str, Callable[[Results], str]] = {
    table.__name__: table for table in (hardware, headline, sorts, limits, times, groups, losses)
}
