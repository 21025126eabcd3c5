"""Makes the manual's tables and charts of speed from docs/speed.csv. Needs matplotlib.

python3 -m scripts.speed_page                     # rewrites them
python3 -m scripts.speed_page RUN.csv sm_86=RUN.csv   # first replaces docs/speed.csv with these runs
python3 -m scripts.speed_page --check             # fails if a table is out of date
"""

import argparse
import re
from pathlib import Path

from .charts import write_charts
from .results import Results, record
from .tables import TABLES

ROOT = Path(__file__).parents[2]
CSV = ROOT / "docs/speed.csv"
PAGES = (ROOT / "README.md", ROOT / "docs/speed.md")


def with_tables(page: str, results: Results) -> str:
    """Replaces what stands between each `<!-- table: NAME -->` and the next `<!-- end -->`."""

    def table(match: re.Match[str]) -> str:
        return f"<!-- table: {match[1]} -->\n\n{TABLES[match[1]](results)}\n\n<!-- end -->"

    return re.sub(r"<!-- table: (\w+) -->.*?<!-- end -->", table, page, flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "runs", nargs="*", help="a benchmark's --csv; LIMITS= says with which THRUSTLE_LIMITS"
    )
    parser.add_argument("--check", action="store_true", help="write nothing")
    options = parser.parse_args()
    if options.check and options.runs:
        parser.error("--check takes no runs")
    try:
        results = Results.of_runs(options.runs) if options.runs else Results.of_runs([str(CSV)])
        pages = {path: with_tables(path.read_text(), results) for path in PAGES}
    except (OSError, KeyError, TypeError, ValueError) as error:
        parser.error(f"the results are not those of a whole benchmark: {error!r}")
    if options.check:
        if stale := [path.name for path, page in pages.items() if page != path.read_text()]:
            raise SystemExit(f"out of date: {', '.join(stale)}. Run this without --check")
        return
    record(results, CSV)
    for path, page in pages.items():
        path.write_text(page)
    write_charts(results, ROOT / "docs/charts")


main()
