"""The label column: which cells are classes, and which mark a row as unlabeled."""

import re

import numpy as np
import pandas as pd

from cotrain.labels import folded
from cotrain.sheets.cells import tidy
from cotrain.sheets.numbers import MISSING

# What R, pandas, Excel, databases and Weka write for a missing value.
_PROGRAMS_MARKS = frozenset(["na", "<na>", "nan", "n/a", "#n/a", "null", "\\n", "?"])


def fold_column(column: pd.Series) -> pd.Series:
    """Cells without the differences that nobody means: case, a final full stop, 1 and 1.0."""
    positions, texts = pd.factorize(column)
    keys = np.array([folded(tidy(text)) for text in texts], dtype=object)
    return pd.Series(keys[positions], column.index, dtype=object, name=column.name)


def find_mark(column: pd.Series) -> str:
    """What marks the unlabeled rows: an empty cell or, where there is none, a mark such as NA."""
    keys = fold_column(column)
    is_mark = keys.isin(MISSING)
    if not (doubtful := column[is_mark & (keys != "")]).size:
        return ""
    row, text = next(doubtful.items())
    # Beside EU and APAC, NA may be North America.
    may_be_code = text == "NA" and column[~is_mark].str.fullmatch("[A-Z]{2,5}").all()
    is_plain = keys[is_mark].nunique() == 1 and keys[row] in _PROGRAMS_MARKS
    if is_plain and (is_mark.mean() > 0.5 or not may_be_code):
        return text
    raise ValueError(
        f"Row {row} has the label {text!r}. If that marks an unlabeled row, pass "
        f"--unlabeled={text!r}; if it is a class, pass --unlabeled=''."
    )


def read_target(column: pd.Series, mark: str) -> pd.Series:
    """Each row's label in its commonest spelling, or None."""
    keys = fold_column(column)
    keys = keys[~keys.isin(["", folded(tidy(mark))])]
    # The spelling that sorts last breaks a tie, so that the rows' order has no say.
    by_use = column[keys.index].value_counts().sort_index().sort_values(kind="stable").index
    spellings = {folded(tidy(text)): text for text in by_use}
    seen = set()
    for key in spellings:
        # "Food, drink" may be one class, but not beside "Drink, food", or "Food" and "Drink".
        parts = frozenset(re.split(r" ?[;,|] ?", key))
        if len(parts) > 1 and (parts in seen or parts <= spellings.keys()):
            raise ValueError(
                f"Row {(keys == key).idxmax()} has the label {spellings[key]!r}, but a row takes "
                "one class. Keep the main one, or give each class a column of yes and no."
            )
        seen.add(parts)
    labels = [spellings.get(key) for key in keys.reindex(column.index)]
    return pd.Series(labels, index=column.index, dtype=object, name=column.name)
