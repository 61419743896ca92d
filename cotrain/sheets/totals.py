"""Rows at the foot of a table that sum it up. Their numbers give them away, in any language."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from cotrain.sheets.numbers import looks_like_number, read_number, readings

_MOST_ROWS = 5  # as in sum, mean, median, least and greatest
_MOST_COLUMNS = 12  # more would add time, and no certainty
_RARE = 1e-3  # an example whose cells match by chance is at most this likely
_UNUSUAL = 0.2
_CODE = re.compile(r"\S*\d\S*")


def total_rows(columns: dict[str, pd.Series], label: str) -> list[int]:
    """The numbers of the last rows, if each holds sums, means or the like of the rows above."""
    labels = columns[label]
    # A label that other rows share makes the row an example.
    foot = labels.iloc[max(3, len(labels) - _MOST_ROWS) :]
    is_example = (foot != "") & (foot.map(labels.value_counts()) > 1)
    foot = foot[~is_example[::-1].cummax()[::-1]]
    filled = [c for c in columns.values() if any(map(looks_like_number, c[foot.index]))]
    numbers = {c.name: readings(c) for c in filled[:_MOST_COLUMNS]}
    for size in range(len(foot), 0, -1):
        rows = foot.index[-size:].tolist()
        if all(_sums_up(row, len(labels) - size, columns, numbers, label) for row in rows):
            return rows
    return []


def _sums_up(
    row: int, n_above: int, columns: dict[str, pd.Series], numbers: dict, label: str
) -> bool:
    cells = {name: text for name in numbers if looks_like_number(text := columns[name][row])}
    best = {
        name: min(_matches(text, numbers[name], n_above), default=None)
        for name, text in cells.items()
    }
    chances = [chance for chance in best.values() if chance is not None]
    if len(chances) <= len(cells) / 2:
        return False
    if np.prod(chances) <= _RARE:
        return True
    # Weaker evidence will do in a row that is also shaped like no other.
    all_agree = len(chances) == len(cells) and (len(chances) > 1 or chances[0] < _UNUSUAL)
    features = (column for name, column in columns.items() if name != label)
    return all_agree and any(_is_odd(column[row], column.iloc[:n_above]) for column in features)


def _is_odd(text: str, above: pd.Series) -> bool:
    """Whether a cell is the only gap in its column, or a caption among codes or categories."""
    if looks_like_number(text) or (above == text).any():
        return False
    sample = above[above != ""].iloc[:200]
    is_among_codes = all(map(_CODE.fullmatch, sample)) and not _CODE.fullmatch(text)
    return text == "" or is_among_codes or sample.nunique() <= len(sample) / 5


def _matches(text: str, by_mark: dict[str, pd.Series], n_above: int) -> Iterator[float]:
    """For each statistic of a column that a cell equals, the chance that an example would."""
    for mark, column in by_mark.items():
        value, above = read_number(text, mark), column.to_numpy()[:n_above]
        above = above[~np.isnan(above)]
        if len(above) < n_above / 2 and value == n_above:  # a count below a column of words
            yield _RARE
        if len(above) < 3 or not np.ptp(above):
            continue
        # A cell that shows two decimals stands for anything within 0.005 of it.
        decimals = re.search(rf"[{mark}](\d+)", text)
        within = 0.5001 * 10.0 ** -(len(decimals[1]) if decimals else 0) + 1e-9 * abs(value)
        median, spread = np.median(above), np.ptp(above)
        if abs(value - above.sum()) <= within:
            yield _RARE if abs(value - median) > 1.5 * spread else min(1, within / above.std())
        if abs(value - above.mean()) <= within:
            yield min(1, max(within / above.std(), np.mean(abs(above - value) <= within)))
        others = [median, above.min(), above.max(), above.std(ddof=1), len(above)]
        if np.isclose(value, others, rtol=0, atol=within).any():
            yield 1.0  # an example often has these, so they count only in an odd row
