"""The stored timings, their tables on the performance page, and the targets that they miss.

A row has its ``table`` and ``work``, and what was measured. A column such as ``least_ratio`` or
``most_bytes`` is a target for the column that it names.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from benchmarks import pages
from cotrain.datasets.bundled import DATA_FOLDER

PATH = DATA_FOLDER / "results" / "speed.csv"
Row = dict[str, Any]


def _duration(seconds: float) -> str:
    return f"{seconds:.1f}\xa0s" if seconds >= 1 else f"{_two_digits(seconds * 1e3)}\xa0ms"


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:.2f}\xa0GB" if n_bytes >= 1e9 else f"{_two_digits(n_bytes / 1e6)}\xa0MB"


def _two_digits(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"


def _time(seconds: float, accuracy: float) -> str:
    return _duration(seconds) + ("" if pd.isna(accuracy) else f" ({accuracy:.1f}%)")


CELLS: dict[str, Callable[[Any], str]] = {
    "Work": lambda row: row.work,
    "Time": lambda row: _time(row.seconds, row.accuracy),
    "Fastest peer": lambda row: f"{row.peer}, {_time(row.peer_seconds, row.peer_accuracy)}",
    "Ratio": lambda row: f"**{row.ratio:.{(row.ratio < 10) + (row.ratio < 0.1)}f}×**",
    "Memory": lambda row: _size(row.bytes),
    "Ten times the rows": lambda row: f"{row.growth:.1f}× the time",
}
HEADERS = {
    "peers": ["Work", "Time", "Fastest peer", "Ratio"],
    "features": ["Work", "Time", "Fastest peer", "Ratio", "Ten times the rows"],
    "sizes": ["Work", "Time", "Memory", "Ten times the rows"],
    "commands": ["Work", "Time", "Memory"],
}


def _with_ratio(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(ratio=rows["peer_seconds"] / rows["seconds"])


def markdown(rows: pd.DataFrame) -> dict[str, str]:
    """The page's tables, by name. The races with our last release are not among them."""
    rows, tables = _with_ratio(rows), {}
    for name, header in HEADERS.items():
        own = rows[rows["table"] == name].itertuples()
        tables[name] = pages.table(header, [[CELLS[cell](row) for cell in header] for row in own])
    return tables


def misses(rows: pd.DataFrame) -> Iterator[str]:
    """A sentence for each target that is missed."""
    rows = _with_ratio(rows)
    for target in rows.filter(regex="^(least|most)_"):
        bound, _, measure = target.partition("_")
        gaps = (rows[measure] - rows[target]) * (1 if bound == "most" else -1)
        for work, value, goal in rows.loc[gaps > 0, ["work", measure, target]].to_numpy():
            yield f"{work}: {measure} is {value:.3g}, and should be at {bound} {goal:.3g}."
